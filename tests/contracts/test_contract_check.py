import json
import re
from datetime import date, datetime
from itertools import product
from pathlib import Path

import pytest

import pipelie_sql
from pipelie_sql.commands.contract.formats import NAMED
from tests.tables import alarms, finding, planted

ROWS = 100
EVERY_KIND = r"""
- {name: id, logicalType: integer, primaryKey: true}
- {name: phone, logicalType: string, required: true, logicalTypeOptions: {minLength: 1}}
- {name: sku, logicalType: string, logicalTypeOptions: {pattern: '^[A-Z]{2}-\d+$', maxLength: 6}}
- name: country
  quality: [{metric: invalidValues, arguments: {validValues: [NO, SE, "O'K"]}, mustBe: 0}]
- {name: price, logicalType: number, logicalTypeOptions: {minimum: 0, exclusiveMaximum: 500}}
- {name: day, logicalType: date, logicalTypeOptions: {minimum: 2020-01-01}}
- name: note
  unique: true
  quality: [{metric: nullValues, mustBeLessOrEqualTo: 50, unit: percent}]
- {name: units, logicalType: integer}
"""


def kept():
    return {
        "id": range(ROWS),
        "phone": [f"555-{n}" for n in range(ROWS)],
        "sku": [f"AB-{n}" for n in range(ROWS)],
        "country": ["NO", "SE", "O'K", None] * 25,
        "price": [n * 5.0 for n in range(ROWS)],
        "day": [date(2020, 1, 1 + n % 28) for n in range(ROWS)],
        "note": [f"note {n}" if n % 2 else None for n in range(ROWS)],
        "units": [1, 2] * 50,
    }


def test_a_table_that_keeps_its_contract_passes_in_one_statement(warehouse, contract, hold):
    report = hold(warehouse, kept(), contract(EVERY_KIND))
    assert (alarms(report), report.rows, report.cost.statements) == ({}, ROWS, 1)


def test_each_broken_assertion_is_one_finding_with_its_rows(warehouse, contract, hold):
    table = kept()
    table |= {
        "id": planted(table["id"], 1),
        "phone": planted(table["phone"], None, "", "  ", None, ""),
        "sku": planted(table["sku"], "ab-1", "AB-12345"),
        "country": planted(table["country"], "no"),
        "price": planted(table["price"], -0.01, 500.0),
        "day": planted(table["day"], date(2019, 12, 31), every=50),
        "note": [None] * 51 + ["same"] * 49,
        "units": ["1", "2"] * 50,
        "extra": range(ROWS),
    }
    report = hold(warehouse, table, contract(EVERY_KIND))
    assert alarms(report) == {
        "contract/unique:id": 5,
        "contract/presence:phone": 2,
        "contract/emptiness:phone": 3,
        "contract/format:sku": 5,
        "contract/values:country": 5,
        "contract/range:price": 5,
        "contract/range:day": 2,
        "contract/presence:note": 51,
        "contract/unique:note": 48,
        "contract/type:units": None,
        "contract/unknown:extra": None,
    }
    assert report.exit_status() == 1
    assert finding(report, "contract/presence:phone").evidence["line"] == 10


def test_a_hundred_thousand_bad_rows_are_one_small_finding(duckdb, contract, hold):
    duckdb.execute("CREATE TABLE big AS SELECT 'secret' || range AS code FROM range(100000)")
    report = hold(duckdb, "big", contract("- {name: code, enum: [{value: a}]}"))
    assert alarms(report) == {"contract/values:code": 100_000}
    assert report.cost.bytes_returned < 100
    assert "secret" not in json.dumps(report.to_dict())


def test_a_renamed_column_is_missing_and_unknown(duckdb, contract, hold):
    report = hold(duckdb, {"PHONE_NO": ["1"], "Id": [1]}, contract("- name: phone\n- name: id"))
    assert set(alarms(report)) == {"contract/presence:phone", "contract/unknown:PHONE_NO"}
    assert "Did you mean PHONE_NO?" in finding(report, "contract/presence:phone").message


def test_a_contract_can_allow_other_columns(duckdb, contract, hold):
    file = contract(
        "- name: a", "customProperties: [{property: additionalProperties, value: true}]"
    )
    assert hold(duckdb, {"a": [1], "b": [1]}, file).ok


@pytest.mark.parametrize(
    ("rule", "values", "expected"),
    [
        ("logicalTypeOptions: {format: email}", ["a@b.co", "a@b", None], {"format": 1}),
        ("logicalTypeOptions: {format: ipv6}", ["::1", "fe80::a:1", "1.2.3.4"], {"format": 1}),
        ("logicalTypeOptions: {minLength: 3}", ["abc", "ab"], {"format": 1}),
        ("logicalTypeOptions: {format: u8}", [0, 255, 256, -1], {"range": 2}),
        ("logicalTypeOptions: {multipleOf: 0.01}", [19.99, 0.07, 0.005], {"range": 1}),
        ("logicalTypeOptions: {multipleOf: 6}", [12, 13], {"range": 1}),
        ("logicalTypeOptions: {minimum: 0}", [1.0, float("nan"), None], {"range": 1}),
        ("logicalTypeOptions: {minimum: 0, exclusiveMinimum: true}", [0, 1], {"range": 1}),
        ("logicalTypeOptions: {maximum: 9007199254740992}", [2**53, 2**53 + 1], {"range": 1}),
        (
            "logicalTypeOptions: {maximum: '2024-01-01T12:00:00+02:00'}",
            [datetime(2024, 1, 1, 10), datetime(2024, 1, 1, 11)],
            {"range": 1},
        ),
        (
            "logicalType: date, logicalTypeOptions: {format: dd/MM/yyyy}",
            ["31/01/2024", "01/31/2024"],
            {"format": 1},
        ),
        ("logicalType: date, logicalTypeOptions: {format: dd/MM/yyyy}", [date(2024, 1, 31)], {}),
        ("logicalType: integer, physicalType: varchar(9)", ["1", "x"], {"type": 1}),
        ("logicalType: integer", [1.0], {"type": None}),
        ("logicalType: number, physicalType: NUMBER", [1], {}),
        ("physicalType: timestamp_ntz", ["x"], {"type": None}),
        ("logicalTypeOptions: {timezone: true}", [datetime(2024, 1, 1)], {"type": None}),
        ("enum: [{value: 1}, {value: 2.0}]", [1, 2, 3], {"values": 1}),
        ("enum: [{value: 010}]", ["010", "8"], {"values": 1}),
        ("enum: [{value: true}]", [True, False], {"values": 1}),
        (
            "quality: [{metric: missingValues, arguments: {missingValues: [null, NA]}, mustBe: 0}]",
            ["a", None, "NA", ""],
            {"emptiness": 2},
        ),
        ("quality: [{metric: duplicateValues, mustBeLessThan: 2}]", [1, 1, None, None], {}),
        ("quality: [{rule: validValues, validValues: [a]}]", ["a", "b"], {"values": 1}),
        ("quality: [{metric: nullValues, mustBeGreaterThan: 0}]", [1], {"presence": 0}),
        ("primaryKey: true", [1, None, None], {"presence": 2, "unique": 1}),
    ],
)
def test_one_rule(duckdb, contract, hold, rule, values, expected):
    report = hold(duckdb, {"x": values}, contract(f"- {{name: x, {rule}}}"))
    assert alarms(report) == {f"contract/{variant}:x": rows for variant, rows in expected.items()}


@pytest.mark.engines("duckdb", "postgres")
def test_a_single_precision_value_on_its_bound_is_inside(warehouse, contract, hold):
    warehouse.execute("CREATE TABLE contract_real AS SELECT CAST(0.3 AS REAL) AS x")
    file = contract("- {name: x, logicalTypeOptions: {minimum: 0.3, maximum: 0.3}}")
    assert hold(warehouse, "contract_real", file).ok


def test_rules_of_the_whole_table(duckdb, contract, hold):
    file = contract(
        "- {name: first, physicalName: a}\n- name: b",
        """
        quality:
          - {metric: rowCount, mustBeBetween: [5, 10]}
          - {metric: duplicateValues, arguments: {properties: [first, b]}, mustBe: 0}
        """,
    )
    report = hold(duckdb, {"a": [1, 1, 1], "b": [2, None, None]}, file)
    assert alarms(report) == {"contract/range:*": None, "contract/unique:a, b": 1}


def test_no_rows_is_not_a_pass_unless_the_contract_says_so(duckdb, contract, hold):
    table = duckdb.table({"a": [1]})
    report = hold(duckdb, table, contract("- {name: a, required: true}"), where="a > 1")
    assert alarms(report) == {"contract/emptiness:*": 0}
    file = contract("- name: a", "quality: [{metric: rowCount, mustBeLessThan: 5}]")
    assert hold(duckdb, table, file, where="a > 1").ok


def test_the_fields_of_a_struct(duckdb, contract, hold):
    duckdb.execute(
        "CREATE TABLE people AS FROM (VALUES ({city: 'Oslo', zip: 1}), ({city: NULL, zip: 2}), "
        "(NULL)) AS v(home)"
    )
    file = contract(
        "- {name: home, logicalType: object, properties: [{name: city, required: true}]}"
    )
    expected = {"contract/presence:home.city": 1, "contract/unknown:home.zip": None}
    assert alarms(hold(duckdb, "people", file)) == expected


def test_a_csv_file_has_its_types_judged_by_value(contract):
    Path("rows.csv").write_text("code,amount,spare\n12,1,\n13,oops,\n14,3,\n")
    file = contract("""
        - {name: code, logicalType: string}
        - {name: amount, logicalType: integer, logicalTypeOptions: {maximum: 2}}
        - {name: spare, logicalType: date}
    """)
    report = pipelie_sql.contract_check("rows.csv", file)
    assert alarms(report) == {"contract/type:amount": 1, "contract/range:amount": 1}


@pytest.mark.parametrize(
    "rule",
    [
        "quality: [{type: sql, query: 'SELECT 1', mustBe: 1}]",
        "quality: [{type: text, description: Verified by phone.}]",
        "quality: [{type: custom, engine: soda, implementation: x}]",
        "quality: [{metric: freshness, mustBe: 0}]",
        "quality: [{metric: nullValues, mustBe: 0, unit: days}]",
        "relationships: [{to: customers.id}]",
        "logicalTypeOptions: {pattern: '^(?!x)'}",
        "logicalTypeOptions: {format: iban}",
        "logicalTypeOptions: {minimum: 2024-01-01}",
        "physicalType: no_such_type",
    ],
)
def test_a_rule_that_cannot_be_evaluated_is_not_a_pass(duckdb, contract, hold, rule):
    report = hold(duckdb, {"x": ["a"]}, contract(f"- {{name: x, {rule}}}"))
    (entry,) = report.not_checked
    assert (entry.column, entry.check, report.findings) == ("x", "contract", [])
    assert entry.reason.startswith("line 9 of the contract")
    assert report.exit_status() == 2


def test_a_column_that_cannot_be_read_costs_that_column_only(duckdb, contract, hold):
    duckdb.execute("CREATE VIEW v AS SELECT x::INT AS bad, NULL::INT AS a FROM (VALUES ('x')) t(x)")
    report = hold(
        duckdb, "v", contract("- {name: bad, required: true}\n- {name: a, required: true}")
    )
    assert [entry.column for entry in report.not_checked] == ["bad"]
    assert [found.fingerprint for found in report.findings] == ["contract/presence:a"]


def test_the_command(duckdb, contract, cli):
    check = ("contract", "check", duckdb.table({"a": [1, None]}), "--url", duckdb.url, "--contract")
    file = contract("- {name: a, required: true}")
    run = cli(*check, file, "--json")
    assert (run.status, json.loads(run.out)["findings"][0]["code"]) == (1, "contract/presence")
    assert cli(*check, file, "--ignore", "contract/presence:a").status == 0
    assert "COUNT(" in cli(*check, file, "--dry-run").out
    assert cli(*check, "absent.yaml")[::2] == (
        2,
        "error: Cannot read the contract absent.yaml: No such file or directory. "
        "`contract draft` prints one.\n",
    )


def test_rules_are_tested_once_per_value_where_a_large_column_repeats(duckdb, contract, hold):
    duckdb.execute(
        "CREATE TABLE big AS SELECT NULLIF('A' || range % 20, 'A0') AS code FROM range(1000000)"
    )
    file = contract(r"- {name: code, logicalTypeOptions: {pattern: '^A\d$'}, enum: [{value: A1}]}")
    expected = {"contract/format:code": 500_000, "contract/values:code": 900_000}
    assert alarms(hold(duckdb, "big", file)) == expected


def test_the_quick_test_of_an_address_agrees_with_its_pattern(duckdb, contract, hold):
    texts = ["".join(letters) for size in range(7) for letters in product("a@. ", repeat=size)]
    report = hold(
        duckdb, {"x": texts}, contract("- {name: x, logicalTypeOptions: {format: email}}")
    )
    wrong = {text for text in texts if not re.search(NAMED["email"], text)}
    assert {text for (text,) in duckdb.execute(report.findings[0].sql)} == wrong

import json
from importlib import resources
from importlib.util import find_spec
from pathlib import Path

import jsonschema
import pytest
import yaml

import pipelie_sql
from tests.tables import ROWS, alarms, clean, drawn, planted
from tests.warehouses.base import missing


def orders(seed):
    table = clean(seed=seed)
    return table | {
        "id": [seed * 10_000 + n for n in table["id"]],
        "sku": drawn(lambda draw: f"AB-{draw.randrange(10**5)}", seed=seed),
        "coupon": drawn(lambda draw: draw.choice([None, *[draw.random()] * 4]), seed=seed),
        "answer": drawn(["NO", "yes", "1e3", "it's: #1"], seed=seed),
        "year": drawn([2020 + seed, 2021 + seed], seed=seed),
    }


def draft(warehouse, table, **options):
    text = pipelie_sql.contract_draft(warehouse.table(table), warehouse.url, **options)
    Path("contract.yaml").write_text(text, encoding="utf-8")
    return {p["name"]: p for p in yaml.safe_load(text)["schema"][0]["properties"]}


def test_a_draft_holds_tomorrow_and_fails_on_each_kind_of_breach(warehouse, hold):
    drafted = draft(warehouse, orders(0))
    assert [drafted[name].get("logicalTypeOptions") for name in ("id", "sold_at", "year")] == [
        None
    ] * 3
    table = orders(1)
    assert alarms(hold(warehouse, table, "contract.yaml")) == {}
    table |= {
        "id": planted(table["id"], table["id"][1]),
        "material": planted(table["material"], "plastic"),
        "amount": planted(table["amount"], -1.0, 1e6),
        "email": planted(table["email"], None),
        "sku": planted(table["sku"], "12345"),
        "answer": [""] * ROWS,
        "coupon": [None] * (ROWS - 1) + [0.5],
        "year": list(map(str, table["year"])),
        "mobile": table["id"],
    }
    assert alarms(hold(warehouse, table, "contract.yaml")) == {
        "contract/unique:id": 20,
        "contract/values:material": 20,
        "contract/range:amount": 20,
        "contract/presence:email": 20,
        "contract/format:sku": 20,
        "contract/emptiness:answer": ROWS,
        "contract/values:answer": ROWS,
        "contract/presence:coupon": ROWS - 1,
        "contract/type:year": None,
        "contract/unknown:mobile": None,
    }


def test_a_draft_is_valid_by_the_standards_own_schema(duckdb, cli):
    if not find_spec("open_data_contract_standard"):
        missing("pip install open-data-contract-standard")
    schema = (
        resources.files("open_data_contract_standard").joinpath("schema.json").read_text("utf-8")
    )
    duckdb.execute(f"""
        CREATE TABLE wide AS SELECT *, {{city: material}} AS home, [id] AS ids, id > 5 AS flag,
          uuid() AS token, sold_at::DATE AS day, sold_at::TIME AS clock, 'x'::BLOB AS raw,
          json_object('kind', material) AS payload, NULL::TEXT AS "no"
        FROM {duckdb.table(orders(0))}""")
    run = cli("contract", "draft", "wide", "--url", duckdb.url)
    jsonschema.validate(yaml.safe_load(run.out), json.loads(schema))
    Path("wide.yaml").write_text(run.out, encoding="utf-8")
    assert pipelie_sql.contract_check("wide", "wide.yaml", duckdb.url).ok


def test_what_a_sample_suggests_is_confirmed_on_every_row(duckdb, hold):
    table = clean(4000)
    table["material"][7], table["email"][7], table["amount"][7] = "tin", "", float("nan")
    draft(duckdb, table, sample=200)
    assert alarms(hold(duckdb, table, "contract.yaml")) == {}


def test_no_rare_or_private_value_is_written(duckdb):
    table = clean() | {"city": ["Rare", *drawn(["Oslo", "Rome"], ROWS - 1)]}
    assert "quality" not in draft(duckdb, table)["city"]
    assert "example.com" not in Path("contract.yaml").read_text()
    assert "quality" not in draft(duckdb, table, no_values=True)["material"]


def test_a_key_that_does_not_hold_and_an_empty_table_are_refused(duckdb):
    with pytest.raises(pipelie_sql.PipelieError, match="some rows repeat the key"):
        draft(duckdb, clean(), key="material")
    with pytest.raises(pipelie_sql.PipelieError, match="no rows to draft from"):
        draft(duckdb, clean(), where="id < 0")


def test_a_rule_is_drafted_on_one_side_of_each_threshold_only(duckdb):
    columns = {  # the first of each pair gets a list of values, or a maximum
        "twenty_labels": "chr(97 + n % 20)",
        "more_labels": "chr(97 + n % 21)",
        "scarce": "CASE WHEN n < 24 THEN 'tin' ELSE 'oak' END",
        "rare": "CASE WHEN n < 16 THEN 'tin' ELSE 'oak' END",
        "short_tail": "CASE WHEN n = 0 THEN 700 ELSE n % 100 END",
        "long_tail": "CASE WHEN n = 0 THEN 1300 ELSE n % 100 END",
        "large": "7000000 + n % 50 * 1000",
        "calendar": "15000000 + n % 50 * 1000",
        "vast": "(6 + n % 20 / 10) * 1e11 + 0.5",
        "boundless": "(12 + n % 20 / 10) * 1e11 + 0.5",
    }
    select = ", ".join(f"{value} AS {name}" for name, value in columns.items())
    duckdb.execute(
        f"CREATE TABLE edges AS SELECT {select} FROM (SELECT range::INT AS n FROM range(4000))"
    )
    text = pipelie_sql.contract_draft("edges", duckdb.url)
    drafted = yaml.safe_load(text)["schema"][0]["properties"]
    bound = [
        p["name"] for p in drafted if "quality" in p or "maximum" in p.get("logicalTypeOptions", ())
    ]
    assert bound == list(columns)[::2]
    assert drafted[4]["logicalTypeOptions"]["maximum"] == 5000

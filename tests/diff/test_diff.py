import json
import math
from collections import Counter
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from unittest import mock

import psycopg
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pipelie_sql
from pipelie_sql import PipelieError
from pipelie_sql.commands.diff import descent, sides, widespread
from pipelie_sql_dialects.connection import Connection


def diff(warehouse, left, right, **options):
    left, right = (warehouse.table(t) if isinstance(t, dict) else t for t in (left, right))
    return warehouse.verified(pipelie_sql.diff(left, right, warehouse.url, **options))


def across(first, left, second, right, **options):
    return pipelie_sql.diff(left, right, first.url, right_url=second.url, **options)


def counts(report, is_whole=True):
    assert bool(report.not_checked) != is_whole
    return {f.fingerprint[5:].removesuffix(":*"): f.evidence.get("rows") for f in report.findings}


def columns(rows):
    return {name: [row[at] for row in rows] for at, name in enumerate("kjvw")}


def brute_force(left, right, width):
    """Of rows (k, j, v, w) whose first `width` values are the key."""
    if not width:
        first, second = Counter(left), Counter(right)
        found = {"missing_rows": (first - second).total(), "extra_rows": (second - first).total()}
        return {code: rows for code, rows in found.items() if rows}
    first, second = ({row[:width] for row in rows} for rows in (left, right))
    found = {
        "missing_rows": sum(row[:width] not in second for row in left),
        "extra_rows": sum(row[:width] not in first for row in right),
        "duplicate_keys": len(left) - len(first) + len(right) - len(second),
    }
    for at in range(width, 4):
        found[f"changed:{'kjvw'[at]}"] = sum(
            {r[at] for r in left if r[:width] == key} != {r[at] for r in right if r[:width] == key}
            for key in first & second
        )
    return {code: rows for code, rows in found.items() if rows}


TYPES = {"k": "integer", "j": "text", "v": "float", "w": "text"}
a_row = st.tuples(
    st.sampled_from([None, 0, 1, 2, 3, -3, 2**40]),
    st.sampled_from([None, "", "a"]),
    st.sampled_from([None, 0.0, 0.1, -0.1]),
    st.sampled_from([None, "", "é", "e"]),
)
some_rows = st.lists(a_row, max_size=5)


@settings(max_examples=12)
@given(some_rows, some_rows, some_rows, st.sampled_from([0, 1, 2]))
def test_counts_match_brute_force_on_and_across_engines(duckdb, postgres, both, a, b, width):
    left, right = both + a, both + b
    expected, key = brute_force(left, right, width), list("kj"[:width])
    names = {w: [w.table(columns(r), TYPES) for r in (left, right)] for w in (duckdb, postgres)}
    for warehouse, pair in names.items():
        assert counts(diff(warehouse, *pair, key=key)) == expected
        report = across(postgres, names[postgres][0], warehouse, pair[1], key=key)
        assert counts(report) == expected


@pytest.mark.parametrize("width", [0, 1])
def test_every_warehouse_agrees_with_brute_force(warehouse, duckdb, width):
    same = [(1, "a", 1.5, "x"), (None, None, None, None), (0, "", 2.0, "")]
    left = [*same, (2, "a", 1.0, None), (3, "a", 1.0, "x"), (4, "a", 0.1, "x"), (4, "b", 0.1, "x")]
    right = [*same, (2, "a", 1.0, ""), (5, "a", 1.0, "x"), (4, "a", 0.2, "x"), (4, "b", 0.1, "x")]
    first, second = (warehouse.table(columns(rows), TYPES) for rows in (left, right))
    expected, key = brute_force(left, right, width), list("kj"[:width])
    assert counts(diff(warehouse, first, second, key=key)) == expected
    copy = duckdb.table(columns(right), TYPES)
    assert counts(across(warehouse, first, duckdb, copy, key=key)) == expected


MOMENT = datetime(2026, 3, 10, 8, 0, 0)
# No two values of a column are equal, so shifting it by a row changes every row.
VALUES = {
    "integer": [0, None, 1, 2**32, -1, 2**63 - 1, 10, 100],
    "decimal": [*map(Decimal, ["5", "-5", "50", "0.5", "0", "-0.0001", "12345678.9"]), None],
    "float": [0.1 + 0.2, 0.3, 1e300, 5e-324, 1e15, 2.0**63, math.sqrt(2), None],
    "text": ["", None, " ", "é", "e\u0301", "😀|", "NULL", "a\\b'"],
    "boolean": [True, False, None, False, True, False, True, None],
    "date": [date(1, 1, 1), None, *(date(2026, 1, day) for day in range(5, 11))],
    "timestamp": [MOMENT.replace(microsecond=n) for n in (0, 1, 10, 250_000, 999_999)]
    + [None, datetime(1969, 12, 31, 23, 59, 59, 500_000), datetime(9999, 12, 31)],
    "instant": [MOMENT.replace(microsecond=10 * n, tzinfo=UTC) for n in range(7)] + [None],
}


def test_equal_values_hash_alike_and_unequal_ones_do_not(warehouse, duckdb):
    table = {"id": range(8)} | {f"a_{kind}": values for kind, values in VALUES.items()}
    shifted = {name: v if name == "id" else v[1:] + v[:1] for name, v in table.items()}
    source = warehouse.table(table)
    report = across(warehouse, source, duckdb, duckdb.table(table), key="id")
    assert (counts(report), report.cost.statements) == ({}, 2)
    everything = {f"changed:a_{kind}": 8 for kind in VALUES}
    assert counts(across(warehouse, source, duckdb, duckdb.table(shifted), key="id")) == everything
    beside = warehouse.table(shifted)
    assert counts(across(warehouse, source, warehouse, beside, key="id")) == everything
    assert counts(diff(warehouse, source, beside, key="id")) == everything


@settings(max_examples=3)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=150, max_size=150))
def test_doubles_agree_to_the_last_bit(duckdb, postgres, doubles):
    doubles += [2.0**power for power in range(-1074, 1024, 7)]
    rows = {"id": range(len(doubles)), "same": doubles}
    nudged = [math.nextafter(x, -math.inf if x > 0 else math.inf) for x in doubles]
    left, right = postgres.table(rows | {"x": doubles}), duckdb.table(rows | {"x": nudged})
    assert counts(across(postgres, left, duckdb, right, key="id")) == {"changed:x": len(doubles)}


EQUAL = [
    ("1.50::numeric", "1.5::decimal(18, 6)"),
    ("-0.25::numeric", "-0.25::decimal(2, 2)"),
    ("100::numeric(9, 2)", "100::int"),
    ("12.34::numeric", "12.34::double"),
    ("7::bigint", "7::double"),
    ("0.5::real", "0.5::double"),
    ("'-0'::float8", "0::double"),
    ("'NaN'::float8", "'NaN'::double"),
    ("'-inf'::float8", "'-inf'::double"),
    ("'2026-01-01 10:00:00.25'::timestamp(2)", "'2026-01-01 10:00:00.25'::timestamp_ns"),
    ("'2026-01-01 10:00+02'::timestamptz", "'2026-01-01 08:00'::timestamp"),
    ("'2026-01-01'::date", "'2026-01-01'::timestamp_s"),
    ("'infinity'::timestamptz", "'infinity'::timestamptz"),
    ("'0044-03-15 BC'::timestamp", "'0044-03-15 (BC)'::timestamp"),
    ("'0044-03-15 BC'::date", "'0044-03-15 (BC)'::date"),
    ("'ab'::char(4)", "'ab'"),
    ("md5('')::uuid", "md5('')::uuid"),
    ("'\\x00ff'::bytea", "'\\x00\\xFF'::blob"),
    ("'10:00:00.5'::time", "'10:00:00.5'::time"),
    ("array['a b', null]", "['a b', null]"),
    ("""'{"a": [1, "x y"]}'::jsonb""", """'{"a":[1,  "x y"]}'::json"""),
]
UNEQUAL = [
    ("9007199254740993::bigint", "9007199254740993::double"),
    ("0.1::real", "0.1::double"),
    ("'NaN'::float8", "null::double"),
    ("'inf'::float8", "'-inf'::double"),
    ("1.000000000000000000000001::numeric", "1::decimal(38, 30)"),
    ("'2026-01-01 10:00:00.000001'::timestamp", "'2026-01-01 10:00:00.000001001'::timestamp_ns"),
    ("'2026-01-01'::date", "'2026-01-01 00:00:01'::timestamp"),
    ("'\\x00'::bytea", "''::blob"),
]


@pytest.mark.parametrize("date_style", ["ISO", "German"])
def test_values_are_compared_and_not_their_types(duckdb, postgres, monkeypatch, date_style):
    monkeypatch.setenv("PGDATESTYLE", date_style)
    for side, warehouse in enumerate((postgres, duckdb)):
        cells = ", ".join(f"{pair[side]} AS c{at}" for at, pair in enumerate(UNEQUAL + EQUAL))
        warehouse.execute(
            f"DROP TABLE IF EXISTS typed; CREATE TABLE typed AS SELECT 1 AS id, {cells}"
        )
    expected = {f"changed:c{at}": 1 for at in range(len(UNEQUAL))}
    assert counts(across(postgres, "typed", duckdb, "typed", key="id")) == expected


def test_two_postgres_databases_agree_whatever_their_encodings(postgres, duckdb):
    postgres.execute("CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
    url = postgres.url.rpartition("/")[0] + "/latin"
    create = "CREATE TABLE accents AS SELECT 'é' AS k, 'ü' AS same, '{}'::numeric AS n"
    with psycopg.connect(url) as latin:
        latin.execute(create.format("NaN"))
    postgres.execute(create.format("Infinity"))
    duckdb.execute(create.format("1"))
    for other in (postgres, duckdb):
        report = pipelie_sql.diff("accents", "accents", url, right_url=other.url, key="k")
        assert counts(report) == {"changed:n": 1}


def test_decimals_too_wide_to_share_a_type(duckdb):
    duckdb.execute(
        "CREATE TABLE a AS SELECT unnest([1, 2, 1e30])::DECIMAL(38, 0) AS n;"
        "CREATE TABLE b AS SELECT unnest(['1', '2.000000000000000000001'])::DECIMAL(38, 30) AS n"
    )
    for key in ("n", None):
        assert counts(diff(duckdb, "a", "b", key=key)) == {"missing_rows": 2, "extra_rows": 1}


@pytest.mark.engines("duckdb", "postgres")
def test_wide_tables_and_names_like_our_own(warehouse, duckdb):
    names = ["_k0", "l", "r", "n", "_v0", "_here", 'a "b"; %s', *(f"c{at}" for at in range(110))]
    left = {name: ["x", "y"] for name in names}
    right = left | {"_k0": ["x", "z"], "l": ["w", "y"]}
    expected = {"missing_rows": 1, "extra_rows": 1, "changed:l": 1}
    source = warehouse.table(left)
    assert counts(diff(warehouse, source, right, key="_k0")) == expected
    assert counts(across(warehouse, source, duckdb, duckdb.table(right), key="_k0")) == expected


def test_a_key_of_times(duckdb, postgres):
    left = postgres.table({"t": [MOMENT, MOMENT, None], "v": [1, 1, 1]})
    rows = {"t": [MOMENT, MOMENT.replace(microsecond=1)], "v": [2, 1]}
    expected = {"missing_rows": 1, "extra_rows": 1, "duplicate_keys": 1, "changed:v": 1}
    assert counts(diff(postgres, left, rows, key="t")) == expected
    assert counts(across(postgres, left, duckdb, duckdb.table(rows), key="t")) == expected


def test_json_in_another_order_is_neither_changed_nor_passed(duckdb, postgres):
    rows = {"id": [1], "j": [{"b": 1, "a": 2}]}
    for key in ("id", None):
        report = across(postgres, postgres.table(rows), duckdb, duckdb.table(rows), key=key)
        assert (report.findings, [entry.column for entry in report.not_checked]) == ([], ["j"])


def test_values_cannot_slide_between_cells_or_rows(duckdb, postgres):
    left = postgres.table({"a": ["x|", "p", "q"], "b": ["y", "1", "2"]})
    for other in (duckdb, postgres):
        right = other.table({"a": ["x", "p", "q"], "b": ["|y", "2", "1"]})
        assert counts(across(postgres, left, other, right)) == {"missing_rows": 3, "extra_rows": 3}


@pytest.mark.parametrize("key", ["id", "code", None])
def test_the_descent_is_exact_and_returns_only_numbers(duckdb, postgres, monkeypatch, key):
    for name, value in {"FEW_ROWS": 200, "FIRST_BUCKETS": 16}.items():
        monkeypatch.setattr(descent, name, value)
    for warehouse, first, nudge in ((postgres, 1, 0), (duckdb, 4, 1)):
        warehouse.execute(
            f"CREATE TABLE big_{key} AS SELECT i AS id, 'secret' || i AS code, "
            f"i + CASE WHEN i % 1000 = 0 THEN {nudge} ELSE 0 END AS n "
            f"FROM generate_series({first}, {9000 + nudge}) AS g(i)"
        )
    fetched, run = [], Connection.run
    monkeypatch.setattr(
        Connection, "run", lambda *given: fetched.append(run(*given)) or fetched[-1]
    )
    report = across(postgres, f"big_{key}", duckdb, f"big_{key}", key=key)
    keyed = {"missing_rows": 3, "extra_rows": 1, "changed:n": 9}
    assert counts(report) == (keyed if key else {"missing_rows": 12, "extra_rows": 10})
    assert all(finding.sql is None for finding in report.findings)
    assert "secret" not in str(fetched)
    assert report.cost.bytes_returned < 100_000
    monkeypatch.undo()
    same = across(postgres, f"big_{key}", postgres, f"big_{key}", key=key)
    assert (same.ok, same.cost.statements) == (True, 2)
    assert same.cost.bytes_returned < 8000


ROWS = 60_000
COLUMNS = {"id": "i", "code": "md5(i::TEXT)"} | {f"n{at}": f"i * {at + 2}" for at in range(6)}


def large_pair(duckdb, where="TRUE", key="id", **changed):
    """The diff of a table and a changed copy, whose answers must be far smaller than they are."""
    for name, columns, kept in (("a", COLUMNS, "TRUE"), ("b", COLUMNS | changed, where)):
        outputs = ", ".join(f"{value} AS {column}" for column, value in columns.items())
        duckdb.execute(
            f"CREATE TABLE {name} AS SELECT {outputs} FROM range({ROWS}) r(i) WHERE {kept}"
        )
    with mock.patch.object(sides.secrets, "token_hex", return_value="5be0cd19137e2179"):
        report = across(duckdb, "a", duckdb, "b", key=key)
    assert report.cost.bytes_returned < 2 * ROWS * 80 / 6  # a row is 80 bytes as text
    return report


def estimated(report):
    return {f.fingerprint for f in report.findings if f.evidence.get("estimated")}


@pytest.mark.parametrize("key", ["id", "code"])
def test_columns_that_differ_widely_hide_no_other_difference(duckdb, key):
    widely = {"n0": "i * 2 + 1", "n1": "NULL::BIGINT", "n2": "if(i % 4 = 0, -1, i * 4)"}
    report = large_pair(duckdb, "i >= 7", key, n3="if(i = 99, 0, i * 5)", **widely)
    found = counts(report)
    assert found.pop("changed:n2") == pytest.approx(ROWS / 4, rel=0.1)
    paired = ROWS - 7
    assert found == {"missing_rows": 7, "changed:n0": paired, "changed:n1": paired, "changed:n3": 1}
    assert (estimated(report), report.not_checked) == ({"diff/changed:n0", "diff/changed:n2"}, [])


def test_a_column_set_to_one_value_is_counted_exactly(duckdb):
    report = large_pair(duckdb, n0="10")
    assert (counts(report), estimated(report)) == ({"changed:n0": ROWS - 1}, set())


def test_a_hundredth_of_the_rows_is_still_counted_exactly(duckdb):
    report = large_pair(duckdb, "i % 400 > 0", n0="i * 2 + (i % 133 = 1)::INT")
    assert (counts(report), estimated(report)) == ({"missing_rows": 150, "changed:n0": 450}, set())


def test_every_column_may_differ(duckdb):
    changed = {name: f"{value} || 'x'" for name, value in COLUMNS.items() if name != "id"}
    found = counts(large_pair(duckdb, **changed))
    assert found == {"schema": None} | {f"changed:{name}": ROWS for name in changed}


@pytest.mark.parametrize("key", ["id", None])
def test_what_the_budget_leaves_uncounted_is_said(duckdb, key):
    report = large_pair(duckdb, "i % 2 = 0", key)
    assert (counts(report, False), estimated(report)) == (
        {"missing_rows": ROWS / 2},
        {"diff/missing_rows:*"},
    )
    assert "too many rows differ" in report.not_checked[0].reason


def test_without_a_key_a_changed_column_is_bounded_too(duckdb):
    found = counts(large_pair(duckdb, key=None, n0="-1"), False)
    assert found == pytest.approx({"missing_rows": ROWS, "extra_rows": ROWS}, rel=0.1)


def test_a_key_that_is_far_from_unique_is_bounded_and_no_pass(duckdb, monkeypatch):
    monkeypatch.setitem(COLUMNS, "id", "i % 2")
    report = large_pair(duckdb, n0="-1")
    assert counts(report, False) == {"duplicate_keys": 2 * ROWS - 4}


def test_a_widespread_change_is_summarised_on_every_warehouse(warehouse, duckdb, monkeypatch):
    for name, value in {"LEAST_BUDGET": 900, "FEWEST_ROWS": 50}.items():
        monkeypatch.setattr(sides, name, value)
    monkeypatch.setattr(widespread, "COUNTING_NUMBERS", 300)
    rows = {"id": range(300), "a": range(300), "b": range(300)}
    copy = duckdb.table(rows | {"a": [7] * 300, "b": [-1, *range(1, 300)]})
    report = across(warehouse, warehouse.table(rows), duckdb, copy, key="id")
    assert (counts(report), estimated(report)) == ({"changed:a": 299, "changed:b": 1}, set())


def test_the_widest_tables_that_postgres_holds(postgres):
    columns = ", ".join(f"{'i' if at < 70 else 'NULL'}::bigint AS c{at}" for at in range(1599))
    for name in ("widest", "widest_copy"):
        postgres.execute(
            f"CREATE TABLE {name} AS SELECT i AS id, {columns} FROM generate_series(1, 3) i"
        )
    postgres.execute("UPDATE widest_copy SET c1 = 0, c1598 = 0 WHERE id = 2")
    expected = {"changed:c1": 1, "changed:c1598": 1}
    assert counts(diff(postgres, "widest", "widest_copy", key="id")) == expected
    assert counts(across(postgres, "widest", postgres, "widest_copy", key="id")) == expected


def test_tolerance_is_absolute_and_exact_on_decimals(warehouse):
    left = {"id": [1, 2, 3, 4], "d": [Decimal("1.00")] * 4, "f": [1.0, 1.0, None, 1.0]}
    right = {
        "id": [1, 2, 3, 4],
        "d": [Decimal("1.01"), Decimal("1.02"), Decimal("0.99"), None],
        "f": [1.001, 1.0, None, 2.0],
    }
    report = diff(warehouse, left, right, key="id", tolerance=0.01)
    assert (counts(report), report.cost.statements) == ({"changed:d": 2, "changed:f": 1}, 1)


def test_a_key_that_is_far_from_unique_does_not_make_a_huge_join(duckdb):
    duckdb.execute("CREATE TABLE a AS SELECT i % 2 AS k, i AS v FROM range(200000) AS r(i)")
    duckdb.execute("CREATE TABLE b AS SELECT k, if(v = 10, 12, v) AS v FROM a")
    report = diff(duckdb, "a", "b", key="k", timeout=30)
    assert counts(report) == {"duplicate_keys": 399_996, "changed:v": 1}


def test_schema_primary_key_and_exclude(duckdb):
    duckdb.execute(
        "CREATE TABLE a (id INT PRIMARY KEY, n INT, wide INT, gone INT);"
        'CREATE TABLE b ("ID" BIGINT, n TEXT, wide BIGINT, added INT);'
        "INSERT INTO a VALUES (1, 1, 1, 1), (2, 2, 2, 2);"
        "INSERT INTO b VALUES (1, '1', 1, 1), (2, '02', 2, 2)"
    )
    report = diff(duckdb, "a", "b")
    assert counts(report) == {"schema": None, "changed:n": 1}
    assert report.findings[-1].evidence == {
        "only_left": ["gone"],
        "only_right": ["added"],
        "retyped": {"n": "INTEGER to VARCHAR"},
    }
    assert diff(duckdb, "a", "b", exclude="n,gone,added").ok
    whole = diff(duckdb, "a", "b", key="none", exclude=["gone", "added"], where="id = 2")
    assert counts(whole) == {"schema": None, "missing_rows": 1, "extra_rows": 1}


def test_a_column_that_cannot_be_read_costs_only_itself(duckdb):
    duckdb.execute(
        "CREATE TABLE a AS SELECT 1 AS id, 1 AS n, 'x' AS t;"
        "CREATE VIEW b AS SELECT id, CAST(t AS INT) AS n, t || 'y' AS t FROM a"
    )
    for report in (diff(duckdb, "a", "b", key="id"), across(duckdb, "a", duckdb, "b", key="id")):
        assert [finding.fingerprint for finding in report.findings] == ["diff/changed:t"]
        assert [entry.column for entry in report.not_checked] == ["n"]


def test_a_file_against_a_table(duckdb, postgres):
    Path("a.csv").write_text("id,price\n1,12.34\n2,5\n")
    rows = {"id": [1, 2], "price": [Decimal("12.34"), Decimal("6")]}
    assert counts(diff(duckdb, "a.csv", duckdb.table(rows), key="id")) == {"changed:price": 1}
    assert counts(diff(postgres, "a.csv", postgres.table(rows), key="id")) == {"changed:price": 1}


def test_accepting_holds_for_one_pair_and_stores_no_login(duckdb, postgres):
    left, right, other = (duckdb.table({"id": [n]}) for n in (1, 2, 3))
    diff(duckdb, left, right, accept=True)
    assert not diff(duckdb, left, other).ok
    url = postgres.url.replace("postgres@", "postgres:hush@")
    copy = postgres.table({"id": [2]})
    pipelie_sql.diff(left, copy, duckdb.url, right_url=url, accept=True)
    assert diff(duckdb, left, right).suppressed == 2
    assert "hush" not in Path("pipelie-sql-baseline.json").read_text()


def test_the_command_prints_json_and_dry_runs(duckdb, cli):
    pair = duckdb.table({"id": [1, 2]}), duckdb.table({"id": [1]})
    run = cli("diff", *pair, "--url", duckdb.url, "--key", "id", "--json")
    assert (run.status, json.loads(run.out)["diff"]["missing_rows"]) == (1, 1)
    run = cli("diff", *pair, "--url", duckdb.url, "--right-url", duckdb.url, "--dry-run")
    assert (run.status, run.out.count("-- Statement")) == (0, 2)


def test_wrong_usage_names_the_cause(duckdb):
    table = duckdb.table({"id": [1]})
    for options, cause in [
        ({"key": "id", "tolerance": 0.1, "right_url": duckdb.url}, "across two warehouses"),
        ({"tolerance": 0.1}, "needs --key"),
        ({"tolerance": -1}, "0 or more"),
        ({"key": "di"}, "no column di"),
        ({"exclude": "x"}, "--exclude"),
    ]:
        with pytest.raises(PipelieError, match=cause):
            diff(duckdb, table, table, **options)

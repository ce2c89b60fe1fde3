"""Dirt that spreads until it looks usual is not resolved."""

import pytest

from tests.sweep.shop import swept

NUMBER = "10 + i * 37 % 91"
# fingerprint: the column's bad value, its good one, and the rows at fault at first
FAULTS = {
    "placeholders/sentinel_number:amount": ("-999", NUMBER, 10),
    "impossible_values/negative:price": ("-5 - i % 7", NUMBER, 200),
    "mixed_types/stray_text:amount": ("'abc' || i", "CAST(i * 37 % 911 AS TEXT)", 50),
    "broken_dependency/conflict:product_name": ("'zz'", "'n' || i % 40", 301),
}


def load(warehouse, fault, is_bad, rows=3001):
    bad, good, _ = FAULTS[fault]
    warehouse.execute("DROP TABLE IF EXISTS spreading")
    warehouse.execute(
        f"CREATE TABLE spreading AS SELECT i AS id, 'P' || i % 40 AS product_code, "
        f"CASE WHEN {is_bad} THEN {bad} ELSE {good} END AS {fault.partition(':')[2]} "
        f"FROM generate_series(1, {rows}) AS numbers(i)"
    )


def rows_of(warehouse, fault, on):
    report = swept(warehouse, "spreading", on=on)["spreading"]
    assert report.not_checked == []
    return {f.fingerprint.lower(): f.evidence.get("rows") for f in report.findings}.get(fault)


@pytest.mark.engines("duckdb", "postgres", "snowflake")  # BigQuery's emulator is slow
@pytest.mark.parametrize("fault", FAULTS)
def test_dirt_that_spreads_stays_open_until_it_is_repaired(warehouse, fault):
    every = FAULTS[fault][2]
    load(warehouse, fault, f"i % {every} = 0")
    assert rows_of(warehouse, fault, on=1) == 3001 // every
    spread, rows = ("true", 3001) if "sentinel" in fault else ("i % 3 = 0", 1000)
    load(warehouse, fault, spread)
    assert rows_of(warehouse, fault, on=2) == rows
    warehouse.execute("DELETE FROM spreading WHERE id = 3")
    assert rows_of(warehouse, fault, on=3) == rows - 1
    load(warehouse, fault, "false")
    assert rows_of(warehouse, fault, on=4) is None


def test_a_column_that_gets_its_type_is_repaired(warehouse):
    fault = "mixed_types/stray_text:amount"
    load(warehouse, fault, "i % 50 = 0")
    assert rows_of(warehouse, fault, on=1) == 60
    load(warehouse, "placeholders/sentinel_number:amount", "false")
    assert rows_of(warehouse, fault, on=2) is None

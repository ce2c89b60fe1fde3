from datetime import datetime

import pytest

from tests.tables import ROWS, alarms, clean, drawn, finding, planted


def with_copies(table, places, **fresh):
    return {
        name: [*values, *fresh.get(name, (values[at] for at in places))]
        for name, values in table.items()
    }


@pytest.mark.parametrize(("copies", "severity"), [(2, "warning"), (40, "critical")])
def test_exact_copies(warehouse, copies, severity):
    table = clean() | {"body": drawn(lambda r: {"depth": r.randrange(99)})}
    report = warehouse.audit(with_copies(table, range(copies)))
    assert alarms(report) == {"duplicate_rows/exact:*": copies}
    assert report.findings[0].severity == severity


def test_keys_compare_null_as_equal_to_null(warehouse):
    table = clean() | {"shelf": planted(drawn(["a1", "b2"]), None)}
    table = with_copies(table, [0, 20, 1], amount=[1.5, 2.5, 3.5])
    assert alarms(warehouse.audit(table, key="id,shelf")) == {
        "duplicate_rows/key_not_unique:id, shelf": 3,
        "duplicate_rows/key_null:id, shelf": 22,
    }


@pytest.mark.parametrize(("copies", "loud"), [(1, "key_not_unique:id"), (40, "exact:*")])
def test_copies_that_break_the_key_are_one_cause(duckdb, copies, loud):
    report = duckdb.audit(with_copies(clean(), range(copies)), key="id")
    assert alarms(report) == {f"duplicate_rows/{loud}": copies}
    assert not report.ok


def test_a_missing_key_column_is_a_finding(duckdb):
    report = duckdb.audit(clean(), key=["materiel"])
    assert (
        "Did you mean material?" in finding(report, "duplicate_rows/key_missing:materiel").message
    )
    assert not report.ok


def test_a_load_that_ran_twice_under_new_ids(warehouse):
    table = clean() | {"loaded_at": [datetime(2021, 6, 1)] * ROWS}
    fresh = {"id": range(ROWS + 1, ROWS + 58), "loaded_at": [datetime(2021, 6, 2)] * 57}
    report = warehouse.audit(with_copies(table, range(203, 260), **fresh), key="id")
    assert alarms(report) == {"duplicate_rows/reloaded:*": 57}
    assert not report.ok


@pytest.mark.parametrize("kinds", [6, 150, 5000])
def test_like_purchases_by_chance_are_no_reload(duckdb, kinds):
    purchases = {"item": drawn(range(kinds)), "quantity": drawn([1, 2], seed=2)}
    assert alarms(duckdb.audit({"id": range(ROWS)} | purchases)) == {}


def test_a_sorted_table_is_no_reload(duckdb):
    rows = sorted(zip(drawn(range(40)), drawn(range(4), seed=2), strict=True))
    table = {"id": range(ROWS), "age": [r[0] for r in rows], "visits": [r[1] for r in rows]}
    assert alarms(duckdb.audit(table)) == {}


def test_skipping_the_row_count_still_checks_the_key(duckdb):
    table = duckdb.table(with_copies(clean(), range(40)))
    assert alarms(duckdb.audit(table, no_exact_duplicates=True)) == {}
    found = alarms(duckdb.audit(table, no_exact_duplicates=True, key="id"))
    assert found == {"duplicate_rows/key_not_unique:id": 40}


def test_a_primary_key_does_not_bind_inheriting_tables(postgres):
    postgres.execute(
        "CREATE TABLE ancestor (id int PRIMARY KEY, v int);"
        "CREATE TABLE heir () INHERITS (ancestor);"
        "INSERT INTO ancestor VALUES (1, 1), (2, 2); INSERT INTO heir VALUES (1, 3)"
    )
    assert alarms(postgres.audit("ancestor")) == {"duplicate_rows/key_not_unique:id": 1}


@pytest.mark.parametrize(("step", "severity"), [(1, "warning"), (1009, "critical")])
def test_a_counter_that_comes_round_is_no_sure_reload(duckdb, step, severity):
    ids = range(400)
    table = {"id": ids, "bay": [n % 75 * step for n in ids], "side": ["LR"[n % 2] for n in ids]}
    assert finding(duckdb.audit(table), "duplicate_rows/reloaded:*").severity == severity

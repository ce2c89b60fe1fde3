"""A batch whose keys or rows the table already has."""

from datetime import date

import pytest

import pipelie_sql
from pipelie_sql.commands.gate import lookup
from pipelie_sql_dialects.connection import Connection

LOADED, KEY = "duplicate_rows/already_loaded:*", "duplicate_rows/key_not_unique:id"


def repeats(report):
    assert not report.not_checked
    found = (f for f in report.findings if f.check == "duplicate_rows")
    return {f.fingerprint: (str(f.severity), f.evidence["rows"]) for f in found}


def as_file(duckdb, rows):
    duckdb.execute(f"COPY {duckdb.table(rows)} TO 'batch.csv'")
    return "batch.csv"


@pytest.mark.parametrize("fresh", [{}, {"batch_id": 3}, {"batch_id": 3, "id": lambda n: n + 1000}])
def test_yesterdays_rows_again_are_held_without_a_key(duckdb, feed, gate, fresh):
    again = feed.day(2, **fresh)
    reports = [gate(duckdb, again, against=duckdb.table(feed.days(0, 1, 2)))]
    reports += [gate(duckdb, feed.days(0, 1, 2, again), 3)] if fresh else []
    for report in reports:
        assert repeats(report) == {LOADED: ("critical", 60)}


def test_a_load_that_ran_twice_excuses_no_third(duckdb, feed, gate):
    table = feed.days(0, 1, 2, feed.day(2, batch_id=3), feed.day(2, batch_id=4))
    assert repeats(gate(duckdb, table, 4)) == {LOADED: ("critical", 60)}


def test_rows_that_repeat_by_nature_are_no_reload(duckdb, feed, gate):
    snapshots = feed.days(*(feed.day(0, batch_id=n) for n in range(4)))
    assert repeats(gate(duckdb, snapshots, 3)) == {}
    clicks = {name: feed.days(0, 1, 2, 3)[name] for name in ("id", "batch_id", "channel")}
    assert repeats(gate(duckdb, clicks, 3)) == {}


def test_known_keys_with_other_content_may_be_a_merge(duckdb, feed, gate):
    orders = duckdb.table(feed.days(0, 1, 2))
    updates = feed.day(2, amount=lambda amount: amount + 1)
    for key in ("id", None):
        assert repeats(gate(duckdb, updates, against=orders, key=key)) == {KEY: ("warning", 60)}


def test_a_file_is_looked_up_in_a_table_on_any_warehouse(warehouse, duckdb, feed):
    orders = warehouse.table(feed.days(0, 1, 2))

    def staged(rows):
        return repeats(pipelie_sql.gate(as_file(duckdb, rows), against=orders, url=warehouse.url))

    assert staged(feed.day(3)) == {}
    assert staged(feed.day(2)) == {LOADED: ("critical", 60)}


def test_all_keys_colliding_with_an_enforced_key_hold_a_file(postgres, duckdb, feed, monkeypatch):
    orders = postgres.table(feed.days(0, 1, 2))
    postgres.execute(f"ALTER TABLE {orders} ADD PRIMARY KEY (id)")
    monkeypatch.setattr(lookup, "LONGEST_LIST", 25)
    fetched, run = [], Connection.run
    monkeypatch.setattr(
        Connection, "run", lambda *given: fetched.append((given[1], run(*given))) or fetched[-1][1]
    )
    for rows, expected in ((60, "critical"), (70, "warning")):
        file = as_file(duckdb, feed.day(2, rows, amount=lambda amount: amount + 1))
        report = pipelie_sql.gate(file, against=orders, url=postgres.url)
        assert repeats(report) == {KEY: (expected, 60)}
    assert "[2031]" not in str(fetched)


def test_keys_that_cannot_all_be_looked_up_are_not_checked(postgres, duckdb, feed, monkeypatch):
    monkeypatch.setattr(lookup, "MOST_KEYS", 10)
    orders = postgres.table(feed.days(0, 1, 2, 4))

    def staged(day):
        return pipelie_sql.gate(as_file(duckdb, feed.day(day)), against=orders, url=postgres.url)

    assert staged(5).ok  # no key of the table lies in its range
    postgres.execute(f"UPDATE {orders} SET id = 3001 WHERE id = 4000")
    file = as_file(duckdb, feed.day(3, id=lambda n: 2 * n - 3000))
    report = pipelie_sql.gate(file, against=orders, url=postgres.url)
    assert (report.findings, report.exit_status()) == ([], 2)


@pytest.mark.parametrize("label", [lambda n: f"drop-{n}.json", lambda n: 700 + n])
def test_a_column_with_one_new_value_does_not_disguise_a_reload(duckdb, feed, gate, label):
    orders = duckdb.table(feed.days(*(feed.day(n, origin=label(n)) for n in range(3))))
    again, new = (feed.day(n, origin=label(3)) for n in (2, 3))
    assert repeats(gate(duckdb, again, against=orders)) == {LOADED: ("critical", 60)}
    assert repeats(gate(duckdb, new, against=orders)) == {}


@pytest.mark.parametrize(
    ("name", "old", "new"), [("order_status", "paid", "refunded"), ("gone", False, True)]
)
def test_a_merge_that_sets_a_new_state_is_no_reload(duckdb, feed, gate, name, old, new):
    orders = duckdb.table(feed.days(*(feed.day(n, **{name: old}) for n in range(3))))
    assert LOADED not in repeats(gate(duckdb, feed.day(2, **{name: new}), against=orders))


def test_a_snapshot_that_did_not_change_is_not_held(warehouse, feed, gate):
    def snapshot(day, draw):
        changed = {"id": lambda n: n % 1000, "created_at": date(2021, 3, 1 + day)}
        rows = feed.day(draw, batch_id=day, origin=f"drop-{day}", **changed)
        return {"valued" if name == "created_at" else name: rows[name] for name in rows}

    table = feed.days(*(snapshot(day, min(day, 2)) for day in range(4)))
    assert repeats(gate(warehouse, table, 3)) == {LOADED: ("warning", 60)}

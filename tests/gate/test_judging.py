from pathlib import Path

import pytest

import pipelie_sql
from tests.tables import alarms, finding


def critical(report):
    return {found.fingerprint for found in report.findings if found.severity == "critical"}


def test_a_clean_batch_is_quiet_though_it_has_one_day_and_one_month(duckdb, feed, gate):
    days = [feed.day(n, month=n % 12 + 1, weekday="MTWRF"[n % 5] + "day") for n in range(10)]
    report = gate(duckdb, feed.days(*days), 9, key="id")
    assert (alarms(report), report.rows) == ({}, 60)
    assert (report.details["gate"]["verdict"], pipelie_sql.held()) == ("passed", [])


def test_a_column_with_one_value_per_batch_is_quiet_after_a_small_batch(duckdb, feed, gate):
    days = [feed.day(n, rows, rate=n + 1.5) for n, rows in enumerate([60, 60, 5, 200])]
    table = duckdb.table({name: v for name, v in feed.days(*days).items() if name != "id"})
    assert [gate(duckdb, table, day).ok for day in (2, 3)] == [True, True]


def nearly_all(value):
    return value if value.endswith("00") else ""


@pytest.mark.parametrize("emptied", [None, "N/A", nearly_all])
def test_a_field_that_goes_empty_holds_the_batch_with_one_finding(duckdb, feed, gate, emptied):
    report = gate(duckdb, feed.days(0, 1, 2, feed.day(3, phone=emptied)), 3)
    (only,) = report.findings
    assert (only.column, only.severity, report.exit_status()) == ("phone", "critical", 1)


def test_a_json_key_that_is_renamed_holds_the_batch(duckdb, feed, gate):
    def day(number, key):
        return feed.day(number, payload=lambda at: {"order": at, key: f"555-{at}"})

    table = duckdb.table(feed.days(day(0, "tel"), day(1, "tel"), day(2, "mobile")))
    assert gate(duckdb, table, 1).ok
    assert critical(gate(duckdb, table, 2)) == {"payload/key_gone:payload.tel"}


def test_old_faults_do_not_hold_a_batch_until_they_spread(duckdb, feed, gate):
    def day(number, every):
        def spelt(n):
            return f"2020-01-{n % 28 + 1:02}" if n % every else f"{n % 15 + 13}/01/2020"

        return feed.day(number, unused=None, signed=spelt)

    table = duckdb.table(feed.days(*(day(n, 10) for n in range(5)), day(5, 2)))
    report = gate(duckdb, table, 4)
    assert report.ok
    assert "parse_carnage/mixed_formats:signed" in report.details["gate"]["already_there"]
    assert critical(gate(duckdb, table, 5)) == {"parse_carnage/mixed_formats:signed"}


def test_a_field_that_went_empty_long_ago_is_not_this_batchs_fault(duckdb, feed, gate):
    table = duckdb.table(feed.days(*range(6), *(feed.day(n, phone=None) for n in (6, 7, 8))))
    assert gate(duckdb, table, 8).ok
    assert not gate(duckdb, table, 6).ok  # the rows after it are not the rows before it


def test_held_rows_never_become_the_norm(duckdb, feed, gate):
    cents = [feed.day(n, amount=lambda amount: amount * 100) for n in (1, 2, 3)]
    table = duckdb.table(feed.days(0, *cents))
    for day in (1, 2, 3):
        assert critical(gate(duckdb, table, day)) == {"drift/scale_shift:amount"}


def test_a_sparse_field_may_be_empty_in_a_small_batch(duckdb, feed, gate):
    days = [feed.day(n, coupon=lambda at: None if at % 30 else f"C{at}") for n in range(9)]
    assert gate(duckdb, feed.days(*days, feed.day(9, rows=20, coupon=None)), 9).ok


def test_repeated_keys_and_an_emptied_field_hold_a_batch_on_every_engine(warehouse, feed, gate):
    table = feed.days(0, 1, feed.day(1, batch_id=2, phone=""))
    del table["amount"], table["created_at"]
    assert alarms(gate(warehouse, table, 2, key="id,channel")) == {
        "duplicate_rows/key_not_unique:id, channel": 60,
        "cliff/empty:phone": 60,
    }


def test_a_contract_binds_even_where_earlier_rows_broke_it(duckdb, feed, gate):
    table = duckdb.table(feed.days(0, 1), name="orders")
    drafted = pipelie_sql.contract_draft(table, duckdb.url).replace("post, ", "")
    Path("orders.yaml").write_text(drafted + "team: {name: Payments}\n")
    Path("pipelie.toml").write_text('[tables.orders]\ncontract = "orders.yaml"\n')
    report = gate(duckdb, table, 1)
    assert critical(report) == {"contract/values:channel"}
    assert report.details["gate"]["owner"] == "Payments"


def test_a_staged_file_is_compared_with_its_table(duckdb, feed, gate):
    days = [feed.day(n, shelf=lambda at: str(at % 3 + 1)) for n in range(3)]
    target, staged = duckdb.table(feed.days(*days[:2])), duckdb.table(days[2])
    columns = "id AS ID, shelf, channel, amount AS Amount, phone AS mobile, created_at"
    duckdb.execute(f"COPY (SELECT {columns} FROM {staged}) TO 'today.csv'")
    report = pipelie_sql.gate("today.csv", against=target, url=duckdb.url, key="id")
    assert alarms(report) == {"drift/column_missing:phone": None}
    assert "mobile" in finding(report, "drift/column_missing:phone").message


def test_the_first_batch_is_judged_on_its_own(duckdb, feed, gate):
    report = gate(duckdb, feed.day(0, phone=None), 0)
    assert critical(report) == {"degenerate/all_null:phone"}
    assert any("judged on its own" in note for note in report.notes)


def test_an_empty_batch_is_held_and_an_unreadable_one_is_an_error(duckdb, feed, cli):
    table = duckdb.table(feed.days(0))
    command = ("gate", table, "--url", duckdb.url, "--batch")
    empty = cli(*command, "batch_id = 7", "--ignore", "degenerate")
    assert (empty.status, "was read, and has no rows" in empty.out) == (1, True)
    broken = cli(*command, "CAST(channel AS INT) = 7")
    assert (broken.status, broken.err[:18]) == (2, "error: Cannot read")
    assert [(batch.predicate, batch.rows) for batch in pipelie_sql.held()] == [("batch_id = 7", 0)]
    assert cli(*command, "batch_id = 7", "--ignore", "degenerate/empty_table").status == 0


def test_a_batch_that_is_read_in_part_is_neither_passed_nor_held(duckdb, feed, gate):
    table = duckdb.table(feed.days(0, 1))
    bad = "CAST(IF(batch_id = 1, channel, id::TEXT) AS INT) AS code"
    duckdb.execute(f"CREATE VIEW v AS SELECT *, {bad} FROM {table}")
    for report in (gate(duckdb, "v", 1), gate(duckdb, table, 1, timeout=1e-9)):
        assert (report.exit_status(), report.details["gate"]["verdict"]) == (2, "unchecked")
    assert pipelie_sql.held(everything=True) == []


def test_a_batch_must_be_named(duckdb, feed):
    table = duckdb.table(feed.day(0))
    with pytest.raises(pipelie_sql.PipelieError, match="Which rows are the batch"):
        pipelie_sql.gate(table, url=duckdb.url)
    with pytest.raises(pipelie_sql.PipelieError, match="own table"):
        pipelie_sql.gate(table, against=table, url=duckdb.url)


def test_a_batch_of_one_row_excuses_no_stuck_column(duckdb, feed, gate):
    orders = duckdb.table(feed.days(0, 1, 2, feed.day(3, 1), feed.day(4, amount=40.0)))
    assert gate(duckdb, orders, 3).ok
    assert "drift/became_constant:amount" in alarms(gate(duckdb, orders, 4))


def test_where_bounds_the_earlier_rows_and_never_the_batch(duckdb, feed, gate):
    undated = feed.day(3, created_at=lambda at: at if at.second < 10 else None)
    orders = duckdb.table(feed.days(0, 1, 2, undated))
    report = gate(duckdb, orders, 3, where="created_at >= '2021-03-02'")
    assert (report.rows, report.ok) == (60, False)
    assert "Compared with the 120 rows before it." in report.notes


def with_copies(rows, copies):
    return {name: [*values, *list(values)[:copies]] for name, values in rows.items()}


@pytest.mark.parametrize("bad_days", [{0}, {7}, {1, 4}])
def test_one_old_bad_batch_excuses_no_new_one(duckdb, feed, gate, bad_days):
    days = [with_copies(feed.day(n), 60 * (n in bad_days)) for n in range(8)]
    report = gate(duckdb, feed.days(*days, with_copies(feed.day(8), 8)), 8)
    assert critical(report) == {"duplicate_rows/exact:*"}


def test_a_steady_fault_is_excused_until_it_grows(duckdb, feed, gate):
    days = [with_copies(feed.day(n, 300), 30) for n in range(5)]
    table = duckdb.table(feed.days(*days, with_copies(feed.day(5, 300), 90)))
    assert [gate(duckdb, table, day).ok for day in (4, 5)] == [True, False]


def test_a_habit_too_rare_to_show_in_each_batch_is_excused(duckdb, feed, gate):
    days = [with_copies(feed.day(n), int(n % 3 == 0)) for n in range(13)]
    assert alarms(gate(duckdb, feed.days(*days), 12)) == {}


def rollout(day):
    return lambda at: "4.1" if day * 60 + at < 270 else "4.2"


@pytest.mark.parametrize(
    ("name", "label_on"),
    [
        ("app_version", rollout),
        ("tariff", rollout),
        ("tariff", lambda day: f"plan {day // 2}" if day < 5 else "plan 9"),
        (
            "client_build",
            lambda day: lambda at: f"b{1 + at % (2 + (day > 2))}" if day < 5 else "b3",
        ),
    ],
)
def test_a_label_that_moves_on_holds_no_batch(duckdb, feed, gate, name, label_on):
    table = feed.days(*(feed.day(n, **{name: label_on(n)}) for n in range(6)))
    assert alarms(gate(duckdb, table, 5)) == {}


def test_a_label_that_moved_on_and_one_that_collapsed_on_every_engine(warehouse, feed, gate):
    days = [feed.day(n, tariff=rollout(n)) for n in range(5)]
    table = feed.days(*days, feed.day(5, tariff="4.2", channel="shop"))
    del table["amount"], table["phone"]
    assert critical(gate(warehouse, table, 5)) == {"drift/became_constant:channel"}


@pytest.mark.parametrize("stuck", [{"channel": "other"}, {"amount": 40.0}, {"version": "a"}])
def test_a_column_that_collapses_holds_the_batch(duckdb, feed, gate, stuck):
    versions = {"version": lambda at: "abc"[at % 3]}
    days = [feed.day(n, **versions) for n in range(5)]
    report = gate(duckdb, feed.days(*days, feed.day(5, **versions | stuck)), 5)
    assert critical(report) == {f"drift/became_constant:{name}" for name in stuck}

from datetime import UTC, date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

import pipelie_sql
from pipelie_sql.checks.base import Earlier
from pipelie_sql.core.options import Options
from pipelie_sql.engine.audit import examine
from pipelie_sql.engine.tables import open_table
from pipelie_sql_dialects.errors import PipelieError
from tests.tables import alarms
from tests.time.feeds import TODAY, age, ago, audit, dated, feed, table


def examined(warehouse, name, earlier=None, **options):
    with open_table(name, warehouse.url, options.get("where")) as (connection, described):
        parsed = Options.parse(**{"as_of": TODAY, **options})
        return examine(connection, described, parsed, earlier=earlier)


def chosen(report):
    column = report.details["time_column"]
    return column and (column["name"], column["source"], column["archive"])


def test_a_load_stamp_is_guessed_first_and_a_birth_date_never(duckdb):
    rows = feed(days=20, per_day=10)
    times = table(rows)["loaded_at"]
    columns = {"born_on": times, "due_at": times, "updated_at": times, "created_at": times}
    assert chosen(audit(duckdb, columns | table(rows))) == ("loaded_at", "guessed", False)
    assert chosen(audit(duckdb, columns)) == ("created_at", "guessed", False)
    assert chosen(audit(duckdb, columns, time_column="BORN_ON")) == ("born_on", "declared", False)
    assert chosen(audit(duckdb, columns, time_column="none")) is None
    report = audit(duckdb, {"born_on": times})
    assert chosen(report) is None and "volume" not in report.checks_run


def test_a_stamp_that_a_full_refresh_wrote_gives_way(warehouse):
    rows = [row for row in feed(days=30, per_day=20) if age(row) != 9]
    columns = table(rows, loaded_at="sold_at") | {"_loaded_at": [datetime(2026, 6, 18)] * len(rows)}
    report = audit(warehouse, columns)
    assert dated(report) == {"volume/gap:sold_at": (9, 9)}
    assert report.cost.statements <= (2 if warehouse.engine == "bigquery" else 4)


@pytest.mark.parametrize("days_later", [200, 900])
def test_an_archive_is_not_stale_unless_declared_or_seen_growing(duckdb, days_later):
    name, later = duckdb.table(table(feed(), loaded_at="sold_at")), TODAY + timedelta(days_later)
    report = audit(duckdb, name, as_of=later)
    assert (report.findings, chosen(report)) == ([], ("sold_at", "guessed", True))
    assert "archive" in report.notes[0]
    stale = {"freshness/stale:sold_at": (0, None)}
    assert dated(audit(duckdb, name, as_of=later, time_column="sold_at")) == stale
    assert dated(examined(duckdb, name, Earlier(was_growing=True), as_of=later).report) == stale
    pipelie_sql.snapshot(name, duckdb.url, as_of=later)
    assert dated(audit(duckdb, name, as_of=later)) == {}
    pipelie_sql.snapshot(name, duckdb.url, as_of=TODAY)
    assert dated(audit(duckdb, name, as_of=later)) == stale


@pytest.mark.parametrize(
    ("column", "days_later", "ends_a_month", "is_feed"),
    [
        ("loaded_at", 200, False, True),
        ("loaded_at", 900, True, True),
        ("created_at", 200, False, True),
        ("created_at", 200, True, False),
        ("created_at", 600, False, True),
        ("created_at", 900, False, False),
    ],
)
def test_a_dead_feed_is_no_archive(duckdb, column, days_later, ends_a_month, is_feed):
    rows = [row for row in feed(per_day=20) if not ends_a_month or row["loaded_at"].month < 6]
    report = audit(duckdb, table(rows, loaded_at=column), as_of=TODAY + timedelta(days_later))
    found = [(f.code, f.severity, "is an archive" in f.fix) for f in report.findings]
    assert found == [("freshness/stale", "warning", True)] * is_feed
    assert "not judged" in report.notes[0]


@pytest.mark.parametrize(
    ("per_day", "days_later", "is_feed"), [(20, 500, True), (20, 900, False), (1, 500, False)]
)
def test_a_long_steady_feed_that_died_is_known_by_its_counts(duckdb, per_day, days_later, is_feed):
    rows = table(feed(days=70, per_day=per_day), loaded_at="weighed")
    report = audit(duckdb, rows, as_of=TODAY + timedelta(days_later))
    assert [f.code for f in report.findings] == ["freshness/stale"] * is_feed


@pytest.mark.parametrize(("kept", "backfill"), [(2, 0), (1, 0), (1, 3000)])
def test_a_loss_older_than_the_look_back_is_still_a_warning(duckdb, kept, backfill):
    rows = [row for row in feed(days=300, per_day=20) if age(row) > 200 or row["id"] % kept == 0]
    report = audit(duckdb, {"loaded_at": [row["loaded_at"] for row in rows[:1] * backfill + rows]})
    found = [(f.code, f.severity) for f in report.findings if f.check == "volume"]
    assert found == [("volume/drop", "warning")] * (kept > 1)
    assert "last 180 days" in report.notes[0]


def test_a_table_loaded_once_or_twice_is_an_archive(duckdb):
    rows = [row for row in feed() if age(row) in (3, 40)]
    assert audit(duckdb, rows, as_of=TODAY + timedelta(400)).findings == []


def counts_of(examination):
    series = examination.exhibits.series
    return {day: n for day, n in zip(series["buckets"], series["actual"], strict=True) if n}


def test_days_begin_at_local_midnight_however_the_time_is_stored(warehouse):
    zone, start = ZoneInfo("America/St_Johns"), datetime(2026, 3, 5, tzinfo=UTC)  # clocks change
    times = [start + timedelta(minutes=23 * n, seconds=7) for n in range(400)]
    india = timezone(timedelta(hours=5, minutes=30))
    name = warehouse.table(
        {
            "instant": times,
            "naive": [time.replace(tzinfo=None) for time in times],
            "zoned_text": [
                t.astimezone(india if t.minute % 2 else zone).isoformat() for t in times
            ],
            "plain_text": [time.strftime("%Y-%m-%d %H:%M") for time in times],
            "day_text": [str(time.astimezone(zone).date()) for time in times],
            "day": [time.astimezone(zone).date() for time in times],
            "millis": [int(time.timestamp() * 1000) for time in times],
        }
    )
    days = [str(time.astimezone(zone).date()) for time in times]
    expected = {day: days.count(day) for day in days}
    columns = ["instant", "zoned_text", "day", "naive", "plain_text", "day_text", "millis"]
    for column in columns if warehouse.engine in ("duckdb", "postgres") else columns[:3]:
        found = examined(warehouse, name, time_column=column, timezone=zone, as_of="2026-03-13")
        assert (counts_of(found), found.report.not_checked) == (expected, []), column


def test_stored_counts_stand_in_for_days_that_are_not_read(duckdb):
    rows = [row for row in feed() if age(row) > 3 or row["id"] % 2]
    stored = {ago(n): sum(age(row) == n for row in rows) for n in range(4, 43)}
    where = f"loaded_at >= '{ago(3)}'"
    found = examined(duckdb, duckdb.table(table(rows)), Earlier(stored), where=where)
    assert dated(found.report) == {"volume/drop:loaded_at": (3, None)}
    assert len(counts_of(found)) == 42


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"time_column": "dya"}, "no column dya"),
        ({"time_column": "flag"}, "flag is BOOLEAN"),
        ({"count_column": "label"}, "not a number"),
        ({"count_column": "nothing", "time_column": "none"}, "no column nothing"),
        ({"holidays": "Narnia"}, "ISO code"),
        ({"as_of": "9999-12-31"}, "between the years"),
        ({"grain": "hour"}, "holds dates"),
    ],
)
def test_a_wrong_option_is_named(duckdb, options, words):
    columns = {"day": [date(2026, 6, 1), date(2026, 6, 9)], "flag": [True, False], "label": "ab"}
    with pytest.raises(PipelieError, match=words):
        audit(duckdb, columns, **options)


def test_text_that_is_no_time_is_not_a_pass(duckdb):
    report = audit(duckdb, {"day": ["03/04/2026", "04/04/2026"]}, time_column="day")
    assert [(entry.column, entry.check) for entry in report.not_checked] == [("day", "volume")]
    report = audit(duckdb, {"day": ["2026-02-30", "2026-06-17", "soon"]}, time_column="day")
    assert alarms(report)["freshness/null_time:day"] == 1

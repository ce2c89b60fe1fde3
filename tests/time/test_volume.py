import random
from datetime import date, datetime, timedelta

import pytest

from pipelie_sql.checks.freshness import stale_finding
from pipelie_sql.checks.shared.arrivals import judge_counts
from pipelie_sql.checks.volume import volume_findings
from pipelie_sql.core.options import Options
from tests.tables import finding
from tests.time.feeds import TODAY, age, ago, audit, dated, feed, table


def rollup(change, days=120, rows=10_000):
    """{days ago: rows}, with `change` applied to each, as a table."""
    draw = random.Random(3)
    counts = {ago(n): int(change(n, draw.gauss(rows, rows / 80))) for n in range(days, 0, -1)}
    return {"day": list(counts), "n": list(counts.values())}


def test_lost_rows_are_dated_counted_and_traced_to_their_source(warehouse):
    whole = feed(days=30, per_day=120)
    rows = [r for r in whole if age(r) not in (19, 20) and (age(r) > 6 or r["depot"] != "east")]
    report = audit(warehouse, rows)
    assert dated(report) == {
        "volume/gap:loaded_at": (20, 19),
        "volume/drop:loaded_at": (6, None),
    }
    drop = finding(report, "volume/drop:loaded_at")
    lost = sum(age(row) <= 6 and row["depot"] == "east" for row in whole)
    assert drop.evidence["rows_lost"] == pytest.approx(lost, rel=0.15)
    assert (drop.segment, drop.sql) == ({"depot": "east"}, None)
    assert drop.evidence["signals"]["cusum"] < -5
    assert 0 < drop.evidence["smallest_lasting_loss"] < 0.25
    assert report.cost.statements <= 5


@pytest.mark.parametrize(
    ("change", "code", "days", "severity"),
    [
        (lambda n, rows: rows * (0.5 if n <= 5 else 1), "drop", (5, None), "critical"),
        (lambda n, rows: rows * (0.88 if n <= 5 else 1), "drop", (5, None), "warning"),
        (lambda n, rows: rows * (0.3 if n == 8 else 1), "drop", (8, 8), "warning"),
        (lambda n, rows: rows * (2 if n == 8 else 1), "spike", (8, 8), "warning"),
        (lambda n, rows: 0 if n == 1 else rows, "gap", (1, None), "warning"),
        (lambda n, rows: 5000 if n <= 4 else rows, "ceiling", (4, None), "critical"),
    ],
)
def test_a_rollup_is_judged_by_its_count_column(duckdb, change, code, days, severity):
    report = audit(duckdb, rollup(change), count_column="n")
    found = finding(report, f"volume/{code}:day")
    assert (dated(report)[found.fingerprint], found.severity) == (days, severity)
    assert [f.check for f in report.findings].count("volume") == 1


def test_counts_alone_give_findings():
    counts = dict(zip(*rollup(lambda n, rows: rows * min(1, 0.72 + n / 50)).values(), strict=True))
    (leak,) = volume_findings(judge_counts(counts, Options.parse(as_of=TODAY)), None)
    assert leak.fingerprint == "volume/leak:*" and str(ago(15)) <= leak.since <= str(ago(7))
    later = judge_counts(counts, Options.parse(as_of=TODAY + timedelta(4)))
    assert stale_finding(later, None, is_trusted=True).since == str(TODAY)


def test_a_holiday_is_a_loss_only_where_it_is_none(duckdb):
    columns = rollup(lambda n, rows: rows * (0.2 if ago(n) == date(2026, 5, 25) else 1))
    assert dated(audit(duckdb, columns, count_column="n", holidays="US")) == {}
    assert dated(audit(duckdb, columns, count_column="n")) == {"volume/drop:day": (24, 24)}


def test_the_day_in_progress_and_closed_weekends_are_no_loss(duckdb):
    rows = [row for row in feed(weekend=0) if row["loaded_at"] < datetime(2026, 6, 15, 8)]
    assert dated(audit(duckdb, rows, as_of="2026-06-15T08:00")) == {}


def test_rows_that_habitually_come_late_are_no_loss(duckdb):
    rows, draw = feed(per_day=150), random.Random(1)
    for row in rows:
        row["sold_at"] = row["loaded_at"]
        row["loaded_at"] += timedelta(draw.uniform(0, 5))
    rows = [row for row in rows if row["loaded_at"].date() < TODAY]
    assert dated(audit(duckdb, rows, time_column="sold_at")) == {}


def test_hours_show_an_outage_that_days_hide(duckdb):
    rows = feed(days=28, per_day=600)
    rows = [row for row in rows if age(row) != 2 or not 9 <= row["loaded_at"].hour <= 11]
    name = duckdb.table(table(rows))
    assert dated(audit(duckdb, name)) == {}
    (gap,) = audit(duckdb, name, grain="hour", html="page.html").findings
    assert (gap.code, gap.since, gap.until) == (
        "volume/gap",
        "2026-06-16T09:00",
        "2026-06-16T11:00",
    )


def test_a_short_history_is_said_to_be_unjudged(duckdb):
    report = audit(duckdb, feed(days=6))
    assert report.ok and any("Volume was not judged" in note for note in report.notes)


@pytest.mark.parametrize("days", [21, 28, 35])
def test_a_drop_in_a_short_history_is_not_learnt_as_noise(days):
    columns = rollup(lambda n, rows: rows * (0.75 if n <= 6 else 1), days)
    verdict = judge_counts(dict(zip(*columns.values(), strict=True)), Options.parse(as_of=TODAY))
    assert [(f.code, f.since) for f in volume_findings(verdict, None)] == [
        ("volume/drop", str(ago(6)))
    ]

"""A feed that dips mildly now and then, which is expected, and sometimes loses most of a day."""

import random
from datetime import UTC, date, datetime, time, timedelta

from pipelie_sql.checks.shared.arrivals import volume_chart
from pipelie_sql.checks.volume import volume_findings
from pipelie_sql.commands.learn.demotion import review_alarms
from pipelie_sql.core.findings import Report
from pipelie_sql.series import judge_days
from pipelie_sql.state.history import alarms, open_history
from pipelie_sql.state.history.recording import NewRun, record_run

FIRST, DAYS = date(2021, 3, 1), 42
MILD, DEEP = 0.55, 0.15  # the share of a day's rows that came


def feed(shares, start=0, days=DAYS):
    """Rows per day. `shares` scales some days, by their place."""
    rng = random.Random(start)
    return {
        FIRST + timedelta(start + at): round(rng.gauss(5000, 100) * shares.get(at, 1))
        for at in range(days)
    }


def morning_after(counts):
    return datetime.combine(max(counts) + timedelta(1), time(6), UTC)


def judged(counts):
    verdict = judge_days(counts, morning_after(counts))
    return volume_findings(verdict, "day"), volume_chart(verdict)


def sweep(db, table, counts, is_read=True):
    """What a sweep does with a table's volume findings."""
    findings, chart = judged(counts)
    report, at = Report(table, rows=sum(counts.values()), findings=findings), morning_after(counts)
    report.findings = review_alarms(db, table, findings, chart if is_read else None, at)
    record_run(db, NewRun(report, at))
    return report.findings


def sweep_dips(state=None, count=40):
    """Alarms 1, 3, 5... are mild, and 2, 4, 6... deep."""
    with open_history(state) as history, history.writing() as db:
        for at in range(count):
            share = (MILD, DEEP)[at % 2] + (at % 7 - 3) / 100
            sweep(db, f"w.s.t{at}", feed({DAYS - 3: share}, start=at))
        return alarms.alarms_where(db)

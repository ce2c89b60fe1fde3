"""A feed that has stopped, and times that would mislead whatever loads or reads it."""

from dataclasses import replace
from datetime import datetime, timedelta
from math import isfinite
from typing import Any

from sqlglot import exp

from pipelie_sql.core.findings import Finding, Note, Severity
from pipelie_sql.core.phrasing import counted
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Measure, Query, nested
from pipelie_sql.measures.clock import Clock
from pipelie_sql.measures.faults import rows_at_fault
from pipelie_sql.series import Verdict
from pipelie_sql.series.calendar import DAY
from pipelie_sql.series.daily import LOOK_BACK
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import TIMES, Column, Kind

from .base import Check, Steps, Subject
from .shared.arrivals import judge_counts, read_arrivals, stamp, volume_chart
from .shared.time_column import Role, Timeline, has_time_column, is_cut_off, read_timeline, role_of

check = Check("freshness", "A feed that stopped, and times that mislead.", has_time_column)

RARE = 0.01  # of the rows; what more of them do is normal for the table
RARE_IN_LOADS = 0.05  # the same for a load stamp, which has no other reason to run backwards
JITTER = 300  # seconds by which concurrent writers may disagree
ORDERED_ROWS = 200_000  # which keeps the sort quick
EVENT_FEED_DAYS = 730  # after which a table of events that ended is taken for an archive
STEADY_DAYS = 60  # that show a feed where the column's name does not; an extract is often shorter
FIRST_LOADS = 1971  # an earlier year is a placeholder

_IF_TRUSTED = " Critical on a declared time column or a load stamp."
STALE = check.variant(
    "stale",
    meaning="No rows have arrived for longer than is usual for this table." + _IF_TRUSTED,
    method="At least two days or hours on which rows were due, or for an irregular feed a wait "
    "well past its usual ones. Rows dated in the future are left out. On a guessed column, a "
    "feed that was never seen growing and stopped over 180 days ago is only a warning.",
    fix="Check that the load still runs, and that its source still sends.",
    traits=Trait.LOSES_ROWS | Trait.BY_ARRIVALS | Trait.INCIDENT,
)
FUTURE_WATERMARK = check.variant(
    "future_watermark",
    meaning="Rows are dated in the future. A load that resumes from the greatest time will skip "
    "everything until then." + _IF_TRUSTED,
    method="Times more than a day past now, which allows for any time zone.",
    fix="Correct or remove these rows, reset the watermark, and reload what was skipped.",
    traits=Trait.BY_CLOCK,
)
NULL_TIME = check.variant(
    "null_time",
    meaning="Rows have no time, so every filter on it and every incremental load misses them.",
    method="An exact count. A guessed column that is often NULL is taken to be optional.",
    fix="Fill the time at its source, or give these rows the time of their load.",
    explained_by=("degenerate/all_null", "duplicate_rows/key_null"),
    traits=Trait.EMPTIES,
)
OUT_OF_ORDER = check.variant(
    "out_of_order",
    meaning="Time runs backwards as the key increases, in a table where it otherwise never does. "
    "A load that resumes from the greatest time misses such rows.",
    method="In key order, at most 1% of the rows (5% by a load stamp) are over five minutes "
    "earlier than the row before.",
    fix="Check for a wrong clock or time zone, or a replay. Let incremental loads look back.",
)


def stale_finding(verdict: Verdict, column: str | None, is_trusted: bool) -> Finding | None:
    """The finding for a feed that stopped: critical if the counts surely are of arrivals."""
    if (stale := verdict.stale) is None:
        return None
    unit = "hour" if isinstance(stale.since, datetime) else "day"
    how_often = f"every {unit}" if stale.usual == 1 else f"every {counted(stale.usual, unit)}"
    finding = STALE.found(
        column,
        f"The last rows are from {stamp(stale.last_seen)}, followed by "
        f"{counted(stale.silent, f'empty {unit}')}. Rows usually arrive {how_often}.",
        severity=Severity.CRITICAL if is_trusted else None,
        last_seen=stamp(stale.last_seen),
        rows_lost=stale.rows,
    )
    finding.evidence |= {f"silent_{unit}s": stale.silent, f"usual_{unit}s": stale.usual}
    finding.since = stamp(stale.since)
    return finding


@check.once
def stale(subject: Subject) -> Steps:
    if (arrivals := (yield from read_arrivals(subject))) is None:
        yield from _dead_feed(subject)
        return
    timeline, verdict = arrivals
    column, newest = timeline.column, timeline.newest
    if is_cut_off(subject, column):
        yield Note(f"Staleness was not judged, because the filter limits {column.name}.")
    elif finding := stale_finding(verdict, column.name, timeline.is_trusted):
        subject.exhibits.charts[finding.fingerprint] = volume_chart(verdict)
        yield finding
    elif newest and (timeline.today - newest).days > LOOK_BACK:
        message = f"The last rows are from {newest}. Too few days have rows to say what is usual."
        yield STALE.found(column, message, last_seen=stamp(newest))


def _dead_feed(subject: Subject) -> Steps:
    """Warn of a seeming archive whose rows came regularly to the end, as a feed's do."""
    timeline = yield from read_timeline(subject)
    if timeline is None or (newest := timeline.newest) is None or not _may_be_feed(timeline):
        return
    if is_cut_off(subject, timeline.column):
        return
    counts, options = timeline.rows, replace(subject.options, grain="day")
    if timeline.older:
        clock = replace(timeline.clock, end=newest)
        counts = clock.dated((yield from aggregates.rows(clock.by_day)))
    verdict = judge_counts(counts, options)
    is_steady = verdict.stale and verdict.stale.last_seen == newest
    if role_of(timeline.column) > Role.CREATED:  # the counts alone must show a feed
        is_fading = any(i.until is None or i.until >= newest for i in verdict.incidents)
        is_steady = is_steady and len(counts) >= STEADY_DAYS and not (verdict.unjudged or is_fading)
    if is_steady and (finding := stale_finding(verdict, timeline.column.name, is_trusted=False)):
        finding.fix += ' If the table is an archive, --accept this, or set time_column = "none".'
        subject.exhibits.charts[finding.fingerprint] = volume_chart(verdict)
        yield finding


def _may_be_feed(timeline: Timeline) -> bool:
    """Only a loader writes load stamps. An extract of events is often old, or ends with a month."""
    role, newest = role_of(timeline.column), timeline.newest
    if newest is None or newest.year < FIRST_LOADS:
        return False
    is_recent = (timeline.today - newest).days <= EVENT_FEED_DAYS
    return role is Role.LOADED or (is_recent and (newest + DAY).day > 1)


def _future(subject: Subject, clock: Clock) -> datetime:
    """The first time that is in the future in every time zone."""
    as_of = subject.options.as_of
    if clock.column.kind is Kind.DATE:
        return clock.start(as_of.astimezone(clock.zone).date() + 2 * DAY)
    return as_of.replace(microsecond=0) + timedelta(days=1)


@check.once
def odd_times(subject: Subject) -> Steps:
    timeline = yield from read_timeline(subject)
    if timeline is None or timeline.is_archive:
        return
    clock, column = timeline.clock, timeline.column
    future = _future(subject, clock)
    if timeline.is_replayed:
        future = max(future, datetime.now(future.tzinfo).replace(microsecond=0) + 2 * DAY)
    if timeline.latest >= future.timestamp():
        latest = stamp(clock.day_of(timeline.latest)) if isfinite(timeline.latest) else "infinity"
        yield FUTURE_WATERMARK.found(
            column,
            f"Rows are dated in the future, up to {latest}.",
            clock.not_before(future),
            severity=Severity.CRITICAL if timeline.is_trusted else None,
            latest=latest,
        )
    is_required = timeline.is_trusted or role_of(column) <= Role.BEGUN
    is_rare = timeline.undated <= RARE * subject.rows
    if 0 < timeline.undated < subject.rows and (is_required or is_rare):
        is_typed = column.kind in TIMES
        message = "The time is NULL." if is_typed else "The time is NULL, or is not a time."
        at_fault = sql.is_null(column.ref if is_typed else clock.seconds)
        yield NULL_TIME.found(column, message, at_fault, rows=timeline.undated)


@check.once
def out_of_order(subject: Subject) -> Steps:
    key, scope = subject.row_id, subject.scope
    if key is None or key.kind is not Kind.INTEGER:
        return

    def recent(clock: Clock) -> Expr:
        days = clock.is_recent if scope.is_sampled else clock.during(clock.first, clock.end)
        return sql.all_of(days, key.is_filled)

    def wanted(clock: Clock) -> list[Measure[Any]]:
        pairs = {"k": key.value, "t": clock.seconds}
        rows = sql.select(
            pairs, scope.sample(), sql.all_of(recent(clock), scope.about(ORDERED_ROWS))
        )
        neighbours = nested(
            rows,
            "SELECT k, t, LAG(k) OVER (ORDER BY k, t) AS k0, LAG(t) OVER (ORDER BY k, t) AS t0",
            "SELECT COUNT(*) AS n, COUNT(CASE WHEN k = k0 THEN 1 END) AS ties, "
            "COUNT(CASE WHEN t < t0 - :jitter THEN 1 END) AS back",
            jitter=JITTER,
        )
        return [Query(neighbours)]

    timeline = yield from read_timeline(subject, wanted)
    if timeline is None or not timeline.holds_history:
        return
    clock = timeline.clock
    (((rows, ties, back),),) = yield wanted(clock)
    most = RARE_IN_LOADS if role_of(clock.column) is Role.LOADED else RARE
    if 0 < back <= most * rows and ties <= RARE * rows:
        at_fault = _steps_back(clock, key, recent(clock))
        # Neighbours in a sample are far apart, which hides disorder that is normal for the table.
        exact = (yield from rows_at_fault(subject.table, at_fault)) if rows < subject.rows else back
        if exact <= most * sum(timeline.rows.values()):
            message = f"Time runs backwards as {key.name} increases, which it otherwise never does."
            yield OUT_OF_ORDER.found(clock.column, message, at_fault, rows=exact, key=key.name)


def _steps_back(clock: Clock, key: Column, among: Expr) -> Expr:
    order = [key.value, clock.seconds]
    previous = sql.over(exp.Lag(this=clock.seconds), [sql.when(among, 1, 0)], order)
    is_earlier = sql.expression(":t < :t0 - :jitter", t=clock.seconds, t0=previous, jitter=JITTER)
    return sql.all_of(among, is_earlier)

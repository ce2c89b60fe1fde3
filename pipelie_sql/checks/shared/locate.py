"""When a fault began and ended, and where it concentrates, from the predicate of its rows."""

from datetime import date
from typing import Any

from pipelie_sql.core.findings import Finding
from pipelie_sql.core.knowledge import roles
from pipelie_sql.measures import privacy
from pipelie_sql.measures.base import SHARED_BY_ROWS, Asking
from pipelie_sql.measures.breakdown import Breakdown, BreakdownSurvey, SegmentColumn
from pipelie_sql.measures.faults import rows_at_fault
from pipelie_sql.measures.numbers import QUANTILES, Numbers, NumberSurvey, is_code
from pipelie_sql.measures.text import TextSurvey
from pipelie_sql.series.calendar import DAY
from pipelie_sql.series.statistics import proportions_z
from pipelie_sql.series.steps import DayValue, find_step
from pipelie_sql_dialects.errors import StatementError, Stopped
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import TIMES, Kind

from ..base import Subject
from .arrivals import chart, set_period
from .time_column import Timeline, read_timeline

MOST_COLUMNS = 8  # each is one more grouping of the bad rows
MOST_LABELS = 100  # a column with more lists things, not segments
CONCENTRATED = 0.8  # of the fault, under one label
CHANCE = 0.01  # that bad rows on random days would lie so close together
LEAST_STEP = 0.02  # in the daily share of bad rows; a smaller one dates nothing
FEWEST_ROWS = 5  # fewer bad rows name no segment
RARER_OUTSIDE = 4  # times; a label that holds most rows holds most bad ones anyway
SEGMENT_Z, SEGMENT_CHANCE = 4, 1e-4  # strict, since hundreds of labels are tried


def locate(finding: Finding, at_fault: Expr, subject: Subject) -> Asking[int]:
    """Count the finding's rows, and fill in the days and segment that it lacks."""
    rows: int | None = finding.evidence.get("rows")
    if rows in (0, subject.rows):
        return rows or 0
    try:
        if "locate" not in subject.memo:
            subject.memo["locate"] = (
                (yield from read_timeline(subject)),
                (yield from segment_columns(subject)),
            )
        timeline, categories = subject.memo["locate"]
        if timeline or categories:
            places = yield from BreakdownSurvey(at_fault, timeline and timeline.clock, categories)
            if places.rows:
                _place(finding, places, subject, categories)
                if timeline and not finding.since and finding.column != timeline.column.name:
                    yield from _date(finding, places, subject, timeline)
            return places.rows if rows is None else rows
    except (Stopped, StatementError):
        pass  # the finding stands without its place
    return (yield from rows_at_fault(subject.table, at_fault)) if rows is None else rows


def segment_columns(subject: Subject) -> Asking[tuple[SegmentColumn, ...]]:
    """The category columns that could name a segment, sources first."""
    found = []
    for column in subject.table.of_kind(Kind.TEXT, Kind.INTEGER) if subject.scope.values else ():
        counts: dict[str, int] = {}
        if column.kind is Kind.TEXT:
            text = yield from TextSurvey(column)
            counts = text.values if text.is_category else {}
        elif is_code(column) and not privacy.is_private(column, subject.scope):
            numbers = yield from NumberSurvey(column)
            points = numbers.points if numbers.distinct <= QUANTILES else ()
            counts = {str(int(point.value)): point.rows for point in points if point.is_exact}
        total = subject.scope.sample_rows
        shares = tuple((label, n / total) for label, n in counts.items() if n >= SHARED_BY_ROWS)
        if 2 <= len(shares) <= MOST_LABELS:
            found.append(SegmentColumn(column, shares))
    found.sort(key=lambda f: (not roles.suggests(f.column.name, roles.SOURCE), len(f.shares)))
    return tuple(found[:MOST_COLUMNS])


def segment_of(category: SegmentColumn, label: str) -> dict[str, Any]:
    return {category.column.name: int(label) if category.column.kind is Kind.INTEGER else label}


def _place(
    finding: Finding, places: Breakdown, subject: Subject, categories: tuple[SegmentColumn, ...]
) -> None:
    named = (finding.column or "").split(", ")
    suspects = []
    for category, counts in zip(categories, places.labels, strict=True):
        for label, usual in category.shares if category.column.name not in named else ():
            share = counts.get(label, 0) / places.rows
            if _is_concentrated(share, places.rows, usual, subject.rows):
                suspects.append((share * (1 - usual), segment_of(category, label)))
    if suspects and not finding.segment:
        _, finding.segment = max(suspects, key=lambda suspect: suspect[0])


def _is_concentrated(share: float, rows: int, usual: float, all_rows: int) -> bool:
    """Whether a label holds far more of the bad rows than its usual share."""
    is_apart = share >= CONCENTRATED and 1 - share <= (1 - usual) / RARER_OUTSIDE
    is_sure = proportions_z(usual, all_rows, share, rows) > SEGMENT_Z and rows >= FEWEST_ROWS
    return is_apart and is_sure and usual**rows < SEGMENT_CHANCE


def _date(
    finding: Finding, places: Breakdown, subject: Subject, timeline: Timeline
) -> Asking[None]:
    """Date the finding by its first and last bad row if they lie close, or else by a step."""
    days = [*(places.older or ()), *places.days]
    if not days:
        return
    column = timeline.column
    times = (yield from NumberSurvey(column)) if column.kind in TIMES else Numbers()
    first, last, rows = min(days), max(days), places.rows
    before = _share_before(first, timeline, times)[0]
    after = 1 - _share_before(min(last, timeline.today) + DAY, timeline, times)[1]
    window = max(1 - before - after, 0)
    totals = timeline.rows
    shares = [DayValue(d, places.days.get(d, 0) / totals[d], totals[d]) for d in timeline.days]
    since, until, usual = None, None, 0.0
    if rows == 1 or rows * window ** (rows - 1) < CHANCE:
        is_over = after > window or (1 - after) ** rows < CHANCE
        since, until = first, last if is_over else None
    elif step := find_step(shares, least=LEAST_STEP, signs=[1]):
        since, until, usual = step.since, step.until, step.before
    set_period(finding, since, until)
    if since and any(share.value for share in shares):
        actual = {share.day: share.value for share in shares}
        drawn = chart("Share of rows at fault", actual, dict.fromkeys(actual, usual), True)
        subject.exhibits.charts[finding.fingerprint] = drawn


def _share_before(day: date, timeline: Timeline, times: Numbers) -> tuple[float, float]:
    """Bounds on the share of the dated rows that precede this day."""
    if day >= timeline.clock.first:
        share = (timeline.older + sum(n for d, n in timeline.rows.items() if d < day)) / (
            timeline.older + sum(timeline.rows.values())
        )
        return share, share
    start = timeline.clock.start(max(day, date(2, 1, 1))).timestamp()
    return (
        max((point.through for point in times.points if point.value < start), default=0.0),
        min((point.below for point in times.points if point.value >= start), default=1.0),
    )

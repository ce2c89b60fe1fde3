"""Scores and measures that are really a clock or a counter."""

from collections.abc import Sequence
from typing import Any

from pipelie_sql.core.findings import Finding, Severity, Variant
from pipelie_sql.core.knowledge import roles
from pipelie_sql.core.phrasing import day
from pipelie_sql.core.translated import translated
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Query, Scope, nested
from pipelie_sql.measures.numbers import Extent, Numbers, NumberSurvey, span
from pipelie_sql.measures.rounding import step_of
from pipelie_sql_dialects.types import NUMBERS, TIMES, Column, Kind

from .base import Check, Steps, Subject

check = Check("clock_in_disguise", "Numbers that only tell the time or count the rows.")

FEWEST_VALUES = 20  # fewer can follow a date by chance
FEWEST_COUNTED = 120  # fewer could be a frequency table, with a row for each score
COMPARED_ROWS = 1000
FEWEST_DISTINCT = 5  # fewer are constants or codes
STRAY_SHARE = 0.03  # of the values at either end, which need not be Unix times
EPOCH_SPREAD = 1.4  # the greatest over the least; amounts of that size spread further
NEARLY_ALL = 0.9  # a counter may have lost the rest of its rows, or repeat them
LINE = 0.9999  # a correlation that only a formula gives
EPOCH_UNITS = {"seconds": 1, "milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}
YEAR_2000, YEAR_2040 = 946_684_800, 2_208_988_800
_FIX = "Find what should compute this column. Until then, do not rank or threshold by it."

EPOCH = check.variant(
    "epoch",
    meaning="A score or measure holds Unix times, so ranking by it ranks by time. Critical where "
    "the name promises a score.",
    method="Nearly all values lie between the years 2000 and 2040, in seconds or a finer unit. "
    "Identifiers and columns named as times are left alone.",
    fix=_FIX,
)
TRACKS_DATE = check.variant(
    "tracks_date",
    meaning="A score or measure follows a date column. Critical where the name promises a score.",
    method=f"Correlation over about {COMPARED_ROWS:,} rows: a rank correlation of 0.99 for a "
    "score, and a straight line for anything else. An id that grows with time is no finding.",
    fix=_FIX,
    explained_by=("clock_in_disguise/epoch",),
)
ROW_ORDER = check.variant(
    "row_order",
    meaning="A score or measure counts the rows. Critical where the name promises a score.",
    method="Its values are all different and evenly spaced, or lie on a line with the row's id.",
    fix=_FIX,
    explained_by=("clock_in_disguise/epoch", "clock_in_disguise/tracks_date"),
)


def _may_be_disguised(subject: Subject, column: Column) -> bool:
    return not subject.is_identifier(column) and not roles.names_time(column.name)


def _is_named_measure(column: Column) -> bool:
    is_ranking = roles.suggests(column.name, roles.RANKING)
    return roles.suggests(column.name, roles.SCORE | roles.MEASURE) and not is_ranking


@translated
def clock_finding(
    variant: Variant, column: Column, message: str, rows: int, **evidence: Any
) -> Finding:
    severity = Severity.CRITICAL if roles.promises_score(column.name) else None
    return variant.found(
        column, message, column.is_filled, severity=severity, rows=rows, **evidence
    )


@translated
def epoch_unit(column: Column, low: float, high: float, now: float) -> str | None:
    """The unit in which the values from `low` to `high` are Unix times, if there is one."""
    is_score = roles.promises_score(column.name)
    latest = YEAR_2040 if is_score else now + 366 * 86400
    for unit, scale in EPOCH_UNITS.items():
        if YEAR_2000 <= low / scale <= high / scale <= latest:
            return unit if is_score or high < EPOCH_SPREAD * low else None
    return None


@check.each(*NUMBERS)
def alone(subject: Subject, column: Column) -> Steps:
    if not _may_be_disguised(subject, column):
        return
    numbers, ends = (yield from NumberSurvey(column)), (yield from span(column))
    filled = yield from aggregates.filled(column)
    if not ends or numbers.distinct < FEWEST_DISTINCT:
        return
    low, high = numbers.quantile(STRAY_SHARE), numbers.quantile(1 - STRAY_SHARE)
    if unit := epoch_unit(column, low, high, subject.options.as_of.timestamp()):
        days = f"{day(low / EPOCH_UNITS[unit])} to {day(high / EPOCH_UNITS[unit])}"
        message = f"The values are Unix times in {unit}, from about {days}."
        yield clock_finding(EPOCH, column, message, filled, low=ends.low, high=ends.high)
    if _is_named_measure(column) and _counts_rows(numbers, ends, filled):
        message = "The values are evenly spaced, one to a row: they count the rows."
        yield clock_finding(ROW_ORDER, column, message, filled, low=ends.low, high=ends.high)


def _counts_rows(numbers: Numbers, ends: Extent, filled: int) -> bool:
    if numbers.distinct < max(FEWEST_COUNTED, NEARLY_ALL * numbers.filled):
        return False
    extent = ends.high - ends.low
    rounded_off = min(step_of(ends.low) + step_of(ends.high), (1 - NEARLY_ALL) * filled)
    if numbers.is_whole and NEARLY_ALL * filled <= extent + 1 <= filled + rounded_off:
        return True
    return numbers.is_even


@check.once
def against_clocks(subject: Subject) -> Steps:
    columns = [c for c in subject.table.of_kind(*NUMBERS) if _may_be_disguised(subject, c)]
    clocks, row_id = subject.table.of_kind(*TIMES)[:3], subject.row_id
    clocks += [row_id] if row_id and row_id.kind is Kind.INTEGER else []
    if not columns or not clocks or subject.rows < FEWEST_VALUES:
        return
    records = yield from _correlations(subject.scope, columns, clocks)
    for position, clock_position, linear, ranked in sorted(records, key=lambda r: r[:2]):
        column, clock = columns[int(position)], clocks[int(clock_position)]
        numbers, ends = (yield from NumberSurvey(column)), (yield from span(column))
        filled = yield from aggregates.filled(column)
        if not ends or numbers.distinct < FEWEST_VALUES:
            continue
        is_line, is_named = abs(linear) >= LINE, _is_named_measure(column)
        if clock is row_id:
            if is_line and is_named and numbers.distinct >= FEWEST_COUNTED:
                message = f"Lies on a line with {clock.name}: it counts the rows."
                yield clock_finding(ROW_ORDER, column, message, filled, correlation=linear)
        elif roles.promises_score(column.name) or (is_line and (is_named or not numbers.is_whole)):
            message = f"Follows {clock.name}, so sorting by it sorts by time."
            yield clock_finding(TRACKS_DATE, column, message, filled, rank_correlation=ranked)


def _correlations(scope: Scope, columns: Sequence[Column], clocks: Sequence[Column]) -> Query:
    """Each pair of a column and a clock whose ranks agree, with both correlations."""
    numbers, times = (column.number for column in columns), (clock.number for clock in clocks)
    return Query(
        nested(
            scope.crossed(numbers, times, COMPARED_ROWS),
            "SELECT c, s, v, p, RANK() OVER (PARTITION BY c, s ORDER BY v) AS v_rank, "
            "RANK() OVER (PARTITION BY c, s ORDER BY p) AS p_rank "
            "WHERE ABS(p) < 1e100 AND (v = 0 OR ABS(v) BETWEEN 1e-100 AND 1e100)",
            "SELECT c, s, CORR(v, p) AS linear, CORR(v_rank, p_rank) AS ranked GROUP BY c, s "
            "HAVING COUNT(*) >= :fewest AND MIN(v) < MAX(v) AND MIN(p) < MAX(p)",
            "SELECT c, s, linear, ranked WHERE ABS(ranked) BETWEEN 0.99 AND 1.01",
            fewest=FEWEST_VALUES,
        )
    )

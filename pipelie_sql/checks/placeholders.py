"""Text, numbers and dates that stand for "no data"."""

from collections.abc import Sequence, Sized

from pipelie_sql.core.findings import Finding, Note, Severity
from pipelie_sql.core.knowledge import patterns, roles
from pipelie_sql.core.phrasing import EPOCH, day, listed, number, tidy
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Asking
from pipelie_sql.measures.faults import holds_sentinel
from pipelie_sql.measures.nested import GLANCED_ROWS, element, glance, is_nested, may_hold_numbers
from pipelie_sql.measures.numbers import NumberSurvey
from pipelie_sql.measures.rounding import SMALL_WHOLE
from pipelie_sql.measures.text import TextSurvey
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import NUMBERS, TIMES, Column, Kind

from .base import Check, Steps, Subject
from .shared.absent import DAY, INNER_SPIKE, placeholder_text, sentinel_days, sentinel_numbers

check = Check(
    "placeholders", "Values that stand for no data, and get counted as data.", traits=Trait.EMPTIES
)

ZERO_COLUMNS = 2  # in which 0 clearly means missing; they show that the source writes it so

TEXT = check.variant(
    "text",
    meaning="Text such as N/A, null, \\N, ? or a blank, or a nil UUID, stands where a value is "
    "missing. Null counts miss it, and it becomes a category of its own.",
    method="Values are compared with a list of tokens, without case and padding. None and empty "
    "are real in a short list of choices, and NA among region or country codes.",
    fix="Load these as NULL, for example with NULLIF.",
    traits=Trait.CAN_OUTGROW,
)
SENTINEL_NUMBER = check.variant(
    "sentinel_number",
    meaning="A number such as -999, or a 0 that cannot be, stands for a missing value and drags "
    "every sum and average.",
    method="A spike at either end, beyond a gap; or a conventional marker that repeats among "
    "otherwise unique values. Zero counts only where the real values keep well away from it: "
    "less far will do in a size, year or place, or where two other columns use 0 that way. "
    "Inside arrays and JSON, a marker such as -999 that is more common than the numbers near it.",
    fix="Load it as NULL, then recompute what was summed or averaged from this column.",
    traits=Trait.CAN_OUTGROW,
)
SENTINEL_DATE = check.variant(
    "sentinel_date",
    meaning="A date such as 1970-01-01 or 9999-12-31 stands for a missing one. A far date in a "
    "column of end dates is a convention, and is only noted.",
    method="A conventional day that piles up, or lies years from every real value.",
    fix="Load it as NULL. Until then, keep it out of ages, durations and ranges.",
    traits=Trait.CAN_OUTGROW,
)


@check.each(Kind.TEXT)
def text(subject: Subject, column: Column) -> Steps:
    survey = yield from TextSurvey(column)
    if found := placeholder_text(column, survey):
        message = f"{listed(map(repr, found))} {_stand(found)} for a missing value."
        rows = None if subject.scope.is_sampled else sum(found.values())
        at_fault = sql.one_of(column.text, found)
        yield TEXT.found(column, message, at_fault, values=list(found), rows=rows)
    pile = INNER_SPIKE * (survey.filled - survey.top) / max(survey.distinct - 1, 1)
    dates = [v for v, n in survey.values.items() if v[:10] in patterns.MARKER_DATES and n > pile]
    if dates:
        yield _sentinel_dates(column, dates, sql.one_of(column.text, dates))


@check.each(Kind.UUID)
def nil_uuids(subject: Subject, column: Column) -> Steps:
    tests = {nil: sql.one_of(column.ref, [nil]) for nil in patterns.NIL_UUIDS}
    counts = yield [aggregates.rows_where(test) for test in tests.values()]
    if found := [nil for nil, rows in zip(tests, counts, strict=True) if rows]:
        message = f"{listed(map(repr, found))} {_stand(found)} for a missing value."
        at_fault = sql.one_of(column.ref, found)
        yield TEXT.found(column, message, at_fault, values=found, rows=sum(counts))


@check.each(*NUMBERS)
def numbers(subject: Subject, column: Column) -> Steps:
    found = yield from sentinel_numbers(column)
    doubtful = yield from sentinel_numbers(column, suspect_zero=True)
    if doubtful != found and (yield from _writes_zero_for_missing(subject)):
        found = doubtful
    if found:
        survey = yield from NumberSurvey(column)
        real = survey.without(found).points
        written = [patterns.SINGLE_MARKERS.get(value, value) for value in found]
        message = f"{listed(map(number, written))} {_stand(found)} for a missing value."
        if any(survey.is_rounded(value) and value < -SMALL_WHOLE for value in found):
            message = f"About {message}"
        if not subject.is_identifier(column) and not real[0].value < found[0] < real[-1].value:
            low, high = number(real[0].value), number(real[-1].value)
            message += f" Real values run from about {low} to {high}."
        at_fault = holds_sentinel(column, found, survey)
        yield SENTINEL_NUMBER.found(column, message, at_fault, values=list(map(tidy, written)))


def _writes_zero_for_missing(subject: Subject) -> Asking[bool]:
    clear = 0
    for column in subject.table.of_kind(*NUMBERS):
        clear += 0 in (yield from sentinel_numbers(column))
    return clear >= ZERO_COLUMNS


@check.each(*TIMES)
def dates(subject: Subject, column: Column) -> Steps:
    if found := (yield from sentinel_days(column)):
        yield _sentinel_dates(column, list(map(day, found)), on_days(column, found))


@check.each(Kind.OTHER, Kind.JSON)
def nested_numbers(subject: Subject, column: Column) -> Steps:
    if may_hold_numbers(column) and (found := (yield from glance(subject.scope, column)).sentinels):
        message = f"{listed(found)} {_stand(found)} for a missing value among its elements."
        at_fault = column.matches(element("|".join(found.values())))
        yield SENTINEL_NUMBER.found(column, message, at_fault, values=list(found))


@check.once
def nested_limits(subject: Subject) -> Steps:
    if names := [column.name for column in subject.table.fields if is_nested(column)]:
        yield Note(
            f"Inside {listed(names)}, values are checked only for NaN, infinities and sentinels "
            f"such as -999, on about {GLANCED_ROWS:,} rows at most."
        )


def on_days(column: Column, starts: Sequence[float]) -> Expr:
    day_of = sql.expression("FLOOR(:seconds / :day)", seconds=column.number, day=DAY)
    return sql.one_of(day_of, (int(start // DAY) for start in starts))


def _sentinel_dates(column: Column, days: list[str], at_fault: Expr) -> Finding:
    is_open_end = min(days) > str(EPOCH.date()) and roles.suggests(column.name, roles.PLANNED)
    meaning = "no end" if is_open_end else "a missing date"
    return SENTINEL_DATE.found(
        column,
        f"{listed(days)} {_stand(days)} for {meaning}.",
        at_fault,
        severity=Severity.INFO if is_open_end else None,
        values=days,
    )


def _stand(values: Sized) -> str:
    return "stands" if len(values) == 1 else "stand"

"""Steps in what a column holds: blanks, variety, length, size and mix."""

from collections.abc import Iterator
from math import exp, log
from statistics import median

from pipelie_sql.core.findings import Severity
from pipelie_sql.core.knowledge import roles
from pipelie_sql.core.phrasing import percent
from pipelie_sql.measures.days import Day, Days, is_blank
from pipelie_sql.series import comparison
from pipelie_sql.series.comparison import ABSENT, CHANGE_OF_UNIT, CLIFF_MIX, LevelPolicy
from pipelie_sql.series.steps import NEARBY, DayValue, Step, find_rise, find_step
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.types import NUMBERS, Column, Kind

from ..shared.stepped import Cliff, figure
from .variants import CATEGORY, DISTINCT, EMPTY, LENGTH, SCALE

EMPTIED = 0.9  # of the rows; a few stragglers may still fill the column
FEWEST_ROWS = 8  # a day, for its mix or variety to mean anything
VARIED_DAYS = 5  # with several values each show that the column is no daily constant
ONE_VALUE = 1.5  # distinct values a day, on average, round to one
MOSTLY_UNIQUE = 0.5  # distinct values per row; above this their number follows the rows
AGREEMENT = 0.6  # of a step in the count of values must show in their ratio to the rows too
ONE_DIGIT = 1.1  # characters that a counter gains from 999 to 1000, with room for noise


def has_emptied(step: Step) -> Severity | None:
    return Severity.CRITICAL if step.until is None and step.during >= EMPTIED else None


def value_cliffs(
    column: Column, survey: Days, is_identifier: bool, is_time: bool
) -> Iterator[Cliff]:
    """Every step in the column's values, first those that would explain the others."""
    if column.kind is Kind.TEXT:
        yield from _blanks(column, survey.days)
    days = [day for day in survey.days if day.filled > day.blank]
    if not days or is_time or roles.names_time(column.name):
        return
    is_dense = median(day.filled for day in days) >= FEWEST_ROWS
    # A value that is the same all day, such as a batch or a day's rate, is expected to change.
    is_varied = is_dense and sum(day.distinct > 1 for day in days) >= min(
        len(days) / 2, VARIED_DAYS
    )
    variety = list(_variety(column, days)) if is_varied else []
    yield from (cliff for cliff in variety if exp(cliff.step.during) < ONE_VALUE)
    if column.kind in NUMBERS and not is_identifier:
        yield from _scale(column, days, comparison.CLIFF_SCALE if is_dense else CHANGE_OF_UNIT)
    is_category = column.kind not in NUMBERS and any(any(day.slots) for day in days)
    if is_category:
        yield from variety
        yield from _mix(column, days, survey.labels) if is_dense else ()
    elif column.kind is Kind.TEXT and is_dense:
        yield from _length(column, days)
    yield from () if is_category else variety


def _level_step(logarithms: list[DayValue], policy: LevelPolicy) -> Step | None:
    step = find_step(logarithms, log(policy.factor), is_share=False)
    return step if step and step.lasts(log(policy.brief)) else None


def _blanks(column: Column, days: list[Day]) -> Iterator[Cliff]:
    daily = [DayValue(day.day, day.blank / day.rows, day.rows) for day in days]
    if step := find_rise(daily, comparison.CLIFF_BLANKS):
        change = f"from {percent(step.before)} to {percent(step.during)} empty text"
        message = f"{column.name} went {change} on {step.since}."
        at_fault = is_blank(column, column.text)
        found = EMPTY.found(column, message, at_fault, severity=has_emptied(step))
        yield Cliff(found, step, daily, f"Share of empty text in {column.name}")


def _variety(column: Column, days: list[Day]) -> Iterator[Cliff]:
    """A step in both the distinct values and their ratio to the rows, which fewer rows are not."""
    counts = [DayValue(day.day, log(day.distinct), day.filled) for day in days]
    ratios = [DayValue(day.day, log(day.distinct / day.filled), day.filled) for day in days]
    is_mostly_unique = median(point.value for point in ratios[:NEARBY]) > log(MOSTLY_UNIQUE)
    steadier, other = (ratios, counts) if is_mostly_unique else (counts, ratios)
    if not (step := _level_step(steadier, comparison.CLIFF_VARIETY)):
        return
    moved = step.measured_on(other)
    if moved.size / step.size >= AGREEMENT:
        step = moved if is_mostly_unique else step
        message = (
            f"{column.name} went from about {figure(step.before)} to {figure(step.during)} "
            f"distinct values among {median(day.filled for day in days):,.0f} rows of a day, on "
            f"{step.since}."
        )
        found = DISTINCT.found(column, message, column.is_filled)
        yield Cliff(found, step, counts, f"Distinct values of {column.name}", is_share=False)


def _length(column: Column, days: list[Day]) -> Iterator[Cliff]:
    daily = [
        DayValue(day.day, log(day.size / (day.filled - day.blank)), day.filled)
        for day in days
        if day.size
    ]
    if step := _level_step(daily, comparison.CLIFF_LENGTH):
        is_counter = step.size > 0 and exp(step.during) - exp(step.before) < ONE_DIGIT
        message = (
            f"The mean length of {column.name} went from {figure(step.before)} to "
            f"{figure(step.during)} characters on {step.since}."
        )
        if not is_counter:
            found = LENGTH.found(column, message, column.is_filled)
            yield Cliff(found, step, daily, f"Mean length of {column.name}", is_share=False)


def _scale(column: Column, days: list[Day], policy: LevelPolicy) -> Iterator[Cliff]:
    daily = [DayValue(d.day, d.size / 100, d.filled) for d in days if d.size is not None]
    if step := _level_step(daily, policy):
        change = f"{figure(abs(step.size))} times {'larger' if step.size > 0 else 'smaller'}"
        message = (
            f"The typical {column.name} went from {figure(step.before)} to "
            f"{figure(step.during)} on {step.since}: {change}."
        )
        is_unit = step.until is None and abs(step.size) >= log(CHANGE_OF_UNIT.factor)
        found = SCALE.found(
            column,
            message,
            column.is_filled,
            severity=Severity.CRITICAL if is_unit else None,
            factor=float(f"{exp(step.size):.3g}"),
        )
        yield Cliff(found, step, daily, f"Typical {column.name}", is_share=False)


def _mix(column: Column, days: list[Day], labels: dict[int, str]) -> Iterator[Cliff]:
    moves = []
    for slot in range(len(days[0].slots)):
        daily = [DayValue(day.day, day.slots[slot] / day.filled, day.filled) for day in days]
        step = find_step(daily, CLIFF_MIX.came_or_went)
        is_large = step and comparison.has_moved(step.before, step.during, CLIFF_MIX)
        if step and is_large and step.lasts(CLIFF_MIX.brief):
            moves.append((slot, step, daily))
    if not moves:
        return
    # A label that came or went dates the change exactly, and is its likely cause.
    moves.sort(key=lambda move: (min(move[1].before, move[1].during) >= ABSENT, -abs(move[1].size)))
    slot, step, daily = moves[0]
    together = [(at, s) for at, s, _ in moves if abs((s.since - step.since).days) <= 1]

    def name(at: int) -> str:
        return repr(labels[at]) if at in labels else "a label"

    changes = "; ".join(
        f"{name(at)} went from {percent(s.before)} to {percent(s.during)}" for at, s in together[:3]
    )
    message = f"The mix of {column.name} changed on {step.since}: {changes}."
    risen = [labels[at] for at, s in together if s.size > 0 and at in labels]
    at_fault = sql.one_of(column.text, risen) if risen else column.is_filled
    found = CATEGORY.found(column, message, at_fault)
    yield Cliff(found, step, daily, f"Share of {name(slot)} in {column.name}")

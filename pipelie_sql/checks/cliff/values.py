"""Steps in what a column holds: blanks, variety, length, size and mix."""

from collections.abc import Callable, Iterator
from math import exp, log
from statistics import median
from typing import NamedTuple

from pipelie_sql.core.findings import Finding, Severity
from pipelie_sql.core.knowledge import roles
from pipelie_sql.core.phrasing import percent
from pipelie_sql.measures.days import Day, Days, is_blank
from pipelie_sql.series.steps import DayValue, Step, find_step
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.types import NUMBERS, Column, Kind

from ..shared.stepped import ending
from .variants import CATEGORY, DISTINCT, EMPTY, LENGTH, SCALE

EMPTIED = 0.9
FEWEST_ROWS = 8  # a day, for its mix or variety to mean anything
UNIT = 8


class Cliff(NamedTuple):
    finding: Finding
    step: Step
    readings: list[DayValue]
    title: str
    scale: Callable[[float], float] | None = None


def has_emptied(step: Step) -> Severity | None:
    return Severity.CRITICAL if step.until is None and step.during >= EMPTIED else None


def value_cliffs(
    column: Column, survey: Days, is_identifier: bool, is_time: bool
) -> Iterator[Cliff]:
    """Every step, those first that would explain the others."""
    if column.kind is Kind.TEXT:
        yield from _blanks(column, survey.days)
    days = [day for day in survey.days if day.filled > day.blank]
    if not days or is_time or roles.names_time(column.name):
        return
    is_dense = median(day.filled for day in days) >= FEWEST_ROWS
    # A value that is the same all day, such as a batch or a day's rate, is expected to change.
    is_varied = is_dense and sum(day.distinct > 1 for day in days) >= min(len(days) / 2, 5)
    variety = list(_variety(column, days)) if is_varied else []
    yield from (cliff for cliff in variety if exp(cliff.step.during) < 1.5)
    if column.kind in NUMBERS and not is_identifier:
        yield from _scale(column, days, log(1.5 if is_dense else UNIT))
    is_category = column.kind not in NUMBERS and any(any(day.slots) for day in days)
    if is_category:
        yield from variety
        yield from _mix(column, days, survey.labels) if is_dense else ()
    elif column.kind is Kind.TEXT and is_dense:
        yield from _length(column, days)
    yield from () if is_category else variety


def _lasts(step: Step, deep: float) -> bool:
    """A holiday or a promotion changes a day or two, but not utterly."""
    return step.days >= 3 or abs(step.size) >= deep


def _figure(logarithm: float) -> str:
    return f"{exp(logarithm):,.0f}" if logarithm > log(100) else f"{exp(logarithm):.3g}"


def _blanks(column: Column, days: list[Day]) -> Iterator[Cliff]:
    readings = [DayValue(day.day, day.blank / day.rows, day.rows) for day in days]
    if step := find_step(readings, 0.1, [1]):
        message = (
            f"{column.name} went from {percent(step.before)} to {percent(step.during)} empty text "
            f"on {step.since}.{ending(step, percent)}"
        )
        found = EMPTY.found(
            column, message, is_blank(column, column.text), severity=has_emptied(step)
        )
        yield Cliff(found, step, readings, f"Share of empty text in {column.name}")


def _variety(column: Column, days: list[Day]) -> Iterator[Cliff]:
    """Fewer rows alone mean fewer values, so the count and its ratio to the rows must both step."""
    counts = [DayValue(day.day, log(day.distinct), day.filled) for day in days]
    ratios = [DayValue(day.day, log(day.distinct / day.filled), day.filled) for day in days]
    is_mostly_unique = median(reading.value for reading in ratios[:14]) > log(0.5)
    steadier, other = (ratios, counts) if is_mostly_unique else (counts, ratios)
    if not (step := find_step(steadier, log(2.5), is_share=False)) or not _lasts(step, log(10)):
        return
    moved = step.measured_on(other)
    if moved.size / step.size >= 0.6:
        step = moved if is_mostly_unique else step
        message = (
            f"{column.name} went from about {_figure(step.before)} to {_figure(step.during)} "
            f"distinct values among {median(day.filled for day in days):,.0f} rows of a day, on "
            f"{step.since}.{ending(step, _figure)}"
        )
        found = DISTINCT.found(column, message, column.is_filled)
        yield Cliff(found, step, counts, f"Distinct values of {column.name}", exp)


def _length(column: Column, days: list[Day]) -> Iterator[Cliff]:
    readings = [
        DayValue(day.day, log(day.size / (day.filled - day.blank)), day.filled)
        for day in days
        if day.size
    ]
    if (step := find_step(readings, log(1.2), is_share=False)) and _lasts(step, log(1.5)):
        is_counter = step.size > 0 and exp(step.during) - exp(step.before) < 1.1  # 999, then 1000
        message = (
            f"The mean length of {column.name} went from {_figure(step.before)} to "
            f"{_figure(step.during)} characters on {step.since}.{ending(step, _figure)}"
        )
        if not is_counter:
            found = LENGTH.found(column, message, column.is_filled)
            yield Cliff(found, step, readings, f"Mean length of {column.name}", exp)


def _scale(column: Column, days: list[Day], least: float) -> Iterator[Cliff]:
    readings = [DayValue(d.day, d.size / 100, d.filled) for d in days if d.size is not None]
    if (step := find_step(readings, least, is_share=False)) and _lasts(step, log(UNIT)):
        change = f"{_figure(abs(step.size))} times {'larger' if step.size > 0 else 'smaller'}"
        message = (
            f"The typical {column.name} went from {_figure(step.before)} to "
            f"{_figure(step.during)} on {step.since}: {change}.{ending(step, _figure)}"
        )
        is_unit = step.until is None and abs(step.size) >= log(UNIT)
        found = SCALE.found(
            column,
            message,
            column.is_filled,
            severity=Severity.CRITICAL if is_unit else None,
            factor=float(f"{exp(step.size):.3g}"),
        )
        yield Cliff(found, step, readings, f"Typical {column.name}", exp)


def _mix(column: Column, days: list[Day], labels: dict[int, str]) -> Iterator[Cliff]:
    moves = []
    for slot in range(len(days[0].slots)):
        readings = [DayValue(day.day, day.slots[slot] / day.filled, day.filled) for day in days]
        step = find_step(readings, 0.08)
        came_or_went = step and min(step.before, step.during) < 0.005
        if step and (came_or_went or abs(step.size) >= 0.2) and _lasts(step, 0.6):
            moves.append((slot, step, readings))
    if not moves:
        return
    # A label that came or went dates the change exactly, and is its likely cause.
    moves.sort(key=lambda move: (min(move[1].before, move[1].during) >= 0.005, -abs(move[1].size)))
    slot, step, readings = moves[0]
    together = [(at, s) for at, s, _ in moves if abs((s.since - step.since).days) <= 1]

    def name(at: int) -> str:
        return repr(labels[at]) if at in labels else "a label"

    changes = "; ".join(
        f"{name(at)} went from {percent(s.before)} to {percent(s.during)}" for at, s in together[:3]
    )
    message = f"The mix of {column.name} changed on {step.since}: {changes}.{ending(step, percent)}"
    risen = [labels[at] for at, s in together if s.size > 0 and at in labels]
    at_fault = sql.one_of(column.text, risen) if risen else column.is_filled
    found = CATEGORY.found(column, message, at_fault)
    yield Cliff(found, step, readings, f"Share of {name(slot)} in {column.name}")

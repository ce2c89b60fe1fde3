"""Columns that changed from one day to the next."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from pipelie_sql.core.findings import Severity
from pipelie_sql.core.knowledge import roles
from pipelie_sql.core.phrasing import percent
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Asking, Measure
from pipelie_sql.measures.clock import Clock
from pipelie_sql.measures.days import DaySurvey
from pipelie_sql.measures.text import TextSurvey
from pipelie_sql.series.comparison import CLIFF_HOLLOW, CLIFF_NULLS, LevelPolicy, has_scaled
from pipelie_sql.series.steps import NEXT_DAYS, DayValue, Step, find_rise, find_step
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import NUMBERS, TIMES, Column, Kind

from ..base import Steps, Subject
from ..shared.stepped import Cliff, dated, ending
from ..shared.time_column import Timeline, read_timeline
from .backlog import days_pending, delays, excuse_backlog
from .values import has_emptied, value_cliffs
from .variants import HOLLOW_ROWS, NULLS, check

__all__ = ["check"]

MOST_ROWS = 0.5  # are hollow: the table no longer serves its readers
_ABOUT_AS_MUCH = LevelPolicy(2)  # a renamed field may be filled more often, or less, than before
_SURVEYED = {*NUMBERS, Kind.TEXT, Kind.BOOLEAN, Kind.UUID}


@check.once
def cliffs(subject: Subject) -> Steps:
    def wanted(clock: Clock) -> list[Measure[Any]]:
        return [
            aggregates.rows_where(_is_hollow(subject, clock), clock.by_day),
            *(aggregates.filled(column, clock.by_day) for column in subject.table.fields),
            *delays(subject, clock).values(),
            *(DaySurvey(column, clock) for column in _surveyed(subject, clock)),
        ]

    timeline = yield from read_timeline(subject, wanted)
    if timeline is None or not timeline.holds_history:
        return
    found, replacements = yield from _emptied(subject, timeline)
    for column in _surveyed(subject, timeline.clock):
        survey = yield from DaySurvey(column, timeline.clock)
        if column.kind is Kind.TEXT and (yield from TextSurvey(column)).is_private:
            survey = survey._replace(labels={})  # all its values say more than the ten followed
        # One change shows in several figures of a column: the first to tell of it stands.
        # A few more NULLs explain no other change.
        told = [cliff.step for cliff in found if cliff.finding.column == column.name]
        told = [step for step in told if step.size >= CLIFF_NULLS.points]
        told += replacements.get(column, [])
        is_time = subject.table.as_typed(column).kind in TIMES
        for cliff in value_cliffs(column, survey, subject.is_identifier(column), is_time):
            if not any(cliff.step.shares_edge(step) for step in told):
                told.append(cliff.step)
                found.append(cliff)
    pending = (yield from days_pending(subject, timeline)) if found else 0
    for cliff in found:
        cliff.finding.message += ending(cliff.step, cliff.is_share)
        excuse_backlog(cliff.finding, cliff.step, timeline, pending)
        yield dated(cliff, subject, timeline)


def _surveyed(subject: Subject, clock: Clock) -> list[Column]:
    """The columns whose values are followed by day. A load's own details change with each."""
    return [
        column
        for column in subject.table.of_kind(*_SURVEYED)
        if column.name != clock.column.name
        and column.name != subject.options.count_column
        and not roles.is_load_detail(column.name)
    ]


def _content(subject: Subject, clock: Clock) -> list[Column]:
    """The columns that a hollow row lacks: all but its key, its time and the loader's own."""
    return [
        column
        for column in subject.table.fields
        if column.name != clock.column.name
        and column not in (subject.row_id, *subject.key)
        and not roles.is_load_detail(column.name)
        and not (
            subject.table.as_typed(column).kind in TIMES
            and roles.suggests(column.name, roles.STAMP)
        )
    ]


def _is_hollow(subject: Subject, clock: Clock) -> Expr:
    content = _content(subject, clock)
    if len(content) < 2:
        return sql.literal(False)
    return sql.all_of(*(sql.is_null(column.ref) for column in content))


def _emptied(
    subject: Subject, timeline: Timeline
) -> Asking[tuple[list[Cliff], dict[Column, list[Step]]]]:
    """Hollow rows and NULLs, and the steps of the columns that filled as others emptied."""
    clock, days = timeline.clock, timeline.days
    totals = {day: timeline.rows[day] for day in days}
    is_hollow = _is_hollow(subject, clock)
    hollow = clock.dated((yield from aggregates.rows_where(is_hollow, clock.by_day)))
    found = list(_hollow_rows(is_hollow, hollow, totals))
    content = _content(subject, clock) if found else []
    nulls: dict[Column, list[DayValue]] = {}
    for column in subject.table.fields:
        filled = clock.dated((yield from aggregates.filled(column, clock.by_day)))
        rows = {day: n - hollow[day] * (column in content) for day, n in totals.items()}
        nulls[column] = [DayValue(day, 1 - filled[day] / n, n) for day, n in rows.items() if n]

    replacements: dict[Column, list[Step]] = {}
    for column, daily in nulls.items():
        if not (step := find_rise(daily, CLIFF_NULLS)):
            continue
        successor = _replacement(column, step, nulls)
        message = (
            f"{column.name} went from {percent(step.before)} to {percent(step.during)} NULL on "
            f"{step.since}{f', the day that {successor.name} filled' if successor else ''}."
        )
        finding = NULLS.found(column, message, sql.is_null(column.ref), severity=has_emptied(step))
        if successor:
            finding.evidence["replaced_by"] = successor.name
            finding.fix = f"Map {successor.name} to {column.name}, then reload from {step.since}."
            replacements.setdefault(successor, []).append(step)
        found.append(Cliff(finding, step, daily, f"Share of NULLs in {column.name}"))
    # Once a rename is undone, the column that stood in empties again.
    undone = {(c.name, s.until) for c, steps in replacements.items() for s in steps if s.until}
    return [
        cliff
        for cliff in found
        if not any(
            name == cliff.finding.column and 0 <= (cliff.step.since - until).days <= NEXT_DAYS
            for name, until in undone
        )
    ], replacements


def _hollow_rows(
    is_hollow: Expr, hollow: Mapping[date, int], totals: Mapping[date, int]
) -> Iterator[Cliff]:
    daily = [DayValue(day, hollow[day] / rows, rows) for day, rows in totals.items()]
    if step := find_rise(daily, CLIFF_HOLLOW):
        message = (
            f"Rows with nothing but a key and a time went from {percent(step.before)} to "
            f"{percent(step.during)} of all rows on {step.since}."
        )
        severity = Severity.CRITICAL if step.until is None and step.during >= MOST_ROWS else None
        finding = HOLLOW_ROWS.found(None, message, is_hollow, severity=severity)
        yield Cliff(finding, step, daily, "Share of hollow rows")


def _replacement(
    column: Column, step: Step, nulls: Mapping[Column, list[DayValue]]
) -> Column | None:
    """The column that filled by about as much on the same day; the most alike, if several did."""
    from difflib import SequenceMatcher

    def fills(daily: list[DayValue]) -> bool:
        if not daily or has_scaled(step.size, -step.measured_on(daily).size, _ABOUT_AS_MUCH):
            return False
        fall = find_step(daily, CLIFF_NULLS.points, [-1])
        return fall is not None and abs((fall.since - step.since).days) <= 1

    def likeness(other: Column) -> tuple[bool, float]:
        return other.kind is column.kind, SequenceMatcher(None, other.name, column.name).ratio()

    successors = (other for other, daily in nulls.items() if fills(daily))
    return max(successors, key=likeness, default=None)

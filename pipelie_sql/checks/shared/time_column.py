"""Which column says when a row arrived, and what it shows of the table's days.

The column is chosen from the schema, so that the first round can group by it, and is then held to
that round's answers.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from enum import IntEnum
from math import copysign, inf
from statistics import median
from typing import Any

from sqlglot import exp

from pipelie_sql.core.knowledge import roles
from pipelie_sql.core.options import Options
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Asking, Measure
from pipelie_sql.measures.clock import OLDER, Clock
from pipelie_sql.measures.profile import overview
from pipelie_sql.series.calendar import DAY, wall_clock
from pipelie_sql.series.daily import LOOK_BACK
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.types import NUMBERS, TIMES, Column, Kind, Table

from ..base import Subject

_NOT_ARRIVAL = roles.PLANNED | roles.vocabulary(
    "birth born dob birthday birthdate death died deleted cancelled canceled closed founded"
)
_REWRITTEN = roles.vocabulary("updated update modified changed edited last latest")
_CREATED = roles.vocabulary("created creation create event occurred logged recorded")
_BEGINS = roles.vocabulary("order ordered placed transaction start started pickup sent run")

Wanted = Callable[[Clock], list[Measure[Any]]]


class Role(IntEnum):
    """What a time column's name says, best first."""

    LOADED = 0
    CREATED = 1
    BEGUN = 2
    OTHER = 3
    REWRITTEN = 4  # a row moves to the day of its last change


def role_of(column: Column) -> Role:
    words = set(roles.words(column.name))
    if roles.names_load(column.name):
        return Role.LOADED
    if words & _REWRITTEN:
        return Role.REWRITTEN
    if words & _CREATED:
        return Role.CREATED
    return Role.BEGUN if words & _BEGINS or words <= roles.TIME else Role.OTHER


def candidates(table: Table, options: Options) -> list[Column]:
    """The declared column, or those that could be the time column, likeliest first."""
    name = options.time_column
    if name is None:
        times = table.of_kind(*TIMES)
        fit = [c for c in times if role_of(c) is Role.LOADED or not _is_no_arrival(c)]
        return sorted(fit, key=lambda column: (role_of(column), column.kind is Kind.DATE))
    if name.lower() == "none" or name in table.unreadable:
        return []
    column = table.column(name, "--time-column")
    if column.kind not in {*TIMES, *NUMBERS, Kind.TEXT}:
        raise PipelieError(
            f"--time-column: {column.name} is {column.type_name}. Name a column of dates, "
            "timestamps, ISO text or epoch numbers."
        )
    return [column]


def _is_no_arrival(column: Column) -> bool:
    return roles.suggests(column.name, _NOT_ARRIVAL)


def has_time_column(subject: Subject) -> bool:
    return subject.rows > 0 and bool(candidates(subject.table, subject.options))


@dataclass(frozen=True)
class Timeline:
    """The time column, and the table's rows by its days."""

    clock: Clock
    is_declared: bool
    today: date
    rows: Mapping[date, int]  # of the days that the clock tells apart
    older: int  # rows before those days
    undated: int  # rows whose time is NULL, or is no time
    newest: date | None  # the last day with rows, up to today
    latest: float  # the greatest time of all, in seconds
    is_archive: bool
    is_replayed: bool  # "now" was set back into the table's past

    @property
    def column(self) -> Column:
        return self.clock.column

    @property
    def is_trusted(self) -> bool:
        """Whether the column surely says when rows arrive."""
        return self.is_declared or role_of(self.column) is Role.LOADED

    @property
    def holds_history(self) -> bool:
        """Whether rows stay on their day, so that days can be compared."""
        is_rewritten = not self.is_declared and role_of(self.column) is Role.REWRITTEN
        return not self.is_archive and not is_rewritten and self.newest is not None

    @property
    def days(self) -> list[date]:
        """The days of the look-back that have rows, today included."""
        end = self.newest or self.today
        return [day for day in self.rows if 0 <= (end - day).days <= LOOK_BACK]

    @property
    def unjudged(self) -> int:
        """The rows from before the look-back."""
        end = self.newest or self.today
        return self.older + sum(n for day, n in self.rows.items() if (end - day).days > LOOK_BACK)


def read_timeline(subject: Subject, wanted: Wanted = lambda clock: []) -> Asking[Timeline | None]:
    """The timeline. `wanted` names what the caller will ask of its clock, to share a round."""
    options, columns = subject.options, candidates(subject.table, subject.options)
    if not columns or not subject.rows:
        return None
    today = wall_clock(options.as_of, options.timezone).date()

    def clock_of(column: Column, end: date = today) -> Clock:
        clock = Clock(column, options.timezone, end)
        known: Clock = subject.memo.setdefault(clock, clock)  # so its trees are built once
        return known

    def measures(clock: Clock) -> list[Measure[Any]]:
        return [aggregates.rows(clock.by_day), clock.latest(), *wanted(clock)]

    # Where a second pass is billed, the runner-up is measured too.
    likely = columns[: 2 if subject.scope.dialect.bills_by_column else 1]
    first_round = [measure for column in likely for measure in measures(clock_of(column))]
    if "time overviews" not in subject.memo:  # each column's cliff check comes by here
        subject.memo["time overviews"] = [m for column in columns for m in overview(column)]
    yield first_round + subject.memo["time overviews"]
    column = columns[0] if options.time_column else (yield from _verified(subject, columns))
    if column is None:
        return None
    clock = clock_of(column)
    by_day, latest, *_ = yield measures(clock)
    # Some engines give no seconds for an infinite time.
    times = {
        b: copysign(inf, b) if s is None else float(s) for b, s in latest.items() if b is not None
    }
    past = [seconds for bucket, seconds in times.items() if clock.date_of(bucket) <= today]
    newest = clock.day_of(max(past)) if past else None
    is_replayed = _is_replayed(clock.dated(by_day), today)
    has_ended = newest is not None and (today - newest).days > LOOK_BACK
    is_archive = has_ended and not options.time_column and not _seen_growing(subject, column)
    if newest and has_ended and not is_archive and OLDER in by_day and newest.year > 2:
        clock = clock_of(column, newest)
        by_day, *_ = yield measures(clock)
    return Timeline(
        clock,
        is_declared=bool(options.time_column),
        today=today,
        rows=clock.dated(by_day),
        older=by_day.get(OLDER, 0),
        undated=by_day.get(None, 0),
        newest=newest,
        latest=max(times.values(), default=0.0),
        is_archive=is_archive,
        is_replayed=is_replayed,
    )


def _verified(subject: Subject, columns: list[Column]) -> Asking[Column | None]:
    """The first guess that is mostly filled, spans days and lies in the past; a live one first."""
    now, plausible = subject.options.as_of.timestamp(), []
    for column in columns:
        filled, times, *_ = yield overview(column)
        if filled < subject.rows / 2 or not times.points or times.quantile(0.5) > now:
            continue
        if times.points[-1].value - times.points[0].value < DAY.total_seconds():
            continue  # a full refresh stamps every row alike
        last = max(point.value for point in times.points if point.value <= now)
        if role_of(column) <= Role.CREATED or now - last <= LOOK_BACK * DAY.total_seconds():
            return column
        plausible.append(column)
    return next(iter(plausible), None)


def _is_replayed(rows: Mapping[date, int], today: date) -> bool:
    """Rows go on after an `--as-of` that has long passed, at their usual rate."""
    before = [count for day, count in rows.items() if day <= today]
    after = [count for day, count in rows.items() if day > today]
    is_past = today < date.today() - DAY
    return is_past and len(after) > 1 and median(after) >= median(before[-28:] or [0]) / 2


def _seen_growing(subject: Subject, column: Column) -> bool:
    before = subject.before
    latest = before and column.name in before.columns and before.columns[column.name].latest
    if before and latest and before.taken:
        age = date.fromisoformat(before.taken[:10]) - date.fromisoformat(latest[:10])
        return subject.earlier.was_growing or age.days <= LOOK_BACK
    return subject.earlier.was_growing


def is_cut_off(subject: Subject, column: Column) -> bool:
    """Whether the filter may leave out the latest rows: it reads the column, not as a floor."""
    where = subject.table.where
    for node in where.find_all(exp.Column) if where else ():
        if node.name.lower() == column.path[0].lower():
            test = node.find_ancestor(exp.Predicate)
            is_floor = isinstance(test, exp.GT | exp.GTE) and node in test.this.walk()
            if not is_floor or node.find_ancestor(exp.Not):
                return True
    return False

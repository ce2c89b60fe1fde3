"""The measures that a sweep adds to an audit's first pass: checksum, arrivals and partitions."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, time
from decimal import Decimal
from functools import partial
from typing import Any

from pipelie_sql.checks.base import Check, Steps, Subject
from pipelie_sql.checks.shared.arrivals import LAGS, count_column, read_arrivals, stamp
from pipelie_sql.checks.shared.time_column import Timeline, read_timeline
from pipelie_sql.engine.audit import Examination
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.aggregates import Aggregate, Grouping
from pipelie_sql.measures.base import Measure, Query
from pipelie_sql.measures.clock import Clock, volume
from pipelie_sql.series.calendar import wall_clock
from pipelie_sql_dialects.errors import StatementError
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Table

from .summary import Arrivals, Partition

NAME = "summary"
MOST_PARTITION_DAYS = 100_000  # rows of one result, which keeps it to a few megabytes
_Fields = Generator[Any, Any, dict[str, Any]]  # asks for measures, and returns fields of `Measured`


@dataclass(frozen=True)
class Measured:
    """What `summary_check` found. A figure that could not be measured keeps its default."""

    checksum: str | None = None
    arrivals: Arrivals | None = None
    timeline: Timeline | None = None
    has_future: bool = False
    partitions: dict[str, Partition] = field(default_factory=dict)
    partition_days: dict[str, dict[str, int]] | None = None

    @classmethod
    def by(cls, examination: Examination) -> "Measured":
        return cls(**examination.returned(NAME))


def summary_check(partition_key: Expr | None) -> Check:
    """Return a check that raises nothing, and measures what the next sweep needs."""
    check = Check(NAME, "What the next sweep needs.", lambda subject: bool(subject.table.columns))
    tasks: list[Callable[[Subject], _Fields]] = [_whole, _arrivals]
    if partition_key is not None:
        tasks = [partial(_by_partition, partition_key), _arrivals, partial(_days, partition_key)]
    for task in tasks:
        check.once(partial(_unless_it_fails, task))
    return check


def checksum(table: Table) -> Aggregate:
    return Aggregate(table.dialect.checksum(table.columns), merge=add_checksums)


def add_checksums(sums: Iterable[str | None]) -> str:
    total = sum(int(Decimal(each or 0)) for each in sums)
    return f"{total % 2**64:016x}"


def _unless_it_fails(task: Callable[[Subject], _Fields], subject: Subject) -> Steps:
    try:
        return (yield from task(subject))
    except StatementError:  # the audit stands without it, and reports what its own checks miss
        return {}


def _whole(subject: Subject) -> _Fields:
    return {"checksum": (yield from checksum(subject.table))}


def _by_partition(key: Expr, subject: Subject) -> _Fields:
    by, table = Grouping((key,)), subject.table
    rows, sums, *filled = yield [
        aggregates.rows(by),
        Aggregate(table.dialect.checksum(table.columns), by),
        *(aggregates.filled(column, by) for column in table.fields),
    ]
    partitions = {str(p): Partition(n, sums[p], [f[p] for f in filled]) for p, n in rows.items()}
    return {"checksum": add_checksums(sums.values()), "partitions": partitions}


def _arrivals(subject: Subject) -> _Fields:
    if (read := (yield from read_arrivals(subject))) is None:
        return {}
    timeline, verdict = read
    clock, options, weight = timeline.clock, subject.options, count_column(subject)
    counts: dict[date, int]
    if options.grain == "hour":
        by_hour = yield from volume(weight, clock.by_hour)
        counts = {clock.hour_of(hour): round(n or 0) for hour, n in by_hour.items()}
    else:
        counts = clock.dated((yield from volume(weight, clock.by_day)))
    judged = max(verdict.actual, default=timeline.today)
    now = wall_clock(options.as_of, options.timezone)
    if isinstance(judged, datetime):
        late = (now - judged).days
    else:
        late = (now - datetime.combine(judged, time())).days - 1
    arrivals = Arrivals(
        timeline.column.name,
        {stamp(bucket): rows for bucket, rows in counts.items()},
        timeline.is_trusted,
        timeline.holds_history,
        late if late in LAGS else 0,
    )
    has_future = timeline.latest > options.as_of.timestamp()
    return {"arrivals": arrivals, "timeline": timeline, "has_future": has_future}


def _days(key: Expr, subject: Subject) -> _Fields:
    def wanted(clock: Clock) -> list[Measure[Any]]:
        rows = volume(count_column(subject), clock.by_day).function
        select = subject.table.select({"_p": key, "_d": clock.day, "_n": rows}, group_by=2)
        return [Query(select.limit(MOST_PARTITION_DAYS, copy=False))]

    if not (timeline := (yield from read_timeline(subject, wanted))):
        return {"partition_days": {}}
    (records,) = yield wanted(timeline.clock)
    buckets: dict[str, dict[int | None, float]] = defaultdict(dict)
    for partition, day, rows in records:
        buckets[str(partition)][day] = rows
    days = {
        partition: {stamp(day): rows for day, rows in timeline.clock.dated(own).items()}
        for partition, own in buckets.items()
    }
    return {"partition_days": days} if len(records) < MOST_PARTITION_DAYS else {}

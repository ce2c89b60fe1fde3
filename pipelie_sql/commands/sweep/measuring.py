"""The measures that a sweep adds to an audit's first pass: checksum, arrivals and parts."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from pipelie_sql.checks.base import Check, Steps, Subject
from pipelie_sql.checks.shared.arrivals import LAGS, count_column, read_arrivals, stamp
from pipelie_sql.checks.shared.time_column import Timeline, read_timeline
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.aggregates import Aggregate, Grouping
from pipelie_sql.measures.base import Measure, Query
from pipelie_sql.measures.clock import Clock, volume
from pipelie_sql.series.calendar import wall_clock
from pipelie_sql_dialects.connection import Connection
from pipelie_sql_dialects.errors import StatementError
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Table

from .summary import Arrivals, Json

NAME = "summary"
MOST_PART_DAYS = 100_000


def add_checksums(sums: Iterable[str | None]) -> int:
    return sum(int(Decimal(total or 0)) for total in sums) % 2**64


def checksum(connection: Connection, table: Table) -> Aggregate:
    return Aggregate(connection.dialect.checksum(table.columns), merge=add_checksums)


def hexadecimal(total: int) -> str:
    return f"{total:016x}"


@dataclass
class Gathering:
    """Run `check` with the audit's checks, then read the fields."""

    connection: Connection
    part: Expr | None = None
    checksum: str | None = None
    arrivals: Arrivals | None = None
    timeline: Timeline | None = None
    has_future: bool = False
    parts: dict[str, Json] = field(default_factory=dict)  # each with rows, checksum and filled
    part_days: dict[str, dict[str, int]] | None = None

    @property
    def check(self) -> Check:
        check = Check(
            NAME, "What the next sweep needs.", lambda subject: bool(subject.table.columns)
        )
        check.once(self._whole if self.part is None else self._by_part)
        check.once(self._arrivals)
        if self.part is not None:
            check.once(self._days_by_part)
        return check

    def _whole(self, subject: Subject) -> Steps:
        with suppress(StatementError):  # the audit stands without it
            self.checksum = hexadecimal((yield from checksum(self.connection, subject.table)))

    def _by_part(self, subject: Subject) -> Steps:
        assert self.part is not None
        by, fields = Grouping((self.part,)), subject.table.fields
        with suppress(StatementError):
            rows, sums, *filled = yield [
                aggregates.rows(by),
                Aggregate(self.connection.dialect.checksum(subject.table.columns), by),
                *(aggregates.filled(column, by) for column in fields),
            ]
            self.checksum = hexadecimal(add_checksums(sums.values()))
            self.parts = {
                str(part): {"rows": n, "checksum": sums[part], "filled": [f[part] for f in filled]}
                for part, n in rows.items()
            }

    def _arrivals(self, subject: Subject) -> Steps:
        with suppress(StatementError):  # volume and freshness report it
            if (arrivals := (yield from read_arrivals(subject))) is None:
                return
            timeline, verdict = arrivals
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
                unsettled = (now - judged).days
            else:
                unsettled = (now - datetime.combine(judged, time())).days - 1
            self.timeline = timeline
            self.has_future = timeline.latest > options.as_of.timestamp()
            self.arrivals = Arrivals(
                timeline.column.name,
                {stamp(bucket): rows for bucket, rows in counts.items()},
                timeline.is_trusted,
                timeline.holds_history,
                unsettled if unsettled in LAGS else 0,
            )

    def _days_by_part(self, subject: Subject) -> Steps:
        def wanted(clock: Clock) -> list[Measure[Any]]:
            assert self.part is not None
            rows = volume(count_column(subject), clock.by_day).function
            select = subject.table.select(
                {"_p": self.part, "_d": clock.day, "_n": rows}, group_by=2
            )
            return [Query(select.limit(MOST_PART_DAYS, copy=False))]

        with suppress(StatementError):
            timeline = yield from read_timeline(subject, wanted)
            records = (yield wanted(timeline.clock))[0] if timeline else []
            buckets: dict[str, dict[int | None, float]] = defaultdict(dict)
            for part, day, rows in records:
                buckets[str(part)][day] = rows
            if len(records) < MOST_PART_DAYS:
                self.part_days = {
                    part: {stamp(day): rows for day, rows in timeline.clock.dated(days).items()}
                    for part, days in buckets.items()
                    if timeline
                }

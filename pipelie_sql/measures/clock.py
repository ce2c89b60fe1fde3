"""A time column as SQL: its local days and hours, and predicates on them."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cached_property, lru_cache
from itertools import pairwise

from sqlglot import exp

from pipelie_sql.core.phrasing import moment
from pipelie_sql.series.calendar import DAY
from pipelie_sql.series.daily import LOOK_BACK
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import NUMBERS, TIMES, Column, Kind

from .aggregates import Aggregate, Grouping

DAYS_APART = 372  # told apart before `last`: a look-back, for a table that stopped one ago
AHEAD = 7  # days after the end that are told apart
OLDER = -1  # the bucket of all rows before those days
_ISO = (
    "^[12][0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
    "([T ][0-9]{2}:[0-9]{2}(:[0-9]{2}([.][0-9]+)?)? ?(Z|UTC|[-+][0-9]{2}(:?[0-9]{2})?)?)?$"
)
_FROM_ISO = """
CASE WHEN :is_iso THEN :month + 86400 * (CAST(SUBSTRING(:text, 9, 2) AS DOUBLE) - 1)
+ CASE WHEN LENGTH(:text) = 10 THEN :noon ELSE
  3600 * CAST(SUBSTRING(:text, 12, 2) AS DOUBLE) + 60 * CAST(SUBSTRING(:text, 15, 2) AS DOUBLE)
  + CASE WHEN SUBSTRING(:text, 17, 1) = ':' THEN CAST(SUBSTRING(:text, 18, 2) AS DOUBLE) ELSE 0 END
  - CASE WHEN :is_zoned THEN 3600 * CAST(SUBSTRING(:zone, 1, 3) AS DOUBLE)
    + 60 * CAST(SUBSTRING(:zone, 1, 1) || '0' || SUBSTRING(:zone, 4, 2) AS DOUBLE) ELSE 0 END
END END
"""
_FROM_EPOCH = """
CASE WHEN :x > 1e17 THEN :x / 1e9 WHEN :x > 1e14 THEN :x / 1e6 WHEN :x > 1e11 THEN :x / 1e3
  WHEN :x > 1e8 THEN :x END
"""


@dataclass(frozen=True)
class Clock:
    """A date, a timestamp, ISO text or an epoch number. Buckets count from the day `first`."""

    column: Column
    zone: tzinfo
    end: date  # today, or the last day of a table that stopped long ago

    @property
    def last(self) -> date:
        """The last day with a bucket of its own. Later rows share one."""
        return self.end + AHEAD * DAY

    @cached_property
    def is_recent(self) -> Expr:
        return self.during(self.end - LOOK_BACK * DAY, self.end)

    @property
    def first(self) -> date:
        return self.last - DAYS_APART * DAY

    @property
    def _zone(self) -> tzinfo:
        """The zone to convert to. A date is local already."""
        return UTC if self.column.kind is Kind.DATE else self.zone

    @cached_property
    def seconds(self) -> Expr:
        """Seconds since 1970; NULL for a value that is no time."""
        column, dialect = self.column, self.column.dialect
        if column.kind in TIMES:
            return column.number
        if column.kind in NUMBERS:
            return sql.expression(_FROM_EPOCH, x=column.number)
        # Only the month is cast, so that a 30 February cannot fail the statement.
        day = sql.expression("CAST(SUBSTRING(:text, 1, 8) || '01' AS DATE)", text=column.text)
        return sql.expression(
            _FROM_ISO,
            text=column.text,
            is_iso=column.matches(_ISO),
            is_zoned=column.matches(":.*[-+]"),
            month=dialect.epoch_seconds(day, replace(column, kind=Kind.DATE, type_name="date")),
            noon=43200 - _offset(self.start(self.last), self._zone),
            zone=dialect.replace_all(column.text, "^.{16}[^-+]*|:", ""),
        )

    def start(self, bucket: date) -> datetime:
        """The first instant of a local day or hour."""
        local = bucket if isinstance(bucket, datetime) else datetime.combine(bucket, time())
        return local.replace(tzinfo=self._zone).astimezone(UTC)

    def day_of(self, seconds: float) -> date:
        within_years = min(max(seconds, -6.2e10), 2.534e11)
        return moment(within_years).astimezone(self._zone).date()

    def before(self, instant: datetime) -> Expr:
        return self._compared("<", instant)

    def not_before(self, instant: datetime) -> Expr:
        return self._compared(">=", instant)

    def _compared(self, operator: str, instant: datetime) -> Expr:
        column, template = self.column, f":t {operator} :limit"
        if column.kind not in TIMES:
            return sql.expression(template, t=self.seconds, limit=int(instant.timestamp()))
        limit = column.dialect.moment(instant.astimezone(UTC), column)
        return sql.expression(template, t=column.ref, limit=limit)

    def during(self, since: date, until: date | None = None) -> Expr:
        """From the start of one local day or hour to the end of another, if there is one."""
        step = timedelta(hours=1) if isinstance(until, datetime) else DAY
        end = self.before(self.start(until + step)) if until else None
        return sql.all_of(self.not_before(self.start(since)), end)

    def _bucket(self, seconds: int) -> Expr:
        """A row's bucket. Rows before `first` cost one comparison, so an archive is cheap."""
        origin = int(datetime.combine(self.first, time(), UTC).timestamp())
        begin, end = self.start(self.first), self.start(self.last + DAY)
        cases = [(self.before(begin), sql.literal(OLDER))]
        for early, late in pairwise([begin, *_clock_changes(begin, self._zone), end]):
            number = sql.expression(
                "CAST(FLOOR((:s - :zero) / :width) AS INT)",
                s=self.seconds,
                zero=origin - _offset(early, self._zone),
                width=seconds,
            )
            cases.append((self.before(min(late, end)), number))
        cases.append((self.not_before(end), sql.literal((DAYS_APART + 1) * 86400 // seconds)))
        return exp.Case(ifs=[exp.If(this=test, true=number) for test, number in cases])

    @cached_property
    def day(self) -> Expr:
        return self._bucket(86400)

    @cached_property
    def by_day(self) -> Grouping:
        return Grouping((self.day,), carries_totals=True)

    @cached_property
    def by_hour(self) -> Grouping:
        return Grouping((self._bucket(3600),), self.during(self.first, self.last))

    @cached_property
    def _first_ordinal(self) -> int:
        return self.first.toordinal()

    def date_of(self, bucket: int) -> date:
        return date.fromordinal(self._first_ordinal + int(bucket))

    def dated(self, answer: dict[int | None, float]) -> dict[date, int]:
        """Counts by `by_day`, for the days that have a bucket of their own."""
        return {
            self.date_of(bucket): round(count or 0)
            for bucket, count in sorted(pair for pair in answer.items() if pair[0] is not None)
            if bucket is not None and OLDER < bucket <= DAYS_APART
        }

    def hour_of(self, bucket: int) -> datetime:
        return datetime.combine(self.first, time()) + timedelta(hours=int(bucket))

    def latest(self) -> Aggregate:
        """Each bucket's latest time, in seconds."""
        column = self.column
        if column.kind in TIMES:
            latest = column.dialect.as_number(exp.Max(this=column.value), column)
            return Aggregate(latest, self.by_day)
        return Aggregate(exp.Max(this=self.seconds), self.by_day)


def records(count_column: Column | None) -> Expr:
    """How many records a row stands for."""
    if count_column is None:
        return sql.literal(1)
    return sql.expression(
        "CASE WHEN :n > 0 AND :n < 1e18 THEN :n ELSE 0 END", n=count_column.number
    )


def volume(count_column: Column | None, by: Grouping) -> Aggregate:
    return Aggregate(exp.Sum(this=records(count_column)) if count_column else sql.count(), by)


def _offset(instant: datetime, zone: tzinfo) -> int:
    return int((instant.astimezone(zone).utcoffset() or timedelta()).total_seconds())


@lru_cache  # the same for every table of a sweep
def _clock_changes(begin: datetime, zone: tzinfo) -> tuple[datetime, ...]:
    changes = []
    for early, late in pairwise(begin + DAY * n for n in range(DAYS_APART + 2)):
        if _offset(early, zone) != (offset := _offset(late, zone)):
            quarters = (early + timedelta(minutes=15 * n) for n in range(97))
            changes.append(next(at for at in quarters if _offset(at, zone) == offset))
    return tuple(changes)

"""From a table's counts over time to the verdict that `volume` and `freshness` share."""

from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from typing import Any

from pipelie_sql.core.findings import Finding
from pipelie_sql.core.options import Options
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Asking, Measure
from pipelie_sql.measures.clock import Clock, volume
from pipelie_sql.series import Verdict, judge_days, judge_hours
from pipelie_sql.series.calendar import DAY, public_holidays
from pipelie_sql.series.daily import LOOK_BACK
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.types import NUMBERS, TIMES, Column, Kind

from ..base import Subject
from .time_column import Role, Timeline, candidates, is_cut_off, read_timeline, role_of

LAGS = (1, 2, 3, 5, 7, 14)  # days
LATE_SHARE = 0.05  # of a day's rows; with fewer to come, it counts as complete
FIRST_YEAR, LAST_YEAR = 1000, 9000  # which leave room to add and subtract days


def judge_counts(
    counts: Mapping[Any, int],
    options: Options,
    now: datetime | None = None,
    settle: timedelta = timedelta(0),
    look_back: int = LOOK_BACK,
) -> Verdict:
    """The verdict on rows per local day or, with `--grain hour`, per local hour."""
    judge = judge_hours if options.grain == "hour" else judge_days
    now = now or options.as_of
    zone, country = options.timezone, options.holidays
    return judge(counts, now, zone=zone, country=country, settle=settle, look_back=look_back)


def count_column(subject: Subject) -> Column | None:
    name = subject.options.count_column
    column = subject.table.column(name, "--count-column") if name else None
    if column and column.kind not in NUMBERS:
        raise PipelieError(f"--count-column: {column.name} is {column.type_name}, not a number.")
    return column


def check_options(subject: Subject) -> None:
    """Refuse a wrong option before any row is read."""
    if not FIRST_YEAR <= subject.options.as_of.year <= LAST_YEAR:
        raise PipelieError(f"--as-of: give a time between the years {FIRST_YEAR} and {LAST_YEAR}.")
    candidates(subject.table, subject.options)
    count_column(subject)
    try:
        public_holidays(range(0), subject.options.holidays or None)
    except ValueError as error:
        raise PipelieError(f"--holidays: {error}") from None


def read_arrivals(subject: Subject) -> Asking[tuple[Timeline, Verdict] | None]:
    """The timeline and the verdict on its counts. None for an archive, or with no time column."""
    options, weight = subject.options, count_column(subject)
    is_hourly = options.grain == "hour"

    def wanted(clock: Clock) -> list[Measure[Any]]:
        if is_hourly and clock.column.kind is Kind.DATE:
            raise PipelieError(
                f"--grain hour: {clock.column.name} holds dates. Name a timestamp in --time-column."
            )
        return [
            volume(weight, clock.by_hour if is_hourly else clock.by_day),
            *_late(subject, clock),
        ]

    timeline = yield from read_timeline(subject, wanted)
    if timeline is None or timeline.is_archive:
        return None
    clock = timeline.clock
    answer, *late = yield wanted(clock)
    counts: dict[date, int] = clock.dated(answer)
    if is_hourly:
        counts = {clock.hour_of(bucket): round(n or 0) for bucket, n in answer.items()}
    now = options.as_of
    if timeline.newest and is_cut_off(subject, clock.column):
        now = min(now, datetime.combine(timeline.newest, time(), options.timezone))
    counts = {**subject.earlier.counts, **counts}
    if "arrivals" not in subject.memo:
        subject.memo["arrivals"] = judge_counts(counts, options, now, _usual_delay(late, timeline))
    return timeline, subject.memo["arrivals"]


def _late(subject: Subject, clock: Clock) -> list[aggregates.Aggregate]:
    """Per day, the rows loaded more than each of `LAGS` after their time."""
    stamps = [c for c in subject.table.of_kind(*TIMES) if role_of(c) is Role.LOADED]
    if not stamps or not subject.options.time_column or role_of(clock.column) is Role.LOADED:
        return []
    lag = sql.expression(":loaded - :time", loaded=stamps[0].number, time=clock.seconds)
    return [
        aggregates.rows_where(lag >= sql.literal(86400 * (days - 1) + 7200), clock.by_day)
        for days in LAGS
    ]


def _usual_delay(late: list[dict[int | None, float]], timeline: Timeline) -> timedelta:
    """How long a day takes to fill: the first lag that few rows pass, on most days."""
    for lag, answer in zip((0, *LAGS), late, strict=False):
        rows, days = timeline.clock.dated(answer), timeline.days
        slow = sum(rows.get(day, 0) > LATE_SHARE * timeline.rows[day] for day in days)
        if slow <= len(days) / 2:
            return lag * DAY
    return timedelta(0)  # a stamp that is always far later comes from a full refresh


def stamp(bucket: date) -> str:
    return bucket.isoformat("T", "minutes") if isinstance(bucket, datetime) else bucket.isoformat()


def set_period(finding: Finding, since: date | None, until: date | None) -> None:
    finding.since = stamp(since) if since else None
    finding.until = stamp(until) if until else None


def period(since: date, until: date | None) -> str:
    if until is None:
        return f"since {stamp(since)}"
    return f"on {stamp(since)}" if since == until else f"from {stamp(since)} to {stamp(until)}"


def chart(
    title: str,
    actual: Mapping[date, float],
    expected: Mapping[date, float],
    is_share: bool = False,
) -> dict[str, Any]:
    """A series beside what was expected of it, in JSON's own types."""
    return {
        "title": title,
        "is_share": is_share,
        "buckets": [stamp(bucket) for bucket in actual],
        "actual": [round(value, 4) for value in actual.values()],
        "expected": [round(expected[b], 4) if b in expected else None for b in actual],
    }


def volume_chart(verdict: Verdict) -> dict[str, Any]:
    unit = "hour" if isinstance(next(iter(verdict.actual), None), datetime) else "day"
    return chart(f"Rows per {unit}", verdict.actual, verdict.expected)

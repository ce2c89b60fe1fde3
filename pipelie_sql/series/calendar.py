"""Local time, and the days on which a quiet table is no surprise."""

from calendar import SATURDAY
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from enum import Enum

DAY = timedelta(days=1)
WEEK = 7  # days
HOUR = timedelta(hours=1)
YEAR_END_FROM, YEAR_END_UNTIL = (12, 21), (1, 7)  # month and day: many offices are half empty
BRIDGE_DATES = ((12, 24), (12, 26), (12, 31))
CLOSED_LEAD = 2  # more empty weeks than others close a weekday; one may be an outage


class DayKind(Enum):
    ORDINARY = "ordinary"
    NEAR_HOLIDAY = "near a holiday"
    YEAR_END = "21 December to 7 January"
    BRIDGE = "between a holiday and a weekend, or the eve of Christmas or New Year"
    HOLIDAY = "holiday"
    CLOSED = "a weekday that is mostly empty"


DAYS_OFF = (DayKind.CLOSED, DayKind.HOLIDAY)  # on which no rows are due


def wall_clock(moment: datetime, zone: tzinfo) -> datetime:
    """The naive local time. A naive moment is taken to be local already."""
    return moment.astimezone(zone).replace(tzinfo=None) if moment.tzinfo else moment


def day_length(day: date, zone: tzinfo) -> float:
    """The length in days: 1, except where the clocks change."""
    start, end = (datetime.combine(d, time(), zone).astimezone(UTC) for d in (day, day + DAY))
    return (end - start) / DAY or 1.0


def clock_changes(hour: datetime, zone: tzinfo) -> bool:
    """Whether this wall-clock hour is skipped or happens twice."""
    return zone.utcoffset(hour.replace(fold=0)) != zone.utcoffset(hour.replace(fold=1))


def classify(days: Sequence[date], counts: Sequence[int], country: str | None) -> list[DayKind]:
    holidays = public_holidays(range(days[0].year, (days[-1] + 7 * DAY).year + 1), country)
    near = {day for holiday in holidays for day in _around(holiday)}
    closed = _closed_weekdays(days, counts, holidays)

    def kind(day: date) -> DayKind:
        if day.weekday() in closed:
            return DayKind.CLOSED
        if day in holidays:
            return DayKind.HOLIDAY
        beside = {0: day + DAY, 4: day - DAY}.get(day.weekday())
        if beside in holidays or (day.month, day.day) in BRIDGE_DATES:
            return DayKind.BRIDGE
        if not YEAR_END_UNTIL < (day.month, day.day) < YEAR_END_FROM:
            return DayKind.YEAR_END
        return DayKind.NEAR_HOLIDAY if day in near else DayKind.ORDINARY

    return [kind(day) for day in days]


def is_weekend(day: date) -> bool:
    return day.weekday() >= SATURDAY


def public_holidays(years: range, country: str | None) -> set[date]:
    """The holidays of these years. An unknown `country` raises ValueError."""
    days = {day for year in years for day in (date(year, 1, 1), date(year, 12, 25))}
    if country is None:
        return days
    import holidays
    from dateutil.easter import easter  # type: ignore[import-untyped, unused-ignore]

    code, _, region = country.upper().partition("-")
    try:
        days.update(holidays.country_holidays(code, subdiv=region or None, years=years))
    except NotImplementedError:
        raise ValueError(
            f"No public holidays are known for {country!r}. Give an ISO code such as US or DE-BY."
        ) from None
    # Markets and schools close on Good Friday even where it is no public holiday.
    return days | {easter(year) - 2 * DAY for year in years}


def _around(holiday: date) -> list[date]:
    """The day either side, stretched over a weekend that is up to two days away."""
    before = {0: 3, 1: 3}.get(holiday.weekday(), 1)
    after = {3: 3, 4: 3}.get(holiday.weekday(), 1)
    return [holiday + DAY * offset for offset in range(-before, after + 1)]


def _closed_weekdays(days: Sequence[date], counts: Sequence[int], holidays: set[date]) -> set[int]:
    """The weekdays that are mostly empty. Empty weeks are left out: an outage closes nothing."""
    balance = [0] * 7
    for start in range(0, len(days), 7):
        week = slice(start, start + 7)
        if any(counts[week]):
            for day, count in zip(days[week], counts[week], strict=True):
                if day not in holidays:
                    balance[day.weekday()] += 1 if count else -1
    return {weekday for weekday in range(7) if balance[weekday] <= -CLOSED_LEAD}

"""Whether a feed slows down on holidays, and its lulls: the losses that a holiday may explain."""

from collections.abc import Iterator, Mapping, Sequence, Set
from datetime import date
from math import sqrt
from statistics import median

from .baseline import RECENT
from .calendar import DAY, DAYS_OFF, DayKind, is_weekend, public_holidays
from .spans import Forecast, Span, runs

FLAT = 0.1  # a holiday that is down by less ran as usual
FLAT_WHEN_SMALL = 0.25  # the most that chance is allowed to explain, at a few rows a day
BUSY = 1.3  # a holiday with this many times the rows is no usual day either
FLAT_WEEK = 0.05  # by which weekdays differ, chance aside, in a feed that knows no weekend
WEEKDAY_Z, FLAT_Z = 3, 2  # standard errors left to chance: for all seven weekdays, for a holiday
FEWEST_WEEKS = 2  # one of each weekday says nothing of their spread
PEER_WEEKS = 4  # a holiday is compared with these; further off, the trend would blur it
LULL_LOSS = 0.1  # the least that is worth a remark
LULL_DAY_Z, LULL_Z = 2.0, 5.0  # standard deviations for a day to join a lull, and for the lull


def judged_kinds(
    days: Sequence[date],
    calendar: Sequence[DayKind],
    counts: Mapping[date, int],
    country: str | None,
) -> list[DayKind]:
    """The calendar's kinds, with holidays made ordinary once the feed has shown it ignores them."""
    kinds = list(calendar)
    ordinary = [day for day, kind in zip(days, kinds, strict=True) if kind is DayKind.ORDINARY]
    works_weekends = _has_flat_weeks({day: counts.get(day, 0) for day in ordinary})
    holidays = public_holidays(range(days[0].year - 1, days[-1].year + 1), country)
    # A holiday on a quiet weekend looks flat in any feed.
    seen = (day for day in holidays if day <= days[-1] and (works_weekends or not is_weekend(day)))
    flat = {day: ran for day in seen if (ran := _ran_flat(day, counts, holidays)) is not None}
    for stretch in runs(
        [None if k is DayKind.CLOSED else k is not DayKind.ORDINARY for k in kinds]
    ):
        earlier = [ran for day, ran in flat.items() if day < days[stretch.start]]
        christmas = any(flat.get(days[at]) for at in stretch if f"{days[at]:%m-%d}" == "12-25")
        if christmas or (all(earlier) if earlier else works_weekends):
            # A user who names a country expects no alarm on its holidays.
            kept = DAYS_OFF if country and not christmas else (DayKind.CLOSED,)
            for at in stretch:
                kinds[at] = kinds[at] if kinds[at] in kept else DayKind.ORDINARY
    return kinds


def _has_flat_weeks(counts: Mapping[date, int]) -> bool:
    weekdays = [[n for day, n in counts.items() if n and day.weekday() == w] for w in range(7)]
    if (weeks := min(map(len, weekdays))) < FEWEST_WEEKS:
        return False
    usual = median(levels := [median(weekday) for weekday in weekdays])
    allowed = min(FLAT_WEEK + WEEKDAY_Z / sqrt(usual * weeks), FLAT_WHEN_SMALL)
    return all(abs(level / usual - 1) <= allowed for level in levels)


def _ran_flat(holiday: date, counts: Mapping[date, int], holidays: Set[date]) -> bool | None:
    """Whether it had the rows of like weekdays before it, or else after it. None if unknown."""
    for direction in (-7 * DAY, 7 * DAY):
        days = (holiday + weeks * direction for weeks in range(1, PEER_WEEKS + 1))
        peers = [counts[day] for day in days if counts.get(day, 0) > 0 and day not in holidays]
        if len(peers) > 1 and min(counts) < holiday:
            usual = median(peers)
            allowed = max(FLAT, min(FLAT_Z / sqrt(usual), FLAT_WHEN_SMALL))
            if max(peers) - min(peers) > 2 * allowed * usual:
                return None  # in so unsteady a feed, any day may look flat by chance
            return 1 - allowed <= counts.get(holiday, 0) / usual <= BUSY
    return None


def find_lulls(forecast: Forecast, kinds: Sequence[DayKind], explained: Set[int]) -> Iterator[Span]:
    """Runs of low days on and around holidays. `forecast` must treat them as ordinary days."""
    flags = [
        None
        if kind is DayKind.CLOSED
        else kind is not DayKind.ORDINARY and day not in explained and forecast.z(day) < -LULL_DAY_Z
        for day, kind in enumerate(kinds)
    ]
    for run in runs(flags):
        days = [day for day in run if flags[day]]
        actual, expected = (
            sum(row[day] for day in days) for row in (forecast.counts, forecast.expected)
        )
        is_sure = sum(map(forecast.z, days)) < -LULL_Z * sqrt(len(days))
        # A quiet holiday alone soon stops being news.
        is_news = run.stop > len(kinds) - RECENT or any(
            kinds[d] is not DayKind.HOLIDAY for d in days
        )
        if is_sure and is_news and actual <= (1 - LULL_LOSS) * expected:
            yield Span("drop", run.start, run.stop)

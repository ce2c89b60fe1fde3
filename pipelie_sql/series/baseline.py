"""Season, trend and noise of a daily series, estimated so that incidents do not move them."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from math import exp, log
from statistics import NormalDist, median

RECENT = 14  # days under test, which the noise and the trend are not learnt from
FEWEST_DAYS = 10  # ordinary ones with rows: two working weeks, so that each weekday is seen twice
SEASON_WEEKS = 14  # a quarter, over which the weekly pattern holds
FEWEST_WEEKS = 4  # with fewer, a weekday cannot be estimated without the day under test
NEARBY = 6  # days that give a day's level: with it they make a week
SPREAD_QUANTILE = 0.7  # steadier than the median, and still blind to 30% of bad days
LEAST_NOISE = 0.01  # or a constant feed would alarm at one missing row
LEAST_WALK = 0.001  # of the noise variance, per day: no level stays put for ever
CHANCE_RATIO = 1.25  # by which distant days may differ more than close ones through chance alone
LASTING_WALK = 0.75  # of the measured walk: the rest is swings that come back
SCHEDULED = 1 / 3  # of the variance of random arrivals; a steadier feed runs to a schedule
NOISIEST_WEEKDAY = 4  # times the usual spread: a few bad Sundays must not hide all others
_NORMAL_QUANTILE = NormalDist().inv_cdf((1 + SPREAD_QUANTILE) / 2)


@dataclass(frozen=True)
class SeriesModel:
    """On the log scale: count = season + trend + a level on a random walk + noise."""

    shape: list[float]  # season and trend, per day
    adjusted: list[float]  # log count less `shape`
    noise: list[float]  # variance, per day
    walk: float  # variance that the level gains in a day
    trend: float


def spread(deviations: Iterable[float]) -> float:
    """A standard deviation that outliers do not inflate."""
    sizes = sorted(map(abs, deviations))
    return sizes[int(len(sizes) * SPREAD_QUANTILE)] / _NORMAL_QUANTILE if sizes else 0.0


def split_variance(variance: float, chance: float, scheduled: float) -> tuple[float, float]:
    """The variance beyond that of random arrivals (`chance`), and the share of that which shows."""
    share = variance / chance if variance < scheduled * chance else 1.0
    return max(variance - share * chance, LEAST_NOISE**2), share


def neighbours(days: Sequence[int], day: int, count: int) -> list[int]:
    """The `count` members of sorted `days` around `day`, without it."""
    at = bisect_left(days, day)
    width = count + (at < len(days) and days[at] == day)
    start = max(0, min(at - count // 2, len(days) - width))
    return [other for other in days[start : start + width] if other != day]


def fit(
    counts: Sequence[float], usable: Sequence[int], suspect: Set[int] = frozenset()
) -> SeriesModel:
    """The model of the days whose indexes are in `usable`. `suspect` ones give only the season."""
    logs = [log(max(count, 0.5)) for count in counts]
    season = _season(logs, usable)
    past = [day for day in usable if day < len(logs) - RECENT and day not in suspect]
    if len(past) < 2 * RECENT:  # a short history can spare only its last third
        past = list(usable[: max(2 * len(usable) // 3, FEWEST_DAYS)])
    lag = min(RECENT, len(past) // 2)
    trend = median(
        (logs[b] - season[b] - logs[a] + season[a]) / (b - a) for a, b in _pairs(past, [lag])
    )
    shape = [offset + trend * day for day, offset in enumerate(season)]
    adjusted = [value - offset for value, offset in zip(logs, shape, strict=True)]

    # Days differ by twice the noise plus the walk between them: two distances give both.
    near, near_days = _variogram(adjusted, _pairs(past, [1, 2]))
    far, far_days = _variogram(adjusted, _pairs(past, range(max(3, lag // 2), lag + 1)))
    walk = max(0.0, (far - CHANCE_RATIO * near) / (far_days - near_days))
    variance = max((near - walk * near_days) / 2, near / 4)

    levels = [
        median(adjusted[d] for d in neighbours(usable, day, NEARBY)) for day in range(len(logs))
    ]
    poisson = [exp(-level - offset) for level, offset in zip(levels, shape, strict=True)]
    typical = median(poisson[day] for day in past)
    beyond, share = split_variance(variance, typical, SCHEDULED)
    noise = [beyond + share * part for part in poisson]
    _widen_noisy_weekdays(noise, {day: adjusted[day] - levels[day] for day in past})
    walk = max(LASTING_WALK * walk, LEAST_WALK * (beyond + share * typical))
    return SeriesModel(shape, adjusted, noise, walk, trend)


def _season(logs: Sequence[float], usable: Sequence[int]) -> list[float]:
    """Each day's weekday offset, from the same weekday in the weeks around it."""
    weekdays = [[day for day in usable if day % 7 == weekday] for weekday in range(7)]
    week = sum(map(bool, weekdays))
    rough = [0.0] * 7
    for weekday, days in enumerate(weekdays):
        if days:
            rough[weekday] = median(
                logs[day] - sum(logs[d] for d in [day, *neighbours(usable, day, week - 1)]) / week
                for day in days
            )
    flat = [value - rough[day % 7] for day, value in enumerate(logs)]
    offsets = {
        day: logs[day] - median(flat[d] for d in neighbours(usable, day, NEARBY)) for day in usable
    }
    return [
        _midmean([offsets[d] for d in neighbours(weekdays[day % 7], day, SEASON_WEEKS)])
        if len(weekdays[day % 7]) >= FEWEST_WEEKS
        else rough[day % 7]
        for day in range(len(logs))
    ]


def _widen_noisy_weekdays(noise: list[float], errors: dict[int, float]) -> None:
    """Raise the noise of weekdays that vary more, by half the excess, since few days show it."""
    scaled = {day: error / noise[day] ** 0.5 for day, error in errors.items()}
    overall = spread(scaled.values())
    for weekday in range(7):
        own = spread(error for day, error in scaled.items() if day % 7 == weekday)
        if own > overall > 0:
            for day in range(weekday, len(noise), 7):
                noise[day] *= (1 + min(own / overall, NOISIEST_WEEKDAY) ** 2) / 2


def _midmean(values: list[float]) -> float:
    cut = (len(values) + 2) // 4
    middle = sorted(values)[cut : len(values) - cut]
    return sum(middle) / len(middle)


def _pairs(days: Sequence[int], lags: Iterable[int]) -> list[tuple[int, int]]:
    return [pair for lag in lags for pair in zip(days, days[lag:], strict=False)]


def _variogram(values: Sequence[float], pairs: list[tuple[int, int]]) -> tuple[float, float]:
    """The variance of the pairs' differences, and how many days apart they are."""
    variance = spread(values[b] - values[a] for a, b in pairs) ** 2
    return variance, sum(b - a for a, b in pairs) / len(pairs)

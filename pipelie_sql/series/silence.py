"""Empty buckets: gaps in the past, and staleness now."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise
from math import log, log1p
from statistics import median_low

from .spans import Forecast, Span, runs
from .verdict import Incident, Staleness

SURPRISE = -log(1e-5)  # of a gap: chance makes one in 100,000 buckets
PAUSE_SURPRISE = 3  # of a pause: empty buckets that chance makes once in 20 are none
HABIT, FEWEST_PAUSES = 0.06, 4  # pauses per bucket, and in all, that show a feed pauses by habit
FEWEST_ARRIVALS = 4  # three waits, so that one odd wait is not the usual one
REGULAR = 1.3  # the longest wait over the usual one: months differ by less
IRREGULAR_MARGIN = 30  # times the range of the waits, over the square of their number
LONG_WAIT = 0.9  # the quantile of the waits; the longest may be an outage
LATE, LATE_SPREADS = 1.2, 4  # times a long wait, plus so many times its lead over the median


def find_gaps(forecast: Forecast, due: Sequence[bool]) -> list[Span]:
    """Runs of empty buckets that neither chance nor the feed's habits explain."""

    def surprise(pause: range) -> float:
        return sum(_surprise(forecast, index) for index in pause if due[index])

    empty = [not n if is_due or n else None for n, is_due in zip(forecast.counts, due, strict=True)]
    pauses = {p: sum(due[p.start : p.stop]) for p in runs(empty) if surprise(p) > PAUSE_SURPRISE}
    is_habit = len(pauses) >= FEWEST_PAUSES and len(pauses) > HABIT * sum(due)
    allowed = _longest_ordinary(list(pauses.values())) if is_habit else 0
    gaps = (p for p, length in pauses.items() if length > allowed and surprise(p) > SURPRISE)
    return [Span("gap", gap.start, gap.stop) for gap in gaps]


def split_silence(
    forecast: Forecast, gaps: Sequence[Span], resumed: bool
) -> tuple[list[Incident], Staleness | None]:
    """Gaps that are over, and staleness for one that is not. `resumed`: newer rows have come."""
    incidents = [forecast.incident(gap) for gap in gaps]
    if not incidents or incidents[-1].until:
        return incidents, None
    if resumed:
        return [*incidents[:-1], replace(incidents[-1], until=forecast.buckets[-1])], None
    if len(gaps[-1].buckets) == 1:  # it may be a late load
        return incidents, None
    stale = _staleness(forecast.buckets, forecast.counts, gaps[-1].start, incidents[-1].rows)
    return incidents[:-1], stale


def overdue(
    buckets: Sequence[date], counts: Sequence[int], due: Sequence[bool]
) -> Staleness | None:
    """Staleness from the waits between arrivals alone, for feeds with no model of their volume."""
    arrivals = [index for index, count in enumerate(counts) if count]
    if len(arrivals) < FEWEST_ARRIVALS:
        return None
    waits = [1 + sum(due[a + 1 : b]) for a, b in pairwise(arrivals)]
    last, usual = arrivals[-1], median_low(waits)
    silence = sum(due[last + 1 :])
    # A few waits say little about the longest, unless they are all alike.
    doubt = IRREGULAR_MARGIN * (max(waits) - min(waits)) / len(waits) ** 2
    if silence <= _longest_ordinary(waits) + doubt * (max(waits) > REGULAR * usual):
        return None
    first_missed = [index for index in range(last + 1, len(due)) if due[index]][usual - 1]
    return _staleness(buckets, counts, first_missed, sum(counts[:last]) * silence / sum(waits))


def _surprise(forecast: Forecast, index: int) -> float:
    """Minus the log of the chance of no rows, under a negative binomial."""
    mean = forecast.expected[index]
    if not mean:
        return 0.0
    excess = forecast.noise[index] - 1 / mean
    return log1p(excess * mean) / excess if excess > 0 else 1 / forecast.noise[index]


def _longest_ordinary(waits: Sequence[int]) -> float:
    """The longest wait that is no surprise. The more the waits vary, the longer it is."""
    decile = sorted(waits)[round(LONG_WAIT * (len(waits) - 1))]
    return LATE * decile + LATE_SPREADS * (decile - median_low(waits))


def _staleness(
    buckets: Sequence[date], counts: Sequence[int], start: int, rows: float
) -> Staleness:
    arrivals = [index for index, count in enumerate(counts) if count]
    return Staleness(
        last_seen=buckets[arrivals[-1]],
        since=buckets[start],
        silent=len(counts) - 1 - arrivals[-1],
        usual=median_low(b - a for a, b in pairwise(arrivals)),
        rows=round(rows),
    )

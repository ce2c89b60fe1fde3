"""Empty buckets: gaps in the past, and staleness now."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise
from math import log, log1p
from statistics import median_low

from .spans import Span, Track, runs
from .verdict import Incident, Staleness

SURPRISE = -log(1e-5)
HABIT = 0.06  # a feed that pauses after this share of its buckets does so by habit
FEWEST_ARRIVALS = 4


def find_gaps(track: Track, due: Sequence[bool]) -> list[Span]:
    """Runs of empty buckets that neither chance nor the feed's habits explain."""
    pauses = list(runs([not n if d or n else None for n, d in zip(track.counts, due, strict=True)]))
    pauses = [pause for pause in pauses if sum(_surprise(track, i) for i in pause if due[i]) > 3]
    lengths = [sum(due[index] for index in pause) for pause in pauses]
    habitual = len(pauses) > max(3, HABIT * sum(due))
    allowed = _longest_ordinary(lengths) if habitual else 0
    return [
        Span("gap", pause.start, pause.stop)
        for pause, length in zip(pauses, lengths, strict=True)
        if length > allowed and sum(_surprise(track, i) for i in pause if due[i]) > SURPRISE
    ]


def split_silence(
    track: Track, gaps: Sequence[Span], resumed: bool
) -> tuple[list[Incident], Staleness | None]:
    """Gaps that are over, and staleness for one that is not. `resumed`: newer rows have come."""
    incidents = [track.incident(gap) for gap in gaps]
    if not incidents or incidents[-1].until:
        return incidents, None
    if resumed:
        return [*incidents[:-1], replace(incidents[-1], until=track.buckets[-1])], None
    if len(gaps[-1].buckets) == 1:  # it may be a late load
        return incidents, None
    stale = _staleness(track.buckets, track.counts, gaps[-1].start, incidents[-1].rows)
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
    doubt = 30 * (max(waits) - min(waits)) / len(waits) ** 2 if max(waits) > 1.3 * usual else 0
    if silence <= _longest_ordinary(waits) + doubt:
        return None
    first_missed = [index for index in range(last + 1, len(due)) if due[index]][usual - 1]
    return _staleness(buckets, counts, first_missed, sum(counts[:last]) * silence / sum(waits))


def _surprise(track: Track, index: int) -> float:
    """Minus the log of the chance of no rows, under a negative binomial."""
    mean = track.expected[index]
    if not mean:
        return 0.0
    excess = track.noise[index] - 1 / mean
    return log1p(excess * mean) / excess if excess > 1e-9 else 1 / track.noise[index]


def _longest_ordinary(waits: Sequence[int]) -> float:
    """Past the ninth decile by a margin that grows with the waits' irregularity."""
    decile = sorted(waits)[round(0.9 * (len(waits) - 1))]
    return 1.2 * decile + 4 * (decile - median_low(waits))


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

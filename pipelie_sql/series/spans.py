"""Runs of bad buckets, and their description as incidents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import groupby
from math import sqrt

from .verdict import Incident, Signals, Variant

LARGE = 0.25  # share of the expected rows from which any total built on them is plainly wrong
EWMA_WEIGHT, CUSUM_SLACK = 0.3, 0.5  # the textbook settings; they shape only the `Signals`


@dataclass(frozen=True)
class Span:
    variant: Variant
    start: int
    stop: int  # exclusive
    ceiling: int | None = None

    @property
    def buckets(self) -> range:
        return range(self.start, self.stop)

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.stop and other.start < self.stop


def runs(flags: Sequence[bool | None]) -> Iterator[range]:
    """Runs of True. None neither breaks a run nor begins one; a last run reaches over it."""
    known = [(index, flag) for index, flag in enumerate(flags) if flag is not None]
    for flag, group in groupby(known, key=lambda pair: pair[1]):
        if flag:
            indexes = [index for index, _ in group]
            yield range(indexes[0], len(flags) if indexes[-1] == known[-1][0] else indexes[-1] + 1)


def z_score(actual: float, expected: float, noise: float) -> float:
    """The z-score on the root scale, which unskews small counts. `noise` is relative variance."""
    return 2 * (sqrt(actual / expected) - 1) / sqrt(noise) if expected else 0.0


@dataclass(frozen=True)
class Forecast:
    """A series beside what was expected of it."""

    buckets: Sequence[date]
    counts: Sequence[int]
    expected: Sequence[float]
    noise: Sequence[float]
    trend: float

    def z(self, index: int) -> float:
        return z_score(self.counts[index], self.expected[index], self.noise[index])

    def incident(self, span: Span) -> Incident:
        actual = sum(self.counts[index] for index in span.buckets)
        expected = sum(self.expected[index] for index in span.buckets)
        if span.ceiling:
            hits = (index for index in span.buckets if self.counts[index] == span.ceiling)
            expected = actual + sum(max(0, self.expected[index] - span.ceiling) for index in hits)
        # A leak ends twice as deep as its average.
        depth = abs(expected - actual) * (2 if span.variant == "leak" else 1)
        may_be_late = span.start == len(self.counts) - 1
        return Incident(
            variant=span.variant,
            since=self.buckets[span.start],
            until=self.buckets[span.stop - 1] if span.stop < len(self.counts) else None,
            actual=actual,
            expected=round(expected),
            large=depth >= LARGE * expected and not (may_be_late and actual < expected),
            signals=self._signals(span),
            ceiling=span.ceiling,
        )

    def _signals(self, span: Span) -> Signals:
        sign = 1 if span.variant == "spike" else -1
        scores = [sign * self.z(index) for index in span.buckets if self.expected[index]] or [0.0]
        ewma = cusum = top_ewma = top_cusum = 0.0
        for score in scores:
            ewma += EWMA_WEIGHT * (score - ewma)
            cusum = max(0.0, cusum + score - CUSUM_SLACK)
            top_ewma, top_cusum = max(top_ewma, ewma), max(top_cusum, cusum)
        first = self.buckets[span.start]
        return Signals(
            z=sign * max(scores),
            ewma=sign * top_ewma / sqrt(EWMA_WEIGHT / (2 - EWMA_WEIGHT)),
            cusum=sign * top_cusum,
            run_length=len(span.buckets),
            weekday=first.weekday(),
            hour=first.hour if isinstance(first, datetime) else None,
            trend=self.trend,
        )

"""The few tests of significance that checks need, without SciPy's import time."""

from collections.abc import Hashable, Mapping
from math import erfc, exp, sqrt
from typing import TypeVar

K = TypeVar("K", bound=Hashable)


def proportions_z(before: float, before_rows: float, after: float, after_rows: float) -> float:
    """How many standard errors the second share lies above the first."""
    if not before_rows or not after_rows:
        return 0.0
    pooled = (before * before_rows + after * after_rows) / (before_rows + after_rows)
    error = sqrt(max(pooled * (1 - pooled), 0) * (1 / before_rows + 1 / after_rows))
    return (after - before) / error if error else 0.0


def homogeneity_p(first: Mapping[K, float], second: Mapping[K, float]) -> float:
    """Chi-squared: the chance of counts this unlike, were both drawn from one mix."""
    totals = sum(first.values()), sum(second.values())
    statistic, classes = 0.0, 0
    for label in {*first, *second}:
        observed = first.get(label, 0), second.get(label, 0)
        if sum(observed) and all(totals):
            classes += 1
            for count, total in zip(observed, totals, strict=True):
                expected = sum(observed) * total / sum(totals)
                statistic += max(abs(count - expected) - 0.5, 0) ** 2 / expected
    if classes < 2:
        return 1.0
    spread = 2 / (9 * (classes - 1))  # Wilson and Hilferty's cube-root approximation
    z = ((statistic / (classes - 1)) ** (1 / 3) - 1 + spread) / sqrt(spread)
    return erfc(z / sqrt(2)) / 2


def total_variation(first: Mapping[K, float], second: Mapping[K, float]) -> float:
    """The share of one mix that would have to move for it to equal the other."""
    first_total, second_total = sum(first.values()) or 1, sum(second.values()) or 1
    gaps = (
        first.get(k, 0) / first_total - second.get(k, 0) / second_total for k in {*first, *second}
    )
    return sum(map(abs, gaps)) / 2


def kolmogorov_smirnov_p(distance: float, first_rows: int, second_rows: int) -> float:
    effective = first_rows * second_rows / max(first_rows + second_rows, 1)
    return min(1.0, 2 * exp(-2 * effective * distance**2))

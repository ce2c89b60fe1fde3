"""A feed held at a round number."""

from collections import Counter
from collections.abc import Sequence
from math import comb, gcd, log, sqrt, tau

from .spans import Span, runs

FEWEST_HITS = 3
CHANCE = 3e-6
STILL_ON = 14  # buckets after its last hit for which a ceiling never exceeded still holds


def find_ceilings(counts: Sequence[int], noise: float) -> list[Span]:
    """Round values that are hit too often for chance, and not exceeded in between."""
    tally = Counter(count for count in counts if count)
    spans = []
    for value, times in tally.items():
        if times < FEWEST_HITS or not _is_round(value):
            continue
        # A feed of fixed-size batches repeats its counts by design.
        if len(tally) - 1 < max(5, min(20, (tally.total() - times) / 4)):
            continue
        tie = min(1.0, gcd(*tally) / (value * sqrt(tau * noise)))
        for stretch in runs([count <= value for count in counts]):
            hits = [index for index in stretch if counts[index] == value]
            if len(hits) < FEWEST_HITS:
                continue
            # A lone hit long before the others is a coincidence.
            while len(hits) > FEWEST_HITS and hits[1] - hits[0] > STILL_ON:
                del hits[0]
            ways = comb(hits[-1] - hits[0], len(hits) - 1)
            if log(ways) + len(hits) * log(tie) < log(CHANCE):
                holds = stretch.stop == len(counts) <= hits[-1] + STILL_ON
                spans.append(
                    Span("ceiling", hits[0], len(counts) if holds else hits[-1] + 1, value)
                )
    return spans


def _is_round(value: int) -> bool:
    """Two significant digits at most, or a binary limit such as 65,535."""
    if value % 10 == 0 and len(str(value).rstrip("0")) <= 2:
        return True
    return value >= 255 and 1 in (value.bit_count(), (value + 1).bit_count())

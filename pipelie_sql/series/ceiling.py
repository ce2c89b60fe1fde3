"""A feed held at a round number."""

from collections import Counter
from collections.abc import Sequence
from math import comb, gcd, log, sqrt, tau

from .spans import Span, runs

FEWEST_HITS = 3  # two equal counts are common by chance
CHANCE = 3e-6  # so low since every value and stretch of every table is tried
STILL_ON = 14  # buckets after its last hit for which a ceiling never exceeded still holds
# A feed of fixed-size batches repeats its counts by design. Any other has a new count in one of
# this many buckets, and is asked for no fewer and no more than these.
BUCKETS_PER_COUNT, FEWEST_COUNTS, ENOUGH_COUNTS = 4, 5, 20
ROUND_DIGITS = 2  # significant ones: people set limits such as 25,000
LEAST_BINARY = 255  # smaller powers of two are everyday counts


def find_ceilings(counts: Sequence[int], noise: float) -> list[Span]:
    """Round values that are hit too often for chance, and not exceeded in between."""
    seen = Counter(count for count in counts if count)
    spans = []
    for value, times in seen.items():
        if times < FEWEST_HITS or not _is_round(value):
            continue
        varied = min(ENOUGH_COUNTS, (seen.total() - times) / BUCKETS_PER_COUNT)
        if len(seen) - 1 < max(FEWEST_COUNTS, varied):
            continue
        tie = min(1.0, gcd(*seen) / (value * sqrt(tau * noise)))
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
                stop = len(counts) if holds else hits[-1] + 1
                spans.append(Span("ceiling", hits[0], stop, value))
    return spans


def _is_round(value: int) -> bool:
    """Whether it has few significant digits, or is a binary limit such as 65,535."""
    if str(value).endswith("0") and len(str(value).rstrip("0")) <= ROUND_DIGITS:
        return True
    return value >= LEAST_BINARY and 1 in (value.bit_count(), (value + 1).bit_count())

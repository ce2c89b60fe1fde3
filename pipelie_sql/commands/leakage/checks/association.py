"""How well a feature's bins predict a target's, from the counts of each pair."""

from collections import Counter, defaultdict
from collections.abc import Mapping

Cells = Mapping[tuple[int, int], int]  # rows by (the feature's bin, the target's)


def margin(cells: Cells, axis: int) -> Counter[int]:
    totals: Counter[int] = Counter()
    for cell, rows in cells.items():
        totals[cell[axis]] += rows
    return totals


def _mid_ranks(totals: Mapping[int, int]) -> dict[int, float]:
    ranks, below = {}, 0
    for place in sorted(totals):
        ranks[place] = below + totals[place] / 2
        below += totals[place]
    return ranks


def rank_auc(cells: Cells) -> float:
    """The chance that the feature orders a row of each of two classes, in its better direction."""
    ranks, classes = _mid_ranks(margin(cells, 0)), margin(cells, 1)
    (_, others), (last, rows) = sorted(classes.items())
    ranked = sum(ranks[place] * n for (place, label), n in cells.items() if label == last)
    auc = (ranked - rows**2 / 2) / (rows * others)
    return max(auc, 1 - auc)


def class_association(cells: Cells) -> float:
    """Goodman and Kruskal's tau, with each row left out of its own bin: an id scores 0."""
    bins, classes = margin(cells, 0), margin(cells, 1)
    rows = bins.total()
    chance = sum(n * (n - 1) for n in classes.values()) / (rows * (rows - 1))
    agreeing = sum(
        n * (n - 1) / (bins[place] - 1) if bins[place] > 1 else chance
        for (place, _), n in cells.items()
    )
    return (agreeing / rows - chance) / (1 - chance)


def rank_association(cells: Cells) -> float:
    """The share of the variance in the target's ranks that the bins explain, as adjusted R²."""
    bins, classes = margin(cells, 0), margin(cells, 1)
    ranks, rows = _mid_ranks(classes), bins.total()
    if rows < 2 * len(bins):
        return 0.0
    means: dict[int, float] = defaultdict(float)
    for (place, label), n in cells.items():
        means[place] += ranks[label] * n / bins[place]
    within = sum(n * (ranks[label] - means[place]) ** 2 for (place, label), n in cells.items())
    overall = sum(n * (ranks[label] - rows / 2) ** 2 for label, n in classes.items())
    return 1 - (within / (rows - len(bins))) / (overall / (rows - 1))

"""The classifier as data, and applying it in plain Python."""

from dataclasses import dataclass
from typing import Any

from .features import Features

# A leaf's value, or [feature, limit, the tree for values up to the limit, the tree for the rest].
Tree = float | list[Any]


@dataclass(frozen=True)
class Classifier:
    trees: list[Tree]
    threshold: float
    # By kind of alarm, the largest change that may be demoted. Trees say nothing reliable of what
    # lies beyond their examples.
    reach: dict[str, float]

    def score(self, alarm: Features) -> float:
        """Log odds of a real loss, over those of the average marked alarm."""
        return sum(_leaf(tree, alarm) for tree in self.trees)

    def covers(self, alarm: Features) -> bool:
        return any(alarm[kind] and alarm["change"] <= most for kind, most in self.reach.items())

    def demotes(self, alarm: Features) -> bool:
        return self.covers(alarm) and self.score(alarm) < self.threshold


def _leaf(tree: Tree, alarm: Features) -> float:
    while isinstance(tree, list):
        name, limit, low, high = tree
        tree = low if alarm[name] <= limit else high
    return tree

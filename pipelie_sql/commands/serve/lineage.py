"""The tables upstream or downstream of one, as a tree."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

MOST = 60  # tables in one tree


@dataclass
class Branch:
    table: str
    branches: list["Branch"] = field(default_factory=list)
    left_out: int = 0


def lineage_tree(table: str, neighbours: Callable[[str], Iterable[str]]) -> tuple[Branch, set[str]]:
    """Return the tree and its names. A table stands once, at its nearest place, so a cycle ends."""
    root, seen = Branch(table), {table}
    waiting = deque([root])
    while waiting:
        branch = waiting.popleft()
        new = [name for name in neighbours(branch.table) if name not in seen]
        shown = new[: MOST - len(seen)]
        branch.branches, branch.left_out = list(map(Branch, shown)), len(new) - len(shown)
        seen.update(shown)
        waiting += branch.branches
    return root, seen

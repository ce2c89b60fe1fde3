"""Columns that differ in too many rows to follow each across warehouses."""

from collections import Counter
from collections.abc import Sequence
from math import ceil

from pipelie_sql.measures.base import Asking
from pipelie_sql.measures.pairs import Match

from .checksums import EVERYTHING, Checksums
from .layout import Differences, Layout
from .sides import Compared, Sides

FEWEST_SEEN = 5  # differences in a sample; fewer say little of how many there are
COUNTING_NUMBERS = 20_000  # for the sample that counts them: a share to within about 1%
MOST_SUMMARISED = 8  # columns, each of which costs a hash of every row


def widespread(layout: Layout, sample: Compared, most: float) -> list[Match]:
    """The columns to set aside, worst first, until at most `most` sampled rows still differ."""
    seen = Counter(name for names in sample.changes for name in names)
    aside: set[str] = set()
    for name, keys in seen.most_common():
        if keys < FEWEST_SEEN or sum(not names <= aside for names in sample.changes) <= most:
            break
        aside.add(name)
    return [match for match in layout.values if match.name in aside]


def count_changes(sides: Sides, layout: Layout, first: Compared, found: Differences) -> None:
    """Count each column's changed keys: exactly where summaries can, else from a sample."""
    rows = max(found.rows)
    paired = min(found.rows[s] - found.one_sided[s] - found.repeats[s] for s in (0, 1))
    one_in = ceil(rows * (1 + len(layout.values)) / COUNTING_NUMBERS)
    if one_in > 1 and found.one_in == 1 and not any(found.repeats):
        exact = _against_one_value(sides, layout, paired, found.one_sided)
        found.changed.update(exact)
        layout = layout.only([match for match in layout.values if match.name not in exact])
    if not layout.values:
        return
    sample = first
    if rows / one_in > len(first.changes) + first.one_sided:
        larger = sides.compare(layout, EVERYTHING.thinned(one_in), rows // one_in)
        sample = larger if larger.is_whole else first
    is_exact = one_in == 1 and sample is not first
    for match in layout.values:
        keys = sum(match.name in names for names in sample.changes)
        if not is_exact:
            keys = max(round(paired * keys / max(len(sample.changes), 1)), keys, FEWEST_SEEN)
            found.estimated.add(match.name)
        found.changed[match.name] = keys


def _against_one_value(
    sides: Sides, layout: Layout, paired: int, one_sided: Sequence[int]
) -> dict[str, int]:
    """Where one side has one value throughout, the rows that agree are those that hold it too."""
    if len(layout.values) > MOST_SUMMARISED:
        return {}
    (left,), (right,) = sides.fetch(layout, Checksums.sole_values)
    wanted = {  # the side to count on, and the other side's value
        match: (1, int(a)) if a is not None else (0, int(b))
        for match, a, b in zip(layout.values, left, right, strict=True)
        if a is not None or b is not None
    }

    def agreeing(side: Checksums) -> Asking[dict[str, int]]:
        own = {match: value for match, (on, value) in wanted.items() if on == side.side}
        counts = yield [side.rows_holding(match, value) for match, value in own.items()]
        return {
            match.name: paired - int(n)
            for match, n in zip(own, counts, strict=True)
            if not (n and one_sided[side.side])  # or some of them may have no partner
        }

    on_left, on_right = sides.ask(layout, agreeing)
    return on_left | on_right

"""Whether a figure has changed between two sets of rows: a share, a level or a mix of labels.

A caller picks the two sides, and a policy from the table at the end of this file.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import inf, log, sqrt
from typing import NamedTuple

from .statistics import homogeneity_p, proportions_z, total_variation

CHANCE = 1e-5  # of a false alarm in one comparison; a warehouse makes thousands a night
SURE_Z = 4.5  # standard errors, which chance reaches about as seldom
ABSENT = 0.005  # a label with a smaller share of the rows is a few strays


class Share(NamedTuple):
    value: float
    rows: float  # of which it is a share


class Mix(NamedTuple):
    shares: Mapping[str, float]  # by label
    rows: float


class MixChange(NamedTuple):
    lost: list[str]
    new: list[str]
    moved: float  # the share of the rows that changed label; 0 unless it is large and sure


def by_z_test(before: Share, after: Share) -> bool:
    """Whether a rise is beyond chance, where both sides have many rows."""
    return proportions_z(*before, *after) >= SURE_Z


def by_tail_bound(before: Share, after: Share) -> bool:
    """Whether a rise is beyond chance by Chernoff's bound, which holds for a few rows too."""
    usual = (before.value * before.rows + 1) / (before.rows + 2)
    sides = ((after.value, usual), (1 - after.value, 1 - usual))
    surprise = after.rows * sum(seen * log(seen / due) for seen, due in sides if seen > 0)
    return after.value > usual and surprise >= -log(CHANCE)


@dataclass(frozen=True)
class SharePolicy:
    """A rise is large if it meets any of `points`, `factor` and `of_rest`."""

    points: float = inf  # added to the share
    factor: float = inf  # times the share,
    floor: float = 0.0  # if that makes it at least this
    of_rest: float = inf  # of the other rows have joined it
    is_sure: Callable[[Share, Share], bool] | None = None  # None: any large rise counts

    def limit(self, share: float) -> float:
        """The lowest share that is a large rise from this one."""
        multiple = max(self.factor * share, self.floor) if self.factor < inf else inf
        rest = 1 - (1 - share) * (1 - self.of_rest) if self.of_rest < inf else inf
        return min(share + self.points, multiple, rest)


@dataclass(frozen=True)
class LevelPolicy:
    factor: float  # times larger or smaller
    brief: float = inf  # the factor that counts even if it lasts only a day or two


@dataclass(frozen=True)
class MixPolicy:
    points: float  # of the rows have moved
    came_or_went: float = inf  # the points that suffice for a label that is absent on one side
    brief: float = inf  # the points that count even if they last only a day or two
    label_rows: float = 0  # that a label would have on the other side, to count as lost or new
    is_pooled: bool = False  # the moves of all labels add up, and must be beyond chance


def has_risen(before: Share, after: Share, policy: SharePolicy) -> bool:
    """Whether a share rose by enough, and surely enough."""
    is_large = before.value < after.value >= policy.limit(before.value)
    return is_large and (policy.is_sure is None or policy.is_sure(before, after))


def upper_limit(share: Share) -> float:
    """A share that ordinary later rows stay under, for a rule that holds for months."""
    error = sqrt(share.value / share.rows)
    return CONTRACT_NULLS.limit(share.value) + DRIFT_NULLS.points + CONTRACT_ERRORS * error


def has_scaled(before: float, after: float, policy: LevelPolicy) -> bool:
    """Whether a positive level, such as a median size or a mean length, grew or shrank enough."""
    return before != after and max(before, after) >= policy.factor * min(before, after)


def has_moved(before: float, after: float, policy: MixPolicy) -> bool:
    """Whether one label's share moved by enough."""
    least = min(policy.points, policy.came_or_went if min(before, after) < ABSENT else inf)
    return abs(after - before) >= least


def compare_mixes(before: Mix, after: Mix, policy: MixPolicy) -> MixChange:
    """The labels that went and came, and how far the earlier labels' shares moved."""

    def only_in(one: Mix, other: Mix) -> list[str]:
        absent = ((k, share) for k, share in one.shares.items() if k not in other.shares)
        return [label for label, share in absent if share * other.rows >= policy.label_rows]

    old, new = before.shares, {label: after.shares.get(label, 0) for label in before.shares}
    if policy.is_pooled:
        moved = total_variation(old, new)
        sides = ((old, before.rows), (new, after.rows))
        counts = ({label: share * rows for label, share in mix.items()} for mix, rows in sides)
        moved = moved if moved >= policy.points and homogeneity_p(*counts) < CHANCE else 0
    else:
        moves = (abs(new[k] - old[k]) for k in old if has_moved(old[k], new[k], policy))
        moved = max(moves, default=0)
    return MixChange(only_in(before, after), only_in(after, before), moved)


# A table against its stored profile. New rows dilute a fault, so a tripling counts even when it
# is small, down to one row in a thousand. Ten points show in any report built on the column.
DRIFT_NULLS = SharePolicy(points=0.1, factor=3, floor=0.001, of_rest=1, is_sure=by_z_test)
# Business moves a typical value by less, and the smallest change of unit (bits to bytes) by this.
CHANGE_OF_UNIT = LevelPolicy(8, brief=8)
# Seasons move a mix by less than a fifth. Chance misses 15 expected rows once in three million.
DRIFT_MIX = MixPolicy(points=0.2, label_rows=15, is_pooled=True)

# Days against the days before them. `steps` also asks that the change be sudden and unusual.
# NULLs triple as in drift, but one customer or one import can leave a few percent of a day NULL.
CLIFF_NULLS = SharePolicy(points=0.08, factor=3, floor=0.04, is_sure=by_tail_bound)
CLIFF_BLANKS = SharePolicy(points=0.1)  # more than for NULLs, as blanks are counted in a sample
CLIFF_HOLLOW = SharePolicy(points=0.02)  # no sound row is empty in every column
CLIFF_SCALE = LevelPolicy(1.5, brief=CHANGE_OF_UNIT.factor)  # prices rise overnight by less
CLIFF_LENGTH = LevelPolicy(1.2, brief=1.5)  # a mean length is steady, unless the format changes
CLIFF_VARIETY = LevelPolicy(2.5, brief=10)  # a campaign can double the number of values
# A promotion moves a label for a day or two, but it does not make one appear or take over.
CLIFF_MIX = MixPolicy(points=DRIFT_MIX.points, came_or_went=CLIFF_NULLS.points, brief=0.6)

# A batch against the rows before it. A batch may have few rows, and a finding stops the load.
BATCH_EMPTIED = SharePolicy(of_rest=0.5, is_sure=by_tail_bound)  # half the values are gone
# An old fault in half as many rows again, or in a tenth of all rows more, is a new fault.
BATCH_FAULT = SharePolicy(points=DRIFT_NULLS.points, factor=1.5, is_sure=by_tail_bound)
BATCH_NOTABLE = SharePolicy(points=0.05)  # worth a line among the differences; it holds nothing

# Changed partitions against their table. A hit only has the whole table audited, so these ask no
# more than the checks do, and need not be sure.
PARTITION_NULLS = SharePolicy(points=CLIFF_NULLS.points / 2)
PARTITION_MIX = MixPolicy(points=DRIFT_MIX.points / 2)
PARTITION_LENGTH = CLIFF_LENGTH
PARTITION_TOP = SharePolicy(points=DRIFT_MIX.points)  # the commonest value is taking over

# A drafted limit on NULLs must outlast ordinary change: half as many NULLs again, or half the
# values, then the points that drift allows, then chance.
CONTRACT_NULLS = SharePolicy(factor=BATCH_FAULT.factor, of_rest=BATCH_EMPTIED.of_rest)
CONTRACT_ERRORS = 5  # standard errors

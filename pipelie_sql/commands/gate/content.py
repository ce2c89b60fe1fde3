"""What a batch is known by: a checksum of its rows, a sketch of its keys, and its period."""

from dataclasses import dataclass, field
from heapq import nlargest
from math import isfinite
from typing import Any

from pipelie_sql.checks import duplicate_rows
from pipelie_sql.checks.base import Check, Steps, Subject
from pipelie_sql.commands.diff.checksums import CHECKSUM, checksum
from pipelie_sql.core.knowledge import roles
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.aggregates import Aggregate, Grouping
from pipelie_sql.measures.numbers import Extent
from pipelie_sql.measures.profile import profile_column
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.canonical import canonical_hash
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import TIMES, Column, Kind

SALT = "9b05688c2b3e6c1f"  # fixed, since tries are compared across runs
SLOTS = 64  # of the sketch, which then shows a tenth of the keys being shared
MARKS = 256  # a slot keeps a byte of its lowest hash: too little to tell a key by
FEWEST_SHARED = 3  # slots, since one in 256 agrees by chance
SKETCHED = 5  # columns beside the key: those with the most values
HALF = 0.5  # of its keys or period: a repair keeps more, and the next batch shares less


@dataclass
class Content:
    checksum: int | None = None  # load details aside, since a retry writes them anew
    key: list[str] = field(default_factory=list)  # in lower case
    sketch: dict[str, int] = field(default_factory=dict)
    values: dict[str, dict[str, int]] = field(default_factory=dict)  # sketches of key and column
    has_new_keys: bool = False  # its ids lie past those of all earlier rows
    # Where the batch lies in a column that rises from batch to batch:
    # {"column", "low", "high", "is_picked": the predicate reads it}
    period: dict[str, Any] | None = None

    def shares_keys(self, other: "Content", smaller_over_larger: float) -> bool:
        """Whether about half the keys of the smaller batch are in the larger, by min-hashing."""
        return _is_shared(self.sketch, other.sketch, smaller_over_larger)

    def shares_values(self, other: "Content", smaller_over_larger: float, aside: set[str]) -> bool:
        """Whether most columns, but for those set aside, hold the same values under those keys."""
        names = self.values.keys() & other.values.keys() - aside
        same = sum(_is_shared(self.values[n], other.values[n], smaller_over_larger) for n in names)
        return same > HALF * len(names)

    def overlap(self, other: "Content") -> float | None:
        """The share of the shorter period that lies in the other, where both are known."""
        ours, theirs = self.period, other.period
        if not (ours and theirs and ours["column"] == theirs["column"]):
            return None
        shared = min(ours["high"], theirs["high"]) - max(ours["low"], theirs["low"])
        shorter = min(period["high"] - period["low"] for period in (ours, theirs))
        return max(shared, 0) / shorter if shorter else float(shared >= 0)


def content_check(order: Column | None, earlier: Extent | None) -> Check:
    """A check whose tasks return `Content`'s fields. `earlier` spans the other rows' `order`."""
    check = Check(duplicate_rows.check.name, "What the batch is known by.")

    @check.once
    def rows(subject: Subject) -> Steps:
        table = subject.table
        columns = [c for c in table.columns if not roles.is_load_detail(c.name)]
        total = checksum(table, _hash(columns or list(table.columns)))
        return {"checksum": (yield from Aggregate(total, merge=_added))}

    @check.once
    def keys(subject: Subject) -> Steps:
        if not (key := subject.likely_key):
            return
        distinct = {}
        for column in subject.table.columns:
            if column not in key and not roles.is_load_detail(column.name):
                distinct[column] = (yield from profile_column(column, subject.scope)).distinct or 0
        varied = [c for c in nlargest(SKETCHED, distinct, distinct.__getitem__) if distinct[c] > 1]
        slot = sql.expression(":h % :slots", h=_hash(key), slots=SLOTS)
        hashes = [_hash(key), *(_hash([*key, column]) for column in varied)]
        lowest = [sql.expression("MIN(:h) % :marks", h=h, marks=SLOTS * MARKS) for h in hashes]
        sketch, *others = [
            {str(int(at)): int(mark) // SLOTS for at, mark in marks.items()}
            for marks in (yield [Aggregate(each, Grouping((slot,))) for each in lowest])
        ]
        values = {c.name.casefold(): marks for c, marks in zip(varied, others, strict=True)}
        return {"key": sorted(c.name.casefold() for c in key), "sketch": sketch, "values": values}

    @check.once
    def period(subject: Subject) -> Steps:
        column = order and subject.table.find(order.name)
        if not (column and column.kind in {*TIMES, Kind.INTEGER}):
            return
        low, high = yield [aggregates.lowest(column), aggregates.highest(column)]
        if low is None or not (isfinite(low) and isfinite(high)):
            return
        is_picked = column.name in subject.filtered
        rises = earlier is not None and earlier.low < low - HALF * (high - low)
        if is_picked or (rises and column != subject.row_id):
            name = column.name.casefold()
            return {"period": {"column": name, "low": low, "high": high, "is_picked": is_picked}}
        return {"has_new_keys": column == subject.row_id and bool(earlier and earlier.high < low)}

    return check


def _is_shared(ours: dict[str, int], theirs: dict[str, int], smaller_over_larger: float) -> bool:
    due = HALF * smaller_over_larger * len(ours.keys() | theirs.keys())
    fewest = max(due, min(FEWEST_SHARED, len(ours), len(theirs)), 1)
    return len(ours.items() & theirs.items()) >= fewest


def _hash(columns: list[Column]) -> Expr:
    in_order = sorted(columns, key=lambda column: column.name.casefold())
    return canonical_hash([(column, column) for column in in_order], SALT)


def _added(sums: list[Any]) -> int:
    return sum(map(int, sums)) % CHECKSUM

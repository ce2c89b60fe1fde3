"""The SQL that differs between warehouses. A dialect builds trees and does no I/O."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import ClassVar

from sqlglot import ErrorLevel, exp

from . import sql
from .sql import Expr
from .types import TIMES, Column, Kind, Table

LARGEST_DOUBLE = 1.7976931348623157e308


class Dialect(ABC):
    name: ClassVar[str]  # sqlglot's name for it
    kinds: ClassVar[Mapping[str, Kind]]  # by lower-case type name, without its parameters
    bills_by_column: ClassVar[bool] = False  # so a sample saves nothing and a second pass costs
    materializes: ClassVar[bool] = False  # understands AS MATERIALIZED
    side_by_side: ClassVar[bool] = False  # two statements at once beat one fused statement
    single_precision: ClassVar[str | None] = None  # its type whose 0.3 is above the double 0.3
    has_infinite_times: ClassVar[bool] = False
    pseudo_columns: ClassVar[frozenset[str]] = frozenset()  # that a filter may read, in upper case

    def render(self, tree: Expr) -> str:
        own = self.adapted(tree.copy())
        return own.sql(self.name, copy=False, unsupported_level=ErrorLevel.RAISE, comments=False)

    def adapted(self, tree: Expr) -> Expr:
        """The tree, changed in place wherever this warehouse would refuse or misread it."""
        return tree

    def kind_of(self, type_name: str) -> Kind:
        if type_name.endswith("]"):
            return Kind.OTHER
        bare = re.sub(r"[(<].*[)>]", "", type_name, flags=re.DOTALL)
        return self.kinds.get(bare.lower(), Kind.OTHER)

    @abstractmethod
    def comparable(self, column: Column) -> Expr:
        """The column in a form fit for =, GROUP BY and PARTITION BY, whatever its type."""

    def as_text(self, column: Column) -> Expr:
        return sql.cast(column.ref, "text")

    def as_number(self, value: Expr, column: Column) -> Expr:
        """`value`, which has the type of `column.value`, as a double."""
        if column.kind in TIMES:
            return self.epoch_seconds(value, column)
        if column.kind is Kind.BOOLEAN:
            value = sql.cast(value, "int")
        return sql.cast(value, "double")

    @abstractmethod
    def epoch_seconds(self, value: Expr, column: Column) -> Expr:
        """Seconds since 1970 UTC as a double, whatever the session's zone."""

    def moment(self, utc: datetime, column: Column) -> Expr:
        """A literal to compare with this time column. A date column drops the time of day."""
        text = utc.replace(tzinfo=None).isoformat(" ")
        if column.kind is Kind.DATE:
            return sql.cast(sql.literal(text[:10]), "date")
        if column.kind is Kind.INSTANT:
            return sql.cast(sql.literal(f"{text}+00:00"), "timestamptz")
        return sql.cast(sql.literal(text), "timestamp")

    def try_cast(self, text: Expr, to: str, valid: str) -> Expr:
        """The text as this type, or NULL. It never fails.

        Text that matches the pattern `valid` is cast. Other text may be, if the warehouse can.
        """
        return exp.TryCast(**sql.cast(text, to).args, requires_string=True)

    def is_finite(self, double: Expr) -> Expr:
        """False for NaN, whether the engine sorts it last or compares it with nothing."""
        return sql.expression("ABS(:x) <= :largest", x=double, largest=LARGEST_DOUBLE)

    def holds_non_finite(self, array: Column) -> Expr | None:
        """Whether an array of floats holds NaN or an infinity, if that is cheap to ask of it."""
        return None

    @abstractmethod
    def matches(self, text: Expr, pattern: str) -> Expr:
        r"""Whether the pattern occurs anywhere in the text.

        Patterns keep to what Python, RE2 and POSIX share: classes, groups, anchors, greedy
        repeats, and `\uXXXX` for a character that is not printable.
        """

    @abstractmethod
    def replace_all(self, text: Expr, pattern: str, replacement: str) -> Expr: ...

    def trim(self, text: Expr, characters: str) -> Expr:
        return exp.Trim(this=text, expression=sql.literal(characters))

    def translate(self, text: Expr, old: str, new: str) -> Expr:
        """Swap characters one for one; those past the end of `new` are dropped."""
        return sql.call("TRANSLATE", text, old, new)

    @abstractmethod
    def hash(self, values: Sequence[Expr]) -> Expr:
        """A 64-bit integer, never NULL, of comparable values. It differs between warehouses."""

    def one_in(self, values: Sequence[Expr], stride: Expr | int) -> Expr:
        """True for about one in `stride` of the distinct values, the same ones each time."""
        return sql.expression(":h % :stride = 0", h=self.hash(values), stride=stride)

    @abstractmethod
    def pack(self, values: Sequence[Expr]) -> Expr:
        """Numbers, text, booleans and NULLs as the text of one JSON array."""

    @abstractmethod
    def stack(
        self, source: Expr, values: Sequence[Expr], index: str, value: str, keep: Sequence[str] = ()
    ) -> exp.Select:
        """One row per source row and value: the `keep` columns, the value's position, the value.

        The values are all of one type. `source` is a FROM item, and is read once.
        """

    def sample(self, table: Table, columns: Sequence[Column], share: float) -> exp.Select:
        """These columns of a uniform, repeatable share of the table's rows."""
        content = [column.value for column in table.columns]
        cut = round(share * 1_000_003)
        picked = sql.expression("ABS(:h % 1000003) < :cut", h=self.hash(content), cut=max(cut, 1))
        return table.stored(columns, picked)

    def few_groups(self, table: Table, outputs: dict[str, Expr], keys: int) -> exp.Select:
        """The outputs over all rows, grouped by the first `keys`, which take few values."""
        return table.select(outputs, group_by=keys)

    def repeats(self, table: Table, columns: Sequence[Column]) -> exp.Select:
        """A row for each sign that two rows agree on these columns. No row proves that none do."""
        values = [column.value for column in columns]
        is_narrow = len(columns) == 1 and columns[0].kind is not Kind.TEXT
        groups = table.select({"_k": values[0] if is_narrow else self.hash(values)}, group_by=1)
        return groups.having("COUNT(*) > 1", copy=False)


def repeats_by_bitmap(table: Table, integer: Expr, word: Expr, bit: Expr) -> exp.Select:
    """`Dialect.repeats` for an integer, in a thirtieth of the groups where the ids are dense.

    Each id sets one bit of its word. The sum of the bits equals their union unless one repeats.
    """
    repeated = sql.expression(
        "SUM(:bit) <> :union OR COUNT(*) - COUNT(:id) > 1",
        bit=bit,
        union=sql.call("BIT_OR", bit),
        id=integer,
    )
    return table.select({"_k": word}, group_by=1).having(repeated, copy=False)


def stack_by_unpivot(
    source: Expr, values: Sequence[Expr], index: str, value: str, keep: Sequence[str]
) -> exp.Select:
    """`Dialect.stack` where UNNEST can't be an output. A value's position is in its name."""
    kept: dict[str, Expr] = {name: exp.column(name) for name in keep}
    cells = sql.numbered("_s", values)
    wide = exp.Subquery(this=sql.select(kept | cells, source))
    names = exp.In(this=exp.column("_name"), expressions=list(map(exp.column, cells)))
    unpivot = exp.Pivot(
        expressions=[exp.column("_cell")], fields=[names], unpivot=True, include_nulls=True
    )
    wide.set("pivots", [unpivot])
    position = sql.expression("CAST(SUBSTRING(_name, 3) AS INT)")
    return sql.select(kept | {index: position, value: exp.column("_cell")}, wide)


def drop_fence(select: exp.Select) -> None:
    """Remove a LIMIT that cuts nothing: a cluster would send all its rows through one worker."""
    limit = select.args.get("limit")
    if isinstance(limit, exp.Limit) and limit.expression.name == str(2**53):
        limit.pop()


def re2(pattern: str) -> str:
    return re.sub(r"\\u([0-9A-Fa-f]{4})", r"\\x{\1}", pattern)

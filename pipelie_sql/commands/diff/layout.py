"""Which columns a diff compares, and what it comes to."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property

from sqlglot import exp

from pipelie_sql.measures.pairs import Match, Terms, differ, namesakes
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import NUMBERS, TIMES, Kind, Table

# Engines and file formats have different types for the same values.
_FAMILIES = (NUMBERS, TIMES, {Kind.TEXT, Kind.UUID, Kind.JSON, Kind.STRUCT, Kind.OTHER})


@dataclass
class Differences:
    """Each list holds the left side's figure and the right side's."""

    rows: list[int]
    one_sided: list[int] = field(default_factory=lambda: [0, 0])
    repeats: list[int] = field(default_factory=lambda: [0, 0])
    changed: dict[str, int] = field(default_factory=dict)  # keys, by column
    estimated: set[str] = field(default_factory=set)  # columns whose figure is from a sample
    one_in: int = 1  # of the rows that may differ were followed up; above 1, `one_sided` is scaled
    cut_short: str | None = None  # why only the rows and the repeats were counted


@dataclass(frozen=True)
class Layout:
    left: Table
    right: Table
    key: tuple[Match, ...] = ()  # none: rows are compared whole
    excluded: frozenset[str] = frozenset()  # names in lower case
    tolerance: float = 0.0
    is_across: bool = False  # two connections
    chosen: tuple[Match, ...] | None = None  # in place of all the columns to compare

    @property
    def tables(self) -> tuple[Table, Table]:
        return self.left, self.right

    @cached_property
    def _shared(self) -> list[Match]:
        return [m for m in namesakes(self.left, self.right) if self.wants(m.name)]

    @cached_property
    def values(self) -> list[Match]:
        """The columns to compare, but for the key."""
        if self.chosen is not None:
            return list(self.chosen)
        return [match for match in self._shared if match not in self.key]

    def only(self, values: Sequence[Match]) -> "Layout":
        return replace(self, chosen=tuple(values))

    @property
    def retyped(self) -> list[Match]:
        is_loose = self.is_across or not all(table.name.schema for table in self.tables)
        return [
            match
            for match in self._shared
            if len(match.kinds) > 1 and not (is_loose and any(match.kinds <= f for f in _FAMILIES))
        ]

    def wants(self, name: str) -> bool:
        return name.casefold() not in self.excluded

    def only_in(self, side: int) -> list[str]:
        paired = {match[side].name for match in self._shared}
        hidden = {name.casefold() for name in self.tables[1 - side].unreadable}
        names = (column.name for column in self.tables[side].columns)
        return [
            n for n in names if n not in paired and n.casefold() not in hidden and self.wants(n)
        ]

    def is_surely_unique(self, side: int) -> bool:
        table, names = self.tables[side], {match[side].name for match in self.key}
        return table.key_is_enforced and names.issuperset(table.primary_key)

    def tolerates(self, match: Match) -> bool:
        return self.tolerance > 0 and match.kinds <= NUMBERS

    def terms(self, match: Match) -> Terms:
        if not self.tolerates(match):
            return match.terms
        left, right = match
        return (
            (left.number, right.number) if Kind.FLOAT in match.kinds else (left.value, right.value)
        )

    def is_changed(self, match: Match, left: Expr, right: Expr) -> Expr:
        """Given the match's `terms` on each side."""
        if not self.tolerates(match):
            return differ(left, right)
        margin = sql.literal(self.tolerance)
        if Kind.FLOAT not in match.kinds:  # as doubles, 1.01 - 1.00 is more than 0.01
            digits = f"{Decimal(repr(self.tolerance)):f}"
            margin = match.left.dialect.exact(exp.Literal(this=digits, is_string=False))
        return sql.expression(
            ":differ AND NOT COALESCE(:a BETWEEN :b - :margin AND :b + :margin, FALSE)",
            differ=differ(left, right),
            a=left,
            b=right,
            margin=margin,
        )

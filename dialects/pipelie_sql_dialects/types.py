"""Tables and columns as a catalog describes them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from sqlglot import exp

from . import sql
from .errors import PipelieError, suggestion
from .names import TableName, closest
from .sql import Expr

if TYPE_CHECKING:
    from .dialect import Dialect
    from .identity import Identity


class Kind(Enum):
    TEXT = "text"
    INTEGER = "integer"
    DECIMAL = "decimal"
    FLOAT = "float"
    BOOLEAN = "boolean"
    DATE = "date"
    TIMESTAMP = "timestamp"  # no zone: taken as UTC
    INSTANT = "instant"  # a timestamp with a zone
    UUID = "uuid"
    JSON = "json"
    STRUCT = "struct"
    OTHER = "other"


NUMBERS = frozenset({Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT})
TIMES = frozenset({Kind.DATE, Kind.TIMESTAMP, Kind.INSTANT})


@dataclass(frozen=True)
class Column:
    """A column, or a field of a struct column, and the SQL for its value."""

    path: tuple[str, ...]
    kind: Kind
    type_name: str
    dialect: Dialect = field(compare=False, repr=False)
    collated: bool = False  # its collation calls different strings equal
    children: tuple[Column, ...] = field(default=(), compare=False)

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @cached_property
    def ref(self) -> Expr:
        """The value as stored."""
        tree: Expr = exp.Column(this=sql.name(self.path[0]))
        for part in self.path[1:]:
            tree = exp.Dot(this=exp.Paren(this=tree), expression=sql.name(part))
        return tree

    @cached_property
    def value(self) -> Expr:
        """The value in a form that can be grouped and compared: text is compared exactly."""
        return self.dialect.comparable(self)

    @cached_property
    def text(self) -> Expr:
        return self.value if self.kind is Kind.TEXT else self.dialect.as_text(self)

    @cached_property
    def number(self) -> Expr:
        """A number or a boolean as a double, or a time as seconds since 1970."""
        return self.dialect.as_number(self.value, self)

    @property
    def is_filled(self) -> Expr:
        return sql.negated(sql.is_null(self.ref))

    def matches(self, pattern: str) -> Expr:
        return self.dialect.matches(self.text, pattern)

    def leaves(self) -> Iterator[Column]:
        if not self.children:
            yield self
        for child in self.children:
            yield from child.leaves()


class RaggedLines(NamedTuple):
    """Lines of a file with more or fewer fields than its header."""

    rows: int
    lines: tuple[int, ...]  # the first few, counted from 1
    sql: str | None  # a query that returns them


@dataclass(frozen=True, eq=False)
class Table:
    name: TableName
    dialect: Dialect
    columns: tuple[Column, ...]
    relation: Expr  # what statements read
    shown_relation: Expr | None = None  # what findings' SQL reads, where that differs
    primary_key: tuple[str, ...] = ()
    key_is_enforced: bool = False
    is_view: bool = False  # no stored rows that a sample could address
    estimated_rows: int | None = None
    where: Expr | None = None
    unreadable: Mapping[str, str] = field(default_factory=dict)  # column name to reason
    ragged: RaggedLines | None = None
    left_out: tuple[str, ...] = ()  # why some rows cannot be seen; a report on it is then no pass
    typed: tuple[Column, ...] = ()  # text columns of numbers or dates, read as such
    notes: tuple[str, ...] = ()  # what a reader should know of how it was read
    warehouse: Identity | None = None  # of a table that a user named; files have none
    shared_relation: Expr | None = None  # files, as another connection of this process reads them

    @cached_property
    def fields(self) -> tuple[Column, ...]:
        """What checks look at: the readable columns, with structs opened up."""
        return tuple(leaf for column in self.columns for leaf in column.leaves())

    @property
    def is_parquet(self) -> bool:
        return not self.name.schema and "read_parquet(" in self.relation.name

    def of_kind(self, *kinds: Kind) -> list[Column]:
        """The fields of these kinds. Text that holds numbers or dates counts as both."""
        forms = ((self._typed.get(column.path), column) for column in self.fields)
        return [form for both in forms for form in both if form and form.kind in kinds]

    def as_typed(self, column: Column) -> Column:
        """The column as numbers or dates if it is text that holds them, else as it is."""
        return self._typed.get(column.path, column)

    @cached_property
    def _typed(self) -> dict[tuple[str, ...], Column]:
        return {column.path: column for column in self.typed}

    def find(self, name: str) -> Column | None:
        """The column of this name, in any case where only one fits."""
        known = {column.name: column for column in (*self.fields, *self.columns)}
        quoted = len(name) > 2 and name[0] == name[-1] == '"' and name not in known
        found = closest(name[1:-1].replace('""', '"') if quoted else name, known, exact=quoted)
        return known[found[0]] if len(found) == 1 else None

    def column(self, name: str, option: str) -> Column:
        """Like `find`, but a miss is an error that blames `option`."""
        if found := self.find(name):
            return found
        if name in self.unreadable:
            raise PipelieError(f"{option}: cannot read column {name}: {self.unreadable[name]}.")
        hint = suggestion(name, (column.name for column in self.fields))
        raise PipelieError(f"{option}: {self.name} has no column {name}.{hint}")

    def narrowed(self, predicate: Expr) -> Table:
        return replace(self, where=sql.all_of(self.where, predicate))

    def without(self, reasons: Mapping[str, str]) -> Table:
        kept = tuple(column for column in self.columns if column.name not in reasons)
        return replace(self, columns=kept, unreadable={**self.unreadable, **reasons})

    def select(
        self, outputs: dict[str, Expr], where: Expr | None = None, group_by: int = 0
    ) -> exp.Select:
        """SELECT outputs over the rows under audit."""
        if self.where is not None:
            where = sql.all_of(self.where, where)
        return sql.select(outputs, self.relation, where, group_by)

    def source(self) -> Expr:
        """The rows under audit, as a FROM item."""
        if self.where is None:
            return self.relation
        return sql.subquery(self.stored(self.columns), "_rows")

    def stored(self, columns: Iterable[Column], where: Expr | None = None) -> exp.Select:
        """SELECT these top-level columns as they are."""
        rows = self.select({"_row": sql.literal(1)}, where)
        rows.set("expressions", [column.ref for column in columns] or rows.expressions)
        return rows

    def columns_in(self, trees: Iterable[Expr]) -> list[Column]:
        """The top-level columns that these trees read."""
        read = {node.name for tree in trees for node in tree.find_all(exp.Column)}
        return [column for column in self.columns if column.name in read]

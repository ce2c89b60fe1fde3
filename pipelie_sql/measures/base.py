"""A measure is a value: equal measures are computed once, whoever asks.

A survey stacks its columns into rows. In its SQL `c` is the column's position, `v` a value, `n` the
rows that hold it, and `w` a weight that makes up for values that were thinned out.
"""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any, Generic, Self, TypeVar

from sqlglot import exp

from pipelie_sql.core.options import Options
from pipelie_sql.core.translated import translated
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.dialect import Dialect
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Table

T = TypeVar("T")
Asking = Generator[Any, Any, T]  # yields measures or lists of them, and returns a T
Records = list[list[Any]]
SAMPLE = "_sample"
SHARED_BY_ROWS = 5  # a value that fewer rows share is never printed or stored
SHARED_BY_SHARE = 0.001  # in a large table, five rows may still be one person's
WORTH_THINNING = 1.5  # times the rows wanted; under it, the hash costs more than it saves
HASHED_COLUMNS = 24  # enough to tell rows apart, and cheap on a wide table


@dataclass(frozen=True)
class Scope:
    """The rows that measures run over."""

    table: Table
    rows: int = 0
    share: float = 1.0  # of the rows, in the sample
    values: bool = True  # whether labels may leave the warehouse
    private: tuple[str, ...] = ()  # columns whose values never leave, whatever they look like
    public: tuple[str, ...] = ()  # columns that only look personal

    @classmethod
    def of(cls, table: Table, options: Options, rows: int = 0, share: float = 1.0) -> "Scope":
        """A scope under the user's settings. Any scope in which values are fetched needs them."""
        return cls(table, rows, share, options.values, options.private, options.public)

    @property
    def dialect(self) -> Dialect:
        return self.table.dialect

    @property
    def is_sampled(self) -> bool:
        return self.share < 1

    @property
    def sample_rows(self) -> int:
        """The expected size of the sample."""
        return round(self.rows * self.share)

    @property
    @translated
    def common_count(self) -> int:
        """How often a value must occur in the sample before it may leave the warehouse."""
        return max(SHARED_BY_ROWS, ceil(SHARED_BY_SHARE * self.sample_rows))

    @property
    def row_hash(self) -> str:
        """The name of the sample's own column, by which it can be thinned further."""
        name = "_row_hash"
        while any(column.name.lower() == name for column in self.table.columns):
            name += "_"
        return name

    def sample(self) -> Expr:
        """The sample as a FROM item. A small table is its own sample."""
        return exp.to_table(SAMPLE) if self.is_sampled else self.table.source()

    def about(self, rows: int) -> Expr:
        """A predicate that keeps about this many rows of the sample, chosen by their content."""
        if self.sample_rows <= WORTH_THINNING * rows:
            return exp.true()
        row_hash = [exp.column(self.row_hash)] if self.is_sampled else self.hashed_values()
        return self.dialect.one_in(row_hash, ceil(self.sample_rows / rows))

    def crossed(self, first: Iterable[Expr], second: Iterable[Expr], rows: int) -> exp.Select:
        """Each `v` of `first` beside each `p` of `second`, at positions `c` and `s`, per row."""
        left, right = sql.numbered("v", first), sql.numbered("p", second)
        wide = sql.subquery(sql.select(left | right, self.sample(), self.about(rows)))
        half = self.dialect.stack(wide, list(map(exp.column, left)), "c", "v", list(right))
        return self.dialect.stack(sql.subquery(half), list(map(exp.column, right)), "s", "p", "cv")

    def hashed_values(self) -> list[Expr]:
        return [column.value for column in self.table.columns[:HASHED_COLUMNS]]


@dataclass(frozen=True)
class Fetch:
    """The SELECTs that answer some measures, and how to read their rows."""

    measures: Sequence["Measure[Any]"]
    selects: Sequence[exp.Select]  # every output is named, and is a number, text or boolean
    read: Callable[..., Iterable[Any]]  # from one `Records` per SELECT to one answer per measure
    ctes: Mapping[str, Expr] = field(default_factory=dict)

    @classmethod
    def by_column(
        cls,
        measures: Sequence["Measure[Any]"],
        selects: Sequence[exp.Select],
        decode: Callable[..., Any],
        ctes: Mapping[str, Expr],
    ) -> "Fetch":
        """A survey's fetch. `decode` is given one column's `Records` of each SELECT."""

        def read(*results: Records) -> list[Any]:
            return list(map(decode, *(by_position(records, len(measures)) for records in results)))

        return cls(measures, selects, read, ctes)


class Measure(Generic[T]):
    """Subclasses are frozen dataclasses. A check writes `answer = yield from measure`."""

    def __iter__(self) -> Asking[T]:
        answer: T = yield self
        return answer

    @classmethod
    def fetches(cls, measures: Sequence[Self], scope: Scope) -> Iterable[Fetch]:
        """Answer all these measures in as few SELECTs as possible."""
        raise NotImplementedError


@dataclass(frozen=True)
class Query(Measure[Records]):
    """The rows of any SELECT. Whoever builds it keeps them few, and free of private values."""

    select: exp.Select

    @classmethod
    def fetches(cls, measures: Sequence[Self], scope: Scope) -> Iterable[Fetch]:
        return [Fetch([query], [query.select], lambda records: [records]) for query in measures]


def nested(source: Expr, *templates: str, **holes: sql.Operand) -> exp.Select:
    """A chain of SELECT templates without FROM, each reading the one before."""
    for template in templates:
        inner = sql.from_item(source)
        source = sql.query(template, **holes).from_(inner, copy=False)
    assert isinstance(source, exp.Select)
    return source


def by_position(records: Records, columns: int) -> list[Records]:
    """Split the rows of a stacked SELECT by their first value, the column's position."""
    split: list[Records] = [[] for _ in range(columns)]
    for position, *values in records:
        split[int(position)].append(values)
    return split

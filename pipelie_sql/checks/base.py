"""What a check is made of. A check holds no connection and names no warehouse."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

from pipelie_sql.core.findings import Finding, NotChecked, Note, Severity, Variant
from pipelie_sql.core.knowledge import roles
from pipelie_sql.core.options import Options
from pipelie_sql.core.traits import Trait
from pipelie_sql.core.translated import translated
from pipelie_sql.measures.base import Asking, Scope
from pipelie_sql.measures.profile import Profile
from pipelie_sql_dialects.types import Column, Kind, Table

Outcome = Finding | NotChecked | Note
Steps = Asking[Any]  # yields measures, lists of measures and outcomes, and may return a result


class Task(NamedTuple):
    """One check at work on one column, or on the table."""

    check: str | None
    column: str | None
    steps: Steps


@dataclass(frozen=True)
class Earlier:
    """What earlier runs saw of a table."""

    counts: Mapping[date, int] = field(default_factory=dict)  # of days or hours not read now
    was_growing: bool = False  # so its silence is staleness, however long


@dataclass
class Exhibits:
    """What checks leave for a page or a history, beside their findings. All is plain JSON."""

    time_column: dict[str, Any] | None = None
    series: dict[str, Any] | None = None  # the chart of rows per day or hour
    charts: dict[str, dict[str, Any]] = field(default_factory=dict)  # by fingerprint


@dataclass(frozen=True)
class Subject:
    """The table under audit, and all that checks may know of it without asking."""

    scope: Scope
    options: Options
    before: Profile | None = None
    earlier: Earlier = field(default_factory=Earlier, compare=False)
    exhibits: Exhibits = field(default_factory=Exhibits, compare=False)
    memo: dict[Any, Any] = field(default_factory=dict, compare=False)  # work that tasks share

    @property
    def table(self) -> Table:
        return self.scope.table

    @property
    def rows(self) -> int:
        return self.scope.rows

    @property
    def key_names(self) -> tuple[str, ...]:
        return self.options.key or self.table.primary_key

    @cached_property
    def key(self) -> list[Column]:
        """The key's columns, or none if any is missing."""
        found = [column for name in self.key_names if (column := self.table.find(name))]
        return found if len(found) == len(self.key_names) else []

    @cached_property
    def row_id(self) -> Column | None:
        """The column that likely numbers the rows: a key of one column, or a leading id."""
        if len(self.key) == 1:
            return self.key[0]
        named = [c for c in self.table.columns if roles.words(c.name) in (("id",), ("row", "id"))]
        leading = [c for c in self.table.columns[:1] if roles.is_identifier(c.name)]
        return next(iter(named + leading), None)

    @property
    def likely_key(self) -> list[Column]:
        """The key that was named or declared, or else the column that seems to number the rows."""
        return self.key or ([self.row_id] if self.row_id else [])

    @cached_property
    def filtered(self) -> set[str]:
        """Columns that the filter reads, which it may well make constant or empty."""
        where = self.table.where
        return {c.name for c in self.table.columns_in([] if where is None else [where])}

    @translated
    def is_identifier(self, column: Column) -> bool:
        return column in self.key or roles.is_identifier(column.name)


TableStep = Callable[[Subject], Steps]
ColumnStep = Callable[[Subject, Column], Steps]


@dataclass
class Check:
    """A check's variants, and the generators that look for them."""

    name: str
    summary: str
    applies: Callable[[Subject], bool] = lambda subject: subject.rows > 0
    variants: list[Variant] = field(default_factory=list)
    traits: Trait = Trait.NONE  # of all its variants
    _per_table: list[TableStep] = field(default_factory=list)
    _per_column: list[tuple[tuple[Kind, ...], ColumnStep]] = field(default_factory=list)

    def variant(
        self,
        name: str,
        severity: Severity = Severity.WARNING,
        *,
        meaning: str,
        method: str,
        fix: str,
        explained_by: tuple[str, ...] = (),
        retells: tuple[str, ...] = (),
        traits: Trait = Trait.NONE,
    ) -> Variant:
        """Declare a finding code. It is a warning unless another severity is given."""
        code, traits = f"{self.name}/{name}", self.traits | traits
        self.variants.append(
            Variant(code, severity, meaning, method, fix, explained_by, retells, traits)
        )
        return self.variants[-1]

    def once(self, step: TableStep) -> TableStep:
        self._per_table.append(step)
        return step

    def each(self, *kinds: Kind) -> Callable[[ColumnStep], ColumnStep]:
        """Run on each column of these kinds, or on each as it is stored."""

        def register(step: ColumnStep) -> ColumnStep:
            self._per_column.append((kinds, step))
            return step

        return register

    def tasks(self, subject: Subject) -> Iterator[Task]:
        for table_step in self._per_table:
            yield Task(self.name, None, table_step(subject))
        for kinds, step in self._per_column if subject.rows else ():
            for column in subject.table.of_kind(*kinds) if kinds else subject.table.fields:
                yield Task(self.name, column.name, step(subject, column))

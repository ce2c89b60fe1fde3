"""Two tables on one warehouse, brought to terms on which they can be compared."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlglot import exp

from pipelie_sql_dialects import sql
from pipelie_sql_dialects.canonical import NESTED, canonical_text
from pipelie_sql_dialects.names import closest
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column, Kind, Table

from .base import Asking, Query

Terms = tuple[Expr, Expr]  # the left side's and the right side's


class Match(NamedTuple):
    """A column of the left table, and its counterpart on the right."""

    left: Column
    right: Column

    @property
    def name(self) -> str:
        return self.left.name

    @property
    def kinds(self) -> set[Kind]:
        return {self.left.kind, self.right.kind}

    @property
    def texts(self) -> Terms:
        left, right = self
        return canonical_text(left, right), canonical_text(right, left)

    @property
    def is_native(self) -> bool:
        """Whether the warehouse's own comparison of the two is exact."""
        if self.kinds.isdisjoint((Kind.DECIMAL, *NESTED)):
            return len(self.kinds) == 1
        return self.left.type_name == self.right.type_name  # two scales may not fit in one type

    @property
    def terms(self) -> Terms:
        """Each side's value, in one type."""
        if self.kinds == {Kind.DECIMAL, Kind.FLOAT}:
            return self.left.number, self.right.number
        return (self.left.value, self.right.value) if self.is_native else self.texts

    @property
    def never_null(self) -> list[Terms]:
        """Terms for a hash join in which NULL equals NULL."""
        is_number = self.is_native and self.kinds <= {Kind.INTEGER, Kind.DECIMAL}
        left, right = self.terms if is_number else self.texts
        blank = 0 if is_number else ""
        return [
            (sql.call("COALESCE", left, blank), sql.call("COALESCE", right, blank)),
            (sql.is_null(self.left.ref), sql.is_null(self.right.ref)),
        ]


def namesakes(left: Table, right: Table) -> list[Match]:
    """The columns of both tables: by name or, where only one fits, by name in another case."""
    on_left, on_right = ({c.name: c for c in table.columns} for table in (left, right))
    matches = []
    for name, column in on_left.items():
        found = closest(name, on_right)
        if len(found) == 1 and closest(found[0], on_left) == [name]:
            matches.append(Match(column, on_right[found[0]]))
    return matches


def shared_key(left: Table, right: Table, names: Iterable[str]) -> list[Match]:
    return [Match(left.column(name, "--key"), right.column(name, "--key")) for name in names]


def joined(
    outputs: dict[str, Expr], left: Expr, right: Expr, keys: int, side: str | None = None
) -> exp.Select:
    """SELECT outputs FROM left AS _l JOIN right AS _r, on _k0, _k1, ..."""
    pairs = zip(term_columns(keys, "_l"), term_columns(keys, "_r"), strict=True)
    on = sql.all_of(*(exp.EQ(this=a, expression=b) for a, b in pairs))
    rows = sql.select(outputs, sql.subquery(left, "_l"))
    rows.set("joins", [exp.Join(this=sql.subquery(right, "_r"), on=on, side=side)])
    return rows


def labelled(rows: exp.Select, outputs: Iterable[tuple[str, Expr]]) -> exp.Select:
    """The same rows with these outputs, under names that come from the user's columns."""
    return rows.select(*(exp.alias_(value, sql.name(n)) for n, value in outputs), append=False)


def both(name: str) -> Terms:
    """An output of each side of `joined`."""
    return exp.column(name, "_l"), exp.column(name, "_r")


def differ(left: Expr, right: Expr) -> Expr:
    """NULL equals NULL, and NaN equals NaN."""
    return exp.NullSafeNEQ(this=sql.bracketed(left), expression=sql.bracketed(right))


def as_shown(table: Table) -> Table:
    """The table as a finding's SQL reads it."""
    return replace(table, relation=table.shown_relation or table.relation)


def stacked(left: Table, right: Table, terms: Sequence[Terms], **more: Terms) -> Expr:
    """The rows of both sides: the terms (_k0, ...), and 1 in l or in r."""
    sides = [
        table.select(
            sql.numbered("_k", (pair[side] for pair in terms))
            | {name: pair[side] for name, pair in more.items()}
            | {"l": sql.literal(1 - side), "r": sql.literal(side)}
        )
        for side, table in enumerate((left, right))
    ]
    return sql.union_all(sides)


def tallied(left: Table, right: Table, terms: Sequence[Terms]) -> exp.Select:
    """A row for each distinct value of the terms, with its rows on each side."""
    return regrouped(stacked(left, right, terms), term_columns(len(terms)))


def regrouped(tally: Expr, terms: Sequence[Expr], **more: Expr) -> exp.Select:
    """A coarser tally."""
    counts = {side: sql.cast(exp.Sum(this=exp.column(side)), "bigint") for side in "lr"}
    return sql.select(sql.numbered("_k", terms) | counts | more, tally, group_by=len(terms))


def term_columns(count: int, table: str | None = None) -> list[Expr]:
    return [exp.column(f"_k{position}", table) for position in range(count)]


def totals(select: exp.Select) -> Asking[dict[str, int]]:
    """The one row of a SELECT of counts, by name. NULL is 0."""
    (record,) = yield from Query(select)
    return {name: int(n or 0) for name, n in zip(select.named_selects, record, strict=True)}


def has_key_in(keys: exp.Select, terms: Sequence[Expr]) -> Expr:
    """True where the terms equal a row of `keys`, whose first outputs are _k0, _k1, ..."""
    # Inside EXISTS, an alias as short as _k0 could capture a user's column.
    renamed = sql.numbered("_pipelie_key", term_columns(len(terms)))
    equal = (
        sql.expression(":a = :b", a=exp.column(name, "_keys"), b=term)
        for name, term in zip(renamed, terms, strict=True)
    )
    source = sql.subquery(sql.select(renamed, keys), "_keys")
    return exp.Exists(this=sql.select({"_one": sql.literal(1)}, source, sql.all_of(*equal)))

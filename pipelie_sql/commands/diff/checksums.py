"""The queries of a diff across warehouses. Only counts and salted hashes leave."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sqlglot import exp

from pipelie_sql.measures.aggregates import Aggregate, rows_where
from pipelie_sql.measures.base import Query, nested
from pipelie_sql.measures.pairs import Match
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.canonical import canonical_hash
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column, Kind, Table

from .layout import Layout

PRIME = 2**31 - 1
CHECKSUM = 2**48
CELL = 2**32  # a cell's hash is compared with one other only, so it can be short


class Buckets(NamedTuple):
    """The rows whose position leaves one of these remainders."""

    modulus: int
    remainders: Sequence[int]

    def thinned(self, one_in: int) -> "Buckets":
        """A random part of each bucket, which holds the same keys on both sides."""
        return Buckets(self.modulus * one_in, self.remainders)


EVERYTHING = Buckets(1, (0,))


@dataclass(frozen=True)
class Checksums:
    """One side's queries."""

    layout: Layout
    side: int
    salt: str  # hexadecimal

    @property
    def table(self) -> Table:
        return self.layout.tables[self.side]

    @property
    def key(self) -> list[Column]:
        return [match[self.side] for match in self.layout.key]

    def buckets(self, within: Buckets, modulus: int) -> Query:
        """Each finer bucket's remainder, rows and checksum."""
        outputs = {
            "_bucket": _remainder(self._position, modulus),
            "_n": sql.count(),
            "_checksum": checksum(self.table, self._row),
        }
        return Query(self.table.select(outputs, self._is_in(within), group_by=1))

    def rows(self, within: Buckets, most: int) -> Query:
        """For each distinct row: the hash of its key if it has one, its own, and its copies."""
        hashes = {"_key": self._key if self.layout.key else sql.literal(0), "_row": self._row}
        rows = self.table.select(hashes, self._is_in(within))
        tally = nested(rows, "SELECT _key, _row, COUNT(*) AS _n GROUP BY _key, _row")
        return Query(tally.limit(most, copy=False))

    def cells(self, within: Buckets, most: int, keys: Sequence[int] = ()) -> Query:
        """The hashes of each row's key and cells. The key is mixed in, to hide equal cells."""
        cells = (_remainder(self._hash([*self.layout.key, m]), CELL) for m in self.layout.values)
        outputs = {"_key": self._key} | sql.numbered("_c", cells)
        chosen = sql.all_of(self._is_in(within), sql.one_of(self._key, keys) if keys else None)
        return Query(self.table.select(outputs, chosen).limit(most, copy=False))

    def sole_values(self) -> Query:
        """For each column, the hash of its value if all rows have the same one, NULL included."""
        sole = "CASE WHEN MIN(:h) = MAX(:h) THEN MIN(:h) END"
        hashes = sql.numbered("_c", (self._hash([match]) for match in self.layout.values))
        outputs = {name: sql.expression(sole, h=exp.column(name)) for name in hashes}
        return Query(sql.select(outputs, self.table.select(hashes)))

    def rows_holding(self, match: Match, value_hash: int) -> Aggregate:
        return rows_where(sql.one_of(self._hash([match]), [value_hash]))

    def _hash(self, matches: Sequence[Match]) -> Expr:
        pairs = [(match[self.side], match[1 - self.side]) for match in matches]
        return canonical_hash(pairs, self.salt)

    @cached_property
    def _row(self) -> Expr:
        return self._hash([*self.layout.key, *self.layout.values])

    @cached_property
    def _key(self) -> Expr:
        return self._hash(self.layout.key) if self.layout.key else self._row

    @cached_property
    def _position(self) -> Expr:
        """A hash of the key. Each pass needs every row's, so an integer's is arithmetic.

        That could be undone, so only a bucket's remainder of it ever leaves.
        """
        key = self.layout.key
        if len(key) != 1 or key[0].kinds != {Kind.INTEGER}:
            return self._key
        return sql.expression(
            "ABS((COALESCE(CAST(:id % :prime AS BIGINT), 0) * :times + :plus) % :prime)",
            id=key[0][self.side].value,
            times=2**30 + int(self.salt[:7], 16),
            plus=int(self.salt[-7:], 16),
            prime=PRIME,
        )

    def _is_in(self, buckets: Buckets) -> Expr | None:
        if len(buckets.remainders) == buckets.modulus:
            return None
        return sql.one_of(_remainder(self._position, buckets.modulus), buckets.remainders)


def checksum(table: Table, row_hash: Expr) -> Expr:
    """An aggregate of the rows' hashes that does not depend on their order."""
    total = exp.Sum(this=table.dialect.exact(row_hash))
    return sql.cast(_remainder(total, CHECKSUM), "bigint")


def _remainder(value: Expr, modulus: int) -> Expr:
    return sql.expression(":value % :modulus", value=value, modulus=modulus)

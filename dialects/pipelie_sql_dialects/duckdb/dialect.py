"""DuckDB's SQL."""

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

from sqlglot import exp

from .. import sql
from ..dialect import Dialect, re2, repeats_by_bitmap
from ..sql import Expr
from ..types import Column, Kind, Table

_MACHINE_INTEGERS = (
    *("tinyint", "smallint", "integer", "bigint"),
    *("utinyint", "usmallint", "uinteger", "ubigint"),
)
_TIMESTAMPS = ("timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns")


class DuckDBDialect(Dialect):
    name = "duckdb"
    materializes = True
    has_infinite_times = True
    single_precision = "float"
    kinds: ClassVar[Mapping[str, Kind]] = {
        **dict.fromkeys((*_MACHINE_INTEGERS, "hugeint", "uhugeint"), Kind.INTEGER),
        **dict.fromkeys(("float", "double"), Kind.FLOAT),
        **dict.fromkeys(("varchar", "enum"), Kind.TEXT),
        **dict.fromkeys(_TIMESTAMPS, Kind.TIMESTAMP),
        "timestamp with time zone": Kind.INSTANT,
        "decimal": Kind.DECIMAL,
        "boolean": Kind.BOOLEAN,
        "date": Kind.DATE,
        "uuid": Kind.UUID,
        "json": Kind.JSON,
        "variant": Kind.JSON,
        "struct": Kind.STRUCT,
    }

    def comparable(self, column: Column) -> Expr:
        if column.collated:
            return exp.Paren(this=exp.Collate(this=column.ref, expression=sql.name("binary")))
        is_plain = column.type_name == "VARCHAR" or column.kind not in (Kind.TEXT, Kind.JSON)
        return column.ref if is_plain else self.as_text(column)

    def epoch_seconds(self, value: Expr, column: Column) -> Expr:
        if column.kind is Kind.INSTANT:  # EPOCH of a zoned time goes through the slow calendar
            return sql.expression(":micros / 1e6", micros=sql.call("EPOCH_US", value))
        return sql.call("EPOCH", value)

    def holds_non_finite(self, array: Column) -> Expr | None:
        if not re.fullmatch(r"(FLOAT|DOUBLE)\[\d*\]", array.type_name):
            return None
        return sql.negated(sql.call("ISFINITE", sql.call("LIST_SUM", array.ref)))

    def matches(self, text: Expr, pattern: str) -> Expr:
        return sql.call("REGEXP_MATCHES", text, re2(pattern))

    def replace_all(self, text: Expr, pattern: str, replacement: str) -> Expr:
        return sql.call("REGEXP_REPLACE", text, re2(pattern), replacement, "g")

    def hash(self, values: Sequence[Expr]) -> Expr:
        return sql.call("HASH", *values)

    def one_in(self, values: Sequence[Expr], stride: Expr | int) -> Expr:
        return super().one_in(values, sql.cast(sql.literal(stride), "ubigint"))

    def pack(self, values: Sequence[Expr]) -> Expr:
        return sql.cast(sql.call("JSON_ARRAY", *values), "text")

    def stack(
        self, source: Expr, values: Sequence[Expr], index: str, value: str, keep: Sequence[str] = ()
    ) -> exp.Select:
        stacked = {
            index: sql.call("UNNEST", sql.call("RANGE", len(values))),
            value: sql.call("UNNEST", exp.Array(expressions=list(values))),
        }
        return sql.select({name: exp.column(name) for name in keep} | stacked, source)

    def sample(self, table: Table, columns: Sequence[Column], share: float) -> exp.Select:
        """By a hash of each row's position: TABLESAMPLE repeats on one thread only."""
        position = ("file_index", "file_row_number") if table.is_parquet else ("rowid",)
        is_query = table.is_view or table.relation.name.startswith("(")
        if is_query or any(table.find(name) for name in position):
            hashed = self.hash([column.value for column in table.columns])
        else:
            hashed = self.hash([exp.column(name) for name in position])
        cut = sql.cast(sql.literal(int(share * (2**64 - 2048))), "ubigint")
        return table.stored(columns, exp.LT(this=hashed, expression=cut))

    def repeats(self, table: Table, columns: Sequence[Column]) -> exp.Select:
        if len(columns) > 1 or columns[0].type_name.lower() not in _MACHINE_INTEGERS:
            hashed = table.select({"_k": self.hash([column.value for column in columns])})
            # Sorting hashes takes three quarters of the time of grouping them.
            is_alike = sql.expression("_k = LAG(_k) OVER (ORDER BY _k)")
            marked = sql.select({"_k": is_alike}, hashed)
            return sql.select({"_k": exp.column("_k")}, marked, exp.column("_k"))
        integer = columns[0].ref
        word = sql.expression(":id >> 5", id=integer)
        bit = sql.expression("CAST(1 AS BIGINT) << CAST(:id & 31 AS BIGINT)", id=integer)
        return repeats_by_bitmap(table, integer, word, bit)

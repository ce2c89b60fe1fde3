"""DuckDB's types, capabilities and SQL."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import unquote

from sqlglot import exp

from .. import sql
from ..dbt import DbtHook, Field, refuse
from ..dialect import Dialect, re2, repeats_by_bitmap
from ..embedded import FILES, file_url
from ..errors import PipelieError
from ..identity import Identity
from ..sql import Expr
from ..types import Column, Kind, Table

_MACHINE_INTEGERS = (
    *("tinyint", "smallint", "integer", "bigint"),
    *("utinyint", "usmallint", "uinteger", "ubigint"),
)
_FILE = "SELECT path FROM duckdb_databases() WHERE database_name = current_database()"
_TIMESTAMPS = ("timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns")


class DuckDBDialect(Dialect):
    name = "duckdb"
    is_embedded = True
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
    dbt_hook = DbtHook(
        [*map(str.upper, kinds)],
        # No catalog lists a column's collation, so all text may have one.
        "SELECT column_name, column_type, column_type = 'VARCHAR' FROM (DESCRIBE %(relation)s)",
        rolls_back=True,
        slow_trim=True,
        slow_to_plan=True,
        max_rows=100_000_000,
    )

    def identify(self, url: Any) -> Identity:
        if isinstance(url, str):
            path = database_path(url)
        elif not (path := url.cursor().execute(_FILE).fetchone()[0]):
            return Identity("duckdb:connection", ":memory:")
        if path in ("", ":memory:"):
            return Identity(FILES)
        return Identity(file_url(os.path.relpath(path)), file=Path(path))

    def profile_url(self, field: Field, project: Path) -> str:
        path = field("path")
        if path in ("", ":memory:"):
            raise PipelieError("dbt built in memory, so nothing is left to audit. Set `path`.")
        if path.startswith(("md:", "motherduck:")) or "://" in path:
            refuse("a remote DuckDB database")
        file = Path(path).expanduser()  # relative to where dbt ran, which is usually the project
        return file_url(file if file.exists() and not (project / file).exists() else project / file)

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

    def join_matches(self, rows: exp.Select, text: Expr, pattern: str) -> Expr:
        return sql.call("UNNEST", sql.call("REGEXP_EXTRACT_ALL", text, pattern))

    def json_document(self, column: Column) -> Expr:
        if column.kind is Kind.JSON:
            return sql.cast(column.ref, "json")
        return sql.expression("TRY_CAST(:text AS JSON)", text=column.ref)

    def json_member(self, document: Expr, key: str) -> Expr:
        return sql.call("JSON_EXTRACT", document, _pointer(key))

    def json_scalar(self, document: Expr, key: str) -> Expr:
        return sql.call("JSON_EXTRACT_STRING", document, _pointer(key))

    def json_keys(self, document: Expr) -> Expr:
        return self.json_text(sql.call("TO_JSON", sql.call("JSON_KEYS", document)))

    def decimal_text(self, column: Column) -> Expr:
        if column.kind is Kind.FLOAT:
            return super().decimal_text(column)
        digits, scale = column.type_name.removeprefix("DECIMAL").strip("()").split(",")
        if int(scale) == 0:
            return column.text
        text = column.text
        if int(digits) == int(scale):  # printed as .5
            text = self.replace_all(text, "^(-?)[.]", r"\10.")
        return sql.call("RTRIM", sql.call("RTRIM", text, "0"), ".")

    def date_text(self, column: Column) -> Expr:
        return sql.call("REPLACE", column.text, "(BC)", "BC")

    def timestamp_text(self, column: Column) -> Expr:
        text = column.text
        if column.kind is Kind.INSTANT:  # its own text is in the session's zone
            utc = sql.cast(sql.call("MAKE_TIMESTAMP", sql.call("EPOCH_US", column.ref)), "text")
            text = sql.when(sql.call("ISFINITE", column.ref), utc, text)
        era_last = self.replace_all(text, r" \(BC\)(.*)", r"\1 BC")
        return sql.when(sql.expression(":t < 0", t=column.number), era_last, text)

    def nested_text(self, column: Column) -> Expr:
        if column.type_name == "BLOB":
            return sql.call("LOWER", sql.call("HEX", column.ref))
        if column.kind is Kind.OTHER and not column.type_name.endswith(("]", ")")):
            return column.text
        return sql.cast(sql.call("JSON", sql.cast(column.ref, "json")), "text")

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


def database_path(url: str) -> str:
    path = re.sub(r"^\w+:///?", "", url)
    return path if Path(path).exists() else unquote(path)


def _pointer(key: str) -> str:
    return "/" + key.replace("~", "~0").replace("/", "~1")


DIALECT = DuckDBDialect()

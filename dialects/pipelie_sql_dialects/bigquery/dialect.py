"""BigQuery's types, capabilities and SQL."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar
from urllib.parse import urlsplit

from sqlglot import exp

from .. import sql
from ..dbt import DbtHook, Field, refuse, url_of
from ..dialect import Dialect, drop_fence, re2
from ..identity import Identity
from ..sql import Expr
from ..types import Column, Kind

_KIND = "kind"  # in a node's meta: the kind of the column whose value it is
_GROUPABLE = ("BYTES", "TIME")  # beyond the kinds that checks understand
_DATASET = "%(database)s.%(schema)s"


def _prefer_inputs(select: exp.Select) -> None:
    """In GROUP BY and HAVING, BigQuery alone takes a name for an output before an input."""
    source = select.args["from_"].this if select.args.get("from_") else None
    if not isinstance(source, exp.Subquery) or not source.alias:
        return
    outputs = {output.alias for output in select.expressions if isinstance(output, exp.Alias)}
    shadowed = outputs.intersection(source.named_selects)
    for clause in filter(None, map(select.args.get, ("group", "having"))):
        for column in clause.find_all(exp.Column):
            if column.name in shadowed and not column.table and column.parent_select is select:
                column.set("table", exp.to_identifier(source.alias))


def _partition_by_text(window: exp.Window) -> None:
    window.set("partition_by", list(map(_partition, window.args.get("partition_by") or ())))


def _alias_if_shadowed(table: exp.Table) -> None:
    """Without an alias, a column named like its table would mean the whole row."""
    columns = (column.name.casefold() for column in table.root().find_all(exp.Column))
    if table.db and table.name.casefold() in columns:
        table.set("alias", exp.TableAlias(this=exp.to_identifier(table.alias or "_t")))


class BigQueryDialect(Dialect):
    name = "bigquery"
    is_metered = True
    bills_by_column = True
    pseudo_columns = frozenset({"_PARTITIONTIME", "_PARTITIONDATE", "_FILE_NAME"})
    kinds: ClassVar[Mapping[str, Kind]] = {
        **dict.fromkeys(("numeric", "bignumeric"), Kind.DECIMAL),
        "string": Kind.TEXT,
        "int64": Kind.INTEGER,
        "float64": Kind.FLOAT,
        "bool": Kind.BOOLEAN,
        "date": Kind.DATE,
        "datetime": Kind.TIMESTAMP,
        "timestamp": Kind.INSTANT,
        "json": Kind.JSON,
        "struct": Kind.STRUCT,
    }
    dbt_hook = DbtHook(
        [*map(str.upper, kinds), *_GROUPABLE, "GEOGRAPHY"],
        "SELECT column_name, data_type, STRPOS(TO_JSON_STRING(c), 'und:ci') > 0 "
        f"FROM {_DATASET}.INFORMATION_SCHEMA.COLUMNS AS c "
        "WHERE table_name = %(table_text)s AND is_hidden = 'NO' ORDER BY ordinal_position",
        staging_tables=f"SELECT table_name FROM {_DATASET}.INFORMATION_SCHEMA.TABLES "
        "WHERE STARTS_WITH(table_name, %(table_text)s)",
        size=f"SELECT size_bytes FROM {_DATASET}.__TABLES__ WHERE table_id = %(table_text)s",
        max_bytes=10 * 2**30,
    )
    rewrites = (
        (exp.Select, drop_fence),
        (exp.Select, _prefer_inputs),
        (exp.Window, _partition_by_text),
        (exp.Table, _alias_if_shadowed),
    )

    def identify(self, url: str) -> Identity:
        """With no server: a table's name holds its project, which is unique."""
        at = urlsplit(url)
        return Identity(f"bigquery://{at.netloc}/{at.path.strip('/')}")

    def profile_url(self, field: Field, project: Path) -> str:
        if (method := field("method") or "oauth") not in ("oauth", "service-account"):
            refuse(f"the sign-in method {method}")
        if field("impersonate_service_account"):
            refuse("impersonate_service_account")
        if field("api_endpoint") and not os.environ.get("BIGQUERY_EMULATOR_HOST"):
            refuse("api_endpoint")
        key = field("keyfile") if method == "service-account" else ""
        payer = field("execution_project", "project", "database")
        return url_of("bigquery", [], payer, [], credentials_path=key, location=field("location"))

    def comparable(self, column: Column) -> Expr:
        value = column.ref.copy()
        if column.collated:
            value = sql.call("COLLATE", value, "")
        elif column.type_name == "GEOGRAPHY":
            value = sql.call("ST_ASTEXT", value)
        elif _is_compound(column):
            value = sql.when(column.is_filled, sql.call("TO_JSON_STRING", value))
        value.meta[_KIND] = column.kind.value
        return value

    def as_text(self, column: Column) -> Expr:
        if column.type_name == "BYTES":  # a cast fails on all but UTF-8
            return sql.call("TO_HEX", column.ref)
        return column.value if _is_compound(column) else super().as_text(column)

    def epoch_seconds(self, value: Expr, column: Column) -> Expr:
        if column.kind is not Kind.INSTANT:
            value = sql.call("TIMESTAMP", value, "UTC")  # a project can set another default
        return sql.expression(":micros / 1e6", micros=sql.call("UNIX_MICROS", value))

    def matches(self, text: Expr, pattern: str) -> Expr:
        return sql.call("REGEXP_CONTAINS", text, re2(pattern))

    def replace_all(self, text: Expr, pattern: str, replacement: str) -> Expr:
        return sql.call("REGEXP_REPLACE", text, re2(pattern), replacement)

    def join_matches(self, rows: exp.Select, text: Expr, pattern: str) -> Expr:
        found = sql.call("REGEXP_EXTRACT_ALL", text, pattern)
        alias = exp.TableAlias(columns=[exp.to_identifier("_match")])
        rows.append(
            "joins", exp.Join(this=exp.Unnest(expressions=[found], alias=alias), kind="CROSS")
        )
        return exp.column("_match")

    def json_document(self, column: Column) -> Expr:
        if column.kind is Kind.JSON:
            return column.ref
        # By default a number such as 67.174118, which no double holds exactly, is an error.
        rounding = exp.Kwarg(this=exp.var("wide_number_mode"), expression=sql.literal("round"))
        return exp.Dot(
            this=exp.var("SAFE"), expression=sql.call("PARSE_JSON", column.ref, rounding)
        )

    def json_member(self, document: Expr, key: str) -> Expr:
        return sql.call("JSON_QUERY", document, _path(key))

    def json_scalar(self, document: Expr, key: str) -> Expr:
        return sql.call("JSON_VALUE", document, _path(key))

    def json_text(self, document: Expr) -> Expr:
        return sql.call("TO_JSON_STRING", document)

    def json_keys(self, document: Expr) -> Expr:
        """JSON_KEYS puts quotes of its own around a key with special characters."""
        listed = sql.expression(
            "NULLIF(:k, 'null')", k=self.json_text(sql.call("JSON_KEYS", document, 1))
        )
        return sql.call("REPLACE", listed, '\\"', "")

    def timestamp_text(self, column: Column) -> Expr:
        utc = sql.call("DATETIME", column.ref, "UTC") if column.kind is Kind.INSTANT else column.ref
        return self.short_fraction(sql.cast(utc, "text"))

    def md5(self, text: Expr) -> Expr:
        return sql.call("TO_HEX", super().md5(text))

    def joined(self, separator: str, texts: Sequence[Expr]) -> Expr:
        return sql.call("ARRAY_TO_STRING", exp.Array(expressions=list(texts)), separator)

    def exact(self, number: Expr) -> Expr:
        return sql.cast(number, "bigdecimal")

    def checksum_term(self, columns: Sequence[Column]) -> Expr:
        """A sum of INT64 would overflow."""
        return sql.cast(super().checksum_term(columns), "decimal")

    def hash(self, values: Sequence[Expr]) -> Expr:
        # Fields are named by position, or the columns' names would be hashed too.
        fields = [
            exp.PropertyEQ(this=exp.to_identifier(name), expression=_one_zero(value))
            for name, value in sql.numbered("_", values).items()
        ]
        row = sql.call("TO_JSON_STRING", exp.Struct(expressions=fields))
        return sql.call("FARM_FINGERPRINT", row)

    def pack(self, values: Sequence[Expr]) -> Expr:
        return sql.call("TO_JSON_STRING", sql.call("JSON_ARRAY", *values))


def _is_compound(column: Column) -> bool:
    is_other = column.kind in (Kind.JSON, Kind.STRUCT, Kind.OTHER)
    return is_other and column.type_name not in _GROUPABLE


def _one_zero(value: Expr) -> Expr:
    """Adding 0 turns -0.0 into 0.0, which it equals but is not spelt like."""
    is_float = value.meta.get(_KIND) == Kind.FLOAT.value
    return exp.Add(this=value, expression=sql.literal(0)) if is_float else value


def _partition(term: Expr) -> Expr:
    """BigQuery refuses to partition by a float, so whatever may be one goes by its text."""
    may_be_float = term.meta.get(_KIND, Kind.FLOAT.value) == Kind.FLOAT.value
    return sql.call("TO_JSON_STRING", _one_zero(term)) if may_be_float else term


def _path(key: str) -> str:
    return f"$.{json.dumps(key, ensure_ascii=False)}"


DIALECT = BigQueryDialect()

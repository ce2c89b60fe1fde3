"""Snowflake's types, capabilities and SQL. Time formats are named, since a session can set them."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from sqlglot import exp

from .. import sql
from ..dbt import DbtHook, Field, refuse, url_of
from ..dialect import Dialect, drop_fence
from ..identity import Identity
from ..sql import Expr
from ..types import Column, Kind
from . import urls

# Words that Snowflake reserves, or reads as a keyword in places, and that could pass for an alias.
_RESERVED = frozenset(
    {
        *("ACCOUNT", "CHECK", "COLUMN", "CONNECT", "CONNECTION", "CURRENT", "DATABASE"),
        *("FOLLOWING", "FULL", "GROUP", "INCREMENT", "ISSUE", "LEFT", "MINUS", "OF", "ORDER"),
        *("ORGANIZATION", "REGEXP", "RIGHT", "ROW", "ROWS", "SAMPLE", "SCHEMA", "SET", "SOME"),
        *("START", "TABLE", "TOP", "TRIGGER", "UNIQUE", "VALUES", "VIEW", "WINDOW"),
    }
)
_FENCE, _MARK = "␞", "␟"  # the symbols for two control characters


def _quote_if_reserved(name: exp.Identifier) -> None:
    if not name.quoted and name.name.upper() in _RESERVED:
        name.replace(sql.name(name.name.upper()))


def _divide_as_doubles(division: exp.Div) -> None:
    """Snowflake rounds a quotient of integers to 6 decimals. A user's own stays as written."""
    if isinstance(division.this, exp.Cast) and division.this.is_type("double"):
        return
    is_on_rows = any(column.this.args.get("quoted") for column in division.find_all(exp.Column))
    if not is_on_rows or division.find(exp.AggFunc):
        division.set("this", sql.cast(division.this, "double"))


def _without_zone(to: exp.DataType) -> None:
    """A session can redefine TIMESTAMP."""
    if to.this is exp.DType.TIMESTAMP:
        to.set("this", exp.DType.TIMESTAMPNTZ)


class SnowflakeDialect(Dialect):
    name = "snowflake"
    is_metered = True
    reads_hex = False
    upper_cases_names = True
    kinds: ClassVar[Mapping[str, Kind]] = {
        **dict.fromkeys(("number", "decfloat"), Kind.DECIMAL),
        **dict.fromkeys(("timestamp_ltz", "timestamp_tz"), Kind.INSTANT),
        **dict.fromkeys(("variant", "object", "map"), Kind.JSON),
        "varchar": Kind.TEXT,
        "float": Kind.FLOAT,
        "boolean": Kind.BOOLEAN,
        "date": Kind.DATE,
        "timestamp_ntz": Kind.TIMESTAMP,
        "uuid": Kind.UUID,
    }
    dbt_hook = DbtHook(
        [*map(str.upper, kinds), "ARRAY", "GEOGRAPHY", "GEOMETRY", "VECTOR"],
        "DESCRIBE TABLE %(relation)s",  # a collation is part of the type
        persists_docs=False,  # they are only comments, and their SQL differs by kind of table
        max_rows=100_000_000,
    )
    rewrites = (
        (exp.Identifier, _quote_if_reserved),
        (exp.Select, drop_fence),
        (exp.Div, _divide_as_doubles),
        (exp.DataType, _without_zone),
    )

    def identify(self, url: str) -> Identity:
        return urls.identify(url)

    def profile_url(self, field: Field, project: Path) -> str:
        if field("oauth_client_id"):
            refuse("an OAuth refresh token")
        if field("private_key").startswith("-"):
            refuse("a private_key in PEM form")
        names = ("warehouse", "role", "authenticator", "token", "private_key")
        return url_of(
            "snowflake",
            [field("user"), field("password", "pass")],
            field("account"),
            [field("database")],
            **{name: field(name) for name in (*names, "host", "port", "protocol")},
            private_key_file=os.path.expanduser(field("private_key_path")),  # noqa: PTH111
            private_key_file_pwd=field("private_key_passphrase"),
        )

    def kind_of(self, type_name: str) -> Kind:
        is_whole = re.fullmatch(r"NUMBER\(\d+, ?0\)", type_name)
        return Kind.INTEGER if is_whole else super().kind_of(type_name)

    def comparable(self, column: Column) -> Expr:
        if column.collated:
            return sql.call("COLLATE", column.ref, "")
        if column.type_name in ("GEOGRAPHY", "GEOMETRY"):
            return sql.call("ST_ASWKT", column.ref)
        if column.type_name.startswith("VECTOR"):
            return sql.call("TO_JSON", sql.cast(column.ref, "array"))
        if column.kind is Kind.JSON or column.type_name.startswith("ARRAY"):
            return sql.call("TO_JSON", sql.cast(column.ref, "variant"))
        return column.ref

    def as_text(self, column: Column) -> Expr:
        return sql.cast(column.value, "text")

    def epoch_seconds(self, value: Expr, column: Column) -> Expr:
        if column.kind is Kind.DATE:
            value = sql.cast(value, "timestampntz")
        micros = sql.call("DATE_PART", exp.var("EPOCH_MICROSECOND"), value)
        return sql.expression("CAST(:micros AS DOUBLE) / 1e6", micros=micros)

    def try_cast(self, text: Expr, to: str, valid: str) -> Expr:
        if to == "timestamp":  # the stand-in drops the TRY of this one type
            text = sql.when(self.matches(text, valid), text)
        return super().try_cast(text, to, valid)

    def matches(self, text: Expr, pattern: str) -> Expr:
        """REGEXP_LIKE matches the whole text, and `s` lets a dot match a line break."""
        return sql.call("REGEXP_LIKE", text, f".*({_posix(pattern)}).*", "s")

    def replace_all(self, text: Expr, pattern: str, replacement: str) -> Expr:
        return sql.call("REGEXP_REPLACE", text, _posix(pattern), replacement)

    def trim(self, text: Expr, characters: str) -> Expr:
        # The cast changes nothing, but without it the stand-in trims spaces only.
        return super().trim(sql.cast(text, "text"), characters)

    def join_matches(self, rows: exp.Select, text: Expr, pattern: str) -> Expr:
        """Each match is marked and fenced in, and the text is split at the fences."""
        unfenced = sql.call("TRANSLATE", text, _FENCE + _MARK, "??")
        fenced = sql.call("REGEXP_REPLACE", unfenced, f"({pattern})", f"{_FENCE}{_MARK}\\1{_FENCE}")
        pieces = exp.Kwarg(this=exp.var("INPUT"), expression=sql.call("SPLIT", fenced, _FENCE))
        alias = exp.TableAlias(this=exp.to_identifier("_piece"))
        rows.append(
            "joins", exp.Join(this=exp.Lateral(this=sql.call("FLATTEN", pieces), alias=alias))
        )
        piece = sql.cast(exp.column("value", "_piece"), "text")
        rows.where(sql.call("STARTSWITH", piece, _MARK), copy=False)
        return sql.call("SUBSTR", piece, 2)

    def json_document(self, column: Column) -> Expr:
        if column.kind is Kind.JSON:
            return sql.cast(column.ref, "variant")
        return sql.call("TRY_PARSE_JSON", column.ref)

    def json_member(self, document: Expr, key: str) -> Expr:
        return sql.call("GET", document, key)

    def json_scalar(self, document: Expr, key: str) -> Expr:
        path = json.dumps(key, ensure_ascii=False)
        return sql.cast(sql.call("GET_PATH", document, path), "text")

    def json_text(self, document: Expr) -> Expr:
        return sql.call("TO_JSON", document)

    def json_keys(self, document: Expr) -> Expr:
        return self.json_text(sql.call("OBJECT_KEYS", sql.cast(document, "object")))

    def date_text(self, column: Column) -> Expr:
        return sql.call("TO_CHAR", sql.cast(column.ref, "date"), "YYYY-MM-DD")

    def timestamp_text(self, column: Column) -> Expr:
        is_zoned = column.kind is Kind.INSTANT
        utc = sql.call("CONVERT_TIMEZONE", "UTC", column.ref) if is_zoned else column.ref
        clock = sql.cast(utc, "timestampntz")
        return self.short_fraction(sql.call("TO_CHAR", clock, "YYYY-MM-DD HH24:MI:SS.FF9"))

    def nested_text(self, column: Column) -> Expr:
        is_bytes = column.type_name.startswith("BINARY")
        return sql.call("HEX_ENCODE", column.ref, 0) if is_bytes else column.text

    def checksum_term(self, columns: Sequence[Column]) -> Expr:
        """Short enough that a small table's sum is exact even as a double."""
        term = super().checksum_term(columns)
        return sql.expression(":hash % 1000000000039", hash=term)

    def hash(self, values: Sequence[Expr]) -> Expr:
        return sql.call("HASH", *values)

    def pack(self, values: Sequence[Expr]) -> Expr:
        # A SQL NULL in an array would be printed as `undefined`.
        null = sql.call("PARSE_JSON", "null")
        members = (sql.call("COALESCE", sql.call("TO_VARIANT", value), null) for value in values)
        return sql.cast(sql.call("TO_JSON", sql.call("ARRAY_CONSTRUCT", *members)), "text")


def _posix(pattern: str) -> str:
    """POSIX has no escape for a code point, so the character itself stands there."""
    return re.sub(r"\\u([0-9A-Fa-f]{4})", lambda match: chr(int(match[1], 16)), pattern)


DIALECT = SnowflakeDialect()

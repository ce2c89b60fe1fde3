"""Snowflake's SQL."""

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

from sqlglot import exp

from .. import sql
from ..dialect import Dialect, drop_fence, stack_by_unpivot
from ..sql import Expr
from ..types import Column, Kind

# Words that Snowflake reserves, or reads as a keyword in places, and that could pass for an alias.
_RESERVED = frozenset(
    {
        *("ACCOUNT", "CHECK", "COLUMN", "CONNECT", "CONNECTION", "CURRENT", "DATABASE"),
        *("FOLLOWING", "FULL", "GROUP", "INCREMENT", "ISSUE", "LEFT", "MINUS", "OF", "ORDER"),
        *("ORGANIZATION", "REGEXP", "RIGHT", "ROW", "ROWS", "SAMPLE", "SCHEMA", "SET", "SOME"),
        *("START", "TABLE", "TOP", "TRIGGER", "UNIQUE", "VALUES", "VIEW", "WINDOW"),
    }
)


class SnowflakeDialect(Dialect):
    name = "snowflake"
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

    def kind_of(self, type_name: str) -> Kind:
        is_whole = re.fullmatch(r"NUMBER\(\d+, ?0\)", type_name)
        return Kind.INTEGER if is_whole else super().kind_of(type_name)

    def adapted(self, tree: Expr) -> Expr:
        for node in list(tree.walk()):
            if isinstance(node, exp.Identifier):
                if not node.quoted and node.name.upper() in _RESERVED:
                    node.replace(sql.name(node.name.upper()))
            elif isinstance(node, exp.Select):
                drop_fence(node)
            elif isinstance(node, exp.Div) and _may_divide_counts(node):
                node.set("this", sql.cast(node.this, "double"))
            elif isinstance(node, exp.DataType) and node.this is exp.DType.TIMESTAMP:
                node.set("this", exp.DType.TIMESTAMPNTZ)  # a session can redefine TIMESTAMP
        return tree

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

    def hash(self, values: Sequence[Expr]) -> Expr:
        return sql.call("HASH", *values)

    def pack(self, values: Sequence[Expr]) -> Expr:
        # A SQL NULL in an array would be printed as `undefined`.
        null = sql.call("PARSE_JSON", "null")
        members = (sql.call("COALESCE", sql.call("TO_VARIANT", value), null) for value in values)
        return sql.cast(sql.call("TO_JSON", sql.call("ARRAY_CONSTRUCT", *members)), "text")

    def stack(
        self, source: Expr, values: Sequence[Expr], index: str, value: str, keep: Sequence[str] = ()
    ) -> exp.Select:
        return stack_by_unpivot(source, values, index, value, keep)


def _may_divide_counts(division: exp.Div) -> bool:
    """Snowflake rounds a quotient of integers to 6 decimals. A user's own stays as written."""
    if isinstance(division.this, exp.Cast) and division.this.is_type("double"):
        return False
    is_on_rows = any(column.this.args.get("quoted") for column in division.find_all(exp.Column))
    return not is_on_rows or bool(division.find(exp.AggFunc))


def _posix(pattern: str) -> str:
    """POSIX has no escape for a code point, so the character itself stands there."""
    return re.sub(r"\\u([0-9A-Fa-f]{4})", lambda match: chr(int(match[1], 16)), pattern)

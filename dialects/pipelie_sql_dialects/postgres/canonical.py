"""Canonical text and hashes in Postgres's SQL."""

from collections.abc import Sequence

from .. import sql
from ..canonical import HEX_DIGITS, NESTED, Canonical
from ..sql import Expr
from ..types import Column, Kind

_WIDEST_ROW = 1600  # fields; a ROW stops at 1,664
_SPACE_OUTSIDE_STRINGS = r'("(?:[^"\\]|\\.)*")|\s+'


class PostgresCanonical(Canonical):
    def decimal(self, column: Column) -> Expr:
        if column.kind is Kind.FLOAT:
            return column.text
        return sql.cast(sql.call("TRIM_SCALE", column.value), "text")

    def date(self, column: Column) -> Expr:
        return _in_iso(column.ref)

    def timestamp(self, column: Column) -> Expr:
        is_zoned = column.kind is Kind.INSTANT
        return _in_iso(sql.call("TIMEZONE", "UTC", column.ref) if is_zoned else column.ref)

    def nested(self, column: Column) -> Expr:
        if column.type_name == "bytea":
            return sql.call("ENCODE", column.ref, "hex")
        if column.kind is Kind.OTHER and not column.type_name.endswith("]"):
            return column.text
        json = sql.cast(sql.call("TO_JSON", column.ref), "text")
        return self.dialect.replace_all(json, _SPACE_OUTSIDE_STRINGS, r"\1")

    def md5(self, text: Expr) -> Expr:
        return super().md5(sql.call("CONVERT_TO", text, "UTF8"))

    def from_hex(self, digest: Expr) -> Expr:
        template = f"CAST(CAST('x' || :digest AS BIT({4 * HEX_DIGITS})) AS BIGINT)"
        return sql.expression(template, digest=digest)

    def hash(self, pairs: Sequence[tuple[Column, Column]], salt: str) -> Expr:
        """Against another Postgres, its own hashes spare the printing of each value."""
        if any(other.dialect.name != self.dialect.name for _, other in pairs):
            return super().hash(pairs, salt)
        seed = int(salt, 16) % 2**62
        texts = [self.text(*pair) for pair in pairs if _goes_as_text(*pair)]
        others = [term for pair in pairs if not _goes_as_text(*pair) for term in _hashable(pair[0])]
        as_stored, as_utf8 = (
            _record_hash([*others, *spelt], seed)
            for spelt in (texts, [sql.call("CONVERT_TO", text, "UTF8") for text in texts])
        )
        is_utf8 = sql.one_of(sql.call("GETDATABASEENCODING"), ["UTF8"])
        summed = sql.when(is_utf8, as_stored, as_utf8) if texts else as_stored
        # A record's hash is linear in its fields, so values swapped between rows would cancel.
        mixed = sql.call("HASHTEXTEXTENDED", sql.cast(summed, "text"), seed)
        return sql.expression(":h & :mask", h=mixed, mask=2**60 - 1)


def _record_hash(fields: Sequence[Expr], seed: int) -> Expr:
    if len(fields) > _WIDEST_ROW:
        starts = range(0, len(fields), _WIDEST_ROW)
        parts = (_record_hash(fields[at : at + _WIDEST_ROW], seed) for at in starts)
        fields = [sql.cast(part, "text") for part in parts]
    return sql.call("HASH_RECORD_EXTENDED", sql.call("ROW", *fields), seed)


def _in_iso(time: Expr) -> Expr:
    """A cast follows the session's DateStyle. JSON never does, but is slower."""
    is_iso = sql.expression(
        "(SELECT :style LIKE 'ISO%')", style=sql.call("CURRENT_SETTING", "DateStyle")
    )
    by_json = sql.call("TRANSLATE", sql.cast(sql.call("TO_JSON", time), "text"), 'T"', " ")
    return sql.when(is_iso, sql.cast(time, "text"), by_json)


def _goes_as_text(column: Column, other: Column) -> bool:
    return column.type_name != other.type_name or column.kind in (Kind.TEXT, *NESTED)


def _hashable(column: Column) -> list[Expr]:
    """Postgres hashes a numeric without its sign, and folds 64-bit integers to 32 bits."""
    value = column.value
    if column.kind is Kind.DECIMAL:
        return [value, sql.expression(":x < 0", x=value), sql.expression(":x = 'NaN'", x=value)]
    if column.type_name == "bigint":
        return [value, sql.expression(":x >> 32", x=value)]
    if column.kind in (Kind.TIMESTAMP, Kind.INSTANT):
        return [value, column.number]
    return [value]


CANONICAL = PostgresCanonical

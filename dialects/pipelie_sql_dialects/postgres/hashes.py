"""Postgres's own hashes of rows, mended where different rows would get the same one."""

from collections.abc import Sequence

from .. import sql
from ..canonical import NESTED, canonical_text
from ..sql import Expr
from ..types import Column, Kind

_WIDEST_ROW = 1600  # fields; a ROW stops at 1,664
_CHECKSUM_PIECE = 500  # fields; stored checksums depend on it


def of_record(fields: Sequence[Expr], seed: int = 0) -> Expr:
    return sql.call("HASH_RECORD_EXTENDED", sql.call("ROW", *fields), seed)


def summable_row(columns: Sequence[Column]) -> Expr:
    """A hash that keeps a numeric's sign, and whose sum notices values swapped among rows."""
    values = [column.text if column.kind is Kind.JSON else column.value for column in columns]
    values += [c.value < sql.literal(0) for c in columns if c.kind is Kind.DECIMAL]
    starts = range(0, len(values), _CHECKSUM_PIECE)
    pieces = [of_record(values[at : at + _CHECKSUM_PIECE]) for at in starts]
    return sql.call("HASHINT8EXTENDED", pieces[0] if len(pieces) == 1 else of_record(pieces), 0)


def comparable_row(pairs: Sequence[tuple[Column, Column]], salt: str) -> Expr:
    """A hash to compare with another Postgres's. It spares the printing of each value."""
    seed = int(salt, 16) % 2**62
    texts = [canonical_text(*pair) for pair in pairs if _goes_as_text(*pair)]
    others = [term for pair in pairs if not _goes_as_text(*pair) for term in _hashable(pair[0])]
    as_stored, as_utf8 = (
        _of_wide_record([*others, *spelt], seed)
        for spelt in (texts, [sql.call("CONVERT_TO", text, "UTF8") for text in texts])
    )
    is_utf8 = sql.one_of(sql.call("GETDATABASEENCODING"), ["UTF8"])
    summed = sql.when(is_utf8, as_stored, as_utf8) if texts else as_stored
    # A record's hash is linear in its fields, so values swapped between rows would cancel.
    mixed = sql.call("HASHTEXTEXTENDED", sql.cast(summed, "text"), seed)
    return sql.expression(":h & :mask", h=mixed, mask=2**60 - 1)


def _of_wide_record(fields: Sequence[Expr], seed: int) -> Expr:
    if len(fields) > _WIDEST_ROW:
        starts = range(0, len(fields), _WIDEST_ROW)
        parts = (_of_wide_record(fields[at : at + _WIDEST_ROW], seed) for at in starts)
        fields = [sql.cast(part, "text") for part in parts]
    return of_record(fields, seed)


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

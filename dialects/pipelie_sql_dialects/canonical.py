"""One spelling for each value, and salted hashes of it, that all warehouses agree on."""

from collections.abc import Sequence

from . import sql
from .dialect import LARGEST_DOUBLE, Dialect
from .sql import Expr
from .types import NUMBERS, TIMES, Column, Kind

DECIMAL_DIGITS = 18  # of a digest: as many as fit a signed 64-bit integer
NESTED = (Kind.JSON, Kind.STRUCT, Kind.OTHER)
_BYTES = frozenset({"blob", "bytea", "bytes", "binary"})

# Engines print doubles differently, but all divide by a power of two exactly. The 0.37 keeps
# the step from one exponent to the next away from round values, where logarithms may disagree.
_EXPONENT = "GREATEST(FLOOR(LN(ABS(:x)) * 1.4426950408889634e0 - 0.37e0), -1022)"
_DOUBLE = """
CASE WHEN ABS(:x) < 9e18 AND :x = FLOOR(:x) THEN CAST(CAST(:x AS BIGINT) AS TEXT)
  WHEN CASE WHEN ABS(:x) < 1e9 THEN FLOOR(:x * 1e6 + 0.5e0) / 1e6 = :x END THEN
    CAST(CAST(FLOOR(:x * 1e6 + 0.5e0) AS BIGINT) AS TEXT) || 'u'
  WHEN :is_finite THEN
    CAST(CAST(:x / POWER(:two, :e) * 4503599627370496e0 AS BIGINT) AS TEXT)
    || 'p' || CAST(CAST(:e AS BIGINT) AS TEXT)
  WHEN :x = :infinity THEN 'Infinity' WHEN :x < -:largest THEN '-Infinity'
  WHEN NOT :x IS NULL THEN 'NaN' END
"""


def canonical_text(column: Column, other: Column) -> Expr:
    """The column as text that equals that of `other` exactly where their values are equal."""
    dialect, kinds = column.dialect, {column.kind, other.kind}
    if kinds == {Kind.DECIMAL, Kind.FLOAT} or (column.kind is Kind.FLOAT and kinds <= NUMBERS):
        return _double_text(dialect, column.number)
    if column.kind is Kind.BOOLEAN:
        yes, no = ("1", "0") if other.kind in NUMBERS else ("true", "false")
        template = "CASE WHEN :x THEN :yes WHEN NOT :x THEN :no END"
        return sql.expression(template, x=column.ref, yes=yes, no=no)
    if column.kind in (Kind.DECIMAL, Kind.FLOAT):
        return dialect.decimal_text(column)
    if column.kind is Kind.DATE:
        midnight = sql.expression(":day || ' 00:00:00'", day=dialect.date_text(column))
        return midnight if other.kind in TIMES - {Kind.DATE} else dialect.date_text(column)
    if column.kind in TIMES:
        return dialect.timestamp_text(column)
    if column.kind in NESTED and other.kind is not Kind.TEXT and not _alike(column, other):
        return dialect.nested_text(column)
    return column.text


def _double_text(dialect: Dialect, value: Expr) -> Expr:
    """The double as an integer, as millionths or, at more cost, as mantissa and exponent."""
    return sql.expression(
        _DOUBLE,
        x=value,
        e=sql.expression(_EXPONENT, x=value),
        two=sql.cast(sql.literal(2), "double"),
        is_finite=dialect.is_finite(value),
        infinity=sql.cast(sql.literal("inf"), "double"),
        largest=LARGEST_DOUBLE,
    )


def canonical_hash(pairs: Sequence[tuple[Column, Column]], salt: str) -> Expr:
    """A hash of the first column in each pair, equal to the other side's where the values are.

    Between free texts, the separator and the mark for NULL come from the hexadecimal salt,
    so that no value can imitate them.
    """
    dialect, theirs = (column.dialect for column in pairs[0])
    if dialect.name == theirs.name and (native := dialect.native_hash(pairs, salt)):
        return native
    plain, free = [sql.literal(salt)], []
    for column, other in pairs:
        text = canonical_text(column, other)
        if {column.kind, other.kind}.isdisjoint((Kind.TEXT, *NESTED)):
            plain.append(sql.call("COALESCE", text, ""))
        else:
            free.append(sql.call("COALESCE", text, f"~{salt[:6]}"))
    digest = dialect.md5(dialect.joined(f"|{salt[-5:]}", [dialect.joined(",", plain), *free]))
    if dialect.reads_hex and theirs.reads_hex:
        return dialect.from_hex(digest)
    digits = sql.call("SUBSTR", digest, 1, DECIMAL_DIGITS)
    return sql.cast(dialect.translate(digits, "abcdef", "012345"), "bigint")


def _alike(column: Column, other: Column) -> bool:
    return column.dialect.name == other.dialect.name and column.type_name == other.type_name


def is_spelt_alike(column: Column, other: Column) -> bool:
    """Whether different text proves different values. Engines order a JSON object's keys apart."""
    kinds = {column.kind, other.kind}
    is_bytes = {c.type_name.lower().partition("(")[0] for c in (column, other)} <= _BYTES
    return kinds.isdisjoint(NESTED) or is_bytes or _alike(column, other)

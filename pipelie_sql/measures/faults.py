"""Exact counts of the rows that a predicate picks."""

from collections.abc import Iterable, Sequence

from sqlglot import exp

from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import NUMBERS, Column, Kind, Table

from .aggregates import RowsByValue, rows_where
from .base import Asking, Measure, Query, nested
from .numbers import Numbers
from .text import Text

REPEATS = 10  # rows per value, from which grouping first is cheaper than matching each row
EXACT = 2**24  # every numeric type holds the whole numbers below it exactly
WIDEST_KEY = 200  # past this, columns are compared as one text, to stay within engines' limits


def rows_at_fault(table: Table, predicate: Expr) -> Asking[int]:
    """How many rows the predicate picks. It may hold window functions."""
    if not predicate.find(exp.Window):
        return int((yield from rows_where(predicate)))
    flagged = table.select({"_at_fault": predicate})
    records = yield from Query(nested(flagged, "SELECT COUNT(*) AS n WHERE _at_fault"))
    return int(records[0][0])


def text_rows(column: Column, text: Text, predicate: Expr) -> Measure[int]:
    """The cheaper way to count the rows that match a pattern."""
    is_repetitive = text.distinct * REPEATS < text.filled
    return RowsByValue(column, predicate) if is_repetitive else rows_where(predicate)


def equals_any(column: Column, values: Iterable[float]) -> Expr:
    """The column holds one of these values, which are as `Column.number` gives them."""
    values = sorted(values)
    is_plain = column.kind in NUMBERS and all(v.is_integer() and abs(v) < EXACT for v in values)
    if is_plain:
        return sql.one_of(column.value, map(int, values))
    return sql.one_of(column.number, values)


def holds_sentinel(column: Column, values: Sequence[float], numbers: Numbers) -> Expr:
    """`equals_any`, but a negative stand-in that left the warehouse rounded is a range."""
    is_signed = numbers.without(values).negative
    rounded = [v for v in values if v < 0 and numbers.is_rounded(v) and not is_signed]
    near = ":x BETWEEN :v AND 0.9 * :v"  # rounding keeps at least two digits
    ranges = (sql.expression(near, x=column.number, v=v) for v in rounded)
    return sql.any_of(equals_any(column, values), *ranges)


def identity(columns: Sequence[Column]) -> list[Expr]:
    """Terms on which two rows agree exactly when they agree on these columns, NULLs included."""
    if len(columns) <= WIDEST_KEY:
        return [column.value for column in columns]
    return [columns[0].dialect.pack([column.text for column in columns])]


def is_copy(columns: Sequence[Column], order: Sequence[Column] = ()) -> Expr:
    """True for each row after the first that has the same values in these columns."""
    terms = identity(columns)
    place = sql.over(exp.RowNumber(), terms, [column.value for column in order] or terms[:1])
    return exp.GT(this=place, expression=sql.literal(1))


def repeat_signs(table: Table, columns: Sequence[Column]) -> Query:
    """A cheap screen, whose one value is 0 only if no two rows agree on these columns."""
    return Query(nested(table.dialect.repeats(table, columns), "SELECT COUNT(*) AS n"))


def may_repeat(table: Table, columns: Sequence[Column]) -> Expr:
    """True for all rows that agree with another on these columns, and for very few others."""
    hashed = table.dialect.hash([column.value for column in columns])
    repeated = table.select({"_h": hashed}, group_by=1).having("COUNT(*) > 1", copy=False)
    return exp.In(this=hashed, query=exp.Subquery(this=repeated))


def surplus(table: Table, columns: Sequence[Column]) -> Query:
    """Its one value is the exact number of rows for which `is_copy` holds."""
    terms = identity(columns)
    if len(columns) == 1 and columns[0].kind is Kind.INTEGER:  # cheaper than grouping
        extra = "COUNT(*) - COUNT(DISTINCT :k) - CASE WHEN COUNT(:k) < COUNT(*) THEN 1 ELSE 0 END"
        return Query(table.select({"n": sql.expression(extra, k=terms[0])}))
    groups = table.select(sql.numbered("_k", terms) | {"_n": sql.count()}, group_by=len(terms))
    return Query(nested(groups, "SELECT COALESCE(SUM(_n - 1), 0) AS n"))


def count_copies(table: Table, columns: Sequence[Column]) -> Asking[int]:
    """The `surplus` rows, counted only where neither the key nor the screen rules them out."""
    if table.key_is_enforced and {*table.primary_key} <= {column.name for column in columns}:
        return 0
    ((signs,),) = yield from repeat_signs(table, columns)
    return int((yield from surplus(table, columns))[0][0]) if signs else 0

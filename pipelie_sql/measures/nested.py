"""Numbers inside arrays, maps and JSON. They are found in the value's text, at any depth."""

import re
from typing import NamedTuple

from sqlglot import exp

from pipelie_sql_dialects import sql
from pipelie_sql_dialects.types import NUMBERS, Column, Kind

from .base import Asking, Query, Scope, nested

GLANCED_ROWS = 2000  # writing out an embedding as text is slow
FEWEST_SENTINELS = 3  # one or two may be real values
OVER_NEIGHBOURS = 2  # times the rows of the numbers beside it, or it lies in the normal range
NOT_FINITE = '-?(nan|inf)|"?-?(NaN|Infinity)"?'  # BigQuery quotes them
# Each marker's pattern, and its neighbours'. A positive one could be an id or a price.
_MARKERS = {
    **{
        f"-{nines}": (f"-{nines}([.](0+|9+))?", f"-{nines[1:]}[0-8]([.][0-9]+)?")
        for nines in ("999", "9999", "99999", "999999")
    },
    "3.4e38": ("-?3[.]4[0-9]*[eE][+]?38", "-?[0-9.]+[eE][+]?3[0-7]"),
}
_CONTAINER = re.compile(r"(?is)(?P<a>.*?)(\[\d*\])+|array<(?P<b>.*)>|(array|vector|map)\b.*")


class NestedFaults(NamedTuple):
    non_finite: int  # rows
    sentinels: dict[str, str]  # each one's pattern


def is_nested(column: Column) -> bool:
    return column.kind is Kind.JSON or bool(_CONTAINER.fullmatch(column.type_name))


def may_hold_numbers(column: Column) -> bool:
    if not (container := _CONTAINER.fullmatch(column.type_name)):
        return column.kind is Kind.JSON
    inner = column.dialect.kind_of(container["a"] or container["b"] or "")
    return inner in {*NUMBERS, Kind.STRUCT, Kind.JSON, Kind.OTHER}


def element(pattern: str) -> str:
    """The pattern of a nested value's text that has such an element."""
    return f"([[{{(,:=] ?)({pattern})[]}}),]"


def glance(scope: Scope, column: Column) -> Asking[NestedFaults]:
    """What a small sample of the column holds."""
    dialect, table, text = scope.dialect, scope.table, exp.column("v")
    source = table.source()
    if scope.rows > GLANCED_ROWS:
        source = dialect.sample(table, table.columns_in([column.ref]), GLANCED_ROWS / scope.rows)
    # The LIMIT cuts nothing. It has the text written once, not once for each pattern.
    texts = sql.select({"v": column.text}, source).limit(2**53)
    suspects = nested(
        texts, "SELECT v WHERE :odd", odd=dialect.matches(text, "nan|NaN|inf|Inf|-99|[eE][+]?3")
    )
    sought = [NOT_FINITE, *(pattern for pair in _MARKERS.values() for pattern in pair)]
    counts = (sql.count_where(dialect.matches(text, element(pattern))) for pattern in sought)
    ((non_finite, *rows),) = yield from Query(sql.select(sql.numbered("n", counts), suspects))
    sentinels = {
        marker: pattern
        for (marker, (pattern, _)), own, beside in zip(
            _MARKERS.items(), rows[::2], rows[1::2], strict=True
        )
        if own >= FEWEST_SENTINELS and own > OVER_NEIGHBOURS * beside
    }
    return NestedFaults(non_finite, sentinels)

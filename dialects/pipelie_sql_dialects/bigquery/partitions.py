"""Filters on a table's partition column: all of its partitions, or the most recent."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from google.cloud import bigquery
from sqlglot import exp

from .. import sql
from ..sql import Expr
from ..types import TIMES, Column, Kind, Table

INGESTION_TIME = "_PARTITIONTIME"
_FIRST, _YEARS = datetime(1960, 1, 1), 200  # times outside these share one partition
_PER_YEAR = {"HOUR": 366 * 24, "DAY": 366, "MONTH": 12, "YEAR": 1}


@dataclass(frozen=True)
class Partitioning:
    column: Column
    numbers: Sequence[int]  # one for each partition that there could be, ascending
    unit: str | None = None  # of time; None where the numbers are the column's own

    def since(self, number: int) -> Expr:
        """This partition and all later ones."""
        if self.unit is None:
            return _at_least(self.column, number)
        if self.unit in ("HOUR", "DAY"):
            start = _FIRST + timedelta(hours=number * (24 if self.unit == "DAY" else 1))
        else:
            years, months = divmod(number * (12 if self.unit == "YEAR" else 1), 12)
            start = datetime(_FIRST.year + years, 1 + months, 1)
        return _at_least(self.column, self.column.dialect.moment(start, self.column))

    def newest(self, cost: Callable[[Expr], int], budget: int) -> Expr | None:
        """The longest run of recent partitions that costs something, but at most the budget."""
        first = bisect_left(self.numbers, True, key=lambda n: cost(self.since(n)) <= budget)
        window = self.since(self.numbers[first]) if first < len(self.numbers) else None
        return window if window and cost(window) else None


def partitioning_of(resource: bigquery.Table, table: Table) -> Partitioning | None:
    if by_time := resource.time_partitioning:
        column, unit = filtered_column(table, by_time.field or INGESTION_TIME), by_time.type_
        return Partitioning(column, range(_YEARS * _PER_YEAR[unit]), unit) if column else None
    if by_range := resource.range_partitioning:
        column, ends = table.find(by_range.field), by_range.range_
        return Partitioning(column, range(ends.start, ends.end, ends.interval)) if column else None
    return None


def filtered_column(table: Table, name: str) -> Column | None:
    if name == INGESTION_TIME and not table.is_view:
        return Column((name,), Kind.INSTANT, "TIMESTAMP", table.dialect)
    return table.find(name)


def every_partition(column: Column) -> Expr:
    """True of every row, and yet the filter that a table may require."""
    lowest: sql.Operand = "" if column.kind is Kind.TEXT else -(2**63)
    if column.kind in TIMES:
        lowest = column.dialect.moment(datetime.min, column)
    return sql.any_of(_at_least(column, lowest), sql.is_null(column.ref))


def _at_least(column: Column, lowest: sql.Operand) -> Expr:
    return exp.GTE(this=column.ref, expression=sql.literal(lowest))

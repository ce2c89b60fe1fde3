"""Aggregates over all rows or the sample, whole or by group, fused into one scan."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from math import isnan, nan
from typing import Any, Self

from sqlglot import exp

from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import TIMES, Column

from . import privacy, rounding
from .base import Fetch, Measure, Records, Scope, nested

WIDEST_SELECT = 1200  # Postgres stops at 1,664 entries


@dataclass(frozen=True)
class Grouping:
    keys: tuple[Expr, ...] = ()  # each a number, text or boolean
    where: Expr | None = None
    sampled: bool = False
    carries_totals: bool = False  # few groups of all rows: ungrouped aggregates share its scan


@dataclass(frozen=True)
class Aggregate(Measure[Any]):
    """One value, or with keys a dict by key (by tuple of keys, where there are several)."""

    function: Expr
    by: Grouping = Grouping()
    merge: Callable[[list[Any]], Any] | None = None  # from the groups' values to the whole's
    extreme_of: Column | None = None  # it is one row's value, so it leaves only as `_coarse` allows

    @classmethod
    def fetches(cls, measures: Sequence[Self], scope: Scope) -> Iterable[Fetch]:
        carrier = next((m.by for m in measures if m.by.carries_totals), None)
        scans: dict[Grouping, list[Aggregate]] = defaultdict(list)
        for measure in measures:
            rides = measure.merge and measure.by == Grouping()
            scans[carrier if carrier and rides else measure.by].append(measure)
        for by, members in scans.items():
            for start in range(0, len(members), WIDEST_SELECT):
                yield _scan(members[start : start + WIDEST_SELECT], by, scope)


def _scan(measures: list[Aggregate], by: Grouping, scope: Scope) -> Fetch:
    width = len(by.keys)
    asked = {measure: _coarse(_output(measure, by), measure, scope) for measure in measures}
    functions = list(dict.fromkeys(asked.values()))
    place = {function: width + position for position, function in enumerate(functions)}
    outputs = sql.numbered("_k", by.keys) | sql.numbered("_a", functions)
    if by.sampled:
        select = sql.select(outputs, scope.sample(), by.where, width)
    elif by.carries_totals and by.where is None:
        select = scope.dialect.few_groups(scope.table, outputs, width)
    else:
        select = scope.table.select(outputs, by.where, width)

    def read(records: Records) -> Iterable[Any]:
        keys = [record[0] if width == 1 else tuple(record[:width]) for record in records]
        for measure in measures:
            position = place[asked[measure]]
            values = [record[position] for record in records]
            if measure.by.keys:
                yield dict(zip(keys, values, strict=True))
            elif measure.merge:
                yield measure.merge([value for value in values if value is not None])
            else:
                yield values[0]

    return Fetch(measures, [select], read)


def _output(measure: Aggregate, by: Grouping) -> Expr:
    """The aggregate to select. An extreme is that of all groups: a group may be one row."""
    if by == measure.by or measure.merge not in (_least, _greatest):
        return measure.function
    return sql.over((exp.Min if measure.merge is _least else exp.Max)(this=measure.function), [])


def _coarse(value: Expr, measure: Aggregate, scope: Scope) -> Expr:
    """An extreme as it may leave: a time exact, and a number rounded outward.

    Only NaN or an infinity leaves of a private time, or of a number whose survey read every row.
    """
    column = measure.extreme_of
    if column is None:
        return value
    is_private = privacy.is_private(column, scope)
    if column.kind in TIMES and not is_private:
        return value
    if scope.is_sampled and column.kind not in TIMES:
        parts = rounding.PRIVATE_PARTS if is_private else rounding.SIZE_PARTS
        return rounding.outward(value, measure.merge is _greatest, parts)
    return sql.when(sql.negated(scope.dialect.is_finite(value)), value)


def _extreme(pick: Callable[[list[float]], float], values: list[Any]) -> float | None:
    numbers = [float(value) for value in values]  # NaN and the infinities can arrive as text
    return nan if any(map(isnan, numbers)) else pick(numbers) if numbers else None


_least, _greatest = partial(_extreme, min), partial(_extreme, max)
WHOLE_TABLE = Grouping()
WHOLE_SAMPLE = Grouping(sampled=True)


def rows(by: Grouping = WHOLE_TABLE) -> Aggregate:
    return Aggregate(sql.count(), by, sum)


def rows_where(predicate: Expr, by: Grouping = WHOLE_TABLE) -> Aggregate:
    return Aggregate(sql.count_where(predicate), by, sum)


def filled(column: Column, by: Grouping = WHOLE_TABLE) -> Aggregate:
    """Rows that are not NULL."""
    return Aggregate(sql.count(column.ref), by, sum)


def lowest(column: Column) -> Aggregate:
    """As `Column.number`. Converting after the aggregate spares a cast of every row."""
    return Aggregate(column.dialect.as_number(exp.Min(this=column.value), column), merge=_least)


def highest(column: Column) -> Aggregate:
    return Aggregate(column.dialect.as_number(exp.Max(this=column.value), column), merge=_greatest)


@dataclass(frozen=True)
class RowsByValue(Measure[int]):
    """`rows_where` for a costly predicate on one repetitive column: tested once per value."""

    column: Column
    predicate: Expr

    @classmethod
    def fetches(cls, measures: Sequence[Self], scope: Scope) -> Iterable[Fetch]:
        for measure in measures:
            values = scope.table.select({"_v": measure.column.value, "_n": sql.count()}, group_by=1)
            predicate = _reading(measure.predicate, measure.column, exp.column("_v"))
            total = nested(values, "SELECT SUM(CASE WHEN :p THEN _n END) AS n", p=predicate)
            yield Fetch([measure], [total], lambda records: [int(records[0][0] or 0)])


def _reading(predicate: Expr, column: Column, instead: Expr) -> Expr:
    return predicate.transform(
        lambda node: instead.copy() if node in (column.value, column.ref) else node
    )

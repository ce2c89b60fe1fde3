"""Which rows came before a batch, and which of those came just before it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from pipelie_sql.checks.base import Subject
from pipelie_sql.checks.shared import time_column
from pipelie_sql.core.knowledge import roles
from pipelie_sql.core.options import Options
from pipelie_sql.engine.predicates import parse_predicate
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Asking, Query, Scope, nested
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import TIMES, Column, Kind, Table

FEWEST_RECENT = 30  # rows


def arrival_order(table: Table, batch: Expr | None, options: Options) -> Column | None:
    """A column that rises from batch to batch: the one that picks this batch, if it can be."""
    picking = table.columns_in([] if batch is None else [batch])
    numbered = (c for c in picking if roles.is_load_detail(c.name) or roles.names_time(c.name))
    likeliest_first = (
        *(column for column in picking if column.kind in TIMES),
        *numbered,
        *time_column.candidates(table, options),
        Subject(Scope(table), options).row_id,
    )
    return next((c for c in likeliest_first if c and c.kind in {*TIMES, Kind.INTEGER}), None)


def rows_before(
    table: Table, batch: Expr, order: Column | None, held: Sequence[str]
) -> Asking[Expr]:
    """The table's other rows, less those that came later and those of batches that were held.

    Where that would leave nothing to compare with, as in a backfill, fewer are left out.
    """
    others = _outside(batch)
    not_held = sql.all_of(others, *map(_outside, _parsed(held, table)))
    choices = [not_held, others]
    if order:
        last = sql.expression("MAX(CASE WHEN :batch THEN :x END)", batch=batch, x=order.number)
        if (end := (yield from aggregates.Aggregate(last))) is not None:
            is_later = sql.expression(":x > :end", x=order.number, end=float(end))
            choices.insert(0, sql.all_of(not_held, _outside(is_later)))
    counts = yield [aggregates.rows_where(choice) for choice in choices]
    return next((choice for choice, rows in zip(choices, counts, strict=True) if rows), others)


def recent_batches(table: Table, order: Column, rows: int, most: int) -> Asking[list[Expr]]:
    """Predicates for the latest batches of about so many rows, newest first.

    Rows that tie in the order stay together, so that a batch is whole days or whole loads.
    """
    size, batches = max(rows, FEWEST_RECENT), list[Expr]()
    older = table.dialect.is_finite(order.number)
    while len(batches) < most:
        latest = table.select({"x": order.number}, older).order_by("x DESC").limit(2 * size)
        ((start,),) = yield from Query(
            nested(
                latest,
                "SELECT x, COUNT(*) AS n GROUP BY x",
                "SELECT x, 2 * SUM(n) OVER (ORDER BY x DESC) - n AS twice_middle",
                "SELECT MIN(x) AS x WHERE twice_middle <= :twice",
                twice=2 * size,
            )
        )
        if start is None:
            break
        batches.append(
            sql.all_of(older, sql.expression(":x >= :start", x=order.number, start=float(start)))
        )
        older = sql.expression(":x < :start", x=order.number, start=float(start))
    return batches


def _outside(predicate: Expr) -> Expr:
    """A row on which the predicate is NULL is outside too."""
    return sql.expression("NOT COALESCE(:inside, FALSE)", inside=predicate)


def _parsed(predicates: Sequence[str], table: Table) -> Iterator[Expr]:
    for text in predicates:
        with suppress(PipelieError):  # its column has since gone
            yield parse_predicate(text, table)

"""The rows that a predicate picks: how many, on which days, and under which labels."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple, Self

from sqlglot import exp

from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column

from .base import Fetch, Measure, Records, Scope, by_position
from .clock import OLDER, Clock, records

MOST_PREDICATES = 100  # in one scan


class SegmentColumn(NamedTuple):
    """A category column, and those of its labels that may leave the warehouse."""

    column: Column
    shares: tuple[tuple[str, float], ...]  # of the table's rows


class Breakdown(NamedTuple):
    rows: int
    days: dict[date, int]  # of the days that the clock tells apart
    older: tuple[date, date] | None  # the first and last day before those
    labels: list[dict[str, int]]  # per category


@dataclass(frozen=True)
class BreakdownSurvey(Measure[Breakdown]):
    predicate: Expr  # it may hold window functions
    clock: Clock | None
    categories: tuple[SegmentColumn, ...]
    count_column: Column | None = None

    @classmethod
    def fetches(cls, measures: Sequence[Self], scope: Scope) -> Iterable[Fetch]:
        scans: dict[Any, list[BreakdownSurvey]] = defaultdict(list)
        for m in measures:  # a window must see all rows, which would slow the others
            alone = m.predicate if m.predicate.find(exp.Window) else None
            scans[m.clock, m.categories, m.count_column, alone].append(m)
        for members in scans.values():
            for start in range(0, len(members), MOST_PREDICATES):
                yield _scan(members[start : start + MOST_PREDICATES], scope)


def _scan(measures: Sequence[BreakdownSurvey], scope: Scope) -> Fetch:
    clock, categories = measures[0].clock, measures[0].categories
    keys = sql.numbered("_k", [clock.day if clock else sql.cast(sql.literal(0), "int")])
    keys |= sql.numbered("_label", (category.column.text for category in categories))
    flags = sql.numbered("_f", (measure.predicate for measure in measures))
    others = {"_w": records(measures[0].count_column)}
    others["_s"] = clock.seconds if clock else sql.literal(0)
    flagged = scope.table.select(keys | flags | others)

    sums: dict[str, Expr] = {}
    merged: dict[str, Expr] = {}
    for flag in flags:
        for function, value in (("SUM", "_w"), ("MIN", "_s"), ("MAX", "_s")):
            name, is_time = f"{flag}_{function.lower()}", value == "_s"
            wanted = f"{flag} AND _k0 = {OLDER}" if is_time else flag
            sums[name] = sql.expression(f"{function}(CASE WHEN {wanted} THEN {value} END)")
            kept = f"CASE WHEN c = 0 THEN {name} END" if is_time else name
            merged[name] = sql.expression(f"{function}({kept})")
    any_flag = sql.any_of(*map(exp.column, flags))
    cells = sql.select({key: exp.column(key) for key in keys} | sums, flagged, any_flag, len(keys))
    values = [sql.cast(exp.column(key), "text") for key in keys]
    stacked = scope.dialect.stack(sql.subquery(cells), values, "c", "v", list(sums))
    c, v = exp.column("c"), exp.column("v")
    allowed = (
        sql.all_of(sql.one_of(c, [place]), sql.one_of(v, dict(category.shares)))
        for place, category in enumerate(categories, 1)
    )
    select = sql.select({"c": c, "v": v} | merged, stacked, sql.any_of(c.eq(0), *allowed), 2)

    def read(result: Records) -> Iterable[Breakdown]:
        days, *labels = by_position(result, len(keys))
        for at in range(1, 3 * len(measures), 3):
            counts = {None if r[0] is None else int(r[0]): r[at] for r in days if r[at]}
            older = next((r[at + 1 : at + 3] for r in days if r[at + 1] is not None), None)
            yield Breakdown(
                round(sum(counts.values())),
                clock.dated(counts) if clock else {},
                (clock.day_of(float(older[0])), clock.day_of(float(older[1])))
                if clock and older
                else None,
                [{r[0]: round(r[at]) for r in category if r[at]} for category in labels],
            )

    return Fetch(measures, [select], read)

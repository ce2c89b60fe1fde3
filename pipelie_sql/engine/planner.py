"""Fuses measures into statements. Only the planner knows what a statement costs."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlglot import exp

from pipelie_sql.measures.base import SAMPLE, Fetch, Measure, Records, Scope
from pipelie_sql.measures.numbers import NumberSurvey
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.connection import Rows
from pipelie_sql_dialects.sql import Expr

MOST_SELECTS = 100  # in one statement
SMALL_TABLE = 10_000  # rows, which are read before a second connection could open


@dataclass(frozen=True)
class Statement:
    """A UNION ALL of SELECTs of any shape: each row is its SELECT's number and a JSON array."""

    text: str
    fetches: Sequence[Fetch]

    @property
    def measures(self) -> list[Measure[Any]]:
        return [measure for fetch in self.fetches for measure in fetch.measures]

    def read(self, rows: Rows) -> Iterator[tuple[Measure[Any], Any]]:
        results: dict[int, Records] = defaultdict(list)
        records = json.loads(f"[{','.join(packed for _, packed in rows)}]")
        for (number, _), record in zip(rows, records, strict=True):
            results[int(number)].append(record)
        first = 0
        for fetch in self.fetches:
            own = (results[first + offset] for offset in range(len(fetch.selects)))
            yield from zip(fetch.measures, fetch.read(*own), strict=True)
            first += len(fetch.selects)


def plan(measures: Iterable[Measure[Any]], scope: Scope, split: bool = False) -> list[Statement]:
    """One statement or, with `split` where that is faster, one to discover and one to count."""
    by_type: dict[type[Measure[Any]], list[Measure[Any]]] = defaultdict(list)
    for measure in dict.fromkeys(measures):
        by_type[type(measure)].append(measure)
    split = split and scope.dialect.side_by_side and (scope.is_sampled or scope.rows > SMALL_TABLE)
    lanes: dict[bool, list[Fetch]] = defaultdict(list)
    for kind, members in by_type.items():
        for place, fetch in enumerate(kind.fetches(members, scope)):
            discovers = _reads_sample(fetch) if scope.is_sampled else bool(fetch.ctes)
            is_heavy = discovers and (kind is not NumberSurvey or place % 2 == 1)  # to even out
            lanes[split and is_heavy].append(fetch)
    return [
        _fuse(fetches[start : start + MOST_SELECTS], scope)
        for fetches in lanes.values()
        for start in range(0, len(fetches), MOST_SELECTS)
    ]


def _trees(fetch: Fetch) -> list[Expr]:
    return [*fetch.ctes.values(), *fetch.selects]


def _reads_sample(fetch: Fetch) -> bool:
    tables = (table for tree in _trees(fetch) for table in tree.find_all(exp.Table))
    return any(table.name == SAMPLE and not table.db for table in tables)


def _fuse(fetches: Sequence[Fetch], scope: Scope) -> Statement:
    dialect, table = scope.dialect, scope.table
    ctes: dict[str, Expr] = {}
    if scope.is_sampled and (sampling := [fetch for fetch in fetches if _reads_sample(fetch)]):
        trees = [tree for fetch in sampling for tree in _trees(fetch)]
        ctes[SAMPLE] = sample = dialect.sample(table, table.columns_in(trees), scope.share)
        if scope.row_hash in {c.name for tree in trees for c in tree.find_all(exp.Column)}:
            sample.select(
                exp.alias_(dialect.hash(scope.hashed_values()), scope.row_hash), copy=False
            )
    branches: list[Expr] = []
    for fetch in fetches:
        ctes.update(fetch.ctes)
        for select in fetch.selects:
            packed = dialect.pack([exp.column(name) for name in select.named_selects])
            number = sql.literal(len(branches))
            branches.append(sql.select({"part": number, "summary": packed}, select))
    tree = sql.union_all(branches)
    if ctes:
        once = True if dialect.materializes else None
        named = [
            exp.CTE(
                this=body, alias=exp.TableAlias(this=exp.to_identifier(name)), materialized=once
            )
            for name, body in ctes.items()
        ]
        tree.set("with_", exp.With(expressions=named))
    return Statement(dialect.render(tree), fetches)

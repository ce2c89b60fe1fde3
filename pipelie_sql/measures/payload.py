"""The keys of JSON documents, with their types, day by day.

Documents are read as text, by a pattern: one that is malformed cannot fail the statement, and text
columns can be searched before it is known that they hold JSON. A key is its name, at any depth.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, Self

from sqlglot import exp

from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column, Kind

from .base import SHARED_BY_ROWS, SHARED_BY_SHARE, Fetch, Measure, Records, Scope, nested
from .clock import Clock
from .days import ByDay, by_clock, day_rows
from .privacy import screened

MOST_KEYS = 500  # per column; more are data used as keys
LONGEST_KEY = 200  # characters; a longer one is data too
# How a value of each type begins. A key whose value is null counts as absent.
BEGINS = {"text": '"', "number": "-0123456789", "boolean": "tf", "object": "{", "array": "["}
_SPACE = "[[:space:]]*"
_MEMBER = f',{_SPACE}"[^"]+"{_SPACE}:{_SPACE}[^[:space:]]'

_MEMBERS = (
    "SELECT c, d, m, COUNT(DISTINCT place) AS n GROUP BY c, d, m",
    "SELECT c, d, :key AS k, SUBSTRING(m, LENGTH(m), 1) AS initial, n",
    "SELECT c, d, k, :type AS t, SUM(n) AS n WHERE :is_value GROUP BY 1, 2, 3, 4",
)
_KEYS = """
SELECT k.c, k.k, ROW_NUMBER() OVER (PARTITION BY k.c ORDER BY k.n DESC, k.k) AS slot
FROM (SELECT c, k, SUM(n) AS n FROM {name}_members GROUP BY c, k) AS k
JOIN (SELECT c, COUNT(*) AS n FROM {name} GROUP BY c) AS a ON k.c = a.c
WHERE k.n >= :shared AND k.n >= :share * a.n AND LENGTH(k.k) <= :longest
"""
_COUNTS = """
SELECT m.c, slot, t, d, n FROM {name}_members AS m
JOIN {name}_keys AS s ON m.c = s.c AND m.k = s.k WHERE slot <= :most
"""


class PayloadKey(NamedTuple):
    name: str | None  # None where it may not leave the warehouse
    types: dict[str, dict[date, int]]  # documents by day


class Payloads(NamedTuple):
    documents: dict[date, int]  # ascending
    keys: list[PayloadKey]


@dataclass(frozen=True)
class PayloadSurvey(ByDay, Measure[Payloads]):
    @classmethod
    def fetches(cls, measures: Sequence[Self], scope: Scope) -> Iterable[Fetch]:
        for number, clock, members in by_clock(measures):
            yield _survey(members, clock, scope, f"_payloads{number}")


def is_document(column: Column) -> Expr:
    if column.kind is Kind.JSON:
        return column.is_filled
    return sql.expression(":text LIKE '{%' OR :text LIKE '[%{%'", text=column.text)


def has_key(column: Column, key: str, types: Iterable[str] = BEGINS) -> Expr:
    name = "".join(c if c.isalnum() or c == "_" else "." if c in "\\^[]" else f"[{c}]" for c in key)
    begins = "".join(BEGINS[kind] for kind in sorted(types, key=lambda kind: kind != "number"))
    pattern = f'"{name}"{_SPACE}:{_SPACE}'
    # A bracket inside a class is read differently from engine to engine.
    choices = [f"[{plain}]"] if (plain := begins.replace("[", "")) else []
    return column.matches(f"{pattern}({'|'.join(choices + ['[[]'] * ('[' in begins))})")


def _survey(measures: Sequence[PayloadSurvey], clock: Clock, scope: Scope, name: str) -> Fetch:
    dialect, columns = scope.dialect, [measure.column for measure in measures]
    values = sql.numbered("_v", (sql.when(is_document(c), c.text) for c in columns))
    rows = day_rows(scope, clock, values, sql.any_of(*map(is_document, columns)))
    cells = dialect.stack(sql.subquery(rows), [*map(exp.column, values)], "c", "v", ["d", "place"])
    # With a comma after each brace, every member follows a comma that no other match consumes.
    text = sql.expression("REPLACE(v, '{', '{,')")
    members = dialect.each_match(exp.to_table(name), text, _MEMBER, "m", ["c", "d", "place"])
    initial = exp.column("initial")
    cases = [
        exp.If(this=sql.one_of(initial, begins), true=sql.literal(number))
        for number, begins in enumerate(BEGINS.values())
    ]
    ctes: dict[str, Expr] = {
        name: nested(cells, "SELECT c, d, place, v WHERE v IS NOT NULL"),
        f"{name}_members": nested(
            members,
            *_MEMBERS,
            key=dialect.replace_all(exp.column("m"), '^,[^"]*"|"[^"]*.$', ""),
            type=exp.Case(ifs=cases),
            is_value=sql.one_of(initial, "".join(BEGINS.values())),
        ),
        f"{name}_keys": sql.query(
            _KEYS.format(name=name),
            longest=LONGEST_KEY,
            shared=SHARED_BY_ROWS,
            share=SHARED_BY_SHARE,
        ),
    }
    named = "SELECT c, slot, k AS v WHERE :allowed AND slot <= :most"
    offered = nested(exp.to_table(f"{name}_keys"), named, allowed=scope.values, most=MOST_KEYS)
    selects = [
        nested(exp.to_table(name), "SELECT c, d, COUNT(*) AS n GROUP BY c, d"),
        nested(
            screened(offered, columns, scope, keys=True), "SELECT c, slot, v WHERE withheld = 0"
        ),
        sql.query(_COUNTS.format(name=name), most=MOST_KEYS),
    ]

    def decode(documents: Records, names: Records, counts: Records) -> Payloads:
        slots: dict[int, dict[str, dict[date, int]]] = defaultdict(lambda: defaultdict(dict))
        for slot, kind, day, n in sorted(counts):
            slots[slot][list(BEGINS)[int(kind)]][clock.date_of(day)] = int(n)
        known = dict(map(tuple, names))
        keys = [PayloadKey(known.get(slot), dict(types)) for slot, types in slots.items()]
        return Payloads(clock.dated(dict(map(tuple, documents))), keys)

    return Fetch.by_column(measures, selects, decode, ctes)

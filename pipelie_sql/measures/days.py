"""Each column day by day, from the same number of sampled rows of each recent day."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, Self, TypeVar

from sqlglot import exp

from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import NUMBERS, Column

from .base import SHARED_BY_ROWS, Fetch, Measure, Records, Scope, by_position, nested
from .clock import Clock
from .privacy import screened
from .text import LONGEST_LABEL, MOST_LABELS, RARE_SHARE

ROWS_A_DAY = {True: 100, False: 400}  # when the table is sampled, and when not
SORTED_ROWS = 2_000_000  # at most, to pick those from: a sort of more would spill to disk
SLOTS = 10  # labels followed per column
BLANK = " \t\r\n"

_CELLS = "SELECT c, d, v, COUNT(*) AS n GROUP BY c, d, v"
# The mean of a few rows would tell of each, so only its order of magnitude leaves.
_NUMBERS = (
    "SELECT c, d, v, n, CASE WHEN v <> 0 AND :finite THEN LN(ABS(v)) END AS size",
    "SELECT c, d, SUM(n) AS n, SUM(CASE WHEN v IS NOT NULL THEN n ELSE 0 END) AS filled, "
    "COUNT(v) AS labels, SUM(n * size) AS total, "
    "SUM(CASE WHEN size IS NOT NULL THEN n END) AS sized GROUP BY c, d",
    "SELECT c, d, n, filled, labels, "
    "CAST(ROUND(CASE WHEN sized >= :shared THEN 100 * total / sized "
    "ELSE 100 * ROUND(total / sized) END) AS INT) AS size",
)
_LABELS = (
    "SELECT c, CASE WHEN n > 1 THEN v END AS v, SUM(n) AS n, MAX(n) AS peak "
    "WHERE v IS NOT NULL GROUP BY 1, 2",
    """
    SELECT c, v, n, COUNT(*) OVER (PARTITION BY c) AS labels,
      SUM(n) OVER (PARTITION BY c) AS filled,
      SUM(CASE WHEN v IS NULL THEN n ELSE 0 END) OVER (PARTITION BY c) AS lone,
      ROW_NUMBER() OVER (
        PARTITION BY c ORDER BY CASE WHEN v IS NULL THEN 0 ELSE peak END DESC, n DESC, v) AS slot
    """,
    "SELECT c, v, slot WHERE v IS NOT NULL AND slot <= :slots AND n >= :shared "
    f"AND labels <= :most AND lone <= {RARE_SHARE} * filled",
)
_TEXTS = """
SELECT t.c, d, SUM(n) AS n, SUM(CASE WHEN t.v IS NOT NULL THEN n ELSE 0 END) AS filled,
  COUNT(t.v) AS labels, CAST(SUM(n * LENGTH(t.v)) AS BIGINT) AS size,
  SUM(CASE WHEN :is_blank THEN n ELSE 0 END) AS blank
FROM {cells} AS t LEFT JOIN {labels} AS s ON t.c = s.c AND t.v = s.v GROUP BY t.c, d
"""


class Day(NamedTuple):
    day: date
    rows: int
    filled: int
    distinct: int
    size: int | None  # characters in all; of numbers, 100 times the mean of their logarithms
    blank: int = 0
    slots: tuple[int, ...] = ()  # rows of each label followed


class Days(NamedTuple):
    days: list[Day]  # ascending
    labels: dict[int, str]  # by slot; those that may leave the warehouse


@dataclass(frozen=True)
class ByDay:
    column: Column
    clock: Clock


M = TypeVar("M", bound=ByDay)


def by_clock(measures: Sequence[M]) -> Iterator[tuple[int, Clock, list[M]]]:
    groups: dict[Clock, list[M]] = defaultdict(list)
    for measure in measures:
        groups[measure.clock].append(measure)
    return ((number, *group) for number, group in enumerate(groups.items()))


def day_rows(
    scope: Scope, clock: Clock, values: dict[str, Expr], where: Expr | None = None
) -> exp.Select:
    """These values, the day `d` and a `place` in it, for a few rows of each recent day."""
    row_hash = (
        exp.column(scope.row_hash)
        if scope.is_sampled
        else scope.dialect.hash(scope.hashed_values())
    )
    recent = sql.all_of(clock.is_recent, where, scope.about(SORTED_ROWS))
    rows = sql.select({"d": clock.day, "row_hash": row_hash} | values, scope.sample(), recent)
    kept = {name: exp.column(name) for name in ("d", *values)}
    place = sql.expression("ROW_NUMBER() OVER (PARTITION BY d ORDER BY row_hash)")
    ranked = sql.select(kept | {"place": place}, rows)
    is_first = sql.expression("place <= :most", most=ROWS_A_DAY[scope.is_sampled])
    return sql.select(kept | {"place": exp.column("place")}, ranked, is_first)


def is_blank(column: Column, text: Expr) -> Expr:
    return sql.expression(":bare = ''", bare=column.dialect.trim(text, BLANK))


@dataclass(frozen=True)
class DaySurvey(ByDay, Measure[Days]):
    """A number column, or any other as text."""

    @classmethod
    def fetches(cls, measures: Sequence[Self], scope: Scope) -> Iterable[Fetch]:
        for number, clock, members in by_clock(measures):
            numbers = [m for m in members if m.column.kind in NUMBERS]
            texts = [m for m in members if m.column.kind not in NUMBERS]
            yield _survey(numbers, texts, clock, scope, f"_days{number}")


def _survey(
    numbers: Sequence[DaySurvey], texts: Sequence[DaySurvey], clock: Clock, scope: Scope, name: str
) -> Fetch:
    dialect = scope.dialect
    stored = sql.numbered("_v", (m.column.value for m in numbers))
    written = sql.numbered("_t", (m.column.text for m in texts))
    ctes: dict[str, Expr] = {name: day_rows(scope, clock, stored | written)}

    def cells(values: list[Expr]) -> exp.Select:
        return nested(dialect.stack(exp.to_table(name), values, "c", "v", ["d"]), _CELLS)

    selects = []
    if numbers:
        pairs = zip(stored, numbers, strict=True)
        doubles = cells([dialect.as_number(exp.column(alias), m.column) for alias, m in pairs])
        finite = dialect.is_finite(exp.column("v"))
        selects.append(nested(doubles, *_NUMBERS, finite=finite, shared=SHARED_BY_ROWS))
    if texts:
        counted, labels = f"{name}_cells", f"{name}_labels"
        ctes[counted] = cells([exp.column(alias) for alias in written])
        ctes[labels] = nested(
            exp.to_table(counted), *_LABELS, slots=SLOTS, shared=SHARED_BY_ROWS, most=MOST_LABELS
        )
        blank = is_blank(texts[0].column, exp.column("v", "t"))
        days = sql.query(_TEXTS.format(cells=counted, labels=labels), is_blank=blank)
        for slot in range(1, SLOTS + 1):
            in_slot = sql.expression("SUM(CASE WHEN slot = :slot THEN n ELSE 0 END)", slot=slot)
            days.select(exp.alias_(in_slot, f"slot{slot}"), copy=False)
        offered = f"SELECT c, slot, v WHERE :allowed AND LENGTH(v) <= {LONGEST_LABEL}"
        names = nested(exp.to_table(labels), offered, allowed=scope.values)
        names = screened(names, [m.column for m in texts], scope)
        selects += [days, nested(names, "SELECT c, slot, v WHERE withheld = 0")]

    def ascending(records: Records) -> list[Day]:
        return [_day(clock, *record) for record in sorted(records, key=lambda record: record[0])]

    def read(*results: Records) -> Iterator[Days]:
        for records in by_position(results[0], len(numbers)) if numbers else ():
            yield Days(ascending(records), {})
        if texts:
            split = (by_position(records, len(texts)) for records in results[-2:])
            for records, names in zip(*split, strict=True):
                yield Days(ascending(records), {int(slot) - 1: label for slot, label in names})

    return Fetch([*numbers, *texts], selects, read, ctes)


def _day(clock: Clock, bucket: int, *figures: float | None) -> Day:
    rows, filled, distinct, _, *rest = [int(figure or 0) for figure in figures]
    size = None if figures[3] is None else int(figures[3])
    blank, *slots = rest or [0]
    return Day(clock.date_of(bucket), rows, filled, distinct, size, blank, tuple(slots))

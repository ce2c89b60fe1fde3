"""Labels that stand in for each other between sources or periods."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import log

from sqlglot import exp

from pipelie_sql.core.knowledge import roles
from pipelie_sql.measures.base import Asking, Query, Scope, nested
from pipelie_sql.measures.privacy import screened
from pipelie_sql.measures.text import TextSurvey
from pipelie_sql.series.statistics import proportions_z
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.types import TIMES, Column, Kind

from ..base import Subject

COMPARED_ROWS = 2000
PERIODS = 8
FEWEST_ROWS = 20  # of a label, which also keeps rare values in the warehouse
FEWEST_TABLE_ROWS = 5 * FEWEST_ROWS  # for a pair, two other labels, and some to spare
MOST_COLUMNS = 16  # each multiplies the rows that are stacked
MISSED, MISSED_BY_LABELS = 10, 6  # rows, and per log of the labels; fewer are absent by chance
SAME_Z, SAME_SHARE = 3, 0.75  # two shares within so many standard errors, or this ratio, are alike
Mixes = Mapping[object, Counter[str]]  # by source or period, the rows of each label


def stand_ins(subject: Subject) -> Asking[list[tuple[Column, tuple[str, str], str]]]:
    """Each column with such a pair, the pair, and what divides them, in words."""
    texts = subject.table.of_kind(Kind.TEXT)
    columns = [column for column in texts if not subject.is_identifier(column)][:MOST_COLUMNS]
    dividers = [column for column in texts if roles.suggests(column.name, roles.SOURCE)][:2]
    dividers += subject.table.of_kind(*TIMES)[:1]
    if not columns or not dividers or subject.rows < FEWEST_TABLE_ROWS:
        return []
    tables: dict[tuple[int, int], dict[object, Counter[str]]] = defaultdict(dict)
    for c, s, part, label, rows in (yield from _uneven_mixes(subject.scope, columns, dividers)):
        tables[int(c), int(s)].setdefault(part, Counter())[label] = int(rows)
    found = []
    for (c, s), mixes in sorted(tables.items()):
        column, divider = columns[c], dividers[s]
        is_time = divider.kind in TIMES
        if column != divider and (text := (yield from TextSurvey(column))).is_category:
            between = f"over {divider.name}" if is_time else f"between values of {divider.name}"
            pairs = list(_swapped(mixes, int(is_time), text.distinct))
            labels = [label for pair in pairs for label in pair]
            if len(labels) == len(set(labels)):  # else it is unclear which stands for which
                found += [(column, pair, between) for pair in pairs]
    return found


def _swapped(mixes: Mixes, shared_parts: int, labels: int) -> Iterator[tuple[str, str]]:
    """`shared_parts` may hold both labels: a rename falls somewhere within a period."""
    fewest_missed = max(MISSED, MISSED_BY_LABELS * log(labels))
    homes: dict[str, set[object]] = defaultdict(set)
    for part, mix in mixes.items():
        for label in mix:
            homes[label].add(part)
    partial = sorted(label for label, parts in homes.items() if len(parts) < len(mixes))
    if len(homes) - len(partial) < max(2, len(partial) / 2):
        return
    for first, second in combinations(partial, 2):
        both = homes[first] & homes[second]
        if len(both) > shared_parts or len(homes[first] | homes[second]) < len(mixes):
            continue
        sides = []
        for label in (first, second):
            own = [mixes[part] for part in homes[label] - both]
            rows = sum(mix.total() for mix in own)
            sides.append((sum(mix[label] for mix in own) / max(rows, 1), rows))
        (share, rows), (other_share, other_rows) = sides
        missed = min(share * other_rows, other_share * rows)  # had it been in use there
        is_even = abs(proportions_z(share, rows, other_share, other_rows)) < SAME_Z
        if missed >= fewest_missed and (
            is_even or SAME_SHARE < share / other_share < 1 / SAME_SHARE
        ):
            yield first, second


def _uneven_mixes(scope: Scope, columns: Sequence[Column], dividers: Sequence[Column]) -> Query:
    """Cross-tables of a column and a divider in which some label is not in every part."""
    dialect = scope.dialect

    def part(divider: Column) -> sql.Expr:
        if divider.kind not in TIMES:
            return sql.expression("CAST(:h % 1000003 AS BIGINT)", h=dialect.hash([divider.value]))
        order = sql.over(exp.PercentRank(), [], [divider.value])
        period = sql.expression("CAST(FLOOR(:order * :n) AS BIGINT)", order=order, n=PERIODS - 1e-6)
        return sql.when(divider.is_filled, period)

    uneven = nested(
        scope.crossed((column.text for column in columns), map(part, dividers), COMPARED_ROWS),
        "SELECT c, s, p, v, COUNT(*) AS n WHERE p IS NOT NULL AND LENGTH(v) <= 60 "
        "GROUP BY c, s, p, v",
        "SELECT c, s, p, v, n, SUM(n) OVER (PARTITION BY c, s, v) AS label_rows, "
        "COUNT(*) OVER (PARTITION BY c, s, v) AS parts",
        "SELECT c, s, p, v, n, MIN(parts) OVER (PARTITION BY c, s) AS fewest, "
        "MAX(parts) OVER (PARTITION BY c, s) AS most WHERE label_rows >= :rows",
        "SELECT c, s, p, v, n WHERE fewest < most AND most <= 12",
        rows=FEWEST_ROWS,
    )
    return Query(
        nested(screened(uneven, columns, scope), "SELECT c, s, p, v, n WHERE withheld = 0")
    )

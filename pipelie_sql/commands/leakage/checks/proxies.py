"""Single features that predict the target too well."""

from collections.abc import Sequence
from math import inf
from typing import Any

from sqlglot import exp

from pipelie_sql.checks.base import Steps, Subject
from pipelie_sql.core.findings import Finding, NotChecked
from pipelie_sql.core.phrasing import percent
from pipelie_sql.measures.base import Asking, Query, by_position, nested
from pipelie_sql.measures.numbers import QUANTILES, Numbers, NumberSurvey
from pipelie_sql.measures.text import TextSurvey
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import NUMBERS, TIMES, Column, Kind

from .association import Cells, class_association, margin, rank_association, rank_auc
from .variants import TARGET_PROXY, Setup, check

# An honest feature seldom does this well alone.
HIGH_AUC = 0.95
HIGH_CLASS_ASSOCIATION = 0.8
HIGH_RANK_ASSOCIATION = 0.95
FEWEST_ROWS = 10  # outside the target's most common class
MOST_LABELS = 1000  # text with more is compared only as blank or not
LABEL_BINS = 1_000_003  # so many that two labels rarely share one
FEATURES_PER_QUERY = 100
NULL_BIN = -1
_ORDERED = NUMBERS | TIMES


def target_proxies(setup: Setup, subject: Subject) -> Steps:
    target, features = setup.target, setup.features(subject)
    classes, *bins = yield from _bins([target, *features])
    starts = range(0, len(features), FEATURES_PER_QUERY)
    groups = [bins[start : start + FEATURES_PER_QUERY] for start in starts]
    answers = yield [_cells(subject, target, classes, group) for group in groups]
    tables = [
        {(int(place), int(label)): int(rows) for place, label, rows in records}
        for group, answer in zip(groups, answers, strict=True)
        for records in by_position(answer, len(group))
    ]
    if tables and not _varies(tables[0]):
        reason = (
            f"to test for proxies, {FEWEST_ROWS} rows must lie outside the target's most common "
            f"class (--sample 0 reads all rows), and it may have {MOST_LABELS:,} classes at most"
        )
        yield NotChecked(target.name, check.name, reason)
        return
    for feature, cells in zip(features, tables, strict=True):
        if finding := _judge(feature, target, cells):
            yield finding


def _judge(feature: Column, target: Column, cells: Cells) -> Finding | None:
    is_binary = len(margin(cells, 1)) == 2
    filled = {cell: rows for cell, rows in cells.items() if cell[0] != NULL_BIN}
    is_mostly_filled = 2 * sum(filled.values()) >= sum(cells.values())
    is_ordered = feature.kind in _ORDERED or feature.kind is Kind.BOOLEAN
    association = class_association(cells)
    evidence: dict[str, Any] = {"association": round(association, 4)}
    if is_binary and is_ordered and is_mostly_filled and _varies(filled):
        auc = evidence["auc"] = round(rank_auc(filled), 4)
        if auc >= HIGH_AUC:
            message = f"On its own it predicts {target.name} with an AUC of {auc:.3f}."
            return TARGET_PROXY.found(feature, message, **evidence)
    if association < HIGH_CLASS_ASSOCIATION:
        association = rank_association(cells) if target.kind in _ORDERED else 0
        if association < HIGH_RANK_ASSOCIATION:
            return None
        evidence["association"] = round(association, 4)
    message = f"On its own it explains {percent(association)} of the variation in {target.name}."
    return TARGET_PROXY.found(feature, message, **evidence)


def _varies(cells: Cells) -> bool:
    classes = margin(cells, 1)
    return classes.total() - max(classes.values(), default=0) >= FEWEST_ROWS


def _cells(subject: Subject, target: Column, classes: Expr, bins: Sequence[Expr]) -> Query:
    """Rows by feature, bin and class, renumbered so that no label or hash of one leaves."""
    named = sql.numbered("_b", (sql.cast(value, "bigint") for value in bins))
    binned = sql.select({"y": classes} | named, subject.scope.sample(), target.is_filled)
    columns = [exp.column(name) for name in named]
    cells = subject.scope.dialect.stack(sql.subquery(binned), columns, "c", "b", keep=["y"])
    return Query(
        nested(
            cells,
            "SELECT c, b, y, COUNT(*) AS n GROUP BY c, b, y",
            "SELECT c, CASE WHEN b = :null THEN b "
            "ELSE DENSE_RANK() OVER (PARTITION BY c ORDER BY b) END AS place, "
            "DENSE_RANK() OVER (PARTITION BY c ORDER BY y) AS label, n",
            null=NULL_BIN,
        )
    )


def _bins(columns: Sequence[Column]) -> Asking[list[Expr]]:
    surveys = {c: NumberSurvey(c) for c in columns if c.kind in _ORDERED} | {
        c: TextSurvey(c) for c in columns if c.kind is Kind.TEXT
    }
    answers = dict(zip(surveys, (yield list(surveys.values())), strict=True))
    return [sql.when(c.is_filled, _bin(c, answers.get(c)), NULL_BIN) for c in columns]


def _bin(column: Column, survey: Any) -> Expr:
    if column.kind is Kind.BOOLEAN:
        return sql.when(column.ref, 1, 0)
    if column.kind in _ORDERED:
        return _search(column.number, _cuts(survey))
    if column.kind is not Kind.TEXT:
        return sql.literal(0)
    if survey.distinct > MOST_LABELS:
        return sql.when(sql.one_of(column.text, [""]), 0, 1)
    hashed = column.dialect.hash([column.value])
    return sql.expression("CAST(ABS(:h % :bins) AS BIGINT)", h=hashed, bins=LABEL_BINS)


def _cuts(numbers: Numbers) -> list[float]:
    """The survey's quantiles and ends, each the top of a bin, and few where rows are few."""
    cuts, reached = [], -inf
    least_share = min(FEWEST_ROWS / max(numbers.filled, 1), 4 / QUANTILES)
    for point in numbers.points[:-1]:
        if numbers.distinct <= FEWEST_ROWS or point.through - reached >= least_share:
            is_few = numbers.distinct <= QUANTILES
            cuts.append(numbers.just_over(point.value) if is_few else point.value)
            reached = point.through
    return sorted(cuts)


def _search(value: Expr, cuts: Sequence[float], first: int = 0) -> Expr:
    """The number of cuts below the value, by bisection."""
    if not cuts:
        return sql.literal(first)
    half = len(cuts) // 2
    return sql.when(
        exp.LTE(this=sql.bracketed(value), expression=sql.literal(cuts[half])),
        _search(value, cuts[:half], first),
        _search(value, cuts[half + 1 :], first + half + 1),
    )

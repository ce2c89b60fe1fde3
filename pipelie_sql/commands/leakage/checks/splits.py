"""Keys and rows that are on both sides of a split."""

from collections.abc import Sequence
from math import prod
from typing import Any

from sqlglot import exp

from pipelie_sql.checks.base import Steps, Subject
from pipelie_sql.core.findings import NotChecked, Severity
from pipelie_sql.measures.base import Asking, Measure, Query, nested
from pipelie_sql.measures.faults import identity
from pipelie_sql.measures.numbers import NumberSurvey
from pipelie_sql.measures.text import TextSurvey
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import NUMBERS, TIMES, Column, Kind

from .variants import SPLIT_OVERLAP, Setup, check

TIMES_CHANCE = 10  # the equal rows that chance gives, since columns are not independent
RARELY_EQUAL = 0.02  # a column this varied makes a coincidence unlikely, however others correlate


def split_overlap(setup: Setup, subject: Subject) -> Steps:
    split = setup.split
    if split is None:
        return
    key = subject.likely_key
    content = [setup.target, *setup.features(subject), *filter(None, [setup.event_time])]
    sides = subject.table.select({"n": sql.expression("COUNT(DISTINCT :s)", s=split.text)})
    asked = [Query(sides), *(_shared_rows(subject, split, c) for c in (content, key) if c)]
    parts, equal_rows, *by_key = (int(n or 0) for ((n,),) in (yield asked))
    if parts < 2:
        yield NotChecked(split.name, check.name, "it has fewer than two values, so no two sides")
    if rows := sum(by_key):
        is_guessed = not subject.key
        yield SPLIT_OVERLAP.found(
            key,
            f"The same key is under more than one value of {split.name}."
            + (" The key is a guess; name it with --key." if is_guessed else ""),
            _is_shared(split, key),
            severity=Severity.WARNING if is_guessed else None,
            rows=rows,
        )
    if not equal_rows or (by_key == [equal_rows] and subject.key):
        return
    chances = yield from _chances(content, subject.scope.sample_rows)
    if equal_rows > TIMES_CHANCE * subject.rows**2 * prod(chances):
        is_sure = min(chances) <= RARELY_EQUAL
        yield SPLIT_OVERLAP.found(
            None,
            f"The same features and target are under more than one value of {split.name}.",
            _is_shared(split, content),
            severity=None if is_sure else Severity.WARNING,
            rows=equal_rows,
        )


def _counts(split: Column, columns: Sequence[Column]) -> Expr:
    """A row with no side, or with none of these columns filled, is nobody's copy."""
    return sql.all_of(split.is_filled, sql.any_of(*(column.is_filled for column in columns)))


def _shared_rows(subject: Subject, split: Column, columns: Sequence[Column]) -> Query:
    terms = identity(columns)
    ends = {"_first": exp.Min(this=split.text), "_last": exp.Max(this=split.text)}
    outputs = sql.numbered("_k", terms) | ends | {"_n": sql.count()}
    groups = subject.table.select(outputs, _counts(split, columns), len(terms))
    return Query(nested(groups, "SELECT SUM(_n) AS n WHERE _first <> _last"))


def _is_shared(split: Column, columns: Sequence[Column]) -> Expr:
    first, last = (sql.over(end(this=split.text), identity(columns)) for end in (exp.Min, exp.Max))
    return sql.all_of(_counts(split, columns), exp.NEQ(this=first, expression=last))


def _chances(columns: Sequence[Column], rows: int) -> Asking[list[float]]:
    """For each column, about how likely two unrelated rows of the sample are to agree on it."""
    surveys: list[Measure[Any]] = [TextSurvey(c) for c in columns if c.kind is Kind.TEXT]
    surveys += [NumberSurvey(c) for c in columns if c.kind in NUMBERS | TIMES]
    chances = [1.0]  # the other kinds
    for survey in (yield surveys):
        # Every value is taken to be as common as the commonest, so this errs towards silence.
        chances.append(max(1 - survey.filled / rows, 0) ** 2 + survey.top * survey.filled / rows**2)
    return chances

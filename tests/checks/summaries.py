"""Runs a check on hand-made summaries, with no warehouse."""

from datetime import UTC, datetime, timedelta

import pytest
from sqlglot import exp

from pipelie_sql.checks.base import Subject
from pipelie_sql.checks.shared.time_column import Timeline
from pipelie_sql.core.findings import Finding
from pipelie_sql.core.options import Options
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Query, Scope
from pipelie_sql.measures.clock import Clock
from pipelie_sql.measures.numbers import Numbers, NumberSurvey, Point
from pipelie_sql.measures.text import Frequency, Text, TextSurvey
from pipelie_sql_dialects.duckdb.dialect import DIALECT
from pipelie_sql_dialects.names import TableName
from pipelie_sql_dialects.types import Column, Kind, Table

NOW = datetime(2024, 6, 1, tzinfo=UTC)
TODAY = NOW.date()
DAYS = [TODAY - timedelta(100 - n) for n in range(100)]


def both_sides(**thresholds):
    """A test of each threshold, given as (judge, a value that fires, one that just does not)."""

    @pytest.mark.parametrize("threshold", thresholds)
    def test(threshold):
        judge, fires, quiet = thresholds[threshold]
        assert judge(fires)
        assert not judge(quiet)

    return test


def each(values, rows=1):
    return dict.fromkeys(values, rows)


def numbers(counts):
    """The summary of a column with these rows per value."""
    values, filled = sorted(counts), sum(counts.values())
    rows = [0, *(counts[value] for value in values), 0]
    points, below = [], 0
    for value, before, n, after in zip(values, rows, rows[1:], rows[2:], strict=False):
        points.append(
            Point(float(value), n, max(before, after), below / filled, (below + n) / filled)
        )
        below += n
    whole = sum(point.rows for point in points if point.value.is_integer())
    negative = sum(point.rows for point in points if point.value < 0)
    return Numbers(filled, len(values), max(rows), whole, negative, tuple(points))


def text(filled=1000, distinct=1000, marks=(), **fields):
    """The summary of a text column. `marks` has the rows, or (rows, labels), of each mark."""
    given = {k: Frequency(*n if isinstance(n, tuple) else (n, n)) for k, n in dict(marks).items()}
    return Text(filled, distinct, marks=Text().marks | given, **fields)


def column(name, kind=Kind.FLOAT):
    return Column((name,), kind, kind.name, DIALECT)


def subject(columns=(), rows=1000, **options):
    table = Table(TableName("", "", "t"), DIALECT, tuple(columns), exp.to_table("t"))
    return Subject(Scope(table, rows), Options(**{"as_of": NOW} | options))


def run(
    step, summaries, kind=Kind.FLOAT, *, rows=None, count=None, ends=(), records=(), once=False
):
    """The findings of a step on the first column of {name: summary}, or `once` on their table.

    `count` answers any count of rows at fault, `ends` the extremes of all rows, `records` a query.
    """
    known = {
        column(name, Kind.TEXT if isinstance(summary, Text) else kind): summary
        for name, summary in summaries.items()
    }
    first = next(iter(known))

    def answer(measure):
        if isinstance(measure, list):
            return list(map(answer, measure))
        if isinstance(measure, NumberSurvey | TextSurvey):
            return known[measure.column]
        if isinstance(measure, Query):
            return records
        if measure.extreme_of:
            return (min if measure.function.find(exp.Min) else max)(ends, default=None)
        filled = (s.filled for c, s in known.items() if measure == aggregates.filled(c))
        return next(filled, known[first].top if count is None else count)

    table = subject(known, rows or known[first].filled)
    return drive(step(table) if once else step(table, first), answer)[0]


def drive(steps, answer):
    """The findings that a step yields and what it returns, when `answer` gives its summaries."""
    found, reply = [], None
    while True:
        try:
            asked = steps.send(reply)
        except StopIteration as end:
            return found, end.value
        found += [asked] if isinstance(asked, Finding) else []
        reply = None if isinstance(asked, Finding) else answer(asked)


def in_turn(*answers):
    """An `answer` for `drive` that gives these, whatever is asked."""
    rest = iter(answers)
    return lambda asked: next(rest)


def timeline(name="created_at", newest=DAYS[-1], rows=10_000):
    clock = Clock(column(name, Kind.TIMESTAMP), UTC, TODAY)
    return Timeline(clock, False, TODAY, each(DAYS, rows), 0, 0, newest, 0.0, False, False)


def giving(value):
    """A stand-in for a step that asks for nothing."""

    def step(*arguments):
        yield from ()
        return value

    return step

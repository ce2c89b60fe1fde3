"""A case on each side of the cliff check's thresholds, on daily figures and with no warehouse."""

from datetime import timedelta
from math import log
from types import SimpleNamespace

import pytest

from pipelie_sql.checks.cliff import _hollow_rows, _replacement, backlog
from pipelie_sql.checks.cliff.values import has_emptied, value_cliffs
from pipelie_sql.checks.cliff.variants import CATEGORY
from pipelie_sql.measures.days import Day, Days
from pipelie_sql.series.steps import Step
from pipelie_sql_dialects.duckdb.dialect import DuckDBDialect
from pipelie_sql_dialects.types import Column, Kind
from tests.series.daily_shares import START, daily


def cliffs(kind, *stretches):
    """The variants found in stretches of (days, rows a day, distinct values, size, label rows)."""
    figures = [rest for days, *rest in stretches for _ in range(days)]
    days = [
        Day(START + timedelta(at), rows, rows, distinct, size, 0, tuple(slots))
        for at, (rows, distinct, size, *slots) in enumerate(figures)
    ]
    column = Column(("x",), kind, kind.value, DuckDBDialect())
    return [
        c.finding.code.split("/")[1] for c in value_cliffs(column, Days(days, {}), False, False)
    ]


@pytest.mark.parametrize(
    ("rows", "days", "too_little", "enough"),
    [(8, 3, 1.4, 1.6), (8, 2, 7, 9), (7, 3, 7, 9), (7, 2, 7, 9)],
)
def test_a_brief_or_thin_change_of_scale_must_be_one_of_unit(rows, days, too_little, enough):
    for factor, found in ((too_little, []), (enough, ["scale"])):
        assert cliffs(Kind.FLOAT, (20, rows, 5, 0), (days, rows, 5, 100 * log(factor))) == found


@pytest.mark.parametrize(
    ("before", "days", "too_little", "enough"), [(20, 3, 23, 25), (20, 2, 29, 31), (3, 3, 4, 4.2)]
)
def test_length_but_not_a_counters_next_digit(before, days, too_little, enough):
    for length, found in ((too_little, []), (enough, ["length"])):
        assert (
            cliffs(Kind.TEXT, (20, 100, 90, 100 * before), (days, 100, 90, 100 * length)) == found
        )


@pytest.mark.parametrize(
    ("stretches", "is_found"),
    [
        ([(20, 400, 100), (2, 400, 11)], False),
        ([(20, 400, 100), (2, 400, 9)], True),
        ([(20, 400, 100), (3, 150, 25)], False),  # mostly because there are fewer rows
        ([(20, 400, 100), (3, 300, 25)], True),
        ([(20, 100, 60), (3, 400, 80)], False),
        ([(20, 100, 60), (3, 200, 42)], False),
        ([(20, 100, 1), (4, 100, 30)], False),  # one value a day is the column's way
        ([(20, 100, 1), (5, 100, 30)], True),
        ([(20, 100, 60), (3, 140, 28)], True),  # judged by the ratio, which fell to a third
        ([(20, 100, 40), (3, 140, 18)], False),  # judged by the count, which only halved
    ],
)
def test_variety(stretches, is_found):
    assert cliffs(Kind.FLOAT, *((*s, 0) for s in stretches)) == ["distinct"] * is_found


@pytest.mark.parametrize(("left", "first"), [(1, "distinct"), (2, "scale")])
def test_a_collapse_to_one_value_is_told_before_its_size(left, first):
    assert cliffs(Kind.FLOAT, (20, 100, 50, 0), (3, 100, left, 300))[0] == first


@pytest.mark.parametrize(("days", "too_few", "enough"), [(3, 156, 164), (2, 316, 324)])
def test_a_brief_change_of_mix_must_be_a_takeover(days, too_few, enough):
    for rows, found in ((too_few, []), (enough, ["category"])):
        assert cliffs(Kind.BOOLEAN, (20, 400, 2, 0, 80), (days, 400, 2, 0, rows)) == found


@pytest.mark.parametrize(("share", "severity"), [(0.89, None), (0.91, "critical")])
def test_a_column_is_emptied_though_stragglers_fill_it(share, severity):
    assert has_emptied(Step(START, None, 3, 0, share, None, None)) == severity


@pytest.mark.parametrize(
    ("lull", "surge", "is_it"), [(55, 145, True), (65, 145, False), (55, 135, False)]
)
def test_a_backlog_is_a_surge_after_a_lull(lull, surge, is_it):
    rows = {START + timedelta(at): n for at, n in enumerate([100] * 14 + [lull, surge])}
    assert backlog._is_catching_up(Step(max(rows), None, 1, 0, 1, None, None), rows) == is_it


@pytest.mark.parametrize(("days", "severity"), [(4, "info"), (5, "warning")])
def test_the_newest_rows_may_be_at_an_early_stage(days, severity):
    found, timeline = (
        CATEGORY.found("status", ""),
        SimpleNamespace(today=START + timedelta(days), rows={}),
    )
    backlog.excuse_backlog(found, Step(START, None, days, 0, 1, None, None), timeline, 0)
    assert found.severity == severity


@pytest.mark.parametrize(
    ("delay", "filled", "pending"),
    [
        (0.3, [100, 65], 1.6),
        (0.2, [100, 65], 0),
        (0.3, [100, 75], 0),
        (1, [100] + [50] * 59, 3),
        (1, [100] + [50] * 60, 0),
    ],
)
def test_days_stay_open_while_a_later_time_is_missing(monkeypatch, delay, filled, pending):
    monkeypatch.setattr(backlog, "delays", lambda *_: {"shipped_at": None})
    monkeypatch.setattr(backlog.aggregates, "filled", lambda *_: None)
    clock, days = SimpleNamespace(by_day=None, dated=list), range(len(filled))
    asking = backlog.days_pending(
        None, SimpleNamespace(clock=clock, days=days, rows=[100] * len(days))
    )
    next(asking)
    with pytest.raises(StopIteration) as end:
        asking.send([delay, filled])
    assert end.value.value == pytest.approx(pending)


@pytest.mark.parametrize(("hollow", "severity"), [(45, "warning"), (55, "critical")])
def test_hollow_rows_are_critical_once_they_are_most(hollow, severity):
    counts = {START + timedelta(at): n for at, n in enumerate([0] * 20 + [hollow] * 3)}
    (cliff,) = _hollow_rows(None, counts, dict.fromkeys(counts, 100))
    assert cliff.finding.severity == severity


@pytest.mark.parametrize(
    ("filled", "is_named"), [(0.18, False), (0.22, True), (0.78, True), (0.82, False)]
)
def test_a_replacement_fills_by_about_as_much(filled, is_named):
    old, new = (Column((name,), Kind.TEXT, "text", DuckDBDialect()) for name in ("old", "new"))
    step = Step(START + timedelta(20), None, 5, 0, 0.4, None, None)
    nulls = {new: daily([(20, 1), (5, 1 - filled)], 10**6)}
    assert (_replacement(old, step, nulls) == new) == is_named

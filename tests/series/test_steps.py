import random
from datetime import date, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from pipelie_sql.series.steps import DayValue, find_step

START = date(2026, 1, 5)


def shares(levels, rows, seed):
    draw = random.Random(seed)
    return [
        DayValue(START + timedelta(at), sum(draw.random() < p for _ in range(rows)) / rows, rows)
        for at, p in enumerate(levels)
    ]


@settings(max_examples=40)
@given(st.integers(10, 80), st.integers(1, 40), st.integers(0, 30), st.integers(0, 999))
def test_a_step_is_dated_to_the_day(before, during, after, seed):
    step = find_step(shares([0] * before + [0.9] * during + [0] * after, 100, seed), 0.08, [1])
    assert step.since == START + timedelta(before)
    assert step.until == (START + timedelta(before + during - 1) if after else None)


@settings(max_examples=40)
@given(st.integers(10, 60), st.integers(14, 60), st.integers(0, 999))
def test_a_slope_is_no_step(flat, rising, seed):
    levels = [0.05] * flat + [0.05 + 0.9 * day / rising for day in range(rising)]
    assert find_step(shares(levels, 400, seed), 0.08) is None


def test_a_monthly_run_is_a_rhythm():
    levels = [0.6 if day % 30 == 20 else 0.05 for day in range(175)]
    assert find_step(shares(levels, 200, 1), 0.08) is None


def test_a_repair_by_less_than_half_is_partial():
    step = find_step(shares([0] * 30 + [1] * 12 + [0.65] * 10, 200, 1), 0.08, [1])
    assert (step.days, step.recovery) == (12, "partial")


@given(st.lists(st.tuples(st.floats(0, 1), st.integers(1, 10**6)), max_size=40))
def test_any_series_gets_an_answer_within_its_days(pairs):
    readings = [DayValue(START + timedelta(at), *pair) for at, pair in enumerate(pairs)]
    step = find_step(readings, 0.02)
    assert step is None or START < step.since <= (step.until or readings[-1].day)

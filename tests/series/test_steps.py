import random
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelie_sql.series.steps import DayValue, find_step
from tests.series.daily_shares import START, daily, outcome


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


def test_a_monthly_run_is_a_routine():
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


@pytest.mark.parametrize(
    ("stretches", "rows", "seed", "found"),
    [
        # Found, and dated to the day.
        ([(6, 0.02), (3, 0.17), (3, 0.02)], 200, 1, (6, 8, "full")),
        ([(12, 0.02), (8, 0.17), (8, 0.02)], 50, 7, (12, 19, "full")),
        ([(35, 0), (8, 0.12)], 8, 1, (35, None, None)),
        ([(4, 0), (3, 0.2), (5, 0), (3, 0.2)], 5000, 1, (12, None, None)),
        ([(12, 0.5), (1, 0.3), (5, 0.5), (3, 0.7)], 5000, 0, (18, None, None)),
        ([(35, 0.5), (12, 0.3), (4, 0.5), (5, 0.7)], 200, 3, (51, None, None)),
        # The day before is part of the step if it holds more than a trace of it.
        ([(16, 0.02), (1, 0.03), (5, 0.12)], 5000, 9, (16, None, None)),
        ([(35, 0.1), (1, 0.2), (3, 0.22)], 200, 9, (35, None, None)),
        ([(20, 0), (1, 0.02), (3, 0.3)], 5000, 9, (20, None, None)),
        ([(16, 0), (1, 0.01), (20, 0.6)], 200, 4, (17, None, None)),
        # Repairs: whole, partial, and too slight to end the step.
        ([(35, 0), (2, 0.6), (1, 0.03)], 8, 4, (35, 36, "full")),
        ([(28, 0), (5, 0.5), (8, 0.04)], 15, 9, (28, 32, "full")),
        ([(8, 0.02), (3, 0.62), (8, 0.07)], 15, 4, (8, 10, "full")),
        ([(28, 0.1), (2, 0.4), (8, 0.12)], 5000, 6, (28, 29, "full")),
        ([(8, 0), (5, 0.2), (14, 0.03)], 5000, 6, (8, 12, "partial")),
        ([(8, 0.02), (12, 0.62), (8, 0.44)], 5000, 8, (8, 19, "partial")),
        ([(8, 0.02), (20, 0.62), (8, 0.54)], 200, 3, (8, None, None)),
        # Too little history, and slopes.
        ([(3, 0.3), (1, 0.9), (14, 0.3)], 200, 5, None),
        ([(3, 0.02), (8, 0.22), (3, 0.02)], 200, 7, None),
        ([(6, 0.1), (2, 0.2), (1, 0.3), (1, 0.4)], 5000, 2, None),
        ([(12, 0.1), (2, 0.17), (2, 0.25), (1, 0.32), (2, 0.4)], 200, 2, None),
        ([(5, 0), (2, 0.05), (1, 0.1), (1, 0.15), (2, 0.2), (2, 0.25), (2, 0.3)], 50, 6, None),
        # A third burst is a routine, unless it is far larger or longer than the others.
        ([(5, 0), *[(1, 0.1), (9, 0)] * 2, (3, 0.15)], 15, 5, None),
        ([(28, 0), *[(1, 0.15), (9, 0)] * 2, (1, 0.22)], 5000, 7, None),
        ([(6, 0.1), *[(1, 0.3), (9, 0.1)] * 2, (1, 0.4)], 200, 2, None),
        ([(8, 0.02), *[(1, 0.52), (9, 0.02)] * 2, (3, 0.77)], 200, 8, None),
        ([(28, 0.1), *[(1, 0.2), (9, 0.1)] * 2, (3, 0.4)], 50, 2, (48, None, None)),
        ([(5, 0.02), *[(1, 0.17), (9, 0.02)] * 2, (4, 0.17)], 5000, 2, (25, None, None)),
        ([(6, 0.02), *[(1, 0.17), (9, 0.02)] * 2, (1, 0.47)], 5000, 2, (26, None, None)),
    ],
)
def test_cases_near_each_threshold(stretches, rows, seed, found):
    assert outcome(daily(stretches, rows, seed)) == found

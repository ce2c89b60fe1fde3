from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelie_sql.series import comparison as c
from pipelie_sql.series.comparison import Mix, Share, compare_mixes, has_risen
from pipelie_sql.series.steps import find_rise
from tests.series.daily_shares import START, daily

MANY = 10**7  # rows, among which any change is sure


@pytest.mark.parametrize(
    ("policy", "before", "too_little", "enough"),
    [
        (c.DRIFT_NULLS, 0.3, 0.39, 0.41),
        (c.DRIFT_NULLS, 0.01, 0.029, 0.031),
        (c.DRIFT_NULLS, 0, 0.0009, 0.0011),
        (c.DRIFT_NULLS, 0.98, 0.999, 1),
        (c.CLIFF_NULLS, 0.3, 0.37, 0.39),
        (c.CLIFF_NULLS, 0.02, 0.059, 0.061),
        (c.CLIFF_NULLS, 0, 0.039, 0.041),
        (c.CLIFF_BLANKS, 0, 0.09, 0.11),
        (c.CLIFF_HOLLOW, 0, 0.019, 0.021),
        (c.BATCH_EMPTIED, 0.2, 0.59, 0.61),
        (c.BATCH_FAULT, 0.02, 0.029, 0.031),
        (c.BATCH_FAULT, 0.5, 0.59, 0.61),
        (c.BATCH_NOTABLE, 0.2, 0.24, 0.26),
        (c.PARTITION_NULLS, 0.01, 0.049, 0.051),
        (c.PARTITION_TOP, 0.5, 0.69, 0.71),
    ],
)
def test_a_rise_must_be_large(policy, before, too_little, enough):
    assert not has_risen(Share(before, MANY), Share(too_little, MANY), policy)
    assert has_risen(Share(before, MANY), Share(enough, MANY), policy)
    assert not has_risen(Share(enough, MANY), Share(before, MANY), policy)


@pytest.mark.parametrize(
    ("policy", "too_few", "enough"), [(c.DRIFT_NULLS, 80, 85), (c.BATCH_FAULT, 190, 200)]
)
def test_a_rise_must_be_beyond_chance(policy, too_few, enough):
    assert not has_risen(Share(0.01, MANY), Share(0.06, too_few), policy)
    assert has_risen(Share(0.01, MANY), Share(0.06, enough), policy)


@pytest.mark.parametrize(
    ("policy", "too_little", "enough"),
    [
        (c.CHANGE_OF_UNIT, 7.9, 8),
        (c.CLIFF_SCALE, 1.4, 1.6),
        (c.CLIFF_LENGTH, 1.15, 1.25),
        (c.CLIFF_VARIETY, 2.4, 2.6),
    ],
)
def test_a_level_scales_either_way(policy, too_little, enough):
    for before, after, is_scaled in ((1, too_little, False), (1, enough, True), (0, 0, False)):
        assert c.has_scaled(before, after, policy) == is_scaled
        assert c.has_scaled(after, before, policy) == is_scaled


def two_labels(share, rows=MANY):
    return Mix({"card": share, "cash": 1 - share}, rows)


@pytest.mark.parametrize(("policy", "points"), [(c.DRIFT_MIX, 0.2), (c.PARTITION_MIX, 0.1)])
def test_a_mix_must_move_far(policy, points):
    assert not compare_mixes(two_labels(0.3), two_labels(0.29 + points), policy).moved
    moved = compare_mixes(two_labels(0.3), two_labels(0.31 + points), policy).moved
    assert moved == pytest.approx(points + 0.01)


def test_a_small_sample_says_little_of_a_mix():
    assert not compare_mixes(two_labels(0.3), two_labels(0.6, 30), c.DRIFT_MIX).moved
    for rows, missed in ((140, []), (160, ["cash"])):
        usual, few = two_labels(0.9), Mix({"card": 1}, rows)
        assert compare_mixes(usual, few, c.DRIFT_MIX).lost == missed
        assert compare_mixes(few, usual, c.DRIFT_MIX).new == missed


@pytest.mark.parametrize(
    ("before", "after", "is_moved"),
    [(0.004, 0.09, True), (0.006, 0.1, False), (0, 0.07, False), (0.5, 0.29, True)],
)
def test_a_label_that_comes_or_goes_need_move_less(before, after, is_moved):
    assert c.has_moved(before, after, c.CLIFF_MIX) == is_moved


@pytest.mark.parametrize(("share", "rows", "limit"), [(0.04, 400, 0.21), (0.64, 10**4, 0.96)])
def test_a_drafted_limit_leaves_room(share, rows, limit):
    assert c.upper_limit(Share(share, rows)) == pytest.approx(limit)


@given(
    st.floats(0, 0.5), st.floats(0, 0.5), st.sampled_from([0.05, 0.1]), st.sampled_from([2, 3, inf])
)
def test_days_and_totals_agree_under_one_policy(before, rise, points, factor):
    policy, after = c.SharePolicy(points, factor, 0.02, is_sure=c.by_tail_bound), before + rise
    if abs(after - policy.limit(before)) > 0.001:
        step = find_rise(daily([(20, before), (5, after)], 10**10), policy)
        assert bool(step) == has_risen(Share(before, MANY), Share(after, MANY), policy)


@given(st.floats(0, 0.013), st.floats(0.041, 1))
def test_nulls_that_triple_to_a_few_percent_are_seen_by_every_caller(before, after):
    sides = Share(before, MANY), Share(after, MANY)
    assert all(has_risen(*sides, p) for p in (c.DRIFT_NULLS, c.CLIFF_NULLS, c.BATCH_FAULT))


@pytest.mark.parametrize("seed", range(10))
def test_one_to_six_percent_is_a_step_once_it_lasts_and_the_rows_make_it_sure(seed):
    step = find_rise(daily([(30, 0.01), (3, 0.06)], 1000, seed), c.CLIFF_NULLS)
    assert ((step.since - START).days, step.until) == (30, None)
    assert not find_rise(daily([(30, 0.01), (2, 0.06)], 1000, seed), c.CLIFF_NULLS)
    assert not find_rise(daily([(30, 0.01), (3, 0.06)], 15, seed), c.CLIFF_NULLS)


@pytest.mark.parametrize("rows", [5, 30, 200, 5000])
def test_small_and_noisy_days_give_no_rise(rows):
    swinging = [(1 + week % 4, (0.01, 0.05, 0.02, 0.06, 0.005)[week % 5]) for week in range(30)]
    for seed in range(15):
        for stretches in ([(90, 0.002)], [(90, 0.01)], [(90, 0.03)], swinging):
            assert not find_rise(daily(stretches, rows, seed), c.CLIFF_NULLS)

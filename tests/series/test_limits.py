"""A case on each side of every limit: each rule is false at one value and true at one close by."""

import random
from datetime import date, datetime, time
from functools import cache
from math import exp, sin

from pipelie_sql.series import judge_days, judge_hours
from pipelie_sql.series.baseline import SeriesModel, fit
from pipelie_sql.series.calendar import HOUR, DayKind, classify
from pipelie_sql.series.ceiling import find_ceilings
from pipelie_sql.series.losses import Losses
from pipelie_sql.series.lulls import _has_flat_weeks, _ran_flat
from pipelie_sql.series.shifts import LevelShift, find_shifts
from pipelie_sql.series.silence import find_gaps, overdue
from pipelie_sql.series.spans import Forecast
from tests.limits import limit
from tests.series.synthetic import DAY, NOW, ago, scaled, table

FLAT = (1,) * 7
LABOR_DAY = 72  # days ago
table = cache(table)
STEADY = table(size=10**6, noise=0.003, trend=0, week=FLAT, days=110)
WEEKLY = table(size=10**6, noise=0.003, trend=0, days=110)
NOISY = table(noise=0.1, trend=0, days=110)
SWINGING = {day: round(n * exp(0.1 * sin(day.toordinal() / 9))) for day, n in table().items()}


def found(counts, variant=None, **options):
    incidents = judge_days(counts, NOW, **options).incidents
    return [incident for incident in incidents if variant in (None, incident.variant)]


def cut(counts, loss, first, last=1):
    return scaled(counts, 1 - loss, first, last)


def leaking(counts, loss, days):
    for back in range(1, days + 1):
        counts = cut(counts, loss * (days + 1 - back) / days, back, back)
    return counts


def constant(rows, days=100):
    return {ago(back): rows for back in range(1, days + 1)}


# One day


@limit(0.34, 0.36)
def test_least_loss_of_a_day(loss):
    return found(cut(STEADY, loss, 6, 6))


@limit(0.47, 0.49)
def test_least_loss_of_the_last_day(loss):
    return found(cut(STEADY, loss, 1))


@limit(0.47, 0.49)
def test_least_loss_of_a_day_before_a_holiday_weekend(loss):
    return found(cut(WEEKLY | {ago(LABOR_DAY): 9}, loss, 75, 75), country="US")


@limit(0.84, 0.86)
def test_least_loss_of_a_bridge_day(loss):
    counts = {day + 14 * DAY: n for day, n in cut(cut(WEEKLY, loss, 5, 5), 0.9, 6, 6).items()}
    return judge_days(counts | {date(2026, 9, 7): 9}, NOW + 14 * DAY, country="US").incidents


@limit(0.63, 0.66)
def test_a_low_day_in_noise(loss):
    return found(cut(table(noise=0.15, days=110), loss, 6, 6))


@limit(0.64, 0.67)
def test_least_gain_of_a_day(gain):
    return found(cut(STEADY, -gain, 6, 6))


@limit(1.3, 1.4)
def test_a_high_day_in_noise(gain):
    return found(cut(table(noise=0.2, days=110), -gain, 6, 6))


@limit(5, 6)
def test_days_needed_before_a_low_day(days):
    return found(cut(STEADY, 0.9, 110 - days, 110 - days))


@limit(0.085, 0.082)
def test_a_low_day_among_low_days(around):
    counts = cut(cut(STEADY, around, 42, 41), 0.5, 40, 40)
    return [i for i in found(cut(counts, around, 39, 39)) if i.since == i.until == ago(40)]


# Lasting changes


@limit(0.077, 0.08)
def test_least_lasting_loss(loss):
    return found(cut(STEADY, loss, 9))


@limit(2, 3)
def test_shortest_lasting_loss(days):
    return found(cut(STEADY, 0.2, days))


@limit(0.24, 0.26)
def test_a_large_loss(loss):
    return found(cut(STEADY, loss, 9))[0].large


@limit(0.17, 0.18)
def test_smallest_lasting_loss_in_noise(loss):
    return judge_days(NOISY, NOW).smallest_lasting_loss < loss


@limit(0.18, 0.2)
def test_a_recent_drop_in_noise(loss):
    return found(cut(NOISY, loss, 9), "drop")


@limit(0.33, 0.34)
def test_an_old_drop_in_noise(loss):
    return found(cut(NOISY, loss, 30))


@limit(0.45, 0.47)
def test_a_drop_in_noise_that_is_over(loss):
    return found(cut(NOISY, loss, 40, 30))


@limit(0.23, 0.24)
def test_a_drop_in_a_level_that_swings(loss):
    return found(cut(SWINGING, loss, 30))


@limit(0.079, 0.081)
def test_smallest_lasting_loss_of_a_constant_feed(loss):
    return judge_days(constant(1000), NOW).smallest_lasting_loss < loss


@limit(0.2, 0.21)
def test_a_drop_in_a_short_history(loss):
    return found(cut(table(noise=0.06, days=24), loss, 4))


@limit(0.1, 0.12)
def test_a_drop_around_a_holiday(loss):
    counts = cut(table(noise=0.05, days=110) | {ago(LABOR_DAY): 9}, loss, 10)
    return found(counts, "drop", country="US")


@limit(0.16, 0.18)
def test_a_drop_in_a_growing_feed(loss):
    return found(cut(table(size=10**6, noise=0.003, trend=0.012, days=110), loss, 13))


@limit(0.097, 0.1)
def test_least_recent_leak(loss):
    return found(leaking(STEADY, loss, 14), "leak")


@limit(0.19, 0.21)
def test_least_old_leak(loss):
    return found(leaking(STEADY, loss, 35), "leak")


@limit(0.21, 0.23)
def test_a_leak_in_noise(loss):
    return found(leaking(table(noise=0.06), loss, 16), "leak")


@limit(4, 5)
def test_shortest_leak(days):
    return found(leaking(STEADY, 0.3, days), "leak")


@limit(64, 63)
def test_history_needed_before_a_leak(days):
    return found(leaking(STEADY, 0.6, days), "leak")


@limit(14, 13)
def test_first_day_of_a_leak(back):
    return found(leaking(STEADY, 0.3, 16), "leak")[0].since <= ago(back)


@limit(2.3, 2.1)
def test_a_lasting_rise_to_about_twice_the_rows(factor):
    return found(scaled(STEADY, factor, 20))


@limit(0.15, 0.14)
def test_twice_the_rows_in_noise(noise):
    return found(scaled(table(1, noise=noise, days=110), 2, 20), "spike")


@limit(0.69, 0.71)
def test_a_drop_ends_where_it_crept_back(recovery):
    counts = STEADY
    for back in range(1, 61):
        counts = cut(counts, 0.5 * (1 - recovery * (60 - back) / 60), back, back)
    return found(counts, "drop")[0].until


@limit(0.21, 0.22)
def test_a_drop_begins_near_a_holiday_if_those_days_fell_too(loss):
    counts = cut(cut(WEEKLY | {ago(LABOR_DAY): 9}, loss, 75, 73), 0.4, 71)
    return found(counts, "drop", country="US")[0].since < ago(LABOR_DAY)


# The search for steps and ramps, in units of the noise


def shifts(*levels, walk=0.001):
    values = [level for days, level in levels for _ in range(days)]
    return [(s.start, s.stop) for s in find_shifts(values, [1.0] * len(values), walk)]


@limit(1.1, 1.2)
def test_a_notable_step(size):
    return shifts((40, 0), (10, -size))


@limit(4.3, 4.4)
def test_an_edge_that_is_worth_trying(size):
    return shifts((40, 0), (2, -size), (20, 0))


@limit(0.7, 0.73)
def test_a_long_fall_is_undone_by_a_like_rise(share):
    return (30, 60) in shifts((30, 0), (30, -8), (30, 8 * share - 8), walk=0.1)


@limit(1.5, 1.4)
def test_a_long_fall_is_not_undone_by_a_larger_rise(share):
    return (30, 60) in shifts((30, 0), (30, -8), (30, 8 * share - 8), walk=0.1)


@limit(4.7, 4.9)
def test_the_end_of_a_long_rise_belongs_to_it(size):
    return (30, 60) in shifts((30, 0), (30, size), (30, 0), walk=0.1)


@limit(8, 7)
def test_a_brief_rise_needs_no_matching_edges(days):
    return (30, 30 + days) in shifts((30, 0), (days, 5), (3, 2))


@limit(15, 14)
def test_a_brief_fall_needs_no_matching_edges(days):
    return (30, 30 + days) in shifts((30, 0), (days, -5), (3, -2))


@limit(1.8, 1.9)
def test_a_step_has_ended(back):
    return shifts((40, 0), (10, -3), (2, back - 3))[0] == (40, 50)


@limit(0.37, 0.38)
def test_a_step_wins_a_near_tie_with_a_ramp(slope):
    fall = [-3 * (1 - slope) - slope * day / 2 for day in range(12)]
    return find_shifts([0] * 40 + fall, [1.0] * 52, 0.001)[0].ramp


@limit(2, 3)
def test_a_step_of_a_few_days_is_searched_again(days):
    return len(shifts((30, 0), (days - 1, -40), (1, -25), (30, 0))) > 1


@limit(16, 17)
def test_most_shifts(count):
    return len(shifts(*[(6, 0), (1, -30)] * count, (6, 0))) < count


# Incidents among log counts whose noise is known


def losses(*values, sd=0.1, kinds=()):
    days = len(values)
    known = SeriesModel([0.0] * days, list(values), [sd**2] * days, walk=1e-6, trend=0.0)
    return Losses(known, [DayKind.ORDINARY] * (days - len(kinds)) + list(kinds), set())


def ramp(depth, days):
    return [-depth * (day + 1) / days for day in range(days)]


@limit(0.16, 0.18)
def test_a_recent_leak_in_known_noise(depth):
    return losses(*[0] * 60, *ramp(depth, 18)).spans()


@limit(3.3, 3.6)
def test_standard_deviations_of_a_recent_leak(z):
    fitted = losses(*[0] * 60, *ramp(0.2, 18))
    fitted.shifts = [LevelShift(60, 78, ramp=True, size=-0.2, z=-z)]
    return fitted.spans()


@limit(0.27, 0.26)
def test_a_doubling_must_be_beyond_doubt(sd):
    return losses(*[0] * 60, *[0.69] * 20, sd=sd).spans()


@limit(0.2, 0.21)
def test_days_near_a_holiday_weigh_less(depth):
    return losses(*[0] * 60, *[-depth] * 9, kinds=[DayKind.NEAR_HOLIDAY] * 6).spans()


@limit(28, 29)
def test_a_long_leak_is_not_learnt_from(days):
    return losses(*[0] * 60, *ramp(2, days)).suspect_days()


@limit(29, 30)
def test_days_needed_before_a_long_leak(days):
    return losses(*[0] * days, *ramp(4, 60)).spans()


@limit(5, 6)
def test_medians_must_confirm_a_drop(tenths):
    fitted = losses(*[0] * 60, *[-tenths / 10] * 10)
    fitted.shifts = [LevelShift(60, 70, ramp=False, size=-1.0, z=-20)]
    return fitted.spans()


@limit(2, 1)
def test_a_low_day_in_a_dip_is_excused(beside):
    dip = [-0.3] * beside
    fitted = losses(*[0] * 40, *dip, -0.6, *dip, *[0] * 20, sd=0.01)
    fitted.shifts = []
    return fitted.spans()


@limit(0.039, 0.038)
def test_a_dip_is_judged_by_the_two_days_on_each_side(second):
    fitted = losses(*[0] * 40, -second, -0.3, -0.6, -0.3, -second, *[0] * 20, sd=0.01)
    fitted.shifts = []
    return fitted.spans()


# The model


def model(counts):
    return fit([counts[day] for day in sorted(counts)], range(1, len(counts)))


@limit(0.009, 0.011)
def test_least_noise(sd):
    return model(constant(1000)).noise[-1] < sd**2


@limit(0.045, 0.047)
def test_a_scheduled_feed_is_steadier_than_chance(noise):
    rng = random.Random(0)
    return model({d: rng.gauss(100, 100 * noise) for d in constant(0)}).noise[-1] > 0.008


@limit(0.028, 0.03)
def test_a_noisy_weekday_is_allowed_for_up_to_a_point(sd):
    rng = random.Random(0)
    counts = STEADY | {ago(back): 10**6 * rng.uniform(0.3, 2) for back in range(1, 110, 7)}
    return model(counts).noise[-1] < sd**2


@limit(10, 11)
def test_weeks_after_which_a_weekday_has_a_new_level(weeks):
    counts = constant(1000, 180) | {ago(1 + 7 * week): 2000 for week in range(weeks)}
    return judge_days(counts, NOW).expected[ago(1)] > 1800


@limit(13, 14)
def test_least_history(days):
    return not judge_days(constant(100, days), NOW).unjudged


@limit(9, 10)
def test_least_days_with_rows(days):
    counts = constant(100, days) | {ago(45): 100}
    return "history" not in (judge_days(counts, NOW).unjudged or "")


@limit(59, 60)
def test_a_long_history_of_few_days_is_sparse(days):
    return "seldom" in judge_days({ago(1): 9, ago(days): 9}, NOW).unjudged


@limit(3, 4)
def test_least_rows_a_day(rows):
    return not judge_days(constant(rows), NOW).unjudged


@limit(9, 10)
def test_rows_on_closed_days(count):
    mondays = {day: 50 for day in constant(0, 140) if day.weekday() == 0}
    strays = dict.fromkeys([ago(3 + 8 * at + at // 6) for at in range(count)], 50)
    return judge_days(mondays | strays, NOW).unjudged


@limit(182, 181)
def test_look_back(days):
    return ago(days) in judge_days(constant(100, 30) | {ago(days): 100}, NOW).actual


@limit(4, 5)
def test_a_weekday_is_closed_once_it_is_mostly_empty(weeks):
    counts = constant(100, 49) | {ago(3 + 7 * week): 0 for week in range(weeks)}
    return DayKind.CLOSED in classify(sorted(counts), [counts[d] for d in sorted(counts)], None)


@limit(4, 5)
def test_a_weekday_is_closed_after_an_even_number_of_weeks(weeks):
    counts = constant(100, 56) | {ago(3 + 7 * week): 0 for week in range(weeks)}
    return DayKind.CLOSED in classify(sorted(counts), [counts[d] for d in sorted(counts)], None)


@limit(3, 2)
def test_a_young_feed_that_opens_on_few_weekdays_may_come_on_any(weekdays):
    days = sorted(day for day in constant(0) if day.weekday() < weekdays and day < ago(2))[-9:]
    return judge_days(dict.fromkeys(days, 50), NOW + 60 * DAY).stale.since.weekday() >= weekdays


@limit(0.7, 0.73)
def test_ewma_of_a_low_day_is_part_of_its_z(share):
    signals = found(cut(STEADY, 0.5, 6, 6))[0].signals
    return signals.ewma / signals.z < share


@limit(0.49, 0.51)
def test_cusum_of_a_drop(slack):
    signals = found(cut(STEADY, 0.5, 6, 6))[0].signals
    return signals.cusum - signals.z < slack


# Silence


@limit(14, 15)
def test_rows_a_day_from_which_an_empty_one_is_a_gap(rows):
    return found(scaled(table(size=rows, noise=0, trend=0, week=FLAT), 0, 9, 9), "gap")


@limit(10, 11)
def test_pauses_that_make_a_habit(pauses):
    return not found(constant(100, 180) | {ago(3 + 6 * at): 0 for at in range(pauses)})


@limit(3, 4)
def test_pauses_that_make_a_habit_in_a_short_history(pauses):
    return not found(constant(100, 28) | {ago(3 + 4 * at): 0 for at in range(pauses)})


@limit(2.9, 3.1)
def test_pauses_that_chance_explains_are_no_habit(expected):
    counts = [0, 1, 0, 1, 0, 1, 0, 1, 0]
    means = [expected] * 8 + [100]
    forecast = Forecast([], counts, means, [1 / mean for mean in means], 0)
    return not find_gaps(forecast, [True] * 9)


def is_overdue(waits, silence):
    counts = [n for wait in waits for n in [1] + [0] * (wait - 1)] + [1] + [0] * silence
    return overdue([ago(-at) for at in range(len(counts))], counts, [True] * len(counts))


@limit(2, 3)
def test_arrivals_needed_to_be_overdue(waits):
    return is_overdue([30] * waits, 100)


@limit(36, 37)
def test_a_regular_feed_is_overdue(silence):
    return is_overdue([30] * 5, silence)


@limit(88, 89)
def test_an_irregular_feed_is_overdue(silence):
    return is_overdue([10, 12, 14, 16, 18, 20, 22, 24, 26, 30, 60], silence)


@limit(40, 39)
def test_waits_that_are_regular(longest):
    return is_overdue([30] * 9 + [longest], 38)


# Ceilings


def is_capped(cap=5000, hits=3, others=30, distinct=30, noise=0.01, since=0):
    counts = [cap - 1 - at % distinct for at in range(others)]
    return find_ceilings(counts + [cap] * hits + counts[:since], noise)


@limit(2, 3)
def test_hits_of_a_ceiling(hits):
    return is_capped(hits=hits, noise=1)


@limit(3e-05, 3.1e-05)
def test_hits_that_chance_explains(noise):
    return is_capped(noise=noise)


@limit(4, 5)
def test_counts_that_differ_in_a_short_history(distinct):
    return is_capped(others=12, distinct=distinct)


@limit(9, 10)
def test_counts_that_differ(distinct):
    return is_capped(others=40, distinct=distinct)


@limit(19, 20)
def test_counts_that_differ_in_a_long_history(distinct):
    return is_capped(others=180, distinct=distinct)


@limit(3, 2)
def test_digits_of_a_round_number(digits):
    return is_capped(cap=int("1234"[:digits].ljust(5, "0")))


@limit(7, 8)
def test_least_binary_limit(bits):
    return is_capped(cap=2**bits - 1, hits=9)


@limit(14, 13)
def test_a_ceiling_still_holds(since):
    return is_capped(since=since)[0].stop == 33 + since


# Holidays


def judged_as_usual(counts):
    """Whether a loss of 40% on the day after Labor Day is an incident."""
    return found(cut(counts, 0.4, 71, 71), country="US")


def with_holiday(counts, factor):
    return scaled(counts, factor, 138, 138)  # Independence Day, as observed


def summer():
    return table(size=10**6, noise=0.003, trend=0, week=(1,) * 5 + (0.5, 0.5), days=150)


@limit(0.89, 0.92)
def test_a_holiday_that_ran_flat(factor):
    return judged_as_usual(with_holiday(summer(), factor))


@limit(1.4, 1.2)
def test_a_busy_holiday(factor):
    return judged_as_usual(with_holiday(summer(), factor))


@limit(0.84, 0.87)
def test_a_flat_holiday_at_few_rows(factor):
    return judged_as_usual(with_holiday({day: n // 5000 for day, n in summer().items()}, factor))


@limit(0.72, 0.75)
def test_a_flat_holiday_at_very_few_rows(factor):
    counts = {day: 40 if day.weekday() < 5 else 20 for day in summer()}
    return judged_as_usual(with_holiday(counts, factor))


@limit(4, 5)
def test_weeks_with_which_a_holiday_is_compared(weeks):
    holiday = ago(LABOR_DAY)
    counts = constant(10**6, 150) | {holiday - 7 * weeks * DAY: 2 * 10**6}
    return _ran_flat(holiday, counts, {holiday})


@limit(13, 14)
def test_weeks_that_show_weekdays_to_be_alike(days):
    return _has_flat_weeks(constant(100, days))


@limit(0.93, 0.96)
def test_weekdays_that_are_alike(sunday):
    return judged_as_usual(table(size=10**6, noise=0.003, week=(1,) * 6 + (sunday,), days=110))


@limit(0.85, 0.88)
def test_weekdays_that_are_alike_at_few_rows(sunday):
    return judged_as_usual({d: round(100 * (sunday if d.weekday() == 6 else 1)) for d in STEADY})


def lulls(counts, loss):
    return judge_days(cut(counts, loss, 75, 71), NOW, country="US").lulls


@limit(0.1, 0.11)
def test_least_lull(loss):
    return lulls(WEEKLY, loss)


@limit(0.26, 0.27)
def test_a_lull_in_noise(loss):
    return lulls(NOISY, loss)


@limit(0.14, 0.16)
def test_a_day_joins_a_lull(loss):
    counts = cut(cut(table(noise=0.05, days=110), 0.4, 74, 71), loss, 75, 75)
    return judge_days(counts, NOW, country="US").lulls[0].since == ago(75)


# Hours


@cache
def hourly(rows=10_000, noise=0.01, days=22):
    rng = random.Random(0)
    return {
        NOW - HOUR * back: round(rows * rng.gauss(1, noise)) for back in range(1, 24 * days + 1)
    }


def in_hours(counts, loss, first, last):
    cuts = {NOW - HOUR * back for back in range(last, first + 1)}
    counts = {hour: round(n * (1 - loss)) if hour in cuts else n for hour, n in counts.items()}
    return judge_hours(counts, NOW).incidents


@limit(0.69, 0.71)
def test_a_low_hour_in_noise(loss):
    return in_hours(hourly(noise=0.15), loss, 30, 30)


@limit(0.22, 0.24)
def test_an_hour_joins_a_run(loss):
    counts = hourly(noise=0.1) | {NOW - 31 * HOUR: 10_000 * (1 - loss)}
    return in_hours(counts, 0.9, 30, 28)[0].since == NOW - 31 * HOUR


@limit(8, 7)
def test_an_hour_that_is_often_empty(days):
    empty = {datetime.combine(ago(1 + at), time(3)): 0 for at in range(days)}
    return judge_hours(hourly() | empty, NOW).expected[datetime.combine(ago(1), time(3))]


@limit(17, 18)
def test_like_hours_needed(days):
    sunday = datetime.combine(ago(3), time(3))
    return judge_hours(hourly(days=days), NOW).expected[sunday]


@limit(0.041, 0.039)
def test_a_scheduled_hourly_feed(noise):
    return in_hours(hourly(rows=50, noise=noise), 0.65, 30, 30)


@limit(2, 3)
def test_an_incident_of_days_is_dated_to_the_hour(days):
    incidents = in_hours(hourly(days=30), 0.4, 48 + 24 * days + 2, 49)
    return [i.since for i in incidents] == [NOW - HOUR * (50 + 24 * days)]


@limit(0.39, 0.41)
def test_a_low_day_is_said_unless_its_low_hours_explain_it(loss):
    counts = hourly() | {NOW - HOUR * back: 100 for back in range(67, 73)}
    return len(in_hours(counts, loss, 63, 49)) > 1

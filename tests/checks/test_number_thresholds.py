"""A case on each side of every threshold by which numbers and times are judged."""

from pipelie_sql.checks import clock_in_disguise as clock
from pipelie_sql.checks import degenerate, impossible_values, placeholders, truncation
from pipelie_sql.checks.shared.absent import DAY, YEAR
from pipelie_sql_dialects.types import Kind
from tests.checks.summaries import (
    NOW,
    both_sides,
    column,
    drive,
    each,
    in_turn,
    numbers,
    run,
    subject,
)


def judged_by(step, kind=Kind.FLOAT):
    return lambda counts, name="level", **more: run(step, {name: numbers(counts)}, kind, **more)


sentinel = judged_by(placeholders.numbers)
sentinel_day = judged_by(placeholders.dates, Kind.TIMESTAMP)
impossible = judged_by(impossible_values.out_of_bounds)
future = judged_by(impossible_values.future, Kind.TIMESTAMP)
capped = judged_by(truncation.capped)
unpadded = judged_by(truncation.zeros_of_numbers)
constant = judged_by(degenerate.one_number)
ticks = judged_by(clock.alone)


def beyond(value, rows, gap):
    """A value past real ones whose range is 40."""
    return sentinel({value: rows} | each(range(value - gap - 40, value - gap + 1)))


def among(marker, name):
    return sentinel(each(range(0, 200_000, 5000)) | {marker: 9}, name)


def finds_all(markers):
    (found,) = sentinel(each(range(1, 9)) | each([10**n - 1 for n in range(3, 3 + markers)], 2))
    return len(found.evidence["values"]) == markers


test_sentinels = both_sides(
    most_sentinels=(finds_all, 4, 5),
    repeated=(lambda n: sentinel({-1: n} | each(range(10, 20))), 3, 2),
    scale_values=(lambda n: sentinel({-1: 3} | each(range(10, 10 + n))), 4, 3),
    many_values=(lambda n: sentinel({-1: 4} | each(range(n))), 20, 19),
    end_spike=(lambda n: sentinel({-1: n} | each(range(30), 10)), 40, 39),
    inner_spike=(lambda n: sentinel({-999: n} | each(range(-2000, 0, 50), 10)), 50, 49),
    gap_steps=(lambda low: sentinel({-1: 3} | each(range(low, low + 10), 3)), 3, 2),
    marker_gap=(lambda gap: beyond(999, 2, gap), 60, 59),
    spike_gap=(lambda gap: beyond(999, 4, gap), 10, 9),
    round_gap=(lambda gap: beyond(500, 4, gap), 80, 79),
    lone_marker=(lambda marker: sentinel({marker: 1} | each(range(-10, 0))), -999, -888),
    inner_marker=(lambda marker: among(marker, "level"), 9999, 9998),
    price_marker=(lambda marker: among(marker, "price"), 99_999, 65_535),
    huge=(lambda value: sentinel(each([*range(1, 9), value])), 1.1e30, 0.91e30),
    far_years=(lambda n: sentinel_day(each([0, n * DAY, (n + 1) * DAY])), 1826, 1825),
    far_steps=(lambda n: sentinel_day(each([0, *(YEAR * y for y in range(n, n + 10))])), 19, 17),
)


def around_100(low, name):
    return sentinel({0: 5} | each(range(low, 201 - low)), name)


def beside_zeros(columns):
    doubtful, clear = (numbers({0: 5} | each(range(low, 201 - low))) for low in (20, 80))
    return run(placeholders.numbers, {"x": doubtful} | each("abc"[:columns], clear))


def with_strays(rows):
    return sentinel({0: 30} | each(range(10, 10 + rows)) | each(range(100, 200), 10))


test_zeros = both_sides(
    zero_values=(lambda n: sentinel({0: 3} | each(range(100, 100 + n))), 15, 14),
    zero_steps=(lambda low: sentinel({0: 3} | each(range(low, low + 20), 2), "weight"), 3, 2),
    zero_spike=(lambda n: sentinel({0: n} | each(range(100, 140), 5)), 10, 9),
    nearest=(with_strays, 25, 26),
    clearance=(lambda low: around_100(low, "level"), 44, 41),
    suspect_clearance=(lambda low: around_100(low, "weight"), 7, 4),
    most_zeros=(lambda n: sentinel({0: n} | each(range(100, 165))), 35, 36),
    most_suspect_zeros=(lambda n: sentinel({0: n} | each(range(100, 140)), "weight"), 59, 60),
    zero_columns=(beside_zeros, 2, 1),
)


def ages(old):
    return impossible({40: 200, 300: 1} | each(old), "age")


def tail(negatives):
    return impossible(each([-10.5, *(n + 0.5 for n in range(-negatives, 100))]), "price")


def reversed_in(rows, *names, kind=Kind.DATE):
    summaries = each(names, numbers({10 * YEAR: 100}))
    return run(impossible_values.order, summaries, kind, count=rows, once=True)


def after(others, first, second, kind):
    """A reversed pair that follows other columns of its sort."""
    return reversed_in(1, *(f"{first}{n}" for n in range(others)), first, second, kind=kind)


def ahead(hours):
    return future({0.5e9: 9, NOW.timestamp() + 3600 * hours: 1}, "created_at")


test_impossible_values = both_sides(
    rare=(lambda n: impossible({-5.5: n} | each(range(100, 195)), "price"), 5, 6),
    fewest_rows=(lambda n: impossible({40: n}, "lat", ends=(40, 190)), 20, 19),
    crowded=(lambda usual: impossible({usual: 99, 110: 1}, "pct"), 79, 80),
    overshoot=(lambda high: impossible({90: 99, high: 1}, "pct"), 140, 139),
    run_of_ages=(lambda n: ages(range(101, 101 + n)), 4, 5),
    youngest_centenarian=(lambda age: ages(range(age, age + 5)), 100, 101),
    oldest_centenarian=(lambda age: ages(range(age - 4, age + 1)), 200, 199),
    tail_values=(tail, 2, 3),
    outlier_rows=(lambda n: impossible(each([5001, *range(101, 100 + n)])), 200, 199),
    outlier_values=(lambda n: impossible({5001: 1} | each(range(101, 100 + n), 20)), 20, 19),
    most_outliers=(lambda n: impossible({50: 500} | each(range(51, 99)) | far(n)), 3, 4),
    outlier_share=(lambda n: impossible({5001: n} | each(range(100, 199), 10)), 10, 11),
    jump=(lambda high: impossible({high: 1} | each(range(101, 201), 10)), 2000, 1999),
    short_tail=(lambda n: impossible({n: 1, 50_001: 1} | each(range(50, 151), 10)), 800, 801),
    clock_slack=(ahead, 49, 48),
    rarely_reversed=(lambda n: reversed_in(n, "start", "end"), 20, 21),
    most_times=(lambda n: after(n, "start", "end", Kind.DATE), 38, 39),
    most_limits=(lambda n: after(n, "min", "max", Kind.FLOAT), 58, 59),
)


def far(values):
    return each(range(5001, 5001 + values))


def codes(width):
    full = 2 * 10 ** (width - 1)
    return unpadded(each([full // 10 + 1, *range(full + 1, full + 30)]), "zip")


test_truncation = both_sides(
    narrowest_number=(codes, 5, 4),
    widest_number=(codes, 15, 16),
    cap_values=(lambda n: capped(each(range(501 - n, 500)) | {500: 10}), 30, 29),
    cap_pile=(lambda n: capped(each(range(400, 500), 2) | {500: n}), 20, 19),
    cap_share=(lambda n: capped(each(range(400, 500)) | {1: n, 500: 20}), 19_800, 19_900),
)


def spanning(low, width, name="level"):
    return constant(each(low + 0.5 + width * n / 20 for n in range(21)), name)


test_degenerate = both_sides(
    fewest_rows=(lambda n: constant({7: n}), 10, 9),
    nearly_all=(lambda n: constant({7: n, 8: 100 - n}), 99, 98),
    flag_rows=(lambda n: constant({0: n}), 100, 99),
    flag_filled=(lambda n: constant({0: n}, rows=1000), 900, 899),
    no_range=(lambda width: spanning(1000, width), 0.09, 0.11),
    no_score_range=(lambda width: spanning(1000, width, "score"), 0.9, 1.1),
    offset=(lambda low: spanning(low, 1), 0.9e8, 1.1e8),
)


def follows(correlation, values=50):
    summaries = {"amount": numbers(each(range(values))), "id": numbers(each(range(values)))}
    records = [(0, 0, correlation, 1)]
    return run(clock.against_clocks, summaries, Kind.INTEGER, records=records, once=True)


def follows_date(values):
    score, summary = column("score"), numbers(each(range(values)))
    steps = clock.against_clocks(subject([score, column("day", Kind.DATE)]))
    return drive(steps, in_turn([(0, 0, 1, 1)], summary, [summary, None, None], values))[0]


def is_epoch(seconds):
    return clock.epoch_unit(column("score"), seconds, seconds, NOW.timestamp())


test_clocks = both_sides(
    fewest_distinct=(lambda n: ticks(each(10**9 + 7 * k for k in range(n))), 5, 4),
    stray_share=(lambda n: ticks({1: n} | each(range(10**9, 10**9 + 100 - n))), 2, 3),
    epoch_spread=(lambda high: ticks(each(range(10**9, 10**9 + 9)) | {high: 9}), 1.39e9, 1.4e9),
    fewest_counted=(lambda n: ticks(each(range(n)), "score"), 120, 119),
    nearly_all=(lambda n: ticks(each(range(180)) | {0: 1 + n}, "score"), 19, 21),
    fewest_values=(follows_date, 20, 19),
    year_2000=(is_epoch, 946_684_800, 946_684_799),
    year_2040=(is_epoch, 2_208_988_800, 2_208_988_801),
    line=(lambda correlation: follows(correlation, 120), 0.9999, 0.9998),
)

"""Values that the column's own meaning rules out."""

from datetime import timedelta
from itertools import pairwise, permutations
from math import isfinite

from pipelie_sql.core.knowledge import roles
from pipelie_sql.core.phrasing import day, listed, number
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures import aggregates, privacy
from pipelie_sql.measures.faults import holds_sentinel
from pipelie_sql.measures.nested import NOT_FINITE, element, glance, may_hold_numbers
from pipelie_sql.measures.numbers import Extent, Numbers, NumberSurvey, extremes, span
from pipelie_sql.measures.rounding import roughly
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import NUMBERS, TIMES, Column, Kind

from .base import Check, Steps, Subject
from .placeholders import on_days
from .shared.absent import DAY, YEAR, sentinel_days, sentinel_numbers
from .shared.typed_text import Typed

check = Check("impossible_values", "Values that cannot be right.", traits=Trait.CHANGES_VALUES)

RARE = 0.05  # a rule that more rows than this break is probably not the column's rule
RARELY_REVERSED = 0.2  # the same for two times, which a wrong zone reverses in many rows
FEWEST_ROWS = 20  # fewer show no rule
CROWDED, OVERSHOOT = 0.8, 1.4  # times a bound: values that run from one to the other are real
CENTENARIANS = Extent(100, 200)  # years
RUN_OF_AGES = 5  # different ones past a hundred, which people's ages seldom have
TAIL_VALUES = 3  # different negative ones, which make a tail and not a slip
OUTLIER_ROWS, OUTLIER_VALUES = 200, 20  # fewer do not show how long the tail is
MOST_OUTLIERS, OUTLIER_SHARE = 3, 0.01  # more are a group of their own
JUMP = 10  # times the next value: a digit too many, or another unit
SHORT_TAIL = 8  # times the median; a longer tail has jumps by nature
CLOCK_SLACK = timedelta(days=2)  # for time zones, and dates rounded up
MOST_TIMES, MOST_LIMITS = 40, 60  # columns paired, since the work grows with the square

NON_FINITE = check.variant(
    "non_finite",
    meaning="NaN or an infinity, in a number, a time or an array. One is enough to ruin a sum, an "
    "average or a maximum.",
    method="The extremes of numbers, an exact count of times, and the elements of arrays and "
    "JSON. An infinite time at the open side of a period, as in valid_to, is left alone.",
    fix="Find the division by zero or the overflow, and store NULL where there is no result.",
    explained_by=("freshness/future_watermark",),
)
OUT_OF_RANGE = check.variant(
    "out_of_range",
    meaning="A few values lie outside what the name allows, such as a latitude of 190, or many "
    "times beyond all the others.",
    method="Bounds for latitudes, longitudes, percentages, probabilities, ages, months and hours, "
    "where 95% of the rows keep to them. Or up to three values ten times the next, in a column "
    "whose tail is otherwise short.",
    fix="Check these rows for a wrong unit, a shifted column or a typing error.",
    traits=Trait.CAN_OUTGROW,
)
NEGATIVE = check.variant(
    "negative",
    meaning="An age, a count, a price or a size is below zero.",
    method="The name, where under 5% of the rows are negative. Changes, logarithms and "
    "sentinels are left alone.",
    fix="Check for a flipped sign or swapped operands. If they are reversals, mark them as such.",
    traits=Trait.CAN_OUTGROW,
)
FUTURE = check.variant(
    "future",
    meaning="Something that has happened is dated in the future.",
    method="Times more than two days past now, in a column named for a past event. Other columns "
    "need a few values over a year ahead. Due dates and other plans are left alone.",
    fix="Check for two-digit years, a swapped day and month, or milliseconds read as seconds.",
    explained_by=("freshness/future_watermark",),
    traits=Trait.BY_CLOCK,
)
ORDER = check.variant(
    "order",
    meaning="An end precedes its start, or a minimum exceeds its maximum.",
    method="Pairs of columns whose names imply an order, where at least 80% of the rows keep it. "
    "A date and a time are compared by day.",
    fix="Check for swapped columns, or for times in different zones.",
    traits=Trait.CAN_OUTGROW,
)

_AGES = Extent(float("-inf"), 125)
_BOUNDS = (
    (roles.vocabulary("lat latitude"), Extent(-90, 90)),
    (roles.vocabulary("lon lng longitude"), Extent(-180, 360)),
    (roles.vocabulary("pct percent percentage"), Extent(0, 100)),
    (roles.vocabulary("probability prob"), Extent(0, 1)),
    (roles.vocabulary("age"), _AGES),
)
_CALENDAR = {"month": Extent(0, 12), "hour": Extent(0, 24)}
# Words for the steps of one process, earliest first.
_SEQUENCES = [
    [roles.vocabulary(step) for step in sequence.split("<")]
    for sequence in (
        "start started begin from opened open < end ended finish finished to until closed close",
        "created < updated modified closed resolved completed deleted cancelled",
        "order ordered placed purchase < ship shipped shipping < delivery delivered < returned",
        "birth born dob < hire hired signup < death died termination terminated",
        "pickup departure depart checkin admit admitted admission issue issued rental first"
        " < dropoff checkout discharge discharged expiry expires return last",
    )
]
_OPEN_START = roles.vocabulary("from since start starts begin begins lower")
_LIMITS = [roles.vocabulary("min minimum low lower"), roles.vocabulary("max maximum high upper")]


@check.each(Kind.FLOAT, Kind.DECIMAL)
def non_finite(subject: Subject, column: Column) -> Steps:
    at_fault = sql.negated(column.dialect.is_finite(column.number))
    if ends := extremes(column):
        is_found = any(end is not None and not isfinite(end) for end in (yield ends))
    else:
        is_found = bool((yield from aggregates.rows_where(at_fault)))
    if is_found:
        yield NON_FINITE.found(column, "Holds NaN or an infinity.", at_fault)


@check.each(Kind.OTHER, Kind.JSON)
def non_finite_elements(subject: Subject, column: Column) -> Steps:
    message = "Holds NaN or an infinity among its elements."
    if (at_fault := column.dialect.holds_non_finite(column)) is not None:
        if rows := (yield from aggregates.rows_where(at_fault)):
            yield NON_FINITE.found(column, message, at_fault, rows=rows)
    elif may_hold_numbers(column) and (yield from glance(subject.scope, column)).non_finite:
        yield NON_FINITE.found(column, message, column.matches(element(NOT_FINITE)))


@check.each(*TIMES)
def infinite_times(subject: Subject, column: Column) -> Steps:
    if not column.dialect.has_infinite_times or isinstance(column, Typed):
        return
    # The open side of a period is a convention.
    is_start = roles.suggests(column.name, _OPEN_START)
    is_end = roles.suggests(column.name, roles.PLANNED) and not is_start
    ends = [end for end, is_open in (("-infinity", is_start), ("infinity", is_end)) if not is_open]
    counts = yield [aggregates.rows_where(sql.one_of(column.ref, [end])) for end in ends]
    if found := [end for end, rows in zip(ends, counts, strict=True) if rows]:
        message = f"Holds {listed(found)} in place of a time."
        fix = "Find what writes it, and store NULL where the time is not known."
        at_fault = sql.one_of(column.ref, found)
        yield NON_FINITE.found(column, message, at_fault, fix=fix, rows=sum(counts))


@check.each(*NUMBERS)
def out_of_bounds(subject: Subject, column: Column) -> Steps:
    sentinels, ends = (yield from sentinel_numbers(column)), (yield from span(column))
    numbers = (survey := (yield from NumberSurvey(column))).without(sentinels)
    if not ends or numbers.filled < FEWEST_ROWS or subject.is_identifier(column):
        return
    seen = Extent(numbers.points[0].value, numbers.points[-1].value)
    low, high = (near if end in sentinels else end for end, near in zip(ends, seen, strict=True))

    def real(template: str, **bounds: float) -> Expr:
        is_sentinel = sql.negated(holds_sentinel(column, sentinels, survey)) if sentinels else None
        is_finite = column.dialect.is_finite(column.number) if column.kind is Kind.FLOAT else None
        return sql.all_of(
            sql.expression(template, x=column.number, **bounds), is_sentinel, is_finite
        )

    is_relative = roles.suggests(column.name, roles.RELATIVE)
    bounds = None if is_relative else _bounds(column, numbers, high)
    if bounds and (low < bounds.low or high > bounds.high):
        floor = max(bounds.low, -1e300)
        within = f"outside {number(floor)} to" if isfinite(bounds.low) else "over"
        allowed = f"{within} {number(bounds.high)}"
        at_fault = real(":x < :low OR :x > :high", low=floor, high=bounds.high)
        yield OUT_OF_RANGE.found(
            column, f"Holds values {allowed}.", at_fault, low=roughly(low), high=roughly(high)
        )
    elif usual := _usual_maximum(numbers, high):
        high, usual = roughly(high), roughly(usual)
        halfway = JUMP / 2 * usual  # clear of the rounding of both
        message = f"Reaches about {number(high)}, where all but a few end near {number(usual)}."
        yield OUT_OF_RANGE.found(column, message, real(":x > :far", far=halfway), high=high)
    never_negative = roles.suggests(column.name, roles.NEVER_NEGATIVE) and not is_relative
    is_rare = numbers.negative <= RARE * numbers.filled
    if low < 0 and never_negative and is_rare and not _tails_past_zero(numbers, low):
        message = f"Holds negative values, down to about {number(roughly(low))}."
        yield NEGATIVE.found(column, message, real(":x < 0"), low=roughly(low))


def _tails_past_zero(numbers: Numbers, low: float) -> bool:
    """A smooth tail that crosses zero belongs to a difference, whatever its name."""
    near_zero = sum(low < point.value < 0 for point in numbers.points) >= TAIL_VALUES
    is_smooth = near_zero and 0 < numbers.quantile(RARE) < -low < numbers.quantile(0.5)
    return is_smooth and not numbers.is_whole


def _bounds(column: Column, numbers: Numbers, highest: float) -> Extent | None:
    named = (bounds for role, bounds in _BOUNDS if roles.suggests(column.name, role))
    bounds = next(named, _CALENDAR.get(column.name.lower()))
    if bounds is None or (bounds == _AGES and not _is_age_in_years(column, numbers)):
        return None
    usual = Extent(numbers.quantile(RARE / 2), numbers.quantile(1 - RARE))
    # Values that crowd the bound and pass it smoothly are ages in months, or shares of a goal.
    is_smooth = CROWDED * bounds.high <= usual.high and 1 < highest / bounds.high < OVERSHOOT
    is_kept = bounds.low <= usual.low and usual.high <= bounds.high
    return bounds if is_kept and not is_smooth else None


def _is_age_in_years(column: Column, numbers: Numbers) -> bool:
    """Ages in months, and those of houses, run on past a lifetime with no gap."""
    old = sum(CENTENARIANS.low < point.value < CENTENARIANS.high for point in numbers.points)
    return roles.words(column.name)[-1] in ("age", "years") and old < RUN_OF_AGES


def _usual_maximum(numbers: Numbers, highest: float) -> float | None:
    """The last value before a tenfold jump, if the column's tail is otherwise short."""
    if numbers.filled < OUTLIER_ROWS or numbers.distinct < OUTLIER_VALUES:
        return None
    top = sorted({highest, *(point.value for point in numbers.points)}, reverse=True)
    typical = max(numbers.quantile(0.5), 0)
    for outlier, usual in pairwise(top[: MOST_OUTLIERS + 1]):
        beyond = max((1 - p.below for p in numbers.points if p.value >= outlier), default=0)
        is_jump = 0 < JUMP * usual <= outlier and usual <= SHORT_TAIL * typical
        if is_jump and round(beyond, 9) <= OUTLIER_SHARE:
            return usual
    return None


@check.each(*TIMES)
def future(subject: Subject, column: Column) -> Steps:
    sentinels, ends = (yield from sentinel_days(column)), (yield from span(column))
    numbers = yield from NumberSurvey(column)
    now = (subject.options.as_of + CLOCK_SLACK).timestamp()
    if not ends or ends.high <= now or roles.suggests(column.name, roles.PLANNED):
        return
    real = numbers.without([p.value for p in numbers.points if p.value // DAY * DAY in sentinels])
    if not real.points:
        return
    latest = real.points[-1].value if ends.high // DAY * DAY in sentinels else ends.high
    if roles.suggests(column.name, roles.PAST):
        is_odd = latest > now and real.quantile(0.5) <= now
    else:
        is_odd = latest > now + YEAR and real.quantile(1 - RARE) <= now
    if is_odd:
        is_later = sql.expression(":x > :now AND :x < 1e300", x=column.number, now=float(int(now)))
        is_real = sql.negated(on_days(column, sentinels)) if sentinels else None
        shown = None if privacy.is_private(column, subject.scope) else day(latest)
        message = f"Holds times in the future{f', up to {shown}' if shown else ''}."
        yield FUTURE.found(column, message, sql.all_of(is_later, is_real), latest=shown)


@check.once
def order(subject: Subject) -> Steps:
    times, numbers = subject.table.of_kind(*TIMES), subject.table.of_kind(*NUMBERS)
    limits = [column for column in numbers if any(roles.suggests(column.name, r) for r in _LIMITS)]
    pairs = [(a, b) for a, b in permutations(times[:MOST_TIMES], 2) if _precedes(a, b)]
    pairs += [(a, b) for a, b in permutations(limits[:MOST_LIMITS], 2) if _is_pair(a, b, *_LIMITS)]
    reversed_rows = yield [aggregates.rows_where(_is_reversed(a, b)) for a, b in pairs]
    for (first, second), rows in zip(pairs, reversed_rows, strict=True):
        filled = yield [aggregates.filled(first), aggregates.filled(second)]
        if not 0 < rows <= (RARELY_REVERSED if first.kind in TIMES else RARE) * min(filled):
            continue
        at_fault = _is_reversed(first, second)
        for column in (first, second):
            is_time = column.kind in TIMES
            if absent := (yield from (sentinel_days if is_time else sentinel_numbers)(column)):
                survey = yield from NumberSurvey(column)
                is_absent = (
                    on_days(column, absent) if is_time else holds_sentinel(column, absent, survey)
                )
                at_fault, rows = sql.all_of(at_fault, sql.negated(is_absent)), None
        relation = "before" if first.kind in TIMES else "under"
        message = f"{second.name} is {relation} {first.name}."
        yield ORDER.found([first, second], message, at_fault, rows=rows)


def _is_pair(first: Column, second: Column, early: frozenset[str], late: frozenset[str]) -> bool:
    """Whether the names differ in just these words, but for words that only say "time"."""
    ours, theirs = set(roles.words(first.name)), set(roles.words(second.name))
    digits = ["".join(filter(str.isdigit, column.name)) for column in (first, second)]
    others = (ours ^ theirs) - early - late - roles.TIME - {"last"}
    is_named = (ours - theirs) & early and (theirs - ours) & late
    return bool(is_named) and not others and digits[0] == digits[1]


def _precedes(first: Column, second: Column) -> bool:
    return any(
        _is_pair(first, second, early, late)
        for steps in _SEQUENCES
        for at, early in enumerate(steps)
        for late in steps[at + 1 :]
    )


def _is_reversed(first: Column, second: Column) -> Expr:
    if first.kind == second.kind or first.kind in NUMBERS:
        return sql.expression(":a > :b", a=first.value, b=second.value)
    slack = DAY - 1e-3 if second.kind is Kind.DATE else 0.0
    return sql.expression(":a > :b + :slack", a=first.number, b=second.number, slack=slack)

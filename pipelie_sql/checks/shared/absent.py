"""Which values of a column stand for "no data". Every check that must skip them asks here."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from statistics import median

from pipelie_sql.core.knowledge import labels, patterns, roles, shapes
from pipelie_sql.core.translated import translated
from pipelie_sql.measures.base import Asking
from pipelie_sql.measures.numbers import (
    END,
    MARKER_DAYS,
    Extent,
    Numbers,
    NumberSurvey,
    Point,
    span,
)
from pipelie_sql.measures.text import WORDS, Text
from pipelie_sql_dialects.types import Column

DAY, YEAR = 86400, 365 * 86400

# Text
CHOICES = 30  # labels; in a list this short, None is a choice, and capitals are no alphabet
TITLES = 200  # labels; among more, Unknown may be somebody's title or name
STANDS_OUT = 3  # times the usual label's rows, at which it is a placeholder even there
NOTICEABLE = 0.001  # of the rows, which stands out however common the other labels are
BINS = 8  # labels; so few numbers or dates are choices, like words
MOSTLY_STATES = 0.7  # of the labels; then NA is not a region
USUAL_WIDTH = 0.02  # of the rows; a rarer length is a stray
PLACE_CODE_LENGTH = 6  # on average; longer labels are names, not codes

# Numbers and dates. A step is the usual distance between values, and a range that of the real ones.
MOST_SENTINELS = 4  # a column with more odd values has a long tail
REPEATED = 3  # rows; fewer share a value by chance
SCALE_VALUES = 4  # fewer, such as -1, 0 and 1, are a scale of their own
MANY_VALUES = 20  # among fewer, any value is common
END_SPIKE = 4  # times the rows of the next values, for a value at an end
INNER_SPIKE = 5  # the same among real values, where chance has more places to make one
GAP_STEPS = 4  # a shorter gap is only a few absent values
MARKER_GAP = 1.5  # ranges, beyond which a conventional marker need not be a spike
SPIKE_GAP = 0.25  # ranges, for a marker that is a spike
ROUND_GAP = 2  # ranges, for a spike at a round number that is no known marker
LONE_MARKER = 900  # one row of a smaller marker, such as 99, may be real
INNER_MARKER = 9999  # among real values, a smaller positive one is an ordinary number
PRICE_MARKER = 99_999  # prices end in nines by design
FAR_YEARS = 5  # a conventional day nearer to the real ones may be one of them
FAR_STEPS = 20  # the same for dates that lie years apart

# Zero. Its clearance is where the real values begin, as a share of their median.
ZERO_VALUES = 15  # fewer do not show where they begin
ZERO_STEPS = 3  # nearer than this, zero is simply the next value
ZERO_SPIKE = 2  # times the rows of the next values
NEAREST = 0.025  # of the real values, which may be strays on the way to zero
CLEARANCE, MOST_ZEROS = 0.45, 0.35  # amounts that can be zero come nearer, or are zero more often
SUSPECT_CLEARANCE, MOST_SUSPECT_ZEROS = 0.1, 0.6  # where its name or table speaks against zero

_NEVER_WORDS = ("n/a", "null", "nan", "undefined", "object object", *patterns.NIL_UUIDS)
_PLACES = roles.vocabulary("country continent region iso nation territory element")
_ENTITIES = roles.vocabulary("name city country state email address phone zip url id date")
# Patterns for labels in lower case. The dbt hook counts their matches in SQL, and fetches no label.
LABEL_KINDS = {
    "any": "^",
    "signed": "[+]",
    "us_state": f"^({'|'.join(sorted(labels.US_STATES))})$",
    "region": f"^({'|'.join(sorted(labels.REGIONS))})$",
}


def count_labels(text: Text) -> dict[str, int]:
    """How many of the column's labels are of each of the `LABEL_KINDS`."""
    found = {label.lower() for label in text.values}
    return {k: sum(bool(re.search(p, label)) for label in found) for k, p in LABEL_KINDS.items()}


@translated
def placeholder_text(column: Column, text: Text) -> dict[str, int]:
    """The survey's candidates, less those that are real labels in this column."""
    return {v: n for v, n in text.placeholders.items() if not _is_real_label(v, column, text)}


@translated
def _is_real_label(value: str, column: Column, text: Text) -> bool:
    if value in patterns.EXPORT_MARKERS:
        return False
    token = value.strip(patterns.PLACEHOLDER_PADDING).lower()
    if text.present and text.shapes.get(WORDS, 0) < text.present / 2 and _is_structured(text):
        return False
    is_word = token not in _NEVER_WORDS and not value.isspace() and value != ""
    if is_word and text.distinct > TITLES:
        enough = min(STANDS_OUT * text.filled / text.distinct, NOTICEABLE * text.filled)
        if text.placeholders[value] < max(REPEATED, enough):
            return True
    if token in patterns.DOUBTFUL_PLACEHOLDERS:
        is_choice = text.distinct <= CHOICES and text.present > 0
        return is_choice and not roles.suggests(column.name, _ENTITIES)
    others = count_labels(text)
    if not token:  # a sign beside its opposite, and an empty list among lists, mean something
        return ("-" in value and others["signed"] > 0) or value in ("[]", "{}")
    if value in ("Na", "Nan", "Nat"):
        return True
    if not (value.isalpha() and len(value) <= labels.CODE_LENGTH and value.isupper()):
        return False
    if others["us_state"] > MOSTLY_STATES * others["any"]:
        return False
    widths = {n for n, tally in text.lengths.items() if tally.rows > USUAL_WIDTH * text.present}
    is_code = widths == {len(value)} and text.distinct > CHOICES
    is_place = roles.suggests(column.name, _PLACES) and text.mean_length < PLACE_CODE_LENGTH
    return is_code or (token == "na" and (is_place or others["region"] > 0))


@translated
def _is_structured(text: Text) -> bool:
    dates = shapes.temporal_formats(text.shapes).total()
    return max(text.marks["number"].rows, dates) > text.present / 2 and text.distinct > BINS


def sentinel_numbers(column: Column, suspect_zero: bool = False) -> Asking[list[float]]:
    """Values that stand apart from a number column's real ones."""
    numbers, ends = (yield from NumberSurvey(column)), (yield from span(column))
    return list(_sentinel_numbers(column.name, numbers, ends, suspect_zero))


@lru_cache(maxsize=512)  # several checks ask
def _sentinel_numbers(
    name: str, numbers: Numbers, ends: Extent | None, suspect_zero: bool
) -> tuple[float, ...]:
    found: list[float] = []
    while True:
        rest = numbers.without(found)
        more = [*_beyond_gap(name, rest, suspect_zero), *_markers_within(name, rest)]
        if not more or len(found) == MOST_SENTINELS:
            break
        found.append(more[0])
    if ends and rest.distinct > 1:  # too rare for the sample, so only a marker is believed
        low, high = rest.points[0].value, rest.points[-1].value
        unseen = (end for end in ends if _is_marker(end) and end not in found)
        found += [
            end for end in unseen if max(low - end, end - high) > high - low or end < 0 <= low
        ]
    return tuple(found)


def _is_marker(value: float) -> bool:
    return value in patterns.MARKERS or abs(value) >= patterns.HUGE


def _beyond_gap(name: str, numbers: Numbers, suspect_zero: bool) -> Iterable[float]:
    if numbers.distinct <= 2:  # either could be the odd one
        return
    points = numbers.points
    strays = 1 if len(points) > END and points[0].rows == 1 and points[1].value == 0 else 0
    for ordered in (points[strays:], points[::-1]):
        end, rest = ordered[0], numbers.without([p.value for p in (*points[:strays], ordered[0])])
        if rest.points and (
            _stands_apart(name, end, ordered[1:END], rest)
            if end.value
            else _is_missing_zero(name, end, ordered[1:END], rest, suspect_zero)
        ):
            yield end.value


def _edge(end: Point, edge: Sequence[Point]) -> tuple[float, float, float]:
    """The gap to the nearest real value, and the usual spacing and count just past it."""
    spacing = abs(edge[-1].value - edge[0].value) / max(len(edge) - 1, 1)
    return abs(edge[0].value - end.value), spacing, median(point.rows for point in edge[:3])


def _stands_apart(name: str, end: Point, edge: Sequence[Point], rest: Numbers) -> bool:
    gap, spacing, usual_rows = _edge(end, edge)
    extent = rest.points[-1].value - rest.points[0].value
    is_spike, has_gap = end.rows >= END_SPIKE * usual_rows, gap >= GAP_STEPS * spacing
    is_only_negative = end.value < 0 <= edge[0].value
    if _is_marker(end.value):
        if is_only_negative:
            return has_gap or is_spike
        is_far = gap >= MARKER_GAP * extent and (end.rows > 1 or abs(end.value) > LONE_MARKER)
        return is_far or (is_spike and has_gap and gap >= SPIKE_GAP * extent)
    is_rare_spike = is_spike and rest.distinct >= MANY_VALUES
    is_scale = rest.distinct < SCALE_VALUES
    if is_only_negative and end.value.is_integer() and not is_scale and end.rows > 1:
        return roles.is_identifier(name) or is_rare_spike or (has_gap and end.rows >= REPEATED)
    is_round = bool(re.fullmatch(r"\d{1,2}0+|(\d)\1\1+", f"{abs(end.value):.15g}"))
    return is_rare_spike and is_round and gap >= ROUND_GAP * extent


def _is_missing_zero(
    name: str, zero: Point, edge: Sequence[Point], rest: Numbers, is_suspect: bool
) -> bool:
    """Zero is real (a dry day, no discount) unless the real values keep well away from it."""
    gap, spacing, usual_rows = _edge(zero, edge[1:] if edge[0].rows == 1 else edge)  # or a stray
    is_apart = zero.rows > 1 and rest.distinct >= ZERO_VALUES and gap >= ZERO_STEPS * spacing
    if not is_apart or roles.suggests(name, roles.OFTEN_ZERO):
        return False
    is_named = roles.suggests(name, roles.NEVER_ZERO)
    is_fraction = rest.points[0].value > 0 and rest.points[-1].value <= 1
    if not is_named and (is_fraction or zero.rows < max(REPEATED, ZERO_SPIKE * usual_rows)):
        return False
    nearest = rest.quantile(NEAREST if edge[0].value > 0 else 1 - NEAREST)
    clearance = nearest / (rest.quantile(0.5) or 1)
    share = zero.rows / (zero.rows + rest.filled)
    if is_named or is_suspect:
        return share < MOST_SUSPECT_ZEROS and clearance >= SUSPECT_CLEARANCE
    return share <= MOST_ZEROS and clearance >= CLEARANCE


def _markers_within(name: str, numbers: Numbers) -> Iterable[float]:
    """A conventional marker that repeats where its neighbours do not."""
    high = PRICE_MARKER if roles.suggests(name, roles.MEASURE) else INNER_MARKER
    for point in numbers.points if numbers.distinct >= MANY_VALUES else ():
        if point.value in patterns.MARKERS and not 0 < point.value < high:
            usual = max(point.beside, (numbers.filled - point.rows) / numbers.distinct)
            if point.rows >= INNER_SPIKE * usual:
                yield point.value


def sentinel_days(column: Column) -> Asking[list[float]]:
    """The start of each conventional day that piles up, or lies far from the real times."""
    numbers, ends = (yield from NumberSurvey(column)), (yield from span(column))
    marked = [p for p in numbers.points if p.value // DAY in MARKER_DAYS]
    real = numbers.without([point.value for point in marked])
    found = {p.value for p in marked if p.rows >= max(REPEATED, INNER_SPIKE * p.beside)}
    if ends and real.points:
        low, high = real.points[0].value, real.points[-1].value
        far = max(FAR_YEARS * YEAR, FAR_STEPS * (high - low) / real.distinct)
        candidates = (*ends, *(point.value for point in marked))
        found |= {v for v in candidates if v // DAY in MARKER_DAYS and max(low - v, v - high) > far}
    return sorted({value // DAY * DAY for value in found})

"""Which values of a column stand for "no data". Every check that must skip them asks here."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from functools import lru_cache
from statistics import median

from pipelie_sql.core.knowledge import labels, patterns, roles, shapes
from pipelie_sql.core.phrasing import EPOCH
from pipelie_sql.core.translated import translated
from pipelie_sql.measures.base import Asking
from pipelie_sql.measures.numbers import END, Extent, Numbers, NumberSurvey, Point, span
from pipelie_sql.measures.text import WORDS, Text
from pipelie_sql_dialects.types import Column

DAY, YEAR = 86400, 365 * 86400
MOST_SENTINELS = 4
_MARKER_DAYS = {(date.fromisoformat(day) - EPOCH.date()).days for day in patterns.MARKER_DATES}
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
    if is_word and text.distinct > 200:  # among titles and names, it must stand out
        usual_rows = text.filled / text.distinct
        if text.placeholders[value] < min(max(3, 3 * usual_rows), max(3, text.filled / 1000)):
            return True
    if token in patterns.DOUBTFUL_PLACEHOLDERS:
        is_choice = text.distinct <= 30 and text.present > 0
        return is_choice and not roles.suggests(column.name, _ENTITIES)
    others = count_labels(text)
    if not token:  # a sign beside its opposite, and an empty list among lists, mean something
        return ("-" in value and others["signed"] > 0) or value in ("[]", "{}")
    if value in ("Na", "Nan", "Nat"):
        return True
    if not (value.isalpha() and len(value) <= 3 and value.isupper()):
        return False
    if others["us_state"] > 0.7 * others["any"]:
        return False
    widths = {length for length, tally in text.lengths.items() if tally.rows > text.present / 50}
    is_code = widths == {len(value)} and text.distinct > 30
    is_place = roles.suggests(column.name, _PLACES) and text.mean_length < 6
    return is_code or (token == "na" and (is_place or others["region"] > 0))


@translated
def _is_structured(text: Text) -> bool:
    dates = shapes.temporal_formats(text.shapes).total()
    return max(text.marks["number"].rows, dates) > text.present / 2 and text.distinct > 8


def sentinel_numbers(column: Column) -> Asking[list[float]]:
    """Values that stand apart from a number column's real ones."""
    numbers, ends = (yield from NumberSurvey(column)), (yield from span(column))
    return list(_sentinel_numbers(column.name, numbers, ends))


@lru_cache(maxsize=256)  # several checks ask
def _sentinel_numbers(name: str, numbers: Numbers, ends: Extent | None) -> tuple[float, ...]:
    found: list[float] = []
    while True:
        rest = numbers.without(found)
        more = [*_beyond_gap(name, rest), *_markers_within(name, rest)]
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


def _beyond_gap(name: str, numbers: Numbers) -> Iterable[float]:
    if numbers.distinct < 3:
        return
    points = numbers.points
    strays = 1 if len(points) > END and points[0].rows == 1 and points[1].value == 0 else 0
    for ordered in (points[strays:], points[::-1]):
        end, rest = ordered[0], numbers.without([p.value for p in (*points[:strays], ordered[0])])
        is_sentinel = _is_missing_zero if end.value == 0 else _stands_apart
        if rest.points and is_sentinel(name, end, ordered[1:END], rest):
            yield end.value


def _edge(end: Point, edge: Sequence[Point]) -> tuple[float, float, float]:
    """The gap to the nearest real value, and the usual spacing and count just past it."""
    spacing = abs(edge[-1].value - edge[0].value) / max(len(edge) - 1, 1)
    return abs(edge[0].value - end.value), spacing, median(point.rows for point in edge[:3])


def _stands_apart(name: str, end: Point, edge: Sequence[Point], rest: Numbers) -> bool:
    gap, spacing, usual_rows = _edge(end, edge)
    extent = rest.points[-1].value - rest.points[0].value
    is_spike = end.rows >= max(3, 4 * usual_rows)
    is_only_negative = end.value < 0 <= edge[0].value
    if _is_marker(end.value):
        if is_only_negative:
            return gap >= 5 * spacing or is_spike
        is_far = gap >= 1.5 * extent and (end.rows > 1 or abs(end.value) > 900)
        return is_far or (is_spike and gap >= 0.25 * extent and gap >= 5 * spacing)
    if is_only_negative and end.value.is_integer() and rest.distinct >= 4 and end.rows > 1:
        if roles.is_identifier(name):
            return True
        return end.rows >= 3 and (gap >= 4 * spacing or (is_spike and rest.distinct >= 20))
    is_round = bool(re.fullmatch(r"\d{1,2}0+|(\d)\1\1+", f"{abs(end.value):.15g}"))
    return is_spike and is_round and end.rows >= 5 and rest.distinct >= 20 and gap >= 2 * extent


def _is_missing_zero(name: str, zero: Point, edge: Sequence[Point], rest: Numbers) -> bool:
    """Zero is real (a dry day, no discount) unless the real values keep well away from it."""
    gap, spacing, usual_rows = _edge(zero, edge[1:] if edge[0].rows == 1 else edge)  # or a stray
    if zero.rows < 2 or rest.distinct < 15 or gap < 3 * spacing:
        return False
    nearest = rest.quantile(0.025 if edge[0].value > 0 else 0.975)
    clearance = nearest / (rest.quantile(0.5) or 1)
    share = zero.rows / (zero.rows + rest.filled)
    is_often_zero = roles.suggests(name, roles.OFTEN_ZERO)
    if roles.suggests(name, roles.NEVER_ZERO) and not is_often_zero:
        return share < 0.6 and clearance >= 0.1
    is_fraction = rest.points[0].value > 0 and rest.points[-1].value <= 1
    if is_often_zero or is_fraction or zero.rows < max(3, 2 * usual_rows):
        return False
    return (share <= 0.05 and clearance >= 0.45) or (share <= 0.25 and clearance >= 0.75)


def _markers_within(name: str, numbers: Numbers) -> Iterable[float]:
    """A conventional marker that repeats where its neighbours do not."""
    is_price = roles.suggests(name, roles.MEASURE)
    for point in numbers.points:
        is_telling = point.value <= -99 or point.value >= (99_999 if is_price else 9999)
        if point.value in patterns.MARKERS and is_telling and numbers.distinct >= 20:
            usual = max(point.beside, (numbers.filled - point.rows) / numbers.distinct)
            if point.rows >= max(5, 5 * usual):
                yield point.value


def sentinel_days(column: Column) -> Asking[list[float]]:
    """The start of each conventional day that piles up, or lies far from the real times."""
    numbers, ends = (yield from NumberSurvey(column)), (yield from span(column))
    marked = [p for p in numbers.points if p.value // DAY in _MARKER_DAYS]
    real = numbers.without([point.value for point in marked])
    found = {p.value for p in marked if p.rows >= 3 and p.rows >= 5 * p.beside}
    if ends and real.points:
        low, high = real.points[0].value, real.points[-1].value
        far = max(5 * YEAR, 20 * (high - low) / real.distinct)
        candidates = (value for value in (*ends, *(p.value for p in marked)))
        found |= {
            v for v in candidates if v // DAY in _MARKER_DAYS and max(low - v, v - high) > far
        }
    return sorted({value // DAY * DAY for value in found})

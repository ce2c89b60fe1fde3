"""A table's profile: a few kilobytes that a later audit compares the table with."""

import re
from dataclasses import dataclass, field, replace
from math import isfinite
from typing import Any

from pipelie_sql.core.knowledge import personal, roles
from pipelie_sql.core.phrasing import moment
from pipelie_sql_dialects.stamps import digest
from pipelie_sql_dialects.types import NUMBERS, TIMES, Column, Kind

from . import aggregates, privacy
from .base import SHARED_BY_ROWS, Asking, Measure, Scope
from .numbers import Numbers, NumberSurvey, extremes, span
from .rounding import roughly, roundest_between
from .text import Text, TextSurvey

STORED_SHARES = tuple(step / 20 for step in range(1, 20))
STORED_LABELS = 50  # with more, none is stored, to keep the file small
STORED_FIELDS = ("kind", "nulls", "sample", "distinct", "quantiles", "labels", "latest", "unnamed")
FEW_ROWS = SHARED_BY_ROWS * (len(STORED_SHARES) + 1)  # under this, the quantiles would be the rows


@dataclass(frozen=True)
class ColumnProfile:
    """The summary of one column, which drift, the gate and the sweep all compare."""

    kind: str  # a `Kind`'s value; in a profile of the pandas tool, "number" or "time" too
    nulls: float  # share of the rows
    sample: int = 0  # filled rows behind the figures below
    distinct: int | None = None
    quantiles: dict[float, float] = field(default_factory=dict)
    labels: dict[str, float] = field(default_factory=dict)  # share of the filled rows
    latest: str | None = None  # of a time column
    unnamed: dict[str, float] = field(default_factory=dict)  # a private column's `labels`

    # No profile file holds the rest. The sweep keeps these for a table that it reads in part.
    top: float | None = None  # the commonest value's share of the filled rows
    length: float | None = None  # the mean, of text
    shapes: dict[str, float] = field(default_factory=dict)  # and marks, in brackets
    placeholders: list[str] = field(default_factory=list)
    hashed_labels: dict[str, float] = field(default_factory=dict)  # however many there are
    rare_labels: int = 0  # too rare to be among those
    ends: list[float] = field(default_factory=list)  # the lowest and highest finite number
    is_finite: bool = True

    # The gate measures and keeps these: shares of the rows that are NULL, blank or a placeholder.
    empty: float | None = None
    empty_keys: dict[str, float] = field(default_factory=dict)  # of a JSON column


@dataclass(frozen=True)
class Profile:
    rows: int
    columns: dict[str, ColumnProfile]
    taken: str | None = None
    where: str | None = None


def overview(column: Column) -> list[Measure[Any]]:
    """What the first round measures of every column, so that checks can read it at no cost."""
    measures: list[Measure[Any]] = [aggregates.filled(column)]
    if column.kind is Kind.TEXT:
        measures.append(TextSurvey(column))
    elif column.kind is Kind.BOOLEAN:
        measures.append(aggregates.rows_where(column.ref))
    elif column.kind in NUMBERS | TIMES:
        measures += [NumberSurvey(column), *extremes(column)]
    return measures


def profile_column(column: Column, scope: Scope) -> Asking[ColumnProfile]:
    """The column's summary, from the first round's measures."""
    filled, *figures = yield overview(column)
    kind, nulls = column.kind.value, round(1 - filled / max(scope.rows, 1), 9)
    if not filled:
        return ColumnProfile(kind, nulls)
    if column.kind is Kind.TEXT:
        text = yield from TextSurvey(column)
        profile = _text_profile(text, nulls)
        if (typed := scope.table.as_typed(column)) is not column:
            read = yield from profile_column(typed, scope)
            profile = replace(profile, quantiles=read.quantiles, latest=read.latest)
        return replace(profile, labels={}, unnamed={}) if typed.kind in TIMES else profile
    if column.kind is Kind.BOOLEAN:
        true = yield from aggregates.rows_where(column.ref)
        counts = {"True": true, "False": filled - true}
        labels = {label: round(n / filled, 5) for label, n in counts.items() if n}
        return ColumnProfile(kind, nulls, filled, len(labels), labels=labels)
    if column.kind not in NUMBERS | TIMES:
        return ColumnProfile(kind, nulls)
    numbers, ends = (yield from NumberSurvey(column)), (yield from span(column))
    top = numbers.top / numbers.filled if numbers.points else None
    profile = ColumnProfile(kind, nulls, numbers.filled, numbers.distinct, top=top)
    if column.kind in TIMES:
        is_private = privacy.is_private(column, scope)
        latest = moment(ends.high).isoformat() if ends and not is_private else None
        return replace(profile, latest=latest)
    is_secret = personal.names_secret(column.name) and privacy.is_private(column, scope)
    is_measure = numbers.points and not (is_secret or roles.is_identifier(column.name))
    quantiles = {share: _quantile(numbers, share) for share in STORED_SHARES} if is_measure else {}
    is_finite = all(end is None or isfinite(end) for end in figures[1:])
    reach = list(ends) if ends and extremes(column) else []  # an identifier has none
    return replace(profile, quantiles=quantiles, ends=reach, is_finite=is_finite)


def _text_profile(text: Text, nulls: float) -> ColumnProfile:
    profile = ColumnProfile(Kind.TEXT.value, nulls, text.filled, text.distinct)
    if not text.filled:
        return profile

    def shares(counts: dict[str, int], fewest: int = SHARED_BY_ROWS) -> dict[str, float]:
        return {name: round(n / text.filled, 5) for name, n in counts.items() if n >= fewest}

    counts = (text.values | text.placeholders) if text.values else {}
    words = {digest(v)[:10]: n for v, n in text.values.items() if re.search(r"[^\W\d]", v)}
    if text.is_private or not text.is_category:
        counts = words = text.unnamed if text.is_category else {}
    labels = shares(counts) if len(shares(counts)) <= STORED_LABELS else {}
    marks = {f"[{mark}]": tally.rows for mark, tally in text.marks.items()}
    return replace(
        profile,
        labels={} if text.is_private else labels,
        unnamed=labels if text.is_private else {},
        top=text.top / text.filled,
        length=text.mean_length,
        shapes=shares(text.shapes | marks, fewest=1),
        placeholders=list(text.placeholders),
        hashed_labels=shares(words),
        rare_labels=sum(n < SHARED_BY_ROWS for n in words.values()),
    )


def _quantile(numbers: Numbers, share: float) -> float:
    """The quantile; in a small table, a round number near it, unless several rows hold it."""
    value = numbers.quantile(share)
    alike = [point for point in numbers.points if point.value == value]
    if numbers.filled >= FEW_ROWS or sum(point.rows for point in alike) >= SHARED_BY_ROWS:
        return value
    under = max((p.value for p in numbers.points if p.value < value), default=None)
    over = min((p.value for p in numbers.points if p.value > value), default=None)
    if over is not None and (under is None or 2 * share >= alike[0].below + alike[-1].through):
        return roundest_between(value, over)
    return roughly(value, 1) if under is None else roundest_between(under, value)

"""A table's profile: a few kilobytes that a later audit compares the table with."""

from dataclasses import dataclass, field, replace
from typing import Any

from pipelie_sql.core.knowledge import personal, roles
from pipelie_sql.core.phrasing import moment
from pipelie_sql_dialects.types import NUMBERS, TIMES, Column, Kind

from . import aggregates, privacy
from .base import SHARED_BY_ROWS, Asking, Measure, Scope
from .numbers import Numbers, NumberSurvey, extremes, span
from .rounding import roughly, roundest_between
from .text import TextSurvey

STORED_SHARES = tuple(step / 20 for step in range(1, 20))
STORED_LABELS = 50
FEW_ROWS = SHARED_BY_ROWS * (len(STORED_SHARES) + 1)  # under this, the quantiles would be the rows


@dataclass(frozen=True)
class ColumnProfile:
    kind: str  # a `Kind`'s value; in a profile of the pandas tool, "number" or "time" too
    nulls: float  # share of the rows
    sample: int = 0  # filled rows behind the figures below
    distinct: int | None = None
    quantiles: dict[float, float] = field(default_factory=dict)
    labels: dict[str, float] = field(default_factory=dict)  # share of the filled rows
    latest: str | None = None  # of a time column
    unnamed: dict[str, float] = field(default_factory=dict)  # a private column's `labels`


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
    filled, *_ = yield overview(column)
    kind, nulls = column.kind.value, round(1 - filled / max(scope.rows, 1), 9)
    if not filled:
        return ColumnProfile(kind, nulls)
    if column.kind is Kind.TEXT:
        text = yield from TextSurvey(column)
        counts = (text.values | text.placeholders) if text.values else {}
        counts = (text.unnamed if text.is_private else counts) if text.is_category else {}
        shared = {label: n for label, n in counts.items() if n >= SHARED_BY_ROWS}
        labels = {label: round(n / text.filled, 5) for label, n in shared.items()}
        labels = labels if len(labels) <= STORED_LABELS else {}
        profile = ColumnProfile(kind, nulls, text.filled, text.distinct)
        if (typed := scope.table.as_typed(column)) is not column:
            figures = yield from profile_column(typed, scope)
            profile = replace(profile, quantiles=figures.quantiles, latest=figures.latest)
            labels = {} if typed.kind in TIMES else labels
        if text.is_private:
            return replace(profile, unnamed=labels)
        return replace(profile, labels=labels)
    if column.kind is Kind.BOOLEAN:
        true = yield from aggregates.rows_where(column.ref)
        counts = {"True": true, "False": filled - true}
        labels = {label: round(n / filled, 5) for label, n in counts.items() if n}
        return ColumnProfile(kind, nulls, filled, len(labels), labels=labels)
    if column.kind not in NUMBERS | TIMES:
        return ColumnProfile(kind, nulls)
    numbers, ends = (yield from NumberSurvey(column)), (yield from span(column))
    if column.kind in TIMES:
        is_private = privacy.is_private(column, scope)
        latest = moment(ends.high).isoformat() if ends and not is_private else None
        return ColumnProfile(kind, nulls, numbers.filled, numbers.distinct, latest=latest)
    is_secret = personal.names_secret(column.name) and privacy.is_private(column, scope)
    is_measure = numbers.points and not (is_secret or roles.is_identifier(column.name))
    quantiles = {share: _quantile(numbers, share) for share in STORED_SHARES} if is_measure else {}
    return ColumnProfile(kind, nulls, numbers.filled, numbers.distinct, quantiles)


def _quantile(numbers: Numbers, share: float) -> float:
    """In a small table, a round number between two rows, unless several rows hold the value."""
    value = numbers.quantile(share)
    alike = [point for point in numbers.points if point.value == value]
    if numbers.filled >= FEW_ROWS or sum(point.rows for point in alike) >= SHARED_BY_ROWS:
        return value
    under = max((p.value for p in numbers.points if p.value < value), default=None)
    over = min((p.value for p in numbers.points if p.value > value), default=None)
    if over is not None and (under is None or 2 * share >= alike[0].below + alike[-1].through):
        return roundest_between(value, over)
    return roughly(value, 1) if under is None else roundest_between(under, value)

"""One survey of all number and time columns: quantiles, both ends, and spikes.

A number is rounded before it leaves, away from the median, unless it is a conventional marker, or
a code or round number that many rows share. Repeats alone are not enough: the rows may all be one
person's. A time is exact, unless its column is private.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import compress
from math import isfinite
from typing import NamedTuple, Self

from sqlglot import exp

from pipelie_sql.core.knowledge import patterns, roles
from pipelie_sql.core.phrasing import EPOCH
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.types import NUMBERS, TIMES, Column

from . import aggregates, privacy, rounding
from .base import SHARED_BY_ROWS, Asking, Fetch, Measure, Records, Scope, nested

END = 7  # distinct values returned from each end
QUANTILES = 40  # so that each is within 2.5% of the rows
SURVEYED_ROWS = 50_000  # of a larger sample: enough for quantiles, and for a spike of 0.1%
RANKED_VALUES = {True: 5000, False: 20_000}  # per column, when sampled and when not
FEWEST_SPREAD = 10  # rows or amounts; the spread of fewer is no reason to keep more digits
SPIKE, EXACT_SPIKE = 5, 4  # times its neighbours' rows, for a value to be returned, and unrounded
DOMINANT = 3  # a value in one row of so many is piled up, whatever its neighbours
EVEN_VALUES, EVEN_WITHIN = 5, 0.0001  # the lowest few, off even spacing by float error at most
CLUMPED = 0.6  # distinct hashes per row expected, under which rows are copies of each other
ONE_STEP = 0.999  # of a rounding step, allowing for float error
DAY, YEAR = 86400, 31_557_600
MARKER_DAYS = [(date.fromisoformat(day) - EPOCH.date()).days for day in patterns.MARKER_DATES]
NARROW = 40  # columns whose values Postgres groups without spilling to disk

_COUNTS = "SELECT c, v, COUNT(*) AS n WHERE :finite GROUP BY c, v"
_COLUMNS = """
SELECT c, SUM(n) AS filled, COUNT(*) AS labels, MAX(n) AS top,
  SUM(CASE WHEN v = FLOOR(v) THEN n ELSE 0 END) AS whole,
  SUM(CASE WHEN v < 0 THEN n ELSE 0 END) AS negative,
  MIN(v) AS low, MAX(v) AS high, CAST(CEIL(COUNT(*) / :ranked) AS BIGINT) AS stride
FROM {name}_counts GROUP BY c
"""
# Rare values of a very varied column are thinned before the sort, and weighted to make up for it.
_THINNED = """
SELECT t.c, v, n, CASE WHEN n >= :shared OR v = low OR v = high THEN n ELSE n * stride END AS w
FROM {name}_counts AS t JOIN {name}_columns AS s ON t.c = s.c
WHERE stride = 1 OR n >= :shared OR v = low OR v = high OR :picked
"""
_POINTS = (
    """
    SELECT c, v, n, w, SUM(w) OVER (PARTITION BY c ORDER BY v) AS through,
      SUM(w) OVER (PARTITION BY c) AS total, COUNT(*) OVER (PARTITION BY c) AS places,
      ROW_NUMBER() OVER (PARTITION BY c ORDER BY v) AS place,
      GREATEST(COALESCE(LAG(n) OVER (PARTITION BY c ORDER BY v), 0),
               COALESCE(LEAD(n) OVER (PARTITION BY c ORDER BY v), 0)) AS beside
    """,
    f"""
    SELECT *, CASE WHEN :is_amount THEN v ELSE 0 END AS x
    WHERE place <= :end OR place > places - :end OR places <= :quantiles
      OR FLOOR(through * :quantiles / total) > FLOOR((through - w) * :quantiles / total)
      OR n >= :common AND n >= {SPIKE} * beside OR :is_marker
    """,
    """
    SELECT *, MIN(CASE WHEN 2 * through >= total THEN x END) OVER (PARTITION BY c) AS middle,
      MIN(CASE WHEN 4 * through >= 3 * total THEN x END) OVER (PARTITION BY c)
        - MIN(CASE WHEN 4 * through >= total THEN x END) OVER (PARTITION BY c) AS spread,
      x - MIN(x) OVER (PARTITION BY c) AS rise,
      (MAX(x) OVER (PARTITION BY c) - MIN(x) OVER (PARTITION BY c))
        / GREATEST(places - 1, 1) AS pace
    """,
    f"""
    SELECT *, CASE WHEN x = 0 OR :is_marker THEN NULL
      WHEN :is_time THEN CASE WHEN :is_private AND NOT :is_marker_day THEN :year END
      WHEN :is_private THEN :two_digits
      WHEN n >= :common AND (:is_code OR n >= {EXACT_SPIKE} * beside OR {DOMINANT} * n >= total)
        AND ABS(x) < :long AND (:is_label OR :is_small OR :is_round) THEN NULL
      WHEN :is_identifier OR total < :fewest OR ABS(x) >= :long
        OR pace = 0 OR places < :fewest AND :is_money AND NOT :is_small THEN :three_digits
      WHEN GREATEST(spread, ABS(x - middle)) = 0 THEN :within_pace
      ELSE :within_spread END AS step
    """,
    # An identifier is rounded down, so that it keeps its number of digits.
    f"""
    SELECT c,
      CASE WHEN step IS NULL THEN v
        WHEN x > middle AND NOT :is_identifier THEN :up ELSE :down END AS v,
      n, beside, w, through, total, CASE WHEN step IS NULL THEN 1 ELSE 0 END AS is_exact,
      CASE WHEN ABS(rise - (place - 1) * pace) < {EVEN_WITHIN} * pace THEN 1 ELSE 0 END
        AS is_even, place
    """,
)


class Point(NamedTuple):
    """One value of the sample."""

    value: float
    rows: int
    beside: int  # rows of the more common of the two values next to it
    below: float  # share of the rows under it
    through: float  # share of the rows up to and including it
    is_exact: bool = True  # else it is rounded, and no row need hold it


class _PointRow(NamedTuple):
    """A record of `_POINTS`."""

    value: float
    rows: int
    beside: int
    weight: float
    through: float
    total: float
    is_exact: int
    is_even: int
    place: int

    def point(self) -> Point:
        value = float(self.value) if self.is_exact else rounding.cleaned(float(self.value))
        below, through = (self.through - self.weight) / self.total, self.through / self.total
        return Point(value, int(self.rows), int(self.beside), below, through, bool(self.is_exact))


@dataclass(frozen=True)
class Numbers:
    """What the sample shows of a column's finite values. Times are seconds since 1970."""

    filled: int = 0
    distinct: int = 0
    top: int = 0  # rows of the most common value
    whole: int = 0
    negative: int = 0
    points: tuple[Point, ...] = ()  # ascending: both ends, the quantiles, spikes and markers
    is_even: bool = False  # its lowest values are as far apart as even spacing would put them

    @classmethod
    def decode(cls, totals: Records, points: Records) -> "Numbers":
        """One column's summary, from its records of the survey's two SELECTs."""
        if not totals:
            return cls()
        filled, distinct, top, whole, negative = map(int, totals[0])
        rows = sorted(map(_PointRow._make, points), key=lambda row: row.place)
        is_even = all(row.is_even for row in rows[:EVEN_VALUES])
        return cls(filled, distinct, top, whole, negative, tuple(r.point() for r in rows), is_even)

    @property
    def is_whole(self) -> bool:
        return self.whole == self.filled

    def quantile(self, share: float) -> float:
        """The value at this share of the rows, to within 1 / QUANTILES."""
        return next((p for p in self.points if p.through >= share), self.points[-1]).value

    def just_over(self, value: float) -> float:
        """A cut between this point and the next, which their rounding does not blur."""
        return value / 2 + next((p.value for p in self.points if p.value > value), value) / 2

    def is_rounded(self, value: float) -> bool:
        return any(point.value == value and not point.is_exact for point in self.points)

    def without(self, values: Collection[float]) -> "Numbers":
        """The same column had these values been NULL."""
        gone = [point for point in self.points if point.value in values]
        if not gone:
            return self
        rows = sum(point.rows for point in gone)
        left = max(1 - sum(point.through - point.below for point in gone), 1e-12)
        points, removed = [], 0.0
        for point in self.points:
            if point.value in values:
                removed += point.through - point.below
            else:
                below, through = (point.below - removed) / left, (point.through - removed) / left
                points.append(point._replace(below=below, through=through))
        return replace(
            self,
            filled=self.filled - rows,
            distinct=self.distinct - len(gone),
            top=max((point.rows for point in points), default=0),
            whole=self.whole - sum(p.rows for p in gone if p.value.is_integer()),
            negative=self.negative - sum(p.rows for p in gone if p.value < 0),
            points=tuple(points),
        )


@dataclass(frozen=True)
class NumberSurvey(Measure[Numbers]):
    column: Column

    @classmethod
    def fetches(cls, measures: Sequence[Self], scope: Scope) -> Iterable[Fetch]:
        width = NARROW if scope.dialect.spills_wide_groups else len(measures)
        for start in range(0, len(measures), width):
            yield cls._fetch(measures[start : start + width], scope, f"_number{start}")

    @classmethod
    def _fetch(cls, measures: Sequence[Self], scope: Scope, name: str) -> Fetch:
        dialect, v = scope.dialect, exp.column("v")
        numbers = sql.numbered("x", (measure.column.number for measure in measures))
        rows = sql.select(numbers, scope.sample(), _enough_rows(scope))
        cells = dialect.stack(sql.subquery(rows), list(map(exp.column, numbers)), "c", "v")
        ctes = {
            f"{name}_counts": nested(cells, _COUNTS, finite=dialect.is_finite(v)),
            f"{name}_columns": sql.query(
                _COLUMNS.format(name=name), ranked=RANKED_VALUES[scope.is_sampled]
            ),
        }
        picked = dialect.one_in([v], exp.column("stride"))
        points = nested(
            sql.query(_THINNED.format(name=name), shared=SHARED_BY_ROWS, picked=picked),
            *_POINTS,
            end=END,
            quantiles=QUANTILES,
            common=scope.common_count,
            **_rounding([measure.column for measure in measures], scope),
        )
        totals = sql.query(f"SELECT c, filled, labels, top, whole, negative FROM {name}_columns")
        return Fetch.by_column(measures, [totals, points], Numbers.decode, ctes)


def _enough_rows(scope: Scope) -> sql.Expr | None:
    """A predicate that thins a large sample, unless its rows are so alike as to go in clumps."""
    if not scope.is_sampled or scope.sample_rows <= 2 * SURVEYED_ROWS:
        return None
    kept = sql.select(
        {"_h": exp.column(scope.row_hash)}, scope.sample(), scope.about(SURVEYED_ROWS)
    )
    test = f"SELECT COUNT(DISTINCT _h) < {CLUMPED} * {SURVEYED_ROWS} AS clumped"
    is_clumped = nested(kept, test)
    return sql.any_of(scope.about(SURVEYED_ROWS), exp.Subquery(this=is_clumped))


def _is_identifier(column: Column) -> bool:
    return column.kind in NUMBERS and roles.is_identifier(column.name)


def is_code(column: Column) -> bool:
    """Whether its name says that its numbers are labels."""
    return roles.is_identifier(column.name) or roles.suggests(column.name, roles.SOURCE)


def _is_label(column: Column) -> bool:
    """Stricter than `is_code`: vendor and vendor_id, but not vendor_fee."""
    return _is_identifier(column) or not roles.SOURCE.isdisjoint(roles.words(column.name)[-1:])


def _rounding(columns: Sequence[Column], scope: Scope) -> dict[str, sql.Operand]:
    """The holes of `_POINTS` that say how coarse each value is."""
    x, step = exp.column("x"), exp.column("step")

    def where(test: Callable[[Column], bool]) -> sql.Expr:
        return sql.one_of(exp.column("c"), [at for at, c in enumerate(columns) if test(c)])

    def power(limit: str) -> sql.Expr:
        return rounding.power_under(sql.expression(limit))

    by_size = f"ABS(x) / {rounding.SIZE_PARTS}"
    by_spread = f"GREATEST(spread, ABS(x - middle)) / {rounding.SPREAD_PARTS}"
    return {
        "is_amount": rounding.is_amount(exp.column("v")),
        "is_marker": sql.one_of(exp.column("v"), sorted(patterns.MARKERS)),
        "is_marker_day": sql.one_of(sql.expression("FLOOR(x / :day)", day=DAY), MARKER_DAYS),
        "is_time": where(lambda column: column.kind in TIMES),
        "is_private": where(lambda column: privacy.is_private(column, scope)),
        "is_identifier": where(_is_identifier),
        "is_code": where(is_code),
        "is_label": where(_is_label),
        "is_small": sql.expression("x = FLOOR(x) AND ABS(x) <= :n", n=rounding.SMALL_WHOLE),
        "is_round": sql.any_of(
            rounding.is_multiple(x, power(by_size)),
            sql.one_of(sql.expression("ABS(x)"), rounding.CHOSEN),
        ),
        "is_money": rounding.is_multiple(x, 0.01),
        "year": YEAR,
        "long": rounding.LONG_NUMBER,
        "fewest": FEWEST_SPREAD,
        "two_digits": power(f"ABS(x) / {rounding.PRIVATE_PARTS}"),
        "three_digits": power(by_size),
        "within_spread": power(f"LEAST({by_size}, {by_spread})"),
        "within_pace": power(f"LEAST({by_size}, pace / {rounding.SPREAD_PARTS})"),
        "up": rounding.rounded(x, step, up=True),
        "down": rounding.rounded(x, step, up=False),
    }


class Extent(NamedTuple):
    low: float
    high: float


def extremes(column: Column) -> list[aggregates.Aggregate]:
    """The coarse extremes over all rows, for `reach`. An identifier has none."""
    ends = [] if _is_identifier(column) else [aggregates.lowest(column), aggregates.highest(column)]
    return [replace(end, extreme_of=column) for end in ends]


def reach(column: Column, numbers: Numbers, ends: Sequence[float | None]) -> Extent | None:
    """The survey's extremes, or those of all rows where they lie further out than rounding does."""
    seen = [point.value for point in numbers.points]
    values = list(seen)
    for end in (end for end in ends if end is not None and isfinite(end)):
        if column.kind in TIMES:
            values.append(end)
        elif not seen or max(min(seen) - end, end - max(seen)) >= ONE_STEP * rounding.step_of(end):
            values.append(rounding.cleaned(end) if abs(end) <= rounding.LARGEST else end)
    return Extent(min(values), max(values)) if values else None


def span(column: Column) -> Asking[Extent | None]:
    """The finite extremes of all rows. A number is rounded outward, unless it is a marker."""
    numbers, *ends = yield [NumberSurvey(column), *extremes(column)]
    found = reach(column, numbers, ends)
    if not found or column.kind in TIMES or not numbers.points:
        return found
    # A marker too rare for the sample was rounded, so a far end is asked for again.
    low, high = numbers.points[0].value, numbers.points[-1].value
    markers = [
        marker
        for marker in sorted(patterns.MARKERS)
        if found.low <= marker <= found.high
        and (max(low - marker, marker - high) > high - low or marker < 0 <= low)
        and any(abs(end - marker) <= rounding.step_of(marker) for end in found)
    ]
    tests = (sql.one_of(column.number, [marker]) for marker in markers)
    counts = (yield list(map(aggregates.rows_where, tests))) if markers else []
    held = list(compress(markers, counts))
    return Extent(
        min((marker for marker in held if marker < low), default=found.low),
        max((marker for marker in held if marker > high), default=found.high),
    )

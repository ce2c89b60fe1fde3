"""Whether today's data shows that an earlier finding was repaired."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from enum import Enum, auto
from functools import cached_property, partial
from math import exp, inf, log
from statistics import fmean, median

import msgspec

from pipelie_sql.checks import drift
from pipelie_sql.checks.freshness import STALE
from pipelie_sql.checks.registry import stored_finding
from pipelie_sql.checks.volume import CEILING, LEAK
from pipelie_sql.core.findings import Finding
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures.profile import ColumnProfile, Profile
from pipelie_sql.series.baseline import RECENT
from pipelie_sql.series.calendar import DAY, WEEK
from pipelie_sql.series.spans import LARGE
from pipelie_sql.series.statistics import total_variation
from pipelie_sql.series.steps import FEWEST_BEFORE

from .daily_figures import ONLY, DailyFigures, Series, has_one_series, stated_levels
from .summary import StoredFinding

USUAL_WEEKS = 4  # before a loss, which set each weekday's level
LEAST_TREND = 0.001  # a day; less is noise, which a year of extrapolating would turn into a loss
# The most that a repair may leave, besides half of the change. Each is about what a check raises.
ROWS_LEFT, SHARE_LEFT, LOGARITHM_LEFT = 0.12, 0.08, log(1.5)
QUANTILE_STEP = 0.05  # of the rows lie between two stored quantiles, and can move unseen
SMALL_STEP_WEEKS = 3  # whose median is today's level after a small loss, which one week can hide
MISSED_ARRIVALS = 2  # usual gaps, and a week, may follow the last row of a feed that has resumed


class Status(Enum):
    OPEN = auto()
    REPAIRED = auto()
    LAPSED = auto()  # it is over or out of sight, and its rows were not seen to be mended


class TrackedFinding(msgspec.Struct, dict=True, rename={"stored": "packed", "scope": "terms"}):
    """A finding as a check last raised it, with the levels that a repair is told by."""

    stored: StoredFinding
    found_on: str
    scope: list[str | None]  # the time column, count column and filter that it was found under
    rows: int  # of the table
    series: str | None = None  # the name of its daily figure
    levels: list[float] = []  # of that figure, before and during
    weekdays: list[float] = []  # rows before it began, from Monday
    by_size: bool = False  # as in `Observation`, of those rows
    closed_on: str | None = None
    mirrors: list[tuple[str, str | None]] = []  # fingerprint and day of findings that are its end

    @cached_property
    def finding(self) -> Finding:
        return stored_finding(self.stored)

    @property
    def goes_on(self) -> bool:
        return self.finding.until is None or self.finding.evidence.get("recovery") == "partial"


def is_volume(finding: Finding) -> bool:
    return finding.has(Trait.BY_ARRIVALS) and not finding.is_a(STALE)


def is_step(finding: Finding) -> bool:
    """Return whether the rows per day, or another daily figure, left their level on some day."""
    return finding.since is not None and (finding.has(Trait.STEP) or is_volume(finding))


def is_trackable(finding: Finding) -> bool:
    return is_step(finding) or finding.code in _STATUS_OF


def day_of(stamp: str | None) -> date:
    """Return the day of a day or an hour. An open end is the last day there is."""
    return date.fromisoformat(stamp[:10]) if stamp else date.max


def _is_back(level: float, good: float, bad: float, most_left: float = inf) -> bool:
    """Return whether a level is half way back from the bad one, and `most_left` from the good."""
    left = level - good if bad > good else good - level
    return left <= min(abs(bad - good) / 2, most_left)


def _most_left(finding: Finding) -> float:
    if is_volume(finding):
        return ROWS_LEFT
    return LOGARITHM_LEFT if finding.has(Trait.AS_RATIO) else SHARE_LEFT


def _moved(old: ColumnProfile, new: ColumnProfile) -> float:
    """Return the least share of the rows that lie elsewhere than in the old profile."""
    if not (old.quantiles and new.quantiles):
        return total_variation(old.labels or old.unnamed, new.labels or new.unnamed)
    return max(
        (
            abs(share - other)
            for share, value in old.quantiles.items()
            for other, now in new.quantiles.items()
            if (other - share) * (now - value) < 0
        ),
        default=0.0,
    )


def _between(series: Series, since: date, until: date = date.max) -> list[float]:
    return [value for day, value in sorted(series.items()) if since <= day <= until]


@dataclass
class Observation:
    """What one sweep saw of a table."""

    today: date
    rows: int
    scope: list[str | None]
    last_day: date  # the last whose count is complete
    newest: dict[str | None, date | None]  # the last arrival by a time column, or by none
    counts: dict[str, int] = field(default_factory=dict)  # rows by day or hour
    by_size: bool = False  # the counts are of the whole table, and not of the rows that arrived
    profile: Profile | None = None
    reference: Profile | None = None  # what drift was judged against
    figures: DailyFigures | None = None

    @cached_property
    def by_day(self) -> Counter[date]:
        days: Counter[date] = Counter()
        for bucket, rows in self.counts.items():
            days[day_of(bucket)] += rows
        return days

    def measured(self, finding: Finding) -> TrackedFinding:
        """Return the finding with the levels on both sides of its first day."""
        tracked = TrackedFinding(finding.to_dict(), self.today.isoformat(), self.scope, self.rows)
        since = day_of(finding.since)
        if "signals" in finding.evidence and self.by_day:
            first = min(self.by_day)
            days = (since - n * DAY for n in range(1, WEEK * USUAL_WEEKS + 1))
            usual = [(day.weekday(), self.by_day[day]) for day in days if day > first]
            if len(usual) >= WEEK:
                tracked.weekdays = [median(n for w, n in usual if w == at) for at in range(WEEK)]
                tracked.by_size = self.by_size
        if finding.has(Trait.STEP) and {"before", "after"} <= finding.evidence.keys():
            tracked.series, tracked.levels = self._series_behind(finding)
        return tracked

    def _series_behind(self, finding: Finding) -> tuple[str | None, list[float]]:
        """Return the name and the two levels of the series that best shows this step."""
        if has_one_series(finding):
            return ONLY, [*stated_levels(finding)]
        since = day_of(finding.since)
        before, after = stated_levels(finding)
        fits = []
        for name, series in (self.figures.of(finding) if self.figures else {}).items():
            old = _between(series, date.min, since - DAY)[-RECENT:]
            if old and (new := _between(series, since, day_of(finding.until))):
                levels = [median(old), median(new)]
                if _is_back(levels[1] - levels[0], after - before, 0):
                    fits.append((abs(levels[0] - before) + abs(levels[1] - after), name, levels))
        return min(fits)[1:] if fits else (None, [])

    def status(self, tracked: TrackedFinding) -> Status:
        """Return what became of a finding that no check raises as it did."""
        finding = tracked.finding
        if status_of := _STATUS_OF.get(finding.code):
            return status_of(self, tracked)
        if is_volume(finding) and "signals" not in finding.evidence:  # rows were deleted
            return self._size(tracked, "expected", "actual")
        is_back = self._has_rows_back if is_volume(finding) else self._has_figure_back
        if is_back(tracked):
            return Status.REPAIRED
        return Status.OPEN if tracked.goes_on else Status.LAPSED

    def is_mirror(self, finding: Finding, of: TrackedFinding) -> bool:
        """Return whether a finding is only the step from a fault back to the level before it."""
        series, since = self._series(of), day_of(finding.since)
        was = _between(series, day_of(of.finding.since), since - DAY)[-WEEK:]
        now = _between(series, since, day_of(finding.until))
        if not (was and now):
            return (finding.fingerprint, finding.since) in of.mirrors
        good, bad = self._levels(of)
        is_as_before = abs(median(now) - good) <= min(abs(bad - good) / 2, _most_left(finding))
        return is_as_before and not _is_back(median(was), good, bad)

    def share_of_rows(self, tracked: TrackedFinding) -> float | None:
        """Return the latest days' rows as a share of what they would be without the fault."""
        return next(reversed(self._levels_since(tracked)), None)

    def _levels_since(self, tracked: TrackedFinding) -> list[float]:
        """Return the figure's running median, on each day since a check last raised the finding."""
        series, since = self._series(tracked), day_of(tracked.finding.since)
        is_small = tracked.weekdays and abs(1 - self._levels(tracked)[1]) < LARGE
        width = SMALL_STEP_WEEKS * WEEK if is_small else WEEK
        values = _between(series, since)
        known = len(_between(series, since, day_of(tracked.found_on) - DAY))
        stops = range(min(known + 1, len(values)), len(values) + 1) if values else ()
        return [median(values[max(0, stop - width) : stop]) for stop in stops]

    def _levels(self, tracked: TrackedFinding) -> list[float]:
        finding = tracked.finding
        if not is_volume(finding):
            return tracked.levels
        change = finding.evidence["actual"] / max(finding.evidence["expected"], 1) - 1
        # A leak ends twice as deep as its average.
        return [1, max(0, 1 + change * (2 if finding.is_a(LEAK) else 1))]

    def _series(self, tracked: TrackedFinding) -> Series:
        """Return the finding's figure by day. That of a volume is a share of the usual rows."""
        if tracked.weekdays and self.by_day:
            first = min(self.by_day)
            days = (first + n * DAY for n in range(1, (self.last_day - first).days + 1))
            trend = min(tracked.finding.evidence["signals"]["trend"], self._trend)
            trend, since = trend * (trend >= LEAST_TREND), day_of(tracked.finding.since)
            return {
                day: self.by_day[day] / usual / exp(trend * ((day - since).days + RECENT))
                for day in days
                if (usual := tracked.weekdays[day.weekday()])
            }
        named = self.figures.of(tracked.finding) if self.figures and tracked.levels else {}
        # A label or key that is not among the others has no rows.
        absent = dict.fromkeys(next(iter(named.values()), ()), 0.0)
        return named.get(tracked.series or ONLY, absent)

    @cached_property
    def _trend(self) -> float:
        """The growth per day, which one step does not move."""
        rows = self.by_day
        pairs = ((rows[day], rows[day - RECENT * DAY]) for day in rows if day <= self.last_day)
        return median([log(new / old) / RECENT for new, old in pairs if new and old] or [0.0])

    def _arrivals(self, tracked: TrackedFinding) -> Status:
        """Return whether rows arrive again. One late row, and then silence, is no repair."""
        finding = tracked.finding
        column = self.profile and self.profile.columns.get(finding.column or "")
        latest = day_of(column.latest) if column and column.latest else None
        evidence, last = finding.evidence, self.newest.get(finding.column, latest)
        if last is None or last < day_of(evidence["last_seen"]):
            return Status.OPEN
        if "usual_hours" in evidence and max(self.counts, default="") <= evidence["last_seen"]:
            return Status.OPEN
        is_later = "usual_hours" in evidence or last > day_of(evidence["last_seen"])
        usual_days = evidence.get("usual_days", 1)
        is_recent = (self.today - last).days <= MISSED_ARRIVALS * usual_days + WEEK
        return Status.REPAIRED if is_later and is_recent else Status.OPEN

    def _has_rows_back(self, tracked: TrackedFinding) -> bool:
        finding, evidence = tracked.finding, tracked.finding.evidence
        assert finding.since
        step = timedelta(hours=1) if "T" in finding.since else DAY
        start = datetime.fromisoformat(finding.since)
        stop = start + evidence["signals"]["run_length"] * step
        counts = {datetime.fromisoformat(bucket): n for bucket, n in self.counts.items()}
        if not counts:
            return False
        inside = [rows for bucket, rows in counts.items() if start <= bucket < stop]
        if finding.is_a(CEILING):
            latest = [n for at, n in counts.items() if at > max(counts) - RECENT * DAY]
            rest = latest if tracked.goes_on else inside
            return bool(rest) and evidence["ceiling"] not in rest
        good, bad = evidence["expected"], evidence["actual"]
        if min(counts) <= start and _is_back(sum(inside), good, bad, ROWS_LEFT * good):
            return True
        shares = self._levels_since(tracked) if tracked.goes_on else []
        return any(_is_back(share, 1, self._levels(tracked)[1], ROWS_LEFT) for share in shares)

    def _has_figure_back(self, tracked: TrackedFinding) -> bool:
        finding, since = tracked.finding, day_of(tracked.finding.since)
        if not tracked.levels:  # its label may not be kept: go by whether the check saw its edge
            days = self.figures.timeline.days if self.figures else []
            return sum(day < since for day in days) >= RECENT + FEWEST_BEFORE
        if tracked.goes_on:
            levels = self._levels_since(tracked)
        else:
            values = _between(self._series(tracked), since, day_of(finding.until))
            levels = [median(values)] if values else []
        good, bad = tracked.levels
        if finding.until and tracked.goes_on and has_one_series(finding):
            bad = stated_levels(finding, "now")[1]
        return any(_is_back(level, good, bad, _most_left(finding)) for level in levels)

    def _nulls(self, tracked: TrackedFinding) -> Status:
        """New rows lower the share of NULLs, and mend none."""
        column = self.profile and self.profile.columns.get(tracked.finding.column or "")
        good, bad = tracked.finding.evidence["before"], tracked.finding.evidence["after"]
        if not column or not _is_back(column.nulls, good, bad, SHARE_LEFT):
            return Status.OPEN
        is_mended = _is_back((column.nulls - good) * self.rows, 0, (bad - good) * tracked.rows)
        return Status.REPAIRED if is_mended else Status.LAPSED

    def _values(self, tracked: TrackedFinding, least_moved: float) -> Status:
        """New rows lower the share of values that moved, and mend none."""
        name = tracked.finding.column or ""
        old, new = (p and p.columns.get(name) for p in (self.reference, self.profile))
        moved = tracked.finding.evidence.get("distance", least_moved)
        diluted = moved * min(1, tracked.rows / max(self.rows, 1))
        is_mended = old and new and _is_back(_moved(old, new) + QUANTILE_STEP, 0, diluted)
        return Status.REPAIRED if is_mended else Status.LAPSED

    def _size(
        self, tracked: TrackedFinding, before: str = "before", after: str = "after"
    ) -> Status:
        """The usual growth makes up for lost rows, and brings none back."""
        good, bad = tracked.finding.evidence[before], tracked.finding.evidence[after]
        found_on = day_of(tracked.found_on)
        added = [] if self.by_size else [n for d, n in sorted(self.by_day.items()) if d < found_on]
        growth = fmean(added[-USUAL_WEEKS * WEEK :] or [0]) * (self.today - found_on).days
        is_mended = _is_back(self.rows - growth, good, bad)
        if not _is_back(self.rows, good, bad, ROWS_LEFT * good):
            return Status.OPEN
        return Status.REPAIRED if is_mended else Status.LAPSED


# How the repair of each finding that has no daily figure is seen.
_STATUS_OF: dict[str, Callable[[Observation, TrackedFinding], Status]] = {
    STALE.code: Observation._arrivals,
    drift.NULLS_ROSE.code: Observation._nulls,
    drift.ROW_COUNT.code: Observation._size,
    drift.SCALE_SHIFT.code: partial(Observation._values, least_moved=0.5),  # the median moved
    drift.SIGN_CHANGE.code: partial(Observation._values, least_moved=0.2),  # a fifth crossed zero
    drift.DISTRIBUTION.code: partial(Observation._values, least_moved=0.2),
}

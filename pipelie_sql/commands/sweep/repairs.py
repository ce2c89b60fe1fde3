"""Whether today's data shows that an earlier finding was repaired."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from enum import Enum, auto
from functools import cached_property
from math import exp, inf, log
from statistics import fmean, median

from pipelie_sql.checks.drift import NULLS_ROSE, ROW_COUNT
from pipelie_sql.checks.freshness import STALE
from pipelie_sql.checks.volume import CEILING, LEAK
from pipelie_sql.core.findings import Finding
from pipelie_sql.measures.profile import Profile
from pipelie_sql.series.baseline import RECENT
from pipelie_sql.series.calendar import DAY
from pipelie_sql.series.spans import LARGE
from pipelie_sql.series.steps import FEWEST_BEFORE

from .daily_figures import LOGARITHMIC, ONLY, DailyFigures, Series, has_one_series, stated_levels
from .summary import Json, unpack_findings

WEEK = 7  # days whose median is today's level
USUAL_WEEKS = 4  # before a loss, which set each weekday's level
LEAST_TREND = 0.001  # a day; less is noise, which a year of extrapolating would job into a loss
# The most that a repair may leave, besides half of the change. Each is about what a check raises.
ROWS_LEFT, SHARE_LEFT, LOGARITHM_LEFT = 0.12, 0.08, log(1.5)


class Status(Enum):
    OPEN = auto()
    REPAIRED = auto()
    LAPSED = auto()  # it is over or out of sight, and its rows were not seen to be mended


@dataclass
class TrackedFinding:
    """A finding as a check last raised it, with the levels that a repair is told by."""

    packed: Json
    found_on: str
    terms: list[str | None]  # the time column, count column and filter that it was found under
    rows: int  # of the table
    series: str | None = None  # the name of its figure
    levels: list[float] = field(default_factory=list)  # of that figure, before and during
    weekdays: list[float] = field(default_factory=list)  # rows before it began, from Monday
    by_size: bool = False  # as in `Observation`, of those rows
    closed_on: str | None = None
    mirrors: list[list[str | None]] = field(default_factory=list)  # findings that are its end

    @cached_property
    def finding(self) -> Finding:
        return unpack_findings([self.packed])[0]

    @property
    def goes_on(self) -> bool:
        return self.finding.until is None or self.finding.evidence.get("recovery") == "partial"


def day_of(stamp: str | None) -> date:
    """Return the day of a day or an hour. An open end is the last day there is."""
    return date.fromisoformat(stamp[:10]) if stamp else date.max


def _is_back(level: float, good: float, bad: float, most_left: float = inf) -> bool:
    """Return whether a level is half way back from the bad one, and `most_left` from the good."""
    left = level - good if bad > good else good - level
    return left <= min(abs(bad - good) / 2, most_left)


def _most_left(finding: Finding) -> float:
    if finding.check == "volume":
        return ROWS_LEFT
    return LOGARITHM_LEFT if finding.code in LOGARITHMIC else SHARE_LEFT


def _between(series: Series, since: date, until: date = date.max) -> list[float]:
    return [value for day, value in sorted(series.items()) if since <= day <= until]


@dataclass
class Observation:
    """What one sweep saw of a table."""

    today: date
    rows: int
    last_day: date  # the last whose count is complete
    newest: dict[str | None, date | None]  # the last arrival by a time column, or by none
    counts: dict[str, int] = field(default_factory=dict)  # rows by day or hour
    by_size: bool = False  # the counts are of the whole table, and not of the rows that arrived
    profile: Profile | None = None
    figures: DailyFigures | None = None

    @cached_property
    def by_day(self) -> Counter[date]:
        days: Counter[date] = Counter()
        for bucket, rows in self.counts.items():
            days[day_of(bucket)] += rows
        return days

    def note_levels(self, followed: TrackedFinding) -> None:
        """Fill in the levels on both sides of a finding's first day, where they are not known."""
        finding, since = followed.finding, day_of(followed.finding.since)
        if "signals" in finding.evidence and self.by_day and not followed.weekdays:
            first, days = min(self.by_day), (since - n * DAY for n in range(1, 7 * USUAL_WEEKS + 1))
            usual = [(day.weekday(), self.by_day[day]) for day in days if day > first]
            if len(usual) >= 7:
                followed.weekdays = [median(n for w, n in usual if w == at) for at in range(7)]
                followed.by_size = self.by_size
        if not {"before", "after"} <= finding.evidence.keys() or finding.check == "drift":
            return
        if has_one_series(finding):
            followed.series, followed.levels = ONLY, [*stated_levels(finding)]
            return
        before, after = stated_levels(finding)
        fits = []
        for name, series in (self.figures.of(finding) if self.figures else {}).items():
            old = _between(series, date.min, since - DAY)[-RECENT:]
            if old and (new := _between(series, since, day_of(finding.until))):
                levels = [median(old), median(new)]
                if _is_back(levels[1] - levels[0], after - before, 0):
                    fits.append((abs(levels[0] - before) + abs(levels[1] - after), name, levels))
        if fits:
            _, followed.series, followed.levels = min(fits)

    def outcome(self, followed: TrackedFinding) -> Status:
        """Return what became of a finding that no check raises as it did."""
        finding = followed.finding
        if finding.code == STALE.code:
            return Status.REPAIRED if self._has_resumed(finding) else Status.OPEN
        if finding.code == NULLS_ROSE.code:
            return self._nulls(followed)
        if finding.code == ROW_COUNT.code:
            return self._size(followed, finding.evidence["before"], finding.evidence["after"])
        if finding.check == "volume" and "signals" not in finding.evidence:
            return self._size(followed, finding.evidence["expected"], finding.evidence["actual"])
        is_back = self._has_rows_back if finding.check == "volume" else self._has_figure_back
        if is_back(followed):
            return Status.REPAIRED
        return Status.OPEN if followed.goes_on else Status.LAPSED

    def is_mirror(self, finding: Finding, of: TrackedFinding) -> bool:
        """Return whether a finding is only the step from a fault back to the level before it."""
        series, since = self._series(of), day_of(finding.since)
        was = _between(series, day_of(of.finding.since), since - DAY)[-WEEK:]
        now = _between(series, since, day_of(finding.until))
        if not (was and now):
            return [finding.fingerprint, finding.since] in of.mirrors
        good, bad = self._levels(of)
        is_as_before = abs(median(now) - good) <= min(abs(bad - good) / 2, _most_left(finding))
        return is_as_before and not _is_back(median(was), good, bad)

    def share_of_rows(self, followed: TrackedFinding) -> float | None:
        """Return the latest days' rows as a share of what they would be without the fault."""
        return next(reversed(self._levels_since(followed)), None)

    def _levels_since(self, followed: TrackedFinding) -> list[float]:
        """Return the figure's running median, on each day since a check last raised the finding."""
        series, since = self._series(followed), day_of(followed.finding.since)
        is_small = followed.weekdays and abs(1 - self._levels(followed)[1]) < LARGE
        width = 3 * WEEK if is_small else WEEK  # a small step needs more days to tell
        values = _between(series, since)
        known = len(_between(series, since, day_of(followed.found_on) - DAY))
        stops = range(min(known + 1, len(values)), len(values) + 1) if values else ()
        return [median(values[max(0, stop - width) : stop]) for stop in stops]

    def _levels(self, followed: TrackedFinding) -> list[float]:
        finding = followed.finding
        if finding.check != "volume":
            return followed.levels
        change = finding.evidence["actual"] / max(finding.evidence["expected"], 1) - 1
        # A leak ends twice as deep as its average.
        return [1, max(0, 1 + change * (2 if finding.code == LEAK.code else 1))]

    def _series(self, followed: TrackedFinding) -> Series:
        """Return the finding's figure by day. That of a volume is a share of the usual rows."""
        if followed.weekdays and self.by_day:
            first = min(self.by_day)
            days = (first + n * DAY for n in range(1, (self.last_day - first).days + 1))
            trend = min(followed.finding.evidence["signals"]["trend"], self._trend)
            trend, since = trend * (trend >= LEAST_TREND), day_of(followed.finding.since)
            return {
                day: self.by_day[day] / usual / exp(trend * ((day - since).days + RECENT))
                for day in days
                if (usual := followed.weekdays[day.weekday()])
            }
        named = self.figures.of(followed.finding) if self.figures and followed.levels else {}
        # A label or key that is not among the others has no rows.
        absent = dict.fromkeys(next(iter(named.values()), ()), 0.0)
        return named.get(followed.series or ONLY, absent)

    @cached_property
    def _trend(self) -> float:
        """The growth per day, which one step does not move."""
        rows = self.by_day
        pairs = ((rows[day], rows[day - RECENT * DAY]) for day in rows if day <= self.last_day)
        return median([log(new / old) / RECENT for new, old in pairs if new and old] or [0.0])

    def _has_resumed(self, finding: Finding) -> bool:
        """Return whether rows arrive again. One late row, and then silence, is no repair."""
        column = self.profile and self.profile.columns.get(finding.column or "")
        latest = day_of(column.latest) if column and column.latest else None
        evidence, last = finding.evidence, self.newest.get(finding.column, latest)
        if last is None or last < day_of(evidence["last_seen"]):
            return False
        if "usual_hours" in evidence and max(self.counts, default="") <= evidence["last_seen"]:
            return False
        is_later = "usual_hours" in evidence or last > day_of(evidence["last_seen"])
        return is_later and (self.today - last).days <= 2 * evidence.get("usual_days", 1) + WEEK

    def _has_rows_back(self, followed: TrackedFinding) -> bool:
        finding, evidence = followed.finding, followed.finding.evidence
        assert finding.since
        step = timedelta(hours=1) if "T" in finding.since else DAY
        start = datetime.fromisoformat(finding.since)
        stop = start + evidence["signals"]["run_length"] * step
        counts = {datetime.fromisoformat(bucket): n for bucket, n in self.counts.items()}
        if not counts:
            return False
        inside = [rows for bucket, rows in counts.items() if start <= bucket < stop]
        if finding.code == CEILING.code:
            latest = [n for at, n in counts.items() if at > max(counts) - RECENT * DAY]
            rest = latest if followed.goes_on else inside
            return bool(rest) and evidence["ceiling"] not in rest
        good, bad = evidence["expected"], evidence["actual"]
        if min(counts) <= start and _is_back(sum(inside), good, bad, ROWS_LEFT * good):
            return True
        shares = self._levels_since(followed) if followed.goes_on else []
        return any(_is_back(share, 1, self._levels(followed)[1], ROWS_LEFT) for share in shares)

    def _has_figure_back(self, followed: TrackedFinding) -> bool:
        finding, since = followed.finding, day_of(followed.finding.since)
        if not followed.levels:  # its label may not be kept: go by whether the check saw its edge
            days = self.figures.timeline.days if self.figures else []
            return sum(day < since for day in days) >= RECENT + FEWEST_BEFORE
        if followed.goes_on:
            levels = self._levels_since(followed)
        else:
            values = _between(self._series(followed), since, day_of(finding.until))
            levels = [median(values)] if values else []
        good, bad = followed.levels
        if finding.until and followed.goes_on and has_one_series(finding):
            bad = stated_levels(finding, "now")[1]
        return any(_is_back(level, good, bad, _most_left(finding)) for level in levels)

    def _nulls(self, followed: TrackedFinding) -> Status:
        """New rows lower the share of NULLs, and mend none."""
        column = self.profile and self.profile.columns.get(followed.finding.column or "")
        good, bad = followed.finding.evidence["before"], followed.finding.evidence["after"]
        if not column or not _is_back(column.nulls, good, bad, SHARE_LEFT):
            return Status.OPEN
        is_mended = _is_back((column.nulls - good) * self.rows, 0, (bad - good) * followed.rows)
        return Status.REPAIRED if is_mended else Status.LAPSED

    def _size(self, followed: TrackedFinding, good: int, bad: int) -> Status:
        """The usual growth makes up for lost rows, and brings none back."""
        found_on = day_of(followed.found_on)
        added = [] if self.by_size else [n for d, n in sorted(self.by_day.items()) if d < found_on]
        growth = fmean(added[-USUAL_WEEKS * WEEK :] or [0]) * (self.today - found_on).days
        is_mended = _is_back(self.rows - growth, good, bad)
        if not _is_back(self.rows, good, bad, ROWS_LEFT * good):
            return Status.OPEN
        return Status.REPAIRED if is_mended else Status.LAPSED

"""Volume and freshness for a table without a time column, from its row count on each day's run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from pipelie_sql.checks.freshness import stale_finding
from pipelie_sql.checks.shared.arrivals import judge_counts, volume_chart
from pipelie_sql.checks.volume import DROP, volume_findings
from pipelie_sql.core.findings import Finding, Severity
from pipelie_sql.core.options import Options
from pipelie_sql.core.phrasing import percent
from pipelie_sql.series import Verdict
from pipelie_sql.series.calendar import DAY, wall_clock
from pipelie_sql.series.daily import LOOK_BACK

from .summary import Json

HALF_DAY = timedelta(hours=12)  # a morning's run sees yesterday's rows, and an evening's today's
WHOLE_DAY = timedelta(hours=20)  # between two runs, as a daily schedule starts early or late
FEWEST_RUNS = 4  # before a table is said to keep its rows
MOST_FALLS = 0.1  # of its changes may lose rows, in a table that keeps its rows
DAILY = 0.7  # of the days have a sweep, as with one on each weekday; fewer give no rows per day
# A table that keeps its rows has shrunk once it loses this share, and this many: less is tidying.
SHRUNK, FEWEST_LOST = 0.1, 10
CRITICAL_LOSS = 0.25  # more than any clean-up of bad rows


class RowCount(NamedTuple):
    at: str  # local, to the minute
    rows: int
    checksum: str | None

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.at)

    @property
    def day(self) -> date:
        return (self.time - HALF_DAY).date()


@dataclass(frozen=True)
class RowCounts:
    counts: list[RowCount]  # each day's last, oldest first

    def with_run(self, rows: int, checksum: str | None, options: Options) -> "RowCounts":
        at = wall_clock(options.as_of, options.timezone).isoformat(timespec="minutes")
        new = RowCount(at, rows, checksum)
        counts = [*(count for count in self.counts if count.day < new.day), new]
        # The days before the last change are kept, so that a table stays stale.
        end = RowCounts(counts).last_change or new.day
        near = [count for count in counts[:-2] if abs((count.day - end).days) <= LOOK_BACK]
        return RowCounts(near + counts[-2:])

    def _changes(self) -> list[tuple[RowCount, RowCount]]:
        return [(a, b) for a, b in pairwise(self.counts) if a[1:] != b[1:]]

    @property
    def keeps_rows(self) -> bool:
        changes = self._changes()
        falls = sum(later.rows < earlier.rows for earlier, later in changes)
        return falls <= max(1, MOST_FALLS * len(changes))

    @property
    def last_change(self) -> date | None:
        return max((later.day for _, later in self._changes()), default=None)

    def by_day(self, by_size: bool) -> dict[date, int]:
        """Return each day's size of the table, or else the rows added on it."""
        return self._levels() if by_size else dict(self._added())

    def judge(self, options: Options, accepted_on: str | None) -> tuple[list[Finding], Json | None]:
        """Return the findings, and the chart of what was judged."""
        if not (changes := self._changes()):
            return [], None
        options = replace(options, grain="day")
        *_, before, last = self.counts
        now = datetime.combine(last.day + DAY * (last.time - before.time >= WHOLE_DAY), time())
        keeps_rows = self.keeps_rows
        counts = self.by_day(by_size=not keeps_rows)
        span = (last.day - self.counts[0].day).days
        is_daily = len(self.counts) > DAILY * span
        verdict = judge_counts(counts, options, now) if is_daily else Verdict(unjudged="seldom")
        findings = volume_findings(verdict, None)
        if keeps_rows:
            findings = [*self._shrunk(accepted_on), *findings]
        if verdict.unjudged or not keeps_rows:
            changed = judge_counts({later.day: 1 for _, later in changes}, options, now)
            verdict = replace(verdict, stale=changed.stale and replace(changed.stale, rows=0))
        if stale := stale_finding(verdict, None, is_trusted=False):
            findings.append(stale)
        for finding in findings:
            finding.message += " Judged from each sweep's row count and checksum."
        return findings, volume_chart(verdict) if verdict.actual else None

    def _added(self) -> Iterator[tuple[date, int]]:
        """Days without a run share their rows as like weekdays do. A fall says nothing of them."""
        steps = [(a.day, (b.day - a.day).days, b.rows - a.rows) for a, b in pairwise(self.counts)]
        single = [(day + DAY, rows) for day, days, rows in steps if days == 1 and rows >= 0]
        usual = [median([n for d, n in single if d.weekday() == w] or [1]) for w in range(7)]
        for start, length, rows in steps:
            days = [start + DAY * offset for offset in range(1, length + 1)]
            weights = [usual[day.weekday()] for day in days]
            for day, weight in zip(days, weights, strict=True):
                share = weight / sum(weights) if any(weights) else 1 / length
                yield day, round(weight if rows < 0 else rows * share)

    def _levels(self) -> dict[date, int]:
        levels = {self.counts[-1].day: self.counts[-1].rows}
        for earlier, later in pairwise(self.counts):
            for offset in range((later.day - earlier.day).days):
                levels[earlier.day + DAY * offset] = earlier.rows
        return levels

    def _shrunk(self, accepted_on: str | None) -> Iterator[Finding]:
        counts = [c for c in self.counts if c.at >= (accepted_on or "")]
        peak = max(reversed(counts), key=lambda count: count.rows, default=None)
        if peak is None or self.counts.index(peak) + 1 < FEWEST_RUNS:
            return
        lost = peak.rows - counts[-1].rows
        if lost >= max(SHRUNK * peak.rows, FEWEST_LOST):
            since = counts[counts.index(peak) + 1].day.isoformat()
            finding = DROP.found(
                None,
                f"The table does not usually lose rows, and has lost {lost:,} "
                f"({percent(lost / peak.rows)}) since {since}.",
                severity=Severity.CRITICAL if lost >= CRITICAL_LOSS * peak.rows else None,
                actual=counts[-1].rows,
                expected=peak.rows,
                rows_lost=lost,
            )
            finding.since = since
            yield finding

"""What is kept of a table's last audit, so that an unchanged table need not be read again."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import Any

import msgspec

from pipelie_sql.checks.freshness import STALE, stale_finding
from pipelie_sql.checks.registry import stored_finding
from pipelie_sql.checks.shared.arrivals import judge_counts, volume_chart
from pipelie_sql.checks.volume import volume_findings
from pipelie_sql.core.findings import Finding, Report, plain
from pipelie_sql.core.options import Options
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures.profile import Profile
from pipelie_sql.report.sweeps import Read
from pipelie_sql.series import Verdict
from pipelie_sql.series.calendar import wall_clock
from pipelie_sql.series.daily import LOOK_BACK
from pipelie_sql.state.history.recording import Sources

from .daily_figures import DailyFigures

Json = dict[str, Any]  # a chart, or figures that are only shown
StoredFinding = dict[str, Any]  # as `Finding.to_dict` writes it
DAYS_BEFORE = 60  # enough of a sound past to tell a loss by


def is_about_arrivals(finding: Finding) -> bool:
    return finding.has(Trait.BY_ARRIVALS)


@dataclass
class Arrivals:
    """Rows per day or hour, and how the audit judged them."""

    column: str
    counts: dict[str, int]
    is_trusted: bool
    holds_history: bool
    settle_days: int  # for which a day's rows still come in

    def _verdict(self, options: Options, look_back: int = LOOK_BACK) -> Verdict:
        read = datetime.fromisoformat if options.grain == "hour" else date.fromisoformat
        counts = {read(bucket): rows for bucket, rows in self.counts.items()}
        settle = timedelta(days=self.settle_days)
        return judge_counts(counts, options, settle=settle, look_back=look_back)

    def begun_unseen(self, options: Options, earlier: "Arrivals", last_read: date) -> list[Finding]:
        """Return the losses that began since the last audit, too long ago for the look-back."""
        days = (options.as_of.date() - last_read).days + DAYS_BEFORE
        is_alike = earlier.column == self.column and self.holds_history
        if days <= LOOK_BACK or not is_alike or not self.counts:
            return []
        first = min(self.counts)
        older = {b: n for b, n in earlier.counts.items() if b < first and len(b) == len(first)}
        verdict = replace(self, counts=older | self.counts)._verdict(options, days)
        found = volume_findings(verdict, self.column)
        return [f for f in found if f.until is None and str(f.since) >= last_read.isoformat()]

    def judge(self, options: Options, standing: list[Finding]) -> tuple[list[Finding], Json | None]:
        """Return the findings as of now, and the chart. A standing incident keeps its SQL."""
        verdict = self._verdict(options)
        found = volume_findings(verdict, self.column) if self.holds_history else []
        known = {(f.fingerprint, f.since, f.until): f for f in standing}
        for finding in found:
            if old := known.get((finding.fingerprint, finding.since, finding.until)):
                finding.segment = old.segment
                if old.sql and old.until:
                    finding.sql, finding.evidence["rows"] = old.sql, old.evidence["rows"]
        if stale := stale_finding(verdict, self.column, self.is_trusted):
            found.append(stale)
        return found, volume_chart(verdict) if self.holds_history else None


class Partition(msgspec.Struct):
    """One partition or file. The figures of all add up to the table's."""

    rows: int = 0
    checksum: str | None = None
    filled: list[int] = []  # of each column
    stamp: str = ""
    days: dict[str, int] = {}


class Partitions(msgspec.Struct, omit_defaults=True, rename={"details": "looks"}):
    """What it takes to read only the partitions that change. Empty if that cannot be done."""

    whole: str = ""  # the stamp of what all partitions share, such as the columns
    each: dict[str, Partition] = {}
    profile: Json = {}  # of the last whole audit, as are `details` and `at_fault`
    details: Json = {}
    at_fault: dict[str, str] = {}  # the SQL predicate of each finding, by fingerprint
    turnover: int = 0  # rows that have changed since


class JoinSummary(msgspec.Struct):
    findings: list[StoredFinding]
    figures: Json


class _Details(msgspec.Struct):
    time_column: Json | None = None


class StoredReport(msgspec.Struct):
    """A report before ignore patterns and the baseline, without its cost."""

    table: str
    rows: int
    columns: int
    sampled_rows: int | None
    checks_run: list[str]
    findings: list[StoredFinding]
    notes: list[str]
    details: _Details

    @classmethod
    def of(cls, report: Report, time_column: Json | None) -> "StoredReport":
        fields = report.to_dict() | {"details": {"time_column": plain(time_column)}}
        return msgspec.convert(fields, cls)

    def restored(self) -> Report:
        fields = msgspec.to_builtins(self)  # a copy
        return Report(**fields | {"findings": list(map(stored_finding, self.findings))})


class Summary(msgspec.Struct, rename={"partitions": "parts"}):
    settings: str  # a digest of all that the findings depend on, but for the data and the date
    shape: str  # a digest of the columns
    as_of: str
    report: StoredReport
    checksum: str | None
    arrivals: Arrivals | None
    depends_on_date: bool  # beyond its arrivals, as rows in the future do
    stamp: str | None = None
    partitions: Partitions = msgspec.field(default_factory=Partitions)

    @property
    def has_daily_rows(self) -> bool:
        """Whether the time column tells how many rows came on each past day."""
        return bool(self.arrivals and self.arrivals.holds_history)

    @property
    def read_at(self) -> datetime:
        return datetime.fromisoformat(self.as_of)

    def is_current(self, options: Options) -> bool:
        """Whether it is still the hour or day of the audit."""
        then, now = (wall_clock(at, options.timezone) for at in (self.read_at, options.as_of))
        return then.date() == now.date() and (options.grain != "hour" or then.hour == now.hour)

    def holds_at(self, options: Options) -> bool:
        """Whether the same rows would give the same findings now, their arrivals aside."""
        if self.is_current(options):
            return True
        newest = max(self.arrivals.counts, default=None) if self.arrivals else None
        # Past the look-back, a feed is stale however seldom its rows came.
        lapses = newest and date.fromisoformat(newest[:10]) + timedelta(days=LOOK_BACK)
        has_lapsed = lapses and self.read_at.date() <= lapses < options.as_of.date()
        return self.read_at < options.as_of and not self.depends_on_date and not has_lapsed

    def standing(self, options: Options) -> Report:
        """Return the report of the same rows, now."""
        report = self.report.restored()
        if self.arrivals and not self.is_current(options):
            found, _ = self.arrivals.judge(options, report.findings)
            if not any(finding.is_a(STALE) for finding in found):  # no rows have come since
                found += [finding for finding in report.findings if finding.is_a(STALE)]
            report.findings = [f for f in report.findings if not is_about_arrivals(f)] + found
        return report


@dataclass
class TableResult:
    report: Report  # with nothing yet ignored or accepted
    summary: Summary | None = None  # None where no audit ran to its end
    read: Read = field(default_factory=Read)
    profile: Profile | None = None
    series: Json | None = None
    charts: Json = field(default_factory=dict)
    figures: DailyFigures | None = None
    sources: Sources | None = None
    joins: list[Json] | None = None  # the figures of each
    lapsed: list[Finding] = field(default_factory=list)  # not repaired, if the report lacks them
    memories: Json = field(default_factory=dict)  # those that have changed

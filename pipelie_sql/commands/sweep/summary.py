"""What is kept of a table's last reading, so that an unchanged table need not be read again."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import Any

from pipelie_sql.checks.freshness import STALE, stale_finding
from pipelie_sql.checks.registry import stored_finding
from pipelie_sql.checks.shared.arrivals import judge_counts, volume_chart
from pipelie_sql.checks.volume import volume_findings
from pipelie_sql.core.findings import Finding, Report, plain
from pipelie_sql.core.options import Options
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures.profile import Profile
from pipelie_sql.series import Verdict
from pipelie_sql.series.calendar import wall_clock
from pipelie_sql.series.daily import LOOK_BACK

from .daily_figures import DailyFigures

Json = dict[str, Any]
DAYS_BEFORE = 60  # enough of a sound past to tell a loss by


def pack_findings(findings: list[Finding]) -> list[Json]:
    return [finding.to_dict() for finding in findings]


def unpack_findings(packed: list[Json]) -> list[Finding]:
    return list(map(stored_finding, packed))


def is_about_arrivals(finding: Finding) -> bool:
    return finding.has(Trait.BY_ARRIVALS)


@dataclass
class Arrivals:
    """Rows per day or hour, and how the audit judged them."""

    column: str
    counts: dict[str, int]
    is_trusted: bool
    holds_history: bool
    settle_days: int

    def _verdict(self, options: Options, look_back: int = LOOK_BACK) -> Verdict:
        read = datetime.fromisoformat if options.grain == "hour" else date.fromisoformat
        counts = {read(bucket): rows for bucket, rows in self.counts.items()}
        settle = timedelta(days=self.settle_days)
        return judge_counts(counts, options, settle=settle, look_back=look_back)

    def begun_unseen(self, options: Options, earlier: "Arrivals", last_read: date) -> list[Finding]:
        """Return the losses that began since the last reading, too long ago for the look-back."""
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
        """The findings as of now, and the chart. A standing incident keeps its SQL and place."""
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


@dataclass
class Summary:
    settings: str  # a digest of all that the findings depend on, but for the data and the date
    shape: str  # a digest of the columns
    as_of: str
    report: Json  # before ignore patterns and the baseline
    checksum: str | None
    arrivals: Arrivals | None
    depends_on_date: bool  # beyond its arrivals, as rows in the future do
    stamp: str | None = None
    # For a table that can be read in part.
    parts: Json = field(default_factory=dict)

    def to_json(self) -> Json:
        return vars(self) | {"arrivals": self.arrivals and vars(self.arrivals)}

    @classmethod
    def from_json(cls, stored: Json) -> "Summary":
        arrivals = stored["arrivals"] and Arrivals(**stored["arrivals"])
        return replace(cls(**stored), arrivals=arrivals)

    @property
    def read_at(self) -> datetime:
        return datetime.fromisoformat(self.as_of)

    def is_current(self, options: Options) -> bool:
        """Whether it is still the hour or day of the reading."""
        width = 13 if options.grain == "hour" else 10
        then, now = (wall_clock(at, options.timezone) for at in (self.read_at, options.as_of))
        return then.isoformat()[:width] == now.isoformat()[:width]

    def holds_at(self, options: Options) -> bool:
        """Whether the same rows would give the same findings now, their arrivals aside."""
        if self.is_current(options):
            return True
        newest = max(self.arrivals.counts, default=None) if self.arrivals else None
        # Past the look-back, a feed is stale whether or not it had a rhythm.
        lapses = newest and date.fromisoformat(newest[:10]) + timedelta(days=LOOK_BACK)
        has_lapsed = lapses and self.read_at.date() <= lapses < options.as_of.date()
        return self.read_at < options.as_of and not self.depends_on_date and not has_lapsed

    def standing(self, options: Options) -> Report:
        """The report of the same rows, now."""
        report = unpack_report(self.report)
        if self.arrivals and not self.is_current(options):
            found, _ = self.arrivals.judge(options, report.findings)
            if all(finding.code != STALE.code for finding in found):  # no rows have come since
                found += [finding for finding in report.findings if finding.code == STALE.code]
            report.findings = [f for f in report.findings if not is_about_arrivals(f)] + found
        return report


@dataclass
class AuditResult:
    report: Report  # with nothing yet ignored or accepted
    summary: Summary | None  # None where the audit was cut short
    is_unchanged: bool = False
    profile: Profile | None = None
    series: Json | None = None
    charts: Json = field(default_factory=dict)
    figures: DailyFigures | None = None


def pack_report(report: Report) -> Json:
    packed = vars(report) | {"findings": pack_findings(report.findings)}
    packed["details"] = plain(report.details)
    return {k: v for k, v in packed.items() if k not in ("cost", "not_checked")}


def unpack_report(packed: Json) -> Report:
    report = Report(**packed)
    return replace(
        report,
        notes=list(report.notes),
        checks_run=list(report.checks_run),
        details=dict(report.details),
        findings=unpack_findings(packed["findings"]),
    )

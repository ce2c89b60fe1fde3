"""Keeps a finding open after its check has lost sight of it, until the data is repaired.

A check sees a change only while its window holds the days before it, and drift only while it is
past a limit. So each such finding is remembered, with the level that a repair must return to.
"""

from dataclasses import dataclass, fields, replace
from typing import Any

from pipelie_sql.checks.drift import COLUMN_MISSING, NULLS_ROSE, ROW_COUNT
from pipelie_sql.checks.freshness import STALE
from pipelie_sql.checks.volume import DROP, GAP, LEAK, SPIKE
from pipelie_sql.core.findings import Finding, Report, Severity
from pipelie_sql.core.options import Options
from pipelie_sql.core.phrasing import percent
from pipelie_sql.series.baseline import RECENT
from pipelie_sql.series.daily import LOOK_BACK
from pipelie_sql.series.spans import LARGE

from .repairs import Observation, Status, TrackedFinding, day_of
from .summary import Json, pack_findings

SETTLED = 4 * 7  # days, after which no new day dates a change better
_STEPS = ("volume", "cliff", "payload")
_SLOPES = {DROP.code, LEAK.code}


def is_followed(finding: Finding) -> bool:
    is_step = finding.check in _STEPS and finding.since is not None
    is_other = finding.code in (STALE.code, NULLS_ROSE.code, ROW_COUNT.code)
    # A table that has grown too fast goes on growing, and never has its old size again.
    has_grown = (
        finding.code == ROW_COUNT.code and finding.evidence["after"] > finding.evidence["before"]
    )
    return finding.severity is not Severity.INFO and (is_step or is_other) and not has_grown


def terms_of(options: Options, time_column: str | None) -> list[str | None]:
    return [
        (options.time_column or time_column or "none").lower(),
        options.count_column,
        options.where,
    ]


@dataclass
class Lasting:
    followed: list[TrackedFinding]

    @classmethod
    def from_json(cls, stored: list[Json]) -> "Lasting":
        return cls([TrackedFinding(**entry) for entry in stored])

    def to_json(self) -> list[Any]:
        return [{f.name: getattr(old, f.name) for f in fields(old)} for old in self.followed]

    def add(
        self, found: list[Finding], seen: Observation, terms: list[str | None]
    ) -> list[TrackedFinding]:
        packed = pack_findings(list(filter(is_followed, found)))
        new = [
            TrackedFinding(finding, seen.today.isoformat(), terms, seen.rows) for finding in packed
        ]
        for followed in new:
            seen.note_levels(followed)
        self.followed += new
        return new

    def needs_all_rows(self, accepted_on: str | None) -> bool:
        """Return whether an open finding waits for figures that only a whole audit gives."""
        return any(
            old.goes_on and not old.closed_on and str(old.finding.since) > (accepted_on or "")
            for old in self.followed
            if old.finding.check in ("cliff", "payload")
        )

    def follow(
        self, report: Report, seen: Observation, options: Options, terms: list[str | None]
    ) -> list[Finding]:
        """Add to the report what goes on. Return the earlier findings that were not repaired."""
        self._drop_mirrors(report, seen)
        earlier, today = self.followed, seen.today.isoformat()
        self.followed = [
            old for old in earlier if (seen.today - day_of(old.closed_on)).days <= LOOK_BACK
        ]
        unmatched = list(filter(is_followed, report.findings))
        carried, unrepaired, repaired = [], [], set()
        for old in (old for old in earlier if not old.closed_on):
            twin = _twin(old, unmatched)
            outcome = seen.outcome(old) if _still_applies(old, options, report) else Status.LAPSED
            goes_on = outcome is Status.OPEN
            if twin:
                unmatched = [finding for finding in unmatched if finding is not twin]
                if goes_on and _has_faded(old, twin, seen):
                    report.findings = [f for f in report.findings if f is not twin]
                    carried.append(_carried(old, seen))
                else:
                    self._renew(old, twin, seen, terms)
            elif goes_on:
                carried.append(_carried(old, seen))
            elif outcome is Status.REPAIRED:
                old.closed_on = today
                repaired.add(old.finding.fingerprint)
            elif not report.not_checked:  # else the history may keep it open
                old.closed_on = today
            unrepaired.append(old.finding)
        self.add(unmatched, seen, terms)
        report.findings = carried + report.findings
        return [finding for finding in unrepaired if finding.fingerprint not in repaired]

    def _renew(
        self, old: TrackedFinding, twin: Finding, seen: Observation, terms: list[str | None]
    ) -> None:
        self.followed = [other for other in self.followed if other is not old]
        (new,) = self.add([twin], seen, terms)
        if old.weekdays and "signals" in twin.evidence:
            new.weekdays, new.by_size = old.weekdays, old.by_size
        if not new.levels and twin.code == old.finding.code:
            new.series, new.levels = old.series, old.levels

    def _drop_mirrors(self, report: Report, seen: Observation) -> None:
        """Once a fault's first day is out of sight, its repair looks like a new change."""
        for old in self.followed:
            mirrors = [f for f in report.findings if _may_undo(f, old) and seen.is_mirror(f, old)]
            old.mirrors = [[finding.fingerprint, finding.since] for finding in mirrors]
            report.findings = [finding for finding in report.findings if finding not in mirrors]


def _may_undo(finding: Finding, old: TrackedFinding) -> bool:
    known = old.finding
    if (finding.check, finding.column) != (known.check, known.column) or not is_followed(finding):
        return False
    may_undo = {
        "volume": (finding.code == SPIKE.code) != (known.code == SPIKE.code),
        "cliff": finding.code == known.code,
        "payload": True,
    }
    return may_undo.get(finding.check, False) and str(finding.since) > str(known.since)


def _twin(old: TrackedFinding, found: list[Finding]) -> Finding | None:
    """Return today's finding of the same incident, which may have a new first day or variant."""
    known = old.finding

    def is_same(new: Finding) -> bool:
        if new.column != known.column:
            return False
        if known.check not in _STEPS:
            return new.code == known.code
        begins_alike = abs(day_of(new.since) - day_of(known.since)).days <= RECENT
        had_begun = day_of(new.since) <= min(day_of(known.until), day_of(old.found_on))
        if not had_begun or day_of(new.until) < day_of(known.since):
            return False
        if {new.code, known.code} <= _SLOPES:  # a slide has no sharp first day
            return begins_alike or LEAK.code in (new.code, known.code)
        has_stopped = (known.code, new.code) == (GAP.code, STALE.code)
        return begins_alike and (new.code == known.code or has_stopped)

    return min(filter(is_same, found), key=lambda new: new.code != known.code, default=None)


def _has_faded(old: TrackedFinding, twin: Finding, seen: Observation) -> bool:
    """Return whether the check tells less of an old fault, as the norm catches up with it."""
    known = old.finding
    if known.check not in _STEPS or (seen.today - day_of(known.since)).days <= SETTLED:
        return False
    if twin.until:  # a true end is new, where a level that is still bad cannot have ended long ago
        return twin.check == "volume" and (seen.today - day_of(twin.until)).days > SETTLED
    is_later = day_of(twin.since) > day_of(known.since)
    weight = twin.severity.weight - known.severity.weight
    return weight < 0 or (weight == 0 and (is_later or twin.code != known.code))


def _still_applies(old: TrackedFinding, options: Options, report: Report) -> bool:
    """Return False once the user has changed what is watched, or the column has gone."""
    is_gone = any(
        f.code == COLUMN_MISSING.code and f.column == old.finding.column for f in report.findings
    )
    return terms_of(options, old.terms[0]) == old.terms and not is_gone


def _carried(old: TrackedFinding, seen: Observation) -> Finding:
    """Return the finding as it stands today. Its SQL still holds, but its count is out of date."""
    known = old.finding
    evidence = {k: v for k, v in known.evidence.items() if k not in ("rows", "share")}
    finding = replace(known, evidence=evidence | {"measured_on": old.found_on})
    finding.message += f" That was on {old.found_on}, and no repair has been seen since."
    if old.weekdays and (share := seen.share_of_rows(old)) is not None:
        finding.message += f" The latest days have {percent(share)} of the rows expected."
        if known.code == LEAK.code and share <= 1 - LARGE:
            finding.severity = Severity.CRITICAL
    return finding

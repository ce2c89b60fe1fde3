"""Keeps a finding open after its check has lost sight of it, until the data is repaired.

A check sees a change only while its window holds the days before it, and drift only while it is
past a limit. So each such finding is tracked, with the level that a repair must return to.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from pipelie_sql.checks import payload
from pipelie_sql.checks.drift import COLUMN_MISSING, ROW_COUNT
from pipelie_sql.checks.freshness import STALE
from pipelie_sql.checks.volume import DROP, GAP, LEAK
from pipelie_sql.core.findings import Finding, Report, Severity
from pipelie_sql.core.options import Options
from pipelie_sql.core.phrasing import percent
from pipelie_sql.core.traits import Trait
from pipelie_sql.series.baseline import RECENT
from pipelie_sql.series.daily import LOOK_BACK
from pipelie_sql.series.spans import LARGE

from .repairs import Observation, Status, TrackedFinding, day_of, is_step, is_trackable, is_volume

DATED_WITHIN = 4 * 7  # days, after which no new day dates a change better


class Tracking(NamedTuple):
    findings: list[Finding]  # the report's, with the earlier ones that are still open
    tracked: list[TrackedFinding]
    unrepaired: list[Finding]  # of the earlier ones


def track(
    earlier: Sequence[TrackedFinding], report: Report, now: Observation, options: Options
) -> Tracking:
    """Return what became of the earlier findings, given today's report and figures."""
    found, today = report.findings, now.today.isoformat()
    known = []
    for old in earlier:
        # --accept makes today the reference, and a baseline line would hide the next drift.
        if options.accept and old.finding.has(Trait.BY_REFERENCE):
            continue
        # Once a fault's first day is out of sight, its repair looks like a new change.
        mirrors = [f for f in found if _may_undo(f, old.finding) and now.is_mirror(f, old)]
        found = [finding for finding in found if finding not in mirrors]
        known.append(structs.replace(old, mirrors=[(f.fingerprint, f.since) for f in mirrors]))

    unmatched = list(filter(_is_tracked, found))
    tracked = [
        t for t in known if t.closed_on and (now.today - day_of(t.closed_on)).days <= LOOK_BACK
    ]
    carried, unrepaired, repaired = [], [], set()
    for old in (old for old in known if not old.closed_on):
        twin = _twin(old, unmatched)
        unmatched = [finding for finding in unmatched if finding is not twin]
        status = now.status(old) if _still_applies(old, options, found) else Status.LAPSED
        unrepaired.append(old.finding)
        if status is Status.OPEN and (twin is None or _has_faded(old, twin, now)):
            found = [finding for finding in found if finding is not twin]
            carried.append(_carried(old, now))
        elif twin:
            old = _renewed(old, twin, now)
        elif status is Status.REPAIRED:
            old.closed_on = today
            repaired.add(old.finding.fingerprint)
        elif not report.not_checked:  # else the history may keep it open
            old.closed_on = today
        tracked.append(old)
    return Tracking(
        carried + found,
        tracked + start_tracking(unmatched, now),
        [finding for finding in unrepaired if finding.fingerprint not in repaired],
    )


def start_tracking(found: Iterable[Finding], now: Observation) -> list[TrackedFinding]:
    return [now.measured(finding) for finding in found if _is_tracked(finding)]


def needs_all_rows(tracked: Iterable[TrackedFinding], accepted_on: str | None) -> bool:
    """Return whether an open finding waits for figures that only a whole audit gives."""
    return any(
        old.goes_on and not old.closed_on and str(old.finding.since) > (accepted_on or "")
        for old in tracked
        if old.finding.has(Trait.STEP)
    )


def scope_of(options: Options, time_column: str | None) -> list[str | None]:
    """Return the time column, count column and filter that the table is watched under."""
    column = options.time_column or time_column or "none"
    return [column.lower(), options.count_column, options.where]


def _is_tracked(finding: Finding) -> bool:
    # A table that has grown too fast goes on growing, and never has its old size again.
    has_grown = finding.is_a(ROW_COUNT) and finding.evidence["after"] > finding.evidence["before"]
    return finding.severity is not Severity.INFO and is_trackable(finding) and not has_grown


def _renewed(old: TrackedFinding, twin: Finding, now: Observation) -> TrackedFinding:
    """Return today's finding with the levels from before the fault, which may be out of sight."""
    new = now.measured(twin)
    if old.weekdays and "signals" in twin.evidence:
        new.weekdays, new.by_size = old.weekdays, old.by_size
    if not new.levels and twin.code == old.finding.code:
        new.series, new.levels = old.series, old.levels
    return new


def _may_undo(new: Finding, known: Finding) -> bool:
    if (new.check, new.column) != (known.check, known.column) or not is_step(new):
        return False
    if is_volume(new):
        is_opposite = new.has(Trait.ADDS_ROWS) != known.has(Trait.ADDS_ROWS)
    else:  # a key that comes back is a new key
        is_opposite = new.code == known.code or new.variant in payload.check.variants
    return is_opposite and _is_tracked(new) and str(new.since) > str(known.since)


def _twin(old: TrackedFinding, found: list[Finding]) -> Finding | None:
    """Return today's finding of the same incident, which may have a new first day or variant."""
    known = old.finding

    def is_same(new: Finding) -> bool:
        if new.column != known.column:
            return False
        if not is_step(known):
            return new.code == known.code
        begins_alike = abs(day_of(new.since) - day_of(known.since)).days <= RECENT
        had_begun = day_of(new.since) <= min(day_of(known.until), day_of(old.found_on))
        if not had_begun or day_of(new.until) < day_of(known.since):
            return False
        if all(finding.is_a(DROP) or finding.is_a(LEAK) for finding in (new, known)):
            return begins_alike or new.is_a(LEAK) or known.is_a(LEAK)  # it has no sharp first day
        has_stopped = known.is_a(GAP) and new.is_a(STALE)
        return begins_alike and (new.code == known.code or has_stopped)

    return min(filter(is_same, found), key=lambda new: new.code != known.code, default=None)


def _has_faded(old: TrackedFinding, twin: Finding, now: Observation) -> bool:
    """Return whether the check understates an old fault, as its days come to look usual."""
    known = old.finding
    if not is_step(known) or (now.today - day_of(known.since)).days <= DATED_WITHIN:
        return False
    if twin.until:  # a true end is new, where a level that is still bad cannot have ended long ago
        return is_volume(twin) and (now.today - day_of(twin.until)).days > DATED_WITHIN
    is_later = day_of(twin.since) > day_of(known.since)
    weight = twin.severity.weight - known.severity.weight
    return weight < 0 or (weight == 0 and (is_later or twin.code != known.code))


def _still_applies(old: TrackedFinding, options: Options, found: list[Finding]) -> bool:
    """Return False once the user has changed what is watched, or the column has gone."""
    is_gone = any(f.is_a(COLUMN_MISSING) and f.column == old.finding.column for f in found)
    return scope_of(options, old.scope[0]) == old.scope and not is_gone


def _carried(old: TrackedFinding, now: Observation) -> Finding:
    """Return the finding as it stands today. Its SQL still holds, but its count is out of date."""
    known = old.finding
    evidence = {k: v for k, v in known.evidence.items() if k not in ("rows", "share")}
    finding = replace(known, evidence=evidence | {"measured_on": old.found_on})
    finding.message += f" That was on {old.found_on}, and no repair has been seen since."
    if old.weekdays and (share := now.share_of_rows(old)) is not None:
        finding.message += f" The latest days have {percent(share)} of the rows expected."
        if known.is_a(LEAK) and share <= 1 - LARGE:
            finding.severity = Severity.CRITICAL
    return finding

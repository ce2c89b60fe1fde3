"""One cause gives one finding."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from pipelie_sql.core.findings import Finding, Severity
from pipelie_sql.core.traits import Trait

from ..cliff.variants import HOLLOW_ROWS

SAME_ONSET = 2  # days by which two checks may date one change apart


def one_per_cause(findings: Sequence[Finding]) -> list[Finding]:
    """Worst first, without those that another finding, no less severe, already explains."""
    worst_first = sorted(
        findings, key=lambda f: (-f.severity.weight, -f.evidence.get("share", 0), f.fingerprint)
    )
    kept: list[Finding] = []
    by_column: dict[str | None, list[Finding]] = defaultdict(list)
    for finding in worst_first:
        if not any(map(finding.may_be, by_column[finding.column])):
            by_column[finding.column].append(finding)
            kept.append(finding)

    def is_explained(finding: Finding) -> bool:
        near = (*by_column[finding.column], *(by_column[None] if finding.column else ()))
        return any(_explains(other, finding) and _may_share_cause(finding, other) for other in near)

    causes = [f for f in kept if f.has(Trait.BY_ARRIVALS) or f.is_a(HOLLOW_ROWS)]
    return [
        finding
        for finding in kept
        if not is_explained(finding) and not any(_follows(finding, cause) for cause in causes)
    ]


def _explains(cause: Finding, finding: Finding) -> bool:
    """Whether the variants say so, and the cause is severe enough to stand for the finding."""
    if not (cause.variant and finding.variant):
        return False
    is_beside = cause.column == finding.column
    if is_beside and cause.code in finding.variant.retells:
        return cause.severity.weight > finding.severity.weight
    names = (cause.fingerprint, cause.code) if is_beside else (cause.fingerprint,)
    is_declared = any(name in finding.variant.explained_by for name in names)
    is_retold = is_beside and finding.code in cause.variant.retells
    least = max(finding.severity.weight, Severity.WARNING.weight)
    return (is_declared or is_retold) and cause.severity.weight >= least


def _follows(finding: Finding, cause: Finding) -> bool:
    """Whether a change in one column is the echo of a change in whole rows."""
    if cause.is_a(HOLLOW_ROWS):
        is_drift = finding.has(Trait.OF_NULLS) and finding.has(Trait.BY_REFERENCE)
        return is_drift and finding.since == cause.since
    is_in_segment = finding.has(Trait.OF_MIX) and finding.column in (cause.segment or ())
    return is_in_segment and _may_share_cause(finding, cause)


def _may_share_cause(first: Finding, second: Finding) -> bool:
    """A cliff has a first day, so a fault that began on another has another cause."""
    if first.other_table != second.other_table:
        return False
    both = (first, second)
    if not any(f.check == HOLLOW_ROWS.check for f in both):
        return True
    if any(f.has(Trait.BY_REFERENCE) for f in both):
        return True
    days = [date.fromisoformat(f.since[:10]) for f in both if f.since]
    return len(days) == len(both) and abs((days[0] - days[1]).days) <= SAME_ONSET

"""One cause gives one finding."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date

from pipelie_sql.core.findings import Finding, Severity

from ..cliff.variants import RETELLS


def one_per_cause(findings: Sequence[Finding]) -> list[Finding]:
    """Worst first, without those that another finding, no less severe, already explains."""
    worst_first = sorted(
        findings, key=lambda f: (-f.severity.weight, -f.evidence.get("share", 0), f.fingerprint)
    )
    kept: list[Finding] = []
    alike: dict[str, list[Finding]] = defaultdict(list)  # by fingerprint
    for finding in worst_first:
        if not any(finding.may_be(other) for other in alike[finding.fingerprint]):
            alike[finding.fingerprint].append(finding)
            kept.append(finding)

    def is_explained(finding: Finding) -> bool:
        def alongside(codes: Iterable[str]) -> list[Finding]:
            names = (code if ":" in code else f"{code}:{finding.column or '*'}" for code in codes)
            others = (other for name in names for other in alike[name])
            return [other for other in others if _may_share_cause(finding, other)]

        cliffs = (code for code, retold in RETELLS.items() if finding.code in retold)
        least = max(finding.severity.weight, Severity.WARNING.weight)
        return any(
            cause.severity.weight >= least for cause in alongside((*finding.explained_by, *cliffs))
        ) or any(
            retold.severity.weight > finding.severity.weight
            for retold in alongside(RETELLS.get(finding.code, ()))
        )

    causes = [f for f in kept if f.check == "volume" or f.code == "cliff/hollow_rows"]
    return [
        finding
        for finding in kept
        if not is_explained(finding) and not any(_follows(finding, cause) for cause in causes)
    ]


def _follows(finding: Finding, cause: Finding) -> bool:
    """Whether a change in one column is the echo of a change in whole rows."""
    if cause.code == "cliff/hollow_rows":
        return finding.code == "drift/nulls_rose" and finding.since == cause.since
    is_mix = finding.code in ("cliff/category", "cliff/distinct")
    return is_mix and finding.column in (cause.segment or ()) and _may_share_cause(finding, cause)


def _may_share_cause(first: Finding, second: Finding) -> bool:
    """A cliff has a first day, so a fault that began on another has another cause."""
    if first.other_table != second.other_table:
        return False
    checks = {first.check, second.check}
    if "cliff" not in checks or "drift" in checks:
        return True
    if not (first.since and second.since):
        return False
    return (
        abs((date.fromisoformat(first.since[:10]) - date.fromisoformat(second.since[:10])).days)
        <= 2
    )

"""Which of a batch's findings are new, and which are true of any batch or of earlier rows."""

from collections.abc import Iterator

from pipelie_sql.checks import degenerate, drift, duplicate_rows, placeholders
from pipelie_sql.commands.contract.checks.logical_types import types_are_guessed
from pipelie_sql.core.findings import Finding, Report, Severity
from pipelie_sql.core.knowledge import roles
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures.profile import Profile
from pipelie_sql.series.comparison import BATCH_FAULT, Share, has_risen
from pipelie_sql_dialects.types import NUMBERS, TIMES, Kind, Table

from .emptied import is_constant

FEW_ROWS = 5  # at fault in a batch, on average; with more, one that has none is no chance

# One value of a day, a month or a load is what makes rows a batch.
_PERIODS = roles.vocabulary("day date weekday week month quarter year hour period partition")


def fitting_a_batch(
    findings: list[Finding], table: Table, before: Profile | None
) -> Iterator[Finding]:
    """The findings, less those that are true of any batch, and with one for an emptied field."""
    emptied = {finding.column for finding in findings if "empty_now" in finding.evidence}
    for finding in findings:
        name = finding.column or ""
        is_period = roles.is_load_detail(name) or (roles.words(name) or ("",))[-1] in _PERIODS
        if finding.column in emptied and _may_echo_emptying(finding):
            if "empty_now" in finding.evidence:
                yield finding
        elif finding.is_a(drift.NULLS_ROSE):  # too little, or too unsure, to count as emptied
            finding.severity = Severity.WARNING
            yield finding
        elif not (
            finding.has(Trait.BY_ARRIVALS)  # a backfill is not stale
            or (is_period and finding.has(Trait.NARROW))
            or (finding.is_a(degenerate.ALL_NULL) and before and name in before.columns)
            or (finding.is_a(drift.DTYPE_CHANGED) and _would_load(finding, table))
            or (finding.is_a(drift.COLUMN_MISSING) and roles.is_load_detail(name))
        ):
            yield finding


def _may_echo_emptying(finding: Finding) -> bool:
    """Whether a column that went empty would give this finding too."""
    is_about_values = finding.check == degenerate.check.name or finding.is_a(placeholders.TEXT)
    return is_about_values or finding.has(Trait.BY_REFERENCE | Trait.STEP)


def _would_load(type_change: Finding, table: Table) -> bool:
    """Whether the old type takes any text, and the new one is only a guess from a file's."""
    is_strict = Kind(type_change.evidence["before"]) in {*NUMBERS, *TIMES, Kind.BOOLEAN}
    return types_are_guessed(table) and not is_strict


def was_there(finding: Finding, rows: int, earlier: Report) -> bool:
    """Whether earlier rows have this fault, about as badly. A contract binds all the same."""
    goes_by_share = finding.check == duplicate_rows.check.name  # as its severity does
    return any(
        old.fingerprint == finding.fingerprint
        and (goes_by_share or old.severity.weight >= finding.severity.weight)
        and not _spread(old, earlier.rows or 0, finding, rows)
        for old in earlier.findings
    )


def is_rare(finding: Finding, rows: int, earlier: Report) -> bool:
    """Whether earlier rows have this fault so seldom that a batch may lack it by chance."""
    olds = (old for old in earlier.findings if old.fingerprint == finding.fingerprint)
    is_seldom = any(old.evidence.get("share", 1) * rows <= FEW_ROWS for old in olds)
    return is_seldom and was_there(finding, rows, earlier)


def is_one_per_batch(finding: Finding, last_good: Profile | None) -> bool:
    """Whether it had one value in the last good batch too, as a file's name or a day's rate."""
    was_constant = last_good is not None and is_constant(last_good, finding.column or "")
    return was_constant and finding.has(Trait.ONE_VALUE)


def _spread(old: Finding, old_rows: int, new: Finding, rows: int) -> bool:
    before, after = old.evidence.get("share"), new.evidence.get("share")
    if before is None or after is None:
        return False
    return has_risen(Share(before, old_rows), Share(after, rows), BATCH_FAULT)

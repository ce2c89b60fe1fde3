"""Which of a batch's findings are news."""

from collections.abc import Iterator

from pipelie_sql.checks import degenerate, drift, duplicate_rows
from pipelie_sql.commands.contract.checks.logical_types import types_are_guessed
from pipelie_sql.core.findings import Finding, Report, Severity
from pipelie_sql.core.knowledge import roles
from pipelie_sql_dialects.types import NUMBERS, TIMES, Kind, Table

from .emptied import Figures, surely_rose

GROWTH = 1.5  # times the share of the rows: past this, a fault is not the one that was there
MOST_RISE = 0.1  # of the rows, likewise
FEW_ROWS = 5  # at fault in a batch, on average; with more, one that has none is no chance

# One value of a day, a month or a load is what makes rows a batch.
_ONE_PERIOD = (
    degenerate.CONSTANT,
    degenerate.NEAR_CONSTANT,
    drift.BECAME_CONSTANT,
    drift.CATEGORIES_LOST,
    drift.CATEGORIES_NEW,
    drift.DISTRIBUTION,
)
ONE_VALUE = (degenerate.CONSTANT.code, drift.BECAME_CONSTANT.code)
_SAY_IT_IS_EMPTY = ("degenerate/", "drift/", "placeholders/text", "cliff/", "payload/")
_PERIODS = roles.vocabulary("day date weekday week month quarter year hour period partition")


def fitting_a_batch(
    findings: list[Finding], table: Table, before: Figures | None
) -> Iterator[Finding]:
    """Without those that are true of any batch, and with one finding for an emptied field."""
    emptied = {finding.column for finding in findings if "empty_now" in finding.evidence}
    for finding in findings:
        name, code = finding.column or "", finding.code
        is_period = roles.is_load_detail(name) or (roles.words(name) or ("",))[-1] in _PERIODS
        if finding.column in emptied and code.startswith(_SAY_IT_IS_EMPTY):
            if "empty_now" in finding.evidence:
                yield finding
        elif code == drift.NULLS_ROSE.code:  # too little, or too unsure, to count as emptied
            finding.severity = Severity.WARNING
            yield finding
        elif not (
            code == "freshness/stale"  # a backfill is not stale
            or (is_period and any(code == variant.code for variant in _ONE_PERIOD))
            or (code == degenerate.ALL_NULL.code and before and name in before.empty)
            or (code == drift.DTYPE_CHANGED.code and _would_load(finding, table))
            or (code == drift.COLUMN_MISSING.code and roles.is_load_detail(name))
        ):
            yield finding


def without_moves(findings: list[Finding], column: str | None) -> list[Finding]:
    """Without those that only say that this column has moved on to one value."""
    codes = {variant.code for variant in _ONE_PERIOD}
    return [f for f in findings if f.column != column or f.code not in codes]


def _would_load(type_change: Finding, table: Table) -> bool:
    """A file's types are guessed from its text, which only some column types can refuse."""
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


def is_one_per_batch(finding: Finding, last_good: Figures | None) -> bool:
    """The column has one value, as it had in the last good batch: a file's name, a day's rate."""
    is_constant = finding.code in ONE_VALUE
    return bool(is_constant and last_good and last_good.is_constant(finding.column or ""))


def _spread(old: Finding, old_rows: int, new: Finding, rows: int) -> bool:
    before, after = old.evidence.get("share"), new.evidence.get("share")
    if before is None or after is None:
        return False
    return after > min(GROWTH * before, before + MOST_RISE) and surely_rose(
        before, old_rows, after, rows
    )

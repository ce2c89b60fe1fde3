"""Many tables' reports for a terminal: those with something to say, then the totals."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any

from pipelie_sql.core.findings import Report, Severity
from pipelie_sql.core.phrasing import counted, listed
from pipelie_sql_dialects.connection import size

from .terminal import Terminal, printable

MOST_NAMED = 10  # tables under one reason


class Coverage(StrEnum):
    """How much of a table a sweep read."""

    ALL = "all"
    PART = "part"
    CHECKSUM = "checksum"
    UNCHANGED = "unchanged"
    CUT_SHORT = "cut short"
    NOTHING = "nothing"


_READ = {
    Coverage.ALL: "read in full",
    Coverage.PART: "read in part",
    Coverage.CHECKSUM: "unchanged by checksum",
    Coverage.UNCHANGED: "unchanged",
    Coverage.CUT_SHORT: "cut short",
    Coverage.NOTHING: "not read",
}


@dataclass(frozen=True)
class Read:
    extent: Coverage = Coverage.NOTHING
    rows: int | None = 0
    parts: int | None = None  # partitions or files
    unchanged_since: str | None = None

    @property
    def is_unchanged(self) -> bool:
        return self.unchanged_since is not None

    def to_dict(self) -> dict[str, Any]:
        known = {name: value for name, value in asdict(self).items() if value}
        return known | {"extent": self.extent.value, "rows": self.rows}


@dataclass
class SweptReport(Report):
    read: Read = field(default_factory=Read)
    warehouse: str | None = None
    owner: str | None = None


def render_sweep(terminal: Terminal, tables: Sequence[Report], notes: Sequence[str] = ()) -> str:
    lines: list[str] = []
    names = Counter(report.table for report in tables)
    swept = (r if isinstance(r, SweptReport) else SweptReport(**vars(r)) for r in tables)
    reports = [
        replace(r, table=f"{r.table} in {r.warehouse}") if names[r.table] > 1 and r.warehouse else r
        for r in swept
    ]
    for report in sorted(reports, key=lambda report: -report.count(Severity.CRITICAL)):
        if alarms := [f for f in report.findings if f.severity is not Severity.INFO]:
            lines += [_heading(terminal, report), ""]
            for finding in alarms:
                lines += [*terminal.finding(finding), ""]
    lines += _not_checked(terminal, reports)
    for note in notes:
        lines += terminal.wrap(note)
    return "\n".join([*lines, *_totals(terminal, reports)])


def _heading(terminal: Terminal, report: SweptReport) -> str:
    facts = [] if report.rows is None else [counted(report.rows, "row")]
    facts.append(_READ[report.read.extent])
    if report.owner:
        facts.append(f"owner {printable(report.owner)}")
    return f"{terminal.paint(printable(report.table), '1;4')}: {', '.join(facts)}"


def _not_checked(terminal: Terminal, reports: Sequence[Report]) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for report in reports:
        for gap in report.not_checked:
            within = " on ".join(filter(None, (gap.check, gap.column)))
            by_reason.setdefault(gap.reason, []).append(report.table + (within and f" ({within})"))
    if by_reason:
        yield terminal.paint("NOT CHECKED", "1;35")
        for reason, names in by_reason.items():
            yield from terminal.wrap(f"{listed(names, MOST_NAMED)}: {reason}", "  ", "- ")
        yield ""


def _totals(terminal: Terminal, reports: Sequence[SweptReport]) -> Iterator[str]:
    read = Counter(_READ[report.read.extent] for report in reports)
    extents = ", ".join(f"{n:,} {extent}" for extent, n in read.items())
    yield from terminal.wrap(
        f"{counted(len(reports), 'table')}: {extents or 'none'}.", label="Swept:   "
    )
    costs = [report.cost for report in reports]
    spent = [counted(sum(cost.statements for cost in costs), "statement")]
    if any(cost.bytes_scanned is not None for cost in costs):
        spent.append(f"{size(sum(cost.bytes_scanned or 0 for cost in costs))} scanned")
    yield f"Cost:    {', '.join(spent)}."
    whole = Report(
        "",
        suppressed=sum(report.suppressed for report in reports),
        findings=[finding for report in reports for finding in report.findings],
        not_checked=[gap for report in reports for gap in report.not_checked],
    )
    yield terminal.verdict(whole)

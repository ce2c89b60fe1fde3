"""A report for a terminal or a pipe: worst first, then what was checked and what it cost."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

from pipelie_sql.core.findings import Finding, Report, Severity
from pipelie_sql.core.phrasing import counted
from pipelie_sql_dialects.connection import size

_COLOURS = {Severity.CRITICAL: "1;31", Severity.WARNING: "1;33", Severity.INFO: "1;36"}
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
_NOT_LISTED = ("rows", "share", "signals", "accepted")  # in the message, or only for programs


def printable(text: str) -> str:
    """Names and values stay text: a control character cannot steer the terminal."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def window(finding: Finding) -> str | None:
    return finding.since and f"{finding.since} to {finding.until or 'now'}"


class Terminal:
    def __init__(self, width: int = 80, colour: bool = False, strict: bool = False) -> None:
        self.width = width
        self.colour = colour
        self.strict = strict

    def render(self, report: Report) -> str:
        if report.statements is not None:
            return "\n".join(self._dry_run(report))
        shape = [] if report.rows is None else [counted(report.rows, "row")]
        shape.append(counted(report.columns, "column"))
        lines = [f"{self.paint(printable(report.table), '1')}: {', '.join(shape)}"]
        for finding in report.findings:
            lines += ["", *self.finding(finding)]
        for block in (self._not_checked(report), self._remarks(report), self._footer(report)):
            if more := list(block):
                lines += ["", *more]
        return "\n".join(lines)

    def paint(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.colour else text

    def wrap(self, text: str, indent: str = "", label: str = "") -> list[str]:
        return textwrap.wrap(
            printable(text),
            self.width,
            initial_indent=indent + label,
            subsequent_indent=indent + " " * len(label),
            break_long_words=False,
            break_on_hyphens=False,
        )

    def finding(self, finding: Finding) -> Iterator[str]:
        severity = self.paint(f"{finding.severity.upper():8}", _COLOURS[finding.severity])
        yield f"{severity} {self.paint(printable(finding.fingerprint), '1')}"
        yield from self.wrap(finding.message, "  ")
        queries = {k: v for k, v in finding.evidence.items() if k.endswith("_sql")}
        evidence = {k: v for k, v in finding.evidence.items() if k not in (*_NOT_LISTED, *queries)}
        for label, text in (
            ("when", window(finding)),
            ("where", finding.segment and _pairs(finding.segment)),
            ("seen", _pairs(evidence)),
            ("fix", finding.fix),
        ):
            if text:
                yield from self.wrap(text, "  ", f"{label + ':':7}")
        for name, query in {"sql": finding.sql, **queries}.items():
            if query:  # on one line, so that it can be copied
                label = f"{name.replace('_', ' ')}:"
                yield f"  {label:6} {self.paint(printable(query), '2')}"

    def _not_checked(self, report: Report) -> Iterator[str]:
        by_reason: dict[str, list[str]] = {}
        for entry in report.not_checked:
            subject = " on ".join(part for part in (entry.check, entry.column) if part)
            by_reason.setdefault(entry.reason, []).append(subject)
        if by_reason:
            yield self.paint("NOT CHECKED", "1;35")
        for reason, subjects in by_reason.items():
            named = ", ".join(filter(None, subjects))
            yield from self.wrap(f"{named}: {reason}" if named else reason, "  ", "- ")

    def _remarks(self, report: Report) -> Iterator[str]:
        for note in report.notes:
            yield from self.wrap(note)
        if report.no_longer_found:
            yield "Accepted, and no longer found (--accept drops them):"
        for fingerprint in report.no_longer_found:
            yield f"  {printable(fingerprint)}"

    def _footer(self, report: Report) -> Iterator[str]:
        if report.checks_run:
            checked = f"{', '.join(report.checks_run)}. {_basis(report)}"
            yield from self.wrap(checked, label="Checked: ")
        cost = report.cost
        spent = [counted(cost.statements, "statement"), f"{cost.seconds:.1f} s"]
        if cost.bytes_scanned is not None:
            spent.append(f"{size(cost.bytes_scanned)} scanned")
        yield f"Cost:    {', '.join(spent)}, {size(cost.bytes_returned)} returned."
        yield self.verdict(report)

    def verdict(self, report: Report) -> str:
        tally = [
            counted(n, "warning") if severity is Severity.WARNING else f"{n} {severity}"
            for severity in Severity
            if (n := report.count(severity))
        ]
        tally = tally or ["no findings"]
        if report.suppressed:
            tally.append(f"{report.suppressed} accepted or ignored")
        word, code = (("Passed:", "1;32"), ("Failed:", "1;31"), ("Partial:", "1;35"))[
            report.exit_status(self.strict)
        ]
        unknown = " Not everything could be checked." if report.not_checked else ""
        return f"{self.paint(f'{word:8}', code)} {', '.join(tally)}.{unknown}"

    def _dry_run(self, report: Report) -> Iterator[str]:
        yield f"-- {printable(report.table)}: a dry run, so no data was read."
        yield "-- Further statements follow only for suspect columns."
        for entry in report.not_checked:
            yield f"-- Not checked: {printable(entry.reason)}"
        for number, statement in enumerate(report.statements or (), 1):
            estimate = statement["estimated_bytes"]
            cost = "no estimate of bytes" if estimate is None else f"about {size(estimate)}"
            yield f"\n-- Statement {number}: {cost}"
            yield "".join(c if c in "\t\r\n" else printable(c) for c in statement["sql"]) + ";"


def _basis(report: Report) -> str:
    """Which rows stand behind the checks that ran."""
    sampled = report.sampled_rows
    sample = (
        sampled and f"Patterns and shares of values come from a uniform sample of {sampled:,} rows."
    )
    if report.not_checked:
        return f"That leaves out what is listed as not checked. {sample or ''}".strip()
    return f"Counts of rows are exact. {sample}" if sample else "Every row was read."


def _pairs(values: dict[str, Any]) -> str:
    def shown(value: Any) -> str:
        if isinstance(value, dict):
            return "{" + ", ".join(f"{k!r}: {shown(v)}" for k, v in value.items()) + "}"
        return f"{value:.6g}" if isinstance(value, float) else str(value)

    known = ((name, value) for name, value in values.items() if value not in (None, [], {}))
    return "; ".join(f"{name.replace('_', ' ')} {shown(value)}" for name, value in known)

"""Accepted findings: what a report leaves out, and counts as suppressed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any

from pipelie_sql.core.findings import Finding, Report, Severity, may_be_same_segment, qualifier
from pipelie_sql.core.size import RETURNS_AT, Size, size_of
from pipelie_sql.core.traits import Trait
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.identity import Identity

from .files import WrongTypeError, damaged, entry_names, read_json, tables_in, typed, update_table

DEFAULT = Path("pipelie-sql-baseline.json")
_THROUGH, _BEGUN_BY = " through ", " begun by "


@dataclass(frozen=True)
class Acceptance:
    """One line of the baseline. Its name is the finding's identity, and an incident's days."""

    name: str
    severity: Severity
    size: Size = field(default_factory=Size)
    other_table: str | None = None
    segment: dict[str, Any] | None = None

    @classmethod
    def of(cls, finding: Finding, days: str) -> "Acceptance":
        place = finding.other_table, finding.segment
        return cls(finding.identity + days, finding.severity, size_of(finding), *place)

    @classmethod
    def from_json(cls, table: str, name: str, stored: object) -> "Acceptance":
        line = stored if isinstance(stored, dict) else {"severity": stored}  # format 1
        at = f"{name} of {table}"
        return typed(line | {"name": name, "size": line}, cls, at)

    def to_json(self) -> dict[str, Any]:
        place = {"other_table": self.other_table, "segment": self.segment}
        known = {name: value for name, value in place.items() if value}
        return {"severity": self.severity.value, **self.size.to_dict(), **known}

    def days(self, finding: Finding) -> str:
        return self.name.removeprefix(
            finding.fingerprint + qualifier(self.other_table, self.segment)
        )

    def is_about(self, finding: Finding) -> bool:
        """Whether it names this finding, in these days, whatever its size."""
        if not (
            self.name.startswith(finding.fingerprint)
            and self.other_table in (None, finding.other_table)
            and may_be_same_segment(self.segment, finding.segment)
        ):
            return False
        days = self.days(finding)
        if days.startswith(_THROUGH):
            return finding.until is not None and finding.until <= days.removeprefix(_THROUGH)
        if days.startswith(_BEGUN_BY):
            return finding.since is not None and finding.since[:10] <= days.removeprefix(_BEGUN_BY)
        return not days

    def covers(self, finding: Finding) -> bool:
        """An accepted finding comes back when it gets worse, or happens again."""
        return (
            self.is_about(finding)
            and finding.severity.weight <= self.severity.weight
            and not size_of(finding).exceeds(self.size, RETURNS_AT)
        )


@dataclass(frozen=True)
class Accepted:
    """What is accepted of one table, or one pair of tables."""

    lines: Sequence[Acceptance]
    path: Path
    entry: str  # where in the file its changes go
    is_foreign: bool = False  # the file is the pandas tool's, and is never written

    def covers(self, finding: Finding) -> bool:
        return any(line.covers(finding) for line in self.lines)

    def outgrown_by(self, finding: Finding) -> Acceptance | None:
        """The line that would cover this finding, had it not become worse."""
        about = (line for line in self.lines if line.is_about(finding))
        return None if self.covers(finding) else next(about, None)

    def no_longer_found(self, report: Report) -> list[str]:
        """Accepted findings that a check which ran in full did not raise."""
        if report.not_checked or report.rows == 0:
            return []
        gone = (line.name for line in self.lines if not any(map(line.is_about, report.findings)))
        return sorted(name for name in gone if name.partition("/")[0] in report.checks_run)

    def accept(
        self, findings: Sequence[Finding], today: date, forget: Iterable[str], is_part: bool
    ) -> None:
        """Add these findings at today's size. A part of the rows narrows nothing accepted."""
        new = [finding for finding in findings if not (is_part and self.covers(finding))]
        # An incident's earlier line may stand for days that today's does not.
        undated = (
            line.name for line in self.lines for f in new if line.is_about(f) and not line.days(f)
        )
        self._save([Acceptance.of(f, _days(f, today)) for f in new], {*forget, *undated})

    def learn_sizes(self, findings: Sequence[Finding]) -> int:
        """Give each line without a size that of its finding. Returns how many were written."""
        unsized = [] if self.is_foreign else [line for line in self.lines if not line.size]
        pairs = [(line, f) for line in unsized for f in findings if line.covers(f) and size_of(f)]
        sized = [
            replace(Acceptance.of(f, line.days(f)), severity=line.severity) for line, f in pairs
        ]
        if sized:
            self._save(sized, {line.name for line, _ in pairs})
        return len(sized)

    def _save(self, added: Sequence[Acceptance], dropped: set[str]) -> None:
        def change(stored: dict[str, Any] | None) -> dict[str, Any]:
            known = {line.name: line.to_json() for line in self.lines} | (stored or {})
            kept = {name: line for name, line in known.items() if name not in dropped}
            return dict(sorted((kept | {line.name: line.to_json() for line in added}).items()))

        update_table(self.path, "baseline", self.entry, change)


class Baseline:
    """The file, read once and before any data, so that a damaged one costs no scan."""

    def __init__(self, named: Path | None, must_exist: bool = True) -> None:
        self.path = named or DEFAULT
        content = read_json(self.path, "baseline")
        if content is None and named and must_exist:
            raise PipelieError(f"There is no baseline {self.path}. Write it with --accept.")
        self._foreign: list[Acceptance] | None = None
        self.entries: dict[str, list[Acceptance]] = {}
        try:
            if named and content and "accepted" in content:
                self._foreign = _from_pandas_tool(content)
            elif content is not None:
                for table, stored in tables_in(content, self.path, "baseline").items():
                    lines = typed(stored, dict[str, Any], table).items()
                    self.entries[table] = [Acceptance.from_json(table, *line) for line in lines]
        except WrongTypeError as error:
            raise damaged(self.path, "baseline", error) from None

    def of(self, table: str, *warehouses: Identity | None, formerly: str = "") -> Accepted:
        """The table's entry for this warehouse or, lacking one, its entry for any."""
        names = [*entry_names(table, warehouses, self.path), formerly]
        if self._foreign is not None:
            return Accepted(self._foreign, self.path, names[0], is_foreign=True)
        lines = next((self.entries[name] for name in names if name in self.entries), [])
        return Accepted(lines, self.path, names[0])

    def of_model(self, model: str, table: str, warehouse: Identity | None) -> Accepted:
        """A dbt model's entry, which holds on every target, over that of its table."""
        own = self.of(table, warehouse)
        lines = {line.name: line for line in (*own.lines, *self.entries.get(model, ()))}
        return replace(own, lines=list(lines.values()), entry=model)


def _from_pandas_tool(content: dict[str, Any]) -> list[Acceptance]:
    details = typed(content.get("detail", []), list[str], "detail")
    return [
        Acceptance(
            name,
            Severity.WARNING
            if any(line.startswith(name + "  (warning)") for line in details)
            else Severity.CRITICAL,
        )
        for name in typed(content["accepted"], list[str], "accepted")
    ]


def _days(finding: Finding, today: date) -> str:
    """An incident is accepted with its days, so that the next one shows."""
    if not (finding.since and finding.has(Trait.INCIDENT)):
        return ""
    return _THROUGH + finding.until if finding.until else f"{_BEGUN_BY}{today}"

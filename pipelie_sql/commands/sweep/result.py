"""What a sweep returns."""

from dataclasses import dataclass, field
from typing import Any

from pipelie_sql.core.findings import Report


@dataclass
class Sweep:
    tables: list[Report]
    undelivered: list[str] = field(default_factory=list)  # a sentence for each failed alert
    errors: list[str] = field(default_factory=list)  # of warehouses that could not be listed
    notes: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return self.exit_status() == 0

    def exit_status(self, strict: bool = False) -> int:
        """A failed alert outranks a finding, or it would never show when it matters."""
        statuses = {report.exit_status(strict) for report in self.tables}
        if 1 in statuses and not self.undelivered:
            return 1
        return 2 if self.undelivered or self.errors or 2 in statuses else 0

    def to_dict(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "tables": [report.to_dict() for report in self.tables],
            "undelivered": self.undelivered,
            "errors": self.errors,
            "notes": self.notes,
        }

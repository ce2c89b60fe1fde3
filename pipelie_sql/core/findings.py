"""What an audit says: findings, what it could not check, and the report that holds them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from enum import Enum, StrEnum, auto
from fnmatch import fnmatchcase
from typing import Any

from pipelie_sql_dialects.connection import Cost
from pipelie_sql_dialects.errors import Busy, LimitReached, explained
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column

from .traits import Trait
from .translated import translated


class Severity(StrEnum):
    CRITICAL = "critical"
    WARNING = "warning"
    INFO = "info"

    @property
    def weight(self) -> int:
        return {"critical": 2, "warning": 1, "info": 0}[self]


@dataclass
class Finding:
    code: str
    severity: Severity
    column: str | None
    message: str
    fix: str
    evidence: dict[str, Any] = field(default_factory=dict)
    sql: str | None = None
    since: str | None = None
    until: str | None = None
    segment: dict[str, Any] | None = None
    other_table: str | None = None  # on the other side of a join
    # The predicate of the bad rows, from which their count, SQL, days and segment all derive.
    # It may hold window functions.
    at_fault: Expr | None = field(default=None, repr=False, compare=False)
    variant: "Variant | None" = field(default=None, repr=False, compare=False)  # if it is known

    def has(self, traits: Trait) -> bool:
        """Whether its variant declares any of these traits."""
        return bool(self.variant and self.variant.traits & traits)

    def is_a(self, variant: "Variant") -> bool:
        return self.code == variant.code

    @property
    def check(self) -> str:
        return self.code.partition("/")[0]

    @property
    def fingerprint(self) -> str:
        return f"{self.code}:{self.column or '*'}"

    @property
    def identity(self) -> str:
        """What tells it from the table's other findings, which may share its fingerprint."""
        return self.fingerprint + qualifier(self.other_table, self.segment)

    def may_be(self, earlier: "Finding") -> bool:
        """Whether this can be the earlier finding, seen again."""
        return (
            self.fingerprint == earlier.fingerprint
            and earlier.other_table in (None, self.other_table)  # older records name none
            and may_be_same_segment(self.segment, earlier.segment)
        )

    def to_dict(self) -> dict[str, Any]:
        names = ("code", "check", "severity", "column", "fingerprint", "message", "fix")
        names_after = ("evidence", "sql", "since", "until", "segment", "other_table")
        return {name: plain(getattr(self, name)) for name in (*names, *names_after)}


def qualifier(other_table: str | None, segment: dict[str, Any] | None) -> str:
    labels = " and ".join(f"{name} is {label!r}" for name, label in sorted((segment or {}).items()))
    return (f" to {other_table}" if other_table else "") + (labels and f" where {labels}")


def may_be_same_segment(first: dict[str, Any] | None, second: dict[str, Any] | None) -> bool:
    """A fault's segment is named only while the evidence is clear, so it may come and go."""
    return not first or not second or first == second


@translated
def is_ignored(finding: Finding, globs: Iterable[str]) -> bool:
    """A glob with a colon is over fingerprints; one without is a prefix of codes."""
    return any(
        glob == finding.fingerprint or fnmatchcase(finding.fingerprint, glob)
        if ":" in glob
        else bool(glob) and fnmatchcase(finding.code, f"{glob}*")
        for glob in globs
    )


@dataclass(frozen=True)
class Variant:
    """One finding code, with the explanation that `explain` and the reference print."""

    code: str
    severity: Severity
    meaning: str
    method: str
    fix: str
    explained_by: tuple[str, ...] = ()  # codes that, on the same column, tell the same story
    retells: tuple[str, ...] = ()  # codes whose story it tells better, on the same column and day
    traits: Trait = Trait.NONE

    @property
    def check(self) -> str:
        return self.code.partition("/")[0]

    def found(
        self,
        columns: Column | Sequence[Column] | str | None,
        message: str,
        at_fault: Expr | None = None,
        *,
        severity: Severity | None = None,
        fix: str | None = None,
        **evidence: Any,
    ) -> Finding:
        """A finding. Its rows are counted later, unless `rows` is given; none drops it."""
        if isinstance(columns, Column):
            columns = columns.name
        elif columns is not None and not isinstance(columns, str):
            columns = ", ".join(column.name for column in columns)
        return Finding(
            self.code,
            severity or self.severity,
            columns,
            message,
            fix or self.fix,
            evidence,
            at_fault=at_fault,
            variant=self,
        )


class Cause(Enum):
    """Why something was not checked."""

    FAILED = auto()
    CAPPED = auto()  # more time or bytes would check it
    BUSY = auto()  # the warehouse pushed back, so a later try may check it


@dataclass(frozen=True)
class NotChecked:
    column: str | None
    check: str | None
    reason: str
    cause: Cause = field(default=Cause.FAILED, compare=False)

    @classmethod
    def after(
        cls, error: Exception, column: str | None = None, check: str | None = None
    ) -> "NotChecked":
        """What an error left unchecked, in words that are safe to show."""
        capped = Cause.CAPPED if isinstance(error, LimitReached) else Cause.FAILED
        cause = Cause.BUSY if isinstance(error, Busy) else capped
        return cls(column, check, explained(error), cause)

    @property
    def is_capped(self) -> bool:
        return self.cause is Cause.CAPPED

    def to_dict(self) -> dict[str, Any]:
        return {"column": self.column, "check": self.check, "reason": self.reason}


@dataclass(frozen=True)
class Note:
    """Something that a reader should know, and that is not a fault."""

    text: str
    check: str | None = None  # that said it


@dataclass
class Report:
    table: str
    rows: int | None = None
    columns: int = 0
    sampled_rows: int | None = None
    checks_run: list[str] = field(default_factory=list)
    suppressed: int = 0
    findings: list[Finding] = field(default_factory=list)
    not_checked: list[NotChecked] = field(default_factory=list)
    no_longer_found: list[str] = field(default_factory=list)  # accepted, and gone
    notes: list[str] = field(default_factory=list)
    cost: Cost = field(default_factory=Cost)
    details: dict[str, Any] = field(default_factory=dict)  # further keys of the JSON, for users
    statements: list[dict[str, Any]] | None = None  # of a dry run: `sql` and `estimated_bytes`
    strict: bool = False  # a warning fails it too

    def count(self, severity: Severity) -> int:
        return sum(finding.severity is severity for finding in self.findings)

    @property
    def ok(self) -> bool:
        return self.exit_status() == 0

    def exit_status(self, strict: bool = False) -> int:
        if self.count(Severity.CRITICAL) or (
            (strict or self.strict) and self.count(Severity.WARNING)
        ):
            return 1
        return 2 if self.not_checked else 0

    def to_dict(self) -> dict[str, Any]:
        return {
            "table": self.table,
            "rows": self.rows,
            "columns": self.columns,
            "sampled_rows": self.sampled_rows,
            "checks_run": self.checks_run,
            "suppressed": self.suppressed,
            "ok": self.ok,
            "findings": [finding.to_dict() for finding in self.findings],
            "not_checked": [entry.to_dict() for entry in self.not_checked],
            "no_longer_found": self.no_longer_found,
            "notes": self.notes,
            "cost": asdict(self.cost),
            **plain(self.details),
        }


class PipelineLied(Exception):
    """Raised by `guard`. It carries the report."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report

    def __str__(self) -> str:
        critical = (f for f in self.report.findings if f.severity is not Severity.INFO)
        lines = [f"{f.severity} {f.fingerprint}: {f.message}" for f in critical]
        lines += [f"not checked: {e.column or '*'}: {e.reason}" for e in self.report.not_checked]
        return "\n  ".join([f"{self.report.table} failed its audit", *lines])


def plain(value: Any) -> Any:
    """The value in JSON's own types. NaN and the infinities become text."""
    if isinstance(value, dict):
        return {str(key): plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [plain(member) for member in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    return value if value is None or isinstance(value, int) else str(value)

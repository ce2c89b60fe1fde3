"""The job of an audit: count the rows, choose a sample, run the checks and take the profile."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import sqrt
from typing import Any

from pipelie_sql.checks import parse_carnage, volume
from pipelie_sql.checks.base import Check, Earlier, Exhibits, Steps, Subject, Task
from pipelie_sql.checks.registry import audit_checks
from pipelie_sql.checks.shared.arrivals import check_options
from pipelie_sql.checks.shared.typed_text import typed_columns
from pipelie_sql.core.findings import Note, Report
from pipelie_sql.core.options import Options
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Measure, Scope
from pipelie_sql.measures.profile import Profile, profile_column
from pipelie_sql_dialects.connection import Connection
from pipelie_sql_dialects.types import Column, Table

from .counting import with_counts
from .executor import Progress as Progress
from .planner import Statement, plan
from .runner import Job, JobInputs, Result, run
from .tables import Source

SAMPLED_CELLS, SMALLEST_SAMPLE = 10_000_000, 20_000  # the default sample shrinks for a wide table
SKEWED = 8  # standard errors between a sample's size and the expected one
_SAMPLE_SIZE = aggregates.rows(aggregates.WHOLE_SAMPLE)


@dataclass
class Examination:
    report: Report  # with every finding: nothing is yet ignored, accepted or merged by cause
    profile: Profile | None = None  # None where the audit was cut short
    subject: Subject | None = None
    answers: dict[Measure[Any], Any] = field(default_factory=dict)
    # By check, what its generators returned.
    results: Mapping[str | None, list[Any]] = field(default_factory=dict)

    @property
    def exhibits(self) -> Exhibits:
        return self.subject.exhibits if self.subject else Exhibits()

    def returned(self, check: str) -> dict[str, Any]:
        """The dicts that this check's generators returned, merged."""
        return {k: v for each in self.results.get(check, ()) for k, v in each.items()}


def examine(
    connection: Connection,
    table: Table,
    options: Options,
    before: Profile | None = None,
    checks: Sequence[Check] | None = None,
    progress: Progress | None = None,
    earlier: Earlier | None = None,
    beside: Sequence[Table] = (),
) -> Examination:
    """Run checks (by default, the audit's) on a table. They may read those `beside` it too."""
    check_options(Subject(Scope(table), options))
    audit = _Audit(audit_checks() if checks is None else checks, before, earlier or Earlier())
    sources = [Source(connection, each) for each in (table, *beside)]
    report, examination = run(audit, sources, options, progress)
    if examination is None:
        return Examination(report)
    report.details["time_column"] = examination.exhibits.time_column
    return replace(examination, report=report)


@dataclass
class _TextIsTyped(Exception):
    """Some text holds numbers or dates. The checks start again, on a table that says so."""

    table: Table


class _Audit(Job[Examination]):
    def __init__(self, checks: Sequence[Check], before: Profile | None, earlier: Earlier) -> None:
        self.checks, self.before, self.earlier = checks, before, earlier
        self.reports_ragged = any(check is parse_carnage.check for check in checks)
        self.rows: int | None = None  # counted once, however often the job is run

    def first_statements(self, inputs: JobInputs, side: int) -> list[Statement]:
        table, options = inputs.tables[0], inputs.options
        scope = _scope(table, max(table.estimated_rows or 0, options.sample, 1), options)
        tasks = self._tasks(Subject(scope, options, self.before))
        first = inputs.executor(scope=scope).first_statements(tasks, split=True)
        return plan([aggregates.rows()], scope) + first

    def run(self, inputs: JobInputs) -> Result[Examination]:
        if self.rows is None:
            self.rows = inputs.executor().answer(aggregates.rows())
        return self._run_on(inputs, _scope(inputs.tables[0], self.rows, inputs.options))

    def _run_on(self, inputs: JobInputs, scope: Scope) -> Result[Examination]:
        executor, options = inputs.executor(scope=scope), inputs.options
        while True:
            subject = Subject(scope, options, self.before, self.earlier)
            try:
                outcomes, results = executor.run(self._tasks(subject))
                break
            except _TextIsTyped as found:  # the executor keeps the first round's answers
                scope = executor.scope = replace(scope, table=found.table)
        sampled = executor.answers.get(_SAMPLE_SIZE) if scope.is_sampled else None
        sampled = sampled if isinstance(sampled, int) else None
        # A sample by content comes out skewed where most rows are alike.
        expected = scope.sample_rows
        if sampled is not None and abs(sampled - expected) > SKEWED * sqrt(expected):
            return self._run_on(inputs, replace(scope, share=1.0))
        asked = {None, *(check.name for check in self.checks)}
        outcomes = [each for each in outcomes if not isinstance(each, Note) or each.check in asked]
        outcomes = with_counts(executor, outcomes, subject)
        profile, columns = None, dict(results.get(None, ()))
        if len(columns) == len(scope.table.fields):
            in_order = {column.name: columns[column.name] for column in scope.table.fields}
            taken = options.as_of.isoformat(timespec="seconds")
            profile = Profile(scope.rows, in_order, taken, options.where)
        examination = Examination(Report(""), profile, subject, executor.answers, results)
        ran = [check.name for check in self._applying(subject)]
        return Result(outcomes, scope.rows, ran, examination, sampled)

    def _applying(self, subject: Subject) -> Iterable[Check]:
        return (check for check in self.checks if check.applies(subject))

    def _tasks(self, subject: Subject) -> list[Task]:
        """The checks' tasks, and those that return each column's name and profile."""

        def size_sample() -> Steps:
            if subject.scope.is_sampled:
                yield _SAMPLE_SIZE

        def type_text() -> Steps:
            if not subject.table.typed and (typed := (yield from typed_columns(subject))):
                raise _TextIsTyped(replace(subject.table, typed=typed))

        def profile(column: Column) -> Steps:
            return column.name, (yield from profile_column(column, subject.scope))

        return [
            Task(None, None, type_text()),
            Task(None, None, size_sample()),
            Task(volume.check.name, None, volume.describe_time_column(subject)),
            *(Task(None, c.name, profile(c)) for c in subject.table.fields),
            *(task for check in self._applying(subject) for task in check.tasks(subject)),
        ]


def _scope(table: Table, rows: int, options: Options) -> Scope:
    size = options.sample
    if size == Options.sample:
        size = min(size, max(SAMPLED_CELLS // max(len(table.fields), 1), SMALLEST_SAMPLE))
    is_sampled = 0 < size < rows and not table.dialect.bills_by_column
    return Scope.of(table, options, rows, size / rows if is_sampled else 1.0)

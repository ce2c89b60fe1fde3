"""One table's audit on an open connection: from a table to findings and a profile."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from math import sqrt
from typing import Any

from pipelie_sql.checks.base import Check, Earlier, Exhibits, Outcome, Steps, Subject, Task
from pipelie_sql.checks.registry import audit_checks
from pipelie_sql.checks.shared import time_column
from pipelie_sql.checks.shared.arrivals import check_options
from pipelie_sql.checks.shared.typed_text import typed_columns
from pipelie_sql.core.findings import Cause, Finding, NotChecked, Note, Report
from pipelie_sql.core.options import Options
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Measure, Scope
from pipelie_sql.measures.privacy import unknown_names
from pipelie_sql.measures.profile import ColumnProfile, Profile, profile_column
from pipelie_sql_dialects.connection import Connection
from pipelie_sql_dialects.errors import Stopped
from pipelie_sql_dialects.types import Table

from .counting import settling
from .executor import Executor, UnreadableColumns, first_round, rehearse
from .planner import plan

Progress = Callable[[str], None]
SAMPLED_CELLS, SMALLEST_SAMPLE = 10_000_000, 20_000
_SAMPLE_SIZE = aggregates.rows(aggregates.WHOLE_SAMPLE)


@dataclass
class Examination:
    report: Report  # with every finding: nothing is yet ignored, accepted or merged by cause
    profile: Profile | None = None  # None where the audit was cut short
    subject: Subject | None = None
    answers: dict[Measure[Any], Any] = field(default_factory=dict)
    exhibits: Exhibits = field(default_factory=Exhibits)


def examine(
    connection: Connection,
    table: Table,
    options: Options,
    before: Profile | None = None,
    checks: Sequence[Check] | None = None,
    progress: Progress | None = None,
    earlier: Earlier | None = None,
) -> Examination:
    """Run the checks (by default, the audit's) within one snapshot and one set of caps."""
    report = Report(str(table.name), columns=len(table.columns) + len(table.unreadable))
    examination = Examination(report)
    checks = audit_checks() if checks is None else checks
    check_options(Subject(Scope(table), options))
    report.notes += unknown_names(Scope.of(table, options))

    def audit(affordable: Table) -> None:
        if options.dry_run:
            rows = max(affordable.estimated_rows or 0, options.sample, 1)
            subject = Subject(_scope(affordable, rows, options), options, before)
            tasks = _tasks(subject, [check for check in checks if check.applies(subject)], {})
            count = plan([aggregates.rows()], subject.scope)
            first = first_round(connection, subject.scope, tasks)
            rehearse(connection, [*count, *plan(first, subject.scope, split=True)], report)
        else:
            known = earlier or Earlier()
            _Audit(connection, options, before, known, checks, progress, examination).run(
                affordable
            )

    within_caps(connection, table, options, report, audit)
    return examination


def within_caps(
    connection: Connection,
    table: Table,
    options: Options,
    report: Report,
    read: Callable[[Table], None],
) -> None:
    """Read as much of the table as the caps allow. The report gets the bill, and what they cut."""
    record(report, caveats(table))
    with connection.reading(options.limits) as report.cost:
        try:
            table, left_out = connection.affordable(table)
            if left_out:
                report.not_checked.append(NotChecked(None, None, left_out, Cause.CAPPED))
            known = len(report.not_checked)
            read(table)
            cut = {gap.check for gap in report.not_checked[known:] if gap.column is None}
            ran = [] if None in cut else report.checks_run  # not even the first pass ended
            report.checks_run = [name for name in ran if name not in cut]
        except Stopped as error:
            report.not_checked.append(NotChecked.after(error))


@dataclass
class _TextIsTyped(Exception):
    """Some text holds numbers or dates. The checks start again, on a table that says so."""

    table: Table


@dataclass
class _Audit:
    connection: Connection
    options: Options
    before: Profile | None
    earlier: Earlier
    checks: Sequence[Check]
    progress: Progress | None
    examination: Examination

    def run(self, table: Table) -> None:
        rows = Executor(self.connection, Scope(table)).answer(aggregates.rows())
        self.examination.report.rows = rows
        scope = _scope(table, rows, self.options)
        while True:
            try:
                if self._attempt(scope):
                    return
                scope = replace(scope, share=1.0)
            except UnreadableColumns as error:
                scope = _scope(scope.table.without(error.reasons), rows, self.options)

    def _attempt(self, scope: Scope) -> bool:
        """False if the sample came out skewed, as one by content does where most rows are alike."""
        executor = Executor(self.connection, scope, self.progress)
        columns: dict[str, ColumnProfile] = {}
        while True:
            subject = Subject(scope, self.options, self.before, self.earlier)
            checks = [check for check in self.checks if check.applies(subject)]
            try:
                outcomes = executor.run(_tasks(subject, checks, columns))
                break
            except _TextIsTyped as found:  # the executor keeps the first round's answers
                scope = executor.scope = replace(scope, table=found.table)
        sampled = executor.answers.get(_SAMPLE_SIZE) if scope.is_sampled else None
        sampled = sampled if isinstance(sampled, int) else None
        if sampled is not None and abs(sampled - scope.sample_rows) > 8 * sqrt(scope.sample_rows):
            return False
        suspected = [outcome for outcome in outcomes if isinstance(outcome, Finding)]
        outcomes = [outcome for outcome in outcomes if not isinstance(outcome, Finding)]
        outcomes += executor.run(settling(suspected, subject))
        outcomes += [NotChecked(name, None, why) for name, why in scope.table.unreadable.items()]

        report = self.examination.report
        report.sampled_rows, report.checks_run = sampled, [check.name for check in checks]
        record(report, outcomes)
        self.examination.subject, self.examination.answers = subject, executor.answers
        self.examination.exhibits = subject.exhibits
        report.details["time_column"] = subject.exhibits.time_column
        if len(columns) == len(scope.table.fields):
            taken = self.options.as_of.isoformat(timespec="seconds")
            in_order = {column.name: columns[column.name] for column in scope.table.fields}
            self.examination.profile = Profile(scope.rows, in_order, taken, self.options.where)
        return True


def caveats(table: Table, prefix: str = "") -> list[Outcome]:
    """What every report on this table says of how it was read."""
    return [
        *(NotChecked(None, None, prefix + reason) for reason in table.left_out),
        *(Note(prefix + text) for text in table.notes),
    ]


def record(report: Report, outcomes: Iterable[Outcome]) -> None:
    for outcome in outcomes:
        if isinstance(outcome, Finding):
            report.findings.append(outcome)
        elif isinstance(outcome, Note):
            report.notes.append(outcome.text)
        elif outcome not in report.not_checked:
            report.not_checked.append(outcome)


def _scope(table: Table, rows: int, options: Options) -> Scope:
    size = options.sample
    if size == Options.sample:  # the default shrinks for a wide table
        size = min(size, max(SAMPLED_CELLS // max(len(table.fields), 1), SMALLEST_SAMPLE))
    is_sampled = 0 < size < rows and not table.dialect.bills_by_column
    share = size / rows if is_sampled else 1.0
    return Scope.of(table, options, rows, share)


def _tasks(
    subject: Subject, checks: Iterable[Check], columns: dict[str, ColumnProfile]
) -> list[Task]:
    """The checks' tasks, and those that fill `columns` with each column's profile."""

    def size_sample() -> Steps:
        if subject.scope.is_sampled:
            yield _SAMPLE_SIZE

    def type_text() -> Steps:
        if not subject.table.typed and (typed := (yield from typed_columns(subject))):
            raise _TextIsTyped(replace(subject.table, typed=typed))

    def profile(position: int) -> Steps:
        column = subject.table.fields[position]
        columns[column.name] = yield from profile_column(column, subject.scope)

    tasks = [Task(None, None, type_text()), Task(None, None, size_sample())]
    tasks.append(Task("volume", None, time_column.describe(subject)))
    tasks += [Task(None, c.name, profile(at)) for at, c in enumerate(subject.table.fields)]
    return tasks + [task for check in checks for task in check.tasks(subject)]

"""Runs a job on one table or several: one snapshot and set of caps, retries, progress, dry runs."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from pipelie_sql.checks.base import Outcome
from pipelie_sql.core.findings import Cause, Finding, NotChecked, Note, Report
from pipelie_sql.core.options import Options
from pipelie_sql.core.phrasing import counted
from pipelie_sql.measures.base import Asking, Measure, Scope
from pipelie_sql.measures.privacy import unknown_names
from pipelie_sql_dialects.connection import Cost, Limits
from pipelie_sql_dialects.errors import Stopped
from pipelie_sql_dialects.types import Table

from .executor import Executor, Progress, UnreadableColumns
from .planner import Statement
from .tables import Source

T = TypeVar("T")


@dataclass(frozen=True)
class JobInputs:
    """The tables of a job, as far as they can be read. The first is the one reported on."""

    sources: Sequence[Source]
    options: Options
    progress: Progress | None = None

    @property
    def tables(self) -> list[Table]:
        return [source.table for source in self.sources]

    def executor(self, side: int = 0, scope: Scope | None = None) -> Executor:
        connection, table = own = self.sources[side]
        near = [s.table for s in self.sources if s.connection is connection and s is not own]
        return Executor(connection, scope or Scope.of(table, self.options), self.progress, near)


@dataclass
class Result(Generic[T]):
    outcomes: Sequence[Outcome]
    rows: int | None
    checks: Sequence[str]  # that were run
    value: T  # the job's own figures
    sampled_rows: int | None = None


class Job(ABC, Generic[T]):
    """What a command reads. It may be run again, on tables that lack a column."""

    may_narrow = True  # the first table to its newest rows, where the cap allows no more
    reports_ragged = False  # lines of the first table, as a finding of its own

    def reads(self, side: int, column: str) -> bool:
        """Whether a column that cannot be read leaves the job incomplete."""
        return side == 0

    @abstractmethod
    def first_statements(self, inputs: JobInputs, side: int) -> list[Statement]:
        """What it sends to this side's warehouse before it has any answer."""

    @abstractmethod
    def run(self, inputs: JobInputs) -> Result[T]: ...


def run(
    job: Job[T], sources: Sequence[Source], options: Options, progress: Progress | None = None
) -> tuple[Report, T | None]:
    """The report, with no finding yet ignored or accepted, and the job's figures if it ended."""
    table = sources[0].table
    report = Report(str(table.name), columns=len(table.columns) + len(table.unreadable))
    report.notes += unknown_names(Scope.of(table, options))
    record(report, _left_out(job, [source.table for source in sources]))
    connections, value = dict.fromkeys(source.connection for source in sources), None
    with ExitStack() as stack:
        costs = [stack.enter_context(each.reading(options.limits)) for each in connections]
        try:
            table, cut = sources[0].connection.affordable(table) if job.may_narrow else (table, "")
            record(report, [NotChecked(None, None, cut, Cause.CAPPED)] if cut else [])
            inputs = JobInputs([sources[0]._replace(table=table), *sources[1:]], options, progress)
            if options.dry_run:
                report.statements = report.details["dry_run"] = _rehearsed(job, inputs)
            else:
                value = _complete(report, _retried(job, inputs))
        except Stopped as error:
            report.not_checked.append(NotChecked.after(error))
    report.cost = _side_by_side(costs)
    return report, value


def ask(
    source: Source,
    question: Measure[T] | Asking[T],
    limits: Limits,
    progress: Progress | None = None,
    may_narrow: bool = False,  # the table to its newest rows, where the cap allows no more
) -> T:
    """The answer to one question, within the caps. The bill is the connection's `cost`."""
    connection, table = source
    with connection.reading(limits):
        table = connection.affordable(table)[0] if may_narrow else table
        return Executor(connection, Scope(table), progress).answer(question)


def record(report: Report, outcomes: Iterable[Outcome]) -> None:
    for outcome in outcomes:
        if isinstance(outcome, Finding):
            report.findings.append(outcome)
        elif isinstance(outcome, Note):
            report.notes.append(outcome.text)
        elif outcome not in report.not_checked:
            report.not_checked.append(outcome)


def _retried(job: Job[T], inputs: JobInputs) -> Result[T]:
    """A column that cannot be read costs that column only."""
    try:
        result = job.run(inputs)
    except UnreadableColumns as error:
        sources = [
            source._replace(table=source.table.without(error.reasons))
            if (source.connection, source.table.name) == error.place
            else source
            for source in inputs.sources
        ]
        return _retried(job, replace(inputs, sources=sources))
    unread = (
        NotChecked(name, None, reason)
        for side, table in enumerate(inputs.tables)
        for name, reason in table.unreadable.items()
        if job.reads(side, name)
    )
    return replace(result, outcomes=[*result.outcomes, *unread])


def _complete(report: Report, result: Result[T]) -> T:
    """Put a result in the report. A check that was cut short is not listed as run."""
    record(report, result.outcomes)
    cut = {gap.check for gap in result.outcomes if isinstance(gap, NotChecked) and not gap.column}
    ran = [] if None in cut else result.checks  # not even the first pass ended
    report.checks_run = [name for name in dict.fromkeys(ran) if name not in cut]
    report.rows, report.sampled_rows = result.rows, result.sampled_rows
    return result.value


def _rehearsed(job: Job[T], inputs: JobInputs) -> list[dict[str, Any]]:
    connections = [source.connection for source in inputs.sources]
    return [
        {"sql": statement.text, "estimated_bytes": connection.estimate(statement.text)}
        for connection in dict.fromkeys(connections)
        for statement in job.first_statements(inputs, connections.index(connection))
    ]


def _left_out(job: Job[T], tables: Sequence[Table]) -> Iterator[Outcome]:
    """What opening the tables left out, or has to say."""
    for side, table in enumerate(tables):
        name = f"{table.name}: " if len(tables) > 1 else ""
        yield from (NotChecked(None, None, name + reason) for reason in table.left_out)
        yield from (Note(name + text) for text in table.notes)
        if table.ragged and (side or not job.reports_ragged):
            lines = counted(table.ragged.rows, "line")
            reason = f"has {lines} with too many or too few fields; audit the file to see which"
            yield NotChecked(None, None, f"{table.name} {reason}")


def _side_by_side(costs: Sequence[Cost]) -> Cost:
    total = Cost()
    for cost in costs:
        total.add(cost)
    return replace(total, seconds=max(cost.seconds for cost in costs))

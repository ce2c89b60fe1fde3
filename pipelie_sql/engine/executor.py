"""Runs checks in rounds: all that they ask in one round goes into the same statements."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from pipelie_sql.checks.base import Outcome, Task
from pipelie_sql.core.findings import Finding, NotChecked, Note, Report
from pipelie_sql.measures.aggregates import rows_where
from pipelie_sql.measures.base import Asking, Measure, Scope
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.connection import Connection
from pipelie_sql_dialects.errors import PipelieError, StatementError, Stopped
from pipelie_sql_dialects.types import Column

from .planner import Statement, plan

T = TypeVar("T")
Measures = Sequence[Measure[Any]]


class UnreadableColumns(StatementError):
    """Reading these columns fails. An audit starts again without them."""

    def __init__(self, reasons: dict[str, str]) -> None:
        super().__init__("; ".join(f"Cannot read {name}: {why}" for name, why in reasons.items()))
        self.reasons = reasons


class Executor:
    """Answers each measure once. A measure that fails costs only the checks that asked for it."""

    def __init__(
        self, connection: Connection, scope: Scope, progress: Callable[[str], None] | None = None
    ) -> None:
        self.connection = connection
        self.scope = scope
        self.answers: dict[Measure[Any], Any] = {}  # a failed measure's answer is its error
        self._progress = progress or (lambda _: None)
        self._columns_probed = False
        self._rounds = 0

    def run(self, tasks: Iterable[Task]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        waiting: list[tuple[Task, Any]] = [(task, None) for task in tasks]
        while waiting := self.advance(waiting, outcomes):
            self._fetch([measure for _, ask in waiting for measure in asked(ask)])
        return outcomes

    def answer(self, asking: Measure[T] | Asking[T]) -> T:
        """What one measure, or one generator of measures, comes to. Failures are raised."""
        steps, reply = iter(asking), None
        try:
            while True:
                ask = steps.send(reply)
                self._fetch(asked(ask))
                reply = self._reply(ask)
        except StopIteration as end:
            result: T = end.value
            return result

    def advance(
        self, waiting: list[tuple[Task, Any]], outcomes: list[Outcome]
    ) -> list[tuple[Task, Any]]:
        """Run each task until it asks for something unknown. Returns those tasks and their asks."""
        blocked = []
        for task, ask in waiting:
            try:
                while all(measure in self.answers for measure in asked(ask)):
                    ask = self._resume(task, ask)
                    if isinstance(ask, Finding | NotChecked | Note):
                        outcomes.append(ask)
                        ask = None
                blocked.append((task, ask))
            except StopIteration:
                pass
            except Stopped as error:
                outcomes.append(NotChecked.after(error, check=task.check))
            except StatementError as error:
                outcomes.append(NotChecked(task.column, task.check, str(error)))
        return blocked

    def _resume(self, task: Task, ask: Any) -> Any:
        try:
            reply = self._reply(ask)
        except PipelieError as error:
            return task.steps.throw(error)
        return task.steps.send(reply)

    def _reply(self, ask: Any) -> Any:
        answers = [self.answers[measure] for measure in asked(ask)]
        for answer in answers:
            if isinstance(answer, PipelieError):
                raise answer.with_traceback(None)
        return None if ask is None else answers[0] if isinstance(ask, Measure) else answers

    def _fetch(self, measures: Measures) -> None:
        unknown = [measure for measure in measures if measure not in self.answers]
        if not unknown:
            return
        self._rounds += 1
        self._progress(f"{self.scope.table.name}: pass {self._rounds}")
        try:
            self._send(plan(unknown, self.scope, split=self._rounds == 1))
        except Stopped as error:
            self.answers = dict.fromkeys(unknown, error) | self.answers

    def _send(self, statements: Sequence[Statement]) -> None:
        lanes = 2 if self.scope.dialect.side_by_side else 1
        for start in range(0, len(statements), lanes):
            batch = statements[start : start + lanes]
            results = self.connection.run([statement.text for statement in batch])
            for statement, result in zip(batch, results, strict=True):
                if isinstance(result, StatementError):
                    self._isolate(statement.measures, result)
                else:
                    self.answers.update(statement.read(result))

    def _isolate(self, measures: Measures, error: StatementError) -> None:
        """Blame a column if one can't be read at all, else halve the measures to find the cause."""
        if not self._columns_probed:
            self._columns_probed = True
            self._probe(())
            if reasons := self._unreadable(self.scope.table.columns):
                raise UnreadableColumns(reasons)
        if len(measures) == 1:
            self.answers[measures[0]] = error
            return
        half = len(measures) // 2
        self._send([*plan(measures[:half], self.scope), *plan(measures[half:], self.scope)])

    def _unreadable(self, columns: Sequence[Column]) -> dict[str, str]:
        error = self._probe(columns)
        if error is None:
            return {}
        if len(columns) == 1:
            return {columns[0].name: str(error)}
        half = len(columns) // 2
        return self._unreadable(columns[:half]) | self._unreadable(columns[half:])

    def _probe(self, columns: Sequence[Column]) -> StatementError | None:
        values = [column.value for column in columns] or [sql.literal(1)]
        (statement,) = plan([rows_where(self.scope.dialect.one_in(values, 2))], self.scope)
        (result,) = self.connection.run([statement.text])
        if not isinstance(result, StatementError):
            return None
        if not columns:
            table = self.scope.table
            rows = table.name if table.where is None else f"the chosen rows of {table.name}"
            raise PipelieError(f"Cannot read {rows}: {result}")
        return result


def first_round(connection: Connection, scope: Scope, tasks: Iterable[Task]) -> Measures:
    """What the tasks ask before they have any answer."""
    waiting = Executor(connection, scope).advance([(task, None) for task in tasks], [])
    return [measure for _, ask in waiting for measure in asked(ask)]


def rehearse(connection: Connection, statements: Iterable[Statement], report: Report) -> None:
    """Put the statements of a dry run, and what they would scan, in the report."""
    report.details.setdefault("dry_run", []).extend(
        {"sql": statement.text, "estimated_bytes": connection.estimate(statement.text)}
        for statement in statements
    )


def asked(ask: Any) -> Measures:
    return () if ask is None else (ask,) if isinstance(ask, Measure) else ask

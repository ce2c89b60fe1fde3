"""Runs checks in rounds: all that they ask in one round goes into the same statements."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from pipelie_sql.checks.base import Outcome, Task
from pipelie_sql.core.findings import Finding, NotChecked, Note
from pipelie_sql.measures.aggregates import rows_where
from pipelie_sql.measures.base import Asking, Measure, Scope
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.connection import Connection
from pipelie_sql_dialects.errors import PipelieError, StatementError, Stopped
from pipelie_sql_dialects.types import Column, Table

from .planner import Statement, plan

T = TypeVar("T")
Measures = Sequence[Measure[Any]]
Progress = Callable[[str], None]  # is told each step


class Done(NamedTuple):
    outcomes: list[Outcome]
    results: dict[str | None, list[Any]]  # by check, what its tasks returned


class UnreadableColumns(StatementError):
    """Reading these columns fails. The job starts again without them."""

    def __init__(self, connection: Connection, table: Table, reasons: dict[str, str]) -> None:
        super().__init__("; ".join(f"Cannot read {name}: {why}" for name, why in reasons.items()))
        self.place, self.reasons = (connection, table.name), reasons


class Executor:
    """Answers each measure once. A measure that fails costs only the checks that asked for it."""

    def __init__(
        self,
        connection: Connection,
        scope: Scope,
        progress: Progress | None = None,
        beside: Sequence[Table] = (),
    ) -> None:
        """`beside` are the other tables that its measures read."""
        self._beside = beside
        self.connection = connection
        self.scope = scope
        self.answers: dict[Measure[Any], Any] = {}  # a failed measure's answer is its error
        self._progress = progress or (lambda _: None)
        self._columns_probed = False
        self._rounds = 0

    def run(self, tasks: Iterable[Task]) -> Done:
        done = Done([], defaultdict(list))
        waiting: list[tuple[Task, Any]] = [(task, None) for task in tasks]
        while waiting := self._advance(waiting, done):
            self._fetch([measure for _, ask in waiting for measure in asked(ask)])
        return done

    def first_statements(self, tasks: Iterable[Task], split: bool = False) -> list[Statement]:
        """The statements for what the tasks ask before they have any answer."""
        waiting = self._advance([(task, None) for task in tasks], Done([], defaultdict(list)))
        return plan((measure for _, ask in waiting for measure in asked(ask)), self.scope, split)

    def replay(self, tasks: Iterable[Task]) -> list[Outcome]:
        """What the tasks come to on the answers that are known. Nothing is sent."""
        done = Done([], defaultdict(list))
        self._advance([(task, None) for task in tasks], done)
        return done.outcomes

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

    def _advance(self, waiting: list[tuple[Task, Any]], done: Done) -> list[tuple[Task, Any]]:
        """Run each task until it asks for something unknown. Returns those tasks and their asks."""
        blocked, outcomes = [], done.outcomes
        for task, ask in waiting:
            try:
                while all(measure in self.answers for measure in asked(ask)):
                    ask = self._resume(task, ask)
                    if isinstance(ask, Note):
                        ask = replace(ask, check=task.check)
                    if isinstance(ask, Finding | NotChecked | Note):
                        outcomes.append(ask)
                        ask = None
                blocked.append((task, ask))
            except StopIteration as end:
                if end.value is not None:
                    done.results[task.check].append(end.value)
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
            for table in (self.scope.table, *self._beside):
                self._probe(table, ())
                if reasons := self._unreadable(table, table.columns):
                    raise UnreadableColumns(self.connection, table, reasons)
        if len(measures) == 1:
            self.answers[measures[0]] = error
            return
        half = len(measures) // 2
        self._send([*plan(measures[:half], self.scope), *plan(measures[half:], self.scope)])

    def _unreadable(self, table: Table, columns: Sequence[Column]) -> dict[str, str]:
        error = self._probe(table, columns)
        if error is None:
            return {}
        if len(columns) == 1:
            return {columns[0].name: str(error)}
        half = len(columns) // 2
        return self._unreadable(table, columns[:half]) | self._unreadable(table, columns[half:])

    def _probe(self, table: Table, columns: Sequence[Column]) -> StatementError | None:
        values = [column.value for column in columns] or [sql.literal(1)]
        (statement,) = plan([rows_where(table.dialect.one_in(values, 2))], Scope(table))
        (result,) = self.connection.run([statement.text])
        if not isinstance(result, StatementError):
            return None
        if not columns:
            rows = table.name if table.where is None else f"the chosen rows of {table.name}"
            raise PipelieError(f"Cannot read {rows}: {result}")
        return result


def asked(ask: Any) -> Measures:
    return () if ask is None else (ask,) if isinstance(ask, Measure) else ask

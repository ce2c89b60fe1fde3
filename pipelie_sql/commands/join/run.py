"""The job of `join`, and the keys that it is given."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from pipelie_sql.checks.base import Subject, Task
from pipelie_sql.core.findings import Report
from pipelie_sql.core.options import Options
from pipelie_sql.engine.counting import with_counts
from pipelie_sql.engine.executor import Progress
from pipelie_sql.engine.planner import Statement
from pipelie_sql.engine.runner import Job, JobInputs, Result, run
from pipelie_sql.engine.tables import Source
from pipelie_sql.measures.base import Scope
from pipelie_sql.measures.pairs import Match
from pipelie_sql_dialects.connection import Connection
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.types import Table

from .checks import Figures, JoinCheck, check

On = str | Mapping[str, str] | Iterable[str | Sequence[str]]
_NAME = r'\s*("(?:[^"]|"")+"|[^",=]*[^",=\s])\s*'
_CONDITION = rf"{_NAME}(?:={_NAME})?"


def join_keys(left: Table, right: Table, on: On) -> list[Match]:
    """From "a=b,c", from a list of such conditions or of pairs, or from {left: right}."""
    pairs: list[Sequence[str]] = []
    for given in [on] if isinstance(on, str) else on.items() if isinstance(on, Mapping) else on:
        if not isinstance(given, str):
            pairs.append(given)
        elif re.fullmatch(rf"{_CONDITION}(?:,{_CONDITION})*", given):
            pairs += [(a, b or a) for a, b in re.findall(_CONDITION, given)]
        else:
            pairs.append(())
    if not pairs or any(len(pair) != 2 for pair in pairs):
        raise PipelieError(
            f"--on: cannot read {on!r}. Write a=b[,c=d], or one name where both sides share it."
        )
    return [Match(left.column(a, "--on"), right.column(b, "--on")) for a, b in pairs]


def join_name(left: Table, right: Table, on: Iterable[Match]) -> str:
    """What baselines and snapshots file this join under."""
    conditions = sorted(f"{match.left.name}={match.right.name}" for match in on)
    return f"{left.name} join {right.name} on {','.join(conditions)}"


@dataclass
class _JoinJob(Job[Figures]):
    join: JoinCheck

    def reads(self, side: int, column: str) -> bool:
        return False  # but for its keys, without which it does not run

    def _task(self, inputs: JobInputs) -> Task:
        left, right = inputs.tables
        on = join_keys(left, right, [(m.left.name, m.right.name) for m in self.join.on])
        return Task(check.name, None, replace(self.join, left=left, right=right, on=on).steps())

    def first_statements(self, inputs: JobInputs, side: int) -> list[Statement]:
        return inputs.executor().first_statements([self._task(inputs)])

    def run(self, inputs: JobInputs) -> Result[Figures]:
        outcomes, results = inputs.executor().run([self._task(inputs)])
        (figures,) = results.get(check.name, [{}])
        rows = figures.get("left_rows")
        executor = inputs.executor(scope=Scope.of(inputs.tables[0], inputs.options, rows or 0))
        outcomes = with_counts(executor, outcomes, Subject(executor.scope, inputs.options))
        return Result(outcomes, rows, [check.name], figures)


def examine_join(
    connection: Connection, join: JoinCheck, options: Options, progress: Progress | None = None
) -> tuple[Report, Figures]:
    """The report, with no finding yet ignored or accepted, and the figures that were measured."""
    sources = [Source(connection, table) for table in (join.left, join.right)]
    report, figures = run(_JoinJob(join), sources, options, progress)
    keys = {match.left.name: match.right.name for match in join.on}
    figures = {"right": str(join.right.name), "on": keys, **(figures or {})}
    if not options.dry_run:
        report.details["join"] = figures
    return report, figures

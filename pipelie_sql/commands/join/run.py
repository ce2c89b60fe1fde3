"""One join's examination on an open connection."""

import re
from collections.abc import Iterable, Mapping, Sequence

from pipelie_sql.checks.base import Subject, Task
from pipelie_sql.core.findings import Finding, Report
from pipelie_sql.core.options import Options
from pipelie_sql.engine.audit import Progress, record
from pipelie_sql.engine.counting import settling
from pipelie_sql.engine.executor import Executor
from pipelie_sql.engine.runner import caveats_of, rehearse
from pipelie_sql.measures.base import Scope
from pipelie_sql.measures.pairs import Match
from pipelie_sql.measures.privacy import unknown_names
from pipelie_sql_dialects.connection import Connection
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.types import Table

from .checks import MIN_MATCH, Join, check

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


def examine_join(
    connection: Connection,
    left: Table,
    right: Table,
    on: Sequence[Match],
    options: Options,
    before: float | None = None,
    min_match: float = MIN_MATCH,
    many: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Every finding, with none yet ignored or accepted. `before` is an earlier match rate.

    Today's is `report.details["join"].get("match_rate")`, and None if it could not be measured.
    """
    report = Report(str(left.name), columns=len(left.columns) + len(left.unreadable))
    join = Join(left, right, on, min_match, many, before)
    with connection.reading(options.limits) as report.cost:
        if options.dry_run:
            rehearse(connection, left, join.steps(), report)
            return report
        task = Task(check.name, None, join.steps())
        outcomes = Executor(connection, Scope(left), progress).run([task])
        report.rows = join.figures.get("left_rows")
        scope = Scope.of(left, options, report.rows or 0)
        report.notes += unknown_names(scope)
        found = [outcome for outcome in outcomes if isinstance(outcome, Finding)]
        record(report, (outcome for outcome in outcomes if not isinstance(outcome, Finding)))
        record(report, Executor(connection, scope).run(settling(found, Subject(scope, options))))
    record(report, caveats_of(left, right))
    report.checks_run = [check.name] if join.figures else []
    keys = {match.left.name: match.right.name for match in on}
    report.details["join"] = {"right": str(right.name), "on": keys, **join.figures}
    return report

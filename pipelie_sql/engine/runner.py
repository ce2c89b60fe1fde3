"""What the commands on two tables share: dry runs, ragged files and baseline entries."""

from collections.abc import Callable, Iterable
from typing import Any

from pipelie_sql.checks.base import Outcome
from pipelie_sql.core.findings import NotChecked, Report
from pipelie_sql.core.options import Options
from pipelie_sql.core.phrasing import counted
from pipelie_sql.measures.base import Asking, Scope
from pipelie_sql_dialects.connection import Connection
from pipelie_sql_dialects.types import Table

from . import executor as execute
from .audit import caveats
from .filtering import accepted_for, apply_baseline
from .planner import plan


def rehearse(connection: Connection, table: Table, steps: Asking[Any], report: Report) -> None:
    """A dry run of the first statement that the steps ask for."""
    execute.rehearse(connection, plan(execute.asked(next(steps)), Scope(table)), report)


def caveats_of(*tables: Table) -> list[Outcome]:
    """What was left out of these tables, each under its name."""
    named = [caveat for table in tables for caveat in caveats(table, f"{table.name}: ")]
    return [*named, *ragged_lines(*tables)]


def ragged_lines(*tables: Table) -> list[NotChecked]:
    return [
        NotChecked(
            None,
            None,
            f"{table.name} has {counted(table.ragged.rows, 'line')} with too many or too few "
            "fields; audit the file to see which",
        )
        for table in tables
        if table.ragged
    ]


def with_baseline(
    entry: str, tables: Iterable[Table], options: Options, examine: Callable[[], Report]
) -> Report:
    """The report of `examine`, less what is ignored or is accepted under the name `entry`.

    The entry is not the table's own, so accepting here touches no audit and no other pair.
    """
    accepted = accepted_for(entry, options, *(table.warehouse for table in tables))
    report = examine()
    if not options.dry_run:
        apply_baseline(report, options, accepted)
    return report

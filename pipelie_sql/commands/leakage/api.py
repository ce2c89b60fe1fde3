"""`leakage`."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from pipelie_sql.checks.base import Subject
from pipelie_sql.commands.audit import TableArgument
from pipelie_sql.core.findings import Report
from pipelie_sql.core.options import Options
from pipelie_sql.core.table_settings import with_privacy
from pipelie_sql.engine.audit import Progress, examine
from pipelie_sql.engine.filtering import accepted_for, apply_baseline
from pipelie_sql.engine.tables import open_table, open_together
from pipelie_sql.measures.base import Scope
from pipelie_sql.measures.pairs import shared_key
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.types import TIMES, Table

from .checks import Setup, check_for, likely_key


def leakage(
    table: TableArgument,
    url: Any = None,
    *,
    target: str,
    event_time: str | None = None,
    split: str | None = None,
    serving: TableArgument | None = None,
    progress: Progress | None = None,
    **keywords: Any,
) -> Report:
    """Find what a model trained on this table must not learn from.

    `key` names what must stay on one side of `split`, and pairs rows with those of `serving`.
    """
    options = Options.parse(**{"time_column": "none", **keywords})  # no day is judged here
    with ExitStack() as stack:
        if serving is None:
            served = None
            connection, training = stack.enter_context(open_table(table, url, options.where))
        else:
            together = open_together(table, serving, url, options.where)
            connection, training, served = stack.enter_context(together)
        options = with_privacy(options, training.name, str(table))
        setup = Setup(
            training.column(target, "--target"),
            training.column(event_time, "--event-time") if event_time else None,
            training.column(split, "--split") if split else None,
            served,
        )
        _refuse_wrong_usage(training, setup, options)
        accepted = accepted_for(_entry(training, setup, options.key), options, training.warehouse)
        checks, beside = [check_for(setup)], [served] if served else []
        report = examine(connection, training, options, None, checks, progress, None, beside).report
    apply_baseline(report, options, accepted)
    return report


def _refuse_wrong_usage(table: Table, setup: Setup, options: Options) -> None:
    for name in options.key:
        table.column(name, "--key")
    if (event := setup.event_time) and event.kind not in TIMES:
        raise PipelieError(
            f"--event-time: {event.name} is {event.type_name}. Name a date or timestamp column."
        )
    if setup.serving:
        key = likely_key(Subject(Scope(table), options))
        if not shared_key(table, setup.serving, [column.name for column in key]):
            raise PipelieError("--serving needs --key, to know which rows to compare.")


def _entry(table: Table, setup: Setup, key: Sequence[str]) -> str:
    """Runs that ask different questions accept different findings."""
    named = {"for": setup.target, "at": setup.event_time, "split by": setup.split}
    words = [f"{word} {column.name}" for word, column in named.items() if column]
    words += [f"by {','.join(sorted(table.column(n, '--key').name for n in key))}"] if key else []
    words += [f"served by {setup.serving.name}"] if setup.serving else []
    return " ".join([f"{table.name} leakage", *words])

"""`leakage`."""

from collections.abc import Sequence
from contextlib import ExitStack
from datetime import date
from typing import Annotated

from pipelie_sql.checks.base import Subject
from pipelie_sql.commands.settings import command, options_for
from pipelie_sql.core.findings import Report
from pipelie_sql.core.options import Names, Option, Options, Place, TableArgument, Url, chosen
from pipelie_sql.engine.audit import examine
from pipelie_sql.engine.executor import Progress
from pipelie_sql.engine.filtering import accepted_for, apply_baseline
from pipelie_sql.engine.tables import open_table, open_together
from pipelie_sql.measures.base import Scope
from pipelie_sql.measures.pairs import shared_key
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.types import TIMES, Table

from .checks import Setup, check_for


@command
def leakage(
    table: TableArgument,
    url: Url = None,
    *,
    target: str,
    event_time: Annotated[str | None, Option("COL", "When each prediction would be made.")] = None,
    split: Annotated[str | None, Option("COL", "Which of train and test a row is in.")] = None,
    serving: Annotated[Place, Option("TABLE", "The features as the model is served them.")] = None,
    key: Annotated[
        Names, Option("A,B", "Stays on one side of the split, and pairs rows with serving's.")
    ] = None,
    where: str | None = None,
    as_of: str | date | None = None,
    ignore: Names = None,
    accept: bool = False,
    baseline: Place = None,
    sample: int | None = None,
    no_values: bool = False,
    private: Names = None,
    public: Names = None,
    max_bytes: int | str | None = None,
    timeout: float | None = None,
    dry_run: bool = False,
    strict: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Find what a model trained on this table must not learn from.

    `key` names what must stay on one side of `split`, and pairs rows with those of `serving`.
    """
    given = chosen(locals() | {"time_column": "none", "target": None})  # no day is judged here
    Options.parse(**given)
    with ExitStack() as stack:
        if serving is None:
            served = None
            connection, training = stack.enter_context(open_table(table, url, where))
        else:
            together = open_together(table, serving, url, where)
            connection, training, served = stack.enter_context(together)
        beside = [served] if served else []
        options = options_for([training, *beside], given)
        setup = Setup(
            training.column(target, "--target"),
            training.column(event_time, "--event-time") if event_time else None,
            training.column(split, "--split") if split else None,
            served,
        )
        _refuse_wrong_usage(training, setup, options)
        accepted = accepted_for(_entry(training, setup, options.key), options, training.warehouse)
        checks = [check_for(setup)]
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
        key = Subject(Scope(table), options).likely_key
        if not shared_key(table, setup.serving, [column.name for column in key]):
            raise PipelieError("--serving needs --key, to know which rows to compare.")


def _entry(table: Table, setup: Setup, key: Sequence[str]) -> str:
    """Runs that ask different questions accept different findings."""
    named = {"for": setup.target, "at": setup.event_time, "split by": setup.split}
    words = [f"{word} {column.name}" for word, column in named.items() if column]
    words += [f"by {','.join(sorted(table.column(n, '--key').name for n in key))}"] if key else []
    words += [f"served by {setup.serving.name}"] if setup.serving else []
    return " ".join([f"{table.name} leakage", *words])

"""`gate`, `held` and `release`."""

import getpass
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, date, datetime, tzinfo
from typing import Annotated, Any

from pipelie_sql.checks.degenerate import EMPTY_TABLE
from pipelie_sql.commands.contract import contract_in
from pipelie_sql.commands.contract.checks.terms import Contract
from pipelie_sql.commands.settings import command, settings_for
from pipelie_sql.core.findings import Report, Severity
from pipelie_sql.core.options import (
    Argument,
    Names,
    Option,
    Options,
    Place,
    TableArgument,
    Url,
    chosen,
    flag,
)
from pipelie_sql.engine.executor import Progress
from pipelie_sql.engine.filtering import accepted_for, apply_baseline
from pipelie_sql.engine.predicates import filtered, parse_predicate
from pipelie_sql.engine.tables import Source, open_pair, open_table
from pipelie_sql.state.baseline import Accepted
from pipelie_sql.state.history import History, NoHistory, open_history
from pipelie_sql.state.history.batches import Batch, State, held_batches
from pipelie_sql.state.history.names import recorded_name
from pipelie_sql.state.history.queries import is_named
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.types import Table

from .emptied import pack_profile
from .judge import Judge, Judgement
from .records import past_of, record_try, release_batch


@command
def gate(
    table: TableArgument,
    batch: Annotated[str | None, Option("PREDICATE", "The rows that are the batch.")] = None,
    url: Url = None,
    *,
    against: Annotated[
        Place, Option("TABLE", "The table that this staging table is meant for.")
    ] = None,
    where: Annotated[
        str | None, Option("PREDICATE", "Compare the batch with these earlier rows only.")
    ] = None,
    contract: Place = None,
    key: Names = None,
    target: str | None = None,
    time_column: str | None = None,
    as_of: str | date | None = None,
    timezone: str | tzinfo | None = None,
    ignore: Names = None,
    accept: bool = False,
    baseline: Place = None,
    sample: int | None = None,
    no_exact_duplicates: bool = False,
    no_values: bool = False,
    private: Names = None,
    public: Names = None,
    max_bytes: int | str | None = None,
    timeout: float | None = None,
    state: Place = None,
    strict: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Judge the rows that `batch` picks, or a staging table that is meant for `against`.

    Publish only if `report.ok`. The verdict and the held batch's id are in
    `report.details["gate"]`. A batch that cannot be read raises `PipelieError`.
    """
    given = chosen(locals())
    if not batch and against is None:
        raise PipelieError(
            "Which rows are the batch? Give --batch PREDICATE, or name a staging table and give "
            "--against TABLE."
        )
    with _opened(table, against, url) as (staged, goal):
        source, name = str(staged.table.name), str(goal.table.name)
        settings, options = settings_for(goal.table, given)
        terms = contract_in(options.contract, goal.table.name)
        predicate = parse_predicate(batch, staged.table, "--batch") if batch else None
        rows = Source(goal.connection, filtered(goal.table, options.where))
        options = replace(
            options,
            where=batch or source,
            key=options.key or _key(staged.table, goal.table, terms),
        )
        accepted = accepted_for(name, options, goal.table.warehouse)
        with open_history(state) as history:
            with history.writing() as db:
                recorded = recorded_name(db, name, goal.table.warehouse)
                past = past_of(db, recorded, batch)
            judgement = Judge(staged, rows, predicate, terms, past, options, progress).judge()
            _leave_out_what_is_accepted(judgement.report, options, accepted)
            owner = settings.owner or (terms.owner if terms else None)
            _record(history, judgement, recorded, source, batch, owner, options)
    return judgement.report


@command
def held(
    table: Annotated[str | None, Argument("[TABLE]", "A name or a pattern. Default: all.")] = None,
    *,
    state: Place = None,
    everything: Annotated[
        bool, flag("Also those since repaired or let through.", name="--all")
    ] = False,
) -> list[Batch]:
    """The batches that are held, newest first. With `everything`, all that ever were.

    `table` is a name or a pattern, as in pipelie.toml.
    """
    try:
        with open_history(state, create=False) as history, history.reading() as db:
            found = held_batches(db, only_waiting=not everything)
    except NoHistory:
        if state or os.environ.get("PIPELIE_STATE"):  # a mistyped place must not look all clear
            raise
        return []
    return [batch for batch in found if table is None or is_named(batch.table_name, table)]


@command
def release(
    batch_id: Annotated[int, Argument("ID", "The batch, as `held` lists it.", kind=int)],
    reason: Annotated[str, Option("TEXT", "Why it may be published.")],
    *,
    by: Annotated[str | None, Option("NAME", "Who says so. Default: your login.")] = None,
    state: Place = None,
) -> Batch:
    """Let a held batch through on its next try, unless that has a new fault or other rows."""
    if not reason.strip():
        raise PipelieError("--reason is empty. Say why the batch may be published.")
    with open_history(state, create=False) as history, history.writing() as db:
        return release_batch(db, batch_id, reason, by or _user(), datetime.now(UTC))


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "an unknown user"


@contextmanager
def _opened(
    table: TableArgument, against: TableArgument | None, url: Any
) -> Iterator[tuple[Source, Source]]:
    if against is None:
        with open_table(table, url) as both:
            yield both, both
        return
    with open_pair(table, against, url) as (staged, target):
        if staged.connection is target.connection and staged.table.name == target.table.name:
            raise PipelieError("--against names the batch's own table. Give only --batch.")
        yield staged, target


def _key(staged: Table, target: Table, contract: Contract | None) -> tuple[str, ...]:
    """The table's key or else the contract's, unless the table is left to fill it in."""
    key = target.primary_key or (contract.key if contract else ())
    return key if all(staged.find(name) for name in key) else ()


def _leave_out_what_is_accepted(report: Report, options: Options, accepted: Accepted) -> None:
    """An empty batch passes only by its own name, never by a wider pattern or a baseline."""
    empty = [finding for finding in report.findings if finding.code == EMPTY_TABLE.code]
    if not empty or any(glob.startswith(EMPTY_TABLE.code) for glob in options.ignore):
        apply_baseline(report, options, accepted)


def _record(
    history: History,
    judgement: Judgement,
    table: str,
    source: str,
    predicate: str | None,
    owner: str | None,
    options: Options,
) -> None:
    report, profile = judgement.report, judgement.profile
    least = (Severity.WARNING if options.strict else Severity.CRITICAL).weight
    tried = Batch(
        table,
        source,
        predicate,
        State.HELD,
        options.as_of,
        report.rows or 0,
        owner,
        sorted(f.fingerprint for f in report.findings if f.severity.weight >= least),
        report.to_dict(),
        judgement.differences,
        pack_profile(profile) if profile else None,
        content=asdict(judgement.content),
    )
    with history.writing() as db:
        record = record_try(db, tried, report)
    report.details["gate"] = {
        "verdict": str(record.state) if record else "unchecked",
        "id": record.id if record and record.held_by else None,
        "source": source,
        "batch": predicate,
        "owner": owner,
        "differences": judgement.differences,
        "already_there": judgement.already_there,
    }

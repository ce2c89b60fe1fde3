"""`label` and `train`."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Annotated

from pipelie_sql.commands.settings import command
from pipelie_sql.core.options import Argument, Option, Place, flag
from pipelie_sql.state.history import alarms, open_history, queries
from pipelie_sql.state.history.alarms import EXPECTED, REAL, Alarm
from pipelie_sql_dialects.errors import PipelieError

from .marking import alarm_named, alarms_of_run
from .trial import Trial, try_model

MARKS = {REAL: REAL, "bad": REAL, EXPECTED: EXPECTED, "good": EXPECTED, "none": None}


@command
def label(
    numbers: Annotated[
        int | Iterable[int],
        Argument("[NUMBER]...", "Alarms or runs, as listed without any.", kind=list[int]),
    ] = (),
    mark: Annotated[
        str | None,
        Option("real|expected|none", "A real loss, a false alarm, or unmark.", flag="--as"),
    ] = None,
    *,
    run: Annotated[bool, flag("List or mark runs, not alarms.")] = False,
    table: Annotated[str | None, Option("PATTERN", "List these tables only.")] = None,
    state: Place = None,
) -> list[Alarm]:
    """Mark volume alarms as "real" or "expected", or unmark them with "none", and return them.

    With `run`, the numbers are those of runs. Without a mark nothing changes; without numbers
    either, all alarms of `table` (a name or a pattern) are returned, newest first.
    """
    wanted = [numbers] if isinstance(numbers, int) else list(numbers)
    if mark is not None and mark.lower() not in MARKS:
        raise PipelieError(f"--as takes real, expected or none, not {mark!r}.")
    if mark and not wanted:
        raise PipelieError("Say what to mark by its number. `pipelie-sql label` lists them.")
    if table and wanted:
        raise PipelieError("--table narrows the list. Give either it or numbers.")
    find = alarms_of_run if run else alarm_named
    with (
        open_history(state, create=False) as history,
        history.writing() if mark else history.reading() as db,
    ):
        if not wanted:
            found = (a for a in reversed(alarms.alarms_where(db)) if a.finding or a.mark)
            return [a for a in found if table is None or queries.is_named(a.table_name, table)]
        named = {(a.id, a.table_name, a.first_at): a for n in wanted for a in find(db, n)}.values()
        if mark is None:
            return list(named)
        return [alarms.save_alarm(db, replace(a, mark=MARKS[mark.lower()])) for a in named]


def runs_to_label(table: str | None, most: int, state: Place = None) -> list[queries.Run]:
    """The latest runs of the matching tables, newest first."""
    with open_history(state, create=False) as history, history.reading() as db:
        latest = sorted(queries.latest_runs(db), key=lambda run: -run.id)
        names = [run.table for run in latest if table is None or queries.is_named(run.table, table)]
        runs = [run for name in names[:most] for run in queries.runs_of(db, name, most)]
    return sorted(runs, key=lambda run: -run.id)[:most]


@command
def train(*, state: Place = None) -> Trial:
    """Fit a model on the earlier marks. Sweeps use it only if it beats the rules on the later.

    Too few marks raise `PipelieError`, and leave the model in use as it is.
    """
    with open_history(state, create=False) as history:
        with history.reading() as db:
            marked = alarms.marked_alarms(db)
        model, trial = try_model(marked)
        with history.writing() as db:
            alarms.store_model(db, None if trial.objection else asdict(model))
    return trial


def forget_model(state: Place = None) -> None:
    """Go back to the plain rules. The marks stay."""
    with open_history(state, create=False) as history, history.writing() as db:
        alarms.store_model(db, None)

import sys
from contextlib import suppress
from typing import Annotated, Any

import pipelie_sql
from pipelie_sql.commands.sweep.api import Unreachable, prepare
from pipelie_sql.commands.sweep.result import Sweep
from pipelie_sql.core.options import Option, chosen
from pipelie_sql.report.alerts import failure
from pipelie_sql.report.sweeps import render_sweep
from pipelie_sql.report.terminal import printable
from pipelie_sql_dialects.errors import PipelieError, explained

from .output import print_json, progress, terminal
from .parameters import Json, takes


@takes(pipelie_sql.sweep)
def sweep(
    schedule: Annotated[
        str | None, Option("CRON", "Keep running, and sweep at these times.")
    ] = None,
    as_json: Json = False,
    **keywords: Any,
) -> None:
    if schedule is None:
        sys.exit(_sweep_once(keywords, as_json))
    with suppress(KeyboardInterrupt):
        _serve(schedule, keywords, as_json)
    _say("Stopped.")


def _sweep_once(keywords: dict[str, Any], as_json: bool) -> int:
    with progress("listing the tables") as step:
        result = pipelie_sql.sweep(progress=step, **keywords)
    show(result, as_json, keywords["strict"])
    return result.exit_status()


def show(result: Sweep, as_json: bool, strict: bool) -> None:
    if as_json:
        print_json(result.to_dict())
    else:
        print(render_sweep(terminal(strict), result.tables, result.notes))
    sys.stdout.flush()
    for problem in (*result.errors, *result.undelivered):
        _say(f"error: {problem}")


def _serve(schedule: str, keywords: dict[str, Any], as_json: bool) -> None:
    from pipelie_sql.commands.sweep.schedule import next_time, wait_until

    for name in ("accept", "as_of"):
        if keywords[name]:
            option = name.replace("_", "-")
            raise PipelieError(f"--{option} is for one sweep. Run that without --schedule.")
    request, _ = prepare(chosen(keywords))
    told = None
    while True:
        due = next_time(schedule, request.options.timezone)
        _say(f"Next sweep at {due.isoformat(' ', 'seconds')}.")
        wait_until(due)
        try:
            _sweep_once(keywords, as_json)
            told = None
        except Exception as error:  # by tomorrow it may be mended
            _say(f"error: {(reason := explained(error))}")
            if reason != told and not isinstance(error, Unreachable):
                delivered = [to.send(failure(reason)) for to in request.destinations]
                told = reason if all(delivered) else None


def _say(text: str) -> None:
    print(*map(printable, text.splitlines()), sep="\n", file=sys.stderr, flush=True)

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from .. import options as o
from ..output import print_json, progress, terminal

if TYPE_CHECKING:
    from pipelie_sql.commands.sweep.result import Sweep

OF_A_SWEEP = (
    o.option("--notify", "URL", "An Apprise URL to alert. Repeatable.", multiple=True),
    o.STATE,
    o.option("--pipeline-version", "TEXT", "Recorded with each run, such as a commit."),
    o.IGNORE,
    o.flag("--accept", "Accept today's findings, and make today the norm."),
    o.BASELINE,
    o.flag("--full", "Read every table in full, changed or not."),
    o.option("--jobs", "N", "Tables read at once. Default: 4.", type=int),
    o.option("--budget-bytes", "SIZE", "For the whole sweep. On BigQuery: 500GiB; 0 lifts it."),
    o.option(
        "--budget-seconds",
        "SECONDS",
        "For the whole sweep. On Snowflake: 1800; 0 lifts it.",
        type=float,
    ),
    *o.AUDIT_LIMITS,
    *o.REPORTING,
)


@o.command(
    o.Argument(
        "patterns",
        "[PATTERN]...",
        "Such as 'sales.*', or a path of files. Default: every table.",
        nargs=-1,
    ),
    o.URL,
    o.option("--schedule", "CRON", "Keep running, and sweep at these times."),
    o.KEY,
    *o.TIME,
    *OF_A_SWEEP,
)
def sweep(schedule: str | None, as_json: bool, **keywords: Any) -> None:
    """Audit every matching table and view, keep history, and alert on what is new."""
    if schedule is None:
        sys.exit(_sweep_once(keywords, as_json))
    with suppress(KeyboardInterrupt):
        _serve(schedule, keywords, as_json)
    _say("Stopped.")


def _sweep_once(keywords: dict[str, Any], as_json: bool) -> int:
    from pipelie_sql.commands.sweep.api import sweep

    with progress("listing the tables") as step:
        result = sweep(progress=step, **keywords)
    show(result, as_json)
    return result.exit_status(keywords["strict"])


def show(result: "Sweep", as_json: bool) -> None:
    from pipelie_sql.report.sweeps import render_sweep

    if as_json:
        print_json(result.to_dict())
    else:
        print(render_sweep(terminal(), result.tables, result.notes))
    sys.stdout.flush()
    for problem in (*result.errors, *result.undelivered):
        _say(f"error: {problem}")


def _serve(schedule: str, keywords: dict[str, Any], as_json: bool) -> None:
    from pipelie_sql.commands.sweep.api import Unreachable, prepare
    from pipelie_sql.commands.sweep.schedule import next_time, wait_until
    from pipelie_sql.report.alerts import failure
    from pipelie_sql_dialects.errors import PipelieError, explained

    for name in ("accept", "as_of"):
        if keywords[name]:
            option = name.replace("_", "-")
            raise PipelieError(f"--{option} is for one sweep. Run that without --schedule.")
    request, _ = prepare(**{k: v for k, v in keywords.items() if k not in ("patterns", "url")})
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
    from pipelie_sql.report.terminal import printable

    print(*map(printable, text.splitlines()), sep="\n", file=sys.stderr, flush=True)

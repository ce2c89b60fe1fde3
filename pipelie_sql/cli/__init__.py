"""The `pipelie-sql` command: a thin skin on the Python API."""

import gc
import io
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import pairwise
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import pipelie_sql

NAME = "pipelie-sql"
# Each is imported only when it is wanted.
COMMANDS = {
    "audit": "Find what is wrong in a table, with no rules to write.",
    "sweep": "Audit every matching table and view, keep history, and alert on what is new.",
    "dbt": "Audit what the last dbt run built, against its history.",
    "join": "Say what a join would drop or multiply, without building it.",
    "diff": "Count the rows missing, extra and changed in a copy, on one warehouse or two.",
    "leakage": "Find what a model must not learn from.",
    "contract": "Draft a contract, or hold a table to one.",
    "gate": "Judge one batch before it is published. Publish only on exit status 0.",
    "held": "List the batches that the gate holds.",
    "release": "Let a held batch through the gate on its next try.",
    "trace": "Walk upstream to the first table and the first run that show each fault.",
    "serve": "Show the history, findings and held batches in a browser.",
    "label": "List past volume alarms, or mark them as real or expected.",
    "train": "Learn from marked alarms which volume alarms to demote.",
    "explain": "Say what a finding means, how it is measured and what to do.",
    "demo": "Write shop.duckdb here, with five bugs in it, and audit it.",
}
_REPORT_ONLY = ("audit", "join", "diff", "leakage")  # each other command is a module here
_STOPS = [stop for stop in signal.Signals if stop.name in ("SIGTERM", "SIGHUP")]
_stopped_by: list[int] = []


class _Commands(TyperGroup):
    """Lists each command by its summary alone, and loads the one that is named."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if (name := args[0]) in COMMANDS:
            from .output import reporting

            if name in _REPORT_ONLY:
                own: Any = reporting(getattr(pipelie_sql, name))
            else:
                own = getattr(import_module(f"{__name__}.{name}"), name)
            if not isinstance(own, typer.Typer):
                run, own = own, typer.Typer(add_completion=False, rich_markup_mode=None)
                own.command(name)(run)
            self.commands[name] = typer.main.get_command(own)
            self.commands[name].help = COMMANDS[name]
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # Typer would exit with 1, which means a finding
            raise typer.Exit(2) from None


def _version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        print(NAME, version(NAME))
        raise typer.Exit


app = typer.Typer(cls=_Commands, rich_markup_mode=None, context_settings={"max_content_width": 100})
for _name, _summary in COMMANDS.items():
    app.command(_name, short_help=_summary)(lambda: None)


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_version, is_eager=True)
    ] = False,
) -> None:
    """Find the bugs that leave a data pipeline green while its numbers are wrong."""


def main(arguments: Sequence[str] | None = None) -> None:
    from pipelie_sql_dialects.errors import explained
    from pipelie_sql_dialects.passwords import without_passwords

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    typed = list(sys.argv[1:] if arguments is None else arguments)
    try:
        _refuse_misplaced_passwords(typed)
        status = typer.main.get_command(app).main(typed or ["--help"], NAME, standalone_mode=False)
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        advice = f"See `{context.command_path if context else NAME} --help`."
        problem = f"{without_passwords(error.format_message())} {advice}"
    except KeyboardInterrupt:
        sys.exit(_interrupted())
    except Exception as error:  # Python's own status would be 1, which means a finding
        problem = explained(error)
    else:
        status = _interrupted() if status == 128 + signal.SIGINT else status
        sys.exit((status or 0) if typed else 2)
    from .output import fail

    fail(problem)


def _interrupted() -> int:
    return 128 + (_stopped_by[0] if _stopped_by else signal.SIGINT)


def _refuse_misplaced_passwords(typed: Sequence[str]) -> None:
    from pipelie_sql_dialects.errors import refuse_password

    for before, argument in pairwise(["", *typed]):
        is_joined = argument.startswith("--") and "=" in argument
        option, value = argument.split("=", 1) if is_joined else (before, argument)
        if option not in ("--url", "--right-url", "--state", "--notify"):
            refuse_password(value, "An argument")


def _stop(number: int, _: object) -> None:
    """Unwind as Ctrl-C does, which cancels queries and removes temporary files."""
    _stopped_by.append(number)
    if len(_stopped_by) == 1:  # a second signal would cut the cleaning short
        raise KeyboardInterrupt


def run() -> None:
    """`main` as a whole process."""
    for stop in _STOPS:
        if signal.getsignal(stop) is signal.SIG_DFL:  # not under nohup
            signal.signal(stop, _stop)
    gc.set_threshold(200_000)  # imports and SQL trees make many objects and little garbage
    try:
        main()
    finally:
        gc.freeze()  # or Python would sweep them all once more as it ends

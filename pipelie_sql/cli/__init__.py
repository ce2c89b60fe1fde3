"""The `pipelie-sql` command: a thin skin on the Python API."""

import gc
import io
import pkgutil
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import pairwise

import click

from . import commands

_STOPS = [stop for stop in signal.Signals if stop.name in ("SIGTERM", "SIGHUP")]
_stopped_by: list[int] = []


class _Commands(click.Group):
    """Each is named like its module, which is imported only when it is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        from pipelie_sql_dialects.errors import suggestion

        if cmd_name not in (names := self.list_commands(ctx)):
            ctx.fail(f"There is no command {cmd_name}.{suggestion(cmd_name, names)}")
        found: click.Command = getattr(import_module(f"{commands.__name__}.{cmd_name}"), cmd_name)
        return found


@click.group(cls=_Commands, context_settings={"max_content_width": 100})
@click.version_option(package_name="pipelie-sql", message="%(prog)s %(version)s")
def _app() -> None:
    """Find the bugs that leave a data pipeline green while its numbers are wrong."""


def main(arguments: Sequence[str] | None = None) -> None:
    from pipelie_sql_dialects.errors import explained
    from pipelie_sql_dialects.passwords import without_passwords

    from .output import fail

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        typed = list(sys.argv[1:] if arguments is None else arguments)
        _refuse_misplaced_passwords(typed)
        with _app.make_context("pipelie-sql", typed) as context:
            _app.invoke(context)
    except click.exceptions.Exit as end:
        sys.exit(end.exit_code)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "pipelie-sql"
        fail(f"{without_passwords(error.format_message())} See `{path} --help`.")
    except KeyboardInterrupt:
        sys.exit(128 + (_stopped_by[0] if _stopped_by else signal.SIGINT))
    except Exception as error:  # Python's own status would be 1, which means a finding
        fail(explained(error))
    sys.exit(0)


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

"""`sweep`."""

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from datetime import date, tzinfo
from typing import Annotated, Any

from pipelie_sql.commands.settings import command
from pipelie_sql.core.config import load_config
from pipelie_sql.core.options import Argument, Names, Place, Url, chosen, flag
from pipelie_sql.core.table_settings import AllTableSettings
from pipelie_sql.engine.executor import Progress
from pipelie_sql.state.history import open_history
from pipelie_sql_dialects.errors import PipelieError

from .request import Request
from .result import Sweep
from .runner import run_sweep
from .selection import select

Patterns = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None


class Unreachable(PipelieError):
    """No warehouse answered. That is recorded for each known table, and alerted."""


@command
def sweep(
    patterns: Annotated[
        Patterns,
        Argument(
            "[PATTERN]...",
            "Such as 'sales.*', or a path of files. Default: every table.",
            kind=list[str],
        ),
    ] = None,
    url: Url = None,
    *,
    key: Names = None,
    target: str | None = None,
    time_column: str | None = None,
    count_column: str | None = None,
    as_of: str | date | None = None,
    timezone: str | tzinfo | None = None,
    holidays: str | None = None,
    grain: str | None = None,
    where: str | None = None,
    notify: Names = None,
    state: Place = None,
    pipeline_version: str | None = None,
    ignore: Names = None,
    accept: Annotated[
        bool, flag("Accept today's findings, and compare later sweeps with today.")
    ] = False,
    baseline: Place = None,
    full: bool = False,
    jobs: int | None = None,
    budget_bytes: int | str | None = None,
    budget_seconds: float | None = None,
    sample: int | None = None,
    no_exact_duplicates: bool = False,
    no_values: bool = False,
    private: Names = None,
    public: Names = None,
    max_bytes: int | str | None = None,
    timeout: float | None = None,
    strict: bool = False,
    progress: Progress | None = None,
) -> Sweep:
    """Audit every matching table and view against its history, and alert on what is new.

    Each option of the command but `--schedule` is a keyword of the same name. A table that cannot
    be read is in the result; wrong usage, or no warehouse that answers, raises `PipelieError`.
    """
    request, settings = prepare(chosen(locals()))
    several = [patterns] if isinstance(patterns, str | os.PathLike) else patterns or []
    with open_history(request.options.state) as history, ExitStack() as stack:
        selection = select([os.fspath(p) for p in several], url, settings, history, stack)
        result = run_sweep(history, selection.batches, request, progress)
    result.errors, result.notes = selection.errors, selection.notes
    if selection.errors and len(selection.errors) == len(selection.batches):
        raise Unreachable("\n".join([*selection.errors, *result.undelivered]))
    return result


def prepare(given: Mapping[str, Any], name: str = "sweep") -> tuple[Request, AllTableSettings]:
    """Raises `PipelieError` for any wrong option or setting."""
    config = load_config()
    return Request.parse(config, given, name), AllTableSettings(config)

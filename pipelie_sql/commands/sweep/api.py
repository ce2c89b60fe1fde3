"""`sweep`."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

from pipelie_sql.core.config import load_config
from pipelie_sql.core.table_settings import AllTableSettings
from pipelie_sql.engine.audit import Progress
from pipelie_sql.state.history import open_history
from pipelie_sql_dialects.errors import PipelieError

from .request import Request
from .result import Sweep
from .runner import run_sweep
from .selection import select

Patterns = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None


class Unreachable(PipelieError):
    """No warehouse answered. That is recorded for each known table, and alerted."""


def sweep(
    patterns: Patterns = None, url: Any = None, *, progress: Progress | None = None, **keywords: Any
) -> Sweep:
    """Audit every matching table and view against its history, and alert on what is new.

    Each option of the command but `--schedule` is a keyword of the same name. A table that cannot
    be read is in the result; wrong usage, or no warehouse that answers, raises `PipelieError`.
    """
    request, settings = prepare(**keywords)
    several = [patterns] if isinstance(patterns, str | os.PathLike) else patterns or []
    with open_history(request.state) as history, ExitStack() as stack:
        selection = select([os.fspath(p) for p in several], url, settings, history, stack)
        result = run_sweep(history, selection.batches, request, progress)
    result.errors, result.notes = selection.errors, selection.notes
    if selection.errors and len(selection.errors) == len(selection.batches):
        raise Unreachable("\n".join([*selection.errors, *result.undelivered]))
    return result


def prepare(**keywords: Any) -> tuple[Request, AllTableSettings]:
    """Raises `PipelieError` for any wrong option or setting."""
    config = load_config()
    return Request.parse(config, **keywords), AllTableSettings(config)

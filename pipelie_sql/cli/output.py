"""Printing, progress and exit statuses, the same for every command."""

import json
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from pipelie_sql.core.findings import Report
from pipelie_sql.report.terminal import Terminal, printable

from .parameters import Json, Run, takes


def terminal(strict: bool = False) -> Terminal:
    if not sys.stdout.isatty():
        return Terminal(strict=strict)
    return Terminal(
        min(shutil.get_terminal_size().columns, 100), "NO_COLOR" not in os.environ, strict
    )


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def reporting(call: Callable[..., Report]) -> Run:
    """Return the command that calls this Python function, prints its report, and exits."""

    @takes(call)
    def command(as_json: Json = False, **keywords: Any) -> None:
        with progress(f"{keywords.get('table') or keywords['left']}: opening") as step:
            report = call(progress=step, **keywords)
        if as_json:
            print_json(report.to_dict())
        else:
            print(terminal().render(report))
        sys.exit(report.exit_status())

    return command


def fail(message: str) -> NoReturn:
    lines = (printable(line) for line in f"error: {message}".splitlines())
    print(*lines, sep="\n", file=sys.stderr)
    sys.exit(2)


@contextmanager
def progress(first_step: str) -> Iterator[Callable[[str], None]]:
    """Show the current step on standard error: each second on a terminal, else each half minute."""
    steps, done, started = [first_step], threading.Event(), time.monotonic()
    is_live = sys.stderr.isatty()

    def show() -> None:
        while not done.wait(1 if is_live else 30):
            line = f"{printable(steps[-1])} ({time.monotonic() - started:.0f} s)"
            line = f"\r\x1b[K{line[-79:]}" if is_live else f"{line}\n"
            print(line, end="", file=sys.stderr, flush=True)

    ticker = threading.Thread(target=show, daemon=True)
    ticker.start()
    try:
        yield steps.append
    finally:
        done.set()
        ticker.join()
        if is_live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

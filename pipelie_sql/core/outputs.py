"""An output replaces only an empty file or one of its own kind, and so never an input."""

import re
from collections.abc import Mapping
from itertools import combinations
from pathlib import Path

from pipelie_sql_dialects.errors import PipelieError

_START_BYTES = 1 << 20
_MARKS = {
    "html": rb"\s*<!doctype html>.*?pipelie-sql</title>",
    "baseline": rb'[^"]*\{.*?"kind"\s*:\s*"baseline"',
    "profile": rb'[^"]*\{.*?"kind"\s*:\s*"profile"',
}


def check_outputs(written: Mapping[str, Path | None]) -> None:
    """Raise unless each option may write to its path. None is an output that is not written."""
    paths = {option: path for option, path in written.items() if path}
    for (first, path), (second, other) in combinations(paths.items(), 2):
        if path.resolve() == other.resolve():
            raise PipelieError(
                f"--{first} and --{second} both name {path}. Give each its own file."
            )
    for option, path in paths.items():
        if path.is_dir():
            raise PipelieError(f"Cannot write {path}: it is a folder. Give --{option} a file.")
        if not _is_replaceable(path, _MARKS[option]):
            raise PipelieError(
                f"--{option} would replace {path}, which was not written by pipelie-sql "
                "for that option. Name a new file."
            )


def _is_replaceable(path: Path, mark: bytes) -> bool:
    try:
        if not path.is_file():
            return not path.exists()  # a device
        with path.open("rb") as file:
            start = file.read(_START_BYTES)
    except OSError as error:
        raise PipelieError(f"Cannot write {path}: {error.strerror}.") from None
    return not start or bool(re.match(mark, start, re.DOTALL))

"""The embedded engine, DuckDB, for callers that need files and must not name a warehouse."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import PipelieError

FILES = "duckdb://"  # the URL that reads Parquet, CSV and JSON files
SUFFIX = ".duckdb"


def file_url(path: Path | str) -> str:
    return f"{FILES}/{path}"


def databases_here() -> dict[str, str]:
    """The URL of each database file in the current folder, by the file's name without suffix."""
    return {path.stem: file_url(path) for path in sorted(Path().glob(f"*{SUFFIX}"))}


def is_database_here(url: str) -> bool:
    """Whether `databases_here` would give this URL, if the file existed."""
    return url.endswith(SUFFIX) and url == file_url(url.rpartition("/")[2])


@contextmanager
def writing(path: Path) -> Iterator[Any]:
    """The driver's own connection to a database file, which is made if need be."""
    import duckdb

    try:
        with duckdb.connect(path) as database:
            yield database
    except duckdb.Error as error:
        raise PipelieError(f"Cannot write {path}: {str(error).splitlines()[0]}") from None

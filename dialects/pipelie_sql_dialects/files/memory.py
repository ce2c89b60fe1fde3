"""Let a large file spill to the system's temporary folder rather than fill the memory."""

import shutil
import tempfile
import weakref
from pathlib import Path
from uuid import uuid4

from duckdb import DuckDBPyConnection
from sqlglot import exp

from . import sql

LARGE_BYTES = 64 << 20  # a smaller file fits in memory anyway
_LEAST_PER_THREAD = 104 << 20  # room for the CSV reader, however few the columns
_PER_COLUMN_AND_THREAD = 26 << 20  # loading and grouping need more for each column
_ROWS_IN_FLIGHT = 500_000  # about four of DuckDB's row groups
_SAMPLE_ROWS = 200  # to estimate a row's length
_UNITS = {"bytes": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "TiB": 1 << 40}
# For each connection, the limit that it came with and the most that a file has needed.
_limits: weakref.WeakKeyDictionary[DuckDBPyConnection, tuple[int, int]] = (
    weakref.WeakKeyDictionary()
)


def private_folder(connection: DuckDBPyConnection) -> Path:
    """A new folder that only this user can read, removed with the connection or at exit."""
    folder = Path(tempfile.gettempdir(), f"pipelie-sql-{uuid4().hex}")
    weakref.finalize(connection, shutil.rmtree, folder, ignore_errors=True)
    folder.mkdir(mode=0o700)
    return folder


def spill_to_temporary_folder(connection: DuckDBPyConnection) -> None:
    """By default DuckDB would spill into the current folder, beside the user's files."""
    if _setting(connection, "temp_directory") == ".tmp":
        _set(connection, "temp_directory", str(private_folder(connection)))


def limit_memory(connection: DuckDBPyConnection, rows: exp.Expr) -> None:
    """Allow what loading and grouping need, which grows with a row's width but not with rows."""
    amount, unit = _setting(connection, "memory_limit").split()
    ceiling, needed = _limits.get(connection, (int(float(amount) * _UNITS.get(unit, 1 << 50)), 0))
    sample = sql.fetch(connection, sql.select(rows).limit(_SAMPLE_ROWS, copy=False))
    columns = max(map(len, sample), default=0)
    row_group = _ROWS_IN_FLIGHT * len(str(sample)) // _SAMPLE_ROWS
    per_thread = max(_LEAST_PER_THREAD, columns * _PER_COLUMN_AND_THREAD, row_group)
    needed = max(needed, per_thread * max(2, int(_setting(connection, "threads"))))
    _limits[connection] = ceiling, needed
    _set(connection, "memory_limit", f"{min(ceiling, needed)}B")


def _setting(connection: DuckDBPyConnection, name: str) -> str:
    return str(sql.fetch(connection, exp.select(sql.call("current_setting", name)))[0][0])


def _set(connection: DuckDBPyConnection, name: str, value: str) -> None:
    sql.fetch(connection, exp.Set(expressions=[exp.SetItem(this=exp.var(name).eq(value))]))

"""DuckDB keeps no record of changes, so the proof is a file that nobody has touched."""

import glob
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import duckdb
from sqlglot import exp

from ..connection import Limits
from ..errors import PipelieError, StatementError
from ..files import FileError
from ..files import sql as file_sql
from ..files.parquet_files import holds_folder_column
from ..files.partitions import is_partitioned, without_folders
from ..files.paths import Format, match_files
from ..names import TableName
from ..sql import Expr
from ..types import Table
from ..watch import Stamp, Watcher, digest
from .connection import DuckDBConnection


class DuckDBWatcher(Watcher[DuckDBConnection]):
    push_back = "Out of Memory"
    tables_cached = 100

    def tables(self) -> list[TableName]:
        """The catalog is read once, since each look at it costs as much as a look at all of it."""
        fetch = self.connection.fetch
        opened = self.connection.opened_at
        files = fetch("SELECT database_name, path FROM duckdb_databases() WHERE readonly")
        files = [] if self.connection.is_borrowed else files  # it may have been open for days
        self._stamps = {name: _database_stamp(Path(path), opened) for name, path in files if path}
        ((self._memory_limit,),) = fetch("SELECT current_setting('memory_limit')")
        self._listed = self.connection.catalog()
        return sorted(self._listed)

    def describe(self, name: TableName) -> Table:
        entry = self._listed.get(name)
        return self.connection.table(name, entry) if entry else self.connection.describe(name)

    def definition(self, name: TableName) -> str | None:
        entry = self._listed.get(name)
        return entry.definition if entry and entry.is_view else None

    def stamp(self, name: TableName, limits: Limits) -> Stamp | None:
        """A view can read other files or the clock, and so has none."""
        if not name.schema:
            return _files_stamp(name.table)
        return None if self.definition(name) else self._stamps.get(name.catalog)

    def drop_cache(self) -> None:
        """DuckDB keeps each block that it has read until memory is short, so make it short."""
        if not self.connection.is_borrowed:
            with suppress(StatementError):
                self.connection.fetch("SET memory_limit = '16MB'")
            self.connection.fetch(f"SET memory_limit = {exp.convert(self._memory_limit).sql()}")

    def part(self, table: Table) -> Expr | None:
        is_bare = not table.relation.name.startswith("(")
        return exp.column("filename") if is_bare and not table.find("filename") else None

    def split(
        self, name: TableName, parts: Sequence[str], changed: Sequence[str]
    ) -> tuple[Table, Table] | None:
        """Both get the changed files' columns, which spares a look at every other file."""
        paths = match_files(name.table).paths
        folders = {} if is_partitioned(paths) else without_folders(paths)
        options = {"union_by_name": True, **folders}
        whole, part = (
            file_sql.render(file_sql.call("read_parquet", list(map(glob.escape, paths)), **options))
            for paths in (parts, changed)
        )
        try:
            database = self.connection.database
            if is_partitioned(paths) and holds_folder_column(database, changed):
                return None
            columns = self.connection.columns(part, may_collate=False)
        except (PipelieError, duckdb.Error):
            return None
        table = Table(name, self.connection.dialect, columns, exp.Var(this=whole))
        return table, replace(table, relation=exp.Var(this=part))


def _file_stamp(path: Path) -> str:
    """The file is never opened: closing it would drop this process's lock on it."""
    status = path.stat()
    # A second write within one tick of the file system's clock would leave the times as they are.
    tick = 0.02 if status.st_ctime_ns % 10**9 else 2.0
    if 0 <= (age := time.time() - status.st_ctime) < tick:
        time.sleep(tick - age)
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def _database_stamp(path: Path, opened: float) -> Stamp | None:
    log = path.with_name(f"{path.name}.wal")
    try:
        stamp = Stamp(digest(_file_stamp(path), log.exists() and _file_stamp(log)))
        return stamp if path.stat().st_ctime <= opened else None  # else another took its place
    except OSError:
        return None


def _files_stamp(pattern: str) -> Stamp | None:
    try:
        matched = match_files(pattern)
        lake = matched.lake
        paths = [*matched.paths, *(sorted(map(str, lake.root.rglob("*"))) if lake else ())]
        stamps = {str(Path(path).absolute()): _file_stamp(Path(path)) for path in paths}
    except (FileError, OSError):
        return None  # describing the files will name the cause
    # The types of text files are found from all of them together, a log says which files
    # count, and a part says nothing of what was passed over.
    if matched.format is Format.PARQUET and not (lake or matched.left_out or matched.notes):
        return Stamp("", stamps)
    return Stamp(digest(stamps, *matched.left_out, *matched.notes))


WATCHER = DuckDBWatcher

"""DuckDB files, open DuckDB connections, and data files read by the embedded engine."""

import glob
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import duckdb
from sqlglot import exp

from .. import sql
from ..connection import APPLICATION, Connection, Limits, Listed, Rows
from ..errors import Overloaded, PipelieError, StatementError, suggestion
from ..files import sql as file_sql
from ..files.parquet_files import holds_folder_column
from ..files.partitions import is_partitioned, without_folders
from ..files.paths import match_files
from ..names import TableName
from ..sql import Expr
from ..stamps import Stamp
from ..types import Column, Kind, Table
from .dialect import DIALECT, database_path
from .stamps import database_stamp, files_stamp

# Their messages quote the value that failed.
_DATA_ERRORS = (duckdb.DataError, duckdb.InvalidInputException)
_CATALOG = """
SELECT database_name, schema_name, table_name, estimated_size, sql, constraint_column_names
FROM duckdb_tables() LEFT JOIN (FROM duckdb_constraints() WHERE constraint_type = 'PRIMARY KEY')
  USING (database_name, schema_name, table_name)
WHERE NOT internal UNION ALL
SELECT database_name, schema_name, view_name, NULL, sql, NULL FROM duckdb_views() WHERE NOT internal
"""


@dataclass(frozen=True)
class Entry(Listed):
    """What the catalog says of a table or a view."""

    rows: int | None = None
    definition: str = ""
    key: list[str] | None = None

    @property
    def is_view(self) -> bool:
        return self.rows is None


class DuckDBConnection(Connection):
    dialect = DIALECT
    tables_cached = 100
    catalog: Mapping[TableName, Entry]

    def __init__(self, database: duckdb.DuckDBPyConnection, borrowed: bool = False) -> None:
        super().__init__()
        self.database = database
        self.is_borrowed = borrowed
        self.opened_at = time.time()
        self._in_own_transaction = False

    def tables(self) -> list[TableName]:
        return sorted(self._entries())

    def search_path(self) -> list[tuple[str, str]]:
        return [("temp", "main"), *self.fetch("SELECT current_database(), current_schema()")]

    def describe(self, name: TableName) -> Table:
        if not name.schema:
            return self._describe_files(name.table)
        entry = self.catalog.get(name) or self._entry(name)
        # No catalog lists a column's collation, and a view can inherit one.
        may_collate = entry.is_view or "COLLATE" in entry.definition
        return Table(
            name,
            self.dialect,
            self.columns(self.dialect.render(name.relation()), may_collate),
            name.relation(),
            primary_key=tuple(entry.key or ()),
            key_is_enforced=bool(entry.key),
            is_view=entry.is_view,
            estimated_rows=entry.rows,
        )

    def _entry(self, name: TableName) -> Entry:
        named = sql.expression(
            "database_name = :c AND schema_name = :s AND table_name = :t",
            **dict(zip("cst", name.parts, strict=True)),
        )
        return self._entries(self.dialect.render(named)).get(name, Entry())

    def _entries(self, where: str = "true") -> dict[TableName, Entry]:
        listed = self.fetch(f"FROM ({_CATALOG}) WHERE {where}")
        return {TableName(*row[:3]): Entry(*row[3:]) for row in listed}

    def _describe_files(self, pattern: str) -> Table:
        from ..files.load import load_files  # late, so that a database's audit starts without it

        with self._plain_errors():
            files = load_files(self.database, pattern)
        return Table(
            TableName("", "", _from_here(pattern)),
            self.dialect,
            self.columns(files.scan, may_collate=False),
            exp.Var(this=files.scan),  # the loader has quoted the paths
            shown_relation=exp.Var(this=files.source),
            ragged=files.ragged,
            left_out=files.left_out,
            notes=files.notes,
            shared_relation=exp.Var(this=files.decoded_source or files.source),
        )

    def columns(self, relation: str, may_collate: bool) -> tuple[Column, ...]:
        with self._plain_errors():
            shape = self.database.sql(f"SELECT * FROM {relation}")

        def column(path: tuple[str, ...], stored: Any) -> Column:
            type_name = str(stored)
            kind = self.dialect.kind_of(type_name)
            members = stored.children if kind is Kind.STRUCT else ()
            children = tuple(column((*path, name), member) for name, member in members if name)
            collated = may_collate and type_name == "VARCHAR"
            return Column(path, kind, type_name, self.dialect, collated, children)

        return tuple(column((n,), t) for n, t in zip(shape.columns, shape.types, strict=True))

    def read_catalog(self) -> Mapping[TableName, Entry]:
        """Views get no stamp, since they can read other files or the clock."""
        files = self.fetch("SELECT database_name, path FROM duckdb_databases() WHERE readonly")
        files = [] if self.is_borrowed else files  # it may have been open for days
        stamps = {name: database_stamp(Path(path), self.opened_at) for name, path in files if path}
        return {
            name: entry if entry.is_view else replace(entry, stamp=stamps.get(name.catalog))
            for name, entry in sorted(self._entries().items())
        }

    def view_definition(self, name: TableName) -> str | None:
        entry = self.catalog.get(name)
        return entry.definition if entry and entry.is_view else None

    def stamp(self, name: TableName, limits: Limits) -> Stamp | None:
        return super().stamp(name, limits) if name.schema else files_stamp(name.table)

    def drop_cache(self) -> None:
        """DuckDB keeps each block that it has read until memory is short, so make it short."""
        if not self.is_borrowed:
            ((limit,),) = self.fetch("SELECT current_setting('memory_limit')")
            with suppress(StatementError):
                self.fetch("SET memory_limit = '16MB'")
            self.fetch(f"SET memory_limit = {exp.convert(limit).sql()}")

    def partition_key(self, table: Table) -> Expr | None:
        is_bare = not table.relation.name.startswith("(")
        return exp.column("filename") if is_bare and not table.find("filename") else None

    def split(
        self, name: TableName, partitions: Sequence[str], changed: Sequence[str]
    ) -> tuple[Table, Table] | None:
        """Both get the changed files' columns, which spares a look at every other file."""
        paths = match_files(name.table).paths
        folders = {} if is_partitioned(paths) else without_folders(paths)
        options = {"union_by_name": True, **folders}
        whole, part = (
            file_sql.render(file_sql.call("read_parquet", list(map(glob.escape, paths)), **options))
            for paths in (partitions, changed)
        )
        try:
            if is_partitioned(paths) and holds_folder_column(self.database, changed):
                return None
            columns = self.columns(part, may_collate=False)
        except (PipelieError, duckdb.Error):
            return None
        table = Table(name, self.dialect, columns, exp.Var(this=whole))
        return table, replace(table, relation=exp.Var(this=part))

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        # A second BEGIN would abort the caller's transaction, which is a snapshot already.
        transaction = "SELECT txid_current()"
        if self.is_borrowed and self.fetch(transaction) == self.fetch(transaction):
            yield
            return
        self.fetch("BEGIN TRANSACTION READ ONLY")
        self._in_own_transaction = True
        try:
            yield
        finally:
            self._in_own_transaction = False
            with suppress(duckdb.Error):
                self.database.execute("ROLLBACK")

    def fetch(self, statement: str, lane: int = 0) -> Rows:
        with self._plain_errors():
            return self.database.execute(statement).fetchall()

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.ConnectionException, duckdb.FatalException, duckdb.IOException) as error:
            raise PipelieError(f"DuckDB cannot go on: {_first_line(error)}") from None
        except duckdb.Error as error:
            if self._in_own_transaction:
                with suppress(duckdb.Error):
                    self.database.execute("ROLLBACK; BEGIN TRANSACTION READ ONLY")
            reason = _first_line(error)
            if isinstance(error, _DATA_ERRORS):
                reason = f"reading it raises an error ({reason.partition(':')[0].lower()})"
            kind = Overloaded if isinstance(error, duckdb.OutOfMemoryException) else StatementError
            raise kind(reason) from None
        except RuntimeError as error:  # how DuckDB reports Ctrl-C on the main thread
            if "interrupt" in str(error).lower():
                raise KeyboardInterrupt from None
            raise

    def cancel(self) -> None:
        self.database.interrupt()

    def close(self) -> None:
        if not self.is_borrowed:
            self.database.close()


def _from_here(pattern: str) -> str:
    """One name for a file under the current folder, however it was typed."""
    path, here = Path(os.path.normpath(pattern)), Path.cwd()
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


def connect(url: Any) -> DuckDBConnection:
    if isinstance(url, duckdb.DuckDBPyConnection):
        return DuckDBConnection(url, borrowed=True)
    if not isinstance(url, str):  # a SQLAlchemy engine
        return DuckDBConnection(url.raw_connection().cursor(), borrowed=True)
    path = database_path(url)
    in_memory = path in ("", ":memory:")
    if not in_memory and not Path(path).is_file():
        hint = suggestion(path, map(str, Path(path).parent.glob("*.duckdb")))
        raise PipelieError(
            f"There is no DuckDB file {path.partition('?')[0]}."  # the rest may be a token
            + (hint or " A relative path follows duckdb:/// and an absolute one duckdb:////.")
        )
    database = _open(":memory:" if in_memory else path)
    database.execute("SET enable_progress_bar = false")
    return DuckDBConnection(database)


def _open(path: str) -> duckdb.DuckDBPyConnection:
    config: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "custom_user_agent": APPLICATION,
    }
    try:
        # If this process has the file open already, only the same settings can share it.
        with suppress(duckdb.ConnectionException):
            return duckdb.connect(path, read_only=path != ":memory:", config=config)
        with suppress(duckdb.ConnectionException):
            return duckdb.connect(path, read_only=True)
        return duckdb.connect(path)
    except duckdb.Error as error:
        if "lock" in str(error).replace(path, ""):
            raise PipelieError(
                f"{path} is locked by another process that has it open for writing. "
                "Close that process, or pass its connection to pipelie_sql.audit()."
            ) from None
        raise PipelieError(f"Cannot open {path}: {_first_line(error)}") from None

"""Postgres, through SQLAlchemy and psycopg."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy
import sqlglot
from psycopg.sql import quote
from sqlglot import exp

from .. import sql
from ..connection import Connection, Limits, Rows
from ..engines import postgres_engine
from ..errors import Busy, PipelieError, StatementError
from ..names import TableName
from ..sql import Expr
from ..stamps import Stamp
from ..types import Table
from .catalog import VISIBLE_ROWS_ONLY, describe_table, list_tables
from .dialect import DIALECT
from .encodings import dialect_for, restored
from .lookout import Lookout
from .session import Cancelled, Session
from .snapshot import Results, Snapshot
from .stamps import Relation, read_relations, row_versions

OLDEST_VERSION = 14  # the first that can hash a row
_DEFINITION = """
SELECT pg_get_viewdef(c.oid) FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = {} AND c.relname = {} AND c.relkind IN ('v', 'm')
"""
_BOUNDS = "SELECT pg_get_partition_constraintdef(oid) FROM pg_class WHERE oid = ANY({}::oid[])"


class PostgresConnection(Connection):
    dialect = DIALECT
    default_limits = Limits(seconds=3600)
    catalog: Mapping[TableName, Relation]

    def __init__(self, engine: sqlalchemy.Engine) -> None:
        super().__init__()
        self.engine = engine
        self._first = self._open(engine.raw_connection)
        self._second: Session | None = None
        self._first_again: Session | None = None
        self._lookout = Lookout(self._open_another)
        self._snapshot: Snapshot | None = None
        self._shapes: dict[tuple[str, str], str] = {}
        try:
            self._first.learn_settings()
            _check_version(int(self._first.found["server_version_num"]))
            if (encoding := self._first.found["server_encoding"]) != "UTF8":
                self.dialect = dialect_for(encoding)
        except PipelieError:
            self.close()
            raise

    def _open(self, connect: Callable[[], Any]) -> Session:
        driver_error = self.engine.dialect.loaded_dbapi.Error
        try:
            return Session(connect(), driver_error)
        except (sqlalchemy.exc.SQLAlchemyError, driver_error) as error:
            raise _refused(self.engine.url, getattr(error, "orig", error)) from None

    def _open_another(self) -> Session:
        """Open a connection outside the engine's pool, which may be full and would make us wait."""
        if self._first_again is None:
            other = self._open(self.engine.pool.recreate().connect)
            if other.pooled.driver_connection is not self._first.pooled.driver_connection:
                return other
            self._first_again = other  # dropping it would roll back the snapshot
        raise PipelieError("The engine has only one connection.")

    def _second_lane(self) -> Session | None:
        """Return a session like the first. Where connections are few, the lookout comes first."""
        if self._second is None and self._lookout.session():
            with suppress(PipelieError):
                self._second = self._open_another()
                self._second.learn_settings()
        return self._second if self._second and self._second.found == self._first.found else None

    def tables(self) -> list[TableName]:
        return list_tables(self.ask)

    def search_path(self) -> list[tuple[str, str]]:
        return self.ask("SELECT current_database(), unnest(current_schemas(false))", ())

    def describe(self, name: TableName) -> Table:
        visible_only = bool(self.engine.get_execution_options().get(VISIBLE_ROWS_ONLY))
        table, shape = describe_table(self.ask, self.dialect, name, visible_only)
        self._shapes[name.schema, name.table] = shape
        return table

    def read_catalog(self) -> Mapping[TableName, Relation]:
        return read_relations(self.ask)

    def view_definition(self, name: TableName) -> str | None:
        if name in self.catalog and not self.catalog[name].is_view:
            return None
        found = self._deparsed(_DEFINITION, name.schema, name.table)
        return found[0][0] if found else None

    def _deparsed(self, template: str, *values: object) -> Rows:
        """Fetch definitions. That locks their tables, so it waits and gives way as audits do."""
        cost = self.cost
        try:
            with self.reading(Limits()):
                (rows,) = self.run([template.format(*map(quote, values))])
        finally:
            self.cost = cost  # the catalog is not billed
        return [] if isinstance(rows, StatementError) else rows

    def stamp(self, name: TableName, limits: Limits) -> Stamp | None:
        relation = self.catalog.get(name)
        if relation is None or not relation.has_headers:
            return None
        with self.reading(limits):
            (versions,) = self.run([self.dialect.render(row_versions(name))])
        # A grant on some columns only hides the headers.
        return None if isinstance(versions, StatementError) else relation.stamp_of(versions)

    def partition_key(self, table: Table) -> Expr | None:
        return exp.column("tableoid")

    def split(
        self, name: TableName, partitions: Sequence[str], changed: Sequence[str]
    ) -> tuple[Table, Table] | None:
        """By their bounds: grants are often on the parent alone, and `tableoid` prunes nothing."""
        bounds = [bound for (bound,) in self._deparsed(_BOUNDS, list(changed))]
        if len(bounds) < len(changed) or not all(bounds):
            return None
        try:
            trees = [exp.Paren(this=sqlglot.parse_one(bound, read="postgres")) for bound in bounds]
        except sqlglot.errors.SqlglotError:
            return None
        table = self.describe(name)
        return table, table.narrowed(sql.any_of(*trees))

    def ask(self, statement: str, parameters: Sequence[Any] = ()) -> Rows:
        """Query the catalog. What would lock a user's table must go through `run` instead."""
        try:
            return self._first.execute(statement, parameters)
        finally:
            if not self._snapshot:
                self._first.end()

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        snapshot = Snapshot(self._first, self._second_lane, self.limits.seconds, self._shapes)
        try:
            snapshot.take()
            self._snapshot = snapshot
            with self._lookout.watching(snapshot.pids, snapshot.give_way):
                yield
        finally:
            self._snapshot = None
            snapshot.release()

    def run(self, statements: Sequence[str]) -> Results:
        if self._snapshot:
            return self._snapshot.run(super().run, statements)
        with self.snapshot():
            return self.run(statements)

    def fetch(self, statement: str, lane: int = 0) -> Rows:
        try:
            rows = self._snapshot.fetch(statement, lane) if self._snapshot else self.ask(statement)
        except Cancelled:
            if self.is_out_of_time():
                raise self.out_of_time() from None
            raise
        return restored(rows, statement)

    def cancel(self) -> None:
        for session in filter(None, (self._first, self._second)):
            session.cancel()

    def close(self) -> None:
        self._lookout.close()
        if self._second:
            self._second.pooled.invalidate()
            self._second = None
        pooled = self._first.pooled
        if pooled.driver_connection.closed:
            pooled.invalidate()
        pooled.close()


def _check_version(number: int) -> None:
    if (major := number // 10_000) < OLDEST_VERSION:
        raise PipelieError(
            f"This server runs Postgres {major}, and pipelie-sql needs {OLDEST_VERSION} or later."
        )


def _refused(url: sqlalchemy.URL, error: Exception) -> PipelieError:
    lines = str(error).strip().splitlines() or ["no reason given"]
    reason = re.split(r"FATAL: +|failed: ", lines[0])[-1].strip()
    if url.password:
        reason = reason.replace(str(url.password), "***")
    about_login = re.search("password|authentication|role", reason)
    advice = "the user and password" if about_login else "the URL and that the server is up"
    place = f"{url.host or 'the local socket'}:{url.port or 5432}"
    # libpq gives no SQLSTATE for a failed connection, so only the text tells.
    is_full = re.search("too many (clients|connections)|connection slots", reason)
    kind = Busy if is_full else PipelieError
    return kind(f"Cannot connect to Postgres at {place}: {reason}. Check {advice}.")


def connect(url: Any) -> PostgresConnection:
    engine = postgres_engine(url, poolclass=sqlalchemy.NullPool) if isinstance(url, str) else url
    return PostgresConnection(engine)

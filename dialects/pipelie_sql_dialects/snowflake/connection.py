"""Snowflake, through its connector."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from math import ceil
from typing import Any

from snowflake.connector import Error
from sqlglot import exp

from .. import sql
from ..connection import Connection, Limits, Listed, Rows, url_text
from ..errors import LimitReached, PipelieError, suggestion
from ..names import NamePart, TableName, closest, resolve_name
from ..stamps import Stamp
from ..types import Table
from .catalog import Records, describe_table, list_tables, table_stamps, view_text
from .client import open_session
from .dialect import DIALECT
from .errors import TIMED_OUT, plain
from .urls import parse_url

CATALOG_SECONDS = 120


class SnowflakeConnection(Connection):
    dialect = DIALECT
    default_limits = Limits(seconds=300)
    sweep_limits = Limits(seconds=1800)

    def __init__(self, session: Any) -> None:
        super().__init__()
        self.session = session

    def tables(self) -> list[TableName]:
        return [name for home in self._home_databases() for name in list_tables(self.ask, home)]

    def search_path(self) -> list[tuple[str, str]]:
        return self._execute("SELECT CURRENT_DATABASE(), CURRENT_SCHEMA()", CATALOG_SECONDS)[1]

    @cached_property
    def _databases(self) -> list[str]:
        return [record["name"] for record in self.ask("SHOW DATABASES")]

    def _home_databases(self) -> list[str]:
        """The session's database or, if it has none, all but Snowflake's own."""
        ((current, _),) = self.search_path()
        return [current] if current else [name for name in self._databases if name != "SNOWFLAKE"]

    def has_catalog(self, part: NamePart) -> bool:
        return bool(closest(part.text, self._databases, part.quoted))

    def resolve(self, parts: Sequence[NamePart]) -> TableName:
        """An unquoted part means its upper case first, as it does in Snowflake's SQL."""
        parts = [part if part.quoted else NamePart(part.text.upper()) for part in parts]
        if len(parts) < 3:
            databases = self._home_databases()
        elif not (databases := closest(parts[0].text, self._databases, parts[0].quoted)):
            hint = suggestion(parts[0].text, self._databases) or " Check the name and the role."
            raise PipelieError(f"There is no database {parts[0].text}.{hint}")

        def among(like: str | None) -> TableName:
            names = [name for each in databases for name in list_tables(self.ask, each, like)]
            return resolve_name(parts, names, self.search_path() if len(names) > 1 else ())

        with suppress(PipelieError):
            return among(parts[-1].text)
        return among(None)  # to suggest a name

    def describe(self, name: TableName) -> Table:
        return describe_table(self.ask, self.dialect, name)

    def read_catalog(self) -> Mapping[TableName, Listed]:
        names = self.tables()
        stamps: dict[TableName, Stamp | None] = {}
        for database in {name.catalog for name in names}:
            stamps |= table_stamps(self._ask_if_allowed, database)
        return {name: Listed(stamp=stamps.get(name)) for name in names}

    def view_definition(self, name: TableName) -> str | None:
        is_table = self.catalog.get(name, Listed()).stamp
        return None if is_table else view_text(self._ask_if_allowed, name)

    def _ask_if_allowed(self, statement: str) -> Records:
        """Query the catalog for what a sweep can do without."""
        with suppress(PipelieError):
            return self.ask(statement)
        return []

    def ask(self, statement: str) -> Records:
        """Query the catalog."""
        names, rows = self._execute(statement, CATALOG_SECONDS)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def estimate(self, statement: str) -> int | None:
        """An upper bound from the plan, which is made without a warehouse."""
        with suppress(PipelieError, LookupError, ValueError):
            _, rows = self._execute(f"EXPLAIN USING JSON {statement}", CATALOG_SECONDS)
            return int(json.loads(rows[0][0])["GlobalStats"]["bytesAssigned"])
        return None

    def fetch(self, statement: str, lane: int = 0) -> Rows:
        if (left := self.bytes_left()) is not None:
            needed = self.estimate(statement)
            if needed is None:
                raise LimitReached("Snowflake gave no estimate; use --timeout, not --max-bytes")
            if needed > left:
                raise self.out_of_bytes(needed)
            self.count_bytes(needed)
        return self._execute(statement, self.seconds_left())[1]

    def _execute(self, statement: str, seconds: float | None) -> tuple[list[str], Rows]:
        try:
            with self.session.cursor() as cursor:
                timeout = None if seconds is None else max(ceil(seconds), 1)
                cursor.execute(statement, timeout=timeout)
                return [column.name.lower() for column in cursor.description], cursor.fetchall()
        except Error as error:
            if error.errno == TIMED_OUT:  # ours would have been noticed first
                raise LimitReached(
                    "Snowflake stopped a statement at its time limit; raise --timeout "
                    "or the warehouse's STATEMENT_TIMEOUT_IN_SECONDS"
                ) from None
            raise plain(error) from None

    def cancel(self) -> None:
        """By session, since the connector tells a query's id only when the query has ended."""
        stop = exp.select(sql.call("SYSTEM$CANCEL_ALL_QUERIES", int(self.session.session_id)))
        with suppress(PipelieError):
            self._execute(self.dialect.render(stop), 10)

    def close(self) -> None:
        with suppress(Error):
            self.session.close()


def connect(url: Any) -> SnowflakeConnection:
    return SnowflakeConnection(open_session(parse_url(url_text(url))))

"""One warehouse during a sweep: its listing, read once, and connections that tables share."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from threading import Lock
from typing import Any, NamedTuple

from pipelie_sql.engine.tables import identity_of
from pipelie_sql_dialects.connection import Connection, Listed
from pipelie_sql_dialects.embedded import FILES
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.identity import Identity
from pipelie_sql_dialects.names import NamePart, TableName, resolve_name
from pipelie_sql_dialects.registry import connect, dialect_of


class _Listing(NamedTuple):
    connection_type: type[Connection]
    catalog: Mapping[TableName, Listed]
    search_path: list[tuple[str, str]]


class Warehouse(AbstractContextManager["Warehouse"]):
    """`url` is whatever `audit` takes. `alias` is its name in pipelie.toml. It connects late."""

    def __init__(self, url: Any, alias: str | None = None) -> None:
        self.url, self.alias = url, alias
        self._idle: list[Connection] = []
        self._busy: list[Connection] = []
        self._lock = Lock()

    @cached_property
    def identity(self) -> Identity:
        return identity_of(self.url, self.alias)

    @property
    def label(self) -> str:
        return self.identity.label

    @property
    def is_shared(self) -> bool:
        """Whether several tables can be read at once. Files fill memory, and use every core."""
        is_borrowed = not isinstance(self.url, str) and dialect_of(self.url).is_embedded
        return self.label != FILES and not is_borrowed

    @cached_property
    def _listing(self) -> _Listing:
        with self._connection() as first:
            return _Listing(type(first), first.read_catalog(), first.search_path())

    @property
    def connection_type(self) -> type[Connection]:
        """For the defaults that it declares."""
        return self._listing.connection_type

    @property
    def catalog(self) -> Mapping[TableName, Listed]:
        return self._listing.catalog

    @cached_property
    def tables(self) -> list[TableName]:
        return list(self.catalog)

    @cached_property
    def _by_name(self) -> dict[str, list[TableName]]:
        named = defaultdict(list)
        for name in self.tables:
            named[name.table.casefold()].append(name)
        return dict(named)

    def resolve(self, parts: Sequence[NamePart], near: TableName | None = None) -> TableName:
        """A short name means the schema of `near` first."""
        if len(parts) == 3 and parts[0].text.casefold() == (self.alias or "").casefold():
            parts = parts[1:]
        search_path = [*([(near.catalog, near.schema)] if near else []), *self._listing.search_path]
        alike = self._by_name.get(parts[-1].text.casefold())
        return resolve_name(parts, alike or self.tables, search_path)

    @contextmanager
    def lease(self) -> Iterator[Connection]:
        catalog = self.catalog
        with self._connection() as connection:
            connection.catalog = catalog
            yield connection

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        """One that has raised an error is closed, so that no other table inherits the cause."""
        with self._lock:
            connection = self._idle.pop() if self._idle else None
        connection = connection or connect(self.url)
        is_fit = False
        try:
            with self._lock:
                self._busy.append(connection)
            yield connection
            is_fit = self.label != FILES
        finally:
            with self._lock:
                self._busy.remove(connection)
                if is_fit:
                    self._idle.append(connection)
            if not is_fit:
                connection.close()

    def cancel(self) -> None:
        with self._lock:
            for connection in self._busy:
                with suppress(PipelieError):
                    connection.cancel()

    def release(self, keep: int = 0) -> None:
        """Close the idle connections but for `keep` of them."""
        with self._lock:
            self._idle, spare = self._idle[:keep], self._idle[keep:]
        for connection in spare:
            connection.close()

    def __exit__(self, *_: object) -> None:
        self.release()

"""From what a user typed to an open connection and a described table."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from pipelie_sql.core.config import expanded, load_config
from pipelie_sql_dialects.connection import Connection
from pipelie_sql_dialects.embedded import FILES, SUFFIX, databases_here
from pipelie_sql_dialects.errors import PipelieError, suggestion
from pipelie_sql_dialects.files import names_files
from pipelie_sql_dialects.identity import Identity, identify
from pipelie_sql_dialects.names import NamePart, TableName, closest, parse_name
from pipelie_sql_dialects.registry import connect
from pipelie_sql_dialects.types import Table

from .predicates import filtered

Opener = Callable[[Any], Connection]
Located = tuple[Connection, TableName, Identity | None]


class Source(NamedTuple):
    connection: Connection
    table: Table


@contextmanager
def open_table(
    name: str | os.PathLike[str], url: Any = None, where: str | None = None
) -> Iterator[Source]:
    with ExitStack() as stack:
        yield _described(*_locate(os.fspath(name), given_url(url), _opener(stack)), where)


@contextmanager
def open_pair(
    left: str | os.PathLike[str],
    right: str | os.PathLike[str],
    url: Any = None,
    right_url: Any = None,
    where: str | None = None,
    right_where: str | None = None,
) -> Iterator[tuple[Source, Source]]:
    """Two tables: on one connection where they can share it, unless `right_url` is given."""
    with ExitStack() as stack:
        opened, url = _opener(stack), given_url(url)
        first = _described(*_locate(os.fspath(left), url, opened), where)
        if right_url is not None:
            opened, url = _opener(stack), right_url
        second = _described(*_locate(os.fspath(right), url, opened), right_where)
        if right_url is None:
            first, second = _beside(first, second), _beside(second, first)
        yield first, second


@contextmanager
def open_together(
    left: str | os.PathLike[str],
    right: str | os.PathLike[str],
    url: Any = None,
    where: str | None = None,
    right_where: str | None = None,
) -> Iterator[tuple[Connection, Table, Table]]:
    """Two tables that one query must read."""
    with open_pair(left, right, url, None, where, right_where) as (first, second):
        if first.connection is not second.connection:
            raise PipelieError(
                f"{first.table.name} and {second.table.name} are in different warehouses, "
                "so no query can join them. Copy one of them to the other's."
            )
        yield first.connection, first.table, second.table


def _beside(source: Source, other: Source) -> Source:
    """Files, read by the engine that holds the other table. Nothing is loaded into that one."""
    files, table = source.table, other.table
    if files.shared_relation is None or not table.name.schema or table.dialect is not files.dialect:
        return source
    return Source(other.connection, replace(files, relation=files.shared_relation))


def _described(
    connection: Connection, name: TableName, warehouse: Identity | None, where: str | None
) -> Source:
    table = replace(connection.describe(name), warehouse=warehouse)
    return Source(connection, filtered(table, where))


def _opener(stack: ExitStack) -> Opener:
    """Opens each URL once."""
    return cache(lambda url: stack.enter_context(connect(url)))


def given_url(url: Any) -> Any:
    return (os.environ.get("PIPELIE_URL") or None) if url is None else url


def warehouse_urls() -> dict[str, str]:
    """The warehouses known by name, with ${VAR} not yet expanded. Settings outrank files."""
    return databases_here() | load_config().urls


def identity_of(url: Any, alias: str | None = None) -> Identity:
    """The warehouse of a URL, with its name if pipelie.toml gives it one."""
    urls = {}
    for name, text in load_config().urls.items():
        with suppress(PipelieError):  # another warehouse's variable need not be set
            urls[name] = expanded(text)
    return identify(url).named({alias: urls[alias]} if alias in urls else urls)


def _locate(name: str, url: Any, opened: Opener) -> Located:
    if names_files(name):
        return opened(FILES), TableName("", "", name), None
    parts = parse_name(name)
    if url is None:
        return _in_named_warehouse(parts, opened) or _no_connection(parts)
    connection = opened(url)
    is_elsewhere = len(parts) == 3 and not connection.has_catalog(parts[0])
    elsewhere = _in_named_warehouse(parts, opened) if is_elsewhere else None
    return elsewhere or (connection, connection.resolve(parts), identity_of(url))


def _in_named_warehouse(parts: list[NamePart], opened: Opener) -> Located | None:
    urls = warehouse_urls()
    named = closest(parts[0].text, urls, parts[0].quoted)
    if len(parts) == 1 or len(named) != 1:
        return None
    connection = opened(url := expanded(urls[named[0]]))
    return connection, connection.resolve(parts[1:]), identity_of(url, named[0])


def _no_connection(parts: list[NamePart]) -> Located:
    first = parts[0].text
    problem = f"There is no warehouse {first}." if len(parts) > 1 else f"Where is {first}?"
    raise PipelieError(
        f"{problem}{suggestion(first, warehouse_urls()) if len(parts) > 1 else ''} "
        f"Write warehouse.schema.table for a warehouse in pipelie.toml or a {SUFFIX} file here, "
        "or give --url or PIPELIE_URL."
    )

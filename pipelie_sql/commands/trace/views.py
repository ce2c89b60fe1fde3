"""A view's sources, from its definition."""

import logging
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.lineage import lineage
from sqlglot.optimizer.scope import traverse_scope

from pipelie_sql.state.history.recording import Sources
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.names import NamePart
from pipelie_sql_dialects.types import Table

logging.getLogger("sqlglot").addHandler(logging.NullHandler())  # its warnings quote the SQL


def view_sources(
    view: Table, definition: str, find: Callable[[list[NamePart]], Table | None]
) -> Sources | None:
    """None if the definition cannot be parsed. `find` describes a table that it names."""
    try:
        tree = sqlglot.parse_one(definition, read=view.dialect.name)
        query = tree.expression if isinstance(tree, exp.Create) else tree
        if not isinstance(query, exp.Query):
            return None
        read = _tables_read(query, find)
    except (SqlglotError, RecursionError):
        return None
    names = {str(table.name) for table in read.values()} - {str(view.name)}
    try:
        columns = _columns_read(view, query, read)
    except (SqlglotError, RecursionError, ValueError):
        return dict.fromkeys(sorted(names))
    return {name: columns.get(name, {}) for name in sorted(names)}


def _tables_read(
    query: exp.Query, find: Callable[[list[NamePart]], Table | None]
) -> dict[str, Table]:
    """Gives each table in the query a plain name, so that sqlglot need not resolve any."""
    nodes = {
        id(node): node
        for scope in traverse_scope(query)
        for node in scope.sources.values()
        if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier)
    }
    read = {}
    for number, node in enumerate(nodes.values()):
        if table := find([NamePart(part.name) for part in node.parts]):
            read[name := f"_source{number}"] = table
            if not node.alias:
                node.set("alias", exp.TableAlias(this=node.this))
            node.set("this", sql.name(name))
            node.set("db", None)
            node.set("catalog", None)
    return read


def _columns_read(
    view: Table, query: exp.Query, read: dict[str, Table]
) -> dict[str, dict[str, list[str]]]:
    dialect = view.dialect.name
    schema: dict[str, Any] = {
        sql.name(name).sql(dialect): {sql.name(c.name).sql(dialect): "text" for c in table.columns}
        for name, table in read.items()
    }
    outputs = lineage(None, query, schema, dialect=dialect, trim_selects=False)
    made_of: dict[str, dict[str, list[str]]] = defaultdict(dict)
    # By position, since a view can rename its query's columns.
    for column, output in zip(view.columns, outputs.values(), strict=True):
        for node in output.walk():
            table = read.get(node.source.name) if isinstance(node.source, exp.Table) else None
            if table and (found := table.find(exp.to_column(node.name, dialect=dialect).name)):
                known = made_of[str(table.name)].setdefault(column.name, [])
                known += [] if found.name in known else [found.name]
    return made_of

"""Tables and columns from SHOW and DESCRIBE, which wake no warehouse and so cost nothing."""

import re
from collections.abc import Callable
from typing import Any

from sqlglot import exp

from .. import sql
from ..dialect import Dialect
from ..errors import PipelieError
from ..names import TableName
from ..stamps import Stamp, digest
from ..types import Column, Table

Records = list[dict[str, Any]]
Ask = Callable[[str], Records]
PAGE = 10_000  # SHOW returns no more


def _quoted(*parts: str) -> str:
    return ".".join(sql.name(part).sql("snowflake") for part in parts)


def _text(value: str) -> str:
    return exp.Literal.string(value).sql("snowflake")


def _like(name: str) -> str:
    """SHOW's LIKE ignores case. A wildcard stands for each odd character, so it finds too much."""
    return f"LIKE {_text(re.sub('[^A-Za-z0-9]', '%', name))}"


def list_tables(ask: Ask, database: str, like: str | None = None) -> list[TableName]:
    show = "SHOW TERSE OBJECTS" if like is None else f"SHOW TERSE OBJECTS {_like(like)}"
    found = ask(f"{show} IN DATABASE {_quoted(database)} LIMIT {PAGE}")
    if len(found) == PAGE:  # only within one schema can a page follow on from a name
        found = []
        for schema in ask(f"SHOW TERSE SCHEMAS IN DATABASE {_quoted(database)}"):
            first = f"{show} IN SCHEMA {_quoted(database, schema['name'])} LIMIT {PAGE}"
            found += (page := ask(first))
            while len(page) == PAGE:
                found += (page := ask(f"{first} FROM {_text(page[-1]['name'])}"))
    names = {TableName(database, record["schema_name"], record["name"]) for record in found}
    return sorted(name for name in names if name.schema.upper() != "INFORMATION_SCHEMA")


def describe_table(ask: Ask, dialect: Dialect, name: TableName) -> Table:
    alike = ask(f"SHOW OBJECTS {_like(name.table)} IN SCHEMA {_quoted(name.catalog, name.schema)}")
    entry = next((record for record in alike if record["name"] == name.table), None)
    if entry is None:
        raise PipelieError(f"There is no table or view {name}. Check the name and your grants.")
    is_view, target = "VIEW" in entry["kind"], _quoted(*name.parts)

    def column(record: dict[str, Any]) -> Column:
        type_name, *collation = re.split(r" COLLATE (?='[^']*'$)", record["type"])
        kind = dialect.kind_of(type_name)
        return Column((record["name"],), kind, type_name, dialect, collated=bool(collation))

    key = [] if is_view else ask(f"SHOW PRIMARY KEYS IN TABLE {target}")
    key.sort(key=lambda record: int(record["key_sequence"]))
    return Table(
        name,
        dialect,
        tuple(map(column, ask(f"DESCRIBE {'VIEW' if is_view else 'TABLE'} {target}"))),
        name.relation(),
        primary_key=tuple(record["column_name"] for record in key),
        is_view=is_view,
        estimated_rows=int(entry["rows"] or 0) or None,
    )


def view_text(ask: Ask, name: TableName) -> str | None:
    views = ask(f"SHOW VIEWS {_like(name.table)} IN SCHEMA {_quoted(name.catalog, name.schema)}")
    return next((view.get("text") or None for view in views if view["name"] == name.table), None)


def table_stamps(ask: Ask, database: str) -> dict[TableName, Stamp | None]:
    """Stamps from LAST_ALTERED, which moves with every change. Unlike SHOW, this costs credit."""
    entries = ask(f"SELECT * FROM {_quoted(database, 'INFORMATION_SCHEMA', 'TABLES')}")
    return {TableName(database, e["table_schema"], e["table_name"]): _stamp(e) for e in entries}


def _stamp(entry: dict[str, Any]) -> Stamp | None:
    """Only for a table whose rows are in Snowflake's own storage, and that has a real time."""
    is_elsewhere = "YES" in (entry.get("is_iceberg"), entry.get("is_hybrid"))
    altered = entry.get("last_altered")
    if entry["table_type"] != "BASE TABLE" or is_elsewhere or not altered or altered.year <= 1970:
        return None
    facts = (altered.timestamp(), str(entry["created"]), entry["row_count"], entry["bytes"])
    return Stamp(digest(*facts), rows=entry["row_count"])

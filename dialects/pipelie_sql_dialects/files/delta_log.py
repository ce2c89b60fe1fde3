"""The current columns and files of a Delta table, as `deltalake` reads them from its log."""

import json
from pathlib import Path
from urllib.parse import unquote

import duckdb
from arro3.core import Table
from deltalake import DeltaTable
from deltalake.exceptions import DeltaError

from .lake_tables import LakeVersion, LogColumn, UnsupportedError, unreadable_log

_PHYSICAL_NAME = "delta.columnMapping.physicalName"
_UNDERSTOOD = {
    *("columnMapping", "deletionVectors", "timestampNtz", "typeWidening"),
    *("v2Checkpoint", "vacuumProtocolCheck", "variantType"),
}


def read(connection: duckdb.DuckDBPyConnection, root: Path) -> LakeVersion:
    try:
        table = DeltaTable(root.resolve())
        return LakeVersion(_columns(connection, table), _files(connection, table, root))
    except (DeltaError, OSError, ValueError) as error:
        raise unreadable_log(root, error) from None


def _columns(connection: duckdb.DuckDBPyConnection, table: DeltaTable) -> list[LogColumn]:
    features = set(table.protocol().reader_features or ())
    if unknown := features - _UNDERSTOOD:
        raise UnsupportedError(f"the feature {min(unknown)}")
    if "deletionVectors" in features and table.deletion_vectors().read_all().num_rows:
        raise UnsupportedError("deletion vectors, which REORG TABLE ... APPLY (PURGE) removes")
    mapping = table.metadata().configuration.get("delta.columnMapping.mode", "none")
    empty = Table.from_batches([], schema=table.schema().to_arrow())
    fields = json.loads(table.schema().to_json())["fields"]
    columns = []
    for field, kind in zip(fields, connection.from_arrow(empty).types, strict=True):
        name, about = field["name"], field["metadata"]
        if field["type"] == "variant":
            raise UnsupportedError(f"a variant column, {name}")
        if mapping == "none":
            columns.append(LogColumn(name, str(kind), name))
            continue
        if _PHYSICAL_NAME in json.dumps(field["type"]):
            raise UnsupportedError(f"column mapping inside the nested column {name}")
        field_id = about["delta.columnMapping.id"] if mapping == "id" else None
        columns.append(LogColumn(name, str(kind), about[_PHYSICAL_NAME], field_id))
    return columns


def _files(
    connection: duckdb.DuckDBPyConnection, table: DeltaTable, root: Path
) -> dict[str, dict[str, str | None]]:
    if not table.file_uris():
        return {}
    names = table.metadata().partition_columns
    actions = table.get_add_actions(flatten=True)
    physical = {field.name: field.metadata.get(_PHYSICAL_NAME) for field in table.schema().fields}
    wanted = [
        f"partition.{name if f'partition.{name}' in actions.column_names else physical[name]}"
        for name in names
    ]
    listed = connection.from_arrow(actions.select(["path", *wanted])).select("COLUMNS(*)::VARCHAR")
    files = {}
    for uri, *values in listed.fetchall():
        if "://" in (path := unquote(uri).removeprefix("file://")):
            raise UnsupportedError("files that are not on this machine")
        files[str(root / path)] = dict(zip(names, values, strict=True))
    return files

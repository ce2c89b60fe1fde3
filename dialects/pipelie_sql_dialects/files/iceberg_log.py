"""The current columns and files of an Iceberg table, as `pyiceberg` reads them from its log."""

import re
from pathlib import Path

import duckdb
from pyiceberg.manifest import DataFile, FileFormat
from pyiceberg.schema import index_by_id
from pyiceberg.table import StaticTable
from pyiceberg.transforms import IdentityTransform
from pyiceberg.types import StructType

from .lake_tables import LakeVersion, LogColumn, UnsupportedError, unreadable_log


def read(connection: duckdb.DuckDBPyConnection, root: Path) -> LakeVersion:
    try:
        table = StaticTable.from_metadata(str(_newest(root).resolve()))
        return LakeVersion(_columns(connection, table), _files(table, root), _nested_names(table))
    except (UnsupportedError, ImportError):
        raise
    except Exception as error:  # the library's errors have no common class
        raise unreadable_log(root, error) from None


def _newest(root: Path) -> Path:
    """No catalog is at hand to say which metadata file is current, so it is the last."""
    versions: dict[int, list[Path]] = {}
    for path in root.glob("metadata/*.metadata.json"):
        if number := re.match(r"v?(\d+)[-.]", path.name):
            versions.setdefault(int(number[1]), []).append(path)
    newest, *rivals = versions[max(versions)]
    if rivals:
        raise UnsupportedError("two newest metadata files, and only its catalog knows which holds")
    return newest


def _columns(connection: duckdb.DuckDBPyConnection, table: StaticTable) -> list[LogColumn]:
    schema = table.schema()
    if any(field.initial_default is not None for field in index_by_id(schema).values()):
        raise UnsupportedError("a column that was added with a default")
    earlier = {(f.field_id, f.name) for old in table.schemas().values() for f in old.fields}
    kinds = connection.from_arrow(schema.as_arrow().empty_table()).types
    columns = []
    for field, kind in zip(schema.fields, kinds, strict=True):
        is_stable = all((id_ == field.field_id) == (name == field.name) for id_, name in earlier)
        stored_as = field.name if is_stable else None
        columns.append(LogColumn(field.name, str(kind), stored_as, field.field_id))
    return columns


def _nested_names(table: StaticTable) -> dict[int, str]:
    kinds = (field.field_type for field in index_by_id(table.schema()).values())
    return {f.field_id: f.name for k in kinds if isinstance(k, StructType) for f in k.fields}


def _files(table: StaticTable, root: Path) -> dict[str, dict[str, str | None]]:
    # The log holds whole paths: those of a copy lead to the original, perhaps over the network.
    if _local(table.location()).resolve() != root.resolve():
        raise UnsupportedError(f"been copied or moved from {table.location()}")
    if (snapshot := table.current_snapshot()) is None:
        return {}
    _local(snapshot.manifest_list)
    files = {}
    for manifest in snapshot.manifests(table.io):
        _local(manifest.manifest_path)
        for entry in manifest.fetch_manifest_entry(table.io):
            file = entry.data_file
            if file.content:
                raise UnsupportedError("delete files, which compacting it removes")
            if file.file_format != FileFormat.PARQUET:
                raise UnsupportedError(f"{file.file_format.name} files")
            values = _partition_values(table, manifest.partition_spec_id, file)
            files[str(_local(file.file_path))] = values
    return files


def _partition_values(table: StaticTable, spec_id: int, file: DataFile) -> dict[str, str | None]:
    """They stand in for columns that a file lacks, as files taken over from Hive do."""
    columns = {field.field_id: field for field in table.schema().fields}
    values: dict[str, str | None] = {}
    for position, part in enumerate(table.specs()[spec_id].fields):
        value, column = file.partition[position], columns.get(part.source_id)
        if isinstance(part.transform, IdentityTransform) and column and value is not None:
            values[column.name] = part.transform.to_human_string(column.field_type, value)
    return values


def _local(uri: str) -> Path:
    path = re.sub("^file:(//)?", "", uri)
    if "://" in path:
        raise UnsupportedError("files that are not on this machine")
    return Path(path)

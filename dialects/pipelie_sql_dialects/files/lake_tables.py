"""The rows of a Delta or Iceberg table, from what its log says of its columns and files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection
from sqlglot import exp

from . import sql
from .loaded import FileError, LoadedFiles
from .parquet_files import Alike, by_schema
from .partitions import by_file
from .paths import Lake, Matched


class UnsupportedError(Exception):
    """Names the feature of a table that would be read wrongly."""


class LogColumn(NamedTuple):
    name: str
    type: str
    stored_as: str | None
    """Its name in files that have no field ids. None if that is not known."""
    field_id: int | None = None


@dataclass(frozen=True)
class LakeVersion:
    columns: list[LogColumn]
    files: Mapping[str, Mapping[str, str | None]]
    """Each live file with its partition values, by column."""
    nested_names: Mapping[int, str] = field(default_factory=dict)
    """The fields of structs, by id."""


def load_lake(connection: DuckDBPyConnection, lake: Lake, matched: Matched) -> LoadedFiles:
    what, extra = f"the {lake.kind} table {lake.root}", lake.kind.lower()
    try:
        version = import_module(f"{__package__}.{extra}_log").read(connection, lake.root)
        for path in version.files:
            if not Path(path).is_file():
                raise FileError(f"{path} is gone, though the log of {what} lists it. Restore it.")
        paths = list(version.files)
        if not lake.is_whole:
            chosen = {Path(path).resolve() for path in matched.paths}
            paths = [path for path in paths if Path(path).resolve() in chosen]
            if not paths:
                raise FileError(f"No current file of {what} matches. Name the table's folder.")
        rows = sql.render(sql.from_item(_rows(connection, version, sorted(paths))))
    except ImportError:
        raise FileError(
            f'Reading {what} needs the extra {extra}: pip install ".[{extra}]" '
            "in a clone of pipelie-sql."
        ) from None
    except UnsupportedError as feature:
        raise FileError(
            f"Cannot read {what}: it has {feature}. Audit it in its warehouse, or export it."
        ) from None
    return LoadedFiles(rows, rows, notes=(f"Read {what} by its log.",))


def unreadable_log(root: Path, error: Exception) -> FileError:
    cause = str(error).partition("\n")[0] or type(error).__name__
    return FileError(f"Cannot read the log of {root}: {cause}")


def _rows(connection: DuckDBPyConnection, version: LakeVersion, paths: list[str]) -> exp.Query:
    if not paths:
        nulls = (sql.cast(exp.Null(), c.type).as_(sql.name(c.name)) for c in version.columns)
        return exp.select(*nulls).limit(0)
    groups = []
    for files in by_schema(connection, paths):
        nested = version.nested_names
        current = {*nested, *(column.field_id for column in version.columns)}
        for id_, name in files.names_by_id.items():  # DuckDB matches a struct's fields by name
            if nested.get(id_, name) != name or (id_ not in current and name in nested.values()):
                raise UnsupportedError(f"a nested field, {name}, that was renamed or replaced")
        values = (_value(version, c, files).as_(sql.name(c.name)) for c in version.columns)
        groups.append(sql.select(files.reader, *values))
    return sql.union(groups)


def _value(version: LakeVersion, column: LogColumn, files: Alike) -> exp.Expr:
    if column.field_id is not None and files.names_by_id:
        stored = files.names_by_id.get(column.field_id)
    elif column.stored_as is None:
        raise UnsupportedError(f"files without field ids, and a renamed column {column.name}")
    else:
        stored = {name.lower(): name for name in files.types}.get(column.stored_as.lower())
    if stored is None:  # a partition column, or one that was added later
        return by_file([version.files[path].get(column.name) for path in files.paths], column.type)
    value = sql.column(stored)
    if column.type == "TIMESTAMP WITH TIME ZONE" != files.types[stored]:
        return sql.call("timezone", "UTC", sql.cast(value, "TIMESTAMP"))  # as Spark stores them
    return value if files.types[stored] == column.type else sql.cast(value, column.type)

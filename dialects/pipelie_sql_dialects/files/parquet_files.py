"""Parquet files, which are read in place."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection
from sqlglot import exp

from . import sql
from .loaded import LoadedFiles
from .partitions import folder_columns, folder_values, is_partitioned, with_columns, without_folders
from .paths import for_duckdb, unglob


class Alike(NamedTuple):
    """Files with the same schema."""

    paths: list[str]
    reader: exp.Expr
    types: dict[str, str]
    names_by_id: dict[int, str]
    """Of columns and of what is nested in them."""


def load_parquet(
    connection: DuckDBPyConnection, pattern: str, paths: tuple[str, ...]
) -> LoadedFiles:
    rows = sql.render(sql.from_item(_rows(connection, pattern, paths)))
    return LoadedFiles(rows, rows)


def _rows(connection: DuckDBPyConnection, pattern: str, paths: tuple[str, ...]) -> exp.Expr:
    files = for_duckdb(connection, pattern, paths)
    options = {"union_by_name": True} if len(paths) > 1 else {}
    if not is_partitioned(paths):
        own = sql.call("read_parquet", files, **options, **without_folders(paths))
        sql.types(connection, own)  # reads every footer
        return own
    with_folders = sql.call("read_parquet", files, **options)
    if not holds_folder_column(connection, paths):
        return with_folders
    # DuckDB would put the folder's value, such as a day, in place of the file's finer one.
    types = sql.types(connection, with_folders)
    groups = []
    for files_alike in by_schema(connection, paths):
        added = folder_columns(files_alike.paths, files_alike.types)
        typed = {name: sql.cast(text, types.get(name, "VARCHAR")) for name, text in added.items()}
        groups.append(sql.select(with_columns(files_alike.reader, typed)))
    return sql.union(groups)


def holds_folder_column(connection: DuckDBPyConnection, paths: Sequence[str]) -> bool:
    files = [unglob(path) for path in paths]
    own = sql.call("read_parquet", files, union_by_name=True, hive_partitioning=False)
    folders = {name.lower() for path in paths for name in folder_values(unglob(path))}
    return not folders.isdisjoint(map(str.lower, sql.types(connection, own)))


def by_schema(connection: DuckDBPyConnection, paths: Sequence[str]) -> list[Alike]:
    wanted = ("file_name", "field_id", "name", "type", "logical_type", "converted_type")
    listing = sql.call("parquet_schema", [unglob(path) for path in paths])
    schemas = defaultdict(list)
    for file, *field in sql.fetch(connection, sql.select(listing, *map(sql.column, wanted))):
        schemas[file].append(tuple(field))
    groups = defaultdict(list)
    for path in paths:
        groups[tuple(schemas[str(Path(path).absolute())])].append(path)
    found = []
    for schema, alike in groups.items():
        reader = sql.call("read_parquet", list(map(unglob, alike)), **without_folders(alike))
        ids = {id_: name for id_, name, *_ in schema[1:] if id_ is not None}
        found.append(Alike(alike, reader, sql.types(connection, reader), ids))
    return found

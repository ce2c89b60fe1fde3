"""Folders such as year=2025 are columns, unless the files hold a column of that name."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from sqlglot import exp

from . import sql

_NULLS = ("NULL", "__HIVE_DEFAULT_PARTITION__")


def is_partitioned(paths: Sequence[str]) -> bool:
    """Folders above the path that the user gave never decide this."""
    return all("=" in str(Path(path).parent) for path in paths)


def folder_values(path: str) -> dict[str, str | None]:
    pairs = (part.split("=", 1) for part in Path(path).parent.parts if "=" in part)
    return {unquote(name): None if value in _NULLS else unquote(value) for name, value in pairs}


def folder_columns(paths: Sequence[str], held: Iterable[str]) -> dict[str, exp.Expr]:
    """The columns that the files' folders add to those `held`, as text."""
    values = [folder_values(path) for path in paths]
    own = {name.lower() for name in held}
    names = dict.fromkeys(name for found in values for name in found if name.lower() not in own)
    return {name: by_file([found.get(name) for found in values], "VARCHAR") for name in names}


def by_file(values: Sequence[str | None], type_name: str) -> exp.Expr:
    """A column with one value for each file of a reader."""
    value = sql.literal(values[0])
    if len(set(values)) > 1:
        position = sql.cast(exp.column("file_index"), "BIGINT") + 1
        value = sql.call("list_extract", list(values), position)
    return sql.cast(value, type_name)


def with_columns(reader: exp.Expr, columns: Mapping[str, exp.Expr]) -> exp.Expr:
    added = [value.as_(sql.name(name)) for name, value in columns.items()]
    return sql.select(reader, exp.Star(), *added) if added else reader


def without_folders(paths: Sequence[str]) -> dict[str, bool]:
    """The reader's option that keeps DuckDB from making columns of folders."""
    has_folders = any("=" in str(Path(path).absolute()) for path in paths)
    return {"hive_partitioning": False} if has_folders else {}

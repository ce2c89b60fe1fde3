"""Load JSON files: an array of objects, an object on each line, or such an array in a wrapper.

DuckDB finds the keys. Scalars are then read as text and typed like the cells of a CSV file,
because its own typing rounds long integers and merges date formats.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

import duckdb
from sqlglot import exp

from . import sql
from .csv_layout import unique_names
from .encoding import require_utf8
from .loaded import FileError, LoadedFiles, some_of
from .packing import compression, text_bytes
from .partitions import folder_columns, is_partitioned, with_columns, without_folders
from .paths import for_duckdb
from .spellings import ANY, BOOLEANS, DATES, NUMBERS, Spelling
from .typed_table import Cells, Field, load_typed, typed

if TYPE_CHECKING:
    from duckdb.sqltypes import DuckDBPyType

_MAX_KEYS = 5_000  # beyond this, the keys are ids and not column names
_MAX_OBJECT_BYTES = 1_000_000_000  # DuckDB holds one value in memory, several times over
_NUMERIC = {"BIGINT", "UBIGINT", "HUGEINT", "DOUBLE"}
_NESTED = {"list", "map", "struct"}
_PAGE_KEYS = {"data", "records", "results", "rows", "value"}
Shape = dict[str, "DuckDBPyType"]


def load_json(
    connection: duckdb.DuckDBPyConnection, pattern: str, paths: tuple[str, ...]
) -> LoadedFiles:
    for path in paths:
        try:
            require_utf8(path)
        except UnicodeError:
            raise FileError(f"{path} is not UTF-8 text. Save it as UTF-8 and try again.") from None
    files = _JsonFiles(connection, pattern, paths)
    try:
        rows, fields = files.records()
    except duckdb.InvalidInputException as error:
        if "maximum_object_size" not in str(error):
            raise
        size = max(text_bytes((path,)) for path in paths)
        files.options["maximum_object_size"] = min(size + 1, _MAX_OBJECT_BYTES)
        rows, fields = files.records()
    for name in connection.sql(sql.render(sql.select(rows))).columns[len(fields) :]:
        fields[name] = Cells(sql.column(name), ANY)  # from the names of folders
    table = load_typed(connection, rows, fields)
    source = sql.render(sql.from_item(typed(rows, fields)))
    return LoadedFiles(table, source, left_out=files.left_out, notes=files.notes)


class _JsonFiles:
    def __init__(
        self, connection: duckdb.DuckDBPyConnection, pattern: str, paths: tuple[str, ...]
    ) -> None:
        self.connection, self.pattern, self.paths = connection, pattern, paths
        self.files = for_duckdb(connection, pattern, paths)
        self.options: dict[str, object] = {**without_folders(paths)}
        if all(compression(path) == compression(paths[0]) for path in paths[1:]):
            self.options |= compression(paths[0])  # else DuckDB goes by each file's suffix
        self.left_out: tuple[str, ...] = ()
        self.notes: tuple[str, ...] = ()

    def records(self) -> tuple[exp.Expr, dict[str, Field]]:
        """The rows with their scalars as text, and what each may turn out to be."""
        everything = self._read(records=False, sample_size=-1, maximum_sample_files=-1)
        try:
            kind = self.connection.sql(sql.render(sql.select(everything))).types[0]
        except duckdb.NotImplementedException:  # a struct can't hold both "id" and "ID"
            if len(self.paths) == 1 and self._holds_one_value_each():
                raise FileError(
                    f"{self.pattern} is one object with keys that differ only in case. "
                    "Save its array of records as a file of its own."
                ) from None
            return self._by_keys()
        if kind.id == "list" and _element(kind).id == "struct":
            return self._unwrap(kind, ())
        if len(self.paths) == 1 and _holds_only_containers(kind) and self._holds_one_value_each():
            raise FileError(
                f"{self.pattern} is one object, with no array of records in it. "
                'Write an array of objects (in pandas: orient="records").'
            )
        if kind.id == "map":
            return self._by_keys()
        if kind.id != "struct":
            raise FileError(
                f"{self.pattern} is empty, or holds something other than JSON objects. "
                "Write an array of objects, or one object on each line."
            )
        if (way := self._way_to_records(kind)) is not None:
            return self._unwrap(kind, way)
        shape = _shape(kind)
        columns = {name: sql.render(_text_type(inner)) for name, inner in shape.items()}
        folders = folder_columns(self.paths, shape) if is_partitioned(self.paths) else {}
        return with_columns(self._read(records=True, columns=columns), folders), _fields(shape)

    def _read(self, function: str = "read_json", **options: object) -> exp.Expr:
        return sql.call(function, self.files, **self.options, **options)

    def _holds_one_value_each(self) -> bool:
        if ".json" not in Path(self.paths[0].lower()).suffixes[-2:]:
            return False  # a lone line is a record
        values = sql.select(self._read("read_json_objects"), sql.literal(1))
        return len(sql.fetch(self.connection, values.limit(len(self.paths) + 1))) == len(self.paths)

    def _way_to_records(self, kind: DuckDBPyType) -> tuple[str, ...] | None:
        """Where each file is one object around an array of records: the keys that lead to it."""
        ways = list(_arrays_of_objects(kind))
        if len(self.paths) > 1:  # pages of one listing, not one record to a file
            ways = [way for way in ways if way[-1] in _PAGE_KEYS]
        if not ways or not self._holds_one_value_each():
            return None
        likeliest = [way for way in ways if way[-1] in _PAGE_KEYS] or ways
        if len(likeliest) > 1:
            raise FileError(
                f"{self.pattern} is one object with {len(ways)} arrays of records in it. "
                "Save the one to audit as a file of its own."
            )
        if others := [".".join(way) for way in _arrays_of_objects(kind) if way != likeliest[0]]:
            chosen = ".".join(likeliest[0])
            self.notes = (f"The table is the array {chosen}, not {some_of(others)}.",)
        return likeliest[0]

    def _unwrap(
        self, kind: DuckDBPyType, way: tuple[str, ...]
    ) -> tuple[exp.Expr, dict[str, Field]]:
        array = sql.column("json")
        for key in way:
            kind, array = _shape(kind)[key], sql.call("struct_extract", array, key)
        wrapper = _array(_text_type(_element(kind)))
        for key in reversed(way):
            wrapper = _struct({key: wrapper})
        wrapped = self._read(records=False, columns={"json": sql.render(wrapper)})
        if len(self.paths) > 1:
            lacking = sql.select(wrapped, sql.column("filename")).where(sql.is_null(array))
            if names := sorted(name for (name,) in sql.fetch(self.connection, lacking)):
                self.left_out = (f"the other files' array of records is not in {some_of(names)}",)
        records = sql.select(wrapped, sql.call("unnest", array).as_("record"))
        rows = sql.select(records, sql.call("unnest", sql.column("record")))
        return rows, _fields(_shape(_element(kind)))

    def _by_keys(self) -> tuple[exp.Expr, dict[str, Field]]:
        """The slower way, for keys that are blank, very many, or alike but for case."""
        objects, record = self._read("read_json_objects"), sql.column("json")
        entries = sql.select(
            objects,
            sql.call("unnest", sql.call("json_keys", record.copy())).as_("key"),
            sql.call("unnest", sql.call("json_type", record.copy(), "$.*")).as_("type"),
        )
        kinds = sql.call("list", exp.Distinct(expressions=[sql.column("type")]))
        query = sql.select(entries, sql.column("key"), kinds).group_by("1").order_by("1")
        found = sql.fetch(self.connection, query.limit(_MAX_KEYS + 1))
        if not 0 < len(found) <= _MAX_KEYS:
            raise FileError(
                f"{self.pattern} has {'too many' if found else 'no'} keys to be a table. "
                f"Write an array of objects with at most {_MAX_KEYS:,} different keys."
            )
        values, fields = [], dict[str, Field]()
        for name, (key, types) in zip(unique_names([k for k, _ in found]), found, strict=True):
            pointer = "/" + key.replace("~", "~0").replace("/", "~1")
            value = sql.call("json_extract_string", record.copy(), pointer)
            values.append(value.as_(sql.name(name)))
            fields[name] = Cells(sql.column(name), _candidates(set(types) - {"NULL"}))
        return sql.select(objects, *values), fields


def _shape(struct: DuckDBPyType) -> Shape:
    return cast("Shape", dict(struct.children))


def _element(array: DuckDBPyType) -> DuckDBPyType:
    return _shape(array)["child"]


def _arrays_of_objects(struct: DuckDBPyType) -> Iterator[tuple[str, ...]]:
    for key, kind in _shape(struct).items():
        if kind.id == "struct":
            yield from ((key, *way) for way in _arrays_of_objects(kind))
        elif kind.id == "list" and _element(kind).id == "struct":
            yield (key,)


def _holds_only_containers(kind: DuckDBPyType) -> bool:
    """As a table saved column by column, or keyed by id, does."""
    if kind.id == "map":
        return _shape(kind)["value"].id in _NESTED
    if kind.id != "struct" or any(_arrays_of_objects(kind)):
        return False
    return all(inner.id in _NESTED for inner in _shape(kind).values())


def _text_type(kind: DuckDBPyType, in_array: bool = False) -> exp.DataType:
    """The type to read a value as. Inside arrays, DuckDB's numbers and booleans stand."""
    if kind.id == "struct":
        return _struct({key: _text_type(inner, in_array) for key, inner in _shape(kind).items()})
    if kind.id == "list":
        return _array(_text_type(_element(kind), in_array=True))
    if in_array and str(kind) in (*_NUMERIC, "BOOLEAN"):
        return exp.DataType.build(str(kind), dialect="duckdb")
    return exp.DataType.build("JSON" if kind.id == "map" else "VARCHAR")


def _array(element: exp.DataType) -> exp.DataType:
    return exp.DataType(this=exp.DataType.Type.ARRAY, expressions=[element], nested=True)


def _struct(fields: dict[str, exp.DataType]) -> exp.DataType:
    members = [exp.ColumnDef(this=sql.name(key), kind=kind) for key, kind in fields.items()]
    return exp.DataType(this=exp.DataType.Type.STRUCT, expressions=members, nested=True)


def _fields(shape: Shape, parent: exp.Expr | None = None) -> dict[str, Field]:
    fields: dict[str, Field] = {}
    for key, kind in shape.items():
        place = sql.call("struct_extract", parent.copy(), key) if parent else sql.column(key)
        if kind.id == "struct":
            fields[key] = _fields(_shape(kind), place)
        else:
            fields[key] = Cells(place, () if kind.id in _NESTED else _candidates({str(kind)}))
    return fields


def _candidates(types: set[str]) -> Sequence[Spelling]:
    """A string may be a date, but "12" is no number; a mix of types is text."""
    if types <= _NUMERIC:
        return NUMBERS
    if types == {"BOOLEAN"}:
        return BOOLEANS
    return DATES

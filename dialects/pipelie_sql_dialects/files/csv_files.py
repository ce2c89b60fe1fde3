"""Load CSV files: strictly at first, and with one more allowance after each kind of failure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice

import duckdb
from sqlglot import exp

from ..types import RaggedLines
from . import sql
from .csv_ending import may_run_on
from .csv_layout import MAX_LINE_BYTES, BrokenQuoteError, CsvLayout, find_layout
from .csv_reader import UNTIDY, CsvReader
from .encoding import Decoded, decode
from .loaded import FileError, LoadedFiles, some_of
from .memory import LARGE_BYTES, limit_memory
from .packing import compression, text_bytes
from .partitions import folder_columns, is_partitioned
from .paths import for_duckdb
from .spellings import ANY, DECIMAL_COMMA
from .typed_table import Cells, load_typed, typed

_LINES_SHOWN = 5
_STRAY_ROWS = 5  # a spreadsheet leaves a few empty rows; more are records that lost their values
_NEEDS_INSPECTION = f"{UNTIDY}|Expected Number of Columns|invalid state|quote|Invalid unicode"


@dataclass
class _File:
    path: str
    layout: CsvLayout = field(default_factory=CsvLayout)
    decoded: Decoded | None = None
    ragged_lines: list[int] = field(default_factory=list)
    empty_rows: int = 0

    @property
    def readable(self) -> str:
        return self.decoded.copy if self.decoded else self.path

    @property
    def keeps_empty_rows(self) -> bool:
        if self.layout.width == 1:  # a reader that allows for ragged lines passes over blank ones
            return not self.ragged_lines
        return self.empty_rows > _STRAY_ROWS

    def study(self, connection: duckdb.DuckDBPyConnection, whole: bool) -> None:
        """Find the layout, and in an untidy file the faults."""
        try:
            self.layout = find_layout(connection, self.readable, CsvLayout())
            if whole:
                self._inspect(connection)
        except UnicodeError:
            if self.decoded:
                raise
            self.decoded = decode(connection, self.path)
            self.study(connection, whole)
        except FileError as error:
            raise FileError(str(error).replace(self.readable, self.path)) from None

    def _inspect(self, connection: duckdb.DuckDBPyConnection) -> None:
        """DuckDB's lenient mode would let a stray quote swallow the rows that follow it."""
        try:
            self._count()
        except BrokenQuoteError as error:
            # Tab-separated files often have no quoting at all; others escape with a backslash.
            quote, escape = ("", "") if self.layout.delimiter == "\t" else ('"', "\\")
            self.layout = find_layout(
                connection, self.readable, CsvLayout(quote=quote, escape=escape)
            )
            try:
                self._count()
            except BrokenQuoteError:
                raise error from None

    def _count(self) -> None:
        self.ragged_lines, self.empty_rows = [], 0
        records = self.layout.records(self.readable, strict=True)
        start = 0
        for layout in _sections(self.layout):
            named, filled = len(layout.names), 0
            for line, row in islice(records, max(layout.skip - start, 0), None):
                start = max(start, layout.skip) + 1
                if not "".join(row).strip(" "):
                    self.empty_rows += len(row) > 1 or layout.width == 1
                    continue
                fits = named <= len(row) <= layout.width and not "".join(row[named:]).strip(" ")
                if not fits and len(self.ragged_lines) < _LINES_SHOWN:
                    self.ragged_lines.append(line)
                if (filled := filled + 1) == layout.rows:
                    break

    def notes(self) -> Iterator[str]:
        if self.decoded:
            yield self.decoded.note(self.path)
        if self.layout.above:
            yield f"{self.path} has data above a second header. Both are read, by column name."
        if titles := (self.layout.above or self.layout).titles:
            yield f"{self.path} has {_rows(titles)} above its header, taken for a title."
        if self.empty_rows and not self.keeps_empty_rows:
            yield f"{self.path} has {_rows(self.empty_rows)} with no value, passed over as stray."


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count} rows"


def load_csv(
    connection: duckdb.DuckDBPyConnection, pattern: str, paths: tuple[str, ...]
) -> LoadedFiles:
    files = [_File(path) for path in paths]
    for file in files:
        file.study(connection, whole=False)
    runs_on = any(may_run_on(file.readable, file.layout.delimiter) for file in files)
    allowances = {"serial", "untidy"} if runs_on or any(f.layout.above for f in files) else set()
    is_inspected = False
    while True:
        if "untidy" in allowances and not is_inspected:
            is_inspected = True
            for file in files:
                file.study(connection, whole=True)
        try:
            return _load(connection, pattern, files, allowances)
        except duckdb.Error as error:
            allowance = _allowance_for(str(error), pattern)
            if allowance is None or allowance in allowances:
                raise
            allowances.add(allowance)


def _allowance_for(error: str, pattern: str) -> str | None:
    if "parallel scanner does not support" in error or "Parallel CSV Reader" in error:
        return "serial"
    if "Maximum line size" in error:
        if f"of {MAX_LINE_BYTES} bytes" in error:
            raise FileError(
                f"{pattern} has a row of more than {MAX_LINE_BYTES // 10**6} MB. "
                "Look for an unclosed quote."
            )
        return "long_lines"
    return "untidy" if re.search(_NEEDS_INSPECTION, error.split("Possible")[0]) else None


def _readers(
    connection: duckdb.DuckDBPyConnection,
    pattern: str,
    files: list[_File],
    allowances: set[str],
    of_copies: bool,
) -> Iterator[CsvReader]:
    """One reader for each run of files that are laid out alike, and each header in a file."""

    def manner(file: _File) -> tuple[CsvLayout, dict[str, str], bool, str | None]:
        options = compression(file.readable if of_copies else file.path)
        if file.decoded and not of_copies:
            options["encoding"] = file.decoded.encoding
        alone = file.path if file.layout.above else None
        return file.layout, options, file.keeps_empty_rows, alone

    has_folders = is_partitioned([file.path for file in files])
    for (layout, options, keeps_empty_rows, _), alike in groupby(files, manner):
        run = list(alike)
        paths = tuple(file.readable if of_copies else file.path for file in run)
        named = for_duckdb(connection, pattern, paths)
        for section in _sections(layout):
            folders = folder_columns([f.path for f in run], section.names) if has_folders else {}
            lenience = dict.fromkeys(allowances, True)
            yield CsvReader(paths, named, section, options, folders, keeps_empty_rows, **lenience)


def _sections(layout: CsvLayout) -> list[CsvLayout]:
    return [*(_sections(layout.above) if layout.above else ()), layout]


def _load(
    connection: duckdb.DuckDBPyConnection, pattern: str, files: list[_File], allowances: set[str]
) -> LoadedFiles:
    readers = shown = list(_readers(connection, pattern, files, allowances, of_copies=True))
    if any(file.decoded for file in files):
        shown = list(_readers(connection, pattern, files, allowances, of_copies=False))
    rows = sql.union(reader.text(checked=True) for reader in readers)
    first = readers[0]
    names = first.layout.names if _is_bare(readers) else connection.sql(sql.render(rows)).columns
    fields = {name: Cells(sql.column(name), ANY) for name in names}
    conventions = [DECIMAL_COMMA] if first.layout.delimiter == ";" else []
    if text_bytes(tuple(file.readable for file in files)) > LARGE_BYTES:
        limit_memory(connection, rows)
    table = load_typed(connection, rows, fields, conventions)
    ragged = None
    if first.untidy:
        faulty = sql.union(reader.ragged() for reader in readers)
        ((count,),) = sql.fetch(connection, sql.select(faulty, exp.Count(this=exp.Star())))
        lines = next(filter(None, (file.ragged_lines for file in files)), [])
        query = sql.render(sql.union(reader.ragged() for reader in shown))
        ragged = RaggedLines(count, tuple(lines), query) if count else None
    noted = [file for file in files if any(file.notes())]
    notes = [note for file in noted[:_LINES_SHOWN] for note in file.notes()]
    if others := [file.path for file in noted[_LINES_SHOWN:]]:
        notes.append(f"There are notes of these kinds on {some_of(others)} too.")
    return LoadedFiles(
        table,
        _source(shown, fields),
        ragged,
        notes=tuple(notes),
        decoded_source=None if shown is readers else _source(readers, fields),
    )


def _is_bare(readers: list[CsvReader]) -> bool:
    return len(readers) == 1 and readers[0].is_plain


def _source(readers: list[CsvReader], fields: dict[str, Cells]) -> str:
    if _is_bare(readers):
        prepared = {name: cells for name, cells in fields.items() if cells.spelling.prepare}
        types = {name: cells.spelling.type for name, cells in fields.items()}
        source = readers[0].read(types | dict.fromkeys(prepared, "VARCHAR"))
        source = typed(source, prepared) if prepared else source
    else:
        source = typed(sql.union(reader.text() for reader in readers), fields)
    return sql.render(sql.from_item(source))

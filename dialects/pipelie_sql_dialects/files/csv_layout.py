"""Where the table sits in a CSV file: its separator, its header and its width.

DuckDB's sniffer finds the separator. It is not asked for the header, because it takes a
spreadsheet's title, or a row of group names, for one.
"""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import duckdb

from . import sql
from .encoding import open_text, require_utf8
from .loaded import FileError
from .packing import compression
from .paths import empty_file, unglob
from .spellings import ANY, narrow

MAX_LINE_BYTES = 30_000_000  # a longer row is almost surely an unclosed quote
_TOO_LONG = f"more than {MAX_LINE_BYTES // 10**6} MB or an unclosed quote"
_HEAD_ROWS = 200  # that decide the layout: far more than any title, and quick to read in Python
_BODY_ROWS = 20  # enough to show a column's type; more would let one bad cell hide it
_SPACED_SHARE = 0.8  # of cells; a writer spaces every one, and hand edits may miss a few
_RECORDS_IN_A_ROW = 3  # two rows of one width can be chance
_DETAIL_CELLS = 2  # a label and its value
_SEP_LINE_LENGTH = 100  # a longer first line is not Excel's `sep=;`
_MOST_TITLE_ROWS = 30  # the details above a bank's or a bureau's export take fewer
Row = list[str]


@dataclass(frozen=True)
class CsvLayout:
    delimiter: str = ","
    escape: str = '"'
    quote: str = '"'
    skip: int = 0
    """Rows above the data, the header included."""
    names: tuple[str, ...] = ()
    width: int = 0
    """Fields in a line: more than there are names where lines end in a separator."""
    spaced: bool = False
    """Whether a space follows each separator."""
    titles: int = 0
    """Rows above the header that hold something, but no data."""
    above: CsvLayout | None = None
    """The data above the header, where files were joined end to end."""
    rows: int | None = None
    """How many rows hold something, if another header ends them."""

    def records(self, path: str, strict: bool = False) -> Iterator[tuple[int, Row]]:
        """Each row with the line on which it starts, which DuckDB can't tell."""
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
        with open_text(path) as file:
            reader = csv.reader(
                file,
                delimiter=self.delimiter,
                quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
                escapechar="\\" if self.escape == "\\" else None,
                skipinitialspace=self.spaced,
                strict=strict,
            )
            line = 1
            try:
                for row in reader:
                    yield line, row
                    line = reader.line_num + 1
            except csv.Error as error:
                if "field limit" in str(error):
                    raise BrokenQuoteError(path, line, _TOO_LONG) from None
                raise BrokenQuoteError(path, line) from None


class BrokenQuoteError(FileError):
    def __init__(self, path: str, line: int, fault: str = "a stray or unclosed quote") -> None:
        super().__init__(
            f"{path} has {fault} in the row on line {line}. "
            'Close every quote, and write a quote inside a quoted field as "".'
        )


def find_layout(connection: duckdb.DuckDBPyConnection, path: str, known: CsvLayout) -> CsvLayout:
    """Complete a layout of which the quoting is known."""
    require_utf8(path)
    with open_text(path) as file:
        declared = re.fullmatch(r'"?sep=(.)"?\s*', file.readline(_SEP_LINE_LENGTH), re.IGNORECASE)
    layout = replace(known, delimiter=declared[1] if declared else _sniff(connection, path, known))
    head = _head(path, layout, bool(declared))
    if not declared and _usual_width(head) == 1:
        layout = replace(layout, delimiter=",")
        head = _head(path, layout, False)
    if _is_spaced(list(head.values())):
        layout = replace(layout, spaced=True)
        head = _head(path, layout, bool(declared))
    return _with_header(path, layout, head)


def _sniff(connection: duckdb.DuckDBPyConnection, path: str, known: CsvLayout) -> str:
    sniffed = sql.call(
        "sniff_csv",
        unglob(path),
        quote=known.quote,
        escape=known.escape,
        comment="",
        header=False,
        all_varchar=True,
        null_padding=True,
        strict_mode=False,
        ignore_errors=True,
        sample_size=_HEAD_ROWS,
        **compression(path),
    )
    try:
        return str(sql.fetch(connection, sql.select(sniffed, sql.column("Delimiter")))[0][0])
    except duckdb.InvalidInputException:
        return "\t" if ".tsv" in path.lower() else ","  # reading it will name the fault


def _head(path: str, layout: CsvLayout, skip_first: bool) -> dict[int, Row]:
    """The first rows that hold anything, by position."""
    rows = islice(enumerate(layout.records(path)), skip_first, None)
    head = dict(islice(((at, row) for at, (_, row) in rows if _extent(row)), _HEAD_ROWS))
    if not head:
        raise empty_file(path)
    return head


def _is_spaced(rows: list[Row]) -> bool:
    """Whether a space follows each separator. If the header has none, padding is in the data."""
    spaced = [cell[0] == " " for row in rows[:_BODY_ROWS] for cell in row[1:] if cell]
    first = next((row for row in rows if _extent(row) > 1), [])
    return bool(first) and first[1].startswith(" ") and sum(spaced) > _SPACED_SHARE * len(spaced)


def _extent(row: Row) -> int:
    """How many fields there are up to the last one that is not blank."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)


def _usual_width(head: dict[int, Row]) -> int:
    """The commonest number of fields; in a tie the earliest, unless that is a lone title."""
    counts = Counter(map(len, head.values()))
    return max(counts, key=lambda width: (counts[width], width > 1))


def _with_header(path: str, layout: CsvLayout, head: dict[int, Row]) -> CsvLayout:
    positions, rows, width = list(head), list(head.values()), _usual_width(head)
    used = max(_extent(row) for row in rows if len(row) == width)
    # Titles and export details fill only the first cell or two of their rows.
    at = next(at for at, row in enumerate(rows) if len(row) >= used and 2 * _extent(row) > used)
    header, body = rows[at], [row for row in rows[at + 1 :] if len(row) == width]
    has_header = True
    if _is_data(header, body) or (at and len(rows[at - 1]) == width and _recurs(header, body)):
        while at and len(rows[at - 1]) == width and _is_data(rows[at - 1], body):
            at -= 1  # rows with only their first cells filled
        has_header = bool(at) and (len(rows[at - 1]) > 1 or positions[at - 1] + 1 == positions[at])
        at -= has_header
    elif body and "" in header[1:used] and all(body[0][:used]) and _is_header(body[0], body[1:]):
        at += 1  # the row above groups the names
    names = rows[at] if has_header else [""] * used
    found = _named(path, layout, names, positions[at] + has_header, width, used)
    above = {position: head[position] for position in positions[:at]}
    if not _holds_data(rows[:at], names, body):
        return replace(found, titles=at)
    section = _with_header(path, layout, above)
    if not (count := sum(position >= section.skip for position in above)):
        return replace(found, titles=at)
    return replace(found, above=replace(section, rows=count))


def _holds_data(above: list[Row], header: Row, body: list[Row]) -> bool:
    """Whether the rows above a header are records, rather than titles or export details."""
    names = {cell.strip() for cell in header} - {""}
    if any(2 * len(names & {cell.strip() for cell in row}) >= len(names) > 1 for row in above[:-1]):
        return True  # an earlier header
    split = [row for row in above if len(row) > 1]
    last = split[-_RECORDS_IN_A_ROW:]
    # Details are a label and a value, so they are narrow, and the first cell is no number.
    are_alike = len(last) == _RECORDS_IN_A_ROW and len(set(map(len, last))) == 1
    are_records = are_alike and (
        all(_extent(row) > _DETAIL_CELLS for row in last)
        or bool(narrow(ANY, {row[0] for row in last}))
    )
    is_like_below = any(_extent(row) > 1 and _is_data(row[:1], body) for row in split)
    return len(above) > _MOST_TITLE_ROWS or are_records or is_like_below


def _fits_below(row: Row, body: list[Row]) -> Iterator[bool]:
    """For each column of numbers or dates, whether the row's cell is one too."""
    for cell, below in zip(row, zip(*body[:_BODY_ROWS], strict=True), strict=False):
        cells = set(below) - {""}
        if cell and cells and narrow(ANY, cells):
            yield bool(narrow(ANY, cells | {cell}))


def _recurs(row: Row, body: list[Row]) -> bool:
    """Whether some of its cells are also values of their columns, as names rarely are."""
    others = (other for other in body if other != row)
    return any(a and a == b for other in others for a, b in zip(row, other, strict=False))


def _is_header(row: Row, body: list[Row]) -> bool:
    fits = list(_fits_below(row, body))
    return bool(fits) and not any(fits)


def _is_data(row: Row, body: list[Row]) -> bool:
    numbers = [cell for cell in row if cell.isdigit()]
    years = all(re.fullmatch(r"(19|20)\d\d", cell) for cell in numbers)
    if len(numbers) > 1 and (years or numbers == list(map(str, range(len(numbers))))):
        return False  # a column for each year, or a data frame's default names
    fits = _fits_below(row, body)
    return next(fits, False) and all(fits)


def _named(
    path: str, layout: CsvLayout, header: Row, skip: int, width: int, used: int
) -> CsvLayout:
    if len(header) < used:
        raise FileError(
            f"{path} has {len(header)} names in its header but {used} fields in most rows. "
            "Give every column a name, and quote values that hold the separator."
        )
    count = max(used, _extent(header))
    names = unique_names([cell.strip() for cell in header[:count]])
    return replace(layout, skip=skip, names=names, width=max(width, count))


def unique_names(given: list[str]) -> tuple[str, ...]:
    """Names as DuckDB needs them: none blank, and no two alike but for case."""
    reserved = {name.lower() for name in given}
    names: dict[str, str] = {}
    for position, written in enumerate(given):
        name = stem = written.replace("\0", "") or f"column{position}"
        copies = 0
        while name.lower() in names or (name != written and name.lower() in reserved):
            copies += 1
            name = f"{stem}_{copies}"
        names[name.lower()] = name
    return tuple(names.values())

"""The ways in which a whole column of text can spell numbers, booleans, dates or timestamps.

DuckDB's casts take '007', '1_000' and '0x1F' for numbers, so a pattern decides instead.
The patterns mean the same to Python and to DuckDB. The first spelling that fits wins.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from .sql import call

DECIMAL_COMMA = "decimal comma"
_DAY_FIRST, _MONTH_FIRST = "day first", "month first"


@dataclass(frozen=True)
class Spelling:
    type: str
    pattern: str
    prepare: Callable[[exp.Expr], exp.Expr] | None = None
    """Turns the text into something that a plain cast reads."""
    shows: str | None = None
    """The convention that a column spelled this way proves for its file."""
    readings: tuple[tuple[str, "Spelling"], ...] = ()
    """Where the pattern is ambiguous: how to read it under each convention."""

    as_printed: bool = False
    """Whether DuckDB prints the type this way, so that a cell which prints back fits."""

    def matches(self, cells: Collection[str]) -> bool:
        return all(map(re.compile(self.pattern, re.ASCII).fullmatch, cells))

    def value(self, cell: exp.Expr, or_null: bool = False) -> exp.Expr:
        prepared = self.prepare(cell.copy()) if self.prepare else cell.copy()
        if self.type == "VARCHAR":
            return prepared
        cast = exp.TryCast if or_null else exp.Cast
        return cast(this=prepared, to=exp.DataType.build(self.type, dialect="duckdb"))

    def under(self, conventions: Collection[str | None]) -> "Spelling":
        """This spelling, read as the file's other columns suggest if they agree."""
        readings = [reading for shown, reading in self.readings if shown in conventions]
        return replace(readings[0], pattern=self.pattern) if len(readings) == 1 else self


TEXT = Spelling("VARCHAR", "(?s).*")
EMPTY = Spelling("VARCHAR", r"[^\s\S]")

_INTEGER = r"-?(?:0|[1-9]\d*)"
_EXACT = r"(?:0|[1-9]\d{0,14})"  # what a DOUBLE holds without losing a digit
_EXPONENT = r"(?:[eE](?:[+-]?[0-2]?\d?\d|[+-]?30[0-7]|-3[01]\d))?"
_THOUSANDS = ". \u00a0\u202f"  # where a comma marks the decimals
_NOT_FINITE = "nan|NaN|inf|Inf|Infinity"


def _without_commas(cell: exp.Expr) -> exp.Expr:
    return call("replace", cell, ",", "")


def _with_point(cell: exp.Expr) -> exp.Expr:
    return call("replace", call("regexp_replace", cell, f"[{_THOUSANDS}]", "", "g"), ",", ".")


_COMMA_DECIMALS = Spelling(
    "DOUBLE",
    rf"-?(?:{_EXACT}|[1-9]\d{{0,2}}(?:[{_THOUSANDS}]\d{{3}}){{1,4}}),\d+{_EXPONENT}|-?{_EXACT}",
    _with_point,
    shows=DECIMAL_COMMA,
)
NUMBERS = (
    Spelling("BIGINT", _INTEGER, as_printed=True),
    Spelling("HUGEINT", _INTEGER),
    # 1.234 is a thousand and more where commas mark decimals.
    Spelling(
        "DOUBLE",
        rf"-?(?:{_EXACT}|[1-9]\d{{0,2}}\.\d{{3}})",
        readings=((DECIMAL_COMMA, TEXT),),
    ),
    Spelling("DOUBLE", rf"-?(?:(?:{_EXACT}(?:\.\d+)?|\.\d+){_EXPONENT}|{_NOT_FINITE})"),
)
_LOCAL_NUMBERS = (
    Spelling(
        "VARCHAR",
        rf"-?(?:{_EXACT}|[1-9]\d{{0,2}},\d{{3}})",
        readings=((DECIMAL_COMMA, _COMMA_DECIMALS),),
    ),
    _COMMA_DECIMALS,
    Spelling("DOUBLE", r"-?(?:0|[1-9]\d{0,2}(?:,\d{3}){0,4})(?:\.\d+)?", _without_commas),
)
BOOLEANS = (
    Spelling("BOOLEAN", "true|false", as_printed=True),
    Spelling("BOOLEAN", "True|False"),
    Spelling("BOOLEAN", "TRUE|FALSE"),
)

_MONTH = "(?:0?[1-9]|1[0-2])"
_FIELDS = {
    "%Y": r"\d{4}",
    "%m": _MONTH,
    "%d": r"(?:0?[1-9]|[12]\d|3[01])",
    "%b": "[A-Za-z]{3}",
    "%B": "[A-Za-z]{3,9}",
    "%H": r"(?:[01]?\d|2[0-3])",
    "%I": _MONTH,
    "%M": r"[0-5]\d",
    "%S": r"[0-5]\d",
    "%f": r"\d{1,6}",
    "%p": "[AP]M",
    ".": r"\.",
}
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_UNAMBIGUOUS_DAYS = (
    *("%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y"),
    *("%d %B %Y", "%b %d, %Y", "%b %d %Y", "%B %d, %Y"),
)
_ISO_DAY = r"\d{4}-\d\d-\d\d"
_ISO_MINUTE = r"(?:[01]\d|2[0-3]):\d\d"
_HAS_YEAR = re.compile(r"(?:^\d{4}[-/.]\d|[\w,][-/. ]\d{4}(?: \d\d?:|$))", re.ASCII)


def _written_as(layout: str, shows: str | None = None) -> Spelling:
    pattern = re.sub(r"%\w|\.", lambda field: _FIELDS[field[0]], layout)
    kind = "TIMESTAMP" if "%M" in layout else "DATE"
    return Spelling(kind, pattern, lambda cell: call("try_strptime", cell, layout), shows)


def _dates() -> Iterator[Spelling]:
    yield Spelling("DATE", _ISO_DAY, as_printed=True)
    for gap in " T":
        minute = _ISO_DAY + gap + _ISO_MINUTE
        microsecond = rf"{minute}:\d\d(?:\.\d{{1,6}}0*)?"
        yield Spelling("TIMESTAMP", microsecond, as_printed=gap == " ")
        yield Spelling("TIMESTAMPTZ", rf"{microsecond}(?:Z| UTC|[+-]\d\d(?::?\d\d)?)")
        yield Spelling("TIMESTAMP_NS", rf"{minute}:\d\d(?:\.\d{{1,9}})?")
        yield Spelling("TIMESTAMP", minute)
    for clock in _CLOCKS:
        for mark in "/-":
            day_first = _written_as(f"%d{mark}%m{mark}%Y{clock}", _DAY_FIRST)
            month_first = _written_as(f"%m{mark}%d{mark}%Y{clock}", _MONTH_FIRST)
            yield Spelling(
                "VARCHAR",
                _written_as(f"%m{mark}%m{mark}%Y{clock}").pattern,
                readings=((_DAY_FIRST, day_first), (_MONTH_FIRST, month_first)),
            )
            yield day_first
            yield month_first
        yield from (_written_as(day + clock) for day in _UNAMBIGUOUS_DAYS)


DATES = tuple(_dates())
ANY = (*NUMBERS, *_LOCAL_NUMBERS, *BOOLEANS, *DATES)


def narrow(candidates: Sequence[Spelling], cells: Collection[str]) -> Sequence[Spelling]:
    """The candidates from the first that matches every cell on; none means text."""
    dated = all(map(_HAS_YEAR.search, cells))  # spares plain text a hundred compilations
    for position, spelling in enumerate(candidates):
        if not dated and spelling is DATES[0]:
            break
        if spelling.matches(cells):
            return candidates[position:]
    return ()

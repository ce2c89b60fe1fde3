"""Parse text cells into a table, giving a column a type only if every cell in it has that type.

Types are guessed from the first rows and checked on every row while loading, so a clean file is
parsed once. A cell that does not fit stops the load, and the guesses are corrected.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from uuid import uuid4

import duckdb
from sqlglot import exp

from . import sql
from .spellings import EMPTY, TEXT, Spelling, narrow

_GUESS_ROWS = 200  # matched in Python; a wrong guess costs time, never a wrong type
_EARLY_ROWS = 50_000  # searched first for a misfit, which usually spares a pass over the file
_MISFIT = "a cell does not fit its column's type"


@dataclass
class Cells:
    """A column or struct field that is read as text, and the spellings it may still have."""

    text: exp.Expr
    candidates: Sequence[Spelling]
    spelling: Spelling = TEXT


Field = Cells | Mapping[str, "Field"]
"""A mapping is a struct, with all of its fields."""


def load_typed(
    connection: duckdb.DuckDBPyConnection,
    rows: exp.Expr,
    fields: Mapping[str, Field],
    conventions: Collection[str] = (),
) -> str:
    """Store `rows` in a new table and return its name. Sets each field's `spelling`."""
    table = f"file_{uuid4().hex}"
    columns = [cells for cells in _leaves(fields) if cells.candidates]
    _guess(connection, rows, columns)
    while True:
        shown = {
            *conventions,
            *(cells.candidates[0].shows for cells in columns if cells.candidates),
        }
        for cells in columns:
            cells.spelling = cells.candidates[0].under(shown) if cells.candidates else TEXT
        query = _checked(rows, fields)
        try:
            sql.fetch(
                connection, exp.Create(this=exp.table_(table), kind="TABLE", expression=query)
            )
        except duckdb.Error as error:
            early = sql.select(rows).limit(_EARLY_ROWS, copy=False)
            if not (
                _MISFIT in str(error)
                and any(_correct(connection, part, columns) for part in (early, rows))
            ):
                raise
        else:
            return table


def typed(rows: exp.Expr, fields: Mapping[str, Field]) -> exp.Select:
    """`rows` with every field converted as it is spelled."""
    changed = [
        _rebuilt(sql.column(name), field, lambda c: c.spelling.value(c.text)).as_(sql.name(name))
        for name, field in fields.items()
        if any(cells.spelling.type != "VARCHAR" for cells in _leaves(field))
    ]
    return sql.select(rows, exp.Star(replace=changed))


def _checked(rows: exp.Expr, fields: Mapping[str, Field]) -> exp.Select:
    """Like `typed`, but raises at the first cell that does not fit."""
    prefix = uuid4().hex
    converted: dict[str, exp.Expr] = {}  # in an inner query, so that each cell is cast once

    def check(cells: Cells) -> exp.Expr:
        if cells.spelling is TEXT:
            return cells.text.copy()
        name = f"{prefix}_{len(converted)}"
        converted[name] = cells.spelling.value(cells.text, or_null=True)
        value = sql.column(name)
        return sql.when(_misfits(cells, value), sql.call("error", _MISFIT), value)

    # Listed one by one: DuckDB binds a long `* REPLACE` in quadratic time.
    values = [
        _rebuilt(sql.column(name), field, check).as_(sql.name(name), copy=False)
        for name, field in fields.items()
    ]
    casts = (value.as_(sql.name(name), copy=False) for name, value in converted.items())
    return sql.select(sql.select(rows, exp.Star(), *casts), *values)


def _leaves(field: Field) -> Iterator[Cells]:
    if isinstance(field, Cells):
        yield field
    else:
        for inner in field.values():
            yield from _leaves(inner)


def _rebuilt(place: exp.Expr, field: Field, value: Callable[[Cells], exp.Expr]) -> exp.Expr:
    if isinstance(field, Cells):
        return value(field)
    inner = {
        name: _rebuilt(sql.call("struct_extract", place.copy(), name), child, value)
        for name, child in field.items()
    }
    return sql.when(sql.is_null(place), exp.Null(), sql.literal(inner))


def _misfits(cells: Cells, value: exp.Expr) -> exp.Expr:
    """True for a cell that is not spelled so, or has no `value`, like 30 February."""
    spelling, text = cells.spelling, cells.text
    misspelled = sql.call("regexp_full_match", text.copy(), spelling.pattern).not_()
    lost = exp.and_(sql.is_null(value), sql.is_null(text).not_())
    misfit = exp.or_(misspelled, lost, copy=False)
    if not spelling.as_printed:
        return misfit
    # Printing the value back costs a third of matching the pattern.
    doubtful: exp.Expr = exp.NullSafeNEQ(this=exp.cast(value, "VARCHAR"), expression=text.copy())
    if spelling.type in ("DATE", "TIMESTAMP"):
        doubtful = exp.or_(doubtful, value.between("0001-01-01", "9999-12-31").not_())
    return sql.when(doubtful, misfit, exp.false())


def _guess(connection: duckdb.DuckDBPyConnection, rows: exp.Expr, columns: list[Cells]) -> None:
    if not columns:
        return
    first = sql.select(rows, *(cells.text.copy() for cells in columns))
    sample = sql.fetch(connection, first.limit(_GUESS_ROWS, copy=False))
    for position, cells in enumerate(columns):
        seen = {row[position] for row in sample} - {None}
        cells.candidates = narrow((EMPTY, *cells.candidates), seen)


def _correct(connection: duckdb.DuckDBPyConnection, rows: exp.Expr, columns: list[Cells]) -> bool:
    """Move each column that has a misfit in `rows` on to a later spelling. False if none has."""
    guessed = [cells for cells in columns if cells.spelling is not TEXT]
    if not guessed:
        return False
    odd = [
        sql.when(_misfits(cells, cells.spelling.value(cells.text, or_null=True)), cells.text.copy())
        for cells in guessed
    ]
    # min, so that the example is the same on every run
    (found,) = sql.fetch(connection, sql.select(rows, *(sql.call("min", cell) for cell in odd)))
    for cells, example in zip(guessed, found, strict=True):
        if example is not None:
            cells.candidates = narrow(cells.candidates[1:], [example])
    return any(cell is not None for cell in found)

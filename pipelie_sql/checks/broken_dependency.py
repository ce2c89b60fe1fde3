"""A code that nearly always has one description, and sometimes another."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from sqlglot import exp

from pipelie_sql.core.knowledge import roles
from pipelie_sql.core.phrasing import percent
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures.base import Query, Scope, nested
from pipelie_sql.measures.text import Text, TextSurvey, is_present
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column, Kind

from .base import Check, Steps, Subject

check = Check("broken_dependency", "Columns that contradict each other.")

MOST_CODES, MOST_DESCRIPTIONS = 6, 20  # columns; the work grows with their product
COMPARED_CELLS = 100_000  # rows times pairs of columns, which keeps the statement quick
FEWEST_GROUPS = 10  # codes; fewer agree with a description by chance
STRAY, RARE = 0.08, 0.02  # of the rows may be odd: with values that no code has, and with any
NOVEL = 0.7  # of the odd rows; values that no code has are slips, not changes
FEWEST_DESCRIPTIONS = 8  # among fewer, a value that no code has is just a rare category
ROWS_PER_CODE = 5  # smaller groups agree by chance
MOST_ALIKE = 0.7  # of the rows; a description more common than this fits any code
_CHANGING = roles.vocabulary("status stage step event action result outcome method channel plan")

CONFLICT = check.variant(
    "conflict",
    meaning="One id or code has two different descriptions: a zip code with two cities, a product "
    "with two names. A GROUP BY splits it, and a join on it multiplies.",
    method=f"The first {MOST_CODES} columns named as codes are set against the first "
    f"{MOST_DESCRIPTIONS} text columns, on a few thousand rows. The odd rows must be under 2%, or "
    "under 8% where their values belong to no code at all. The rows counted disagree with most "
    "rows of their code.",
    fix="Take the description from one table keyed by the code, or correct the odd rows.",
    explained_by=(
        *(f"vocabulary_collisions/{name}" for name in ("punctuation", "abbreviation", "spelling")),
        *("encoding/mojibake", "mixed_types/stray_text", "parse_carnage/mixed_formats"),
    ),
    traits=Trait.CAN_OUTGROW,
)


class _Pair(NamedTuple):
    """Of the rows whose code has at least three, and a value that most of them share."""

    code: int
    description: int
    codes: int
    descriptions: int  # that are the usual one for some code
    rows: int
    odd_rows: int
    novel_rows: int  # odd, with a value that is usual for no code
    split_rows: int  # of codes with no usual value, which are not among `rows`


@check.once
def conflicts(subject: Subject) -> Steps:
    table = subject.table
    named = (c for c in table.of_kind(Kind.TEXT, Kind.INTEGER, Kind.UUID) if _is_code(c))
    codes = [column for column in named if [column] != subject.key][:MOST_CODES]
    descriptions = table.of_kind(Kind.TEXT)[:MOST_DESCRIPTIONS]
    if not codes or not descriptions or subject.rows < 3 * FEWEST_GROUPS:
        return
    records = yield from _agreement(subject.scope, codes, descriptions)
    pairs = [_Pair(*map(int, record)) for record in records]
    for pair in sorted(pairs, key=lambda p: (p.description, p.odd_rows / p.rows, p.code)):
        code, description = codes[pair.code], descriptions[pair.description]
        text = yield from TextSurvey(description)
        if _is_conflict(pair, description.name, text):
            yield CONFLICT.found(
                description,
                f"Rows with the same {code.name} agree on it in "
                f"{percent(1 - pair.odd_rows / pair.rows)} of the rows compared. The rest differ.",
                _is_odd(code, description, text),
                determined_by=code.name,
            )


def _is_conflict(pair: _Pair, name: str, text: Text) -> bool:
    share = pair.odd_rows / pair.rows
    is_novel = pair.novel_rows >= NOVEL * pair.odd_rows and pair.descriptions >= FEWEST_DESCRIPTIONS
    is_rare = share <= RARE and pair.rows >= ROWS_PER_CODE * pair.codes and pair.split_rows == 0
    is_varied = text.top <= MOST_ALIKE * text.filled and not text.placeholders
    is_fixed = is_varied and not roles.suggests(name, _CHANGING)
    return (is_novel and share <= STRAY) or (is_rare and is_fixed)


def _is_code(column: Column) -> bool:
    return roles.is_identifier(column.name) or roles.words(column.name) == ("country",)


def _is_odd(code: Column, description: Column, text: Text) -> Expr:
    counted = sql.count(sql.when(is_present(description, text), 1))
    return sql.expression(
        ":both AND 2 * :alike < :all",
        both=sql.all_of(code.is_filled, is_present(description, text)),
        alike=sql.over(counted, [code.value, description.value]),
        all=sql.over(counted, [code.value]),
    )


def _agreement(scope: Scope, codes: Sequence[Column], descriptions: Sequence[Column]) -> Query:
    """A `_Pair` for each code and description that nearly agree. Only counts come back."""
    dialect = scope.dialect
    rows = max(1500, COMPARED_CELLS // (len(codes) * len(descriptions)))
    kept = sql.numbered("b", (column.text for column in descriptions))
    # Some rows of every code, and all rows of some codes: the first serves a few large groups,
    # and the second many small ones.
    stride = ceil(2 * scope.sample_rows / rows)
    some = scope.about(rows // 2)
    whole = [sql.all_of(c.is_filled, dialect.one_in([c.value], stride)) for c in codes]
    hashes = (
        sql.when(sql.all_of(code.is_filled, sql.any_of(some, is_whole)), dialect.hash([code.value]))
        for code, is_whole in zip(codes, whole, strict=True)
    )
    left = sql.numbered("a", hashes)
    chosen = sql.select(left | kept, scope.sample(), sql.any_of(some, *whole))
    by_code = dialect.stack(sql.subquery(chosen), list(map(exp.column, left)), "i", "a", list(kept))
    thinned = nested(by_code, "SELECT * WHERE a IS NOT NULL")
    cells = dialect.stack(sql.subquery(thinned), list(map(exp.column, kept)), "j", "b", "ia")
    return Query(
        nested(
            cells,
            "SELECT i, j, a, :hashed AS b, COUNT(*) AS n WHERE b IS NOT NULL GROUP BY 1, 2, 3, 4",
            "SELECT i, j, b, n, SUM(n) OVER (PARTITION BY i, j, a) AS size, "
            "MAX(n) OVER (PARTITION BY i, j, a) AS top",
            "SELECT i, j, COUNT(CASE WHEN 2 * n > size THEN 1 END) AS codes, "
            "SUM(CASE WHEN 2 * top > size AND size >= 3 THEN n ELSE 0 END) AS settled, "
            "SUM(CASE WHEN 2 * top > size AND n < top THEN n ELSE 0 END) AS odd, "
            "COUNT(CASE WHEN 2 * n > size AND size >= 3 THEN 1 END) AS large, "
            "SUM(CASE WHEN 2 * top <= size AND size >= 3 THEN n ELSE 0 END) AS split "
            "GROUP BY i, j, b",
            "SELECT i, j, SUM(large) AS codes, COUNT(CASE WHEN large > 0 THEN 1 END) AS usual, "
            "SUM(settled) AS settled, SUM(odd) AS odd, "
            "SUM(CASE WHEN codes = 0 THEN odd ELSE 0 END) AS novel, SUM(split) AS split "
            "GROUP BY i, j",
            "SELECT i, j, codes, usual, settled, odd, novel, split "
            "WHERE codes >= :fewest AND odd > 0 AND 10 * (odd + split) <= settled",
            hashed=dialect.hash([exp.column("b")]),
            fewest=FEWEST_GROUPS,
        )
    )

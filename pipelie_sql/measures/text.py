"""One survey of all text columns. Values are grouped first, so each is examined once.

A value leaves the warehouse only if it passes `_OFFERED` and then `privacy.screened`.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NamedTuple, Self, TypeVar

from sqlglot import exp

from pipelie_sql.core.knowledge import patterns
from pipelie_sql.core.translated import translated
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.dialect import Dialect
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column

from .base import SHARED_BY_ROWS, Fetch, Measure, Records, Scope, nested
from .privacy import screened

N = TypeVar("N", int, float)
MOST_LABELS = 1000  # a column of more values is no category
EXAMINED_VALUES = 10_000  # per sampled column; rarer values beyond these are thinned and weighted
JUDGED_VALUES = 50  # rare ones, which tell whether the few common values are of a private kind
WORDS, LONG = "a", "…"  # the shapes of a value without digits and of a long one
MARKS = (*patterns.NUMERIC_MARKS, *patterns.ENCODING_MARKS, "spaced", "ellipsis")
# A category has few rare values: those that fewer than SHARED_BY_ROWS rows hold.
RARE_SHARE = 0.45  # of its rows at most; names and notes have more
RARE_LABELS, RARE_PER_COMMON = 30, 4  # typos: so many, and so many more for each common label
FEW_LABELS, FEW_RARE_SHARE = 3, 0.1  # fewer common ones with more rare rows: text with a default
LONGER_LABEL = 12  # characters past the longest common label; a longer rare one may be a note
LONGEST_LABEL = 200  # characters of any value that leaves; a longer one is free text
ONLY_DAY = 0.9  # of the rows: a date that so many hold is no one person's
SHORT = 8  # characters; a longer value that a sample holds once is not tried as a placeholder
MOST_SHAPES = 60  # the rest are too rare to be a format
LENGTHS = 12  # the longest, among which a cut-off shows
UNTHINNED = 25  # rows; a value that so many hold is always examined, so its count is exact
LONGEST_SHAPE = 48  # characters: longer than any date, number or id

_COUNTS = "SELECT c, v, COUNT(*) AS n WHERE v IS NOT NULL GROUP BY c, v"
_TAGGED = f"""
SELECT c, v, n, LENGTH(v) AS len,
  CASE WHEN n < :repeats AND LENGTH(v) > {SHORT} THEN 0
    WHEN :placeholder THEN 1 ELSE 0 END AS absent
"""
_ROWS = "SUM(n * (1 - absent))"
_RARE_ROWS = "SUM(CASE WHEN n < :shared THEN n * (1 - absent) ELSE 0 END)"
_COMMON = "COUNT(CASE WHEN n >= :shared THEN 1 END)"
_COLUMNS = f"""
SELECT c, SUM(n) AS filled, COUNT(*) AS labels, SUM(n * len) AS characters, MAX(len) AS longest,
  MAX(n) AS top, CAST(CEIL(COUNT(*) / :examined) AS BIGINT) AS stride,
  MAX(CASE WHEN n >= :shared THEN len ELSE 0 END) AS longest_shared,
  CASE WHEN COUNT(*) <= :most
    AND 2 * SUM(CASE WHEN :is_dated THEN n ELSE 0 END) <= {_ROWS}
    AND {_RARE_ROWS} <= {RARE_SHARE} * {_ROWS}
    AND COUNT(CASE WHEN n < :shared THEN 1 END)
      <= {RARE_LABELS} + {RARE_PER_COMMON} * {_COMMON}
    AND ({_COMMON} >= {FEW_LABELS} OR {_RARE_ROWS} <= {FEW_RARE_SHARE} * {_ROWS})
  THEN 1 ELSE 0 END AS category
FROM _text_counts GROUP BY c
"""
_EXAMINED = """
SELECT t.c, v, n, len, absent, category, longest, longest_shared, labels, top, filled,
  CASE WHEN n >= :unthinned OR absent = 1 THEN 1 ELSE stride END AS w
FROM _text_counts AS t JOIN _text_columns AS s ON t.c = s.c
WHERE stride = 1 OR n >= :unthinned OR absent = 1 OR :picked
"""
_OFFERED = (
    f"""
    SELECT c, v, n, len, labels, top, CASE WHEN n >= :common AND NOT (:is_dated AND :is_one_day)
      OR category = 1 AND (n >= :shared OR len <= longest_shared + {LONGER_LABEL}
      AND v NOT LIKE '%@%') THEN 1 ELSE 0 END AS offered
    WHERE :allowed AND absent = 0 AND len <= {LONGEST_LABEL} AND (category = 1 OR top >= :common)
    """,
    "SELECT c, v, n, len, offered WHERE offered = 1 OR :judged",
)
_VALUES = (
    "SELECT c, v, n, absent FROM _text_values WHERE absent = 1",
    "SELECT c, v, n, 0 AS absent FROM _text_labels WHERE offered = 1 AND withheld = 0",
)
_WITHHELD = "SELECT c, len, n, is_private FROM _text_labels WHERE offered = 1 AND withheld = 1"
# Dates and times in ISO's layout move on by the day, so they are no labels.
_IS_DATED = (
    "(v LIKE '19__-__' OR v LIKE '20__-__' OR v LIKE '19__-__-__%' OR v LIKE '20__-__-__%' "
    "OR v LIKE '__:__:__%')"
)
_SHAPES = (
    "SELECT c, :shape AS shape, n * w AS n WHERE absent = 0",
    "SELECT c, shape, SUM(n) AS n GROUP BY c, shape",
    "SELECT c, shape, n, ROW_NUMBER() OVER (PARTITION BY c ORDER BY n DESC, shape) AS place",
    f"SELECT c, shape, n WHERE place <= {MOST_SHAPES}",
)
_LENGTHS = f"""
SELECT c, len, SUM(n * w) AS n, SUM(w) AS labels FROM _text_values
WHERE len > longest - {LENGTHS} AND absent = 0 GROUP BY c, len
"""
_COLLISIONS = (
    "SELECT c, :loose AS loose, n WHERE absent = 0 AND :wordy",
    "SELECT c, SUM(n) AS n GROUP BY c, loose HAVING COUNT(*) > 1",
    "SELECT c, COUNT(*) AS collisions, SUM(n) AS n GROUP BY c",
)


class Frequency(NamedTuple):
    rows: int = 0
    labels: int = 0  # distinct values


@dataclass(frozen=True)
class Text:
    """What the sample shows of a text column. Placeholders are in no shape, length or mark."""

    filled: int = 0
    distinct: int = 0
    mean_length: float = 0.0
    top: int = 0  # rows of the most common value
    is_category: bool = False
    values: dict[str, int] = field(default_factory=dict)  # its labels, or else its common values
    placeholders: dict[str, int] = field(default_factory=dict)  # candidates, as they are spelt
    shapes: dict[str, int] = field(default_factory=dict)
    lengths: dict[int, Frequency] = field(default_factory=dict)  # the longest dozen
    marks: dict[str, Frequency] = field(default_factory=lambda: dict.fromkeys(MARKS, Frequency()))
    collisions: Frequency = field(default_factory=Frequency)  # alike but for case and spacing
    is_private: bool = False
    withheld: tuple[tuple[int, int], ...] = ()  # the length and rows of each value not returned

    @property
    def unnamed(self) -> dict[str, int]:
        """All its labels as `without_names` gives them, whether or not they may leave."""
        known = ((len(label), n) for label, n in (self.values | self.placeholders).items())
        return without_names([*known, *self.withheld])

    @property
    def present(self) -> int:
        return self.filled - sum(self.placeholders.values())

    @translated
    def share(self, mark: str) -> float:
        return self.marks[mark].rows / max(self.present, 1)


@dataclass(frozen=True)
class TextSurvey(Measure[Text]):
    column: Column

    @classmethod
    def fetches(cls, measures: Sequence[Self], scope: Scope) -> Iterable[Fetch]:
        dialect, v = scope.dialect, exp.column("v")
        cells = dialect.stack(scope.sample(), [m.column.text for m in measures], "c", "v")
        examined = EXAMINED_VALUES if scope.is_sampled else max(scope.rows, 1)
        is_dated, values = sql.expression(_IS_DATED), exp.to_table("_text_values")
        stride = sql.expression(
            "CAST(CEIL(labels / :judged) AS BIGINT)", judged=float(JUDGED_VALUES)
        )
        offered = nested(
            values,
            *_OFFERED,
            allowed=scope.values,
            common=scope.common_count,
            is_dated=is_dated,
            # A date may be one person's, unless it is a conventional one or nearly the only one.
            is_one_day=sql.expression(
                f"NOT :is_marker AND (n < top OR n < {ONLY_DAY} * filled)",
                is_marker=sql.one_of(sql.expression("SUBSTRING(v, 1, 10)"), patterns.MARKER_DATES),
            ),
            judged=dialect.one_in([v], stride),
            shared=SHARED_BY_ROWS,
        )
        ctes = {
            "_text_counts": nested(
                cells,
                _COUNTS,
                _TAGGED,
                placeholder=is_placeholder(dialect, v),
                repeats=2 if scope.is_sampled else 1,
            ),
            "_text_columns": sql.query(
                _COLUMNS,
                most=MOST_LABELS,
                examined=examined,
                is_dated=is_dated,
                shared=SHARED_BY_ROWS,
            ),
            "_text_values": sql.query(
                _EXAMINED,
                unthinned=min(scope.common_count, UNTHINNED),
                picked=dialect.one_in([v], exp.column("stride")),
            ),
            "_text_labels": screened(offered, [m.column for m in measures], scope),
        }
        either = sql.union_all([sql.query(template) for template in _VALUES])
        selects = [
            sql.query("SELECT c, filled, labels, characters, top, category FROM _text_columns"),
            nested(either, "SELECT c, v, n, absent"),
            nested(values, *_SHAPES, shape=shape(dialect, v)),
            sql.query(_LENGTHS),
            _marks(dialect),
            nested(values, *_COLLISIONS, loose=loosely(v), wordy=is_wordy(dialect, v)),
            sql.query(_WITHHELD),
        ]
        return [Fetch.by_column(measures, selects, _decode, ctes)]


def without_names(labels: Iterable[tuple[int, N]]) -> dict[str, N]:
    """Each label's rows or share under its length and its rank among those as long, as in 12#1.

    Two such mixes can be compared, and unlike a hash this lets nobody test a guess.
    """
    ranks: Counter[int] = Counter()
    found = {}
    for length, rows in sorted(labels, key=lambda label: (-label[1], label[0])):
        ranks[length] += 1
        found[f"{length}#{ranks[length]}"] = rows
    return found


def is_placeholder(dialect: Dialect, text: Expr) -> Expr:
    bare = exp.Lower(this=dialect.trim(text, patterns.PLACEHOLDER_PADDING))
    return sql.expression(
        "LENGTH(:text) <= :longest AND :listed",
        text=text,
        longest=patterns.LONGEST_PLACEHOLDER,
        listed=sql.any_of(
            sql.one_of(bare, patterns.PLACEHOLDERS), sql.one_of(text, patterns.EXPORT_MARKERS)
        ),
    )


@translated
def is_present(column: Column, text: Text) -> Expr:
    """Neither NULL nor one of the placeholders that the survey saw."""
    if not text.placeholders:
        return column.is_filled
    return sql.negated(sql.one_of(column.text, text.placeholders))


def shape(dialect: Dialect, text: Expr) -> Expr:
    """Digits become 9, a month's name M and other letters a. A known unit stays as it is."""
    nines = dialect.translate(exp.Lower(this=text), "012345678", "999999999")
    months = dialect.replace_all(nines, patterns.MONTH, "M")
    return sql.expression(
        "CASE WHEN NOT :has_digit THEN :words WHEN LENGTH(:text) > :longest THEN :long "
        "WHEN :is_quantity THEN :nines ELSE :masked END",
        has_digit=dialect.matches(text, "[0-9]"),
        is_quantity=dialect.matches(exp.Lower(this=text), patterns.QUANTITY),
        masked=dialect.replace_all(months, patterns.LETTER[:-1] + "M]+", "a"),
        text=text,
        nines=nines,
        words=WORDS,
        long=LONG,
        longest=LONGEST_SHAPE,
    )


def is_wordy(dialect: Dialect, text: Expr) -> Expr:
    """Words or an e-mail address, not a code in which case can matter."""
    return dialect.matches(
        text, "[A-Za-z]{3}.* | .*[A-Za-z]{3}|^([A-Z]{4,}|([A-Z][a-z]+)?[A-Za-z][a-z]{3,})$|.@.+[.]"
    )


def loosely(text: Expr) -> Expr:
    """The value without case and spaces. Signs and decimal points stay."""
    return sql.call("REPLACE", exp.Lower(this=text), " ", "")


def _marks(dialect: Dialect) -> exp.Select:
    v = exp.column("v")
    tests = {"spaced": sql.expression("v LIKE '_% _%'")}
    tests["ellipsis"] = sql.expression("v LIKE '%...' OR v LIKE '%…'")
    for gate, marks in (("digits", patterns.NUMERIC_MARKS), ("odd", patterns.ENCODING_MARKS)):
        for name, pattern in marks.items():  # CASE, unlike AND, promises to test the gate first
            tests[name] = sql.when(exp.column(gate), dialect.matches(v, pattern), False)
    gates = sql.query(
        "SELECT c, v, n, w, :digits AS digits, :odd AS odd FROM _text_values WHERE absent = 0",
        digits=dialect.matches(v, "^ *[-+.]?[0-9][^a-df-z]*$|^[0-9]+[-/.]"),
        odd=dialect.matches(v, patterns.UNUSUAL_CHARACTER),
    )
    bits = (sql.when(tests[name], 1 << place, 0) for place, name in enumerate(MARKS))
    total = reduce(lambda a, b: exp.Add(this=a, expression=b), bits)
    by_marks = "SELECT c, :marks AS marks, SUM(n * w) AS n, SUM(w) AS labels GROUP BY 1, 2"
    # The LIMIT cuts nothing. It has each gate computed only once.
    return nested(gates.limit(2**53, copy=False), by_marks, marks=total)


def _commonest_first(counts: Iterable[Sequence[Any]]) -> dict[str, int]:
    return {value: int(-minus_rows) for minus_rows, value in sorted((-n, v) for v, n in counts)}


def _decode(
    totals: Records,
    values: Records,
    shapes: Records,
    lengths: Records,
    marks: Records,
    collisions: Records,
    withheld: Records,
) -> Text:
    """One column's summary, from its records of each of the survey's SELECTs."""
    if not totals:
        return Text()
    filled, distinct, characters, top, is_category = map(int, totals[0])
    collided, collided_rows = map(int, collisions[0]) if collisions else (0, 0)

    def marked(place: int) -> Frequency:
        hits = [(rows, labels) for bits, rows, labels in marks if int(bits) >> place & 1]
        return Frequency(*(int(sum(column)) for column in zip(*hits, strict=True)))

    return Text(
        filled,
        distinct,
        characters / filled,
        top,
        bool(is_category),
        values=_commonest_first((v, n) for v, n, absent in values if not absent),
        placeholders=_commonest_first((v, n) for v, n, absent in values if absent),
        shapes=_commonest_first(shapes),
        lengths={int(length): Frequency(int(n), int(labels)) for length, n, labels in lengths},
        marks={name: marked(place) for place, name in enumerate(MARKS)},
        collisions=Frequency(collided_rows, collided),
        is_private=any(int(is_private) for *_, is_private in withheld),
        withheld=tuple(sorted((int(length), int(n)) for length, n, _ in withheld)),
    )

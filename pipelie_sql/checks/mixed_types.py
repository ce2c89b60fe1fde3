"""Text columns that are nearly all numbers or dates, and what keeps them from being typed."""

import re
from collections import Counter

from sqlglot import exp

from pipelie_sql.core.findings import Finding
from pipelie_sql.core.knowledge import patterns, shapes
from pipelie_sql.core.phrasing import listed, percent
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures.base import SHARED_BY_ROWS
from pipelie_sql.measures.faults import text_rows
from pipelie_sql.measures.text import Text, TextSurvey, is_present
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.types import Column, Kind

from .base import Check, Steps, Subject
from .parse_carnage import NUMBER_LIKE, date_formats, has_off_format, neither, off_format
from .shared.absent import BINS

check = Check("mixed_types", "Stray text and units among numbers.")

FEWEST_ROWS = 10  # fewer do not show what a column holds
NUMERIC, NUMERIC_CODES = 0.9, 0.95  # of the rows; codes and bins may well hold letters
TOKENS = 3  # so few other labels are notes among numbers, even in half of the rows
QUANTITIES = 0.8  # of the rows; with fewer it is text that mentions a unit
SIZES = 12  # labels; fewer, such as 500 ml and 1 l, are names of sizes

STRAY_TEXT = check.variant(
    "stray_text",
    meaning="A column of numbers or dates holds other text too. A cast fails or turns it to NULL, "
    "and as text the column sorts wrongly.",
    method="At least 90% of the values are numbers, or half are and the rest are a few tokens. "
    "Every row is then tested, so one stray value is found.",
    fix="Decide what the text means, move that to its own column, and store a typed value.",
    explained_by=("mixed_types/units",),
    traits=Trait.CAN_OUTGROW,
)
UNITS = check.variant(
    "units",
    meaning="Numbers carry different units, or one unit in some rows only or in several spellings.",
    method="Shapes of values that are a number with a known unit or currency. The rows counted "
    "are those without the most common one.",
    fix="Convert to one unit, and store a plain number.",
)


@check.each(Kind.TEXT)
def among_dates(subject: Subject, column: Column) -> Steps:
    text = yield from TextSurvey(column)
    if date_formats(text) and (yield from has_off_format(subject, column, text)):
        is_text = sql.negated(column.matches(shapes.DATE_LIKE))
        at_fault = sql.all_of(off_format(column, text), is_text)
        yield STRAY_TEXT.found(column, "Holds other text among its dates or times.", at_fault)


@check.each(Kind.TEXT)
def among_numbers(subject: Subject, column: Column) -> Steps:
    text = yield from TextSurvey(column)
    if date_formats(text) or text.present < FEWEST_ROWS:
        return
    if finding := _units(column, text):
        yield finding
        return
    plain = text.marks["number"]
    styled = (
        n
        for s, n in text.shapes.items()
        if re.search(NUMBER_LIKE, s) and not re.search(patterns.NUMBER, s)
    )
    numeric = min(plain.rows + sum(styled), text.present)
    share = numeric / text.present
    other_labels = text.distinct - len(text.placeholders) - plain.labels
    if subject.is_identifier(column) or plain.labels < BINS:
        is_numeric = share >= NUMERIC_CODES
    else:
        is_numeric = share >= NUMERIC or (numeric >= text.present / 2 and other_labels <= TOKENS)
    if not is_numeric or (share == 1 and not subject.scope.is_sampled):
        return
    at_fault = neither(column, text, NUMBER_LIKE)
    rows = (yield from text_rows(column, text, at_fault)) if share == 1 else None
    shared = (v for v, n in text.values.items() if n >= SHARED_BY_ROWS)
    tokens = [value for value in shared if not re.search(NUMBER_LIKE, value)]
    example = f", such as {listed(map(repr, tokens[:3]))}" if tokens else ""
    yield STRAY_TEXT.found(column, f"Holds text among its numbers{example}.", at_fault, rows=rows)


def _units(column: Column, text: Text) -> Finding | None:
    units: Counter[str] = Counter()
    for shape, rows in text.shapes.items():
        if re.search(patterns.QUANTITY, shape):
            unit = re.sub(r"[-+]?9[9.,]*| ", "", shape)
            units[re.sub("(?<=[a-z]{3})s$", "", unit)] += rows
    if len(units) < 2 or units.total() < QUANTITIES * text.present or text.distinct < SIZES:
        return None
    ((main, _),) = units.most_common(1)
    spelt = "".join(f"[{character}]" for character in main) + ("s?" if len(main) > 2 else "")
    usual = f"^ *({spelt} ?[-+]?[0-9][0-9.,]*|[-+]?[0-9][0-9.,]* ?{spelt}) *$"
    is_usual = column.dialect.matches(exp.Lower(this=column.text), usual)
    shares = {unit or "no unit": round(n / text.present, 4) for unit, n in units.most_common(8)}
    named = (f"{unit} ({percent(share)})" for unit, share in shares.items())
    at_fault = sql.all_of(is_present(column, text), sql.negated(is_usual))
    return UNITS.found(column, f"The numbers come with {listed(named)}.", at_fault, units=shares)

"""Dates, times and numbers written in more than one way, or in none that parses."""

import re
from collections import Counter
from dataclasses import replace

from pipelie_sql.core.findings import Finding, Severity
from pipelie_sql.core.knowledge import patterns, roles, shapes
from pipelie_sql.core.phrasing import counted, listed, percent
from pipelie_sql.core.traits import Trait
from pipelie_sql.core.translated import translated
from pipelie_sql.measures.base import Asking
from pipelie_sql.measures.faults import text_rows
from pipelie_sql.measures.text import Text, TextSurvey, is_present
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column, Kind

from .base import Check, Steps, Subject

check = Check("parse_carnage", "Text that a parser will turn into NULLs or wrong values.")

STRAYS = 0.2  # of the rows; up to this share, a format is an accident and not what the column holds
NUMERIC = 0.8  # of the rows; with fewer numbers, commas and points may be a text's own
FEWEST_ROWS = 10  # fewer do not show what a column holds

MIXED_FORMATS = check.variant(
    "mixed_formats",
    Severity.CRITICAL,
    meaning="One text column holds dates, times or numbers in several formats. A parser keeps one "
    "and loses or misreads the rest. A warning where a spreadsheet turned a few codes into dates.",
    method="Values are reduced to shapes (9999-99-99). Padding, fractions of a second and the "
    "zone's offset make no new format. Day-first beside month-first does, and so does a decimal "
    "comma beside a decimal point. The rows counted are those not in the main format.",
    fix="Parse each format at its source, and store a typed column.",
)
UNPARSED = check.variant(
    "unparsed",
    Severity.CRITICAL,
    meaning="Most of a date column is not a date. A warning where a few values name a day that "
    "does not exist.",
    method="The shapes of a column that is named as a date, and the range of its months and days.",
    fix="Find what writes these values, and store a typed column.",
    traits=Trait.CAN_OUTGROW,
)
RAGGED_ROWS = check.variant(
    "ragged_rows",
    Severity.CRITICAL,
    meaning="Lines of a file have more or fewer fields than its header, so values sit in the "
    "wrong columns or are lost.",
    method="Every line is counted as the file is read.",
    fix="Quote the fields that hold the separator or a line break, and export the file again.",
)

NUMBER_LIKE = "^ *[-+]?[.]?[0-9][0-9.,]*([eE][-+]?[0-9]+)? *$"  # in any style
_DECIMAL_POINT = "^ *[-+]?([0-9]*[.]([0-9]{1,2}|[0-9]{4,})|[0-9]{1,3}(,[0-9]{3})+[.][0-9]+) *$"
_DECIMAL_COMMA = "^ *[-+]?([0-9]+,([0-9]{1,2}|[0-9]{4,})|[0-9]{1,3}([.][0-9]{3})+,[0-9]+) *$"
_GROUPED = "^ *[-+]?[0-9]{1,3}(,[0-9]{3})+([.][0-9]+)? *$"
_UNGROUPED = "^ *[-+]?[0-9]{4,}([.][0-9]+)? *$"
_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
SPREADSHEET_DATE = f"^([0-9]{{1,2}}-{_MONTH}|{_MONTH}-[0-9]{{2}})$"


@check.once
def ragged_rows(subject: Subject) -> Steps:
    if ragged := subject.table.ragged:
        lines = listed(map(str, ragged.lines))
        message = f"Found {counted(ragged.rows, 'line')} with the wrong number of fields: {lines}."
        finding = RAGGED_ROWS.found(None, message, rows=ragged.rows, lines=list(ragged.lines))
        yield replace(finding, sql=ragged.sql)


@translated
def date_formats(text: Text) -> Counter[str]:
    """The formats of a column that holds dates or times, or nothing for any other column."""
    found = shapes.temporal_formats(text.shapes)
    compact = Counter({form: text.shapes.get(form, 0) for form in shapes.COMPACT_DATES})
    is_temporal = found.total() >= STRAYS * text.present > 0
    return (
        found + compact
        if is_temporal and (found + compact).total() >= text.present / 2
        else Counter()
    )


@translated
def off_format(column: Column, text: Text) -> Expr:
    """Rows of a date column that are neither in its main format nor placeholders."""
    ((main, _),) = date_formats(text).most_common(1)
    return neither(column, text, shapes.pattern_of(main))


@translated
def neither(column: Column, text: Text, pattern: str) -> Expr:
    """Rows that neither match the pattern nor hold a placeholder."""
    return sql.all_of(sql.negated(column.matches(pattern)), is_present(column, text))


@translated
def has_off_format(subject: Subject, column: Column, text: Text) -> Asking[bool]:
    """Whether any row is off the main format. If the sample shows none, all rows are read."""
    if max(date_formats(text).values()) < text.present:
        return True
    if not subject.scope.is_sampled:
        return False
    return bool((yield from text_rows(column, text, off_format(column, text))))


@check.each(Kind.TEXT)
@translated
def dates(subject: Subject, column: Column) -> Steps:
    text = yield from TextSurvey(column)
    formats = date_formats(text)
    if not formats:
        if finding := _mostly_not_dates(column, text) or _spreadsheet_dates(column, text):
            yield finding
        return
    if (yield from has_off_format(subject, column, text)):
        shares: Counter[str] = Counter()
        for form, rows in formats.items():
            shares[shapes.describe(form)] += rows
        named = (f"{form} ({percent(n / text.present)})" for form, n in shares.most_common())
        yield MIXED_FORMATS.found(
            column,
            f"Holds several formats: {listed(named) if len(shares) > 1 else _beside(shares)}.",
            sql.all_of(off_format(column, text), column.matches(shapes.DATE_LIKE)),
            formats={form: round(n / text.present, 4) for form, n in shares.most_common(8)},
        )
    orders = {name: text.share(name) for name in ("day_first", "month_first")}
    if all(orders.values()):
        rarer = min(orders, key=lambda name: orders[name])
        yield MIXED_FORMATS.found(
            column,
            "Holds both day-first and month-first dates, so those up to the 12th are ambiguous.",
            column.matches(patterns.NUMERIC_MARKS[rarer]),
            formats={name: round(share, 4) for name, share in orders.items()},
        )
    unreal = text.share("no_such_day")
    if unreal and (roles.names_time(column.name) or unreal < STRAYS):
        yield UNPARSED.found(
            column,
            "Holds dates that do not exist.",
            sql.all_of(
                column.matches(patterns.NUMERIC_MARKS["no_such_day"]), is_present(column, text)
            ),
            severity=None if 2 * unreal >= 1 else Severity.WARNING,
        )


@translated
def _beside(formats: Counter[str]) -> str:
    return f"a few rows differ from {next(iter(formats))}"


@translated
def _mostly_not_dates(column: Column, text: Text) -> Finding | None:
    formats = shapes.temporal_formats(text.shapes)
    if not roles.names_date(column.name) or not formats or text.present < FEWEST_ROWS:
        return None
    is_date = sql.any_of(*(column.matches(shapes.pattern_of(form)) for form in list(formats)[:5]))
    return UNPARSED.found(
        column,
        f"Only {percent(formats.total() / text.present)} of the values are dates.",
        sql.all_of(is_present(column, text), sql.negated(is_date)),
        parsed_share=round(formats.total() / text.present, 4),
    )


@translated
def _spreadsheet_dates(column: Column, text: Text) -> Finding | None:
    rows = sum(n for shape, n in text.shapes.items() if re.fullmatch("99?-M|M-99", shape))
    if rows < 2 or rows > STRAYS * text.present:
        return None
    return MIXED_FORMATS.found(
        column,
        "A spreadsheet has turned some values into dates, such as 7-Jan for 1-7.",
        column.matches(SPREADSHEET_DATE),
        severity=Severity.WARNING,
        fix="Export the column again from its source, as text.",
    )


@check.each(Kind.TEXT)
@translated
def numbers(subject: Subject, column: Column) -> Steps:
    text = yield from TextSurvey(column)

    def rows(pattern: str) -> int:
        return sum(n for shape, n in text.shapes.items() if re.search(pattern, shape))

    if rows(NUMBER_LIKE) < NUMERIC * text.present or subject.is_identifier(column):
        return
    for severity, styles in (
        (Severity.CRITICAL, {"1,5": _DECIMAL_COMMA, "1.5": _DECIMAL_POINT}),
        (Severity.WARNING, {"1,000": _GROUPED, "1000": _UNGROUPED}),
    ):
        shares = {style: rows(pattern) / max(text.present, 1) for style, pattern in styles.items()}
        if all(shares.values()):
            named = (f"{style} ({percent(share)})" for style, share in shares.items())
            yield MIXED_FORMATS.found(
                column,
                f"Holds numbers written both as {' and as '.join(named)}.",
                column.matches(styles[min(shares, key=lambda style: shares[style])]),
                severity=severity,
                formats={style: round(share, 4) for style, share in shares.items()},
            )
            return

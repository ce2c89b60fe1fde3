"""One category under several labels."""

from hashlib import md5

from sqlglot import exp

from pipelie_sql.core.findings import Finding, Note, Variant
from pipelie_sql.core.phrasing import counted, listed
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures.base import SHARED_BY_ROWS
from pipelie_sql.measures.text import WORDS, Text, TextSurvey, is_present, is_wordy, loosely
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column, Kind

from ..base import Check, Steps, Subject
from ..parse_carnage import date_formats
from . import grouping
from .stand_ins import stand_ins

check = Check(
    "vocabulary_collisions", "One category under several labels.", traits=Trait.CHANGES_VALUES
)

_FIX = "Map the variants to one label before grouping, or every figure by this column is split."

PUNCTUATION = check.variant(
    "punctuation",
    meaning="Labels differ only in case, spaces, accents or punctuation. The rows counted are "
    "those not in the most common spelling.",
    method="Labels are normalised, keeping signs, decimal points and comparators. In a column of "
    "private or mostly unique text, case and spaces are compared inside the warehouse "
    "and no value leaves.",
    fix=_FIX,
    explained_by=("mixed_types/units", "encoding/invisible"),
)
ABBREVIATION = check.variant(
    "abbreviation",
    meaning="A label stands beside its short form or its code: EN and English, W Hartford and "
    "West Hartford.",
    method="Initials, cut words and legal forms, and vocabularies of countries, states, "
    "languages, months, weekdays, units, sexes, and yes and no.",
    fix=_FIX,
    explained_by=("mixed_types/units",),
)
SPELLING = check.variant(
    "spelling",
    meaning="A rare label is a misspelling of a common one.",
    method="One edit apart, or two in a long label, and a tenth as common at most. Digits, short "
    "words and vocabularies full of near neighbours are left alone.",
    fix=_FIX,
    explained_by=("encoding/mojibake", "encoding/invisible", "mixed_types/units"),
)
SYNONYM = check.variant(
    "synonym",
    meaning="Two different words name one category, such as Solar and Photovoltaic.",
    method="Groups listed under `synonyms` in pipelie.toml. Or two labels that never meet in one "
    "source or period and take the same share of it, while the other labels occur throughout.",
    fix=_FIX,
    explained_by=tuple(f"vocabulary_collisions/{v}" for v in ("punctuation", "abbreviation")),
)


@check.each(Kind.TEXT)
def labels(subject: Subject, column: Column) -> Steps:
    text = yield from TextSurvey(column)
    if date_formats(text) or text.marks["number"].rows > text.present / 2:
        return
    if _has_collisions(text):
        sets = counted(text.collisions.labels, "set")
        message = f"Found {sets} of values that differ only in case or spaces."
        yield PUNCTUATION.found(column, message, _is_rarer_spelling(column, text))
    counts = text.values
    if groups := grouping.by_punctuation(counts):
        yield _found(PUNCTUATION, column, text, groups, "differ only in case or punctuation")
    merged = grouping.merged(counts, groups)
    if groups := grouping.by_abbreviation(merged):
        yield _found(ABBREVIATION, column, text, groups, "are long and short forms of one label")
    if groups := grouping.by_spelling(merged):
        yield _found(SPELLING, column, text, groups, "look like one label, misspelt")
    if groups := grouping.by_list(merged, subject.options.synonyms):
        yield _found(SYNONYM, column, text, groups, "are listed as synonyms")


def _has_collisions(text: Text) -> bool:
    """Whether values collide that were compared in the warehouse alone."""
    if text.is_category:
        return text.is_private and text.collisions.labels > 0
    is_words = max(text.shapes.get(WORDS, 0), text.marks["spaced"].rows) >= text.present / 2
    return text.collisions.labels > 0 and is_words


@check.once
def synonyms(subject: Subject) -> Steps:
    if not subject.scope.values:
        yield Note("Labels stayed in the warehouse (--no-values), so they were not compared.")
        return
    for column, pair, between in (yield from stand_ins(subject)):
        text = yield from TextSurvey(column)
        group = [label for label in text.values if label in pair]
        if len(group) == len(pair):
            yield _found(SYNONYM, column, text, [group], f"stand in for each other {between}")


def _found(
    variant: Variant,
    column: Column,
    text: Text,
    groups: list[list[str]],
    relation: str,
) -> Finding:
    """Each group has its most common label first. A rare one is named only beside a common one."""
    shown = [group for group in groups if text.values[group[0]] >= SHARED_BY_ROWS]
    hidden = [group for group in groups if group not in shown]
    subjects = listed(map(repr, shown[0])) if shown else "Some rare labels"
    more = f", and so for {counted(len(groups) - 1, 'more group')}" if shown and groups[1:] else ""
    at_fault = sql.one_of(column.text, (label for group in shown for label in group[1:]))
    if hidden:  # by their digests, since these labels may not be printed
        digests = (md5(label.encode()).hexdigest() for group in hidden for label in group[1:])
        is_hidden = sql.one_of(exp.MD5(this=column.text), digests)
        at_fault = sql.any_of(at_fault, is_hidden) if shown else is_hidden
    return variant.found(column, f"{subjects} {relation}{more}.", at_fault, groups=shown[:3])


def _is_rarer_spelling(column: Column, text: Text) -> Expr:
    """Rows whose value is not that of most rows alike in all but case and spaces."""
    alike, same = [loosely(column.text)], [column.text]
    first = sql.over(exp.Min(this=column.text), alike)
    return sql.expression(
        ":eligible AND (2 * :same < :alike OR 2 * :same = :alike AND :text <> :first)",
        eligible=sql.all_of(is_present(column, text), is_wordy(column.dialect, column.text)),
        same=sql.over(sql.count(), same),
        alike=sql.over(sql.count(), alike),
        text=column.text,
        first=first,
    )

"""Text that was decoded wrongly, or that hides characters."""

from pipelie_sql.core.knowledge import patterns, roles
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures.text import TextSurvey
from pipelie_sql_dialects.types import Column, Kind

from .base import Check, Steps, Subject

check = Check("encoding", "Garbled accents, leftover markup and invisible characters.")

MOJIBAKE = check.variant(
    "mojibake",
    meaning="Text was decoded with the wrong character set: CafÃ© for Café, or a replacement "
    "character where a letter was.",
    method="Patterns of UTF-8 read as a one-byte set, U+FFFD, and an accented capital inside a "
    "lower-case word.",
    fix="Set the right encoding where the text is read, and load it again from the source.",
)
MARKUP = check.variant(
    "markup",
    meaning="Plain text holds HTML tags or entities, such as &amp;, so equal names differ.",
    method="Patterns of entities and tags, in a column that is not mostly markup or named as such.",
    fix="Unescape the entities and strip the tags when loading.",
    traits=Trait.CAN_OUTGROW,
)
INVISIBLE = check.variant(
    "invisible",
    meaning="Values hold control or zero-width characters. They look equal to others and are not.",
    method="Control characters other than tab and line breaks, zero-width spaces, byte-order "
    "marks, and a no-break space or carriage return at an end.",
    fix="Strip these characters when loading.",
)
_HOLDS_MARKUP = roles.vocabulary("html xml markup body content template svg")
_MESSAGES = {
    "mojibake": (MOJIBAKE, "Letters were garbled by decoding with the wrong character set."),
    "markup": (MARKUP, "Holds HTML tags or entities."),
    "invisible": (INVISIBLE, "Holds invisible characters."),
}


@check.each(Kind.TEXT)
def characters(subject: Subject, column: Column) -> Steps:
    text = yield from TextSurvey(column)
    is_named = roles.suggests(column.name, _HOLDS_MARKUP)
    is_markup = is_named or text.marks["markup"].rows > text.present / 2
    for mark, (variant, message) in _MESSAGES.items():
        if text.marks[mark].rows and not (variant is MARKUP and is_markup):
            yield variant.found(column, message, column.matches(patterns.ENCODING_MARKS[mark]))

"""From the shapes of a text column (`9999-99-99`) to the formats that they stand for."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from pipelie_sql.core.translated import translated

from .patterns import LETTER

_DATE = (
    "(9999([-/.])9[-/.]9|9[-/.]9[-/.]9999|9[-/]9[-/]9|9a?[- ]?M[.,]?[- ]?(9999|9)"
    "|M[.]?[- ]9a?,?[- ](9999|9))"
)
_TIME = "9:9(:9)?( ?a([.]a[.]?)?)?( ?Z| a)?"
_TEMPORAL = re.compile(f"(a,? )?({_DATE}((a|,? +){_TIME})?|{_TIME}( ?(M 9|{_DATE}))?)( [(].*[)])?")
_FRACTION, _ZONE = "([.,][0-9]+)?", "([zZ]|[-+][0-9]{2}(:?[0-9]{2})?)"
# Anything that someone may have meant as a date or a time.
DATE_LIKE = (
    "[0-9][-/.][0-9]{1,2}[-/.][0-9]|[0-9]:[0-9]{2}|^ *([0-9]{5}|[0-9]{8}|[0-9]{10}|[0-9]{13}) *$"
    "|[A-Za-z]{3}[-., ]+[0-9]{1,2}[a-z]{0,2}[-, ]+[0-9]{2}|[0-9][- ]?[A-Za-z]{3,9}[-, ]*[0-9]{2}"
)
COMPACT_DATES = ("99999", "99999999", "9999999999", "9999999999999")  # serial, ISO basic, epochs


@lru_cache(maxsize=4096)
@translated
def format_of(shape: str) -> str:
    """The shape without what may vary in one format: padding, fractions, the zone's offset."""
    shape = re.sub(r"(?<=:99)[.,]9+", "", shape.strip())
    shape = re.sub(r"(?<=9:99)( ?)[-+]99(:?99)?$", r"\1Z", shape)
    shape = re.sub(r"^(9999-99-99.99:99:99)a$", r"\1Z", shape)
    return re.sub(r"(?<!9)99(?!9)", "9", shape)


@translated
def formats(shapes: Mapping[str, int]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for shape, rows in shapes.items():
        counts[format_of(shape)] += rows
    return counts


@translated
def temporal_formats(shapes: Mapping[str, int]) -> Counter[str]:
    clocks = {shape: n for shape, n in shapes.items() if not re.search(":9(?!9)", shape)}
    return Counter({form: n for form, n in formats(clocks).items() if _TEMPORAL.fullmatch(form)})


@translated
def pattern_of(form: str) -> str:
    """A pattern for the values of one format."""

    def piece(match: re.Match[str]) -> str:
        text = match[0]
        if text == ":9":
            return ":[0-9]{1,2}" + _FRACTION
        if text[0] == "9":
            return "[0-9]{1,2}" if text == "9" else f"[0-9]{{{len(text)}}}"
        if text[0] in "aM":
            return f"{LETTER}+"
        return _ZONE if text == "Z" else "." if text in "\\^[]" else f"[{text}]"

    return f"^ *{re.sub(r':9(?!9)|9+|[aM]+|.', piece, form)} *$"


@translated
def describe(form: str) -> str:
    """A format as people write it: 9/9/9999 is n/n/yyyy."""
    for old, new in (
        ("9999([-/.])9[-/.]9", r"yyyy\1mm\1dd"),
        ("(?<!9)9999(?!9)", "yyyy"),
        ("a9:", "T9:"),
        ("9:9:9", "hh:mm:ss"),
        ("9:9", "hh:mm"),
        ("(?<=hh:mm) ?a[.]a[.]?|(?<=:mm|:ss) a$", " AM"),
        ("(?<!A)M", "Mon"),
        ("9", "n"),
        ("Z", "+zone"),
    ):
        form = re.sub(old, new, form)
    return form

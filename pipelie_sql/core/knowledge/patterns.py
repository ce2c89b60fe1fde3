"""Patterns and tokens that are tested inside the warehouse, and read the same in Python."""

from array import array

from . import dates

NIL_UUIDS = ("00000000-0000-0000-0000-000000000000", "ffffffff-ffff-ffff-ffff-ffffffffffff")
# Stripped from both ends before a value is compared with the tokens, so that '{NULL}', '#N/A',
# '--' and ' ' need no entry of their own.
PLACEHOLDER_PADDING = " \t\r\n{}[]()<>\"'*#.?_-\\/"
SURE_PLACEHOLDERS = (
    *("", "n/a", "n.a", "n/d", "na", "nan", "nat", "null", "nul", "undefined", "missing"),
    *("unknown", "unk", "unspecified", "not available", "unavailable", "not specified"),
    *("not provided", "not known", "not set", "no data", "no value", "tbd", "tba", "tbc", "todo"),
    *("fixme", "placeholder", "xxxx", "xxxxx", "value!", "ref!", "div/0!", "num!"),
    *("object object", "lorem ipsum", "0000-00-00", "0000-00-00 00:00:00"),
    *("null!", "system.dbnull", "hive_default_partition", *NIL_UUIDS),
)
# Real labels in a short list of choices, placeholders among numbers, dates or names.
DOUBTFUL_PLACEHOLDERS = ("none", "nil", "empty", "blank", "not applicable", "xxx", "dummy")
PLACEHOLDERS = SURE_PLACEHOLDERS + DOUBTFUL_PLACEHOLDERS
# How dumps write NULL. They are matched exactly: without the backslash, N is an answer.
EXPORT_MARKERS = ("\\N", "\\\\N", "\\0")
LONGEST_PLACEHOLDER = len(NIL_UUIDS[0])

_NINES = [float("9" * digits) for digits in range(2, 16)]
_FRACTIONAL = [
    *(sign * n for sign in (1, -1) for n in (99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99, 99999.9)),
    -999.25,
]
# From what a 32-bit float holds in place of a marker, to the marker as it was written.
SINGLE_MARKERS = dict(zip(array("f", _FRACTIONAL), _FRACTIONAL, strict=True))
HUGE = 1e30  # nothing is measured past this: it is a float's limit, or a format's fill value
MARKERS = frozenset(
    {
        *_NINES,
        *(-nines for nines in _NINES),
        *_FRACTIONAL,
        *SINGLE_MARKERS,
        *(998.0, 9998.0, -888.0, -8888.0, -777.0, -7777.0),
        *(32767.0, -32767.0, -32768.0, 65535.0, 2147483647.0, -2147483648.0, 4294967295.0),
        2147483648.0,  # the largest 32-bit integer, in a 32-bit float
    }
)
MARKER_DATES = (
    *("0001-01-01", "1753-01-01", "1800-01-01", "1899-12-30", "1899-12-31", "1900-01-01"),
    *("1901-01-01", "1904-01-01", "1969-12-31", "1970-01-01"),
    *("2099-12-31", "2999-12-31", "9999-01-01", "9999-12-31"),
)

UNITS = (
    "%|mg|g|kg|kgs|grams?|lb|lbs|pounds?|oz|ounces?|t|tons?|mm|cm|m|km|in|inch|inches|ft|feet|mi"
    "|miles?|ml|cl|l|gal|ms|s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|days?|weeks?|months?"
    "|years?|kb|mb|gb|tb|w|kw|mw|gw|kwh|mwh|mph|km/h|kph|°c|°f|usd|eur|gbp|[€£$]"
)
NUMBER = "^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$"
QUANTITY = f"^ *(([$€£¥]|usd|eur|gbp) ?)?[-+]?[0-9][0-9.,]* ?(({UNITS})[.]?)? *$"  # lower case
MONTH = (
    "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    "|oct(ober)?|nov(ember)?|dec(ember)?)"
)
LETTER = "[^ -@[-`{-~€£¥°]"  # in any script: all but ASCII digits, punctuation and a few signs

_PAST_12 = "(1[3-9]|2[0-9]|3[01])"
_PAST_31 = "(3[2-9]|[4-9][0-9]|00)"
_YEAR = "[-/.][0-9]{2,4}([^0-9]|$)"
# Tested on values that begin like a number.
NUMERIC_MARKS = {
    "number": NUMBER,
    "leading_zero": "^0[0-9]+$",
    "day_first": f"^{_PAST_12}[-/.](0?[1-9]|1[0-2]){_YEAR}",
    "month_first": f"^(0?[1-9]|1[0-2])[-/.]{_PAST_12}{_YEAR}",
    "no_such_day": (
        f"^([0-9]{{4}}[-/.]((00|1[3-9]|[2-9][0-9])[-/.][0-9]|[0-9]{{1,2}}[-/.]{_PAST_31})"
        f"|({_PAST_12}[-/.]{_PAST_12}|{_PAST_31}[-/.][0-9]{{1,2}}|[0-9]{{1,2}}[-/.]{_PAST_31})"
        f"[-/.][0-9]{{4}}|{'|'.join(map(dates.past_months_end, ('ymd', 'dmy', 'mdy')))}"
        f"|[0-9]+[-/.][0-9]+[-/.][0-9]+[T ]{dates.NO_SUCH_CLOCK})"
    ),
}
UNUSUAL_CHARACTER = "[^ -%'-;=-~]"  # beyond printable ASCII, or the & or < of markup
_UTF8_TAIL = r"[\u0080-\u00BF€‚ƒ„…†‡ˆ‰Š‹ŒŽ˜™š›œžŸ]"
# Tested on values that hold an unusual character.
ENCODING_MARKS = {
    "mojibake": (
        rf"[\uFFFD\u0080-\u009F]|[ÃÂÐÑ]{_UTF8_TAIL}|[a-z][ÄÅ]{_UTF8_TAIL}|â€|ï»¿|ðŸ"
        "|[a-z][a-z][À-ÖØ-Þ][a-z]"
    ),
    "markup": (
        "&(amp|lt|gt|quot|apos|nbsp|[lr][sd]quo|[mn]dash|[a-zA-Z](acute|grave|uml|tilde|circ)"
        "|#[0-9]{2,5}|#x[0-9A-Fa-f]{2,4});|</[a-zA-Z][a-zA-Z0-9]{0,6}>|<(br|BR|p|hr) ?/?>"
    ),
    "invisible": (
        r"[\u0000-\u0008\u000B\u000C\u000E-\u001F\u007F\u00AD\u200B\u2060\uFEFF]"
        r"|^[\u00A0\u200E\u200F]|[\u00A0\u200E\u200F\u000D]$"
    ),
}

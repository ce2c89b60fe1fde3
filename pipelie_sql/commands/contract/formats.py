"""The standard's patterns, named formats and date formats, as patterns that warehouses share."""

import re

from pipelie_sql.core.knowledge import dates

from .checks.rules import Email, MatchesPattern, Untestable, escaped

_HEX, _BYTE = "[0-9A-Fa-f]", "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_LABEL = "[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?"
_GROUPS = f"({_HEX}{{1,4}}(:{_HEX}{{1,4}}){{0,6}})?"
_IPV4 = f"({_BYTE}[.]){{3}}{_BYTE}"
NAMED = {
    "email": Email().pattern,
    "uuid": f"^{_HEX}{{8}}(-{_HEX}{{4}}){{3}}-{_HEX}{{12}}$",
    "uri": "^[A-Za-z][A-Za-z0-9+.-]*:[^ ]+$",
    "hostname": f"^{_LABEL}([.]{_LABEL})*[.]?$",
    "ipv4": f"^{_IPV4}$",
    "ipv6": f"^({_HEX}{{1,4}}(:{_HEX}{{1,4}}){{7}}|{_GROUPS}::{_GROUPS}(:?{_IPV4})?)$",
    "byte": "^[A-Za-z0-9+/]*={0,2}$",
}
ANY_TEXT = ("password", "binary")

_CLASSES = {"d": "0-9", "w": "A-Za-z0-9_", "s": r" \u0009-\u000D"}
_CONTROLS = {"t": 9, "n": 10, "v": 11, "f": 12, "r": 13}
_ESCAPE = r"\\(?:u[0-9A-Fa-f]{4}|x[0-9A-Fa-f]{2}|.)"
_TOKEN = re.compile(
    rf"\[(?:\\.|[^\]\\])*\]|{_ESCAPE}|\(\?(?::|<\w+>)?|(?:[*+?]|\{{\d+,?\d*\}})[?+]", re.DOTALL
)
_YEARS = ("yyyy", "uuuu", "YYYY")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_DATE_FIELDS = {
    **dict.fromkeys(_YEARS, dates.ANY_YEAR),
    **dict.fromkeys(("MM", "hh"), "(0[1-9]|1[0-2])"),
    **dict.fromkeys(("M", "h"), "(0?[1-9]|1[0-2])"),
    **dict.fromkeys(("mm", "ss"), "[0-5][0-9]"),
    **dict.fromkeys(("MMM", "EEE"), "[A-Za-z]{3}"),
    **dict.fromkeys(("MMMM", "EEEE"), "[A-Za-z]+"),
    **dict.fromkeys(("X", "XX", "XXX", "Z"), "(Z|[-+][0-9]{2}(:?[0-9]{2})?)"),
    **{"S" * digits: f"[0-9]{{{digits}}}" for digits in range(1, 10)},
    "yy": "[0-9]{2}",
    "dd": "(0[1-9]|[12][0-9]|3[01])",
    "d": "(0?[1-9]|[12][0-9]|3[01])",
    "HH": "([01][0-9]|2[0-3])",
    "H": "([01]?[0-9]|2[0-3])",
    "a": "[AaPp][Mm]",
}


class _NotShared(Exception):
    """A piece of syntax that some warehouse lacks, or reads otherwise."""


def pattern_rule(pattern: str) -> MatchesPattern | Untestable:
    """From an ECMA-262 pattern. Raises `re.error` if it is none."""
    try:
        shared = _TOKEN.sub(lambda token: _shared(token[0]), pattern)
    except _NotShared as piece:
        return Untestable(f"the pattern uses {piece}, which not every warehouse has")
    re.compile(shared)
    return MatchesPattern(shared, f"the pattern {pattern}")


def _shared(token: str) -> str:
    if token[0] == "[":
        if token in ("[]", "[^]"):
            raise _NotShared(token)
        inside = token[1:-1]
        pieces = re.sub(rf"{_ESCAPE}-?|\[", lambda piece: _in_class(piece[0]), inside)
        return f"[{pieces}]"
    if token[0] == "\\" and token[1].lower() in _CLASSES:
        return f"[{'^' * token[1].isupper()}{_CLASSES[token[1].lower()]}]"
    if token[0] == "\\":
        return _character(token)
    if token == "(?" or token[-1] == "+":
        raise _NotShared(f"{token}...")
    return "(" if token[0] == "(" else token[:-1]  # a lazy repeat matches the same values


def _in_class(piece: str) -> str:
    if piece == "[":
        return r"\["
    if piece[1] in _CLASSES:  # a dash after a class is only a dash
        return _CLASSES[piece[1]] + (r"\-" if piece[2:] else "")
    return (
        _character(piece[:-1]) + "-" if len(piece) > 2 and piece[-1] == "-" else _character(piece)
    )


def _character(escape: str) -> str:
    letter = escape[1]
    if letter in _CONTROLS or len(escape) > 2:
        return rf"\u{_CONTROLS.get(letter) or int(escape[2:], 16):04X}"
    if letter.isalnum():
        raise _NotShared(escape)
    return escape if letter.isascii() else letter


def named_rule(name: str) -> MatchesPattern | Untestable:
    if name in NAMED:
        return Email() if name == "email" else MatchesPattern(NAMED[name], f"the format {name}")
    return Untestable(f"the format {name} is not one of {', '.join(NAMED)}")


def date_rule(spelling: str) -> MatchesPattern | Untestable:
    """From a format of Java's DateTimeFormatter. It binds only dates that are stored as text."""
    tokens = list(re.finditer(r"'([^']*)'|([A-Za-z])\2*|.", spelling))
    for token in tokens:
        if token[2] and token[0] not in _DATE_FIELDS:
            return Untestable(f"the date format {spelling} uses {token[0]}, which is not known")

    def written(fields: dict[str, str]) -> str:
        known = _DATE_FIELDS | {"[": "(", "]": ")?"} | fields
        pieces = (known.get(t[0], escaped(t[0] if t[1] is None else t[1])) for t in tokens)
        return f"^{''.join(pieces)}$"

    used = {token[0] for token in tokens}
    refused = [
        written(_day_fields(year, month, day))
        for year, month, day in dates.PAST_MONTHS_END
        if used & {"d", "dd"} and used & {"M", "MM", "MMM", "MMMM"}
        if year == dates.ANY_YEAR or used & set(_YEARS)
    ]
    label = f"the format {spelling}"
    return MatchesPattern(written({}), label, text_only=True, refused="|".join(refused) or None)


def _day_fields(year: str, month: str, day: str) -> dict[str, str]:
    """The fields of a date format, narrowed to these patterns."""
    names = (name for at, name in enumerate(_MONTHS, 1) if re.fullmatch(month, str(at)))
    named = "|".join(f"{name}|{name.upper()}|{name.lower()}" for name in names)
    return {
        **dict.fromkeys(_YEARS, year),
        **dict.fromkeys(("d", "dd"), day),
        **dict.fromkeys(("MMM", "MMMM"), f"({named})[A-Za-z]*"),
        "M": month,
        "MM": month.replace("0?", "0"),
    }

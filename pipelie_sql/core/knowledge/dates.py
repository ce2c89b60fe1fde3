"""Patterns for the days and times that exist, so that SQL can tell them without a cast."""

SEPARATOR = "[-/.]"
ANY_YEAR = "[0-9]{4}"
_YEAR = "([1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])"  # there was no year 0
_BY_FOUR = "(0[48]|[2468][048]|[13579][26])"
_NOT_BY_FOUR = "([0-9][13579]|[02468][26]|[13579][048])"
_LEAP_YEAR = f"([0-9]{{2}}{_BY_FOUR}|{_BY_FOUR}00)"
_COMMON_YEAR = f"([0-9]{{2}}{_NOT_BY_FOUR}|{_NOT_BY_FOUR}00)"

# Each is a year, a month and a day. `0?` stands for the padding.
_REAL_DAYS = (
    (_YEAR, "(0?[1-9]|1[0-2])", "(0?[1-9]|1[0-9]|2[0-8])"),
    (_YEAR, "(0?[13-9]|1[0-2])", "(29|30)"),
    (_YEAR, "(0?[13578]|1[02])", "31"),
    (_LEAP_YEAR, "0?2", "29"),
)
PAST_MONTHS_END = (
    (ANY_YEAR, "0?2", "3[01]"),
    (ANY_YEAR, "(0?[469]|11)", "31"),
    (_COMMON_YEAR, "0?2", "29"),
)

HOUR_AND_MINUTE = "([01][0-9]|2[0-3]):[0-5][0-9]"
# ISO 8601 allows 24:00 and a leap second.
CLOCK = f"({HOUR_AND_MINUTE}(:([0-5][0-9]|60)([.,][0-9]+)?)?|24:00(:00([.,]0+)?)?)"
NO_SUCH_CLOCK = (
    "((2[5-9]|[3-9][0-9]):[0-9]|24:(00:)?(0[1-9]|[1-9][0-9])"
    "|[0-9]{1,2}:([6-9][0-9]|[0-9]{2}:(6[1-9]|[7-9][0-9])))"
)
OFFSET = "[-+](0[0-9]|1[0-4]):[0-5][0-9]"
REAL_DAY = f"({'|'.join('-'.join(day) for day in _REAL_DAYS)})"  # year first
ISO_DAY = REAL_DAY.replace("0?", "0")


def past_months_end(order: str) -> str:
    """A day such as 31 April or 29 February of a common year, in an order such as `dmy`."""
    ways = (SEPARATOR.join(day["ymd".index(part)] for part in order) for day in PAST_MONTHS_END)
    return f"({'|'.join(ways)})"

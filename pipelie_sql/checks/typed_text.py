"""Text columns that hold numbers or dates, read as such, so that their type's checks apply.

No cast here can fail: a pattern first turns into NULL whatever the cast would refuse.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property

from pipelie_sql_dialects import sql
from pipelie_sql_dialects.errors import LimitReached, StatementError
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column, Kind

from ..knowledge import dates, roles, shapes
from ..measures.base import Asking
from ..measures.text import Text, TextSurvey
from .base import Subject

NEARLY_ALL = 0.9  # of the values, placeholders aside; `mixed_types` reports the rest
FEWEST_NUMBERS = 3  # distinct ones: two are a flag
PADDED = 0.01  # where more than this share have leading zeros, the values are codes
CODE_DIGITS = 5  # whole numbers that all have one width, of this or more, are codes
PHONE_DIGITS = 9  # most being this long, they are phones or accounts whatever their width

# The bounds keep a double from overflowing.
_NUMBER = "^ *[-+]?([0-9]{1,60}([.][0-9]{0,60})?|[.][0-9]{1,60})([eE][-+]?[0-9]{1,2})? *$"
# As `shapes.format_of` has it. A word at the end may be PM, so then only the date is read.
_ISO_TIME = re.compile("9999-9-9[a ]9:9(?P<seconds>:9)?( ?Z|a)?")


@dataclass(frozen=True)
class Typed(Column):
    """A text column's values as another type, under the same name. Other text is NULL."""

    cast: Expr = field(kw_only=True)

    @cached_property
    def ref(self) -> Expr:
        return self.cast


def typed_columns(subject: Subject) -> Asking[tuple[Column, ...]]:
    """A `Typed` for each text column of numbers or dates, from what every audit measures."""
    found = []
    for column in subject.table.of_kind(Kind.TEXT) if subject.rows else ():
        try:
            text = yield from TextSurvey(column)
        except (LimitReached, StatementError):
            continue  # the checks of its text say so
        if text.present and text.distinct > 1:
            is_identifier = subject.is_identifier(column)
            found.append(_as_number(column, text, is_identifier) or _as_time(column, text))
    return tuple(filter(None, found))


def _typed(column: Column, kind: Kind, text: Expr, type_name: str) -> Typed:
    return Typed(column.path, kind, type_name, column.dialect, cast=sql.cast(text, type_name))


def _only(column: Column, pattern: str) -> Expr:
    return sql.when(column.matches(pattern), column.text)


def _as_number(column: Column, text: Text, is_identifier: bool) -> Typed | None:
    numbers = text.marks["number"]
    if numbers.labels < FEWEST_NUMBERS or text.share("number") < NEARLY_ALL:
        return None
    if _is_code(column, text, is_identifier):
        return None
    return _typed(column, Kind.FLOAT, sql.call("TRIM", _only(column, _NUMBER)), "double")


def _is_code(column: Column, text: Text, is_identifier: bool) -> bool:
    """Whether the digits name something, and do not measure it."""
    widths = {len(shape): n for shape, n in text.shapes.items() if re.fullmatch("[+]?9+", shape)}
    if text.marks["leading_zero"].rows > PADDED * text.present:
        return True
    if is_identifier:  # but a negative one is likely a sentinel
        return not any(shape.startswith("-") for shape in text.shapes)
    if roles.suggests(column.name, roles.MEASURE | roles.SCORE):
        return False
    long = sum(n for width, n in widths.items() if width >= PHONE_DIGITS)
    is_one_width = len(text.shapes) == 1 and max(widths, default=0) >= CODE_DIGITS
    return is_one_width or long >= text.present / 2


def _as_time(column: Column, text: Text) -> Typed | None:
    formats = shapes.temporal_formats(text.shapes)
    if formats.total() < NEARLY_ALL * text.present:
        return None
    ((main, _),) = formats.most_common(1)
    if iso := _ISO_TIME.fullmatch(main):
        return _as_timestamp(column, has_seconds=bool(iso["seconds"]))
    if re.match("9999[-/.]9[-/.]9", main):
        return _as_date(column, "ymd")
    is_day_first, is_month_first = (text.share(m) > 0 for m in ("day_first", "month_first"))
    if re.match("9[-/.]9[-/.]9999", main) and is_day_first != is_month_first:
        return _as_date(column, "dmy" if is_day_first else "mdy")
    return None


def _as_date(column: Column, order: str) -> Typed:
    """A time of day after the date is dropped."""
    real = _only(column, f"^{dates.real_day(order)}([T, ].*)?$")
    parts = f"^([0-9]+){dates.SEPARATOR}([0-9]+){dates.SEPARATOR}([0-9]+).*$"
    iso = "-".join(f"\\{order.index(part) + 1}" for part in "ymd")
    return _typed(column, Kind.DATE, column.dialect.replace_all(real, parts, iso), "date")


def _as_timestamp(column: Column, has_seconds: bool) -> Typed:
    """To the second. A time without a zone is taken as UTC."""
    seconds = ":[0-5][0-9]([.][0-9]+)?" if has_seconds else ""
    real = _only(column, f"^{dates.ISO_DAY}[T ]{dates.HOUR_AND_MINUTE}{seconds}{dates.ZONE}?$")
    wall = "SUBSTRING(:real, 1, 19)" if has_seconds else "SUBSTRING(:real, 1, 16) || :zero"
    digits = column.dialect.replace_all(column.text, "^.{16}[^-+]*|:", "")
    spelt = sql.expression(
        f"{wall} || CASE WHEN :has_offset THEN :offset ELSE :utc END",
        real=real,
        zero=":00",
        utc="+00:00",
        # An offset would push year 1 or 9999 out of some warehouses' range.
        has_offset=column.matches("^[12].{15}.*[-+]"),
        offset=column.dialect.replace_all(
            sql.expression(":digits || '00'", digits=digits), "^(...)(..).*$", r"\1:\2"
        ),
    )
    return _typed(column, Kind.INSTANT, spelt, "timestamptz")

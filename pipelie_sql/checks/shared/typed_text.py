"""Text columns that hold numbers or dates, read as such, so that their type's checks apply."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from pipelie_sql.core.knowledge import dates, roles, shapes
from pipelie_sql.measures.base import Asking
from pipelie_sql.measures.text import Text, TextSurvey
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.errors import StatementError, Stopped
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column, Kind

from ..base import Subject

NEARLY_ALL = 0.9  # of the values, placeholders aside; `mixed_types` reports the rest
FEWEST_NUMBERS = 3  # distinct ones: two are a flag
PADDED = 0.01  # where more than this share have leading zeros, the values are codes
CODE_DIGITS = 5  # whole numbers that all have one width, of this or more, are codes
PHONE_DIGITS = 9  # most being this long, they are phones or accounts whatever their width

# The bounds keep a double from overflowing.
_NUMBER = "^ *[-+]?([0-9]{1,60}([.][0-9]{0,60})?|[.][0-9]{1,60})([eE][-+]?[0-9]{1,2})? *$"
# As `shapes.format_of` has it. A word at the end may be PM, so then only the date is read.
_ISO_TIME = re.compile("9999-9-9[a ]9:9(?P<seconds>:9)?(?P<zone> ?Z|a)?")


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
        except (Stopped, StatementError):
            continue  # the checks of its text say so
        if text.present:
            is_identifier = subject.is_identifier(column)
            found.append(_as_number(column, text, is_identifier) or _as_time(column, text))
    return tuple(filter(None, found))


def _typed(column: Column, kind: Kind, text: Expr, type_name: str, valid: str) -> Typed:
    cast = column.dialect.try_cast(text, type_name, valid)
    return Typed(column.path, kind, type_name, column.dialect, cast=cast)


def _as_number(column: Column, text: Text, is_identifier: bool) -> Typed | None:
    numbers = text.marks["number"]
    if numbers.labels < FEWEST_NUMBERS or text.share("number") < NEARLY_ALL:
        return None
    if _is_code(column, text, is_identifier):
        return None
    # Some warehouses would also read NaN, which is a placeholder here, and 0x1F and 1_000.
    digits = sql.when(column.matches("^[-+0-9.eE ]+$"), column.text)
    return _typed(column, Kind.FLOAT, digits, "double", _NUMBER)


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
        return _as_timestamp(column, bool(iso["seconds"]), bool(iso["zone"]))
    if main == "9999-9-9":
        return _as_date(column, column.text)
    is_day_first, is_month_first = (text.share(m) > 0 for m in ("day_first", "month_first"))
    if re.match("9999[-/.]9[-/.]9", main):
        return _as_date(column, _reordered(column, r"\1-\2-\3"))
    if re.match("9[-/.]9[-/.]9999", main) and is_day_first != is_month_first:
        return _as_date(column, _reordered(column, r"\3-\2-\1" if is_day_first else r"\3-\1-\2"))
    return None


def _reordered(column: Column, order: str) -> Expr:
    """The three numbers of a date in this order. A time of day after them is dropped."""
    numbers = f"^([0-9]+){dates.SEPARATOR}([0-9]+){dates.SEPARATOR}([0-9]+).*$"
    return column.dialect.replace_all(column.text, numbers, order)


def _as_date(column: Column, iso: Expr) -> Typed:
    return _typed(column, Kind.DATE, _dated(iso), "date", f"^ *{dates.REAL_DAY} *$")


def _as_timestamp(column: Column, has_seconds: bool, is_zoned: bool) -> Typed:
    """To the second. A time without a zone is taken as UTC."""
    template = "SUBSTRING(:text, 1, 19)" if has_seconds else "SUBSTRING(:text, 1, 16) || :zero"
    wall = sql.expression(template, text=_dated(column.text), zero=":00")
    valid = f"^{dates.REAL_DAY}[T ]{dates.HOUR_AND_MINUTE}:[0-5][0-9]"
    if not is_zoned:
        return _typed(column, Kind.TIMESTAMP, wall, "timestamp", f"{valid}$")
    replace_all = column.dialect.replace_all
    digits = sql.expression(":x || '00'", x=replace_all(column.text, "^.{16}[^-+]*|:", ""))
    zoned = sql.expression(
        ":wall || CASE WHEN :has_offset THEN :offset ELSE :utc END",
        wall=wall,
        # An offset would push a sentinel of year 1 or 9999 off its day.
        has_offset=column.matches("^[12].{15}.*[-+]"),
        offset=replace_all(digits, "^(...)(..).*$", r"\1:\2"),
        utc="+00:00",
    )
    return _typed(column, Kind.INSTANT, zoned, "timestamptz", f"{valid}{dates.OFFSET}$")


def _dated(text: Expr) -> Expr:
    """Some warehouses would also read a word or a bare number as a time."""
    return sql.expression("CASE WHEN :text LIKE '____-%' THEN :text END", text=text)

"""Text, codes, numbers and tables that were cut off."""

import re
from statistics import fmean

from pipelie_sql.core.findings import Severity
from pipelie_sql.core.knowledge import roles
from pipelie_sql.core.phrasing import number, tidy
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures.faults import equals_any
from pipelie_sql.measures.numbers import END, NumberSurvey, span
from pipelie_sql.measures.text import LONG, WORDS, Frequency, Text, TextSurvey
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.types import NUMBERS, Column, Kind

from .base import Check, Steps, Subject
from .shared.absent import sentinel_numbers

check = Check(
    "truncation", "Values and tables that were cut off at a limit.", traits=Trait.CHANGES_VALUES
)

EXPORT_LIMITS = (200, 1000, 65_535, 65_536, 1_048_575, 1_048_576)
_NATURAL_CEILINGS = (1, 5, 10, 24, 60, 90, 100, 180, 360, 365)
_TYPE_CEILINGS = (127, 255, 32767, 65535)

# Text. A pile is the distinct values of the greatest length, set against those a little shorter.
SHORTEST_LIMIT = 10  # characters; shorter values are codes
ROUND_LENGTH = 5  # people choose limits that are multiples of this, or powers of two
SMALLEST_PILE = 5  # fewer values are of one length by chance
PILE, ODD_PILE = 3, 8  # times those a little shorter, at a usual limit and at any other
TAPER = 0.6  # of the values still shorter: lengths that fall off like this should not rise again
WALL, SMALLEST_WALL = 1.2, 15  # after a taper, a lesser rise will do if it has this many values
SOME_WORDS, PROSE = 0.1, 0.2  # of the rows, with a space in them
PROSE_SHAPES = 30  # a template makes fewer
NEARLY_FIXED = 0.6  # of the values; a template with a growing number in it has as many at its end
PROSE_LIMIT, LONG_LIMIT = 20, 50  # characters, past which a template is unlikely, and very unlikely
TRIMMED = 0.25  # of a pile, which may be one shorter for being cut at a space
SPREAD = 4  # of the last eight lengths in use; fewer are a few fixed formats
RISE = 3  # times those still shorter: lengths that rise faster are numbered labels

# Codes
FEWEST_CODES = 20  # rows; fewer show no usual width
NEARLY_ALL = 0.9  # of the rows; the rest may be strays
MOST_SHORT = 0.4  # of the rows; with more, the width is not fixed
STRAY_SHORT, MOST_WIDTHS = 0.1, 3  # the same where no name says that it is fixed
NARROWEST_TEXT, NARROWEST_NUMBER = 4, 5  # digits; a number has kept no zero to show its width
WIDEST_NUMBER = 15  # digits that a double holds

# Numbers
CAP_VALUES = 30  # fewer are a scale, whose top is often the most common
CAP_PILE = 10  # times the rows of the values just under it
CAP_SHARE = 0.001  # of the rows; a smaller pile changes no figure

TEXT_LENGTH = check.variant(
    "text_length",
    meaning="Text was cut at a fixed length.",
    method="Distinct values pile up at the greatest length, at least three times as many as just "
    "under it. Fixed-width codes and numbered labels are left alone.",
    fix="Widen the narrowest column or field on the way here, and load the text again.",
)
LEADING_ZEROS = check.variant(
    "leading_zeros",
    meaning="A code of fixed width was read as a number and lost its leading zeros, so it no "
    "longer matches its other copies.",
    method="Most codes have one width and the rest are a digit or two short. The name, or other "
    "values that kept their zeros, must show that the width is fixed.",
    fix="Load the code as text, and pad the short ones with zeros.",
    traits=Trait.CAN_OUTGROW,
)
CAPPED = check.variant(
    "capped",
    meaning="Values pile up at a round maximum, so larger ones were clipped.",
    method="The maximum is a round number, and ten times as common as the values just under it. "
    "Natural ceilings such as 100 are left alone.",
    fix="Raise the limit at the source. Until then, read the maximum as 'at least'.",
)
ROUND_COUNT = check.variant(
    "round_count",
    Severity.INFO,
    meaning="The row count is exactly the limit of a common export or API page. A warning where "
    "the profile had more rows.",
    method=f"The count is one of {', '.join(f'{limit:,}' for limit in EXPORT_LIMITS)}.",
    fix="Compare the count with the source's, and check that the extract follows every page.",
    traits=Trait.BY_ROW_COUNT,
)


@check.once
def round_count(subject: Subject) -> Steps:
    if subject.rows in EXPORT_LIMITS:
        had_more = subject.before is not None and subject.before.rows > subject.rows
        yield ROUND_COUNT.found(
            None,
            f"There are exactly {subject.rows:,} rows, which is a common export limit.",
            severity=Severity.WARNING if had_more else None,
            limit=subject.rows,
        )


@check.each(Kind.TEXT)
def text_length(subject: Subject, column: Column) -> Steps:
    text = yield from TextSurvey(column)
    limit = max(text.lengths, default=0)
    if limit >= SHORTEST_LIMIT and _piles_up(text, limit):
        at_fault = sql.expression("LENGTH(:text) = :limit", text=column.text, limit=limit)
        message = f"Values pile up at {limit} characters and none is longer: they were cut."
        yield TEXT_LENGTH.found(column, message, at_fault, length=limit)


def _piles_up(text: Text, limit: int) -> bool:
    at_limit, *shorter = (text.lengths.get(limit - less, Frequency()).labels for less in range(8))
    near, further = fmean(shorter[1:4]), fmean(shorter[4:])  # a cut at a space is often trimmed
    is_usual = limit % ROUND_LENGTH == 0 or (limit & limit - 1 == 0) or (limit & limit + 1 == 0)
    if at_limit < SMALLEST_PILE:
        return False
    if at_limit / 2 <= text.marks["ellipsis"].labels <= 2 * at_limit:
        return True
    if is_usual and at_limit >= max(SMALLEST_WALL, WALL * near) and 0 < near <= TAPER * further:
        return text.share("spaced") >= SOME_WORDS
    if at_limit < (PILE if is_usual else ODD_PILE) * near:
        return False
    if at_limit > NEARLY_FIXED * text.distinct:
        worded = text.shapes.get(WORDS, 0) + text.shapes.get(LONG, 0) >= text.present / 2
        is_prose = text.share("spaced") >= PROSE and (worded or len(text.shapes) >= PROSE_SHAPES)
        varies = further > 0 or text.mean_length < limit - 1 or limit >= LONG_LIMIT
        is_sharp = shorter[0] < TRIMMED * at_limit
        return is_prose and varies and is_sharp and is_usual and limit >= PROSE_LIMIT
    if text.is_category and not is_usual:
        return False
    return (
        sum(map(bool, shorter)) >= SPREAD and near <= RISE * further + 2 and shorter[0] < at_limit
    )


@check.each(Kind.TEXT)
def zeros_of_text(subject: Subject, column: Column) -> Steps:
    text = yield from TextSurvey(column)
    widths = {len(shape): n for shape, n in text.shapes.items() if re.fullmatch("9+", shape)}
    if sum(widths.values()) < max(NEARLY_ALL * text.present, FEWEST_CODES):
        return
    width = max(widths, key=lambda width: widths[width])
    short = sum(widths.get(width - lost, 0) for lost in (1, 2))
    is_fixed = roles.suggests(column.name, roles.FIXED_WIDTH)
    if text.marks["leading_zero"].rows:  # then the short ones must not be codes in their own right
        is_fixed = is_fixed or (len(widths) <= MOST_WIDTHS and short < STRAY_SHORT * widths[width])
    if is_fixed and width >= NARROWEST_TEXT and 0 < short <= MOST_SHORT * text.present:
        at_fault = column.matches(f"^[1-9][0-9]{{{width - 3},{width - 2}}}$")
        yield LEADING_ZEROS.found(column, _short_codes(width), at_fault, width=width)


@check.each(*NUMBERS)
def zeros_of_numbers(subject: Subject, column: Column) -> Steps:
    if not roles.suggests(column.name, roles.FIXED_WIDTH):
        return
    numbers = (yield from NumberSurvey(column)).without((yield from sentinel_numbers(column)))
    if numbers.filled < FEWEST_CODES or not numbers.is_whole or numbers.negative:
        return
    width = len(f"{numbers.quantile(NEARLY_ALL):.0f}")
    shortest, full = 10 ** (width - 3), 10 ** (width - 1)
    is_short = any(shortest <= point.value < full for point in numbers.points)
    is_code = NARROWEST_NUMBER <= width <= WIDEST_NUMBER
    if is_code and is_short and numbers.quantile(MOST_SHORT) >= full:
        at_fault = sql.expression(":x >= :a AND :x < :b", x=column.value, a=shortest, b=full)
        yield LEADING_ZEROS.found(column, _short_codes(width), at_fault, width=width)


def _short_codes(width: int) -> str:
    return f"Most codes have {width} digits and some are shorter: they lost their leading zeros."


@check.each(*NUMBERS)
def capped(subject: Subject, column: Column) -> Steps:
    sentinels, ends = (yield from sentinel_numbers(column)), (yield from span(column))
    numbers = (yield from NumberSurvey(column)).without(sentinels)
    if not ends or numbers.distinct < CAP_VALUES or subject.is_identifier(column):
        return
    *under, top = numbers.points[-END:]
    is_round = re.fullmatch(r"\d\d?0+|\d[05]|\d?9+([.]9+)?", f"{top.value:.15g}")
    is_pile = top.rows >= max(CAP_PILE * fmean(p.rows for p in under), CAP_SHARE * numbers.filled)
    is_limit = ends.high in (top.value, *sentinels) and top.value not in _NATURAL_CEILINGS
    is_chosen = is_round or top.value in _TYPE_CEILINGS
    if is_chosen and is_pile and is_limit and top.rows < numbers.filled / 2:
        message = f"Values pile up at {number(top.value)} and none is higher: they were capped."
        yield CAPPED.found(column, message, equals_any(column, [top.value]), cap=tidy(top.value))

"""How coarse a number is when it leaves the warehouse, so that it is no row's exact amount."""

from math import floor, isfinite, log10

from pipelie_sql.core.knowledge.patterns import HUGE
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr

SMALLEST, LARGEST = 1e-30, 0.99 * HUGE  # beyond these a number is no amount, and may overflow
LONG_NUMBER = 1e8  # from here on it may be a phone or a card, however often it repeats
SIZE_PARTS = 100  # a step is at most this fraction of a value, which keeps three digits
PRIVATE_PARTS = 10  # two digits
SPREAD_PARTS = 20  # and at most this fraction of the column's spread, which keeps its shape
SMALL_WHOLE = 2100  # counts, ages and years, which many people share
# Caps and fill values of more than three digits, such as 4999, 49.99, 7777 and 4095.
CHOSEN = sorted(
    {float(f"{first}{nines}") for first in "1249" for nines in ("9.99", "99.99", 999, 9999, 99999)}
    | {float(digit * length) for digit in "12345678" for length in (4, 5, 6)}
    | {2.0**bits - less for bits in range(12, 25, 2) for less in (0, 1)}
)
SLACK = 1e-9  # 12.3 / 0.1 is not quite 123


def power_under(limit: Expr) -> Expr:
    """The largest power of ten that is at most `limit`."""
    return sql.expression("POWER(10, FLOOR(LN(:x) / LN(10) + :slack))", x=limit, slack=SLACK)


def is_amount(value: Expr) -> Expr:
    return sql.expression("ABS(:x) BETWEEN :low AND :high", x=value, low=SMALLEST, high=LARGEST)


def is_multiple(value: Expr, step: sql.Operand) -> Expr:
    return sql.expression("ABS(:x / :step - FLOOR(:x / :step + 0.5)) < 1e-5", x=value, step=step)


def rounded(value: Expr, step: Expr, up: bool) -> Expr:
    way = "CEIL(:x / :step - :slack)" if up else "FLOOR(:x / :step + :slack)"
    return sql.expression(f"{way} * :step", x=value, step=step, slack=SLACK)


def outward(value: Expr, up: bool, parts: int) -> Expr:
    """An extreme, rounded outward so that it passes a round bound only if it did."""
    step = power_under(sql.expression("ABS(:x) / :parts", x=value, parts=parts))
    return sql.when(is_amount(value), rounded(value, step, up), value)


def step_of(value: float, spread: float | None = None, parts: float = SIZE_PARTS) -> float:
    """The step to which the warehouse rounds this value."""
    if not SMALLEST <= abs(value) <= LARGEST:
        return 0.0
    limit = abs(value) / parts
    if spread and abs(value) < LONG_NUMBER:
        limit = min(limit, spread / SPREAD_PARTS)
    return float(10.0 ** floor(log10(limit) + SLACK))


def cleaned(value: float) -> float:
    """A rounded number without the noise of binary arithmetic."""
    return float(f"{value:.14g}")


def roughly(value: float, digits: int = 2) -> float:
    return float(f"{value:.{digits}g}")


def roundest_between(low: float, high: float) -> float:
    """The number of fewest digits that lies strictly between two others."""
    middle = low / 2 + high / 2
    candidates = (roughly(middle, digits) for digits in range(1, 16) if isfinite(middle))
    return next((value for value in candidates if low < value < high), middle)

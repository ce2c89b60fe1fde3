"""Numbers, values and lists as messages show them."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from .translated import translated

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@translated
def percent(share: float) -> str:
    if 0 < share < 0.0001:
        return "under 0.01%"
    if 0.9995 < share < 1:
        return "over 99.9%"
    return f"{100 * share:.2g}%" if share < 0.1 else f"{100 * share:.1f}%".replace(".0%", "%")


def number(value: float) -> str:
    if float(value).is_integer() and abs(value) < 1e15:
        return f"{value:,.0f}" if abs(value) > 99_999 else f"{value:.0f}"
    return f"{value:.6g}"


def tidy(value: float) -> float:
    """For evidence: -999, not -999.0."""
    return int(value) if float(value).is_integer() and abs(value) < 2**53 else value


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[str], most: int = 4) -> str:
    shown = list(items)
    if len(shown) > most:
        shown[most:] = [f"{len(shown) - most} more"]
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)


def moment(seconds: float) -> datetime:
    """Seconds since 1970 as a time, held within the years that Python has."""
    return EPOCH + timedelta(seconds=min(max(seconds, -62135596800), 253402300799))


def day(seconds: float) -> str:
    return moment(seconds).date().isoformat()

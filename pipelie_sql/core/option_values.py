"""Readers of options' values. Each raises a `ValueError` that says what to write."""

import csv
import re
from collections.abc import Callable, Iterable
from datetime import date, datetime, time, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from pipelie_sql_dialects.errors import suggestion


def names(value: str | Iterable[str]) -> tuple[str, ...]:
    """A list, or names with commas between. A name that holds a comma is quoted."""
    if isinstance(value, str):
        listed = next(csv.reader([value], skipinitialspace=True), [])
        return tuple(name.strip() for name in listed if name.strip())
    return tuple(value)


def moment(value: str | date) -> datetime:
    if isinstance(value, date):
        return value if isinstance(value, datetime) else datetime.combine(value, time())
    try:
        return datetime.fromisoformat(value.strip())
    except ValueError:
        raise ValueError("write a date or time such as 2026-03-10 or 2026-03-10T08:00") from None


def zone(value: str | tzinfo) -> tzinfo:
    if isinstance(value, tzinfo):
        return value
    try:
        return ZoneInfo(value)
    except (KeyError, ValueError, OSError):
        hint = suggestion(value, available_timezones()).rstrip("?")
        raise ValueError(f"no such time zone{'.' + hint if hint else ''}") from None


def size(value: str | int) -> int:
    match = re.fullmatch(r"(\d+\.?\d*) *(?:([kmgtp])(i?))?b?", str(value).strip().lower())
    if not match:
        raise ValueError("write a size such as 500MB or 50GiB")
    power = "kmgtp".index(match[2]) + 1 if match[2] else 0
    return int(float(match[1]) * (1024 if match[3] else 1000) ** power)


def not_negative(kind: Callable[[Any], float]) -> Callable[[Any], float]:
    def read(value: Any) -> float:
        if not kind(value) >= 0:
            raise ValueError("it must be 0 or more")
        return kind(value)

    return read


def grain(value: str) -> str:
    if value.lower() not in ("day", "hour"):
        raise ValueError("write day or hour")
    return value.lower()


def several(value: str | Iterable[str]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(map(str, value))


def groups(value: Iterable[Iterable[str]]) -> tuple[tuple[str, ...], ...]:
    return tuple(map(several, value))


def positive(value: int) -> int:
    if int(value) < 1:
        raise ValueError("it must be 1 or more")
    return int(value)

"""The options of an audit, read from keywords and checked once."""

import csv
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from datetime import UTC, date, datetime, time, tzinfo
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from pipelie_sql_dialects.connection import Limits
from pipelie_sql_dialects.errors import PipelieError, refuse_password, suggestion

from .outputs import check_outputs

_BEARING = (
    *("key", "target", "time_column", "count_column", "timezone", "holidays", "grain", "where"),
    *("sample", "exact_duplicates", "values", "private", "public", "synonyms"),
)


@dataclass(frozen=True)
class Options:
    """Build it with `Options.parse`. Each field is the command's option of the same name."""

    key: tuple[str, ...] = ()
    target: str | None = None
    time_column: str | None = None
    count_column: str | None = None
    as_of: datetime = field(default_factory=lambda: datetime.now(UTC))
    timezone: tzinfo = UTC
    holidays: str | None = None
    grain: str = "day"
    where: str | None = None
    ignore: tuple[str, ...] = ()
    accept: bool = False
    baseline: Path | None = None
    snapshot: bool = False
    profile: Path | None = None
    sample: int = 200_000
    exact_duplicates: bool = True
    values: bool = True
    private: tuple[str, ...] = ()
    public: tuple[str, ...] = ()
    max_bytes: int | None = None
    timeout: float | None = None
    dry_run: bool = False
    html: Path | None = None
    strict: bool = False
    synonyms: tuple[tuple[str, ...], ...] = ()

    @property
    def limits(self) -> Limits:
        return Limits(self.timeout, self.max_bytes)

    @property
    def bearing(self) -> list[str]:
        """The options that bear on what an audit finds, not only on what it shows or may spend."""
        return [str(getattr(self, name)) for name in _BEARING]

    @classmethod
    def parse(cls, **given: Any) -> "Options":
        """None means the default. `no_values=True` is `values=False`, as on the command line."""
        given = {name: value for name, value in given.items() if value is not None}
        for name in ("values", "exact_duplicates"):
            if given.pop(f"no_{name}", False):
                given[name] = False
        known = [option.name for option in fields(cls)]
        for name, value in given.items():
            if name not in known:
                raise PipelieError(f"There is no option {name}.{suggestion(name, known)}")
            refuse_password(value, f"--{name.replace('_', '-')}", _READERS.get(name) is Path)
            try:
                given[name] = _READERS[name](value) if name in _READERS else value
            except (ValueError, TypeError) as error:
                raise PipelieError(f"--{name.replace('_', '-')} {value}: {error}.") from None
        if "as_of" in given and given["as_of"].tzinfo is None:
            given["as_of"] = given["as_of"].replace(tzinfo=given.get("timezone", UTC))
        options = cls(**given)
        baseline = options.baseline if options.accept else None
        profile = options.profile if options.snapshot else None
        check_outputs({"html": options.html, "baseline": baseline, "profile": profile})
        return options


def names(value: str | Iterable[str]) -> tuple[str, ...]:
    """A list, or names with commas between. A name that holds a comma is quoted."""
    if isinstance(value, str):
        listed = next(csv.reader([value], skipinitialspace=True), [])
        return tuple(name.strip() for name in listed if name.strip())
    return tuple(value)


def _as_of(value: str | date) -> datetime:
    if isinstance(value, date):
        return value if isinstance(value, datetime) else datetime.combine(value, time())
    try:
        return datetime.fromisoformat(value.strip())
    except ValueError:
        raise ValueError("write a date or time such as 2026-03-10 or 2026-03-10T08:00") from None


def _zone(value: str | tzinfo) -> tzinfo:
    if isinstance(value, tzinfo):
        return value
    try:
        return ZoneInfo(value)
    except (KeyError, ValueError, OSError):
        hint = suggestion(value, available_timezones()).rstrip("?")
        raise ValueError(f"no such time zone{'.' + hint if hint else ''}") from None


def _bytes(value: str | int) -> int:
    match = re.fullmatch(r"(\d+\.?\d*) *(?:([kmgtp])(i?))?b?", str(value).strip().lower())
    if not match:
        raise ValueError("write a size such as 500MB or 50GiB")
    power = "kmgtp".index(match[2]) + 1 if match[2] else 0
    return int(float(match[1]) * (1024 if match[3] else 1000) ** power)


def _not_negative(kind: Callable[[Any], float]) -> Callable[[Any], float]:
    def read(value: Any) -> float:
        if not kind(value) >= 0:
            raise ValueError("it must be 0 or more")
        return kind(value)

    return read


def _grain(value: str) -> str:
    if value.lower() not in ("day", "hour"):
        raise ValueError("write day or hour")
    return value.lower()


_READERS: dict[str, Callable[[Any], Any]] = {
    "key": names,
    "private": names,
    "public": names,
    "as_of": _as_of,
    "timezone": _zone,
    "grain": _grain,
    "ignore": lambda globs: (globs,) if isinstance(globs, str) else tuple(globs),
    "baseline": Path,
    "profile": Path,
    "html": Path,
    "sample": _not_negative(int),
    "timeout": _not_negative(float),
    "max_bytes": _bytes,
    "synonyms": lambda groups: tuple(tuple(map(str, group)) for group in groups),
}

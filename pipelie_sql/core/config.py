"""`pipelie.toml` in the current folder. It is optional, and so is everything in it."""

import os
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

from pipelie_sql_dialects.errors import PipelieError, suggestion

from .options import Options, Use, declared_for

FILE = "pipelie.toml"
T = TypeVar("T")


@dataclass(frozen=True)
class NamedWarehouse:
    url: str  # with ${VAR} not yet expanded


@dataclass(frozen=True)
class Config:
    warehouses: dict[str, Any] = field(default_factory=dict)  # each a `NamedWarehouse`
    synonyms: list[list[str | float]] = field(default_factory=list)
    tables: dict[str, dict[str, Any]] = field(default_factory=dict)
    sweep: dict[str, Any] = field(default_factory=dict)

    @property
    def urls(self) -> dict[str, str]:
        """Each named warehouse's URL."""
        sections = self.warehouses.items()
        return {n: record(s, NamedWarehouse, f"warehouses.{n}").url for n, s in sections}


def load_config() -> Config:
    try:
        settings = tomllib.loads(Path(FILE).read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return Config()
    except (OSError, ValueError) as error:
        raise PipelieError(f"Cannot read {FILE}: {error}.") from None
    return record(settings, Config, "")


def record(section: Any, kind: type[T], place: str) -> T:
    """The section as a dataclass. A setting that it lacks, or of a wrong type, is an error."""
    refuse_unknown(section, [each.name for each in fields(kind)], place)  # type: ignore[arg-type]
    converted: T = _converted(section, kind, place)
    return converted


def options_in(section: Mapping[str, Any], use: Use, place: str) -> dict[str, Any]:
    """The section's settings that are options of this use, once their values are known to read."""
    options = {
        name: _converted(section[name], option.setting or option.kind, f"{place}.{name}")
        for name, option in declared_for(use).items()
        if name in section
    }
    try:
        Options.parse(**options)
    except PipelieError as error:
        raise PipelieError(f"{FILE}: in [{place}], {error}") from None
    return options


def refuse_unknown(section: Any, known: Collection[str], place: str) -> None:
    for name in section if isinstance(section, dict) else ():
        if name not in known:
            hint = suggestion(name, known) or f" Known: {', '.join(known)}."
            raise PipelieError(f"{FILE}: unknown setting {f'{place}.{name}'.lstrip('.')}.{hint}")


def _converted(value: Any, kind: Any, place: str) -> Any:
    import msgspec  # a command without settings does not wait for it

    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise PipelieError(f"{FILE}: {place or 'a setting'} is wrong. {error}.") from None


def expanded(text: str) -> str:
    """With each ${VAR} replaced. An unset one is an error, never an empty password."""

    def value(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise PipelieError(f"{FILE} uses ${{{match[1]}}}, which is not set.")
        return os.environ[match[1]]

    return re.sub(r"\$\{(\w+)\}", value, text)

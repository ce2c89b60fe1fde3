"""`pipelie.toml` in the current folder. It is optional, and so is everything in it."""

import os
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipelie_sql_dialects.errors import PipelieError, suggestion

FILE = "pipelie.toml"
SECTIONS = ("warehouses", "synonyms", "tables", "sweep")
_TYPE_NAMES = {
    str: "text in quotes",
    list: "a list",
    bool: "true or false",
    int: "a number",
    float: "a number",
}


@dataclass(frozen=True)
class Config:
    warehouses: Mapping[str, str] = field(default_factory=dict)  # name to URL, not yet expanded
    synonyms: list[list[str]] = field(default_factory=list)
    tables: Mapping[str, Any] = field(default_factory=dict)
    sweep: Mapping[str, Any] = field(default_factory=dict)


def load_config() -> Config:
    try:
        settings = tomllib.loads(Path(FILE).read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return Config()
    except (OSError, ValueError) as error:
        raise PipelieError(f"Cannot read {FILE}: {error}.") from None
    refuse_unknown(settings, SECTIONS, "")
    warehouses = {}
    for name, entry in _section(settings, "warehouses").items():
        if not isinstance(entry, dict) or not isinstance(entry.get("url"), str):
            raise PipelieError(f'{FILE}: [warehouses.{name}] needs url = "...".')
        refuse_unknown(entry, ["url"], f"warehouses.{name}.")
        warehouses[name] = entry["url"]
    groups = settings.get("synonyms", [])
    if not isinstance(groups, list) or not all(isinstance(group, list) for group in groups):
        raise PipelieError(f'{FILE}: write synonyms = [["Solar", "Photovoltaic"], ...].')
    return Config(warehouses, groups, _section(settings, "tables"), _section(settings, "sweep"))


def _section(settings: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    section = settings.get(name, {})
    if not isinstance(section, dict):
        raise PipelieError(f"{FILE}: {name} must be a section, as in [{name}].")
    return section


def refuse_unknown(settings: Mapping[str, Any], known: Collection[str], prefix: str) -> None:
    for name in settings:
        if name not in known:
            hint = suggestion(name, known) or f" Known: {', '.join(known)}."
            raise PipelieError(f"{FILE}: unknown setting {prefix}{name}.{hint}")


def checked(section: Any, types: Mapping[str, tuple[type, ...]], place: str) -> dict[str, Any]:
    """A copy of the section, once each setting is known and of one of its types."""
    if not isinstance(section, dict):
        raise PipelieError(f"{FILE}: {place} must be a section, as in [{place}].")
    refuse_unknown(section, types, f"{place}.")
    for name, value in section.items():
        is_mixed = isinstance(value, list) and not all(isinstance(v, str | dict) for v in value)
        if type(value) not in types[name] or is_mixed:
            wanted = " or ".join(dict.fromkeys(_TYPE_NAMES[kind] for kind in types[name]))
            raise PipelieError(f"{FILE}: {place}.{name} must be {wanted}.")
    return dict(section)


def expanded(text: str) -> str:
    """With each ${VAR} replaced. An unset one is an error, never an empty password."""

    def value(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise PipelieError(f"{FILE} uses ${{{match[1]}}}, which is not set.")
        return os.environ[match[1]]

    return re.sub(r"\$\{(\w+)\}", value, text)

"""The `[tables."pattern"]` sections of pipelie.toml, and patterns over table names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.names import NamePart, TableName, parse_name

from .config import FILE, Config, checked, load_config
from .options import Options, names

_NUMBER = (int, float)
_NAMES = (str, list)
_AUDIT_OPTIONS = {
    "key": _NAMES,
    "ignore": _NAMES,
    "private": _NAMES,
    "public": _NAMES,
    **dict.fromkeys(("time_column", "count_column", "target", "where"), (str,)),
    **dict.fromkeys(("timezone", "holidays", "grain"), (str,)),
    **dict.fromkeys(("no_values", "no_exact_duplicates"), (bool,)),
    "sample": (int,),
    "timeout": _NUMBER,
    "max_bytes": (str, int),
}
_SETTINGS = {
    **_AUDIT_OPTIONS,
    "owner": (str,),
    "contract": (str,),
    "joins": (list,),
    "sources": _NAMES,
    "skip": (bool,),
}
_JOIN = {"to": (str,), "on": _NAMES, "many": (bool,), "min_match": _NUMBER}


@dataclass(frozen=True)
class Join:
    to: str  # a table's name, as typed
    on: str  # as the --on of `join`
    many: bool = False
    min_match: float | None = None


@dataclass(frozen=True)
class TableSettings:
    options: Mapping[str, Any] = field(default_factory=dict)  # keywords for `Options.parse`
    owner: str | None = None
    contract: Path | None = None
    joins: tuple[Join, ...] = ()
    sources: tuple[str, ...] = ()  # names, as typed
    skip: bool = False

    def keywords(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """These options under the caller's. Ignore patterns and private columns add up."""
        merged = {**self.options, **{k: v for k, v in given.items() if v is not None}}
        for name in ("no_values", "no_exact_duplicates"):  # a flag left off is not a choice
            if self.options.get(name):
                merged[name] = True
        ignore = _several(self.options.get("ignore")) + _several(given.get("ignore"))
        private = names(self.options.get("private") or ()) + names(given.get("private") or ())
        return merged | {"ignore": ignore} | ({"private": private} if private else {})


def with_privacy(options: Options, table: TableName, typed: str) -> Options:
    """The options with what pipelie.toml keeps private, for commands that take no other setting."""
    config = load_config()
    first = typed.partition(".")[0].casefold()
    warehouse = next((name for name in config.warehouses if name.casefold() == first), None)
    own = Options.parse(**AllTableSettings(config).of(table, warehouse).options)
    return replace(
        options,
        values=options.values and own.values,
        private=own.private + options.private,
        public=options.public or own.public,
    )


class Pattern:
    """A name with `*` and `?` in its parts. A quoted part is exact; others match in any case."""

    def __init__(self, text: str) -> None:
        self.text = text
        try:
            self.parts = parse_name(text)
        except PipelieError:
            self.parts = []  # it can still be a path
        self.is_exact = not any(_has_wildcard(part) for part in self.parts)

    def matches(self, name: TableName, warehouse: str | None = None) -> bool:
        """`warehouse` is the name in pipelie.toml, which stands for the catalog too."""
        if not name.schema:
            return Path(self.text) == Path(name.table) or fnmatchcase(name.table, self.text)
        homes = {name.catalog, warehouse or name.catalog}
        readings = [(name.table,), (name.schema, name.table)]
        readings += [r for home in homes for r in ((home, name.table), (home, *readings[1]))]
        return any(
            len(reading) == len(self.parts) and all(map(_fits, self.parts, reading))
            for reading in readings
        )


def _has_wildcard(part: NamePart) -> bool:
    return not part.quoted and bool(re.search(r"[*?\[]", part.text))


def _fits(part: NamePart, text: str) -> bool:
    if part.quoted:
        return part.text == text
    typed, text = part.text.casefold(), text.casefold()
    return typed == text or fnmatchcase(text, typed)


class AllTableSettings:
    """Every section, checked at once, so that a mistake stops a run before it reads anything."""

    def __init__(self, config: Config) -> None:
        sections = [(Pattern(text), _read(text, entry)) for text, entry in config.tables.items()]
        self.sections = sorted(sections, key=lambda section: section[0].is_exact)

    def of(self, name: TableName, warehouse: str | None = None) -> TableSettings:
        """Later sections outrank earlier ones, and one without wildcards outranks those with."""
        settings = TableSettings()
        for pattern, section in self.sections:
            if pattern.matches(name, warehouse):
                own = {k: v for k, v in section.items() if k not in _AUDIT_OPTIONS}
                options = {k: v for k, v in section.items() if k in _AUDIT_OPTIONS}
                added = settings.keywords(options)
                lists: dict[str, Any] = {
                    option: added[option] for option in ("ignore", "private") if option in added
                }
                options = {**settings.options, **options, **lists}
                settings = replace(settings, options=options, **own)
        return settings


def _read(pattern: str, entry: Any) -> dict[str, Any]:
    place = f'tables."{pattern}"'
    if isinstance(entry, dict) and any(isinstance(value, dict) for value in entry.values()):
        raise PipelieError(f'{FILE}: put a name with dots in quotes, as in [tables."{pattern}.x"].')
    section = checked(entry, _SETTINGS, place)
    try:
        Options.parse(**{k: v for k, v in section.items() if k in _AUDIT_OPTIONS})
    except PipelieError as error:
        raise PipelieError(f"{FILE}: in [{place}], {error}") from None
    if "contract" in section:
        section["contract"] = Path(section["contract"])
    if "sources" in section:
        section["sources"] = _several(section["sources"])
    if "joins" in section:
        section["joins"] = tuple(_join(join, f"{place}.joins") for join in section["joins"])
    return section


def _join(entry: Any, place: str) -> Join:
    if not isinstance(entry, dict) or not {"to", "on"} <= checked(entry, _JOIN, place).keys():
        raise PipelieError(f'{FILE}: write {place} = [{{to = "TABLE", on = "a=b"}}].')
    return Join(**{**entry, "on": ",".join(_several(entry["on"]))})


def _several(value: Any) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value or ())

"""The `[tables."pattern"]` sections of pipelie.toml, and patterns over table names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.names import NamePart, TableName, parse_name

from .config import FILE, Config, options_in, record, refuse_unknown
from .option_values import several
from .options import Use, declared_for, merged


@dataclass(frozen=True)
class Join:
    to: str  # a table's name, as typed
    on: str | tuple[str, ...]  # as the --on of `join`
    many: bool = False
    min_match: float | None = None


@dataclass(frozen=True)
class TableSettings:
    options: dict[str, Any] = field(default_factory=dict)  # keywords for `Options.parse`
    owner: str | None = None
    joins: tuple[Join, ...] = ()
    sources: str | tuple[str, ...] = ()  # names, as typed
    skip: bool = False

    @property
    def contract(self) -> Path | None:
        return Path(self.options["contract"]) if "contract" in self.options else None

    def keywords(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """These options under the caller's."""
        return merged(self.options, given)


_OWN = [each.name for each in fields(TableSettings) if each.name != "options"]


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
        own: dict[str, Any] = {"options": {}}
        for pattern, section in self.sections:
            if pattern.matches(name, warehouse):
                own |= section | {"options": merged(own["options"], section["options"])}
        return TableSettings(**own)


def _read(pattern: str, entry: dict[str, Any]) -> dict[str, Any]:
    """The fields of `TableSettings` that the section sets."""
    place = f'tables."{pattern}"'
    if any(isinstance(value, dict) for value in entry.values()):
        raise PipelieError(f'{FILE}: put a name with dots in quotes, as in [tables."{pattern}.x"].')
    refuse_unknown(entry, [*declared_for(Use.TABLE), *_OWN], place)
    stated = {name: entry[name] for name in _OWN if name in entry}
    for join in joins if isinstance(joins := stated.get("joins"), list) else ():
        refuse_unknown(join, [each.name for each in fields(Join)], f"{place}.joins")
    settings = record(stated, TableSettings, place)
    own = {name: getattr(settings, name) for name in stated}
    own |= {"sources": several(settings.sources)} if "sources" in own else {}
    return own | {"options": options_in(entry, Use.TABLE, place)}

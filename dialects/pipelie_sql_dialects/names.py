"""Names as users type them, matched against names as a catalog holds them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlglot import exp

from . import sql
from .errors import PipelieError, suggestion

_PART = r'"(?:[^"]|"")+"|`[^`]+`|[^."`]+'


@dataclass(frozen=True, order=True)
class TableName:
    """A table's exact name. Files have a path for a name, and no catalog or schema."""

    catalog: str
    schema: str
    table: str

    @property
    def parts(self) -> tuple[str, ...]:
        return (self.catalog, self.schema, self.table) if self.schema else (self.table,)

    def __str__(self) -> str:
        if not self.schema:
            return self.table
        return ".".join(
            part if re.fullmatch(r"[\w$-]+", part) else sql.name(part).sql() for part in self.parts
        )

    def relation(self) -> exp.Table:
        catalog, schema, table = map(sql.name, self.parts)
        return exp.Table(this=table, db=schema, catalog=catalog)


class NamePart(NamedTuple):
    """One part of a typed name."""

    text: str
    quoted: bool = False


def parse_name(typed: str) -> list[NamePart]:
    if not re.fullmatch(rf"(?:{_PART})(?:\.(?:{_PART})){{0,2}}", typed):
        raise PipelieError(
            f"{typed!r} is not a table name. Write warehouse.schema.table, "
            "with double quotes around any part that holds a dot."
        )
    parts = []
    for text in re.findall(_PART, typed):
        if text[0] == "`":  # BigQuery quotes a whole dotted name at once
            parts += [NamePart(piece, True) for piece in text[1:-1].split(".")]
        elif text[0] == '"':
            parts.append(NamePart(text[1:-1].replace('""', '"'), True))
        else:
            parts.append(NamePart(text.strip()))
    return parts


def closest(text: str, known: Iterable[str], exact: bool = False) -> list[str]:
    """The name spelt exactly so or, failing that, those that differ from it in case only."""
    alike = sorted({name for name in known if name.casefold() == text.casefold()})
    return [text] if text in alike else [] if exact else alike


def resolve_name(
    parts: Sequence[NamePart],
    tables: Sequence[TableName],
    search_path: Sequence[tuple[str, str]] = (),
) -> TableName:
    """The one table meant. Ties go to the first (catalog, schema) on the search path."""
    typed = ".".join(part.text for part in parts)
    found = _matching(parts, tables, range(3 - len(parts), 3))
    if not found and len(parts) == 2:  # warehouse.table
        found = _matching(parts, tables, (0, 2))
    for catalog, schema in search_path:
        in_catalog = [name for name in found if name.catalog == catalog]
        if nearer := [name for name in in_catalog if name.schema == schema or len(parts) > 1]:
            found = nearer
            break
    if len(found) > 1:
        choices = ", ".join(map(str, found[:5]))
        raise PipelieError(f"{typed} could be any of {choices}. Name it in full, in quotes.")
    if not found:
        hint = suggestion(typed, (".".join(name.parts[-len(parts) :]) for name in tables))
        hint = hint or suggestion(parts[-1].text, (name.table for name in tables))
        raise PipelieError(
            f"There is no table or view {typed}.{hint or ' Check the name and your grants.'}"
        )
    return found[0]


def _matching(
    parts: Sequence[NamePart], tables: Sequence[TableName], levels: Iterable[int]
) -> list[TableName]:
    found = list(tables)
    for part, level in reversed(list(zip(parts, levels, strict=False))):
        found = [name for name in found if name.parts[level].casefold() == part.text.casefold()]
    for part, level in zip(parts, levels, strict=False):
        spellings = closest(part.text, (name.parts[level] for name in found), part.quoted)
        found = [name for name in found if name.parts[level] in spellings]
    return found

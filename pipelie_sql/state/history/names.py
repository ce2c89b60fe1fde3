"""The name under which the history knows a table of a warehouse.

The first warehouse to record `shop.main.orders` keeps that name. The same name in any other is
`shop.main.orders in KEY`.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from pipelie_sql.core.config import load_config
from pipelie_sql_dialects.identity import UNREADABLE, Identity, identify

from .schema import RETIRED, tables
from .store import DEFAULT

_PART = r'(?:"(?:[^"]|"")+"|[\w$-]+)'
_QUALIFIED = re.compile(rf"({_PART}\.{_PART}\.{_PART}) in .+", re.DOTALL)
# Labels of revision 0003 that do not say which warehouse it was.
_VAGUE = (None, RETIRED, UNREADABLE, "duckdb:connection", "snowflake:///", "postgres:///")


class _Known(NamedTuple):
    name: str
    key: str | None
    label: str | None


def own_name(recorded: str) -> str:
    """The table's name in its warehouse."""
    return found[1] if (found := _QUALIFIED.fullmatch(recorded)) else recorded


class Names:
    """The history's tables, as one warehouse sees them."""

    def __init__(self, db: sa.Connection, warehouse: Identity | None) -> None:
        self.warehouse = warehouse
        folder = _folder(db)
        self.keys = warehouse.keys(folder) if warehouse else []
        self._known: dict[str, list[_Known]] = defaultdict(list)
        for row in db.execute(sa.select(*tables.c["name", "warehouse_key", "warehouse"])):
            self._known[own_name(row.name)].append(_Known(*row))
        self._others = set(load_config().warehouses) - set(self.keys)
        known = [known for each in self._known.values() for known in each]
        if warehouse and warehouse.file:  # a file that is still in its place has not moved here
            keys = {k.key for k in known if k.key} - set(self.keys)
            self._others |= {key for key in keys if (folder / Path(key).expanduser()).is_file()}
        labels = {k.label for k in known}
        self._labels = {label for label in labels if label and self._is_our_label(label)}

    def _is_our_label(self, label: str) -> bool:
        if not (own := self.warehouse) or label.partition(":")[0] != own.label.partition(":")[0]:
            return False
        return label == own.label or own.is_at(identify(label))

    def _find(self, table: str) -> _Known | None:
        """By its key or, where a name was since given or changed, by where it was last found."""
        known = self._known.get(table, [])
        by_key = (k for key in self.keys for k in known if k.key == key)
        by_label = (k for k in known if k.label in self._labels and k.key not in self._others)
        unclaimed = (k for k in known if k.key is None and (k.label in _VAGUE or not self.keys))
        return next(by_key, None) or next(by_label, None) or next(unclaimed, None)

    def of(self, table: str) -> str:
        if found := self._find(table):
            return found.name
        taken = {known.name for known in self._known.get(table, ())}
        name = table
        while name in taken and self.keys:
            name = f"{name} in {self.keys[0]}"
        return name

    def has(self, table: str) -> bool:
        return self._find(table) is not None

    def listed_before(self, recorded: Collection[str]) -> list[str]:
        """Those of the recorded tables that this warehouse listed, by their own names."""
        name = self.warehouse and self.warehouse.name
        found = filter(None, map(self._find, self._known))
        return [
            own_name(known.name)
            for known in found
            if known.name in recorded
            and known.label != RETIRED
            and (known.label in self._labels or (name and known.key == name))
        ]

    def claim(self, db: sa.Connection, names: Iterable[str]) -> None:
        """Make these tables this warehouse's. Call in the `History.writing` that made this."""
        key = next(iter(self.keys), None)
        for table in names:
            found, name = self._find(table), self.of(table)
            if found is None:
                db.execute(tables.insert(), {"name": name, "warehouse_key": key})
                self._known[table].append(_Known(name, key, None))
            elif found.key != key:
                db.execute(tables.update().where(tables.c.name == name), {"warehouse_key": key})


def recorded_name(db: sa.Connection, table: str, warehouse: Identity | None) -> str:
    """The history's name for one table, which is claimed. Call inside `History.writing`."""
    names = Names(db, warehouse)
    names.claim(db, [table])
    return names.of(table)


def _folder(db: sa.Connection) -> Path:
    """The project's folder, with which a history in SQLite moves."""
    if db.engine.name != "sqlite":
        return Path()
    folder = Path(db.engine.url.database or "").parent
    return folder.parent if folder.name == DEFAULT.parent.name else folder

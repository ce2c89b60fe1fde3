"""From patterns to the tables of a sweep, those that have vanished included."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from pipelie_sql.core.config import FILE, expanded
from pipelie_sql.core.findings import NotChecked, Report
from pipelie_sql.core.table_settings import AllTableSettings, Pattern
from pipelie_sql.engine.tables import given_url, warehouse_urls
from pipelie_sql.state.history import History, queries, schema
from pipelie_sql.state.history.names import Names
from pipelie_sql_dialects.embedded import FILES, SUFFIX, is_database_here
from pipelie_sql_dialects.errors import PipelieError, suggestion
from pipelie_sql_dialects.files import FileError, MissingFile, names_files
from pipelie_sql_dialects.files.paths import format_of, match_files
from pipelie_sql_dialects.names import TableName

from .checks import TABLE_VANISHED
from .request import Target
from .warehouse import Warehouse

Batch = tuple[Warehouse, Sequence[Target]]

# Only these can vanish. `dbt` also records models that failed, and may never have been built.
_EXISTED = sa.select(schema.tables.c.name).where(
    schema.tables.c.read_run_id.is_not(None)
    | sa.exists().where(
        schema.runs.c.table_id == schema.tables.c.id, schema.runs.c.command != "dbt"
    )
)


@dataclass
class Selection:
    batches: list[Batch] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # of warehouses that could not be listed
    notes: list[str] = field(default_factory=list)


def select(
    typed: Sequence[str],
    url: Any,
    settings: AllTableSettings,
    history: History,
    stack: ExitStack,
) -> Selection:
    """The tables that the patterns choose. Their warehouses stay open until `stack` closes."""
    with history.reading() as db:
        known, existed = queries.latest_runs(db), set(db.scalars(_EXISTED))
    warehouses = _warehouses(given_url(url), known)
    sections = [pattern for pattern, _ in settings.sections]
    files = [text for text in typed or (p.text for p in sections) if _is_path(text)]
    patterns = [Pattern(text) for text in typed or ["*"] if text not in files]
    if patterns and not warehouses and (typed or not files):
        raise PipelieError(
            f"There is no warehouse to sweep. Give --url or PIPELIE_URL, name one in {FILE}, "
            f"or run this beside a {SUFFIX} file."
        )
    selector = _Selector(patterns, settings, history, existed)
    for warehouse in warehouses:
        if any(_may_hold(pattern, warehouse, warehouses) for pattern in patterns):
            selector.add(stack.enter_context(warehouse))
    selection = selector.selection
    if files:
        paths = dict.fromkeys(Path(os.path.normpath(text)).as_posix() for text in files)
        targets = [selector.file_target(TableName("", "", path)) for path in paths]
        targets = [target for target in targets if not target.settings.skip]
        selection.batches.append((stack.enter_context(Warehouse(FILES)), targets))
    if selection.errors:
        return selection
    if unmatched := [
        p.text for p in patterns if p not in selector.matched and (typed or not files)
    ]:
        parts = unmatched[0].count(".") + 1
        hint = suggestion(unmatched[0], (".".join(n.parts[-parts:]) for n in selector.seen))
        raise PipelieError(
            f"No table or view matches {unmatched[0]}."
            + (hint or " Check the pattern, such as 'sales.*', and your grants.")
        )
    for section in [] if typed else sections:
        is_used = any(section.matches(t.name, w.alias) for w, ts in selection.batches for t in ts)
        if not is_used and not any(map(section.matches, selector.seen)):
            selection.notes.append(f'[tables."{section.text}"] in {FILE} matches no table.')
    return selection


def _is_path(text: str) -> bool:
    """`sales.*` is a pattern over tables, though `audit` would take it for a glob."""
    return names_files(text) and ("/" in text or bool(format_of(text)) or Path(text).is_dir())


def _warehouses(url: Any, known: Sequence[queries.Run]) -> list[Warehouse]:
    if url is not None:
        return [Warehouse(url)]
    found = {}
    for label in {run.warehouse or "" for run in known}:  # a file that was here, and may be gone
        if is_database_here(label):
            found[label] = Warehouse(label)
    for alias, address in warehouse_urls().items():
        warehouse = Warehouse(expanded(address), alias)
        # Two roles on one server may see other tables, so only a file has one way in.
        found[warehouse.label if warehouse.identity.file else warehouse.url] = warehouse
    return sorted(found.values(), key=lambda warehouse: warehouse.label)


def _may_hold(pattern: Pattern, warehouse: Warehouse, every: Sequence[Warehouse]) -> bool:
    """A pattern that names one warehouse connects to no other."""
    first = pattern.parts[0].text.casefold() if len(pattern.parts) == 3 else None
    named = [each for each in every if each.alias and each.alias.casefold() == first]
    return not named or warehouse in named


class _Selector:
    def __init__(
        self,
        patterns: Sequence[Pattern],
        settings: AllTableSettings,
        history: History,
        known: set[str],
    ) -> None:
        self.patterns, self.settings, self.history, self.known = patterns, settings, history, known
        self.selection = Selection()
        self.matched: set[Pattern] = set()
        self.seen: set[TableName] = set()

    def add(self, warehouse: Warehouse) -> None:
        with self.history.reading() as db:
            listed_before = Names(db, warehouse.identity).listed_before(self.known)
        before, file = list(map(queries.table_name, listed_before)), warehouse.identity.file
        try:
            is_gone = before and file and not file.exists()
            listed = [] if is_gone else warehouse.tables
        except PipelieError as error:
            self.selection.errors.append(str(error))
            gaps = [NotChecked(None, None, str(error))]
            targets = [
                replace(target, report=Report(str(target.name), not_checked=gaps))
                for target in self._targets(before, warehouse)
            ]
        else:
            targets = self._targets(_without_history(listed), warehouse)
            chosen = {target.name for target in targets}
            targets = [t for t in targets if warehouse.catalog[t.name].parent not in chosen]
            targets += map(_vanished, self._targets(sorted(set(before) - set(listed)), warehouse))
            self.seen.update(listed)
        self.selection.batches.append((warehouse, targets))

    def _targets(self, names: Sequence[TableName], warehouse: Warehouse) -> list[Target]:
        targets = []
        for name in names:
            if matching := [p for p in self.patterns if p.matches(name, warehouse.alias)]:
                self.matched.update(matching)
                targets.append(Target(name, self.settings.of(name, warehouse.alias)))
        return [target for target in targets if not target.settings.skip]

    def file_target(self, name: TableName) -> Target:
        target = Target(name, self.settings.of(name))
        try:
            match_files(name.table)
        except MissingFile as error:
            if name.table not in self.known:
                raise PipelieError(str(error)) from None
            return _vanished(target)
        except (FileError, OSError):
            pass  # its audit will name the cause
        return target


def _without_history(names: Sequence[TableName]) -> list[TableName]:
    homes = {name.parts[:2] for name in names if name.table == schema.VERSION_TABLE}
    return [n for n in names if not (n.parts[:2] in homes and n.table.startswith(schema.PREFIX))]


def _vanished(target: Target) -> Target:
    finding = TABLE_VANISHED.found(None, "An earlier sweep audited this table, and it is gone.")
    return replace(
        target, report=Report(str(target.name), checks_run=["sweep"], findings=[finding])
    )

"""`trace`."""

import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from pipelie_sql.commands.settings import command
from pipelie_sql.commands.sweep.checks import NOT_CHECKED
from pipelie_sql.core.config import expanded
from pipelie_sql.core.findings import Severity
from pipelie_sql.core.options import Options, Place, TableArgument, Url
from pipelie_sql.engine.tables import given_url, identity_of, warehouse_urls
from pipelie_sql.state.history import open_history, queries
from pipelie_sql.state.history.names import Names, own_name
from pipelie_sql.state.history.queries import Episode
from pipelie_sql_dialects.errors import PipelieError, suggestion
from pipelie_sql_dialects.names import closest, parse_name, resolve_name

from .upstream import Upstream


@dataclass
class Trace:
    table: str
    paths: list[list[Episode]]  # from each of the table's findings to its cause
    sources: dict[str, list[str]]  # of the table, and of all that lies upstream
    unswept: list[str]  # upstream tables of which the history knows nothing

    def exit_status(self, strict: bool = False) -> int:
        findings = [path[0].finding for path in self.paths]
        faults = [finding for finding in findings if not finding.is_a(NOT_CHECKED)]
        if any(strict or finding.severity is Severity.CRITICAL for finding in faults):
            return 1
        return 2 if len(faults) < len(findings) else 0

    def to_dict(self) -> dict[str, Any]:
        return {
            "table": self.table,
            "ok": self.exit_status() == 0,
            "findings": [
                path[0].finding.to_dict()
                | {"origin": _step(path[-1]), "path": list(map(_step, path))}
                for path in self.paths
            ],
            "sources": self.sources,
            "unswept": self.unswept,
        }


def _step(episode: Episode) -> dict[str, Any]:
    return {
        "table": episode.table,
        "column": episode.finding.column,
        "fingerprint": episode.finding.fingerprint,
        "since": episode.finding.since,
        "first_run": episode.first_run_id,
        "first_seen": episode.first_seen.isoformat(timespec="seconds"),
        "pipeline_version": episode.pipeline_version,
        "owner": episode.owner,
    }


@command
def trace(
    table: TableArgument,
    url: Url = None,
    *,
    state: Place = None,
    as_of: str | date | None = None,
) -> Trace:
    """Follow each finding of a table upstream: those open now, or at `as_of`.

    It reads the history alone. `url` chooses among warehouses, and is not opened.
    """
    then = Options.parse(as_of=as_of).as_of if as_of else None
    with open_history(state, create=False) as history, history.reading() as db:
        known = {run.table for run in queries.latest_runs(db)}
        name, upstream = _known_table(db, os.fspath(table), url, known), Upstream(db, then)
        sources: dict[str, list[str]] = {}
        waiting = [name]
        while waiting:
            current = waiting.pop()
            sources[current] = list(upstream.sources(current))
            waiting += [source for source in sources[current] if source not in sources]
        worst_first = sorted(upstream.open_findings(name), key=lambda e: -e.finding.severity.weight)
        paths = list(map(upstream.path, worst_first))
    return Trace(name, paths, sources, sorted(set(sources) - known))


def _known_table(db: sa.Connection, typed: str, url: Any, known: set[str]) -> str:
    """The history's name for what was typed."""
    path = Path(typed).as_posix()
    if path in known and (own_name(path) != path or not queries.table_name(path).schema):
        return path
    parts, urls = parse_name(typed), warehouse_urls()
    named = closest(parts[0].text, urls) if len(parts) > 1 else []
    if named and url is None:
        with suppress(PipelieError):
            url = expanded(urls[named[0]])
    if url := given_url(url):
        names = Names(db, identity_of(url, *named[:1]))
        known = {name for name in known if names.of(own_name(name)) == name} or known
    tables = sorted({name for name in map(queries.table_name, known) if name.schema})
    if named and len(parts) == 2 and all(n.schema != parts[0].text for n in tables):
        parts = parts[1:]
    # The first of three parts may be a warehouse's name in pipelie.toml.
    if len(parts) == 3 and all(n.catalog.casefold() != parts[0].text.casefold() for n in tables):
        parts = parts[1:]
    if not any(name.table.casefold() == parts[-1].text.casefold() for name in tables):
        hint = suggestion(typed, known) or suggestion(typed, (name.table for name in tables))
        raise PipelieError(f"The history has no run of {typed}.{hint or ' Sweep it first.'}")
    table = str(resolve_name(parts, tables))
    found, *others = sorted(name for name in known if own_name(name) == table)
    if others:
        raise PipelieError(
            f"Several warehouses have a table {table}. Give --url, or begin its name with the "
            "warehouse's name in pipelie.toml."
        )
    return found

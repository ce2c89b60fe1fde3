"""Reading the history. Each query uses an index, and only `documents_of` opens a report."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import sqlalchemy as sa

from pipelie_sql.checks.registry import stored_finding
from pipelie_sql.core.findings import Finding, Severity
from pipelie_sql.measures.profile import Profile
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.names import TableName, parse_name

from ..profiles import profile_from_dict
from .names import own_name
from .recording import Sources
from .schema import documents, findings, memories, runs, sources, tables


class Run(NamedTuple):
    id: int
    table: str
    owner: str | None  # today's
    warehouse: str | None
    read_run_id: int | None  # the table's latest run that has a profile and a series
    at: datetime
    command: str
    rows: int | None
    checksum: str | None
    pipeline_version: str | None
    critical: int
    warnings: int
    not_checked: int


class Documents(NamedTuple):
    report: dict[str, Any]  # as --json prints it
    profile: Profile | None  # None, as is the series, where the run read nothing
    series: Any
    sources: Sources | None


class Episode(NamedTuple):
    """A finding's life on one table."""

    id: int
    table: str
    owner: str | None
    finding: Finding  # as last reported
    worst: Severity
    first_run_id: int
    first_seen: datetime
    pipeline_version: str | None  # of the first run
    worst_run_id: int
    resolved_run_id: int | None
    ending: str | None
    warehouse: str | None  # its key


_NAMED = tables.c.name == sa.bindparam("name")
_RUNS = sa.select(
    runs.c.id,
    tables.c.name,
    tables.c.owner,
    tables.c.warehouse,
    tables.c.read_run_id,
    *(runs.c[name] for name in Run._fields[5:]),
)
_ALL_RUNS = _RUNS.join_from(runs, tables)
_LATEST_RUNS = _RUNS.join_from(tables, runs, runs.c.id == tables.c.last_run_id)
_RUNS_OF = _ALL_RUNS.where(_NAMED).order_by(runs.c.id.desc()).limit(sa.bindparam("most"))
_EPISODES = (
    sa.select(
        findings.c.id,
        *tables.c["name", "owner"],
        *findings.c["finding", "severity", "first_run_id"],
        *runs.c["at", "pipeline_version"],
        *findings.c["worst_run_id", "resolved_run_id", "ending"],
        tables.c.warehouse_key,
    )
    .join_from(findings, tables)
    .join(runs, runs.c.id == findings.c.first_run_id)
    .order_by(findings.c.id)
)
_MEMORIES = (
    sa.select(memories.c.kind, memories.c.content)
    .join(tables)
    .where(_NAMED, memories.c.kind.in_(sa.bindparam("kinds", expanding=True)))
)
IS_OPEN = findings.c.resolved_run_id.is_(None)


def latest_runs(db: sa.Connection) -> list[Run]:
    """Each table's latest run, by name: the warehouse at a glance."""
    return [Run(*row) for row in db.execute(_LATEST_RUNS.order_by(tables.c.name))]


def runs_of(db: sa.Connection, table: str, most: int = 1000) -> list[Run]:
    """Newest first."""
    return [Run(*row) for row in db.execute(_RUNS_OF, {"name": table, "most": most})]


def run_by_id(db: sa.Connection, run_id: int) -> Run | None:
    row = db.execute(_ALL_RUNS.where(runs.c.id == run_id)).first()
    return None if row is None else Run(*row)


def documents_of(db: sa.Connection, run_id: int) -> Documents | None:
    """None once the run has been thinned."""
    row = db.execute(sa.select(documents).where(documents.c.run_id == run_id)).first()
    if row is None:
        return None
    profile = row.profile and profile_from_dict(row.profile)
    return Documents(row.report, profile, row.series, row.sources)


def episodes(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Episode]:
    """Oldest first. Conditions are over `schema.findings` and `schema.tables`."""
    return [
        Episode(id_, table, owner, stored_finding(finding), Severity(worst), *rest)
        for id_, table, owner, finding, worst, *rest in db.execute(_EPISODES.where(*conditions))
    ]


def chart_of(db: sa.Connection, episode: Episode) -> Any:
    """Its figure by day of arrival, where the audit drew one."""
    return db.scalar(sa.select(findings.c.chart).where(findings.c.id == episode.id))


def episodes_of(db: sa.Connection, table: str) -> list[Episode]:
    """Those that are open."""
    return episodes(db, tables.c.name == table, IS_OPEN)


def episodes_at(db: sa.Connection, table: str, at: datetime) -> list[Episode]:
    """Those that were open at this time."""
    last = runs.alias()
    had_ended = sa.exists().where(last.c.id == findings.c.resolved_run_id, last.c.at <= at)
    return episodes(db, tables.c.name == table, runs.c.at <= at, ~had_ended)


def sources_of(db: sa.Connection, table: str) -> Sources:
    query = sa.select(sources.c.source, sources.c["columns"]).join(tables).where(_NAMED)
    return dict(db.execute(query.order_by(sources.c.source), {"name": table}).all())


def readers_of(db: sa.Connection, table: str) -> list[str]:
    """The tables that are made from this one."""
    query = sa.select(tables.c.name).join(sources).where(sources.c.source == table)
    return sorted(db.scalars(query))


def memories_of(db: sa.Connection, table: str, kinds: Sequence[str]) -> dict[str, Any]:
    return dict(db.execute(_MEMORIES, {"name": table, "kinds": kinds}).all())


def memories_by_table(db: sa.Connection, kind: str) -> dict[str, Any]:
    query = sa.select(tables.c.name, memories.c.content).join(memories)
    return dict(db.execute(query.where(memories.c.kind == kind)).all())


def is_named(recorded: str, pattern: str) -> bool:
    """Whether the pattern fits the whole name or its last parts, in any case."""
    return any(
        fnmatchcase(name.casefold(), f"{start}{pattern.casefold()}")
        for name in (recorded, own_name(recorded))
        for start in ("", "*.")
    )


def table_name(recorded: str) -> TableName:
    """The name of which `recorded` is the text, less its warehouse."""
    recorded = own_name(recorded)
    with suppress(PipelieError):
        if len(parts := parse_name(recorded)) == 3:
            name = TableName(*(part.text for part in parts))
            if str(name) == recorded:
                return name
    return TableName("", "", recorded)

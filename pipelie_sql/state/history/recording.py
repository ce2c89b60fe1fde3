"""Writing a run. Call inside `History.writing`, so that all of it lands or none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from pipelie_sql.checks.degenerate import EMPTY_TABLE
from pipelie_sql.checks.registry import stored_finding
from pipelie_sql.core.findings import Finding, Report, Severity
from pipelie_sql.core.size import ALERTS_AT, Size, size_of
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures.profile import Profile

from ..profiles import profile_to_dict
from . import schema
from .schema import Ending

# By upstream table: for each of our columns, the upstream columns that it is made from.
# None where only the table is known.
Sources = Mapping[str, Mapping[str, list[str]] | None]


@dataclass
class NewRun:
    report: Report  # as shown: after ignore patterns and the baseline
    at: datetime
    command: str = "sweep"
    profile: Profile | None = None
    series: Any = None  # rows per day, as JSON
    checksum: str | None = None
    pipeline_version: str | None = None
    sources: Sources | None = None  # None keeps the lineage that is known
    owner: str | None = None
    warehouse: str | None = None
    memories: dict[str, Any] = field(default_factory=dict)  # by kind; None forgets one
    is_whole: bool = True  # False: a check that is not in `checks_run` keeps its findings open
    charts: Mapping[str, Any] = field(default_factory=dict)  # of findings, by fingerprint
    remarks: Sequence[Finding] = ()  # followed like the report's findings, but not in it
    name: str | None = None  # the history's name for the table, where that is not the report's
    accepted: Sequence[Finding] = ()  # found, and left out of the report
    lapsed: Sequence[Finding] = ()  # not in the report, though not seen to be repaired
    ending: Ending = Ending.REPAIRED  # of the other open findings that it does not find


def record_run(db: sa.Connection, run: NewRun) -> int:
    report = run.report
    table_id = _table_id(db, run.name or report.table)
    summary = {
        "table_id": table_id,
        "at": run.at,
        "command": run.command,
        "rows": report.rows,
        "checksum": run.checksum,
        "pipeline_version": run.pipeline_version,
        "critical": report.count(Severity.CRITICAL),
        "warnings": report.count(Severity.WARNING),
        "not_checked": len(report.not_checked),
    }
    run_id: int = db.execute(_NEW_RUN, summary).scalar_one()
    documents = {
        "run_id": run_id,
        "report": report.to_dict(),
        "profile": run.profile and profile_to_dict(run.profile),
        "series": run.series,
        "sources": run.sources,
    }
    db.execute(_NEW_DOCUMENTS, documents)
    latest = {"table": table_id, "last_run_id": run_id, "owner": run.owner}
    latest |= {"read_run_id": run_id} if run.profile else {}
    latest |= {"warehouse": run.warehouse} if run.warehouse else {}
    _follow_findings(db, table_id, run_id, run)
    db.execute(_UPDATE_TABLE, latest)
    if run.sources is not None:
        db.execute(_FORGET_SOURCES, {"table": table_id})
        for source, columns in run.sources.items():
            db.execute(_NEW_SOURCE, {"table_id": table_id, "source": source, "columns": columns})
    for kind, content in run.memories.items():
        db.execute(_FORGET_MEMORY, {"table": table_id, "kind": kind})
        if content is not None:
            db.execute(_NEW_MEMORY, {"table_id": table_id, "kind": kind, "content": content})
    return run_id


def _table_id(db: sa.Connection, name: str) -> int:
    known = db.scalar(_FIND_TABLE, {"name": name})
    return int(known or db.execute(_NEW_TABLE, {"name": name}).scalar_one())


def _follow_findings(db: sa.Connection, table_id: int, run_id: int, run: NewRun) -> None:
    """Open what is new, update what goes on, and end what was looked for and is gone."""
    new = [f for f in (*run.report.findings, *run.remarks) if f.severity is not Severity.INFO]
    rows = db.execute(_OPEN_FINDINGS, {"table": table_id}).all()
    stored = {row.id: stored_finding(row.finding) for row in rows}
    identities = {finding.identity for finding in new}
    for known in sorted(rows, key=lambda row: stored[row.id].identity not in identities):
        before = stored[known.id]
        alike = [finding for finding in new if finding.may_be(before)]
        finding = min(alike, key=lambda f: f.identity != before.identity, default=None)
        change: dict[str, Any] = {}
        if _is_another_incident(db, table_id, known.finding, finding):
            change = {"resolved_run_id": run_id, "ending": Ending.LAPSED}
        elif finding:
            new.remove(finding)
            change = _changes(known, finding, run_id, run)
        elif ending := _ending(before, run):
            change = {"resolved_run_id": run_id, "ending": ending}
        if change:
            db.execute(_UPDATE_FINDING, {"known": known.id, **change})
    for finding in new:
        opened = {
            "table_id": table_id,
            "fingerprint": finding.fingerprint,
            "severity": finding.severity.value,
            "finding": finding.to_dict(),
            "chart": run.charts.get(finding.fingerprint),
            "size": size_of(finding).to_dict(),
            "first_run_id": run_id,
            "worst_run_id": run_id,
        }
        db.execute(_NEW_FINDING, opened)


def _changes(known: sa.Row[Any], finding: Finding, run_id: int, run: NewRun) -> dict[str, Any]:
    """What to update of a finding that goes on."""
    change: dict[str, Any] = {}
    if (stored := finding.to_dict()) != known.finding:
        change["finding"] = stored
    if chart := run.charts.get(finding.fingerprint):
        change["chart"] = chart
    if known.size is None:
        change["size"] = size_of(stored_finding(known.finding)).to_dict()
    size, worst = size_of(finding), Size.from_dict(change.get("size", known.size))
    if is_graver := finding.severity.weight > Severity(known.severity).weight:
        change["severity"] = finding.severity.value
    if is_graver or size.exceeds(worst, ALERTS_AT):
        change |= {"worst_run_id": run_id, "size": size.to_dict()}
    return change


def _ending(finding: Finding, run: NewRun) -> Ending | None:
    """Why an open finding is not in this run's report. None if the run could not tell."""
    if any(other.may_be(finding) for other in run.accepted):
        return Ending.ACCEPTED
    if not _was_looked_for(finding, run):
        return None
    if run.ending is not Ending.REPAIRED:
        return run.ending
    is_there = any(other.may_be(finding) for other in (*run.report.findings, *run.lapsed))
    is_unwatched = not (finding.check in run.report.checks_run or finding.has(Trait.BY_CATALOG))
    return Ending.LAPSED if is_there or is_unwatched or _is_dropped(finding, run) else run.ending


def _is_dropped(finding: Finding, run: NewRun) -> bool:
    """Whether its column has left the table, which repairs nothing."""
    if not (run.profile and finding.column) or finding.has(Trait.BY_CATALOG):
        return False
    names = (finding.column, *finding.column.split(", "), finding.column.partition(".")[0])
    return run.profile.columns.keys().isdisjoint(names)


def _is_another_incident(
    db: sa.Connection, table_id: int, known: dict[str, Any], finding: Finding | None
) -> bool:
    """A fingerprint holds no date, so a second loss looks like the first but for its days."""
    if not (finding and finding.since and known["since"]) or finding.since == known["since"]:
        return False
    return begins_after(finding, known, db.execute(_LAST_RUN_AT, {"table": table_id}).scalar_one())


def begins_after(finding: Finding, known: dict[str, Any], last_seen: datetime) -> bool:
    """Whether it began after the known one ended or, if that went on, was last seen."""
    return bool((finding.since or "") > (known["until"] or last_seen.isoformat()))


def _was_looked_for(finding: Finding, run: NewRun) -> bool:
    if any(f.is_a(EMPTY_TABLE) for f in run.report.findings):  # no rows, so no faults
        return finding.has(Trait.BY_CATALOG)
    if not run.is_whole and finding.check not in run.report.checks_run:
        return False
    columns = (None, finding.column, *(finding.column or "").split(", "))
    return not any(
        gap.check in (None, finding.check) and gap.column in columns
        for gap in run.report.not_checked
    )


# Built once: building a statement costs more than running it.
_TABLE = sa.bindparam("table", type_=sa.Integer)
_FIND_TABLE = sa.select(schema.tables.c.id).where(schema.tables.c.name == sa.bindparam("name"))
_NEW_TABLE = schema.tables.insert().returning(schema.tables.c.id)
_UPDATE_TABLE = schema.tables.update().where(schema.tables.c.id == _TABLE)
_LAST_RUN_AT = sa.select(schema.runs.c.at).where(
    schema.tables.c.id == _TABLE, schema.runs.c.id == schema.tables.c.last_run_id
)
_NEW_RUN = schema.runs.insert().returning(schema.runs.c.id)
_NEW_DOCUMENTS = schema.documents.insert()
_OPEN_FINDINGS = sa.select(*schema.findings.c["id", "severity", "finding", "size"]).where(
    schema.findings.c.table_id == _TABLE, schema.findings.c.resolved_run_id.is_(None)
)
_NEW_FINDING = schema.findings.insert()
_UPDATE_FINDING = schema.findings.update().where(schema.findings.c.id == sa.bindparam("known"))
_FORGET_SOURCES = schema.sources.delete().where(schema.sources.c.table_id == _TABLE)
_NEW_SOURCE = schema.sources.insert()
_FORGET_MEMORY = schema.memories.delete().where(
    schema.memories.c.table_id == _TABLE, schema.memories.c.kind == sa.bindparam("kind")
)
_NEW_MEMORY = schema.memories.insert()

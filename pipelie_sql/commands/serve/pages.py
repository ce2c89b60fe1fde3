"""What each page shows. A page's function is named like its template."""

from dataclasses import asdict
from datetime import UTC, datetime
from functools import partial
from typing import Any, TypeVar

import sqlalchemy as sa
from flask import abort, request

from pipelie_sql.commands.trace.upstream import Upstream
from pipelie_sql.core.findings import plain
from pipelie_sql.state.history import queries
from pipelie_sql.state.history.batches import batch_by_id
from pipelie_sql.state.history.queries import Documents

from . import listings
from .lineage import lineage_tree
from .listings import Listings
from .trends import Trends

RECENT = 15  # runs, and findings that have ended, on a table's page
LONGEST_SEARCH = 200

Shown = dict[str, Any]
T = TypeVar("T")


def overview(db: sa.Connection) -> Shown:
    lists, newest = Listings(db), listings.newest_run(db)
    return {
        "totals": lists.totals(),
        "newest": newest,
        "is_overdue": newest and datetime.now(UTC) - newest > listings.OVERDUE,
        "held": listings.batch_list(db, only_held=True),
        "findings": lists.open_findings(_page_number(), _search()),
        "upstream": Upstream(db),
    }


def tables(db: sa.Connection) -> Shown:
    lists, status = Listings(db), request.args.get("status", "")
    return {"totals": lists.totals(), "tables": lists.tables(_page_number(), _search(), status)}


def table(db: sa.Connection) -> Shown:
    name, lists, upstream = request.args.get("name", ""), Listings(db), Upstream(db)
    runs, batches = queries.runs_of(db, name, RECENT), listings.batch_list(db, table=name)
    sources, above = lineage_tree(name, upstream.sources)
    readers, below = lineage_tree(name, partial(queries.readers_of, db))
    if not (runs or batches.total or readers.branches):
        abort(404, "The history has no table of that name.")
    shown = {
        "name": name,
        "runs": runs,
        "batches": batches,
        "sources": sources,
        "readers": readers,
        "statuses": lists.statuses(above | below),
        "upstream": upstream,
    }
    if not runs:
        return shown
    last, trends = runs[0], Trends(db, runs[0])
    read = queries.documents_of(db, last.read_run_id) if last.read_run_id else None
    return shown | {
        "report": _found(queries.documents_of(db, last.id), "report").report,
        "findings": lists.open_findings(_page_number(), table=name),
        "ended": listings.ended_findings(db, name, RECENT),
        "charts": list(filter(None, (read and read.series, trends.rows(), trends.alarms()))),
        "columns": _columns(read),
    }


def finding(db: sa.Connection, number: int) -> Shown:
    episode = _found(listings.episode_by_id(db, number), "finding")
    found, end = episode.finding.to_dict(), None
    if episode.resolved_run_id and (end := queries.run_by_id(db, episode.resolved_run_id)):
        found["until"] = found["until"] or f"{end.at:%Y-%m-%d}"
    last = end or queries.runs_of(db, episode.table, 1)[0]
    upstream = Upstream(db, episode.first_seen if end else None)
    path = upstream.path(episode)
    beyond = upstream.sources(path[-1].table)
    return {
        "episode": episode,
        "found": found,
        "end": end,
        "last": last,
        "chart": Trends(db, last).of(episode),
        "path": path,
        "has_sources": bool(beyond),
        "unswept": [source for source in beyond if not queries.runs_of(db, source, 1)],
        "readers": queries.readers_of(db, episode.table),
        "held": listings.batch_list(db, only_held=True, table=episode.table),
    }


def run(db: sa.Connection, number: int) -> Shown:
    summary, stored = _found(queries.run_by_id(db, number), "run"), queries.documents_of(db, number)
    return {"run": summary, "stored": stored, "columns": _columns(stored)}


def batches(db: sa.Connection) -> Shown:
    return {"batches": listings.batch_list(db, _page_number())}


def batch(db: sa.Connection, number: int) -> Shown:
    return {"batch": _found(batch_by_id(db, number), "batch")}


def _found(thing: T | None, noun: str) -> T:
    if thing is None:
        abort(404, f"The history has no such {noun}. It may have been thinned out with age.")
    return thing


def _columns(stored: Documents | None) -> Any:
    return plain(asdict(stored.profile))["columns"] if stored and stored.profile else {}


def _page_number() -> int:
    return request.args.get("page", 1, type=int)


def _search() -> str:
    search = request.args.get("q", "")
    if len(search) > LONGEST_SEARCH:
        abort(400, f"A search takes up to {LONGEST_SEARCH} characters.")
    return search

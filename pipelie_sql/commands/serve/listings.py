"""The site's lists. The database counts, sorts and cuts them, so a page holds few rows."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa

from pipelie_sql.commands.sweep.checks import NOT_CHECKED
from pipelie_sql.core.findings import Severity
from pipelie_sql.state.history import queries
from pipelie_sql.state.history.batches import State, batches
from pipelie_sql.state.history.queries import IS_OPEN, Episode
from pipelie_sql.state.history.schema import RETIRED, findings, runs, tables

PER_PAGE = 50
OVERDUE = timedelta(days=2)  # without a run, after which a pass is no longer shown as one
STATUSES = ("critical", "unchecked", "warning", "overdue", "passed")  # worst first


Condition = sa.ColumnElement[bool]


class Page(NamedTuple):
    rows: Sequence[Any]
    number: int
    total: int

    @property
    def last(self) -> int:
        return max(-(-self.total // PER_PAGE), 1)


class Listings:
    def __init__(self, db: sa.Connection) -> None:
        self.db = db
        # The column holds a finding's worst severity, and only its document today's.
        was_critical = findings.c.severity == Severity.CRITICAL.value
        once = db.execute(sa.select(findings.c.id, findings.c.finding).where(IS_OPEN, was_critical))
        eased = [row.id for row in once if row.finding["severity"] != Severity.CRITICAL]
        self._is_critical = was_critical & findings.c.id.not_in(
            sa.bindparam("eased", eased, expanding=True, literal_execute=True)
        )
        self._tables = self._with_status().subquery()

    def _with_status(self) -> Any:
        """By open findings, not by the last run's: that may have made only some of the checks."""

        def has(condition: Condition) -> Condition:
            return tables.c.id.in_(sa.select(findings.c.table_id).where(IS_OPEN, condition))

        status = sa.case(
            (tables.c.warehouse == RETIRED, RETIRED),
            (has(self._is_critical), "critical"),
            (runs.c.not_checked > 0, "unchecked"),
            (has(findings.c.fingerprint.startswith(NOT_CHECKED.code)), "unchecked"),
            (has(sa.true()), "warning"),
            (runs.c.at < datetime.now(UTC) - OVERDUE, "overdue"),
            else_="passed",
        )
        shown = (tables.c.name, tables.c.owner, runs.c.at, runs.c.rows, status.label("status"))
        return sa.select(*shown).join_from(tables, runs, runs.c.id == tables.c.last_run_id)

    def totals(self) -> dict[str, int]:
        status = self._tables.c.status
        query = sa.select(status, sa.func.count()).group_by(status)
        found: dict[str, int] = dict(self.db.execute(query).all())
        return {name: found.get(name, 0) for name in STATUSES}

    def statuses(self, names: Collection[str]) -> dict[str, str]:
        known = self._tables.c
        query = sa.select(known.name, known.status).where(known.name.in_(names))
        return dict(self.db.execute(query).all())

    def tables(self, number: int, search: str = "", status: str = "") -> Page:
        known = self._tables.c
        rank = {name: at for at, name in enumerate(STATUSES)}
        query = sa.select(self._tables).where(
            _mentions(search, known.name, known.owner),
            known.status == status if status else sa.true(),
        )
        worst_first = sa.case(rank, value=known.status, else_=len(rank))
        return _page(self.db, query.order_by(worst_first, known.name), number)

    def open_findings(self, number: int, search: str = "", table: str | None = None) -> Page:
        """Critical ones first, then those that began or worsened last."""
        query = sa.select(findings.c.id).join(tables)
        query = query.where(
            IS_OPEN,
            _mentions(search, tables.c.name, tables.c.owner, findings.c.fingerprint),
            sa.true() if table is None else tables.c.name == table,
        ).order_by(self._is_critical.desc(), findings.c.worst_run_id.desc(), findings.c.id)
        page = _page(self.db, query, number)
        return page._replace(rows=_episodes(self.db, [row.id for row in page.rows]))


def ended_findings(db: sa.Connection, table: str, most: int) -> list[Episode]:
    query = sa.select(findings.c.id).join(tables).where(tables.c.name == table, ~IS_OPEN)
    latest = query.order_by(findings.c.resolved_run_id.desc()).limit(most)
    return _episodes(db, db.scalars(latest).all())


def episode_by_id(db: sa.Connection, episode_id: int) -> Episode | None:
    return next(iter(_episodes(db, [episode_id])), None)


def batch_list(
    db: sa.Connection, number: int = 1, only_held: bool = False, table: str | None = None
) -> Page:
    """All that were ever held: those that still are come first."""
    is_held = batches.c.state == State.HELD
    shown = ("id", "table_name", "source", "predicate", "state", "at", "rows")
    query = sa.select(*batches.c[shown]).where(
        is_held if only_held else batches.c.state != State.PASSED,
        sa.true() if table is None else batches.c.table_name == table,
    )
    return _page(db, query.order_by(is_held.desc(), batches.c.id.desc()), number)


def newest_run(db: sa.Connection) -> datetime | None:
    newest: datetime | None = db.scalar(sa.select(sa.func.max(runs.c.at)))
    return newest


def _episodes(db: sa.Connection, ids: Sequence[int]) -> list[Episode]:
    found = {episode.id: episode for episode in queries.episodes(db, findings.c.id.in_(ids))}
    return [found[key] for key in ids if key in found]


def _mentions(search: str, *columns: sa.ColumnElement[str]) -> Condition:
    """Each word is in one of the columns."""
    words = search.split()
    each = (sa.or_(*(c.icontains(word, autoescape=True) for c in columns)) for word in words)
    return sa.and_(sa.true(), *each)


def _page(db: sa.Connection, query: Any, number: int) -> Page:
    """A number past either end gives that end, since lists shrink as faults are repaired."""
    count = sa.select(sa.func.count()).select_from(query.order_by(None).subquery())
    page = Page((), number, db.scalar(count) or 0)
    number = min(max(number, 1), page.last)
    rows = db.execute(query.limit(PER_PAGE).offset((number - 1) * PER_PAGE)).all()
    return Page(rows, number, page.total)

"""Old history goes by one rule, which docs/history.md states."""

from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from .schema import documents, findings, runs, tables

DOCUMENTS_KEPT = timedelta(days=35)  # a month of reports and profiles, which are the bulk
RUNS_KEPT = timedelta(days=400)  # so that a chart shows the same month of last year


def thin(db: sa.Connection, now: datetime) -> None:
    now = min(now, datetime.now(UTC))  # a mistyped --as-of must not age the history
    old_runs = sa.select(runs.c.id).where(runs.c.at < now - RUNS_KEPT)
    db.execute(findings.delete().where(findings.c.resolved_run_id.in_(old_runs)))
    may_go = sa.and_(
        ~sa.exists().where(findings.c.first_run_id == runs.c.id),
        ~sa.exists().where(findings.c.resolved_run_id == runs.c.id),
        ~sa.exists().where(
            tables.c.id == runs.c.table_id,
            (tables.c.last_run_id == runs.c.id) | (tables.c.read_run_id == runs.c.id),
        ),
    )
    is_old = sa.exists().where(
        runs.c.id == documents.c.run_id, runs.c.at < now - DOCUMENTS_KEPT, may_go
    )
    db.execute(documents.delete().where(is_old))
    db.execute(runs.delete().where(runs.c.at < now - RUNS_KEPT, may_go))

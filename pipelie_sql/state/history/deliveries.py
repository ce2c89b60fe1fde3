"""What each destination of alerts has yet to hear.

Nothing is queued: news is whatever changed in the runs since its last delivery. So a crash or a
failed delivery loses nothing.
"""

import hashlib
from typing import NamedTuple

import sqlalchemy as sa

from .queries import IS_OPEN, Episode, episodes
from .schema import deliveries, findings, runs


class Delivered(NamedTuple):
    run_id: int  # it has heard of all runs up to this
    pages: dict[str, list[int]]  # that are open on a pager: by key, their findings


def _key(url: str) -> str:
    """Slow to guess from, since the URL may hold a short password."""
    return hashlib.pbkdf2_hmac("sha256", url.encode(), b"pipelie-sql", 20_000).hex()


def delivered(db: sa.Connection, url: str) -> Delivered:
    query = sa.select(*deliveries.c["told_run_id", "pages"])
    row = db.execute(query.where(deliveries.c.destination == _key(url))).first()
    return Delivered(row.told_run_id, row.pages or {}) if row else Delivered(0, {})


def last_run_id(db: sa.Connection) -> int:
    return db.scalar(sa.select(sa.func.max(runs.c.id))) or 0


def changed_since(db: sa.Connection, run_id: int) -> list[Episode]:
    """A destination that has heard nothing yet hears of what is open, and not of the past."""
    has_changed = (findings.c.worst_run_id > run_id) | (findings.c.resolved_run_id > run_id)
    return episodes(db, has_changed if run_id else IS_OPEN)


def mark_delivered(db: sa.Connection, url: str, told: Delivered) -> None:
    key = _key(url)
    db.execute(deliveries.delete().where(deliveries.c.destination == key))
    db.execute(
        deliveries.insert().values(destination=key, told_run_id=told.run_id, pages=told.pages)
    )


def open_ids(db: sa.Connection) -> set[int]:
    return set(db.scalars(sa.select(findings.c.id).where(IS_OPEN)))

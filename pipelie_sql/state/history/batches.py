"""The batches that the gate has judged. One that was held is kept for good."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from .names import own_name
from .schema import Document, Instant, metadata

batches = sa.Table(
    "pipelie_batches",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("table_name", sa.Text, nullable=False),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("predicate", sa.Text),
    sa.Column("state", sa.Text, nullable=False, index=True),
    sa.Column("at", Instant, nullable=False),
    sa.Column("rows", sa.BigInteger, nullable=False),
    sa.Column("owner", sa.Text),
    sa.Column("held_by", Document, nullable=False),
    sa.Column("report", Document, nullable=False),
    sa.Column("differences", Document, nullable=False),
    sa.Column("figures", Document),
    sa.Column("released_at", Instant),
    sa.Column("released_by", sa.Text),
    sa.Column("reason", sa.Text),
    sa.Column("content", Document),
    sa.Index("pipelie_batches_by_table", "table_name", "id"),
    sqlite_autoincrement=True,
)


class State(StrEnum):
    PASSED = "passed"  # only a table's latest is kept
    HELD = "held"
    RELEASED = "released"  # its next try will go through
    LET_THROUGH = "let_through"
    REPAIRED = "repaired"  # a later try of the same batch passed
    REPLACED = "replaced"  # a later try was held for other faults, or had other rows


WAITING = (State.HELD, State.RELEASED)


@dataclass(frozen=True)
class Batch:
    table_name: str  # the table that the rows are meant for, as `names` gives it
    source: str  # where they were read: that table, or a staging table
    predicate: str | None
    state: str
    at: datetime  # of its first try
    rows: int
    owner: str | None
    held_by: list[str]  # fingerprints
    report: dict[str, Any]  # as --json prints it
    # {"since": words for what it was compared with, "changes": [{"column", "change", "before",
    # "after", "message"}]}
    differences: dict[str, Any]
    figures: dict[str, Any] | None = None  # of a passed batch: what the next is compared with
    released_at: datetime | None = None
    released_by: str | None = None
    reason: str | None = None
    content: dict[str, Any] | None = None  # what it is known by; records before 0005 have none
    id: int = 0

    @property
    def label(self) -> str:
        """Which rows, in words."""
        rows = self.source if self.source != own_name(self.table_name) else ""
        return " where ".join(filter(None, (rows, self.predicate)))

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "table": self.table_name,
            "source": self.source,
            "batch": self.predicate,
            "state": str(self.state),
            "at": self.at.isoformat(timespec="seconds"),
            "rows": self.rows,
            "owner": self.owner,
            "held_by": self.held_by,
            "findings": self.report["findings"],
            "not_checked": self.report["not_checked"],
            "differences": self.differences,
            "released_at": self.released_at and self.released_at.isoformat(timespec="seconds"),
            "released_by": self.released_by,
            "reason": self.reason,
        }


def _newest_first(
    db: sa.Connection, *conditions: sa.ColumnElement[bool], most: int | None = None
) -> list[Batch]:
    query = sa.select(batches).where(*conditions).order_by(batches.c.id.desc()).limit(most)
    return [Batch(**row) for row in db.execute(query).mappings()]


def held_batches(
    db: sa.Connection, table: str | None = None, only_waiting: bool = True, most: int | None = None
) -> list[Batch]:
    """Newest first: those that wait to be repaired or tried again, or all that were ever held."""
    chosen = batches.c.state.in_(WAITING) if only_waiting else batches.c.state != State.PASSED
    named = sa.true() if table is None else batches.c.table_name == table
    return _newest_first(db, chosen, named, most=most)


def batch_by_id(db: sa.Connection, batch_id: int) -> Batch | None:
    is_possible = 0 < batch_id < 2**31
    return next(iter(_newest_first(db, batches.c.id == batch_id)), None) if is_possible else None


def last_good(db: sa.Connection, table: str) -> Batch | None:
    return next(iter(_newest_first(db, _passed(table))), None)


def add_batch(db: sa.Connection, batch: Batch) -> Batch:
    if batch.state == State.PASSED:
        db.execute(batches.delete().where(_passed(batch.table_name)))
    values = {name: value for name, value in asdict(batch).items() if name != "id"}
    batch_id = db.execute(batches.insert().returning(batches.c.id), values).scalar_one()
    return replace(batch, id=batch_id)


def change_batch(db: sa.Connection, batch: Batch, **changes: Any) -> Batch:
    db.execute(batches.update().where(batches.c.id == batch.id).values(**changes))
    return replace(batch, **changes)


def _passed(table: str) -> sa.ColumnElement[bool]:
    return (batches.c.table_name == table) & (batches.c.state == State.PASSED)

"""Each volume incident that a sweep saw, what people said of it, and the model learnt from that."""

from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from .schema import Document, Instant, metadata
from .thinning import RUNS_KEPT

alarms = sa.Table(
    "pipelie_alarms",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("table_name", sa.Text, nullable=False, index=True),
    sa.Column("first_at", Instant, nullable=False),
    sa.Column("last_at", Instant, nullable=False),
    sa.Column("finding", Document),
    sa.Column("sightings", Document, nullable=False),
    sa.Column("is_demoted", sa.Boolean, nullable=False),
    sa.Column("mark", sa.Text),
    sqlite_autoincrement=True,
)

# At most one row: the model in use.
models = sa.Table("pipelie_models", metadata, sa.Column("content", Document, nullable=False))

REAL, EXPECTED = "real", "expected"


@dataclass(frozen=True)
class Alarm:
    table_name: str
    first_at: datetime  # of the run that first saw it
    last_at: datetime  # of the last run that saw it go on or end
    finding: dict[str, Any] | None  # as last seen; None for a marked run that raised no alarm
    # Its features as first and as last seen; empty if no model may demote it.
    sightings: list[dict[str, float]] = field(default_factory=list)
    is_demoted: bool = False
    mark: str | None = None
    id: int = 0

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "table": self.table_name,
            "first_seen": self.first_at.isoformat(timespec="seconds"),
            "mark": self.mark,
            "demoted": self.is_demoted,
            "finding": self.finding,
        }


def alarms_where(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Alarm]:
    """Oldest first."""
    query = sa.select(alarms).where(*conditions).order_by(alarms.c.first_at, alarms.c.id)
    return [Alarm(**row) for row in db.execute(query).mappings()]


def alarms_of(db: sa.Connection, table: str) -> list[Alarm]:
    return alarms_where(db, alarms.c.table_name == table)


def marked_alarms(db: sa.Connection) -> list[Alarm]:
    return alarms_where(db, alarms.c.mark.is_not(None))


def save_alarm(db: sa.Connection, alarm: Alarm) -> Alarm:
    """A new alarm pushes out the table's old, unmarked ones."""
    values = {name: value for name, value in asdict(alarm).items() if name != "id"}
    if alarm.id:
        db.execute(alarms.update().where(alarms.c.id == alarm.id), values)
        return alarm
    is_old = alarms.c.mark.is_(None) & (alarms.c.last_at < alarm.first_at - RUNS_KEPT)
    db.execute(alarms.delete().where(alarms.c.table_name == alarm.table_name, is_old))
    alarm_id = db.execute(alarms.insert().returning(alarms.c.id), values).scalar_one()
    return replace(alarm, id=alarm_id)


def stored_model(db: sa.Connection) -> Any:
    return db.scalar(sa.select(models.c.content))


def store_model(db: sa.Connection, content: dict[str, Any] | None) -> None:
    """None leaves the plain rules."""
    db.execute(models.delete())
    if content is not None:
        db.execute(models.insert(), {"content": content})

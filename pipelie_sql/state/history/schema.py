"""The history's tables as they are today. `migrations/versions` builds them step by step."""

import json
import zlib
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

PREFIX = "pipelie_"  # the history may share a database with the data
RETIRED = "retired"  # in place of the warehouse of a table that is meant to be gone
VERSION_TABLE = f"{PREFIX}version"
metadata = sa.MetaData()


class Ending(StrEnum):
    """Why a finding is no longer open."""

    REPAIRED = "repaired"  # it was looked for as before, and is gone
    ACCEPTED = "accepted"  # or ignored: it may well be there still
    LAPSED = "lapsed"  # it is no longer looked for, or another finding tells of it


class Instant(sa.TypeDecorator[datetime]):
    """A zoned time, stored as UTC, since SQLite keeps no zone."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Document(sa.TypeDecorator[Any]):
    """Compressed JSON, for what is large and never searched."""

    impl = sa.LargeBinary
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Any) -> bytes | None:
        return None if value is None else zlib.compress(json.dumps(value).encode(), 1)

    def process_result_value(self, value: bytes | None, dialect: Any) -> Any:
        return None if value is None else json.loads(zlib.decompress(value))


def _table_id(**options: Any) -> sa.Column[int]:
    return sa.Column("table_id", sa.ForeignKey("pipelie_tables.id"), nullable=False, **options)


tables = sa.Table(
    "pipelie_tables",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),  # as `names` gives it
    sa.Column("warehouse_key", sa.Text),
    sa.Column("warehouse", sa.Text),  # where it was last found: an address without secrets
    sa.Column("owner", sa.Text),
    sa.Column("last_run_id", sa.Integer),
    sa.Column("read_run_id", sa.Integer),  # the latest run that has a profile and a series
)

# A narrow row per run, so that a year of them is charted without opening a document.
runs = sa.Table(
    "pipelie_runs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),  # rises in the order of commits
    _table_id(),
    sa.Column("at", Instant, nullable=False),  # the run's --as-of
    sa.Column("command", sa.Text, nullable=False),
    sa.Column("rows", sa.BigInteger),
    sa.Column("checksum", sa.Text),
    sa.Column("pipeline_version", sa.Text),
    sa.Column("critical", sa.Integer, nullable=False),
    sa.Column("warnings", sa.Integer, nullable=False),
    sa.Column("not_checked", sa.Integer, nullable=False),
    sa.Index("pipelie_runs_by_table", "table_id", "id"),
    sa.Index("pipelie_runs_by_time", "at"),
    sqlite_autoincrement=True,
)

documents = sa.Table(
    "pipelie_documents",
    metadata,
    sa.Column("run_id", sa.ForeignKey("pipelie_runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("report", Document, nullable=False),
    sa.Column("profile", Document),
    sa.Column("series", Document),
    sa.Column("sources", Document),
)

# One row for the whole life of a warning or a critical finding, from its first run to its end.
findings = sa.Table(
    "pipelie_findings",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    _table_id(),
    sa.Column("fingerprint", sa.Text, nullable=False),
    sa.Column("severity", sa.Text, nullable=False),  # the worst so far
    sa.Column("finding", Document, nullable=False),  # as last reported
    sa.Column("chart", Document),
    sa.Column("size", Document),  # in its worst run
    sa.Column("ending", sa.Text),  # an `Ending`; none while it is open, or if before revision 0004
    sa.Column("first_run_id", sa.ForeignKey("pipelie_runs.id"), nullable=False, index=True),
    sa.Column("worst_run_id", sa.Integer, nullable=False, index=True),
    sa.Column("resolved_run_id", sa.Integer, index=True),
    sa.Index("pipelie_findings_by_table", "table_id", "resolved_run_id"),
    sqlite_autoincrement=True,
)

# Today's lineage. Each run's own is among its documents.
sources = sa.Table(
    "pipelie_sources",
    metadata,
    _table_id(primary_key=True),
    sa.Column("source", sa.Text, primary_key=True, index=True),
    sa.Column("columns", Document),
)

# What the next sweep needs of the last: its reference, its summary and its open findings.
memories = sa.Table(
    "pipelie_memories",
    metadata,
    _table_id(primary_key=True),
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("content", Document),
)

deliveries = sa.Table(
    "pipelie_deliveries",
    metadata,
    sa.Column("destination", sa.Text, primary_key=True),  # a digest: the URL holds a secret
    sa.Column("told_run_id", sa.Integer, nullable=False),  # it has heard of all runs up to this
    sa.Column("pages", Document),  # of a pager: by each open page's key, its findings' ids
)

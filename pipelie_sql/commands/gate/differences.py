"""How a batch differs from an earlier one, as plain data. No row is read again."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pipelie_sql.checks import drift
from pipelie_sql.core.findings import Finding, plain
from pipelie_sql.core.traits import Trait
from pipelie_sql.engine.audit import Examination
from pipelie_sql.engine.executor import Executor
from pipelie_sql.measures.profile import Profile
from pipelie_sql.series.comparison import BATCH_NOTABLE, Share, has_risen
from pipelie_sql_dialects.connection import Connection

from .emptied import empty_shares, is_constant, went_empty


def drift_since(connection: Connection, batch: Examination, old: Profile) -> list[Finding]:
    """The drift check, run again on the answers that the batch has given."""
    assert batch.subject
    before = replace(old, where=batch.subject.options.where)
    executor = Executor(connection, batch.subject.scope)
    executor.answers = batch.answers
    outcomes = executor.replay(drift.check.tasks(replace(batch.subject, before=before)))
    return [outcome for outcome in outcomes if isinstance(outcome, Finding)]


def changes(old: Profile, new: Profile, drifted: list[Finding]) -> Iterator[dict[str, Any]]:
    before, after = empty_shares(old), empty_shares(new)
    told = {name for name in after if is_constant(old, name) and is_constant(new, name)}
    for name, now in after.items():
        was = before.get(name, now)
        lower, higher = sorted((Share(was, old.rows), Share(now, new.rows)))
        if has_risen(lower, higher, BATCH_NOTABLE):
            told |= {name} if now == 1 else set()
            yield _change(name, "empty", went_empty(was, now), round(was, 4), round(now, 4))
    for finding in drifted:
        if finding.column not in told and not finding.has(Trait.OF_NULLS | Trait.BY_ROW_COUNT):
            ends = (finding.evidence.get(end) for end in ("before", "after"))
            yield _change(finding.column, finding.code.partition("/")[2], finding.message, *ends)


def rows_change(before: int, after: int) -> dict[str, Any]:
    return _change(None, "rows", f"Rows went from {before:,} to {after:,}.", before, after)


def _change(column: str | None, change: str, message: str, *ends: Any) -> dict[str, Any]:
    before, after = plain(ends)
    return {
        "column": column,
        "change": change,
        "before": before,
        "after": after,
        "message": message,
    }

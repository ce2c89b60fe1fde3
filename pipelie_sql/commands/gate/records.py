"""A batch's life in the history: held, then repaired, or released and let through."""

from dataclasses import replace
from datetime import datetime

import sqlalchemy as sa

from pipelie_sql.core.findings import Report, Severity
from pipelie_sql.state.history import batches
from pipelie_sql.state.history.batches import WAITING, Batch, State
from pipelie_sql.state.history.names import own_name
from pipelie_sql_dialects.errors import PipelieError

from .emptied import FEWEST_ROWS, unpack_profile
from .judge import Past
from .tries import has_same_rows, is_same_batch

REMEMBERED = 50  # held batches of a table that bear on the next
_OF_A_TRY = ("source", "predicate", "report", "differences", "owner", "content")


def past_of(db: sa.Connection, table: str, predicate: str | None) -> Past:
    good = batches.last_good(db, table)
    held = batches.held_batches(db, table, only_waiting=False, most=REMEMBERED)
    bad = [b for b in held if b.state in (*WAITING, State.LET_THROUGH)]
    in_table = [b.predicate for b in bad if b.source == own_name(table) and b.rows]
    since_good = [b for b in bad if good is None or b.id > good.id]
    return Past(
        unpack_profile(good.figures) if good and good.figures else None,
        f"{good.label}, {good.at:%Y-%m-%d}" if good else "",
        [text for text in in_table if text and text != predicate],
        frozenset(fingerprint for batch in since_good for fingerprint in batch.held_by),
    )


def record_try(db: sa.Connection, tried: Batch, report: Report) -> Batch | None:
    """The batch's record. There is none if nothing holds it and something was not checked.

    A release is spent here: it turns the findings that it covers into information.
    """
    waiting = [b for b in batches.held_batches(db, tried.table_name) if is_same_batch(b, tried)]
    retried = [b for b in waiting if tried.held_by and has_same_rows(b, tried)]
    for earlier in retried:
        if earlier.state == State.RELEASED and set(tried.held_by) <= set(earlier.held_by):
            for finding in report.findings:
                if finding.fingerprint in tried.held_by:
                    finding.severity = Severity.INFO
            report.notes.append(f"Released by {earlier.released_by}: {earlier.reason}")
            if report.not_checked:
                return None
            return batches.change_batch(db, earlier, state=State.LET_THROUGH)
    if not tried.held_by and report.not_checked:
        return None
    for earlier in retried:
        if earlier.held_by == tried.held_by:  # a retry keeps its id
            return batches.change_batch(db, earlier, **{n: getattr(tried, n) for n in _OF_A_TRY})
    for earlier in waiting:
        batches.change_batch(db, earlier, state=State.REPLACED if tried.held_by else State.REPAIRED)
    if tried.held_by:
        return batches.add_batch(db, replace(tried, figures=None))
    passed = replace(tried, state=State.PASSED)
    good = batches.last_good(db, tried.table_name)
    is_enough = passed.rows >= FEWEST_ROWS or not good or good.rows < FEWEST_ROWS
    return batches.add_batch(db, passed) if passed.figures and is_enough else passed


def release_batch(db: sa.Connection, batch_id: int, reason: str, by: str, at: datetime) -> Batch:
    batch = batches.batch_by_id(db, batch_id)
    if batch is None or batch.state != State.HELD:
        why = f"There is no batch {batch_id}"
        if batch:
            why = f"Batch {batch_id} is not held: {_NOT_HELD[batch.state]}"
        raise PipelieError(f"{why}. `pipelie-sql held` lists those that are held.")
    release = {"released_at": at, "released_by": by, "reason": reason}
    return batches.change_batch(db, batch, state=State.RELEASED, **release)


_NOT_HELD: dict[str, str] = {
    State.PASSED: "it passed",
    State.RELEASED: "it is released, and waits for its next try",
    State.LET_THROUGH: "it was released, and went through",
    State.REPAIRED: "a later try passed",
    State.REPLACED: "a later try took its place",
}

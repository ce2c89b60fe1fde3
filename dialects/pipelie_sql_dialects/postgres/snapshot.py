"""One reading's snapshot, which stays true while other sessions alter and reload its tables.

TRUNCATE, a rewrite and a swap by rename ignore snapshots: an older one sees an empty table. So
each statement, while it still has its locks, proves that nothing it read was replaced since the
snapshot. That covers what LOCK TABLE cannot, and no lock is held between two statements.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from threading import Lock

from ..connection import Rows
from ..errors import Interrupted, PipelieError, StatementError
from .catalog import SHAPE
from .session import GaveWay, Locked, Session

Results = list[Rows | StatementError]
RETRIES = 3  # enough for a migration of a few steps; more would only load the server
LOCKED_SECONDS = 30  # how long a statement waits for a table

# Catalog tables show the snapshot's state, and catalog functions the present one. Where there is
# no function, a row's xmax names the transaction that replaced it.
_WHAT_WAS_READ = f"""
WITH held AS (
  SELECT relation AS id, pg_partition_root(relation)::oid AS root,
    pg_identify_object_as_address('pg_class'::regclass, relation, 0) AS present
  FROM pg_locks
  WHERE pid = pg_backend_pid() AND locktype = 'relation' AND relation >= 16384)
SELECT (present).object_names, (SELECT {SHAPE} FROM pg_class c WHERE c.oid = id AND is_named),
  coalesce(
    (SELECT pg_relation_filenode(id) IS DISTINCT FROM nullif(c.relfilenode, 0)
       OR (present).object_names <> ARRAY[
         (SELECT nspname FROM pg_namespace WHERE oid = c.relnamespace), c.relname]::text[]
       OR NOT c.relispartition AND coalesce(root <> id, false)
     FROM pg_class c WHERE c.oid = id),
    root IS NULL OR root = id OR root NOT IN (SELECT id FROM held))
  OR EXISTS (
    SELECT FROM (
      SELECT taken, next + (xmax::text::bigint - next << 32 >> 32) AS writer FROM (
        SELECT xmax, txid_current_snapshot() AS taken,
          txid_snapshot_xmax(txid_current_snapshot()) AS next FROM (
          SELECT xmax FROM pg_rewrite WHERE ev_class = id UNION ALL
          SELECT xmax FROM pg_inherits WHERE inhparent = id UNION ALL
          SELECT xmax FROM pg_attribute WHERE attrelid = id AND coalesce(root = id, true)) AS parts
        WHERE xmax <> 0) AS touched) AS writers
    WHERE CASE WHEN NOT txid_visible_in_snapshot(writer, taken)
      THEN txid_status(writer) = 'committed' END)
FROM (SELECT *, (present).object_names[2] = ANY(%s::text[]) AS is_named FROM held) AS held_by_name
WHERE (present).type IN ('table', 'view', 'materialized view', 'foreign table')
"""


class _Outdated(Exception):
    """The snapshot can no longer be read."""


class Snapshot:
    """Lane 0 takes the snapshot. Lane 1 joins it when needed, if it can."""

    def __init__(
        self,
        first: Session,
        second: Callable[[], Session | None],
        seconds: float | None,
        shapes: Mapping[tuple[str, str], str],
    ) -> None:
        self._first, self._second, self._seconds = first, second, seconds
        self._shapes = shapes  # of the tables as they were described, by schema and name
        self._sessions = [first]
        self._name: str | None = None
        self._answers: dict[str, int] = {}  # by statement, the digest of what it returned
        self._is_in_the_way = False
        self._interruption: Interrupted | None = None
        self._restarts = 0
        self._in_use, self._first_lane = Lock(), Lock()

    def pids(self) -> list[int]:
        return [pid for session in self._sessions if (pid := session.pid)]

    def take(self) -> None:
        self.release()
        self._name = self._first.begin(self._seconds)

    def release(self) -> None:
        for session in self._sessions:
            session.end()
        self._sessions, self._name, self._is_in_the_way = [self._first], None, False

    def give_way(self, with_snapshot: bool) -> None:
        """Release the locks and, if asked, the snapshot. Called from another thread."""
        self._is_in_the_way |= with_snapshot
        for session in self._sessions:
            session.give_way()
        if with_snapshot and self._in_use.acquire(blocking=False):
            try:
                self.release()
            finally:
                self._in_use.release()

    def run(self, run: Callable[[Sequence[str]], Results], statements: Sequence[str]) -> Results:
        """Return `run(statements)`, if need be in a new snapshot where earlier answers hold."""
        with self._in_use:
            while not self._interruption:
                try:
                    if self._name is None or self._is_in_the_way:
                        self._start_again(run)
                    results = run(statements)
                    self._answers.update(zip(statements, map(_digest, results), strict=True))
                    return results
                except _Outdated:
                    self.release()
                except Interrupted as error:
                    self._interruption = error
                    self.release()
            raise self._interruption

    def _start_again(self, run: Callable[[Sequence[str]], Results]) -> None:
        self._restarts += 1
        if self._restarts > RETRIES:
            raise Interrupted("other sessions kept altering or reloading tables; run it again")
        self.take()
        try:
            for statement, answer in self._answers.items():
                if _digest(run([statement])[0]) != answer:
                    raise Interrupted(
                        "it gave way to another session that altered or reloaded a table, "
                        "and the rows had changed by then; run it again"
                    )
        except PipelieError:
            self.release()  # nothing may be read in a snapshot that is not proven
            raise

    def fetch(self, statement: str, lane: int) -> Rows:
        def work(session: Session) -> Rows:
            rows = session.execute(statement)
            self._prove(session)
            return rows

        if lane == 1 and (second := self._joined()):
            return self._read(second, work)
        with self._first_lane:
            return self._read(self._first, work)

    def _joined(self) -> Session | None:
        if len(self._sessions) == 1 and (second := self._second()):
            with suppress(PipelieError):
                second.begin(self._seconds, self._name)
                self._sessions = [self._first, second]
                return second
            second.end()
        return self._sessions[1] if len(self._sessions) > 1 else None

    def _read(self, session: Session, work: Callable[[Session], Rows]) -> Rows:
        """Do the work, and again after giving way or while a table is locked."""
        patience = min(session.timeout("lock_timeout") or LOCKED_SECONDS, LOCKED_SECONDS)
        retries, waited = 0, 0.0
        while not self._is_in_the_way:
            started = time.monotonic()
            try:
                return session.read(work)
            except GaveWay:
                if (retries := retries + 1) > RETRIES:
                    raise Interrupted(
                        f"it gave way {retries} times to sessions that needed the table; "
                        "run it again"
                    ) from None
            except Locked:
                if (waited := waited + time.monotonic() - started) >= patience:
                    whose = "" if patience == LOCKED_SECONDS else " (this role's lock_timeout)"
                    raise Interrupted(
                        f"another session kept the table locked for {patience:g} s{whose}; "
                        "run it again when that ends"
                    ) from None
        raise _Outdated

    def _prove(self, session: Session) -> None:
        """Raise unless all that the session has locked is as the snapshot and `describe` saw it."""
        read = session.execute(_WHAT_WAS_READ, ([name for _, name in self._shapes],))
        if any(is_replaced for _, _, is_replaced in read):
            raise _Outdated
        for (schema, name), shape, _ in read:
            if shape != self._shapes.get((schema, name), shape):
                raise Interrupted(f"{schema}.{name} was altered while it was read; run it again")


def _digest(result: Rows | StatementError) -> int:
    """The same for the same rows in any order."""
    return -1 if isinstance(result, StatementError) else sum(hash(repr(row)) for row in result)

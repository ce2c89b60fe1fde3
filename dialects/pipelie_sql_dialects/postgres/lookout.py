"""Notices, on a connection of its own, when another session waits for ours."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Lock, Thread

from ..errors import PipelieError
from .session import Session

POLL_SECONDS = 0.25  # also how long a reading may take without a second connection
RECONNECT_SECONDS = 10  # each refusal is a line in the server's log
# NULL if nobody waits. A concurrent index build waits for a snapshot, and not for a table.
_WAITS_FOR_SNAPSHOT = """
SELECT bool_or(locktype = 'virtualxid') FROM pg_locks
WHERE CASE WHEN NOT granted THEN pg_blocking_pids(pid) && %s::int[] END
"""


class Lookout:
    def __init__(self, connect: Callable[[], Session]) -> None:
        self._connect = connect
        self._session: Session | None = None
        self._next_try = 0.0
        self._connecting = Lock()

    def session(self) -> Session | None:
        """Its connection, or None where the role may open no more."""
        with self._connecting:
            if self._session is None and time.monotonic() >= self._next_try:
                try:
                    self._session = self._connect()
                except PipelieError:
                    self._next_try = time.monotonic() + RECONNECT_SECONDS
            return self._session

    @contextmanager
    def watching(
        self, pids: Callable[[], list[int]], give_way: Callable[[bool], None]
    ) -> Iterator[None]:
        """Call `give_way` while someone waits for these backends: with True, for their snapshot."""
        done = Event()

        def watch() -> None:
            while not done.wait(POLL_SECONDS):
                if (for_snapshot := self._look(pids())) is not None:
                    give_way(for_snapshot)

        thread = Thread(target=watch, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def _look(self, pids: list[int]) -> bool | None:
        if not (session := self.session()):
            return None
        try:
            for_snapshot: bool | None = session.execute(_WAITS_FOR_SNAPSHOT, (pids,))[0][0]
        except PipelieError:
            self._next_try = 0 if session.pooled.driver_connection.closed else float("inf")
            self.close()
            return None
        session.end()
        return for_snapshot

    def close(self) -> None:
        with self._connecting:
            if self._session:
                self._session.pooled.invalidate()
            self._session = None

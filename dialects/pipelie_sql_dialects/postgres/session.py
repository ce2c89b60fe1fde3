"""One connection to the server: its settings, its transaction, and its errors in plain words."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Lock
from typing import Any

from psycopg.sql import quote

from ..connection import APPLICATION, Rows
from ..errors import Busy, LimitReached, PipelieError, StatementError

# Under the default deadlock_timeout, so that a loader is never the victim of a deadlock with us.
LOCK_WAIT_MS = 500
LONGEST_TIMEOUT_MS = 2**31 - 1
# All local to the transaction, so that a pooled or borrowed connection goes back as it came.
# TimeZone and DateStyle stay, so that a filter or a view means what it does in the user's client.
_SETTINGS = {
    "application_name": APPLICATION,
    "standard_conforming_strings": "on",
    "extra_float_digits": "1",
    "jit": "off",  # compiling hundreds of aggregates takes longer than running them
    "enable_sort": "off",  # without statistics on expressions, it sorts where it should hash
    "enable_nestloop": "off",
    "parallel_tuple_cost": "0.001",
}
# Set only where nobody has chosen a value. The second ends the query of a killed process.
_UNLESS_CHOSEN = {"work_mem": "64MB", "client_connection_check_interval": "1s"}
_FOUND = (
    *("server_version_num", "server_encoding", "statement_timeout", "lock_timeout"),
    *("TimeZone", "DateStyle", "search_path", *_UNLESS_CHOSEN),
)
_READ_SETTINGS = """
SELECT name, setting, source = 'default' FROM pg_settings WHERE name = ANY(%s)
UNION ALL SELECT 'role', current_user::text, false
"""


class Locked(PipelieError):
    """A statement did not get its locks in time."""


class Cancelled(PipelieError):
    """A statement was stopped, by a timeout or on request."""


class GaveWay(PipelieError):
    """A statement was stopped because it was in another session's way."""


class Session:
    def __init__(self, pooled: Any, driver_error: type[Exception]) -> None:
        self.pooled = pooled
        self.pid: int | None = None  # while in a snapshot; a pooler may change it between two
        self.found: dict[str, str] = {}  # the settings as the session came
        self._driver_error = driver_error
        self._settings = dict(_SETTINGS)
        self._is_reading = self._must_give_way = False
        self._state = Lock()

    def learn_settings(self) -> None:
        listed = self.execute(_READ_SETTINGS, (list(_FOUND),))
        self.found = {name: value for name, value, _ in listed}
        for name, _, is_default in listed:
            if is_default and name in _UNLESS_CHOSEN:
                with suppress(StatementError):  # some platforms cannot check on a client
                    self.execute("SELECT set_config(%s, %s, true)", (name, _UNLESS_CHOSEN[name]))
                    self._settings[name] = _UNLESS_CHOSEN[name]
                self.end()
        self.end()

    def timeout(self, name: str) -> float | None:
        """The seconds to which the server, the database or the role sets this timeout."""
        return int(self.found[name]) / 1000 or None

    def begin(self, seconds: float | None, snapshot: str | None = None) -> str:
        """Join a snapshot, or take a new one. Returns its name."""
        wanted = {"statement_timeout": round(1000 * (seconds or 0)), "lock_timeout": LOCK_WAIT_MS}
        settings = dict(self._settings)
        for name, ours in wanted.items():
            caps = [min(cap, LONGEST_TIMEOUT_MS) for cap in (ours, int(self.found[name])) if cap]
            settings[name] = str(min(caps, default=0))
        steps = ["SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"]
        if getattr(self.pooled.driver_connection, "autocommit", False):
            steps.insert(0, "BEGIN")
        if snapshot:
            steps.append(f"SET TRANSACTION SNAPSHOT {quote(snapshot)}")
        steps += [f"SET LOCAL {name} = {quote(value)}" for name, value in settings.items()]
        self.execute("; ".join(steps))
        ((pid, exported),) = self.execute("SELECT pg_backend_pid(), pg_export_snapshot()")
        self.execute("SAVEPOINT pipelie")
        self.pid = pid
        return str(exported)

    def end(self) -> None:
        self.pid = None
        with suppress(self._driver_error):
            self.pooled.driver_connection.rollback()

    def read(self, work: Callable[["Session"], Rows]) -> Rows:
        """Do some work in the snapshot, and then release its locks. The snapshot stays."""
        started = time.monotonic()
        try:
            with self._interruptible():
                return work(self)
        except Cancelled:
            if self._must_give_way:
                raise GaveWay from None
            most = self.timeout("statement_timeout")
            if most and time.monotonic() - started >= most:
                raise LimitReached(
                    f"stopped by this role's statement_timeout of {most:g} s, which is never "
                    "raised; ask for a longer one, or choose fewer rows with --where"
                ) from None
            raise
        finally:
            if not self.pooled.driver_connection.closed:
                self.execute("ROLLBACK TO SAVEPOINT pipelie")

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        with self._state:
            self._is_reading, self._must_give_way = True, False
        try:
            yield
        finally:
            with self._state:  # so that no late request to cancel hits the rollback
                self._is_reading = False

    def give_way(self) -> None:
        """Stop the work in `read`, if there is any. Called from another thread."""
        with self._state:
            if self._is_reading:
                self._must_give_way = True
                self.cancel()

    def cancel(self) -> None:
        with suppress(self._driver_error):
            self.pooled.driver_connection.cancel()

    def execute(self, statement: str, parameters: Sequence[Any] = ()) -> Rows:
        try:
            with self.pooled.cursor() as cursor:
                cursor.execute(statement, parameters or None)
                return list(cursor.fetchall()) if cursor.description else []
        except self._driver_error as error:
            raise _plain(error) from None
        except UnicodeEncodeError:
            raise PipelieError("Give the engine client_encoding='utf8'.") from None


def _plain(error: Exception) -> PipelieError:
    state = getattr(getattr(error, "diag", None), "sqlstate", None) or "08"
    message = str(error).partition("\n")[0]
    if state == "55P03":
        return Locked("Another session keeps the table locked. Try again when it ends.")
    if state[:2] == "40":  # a deadlock, or a conflict with a standby's recovery
        return GaveWay("The audit was in another session's way. Run it again.")
    if state[:2] in ("08", "57") or state in ("25P03", "25P04"):
        kind = Cancelled if state == "57014" else PipelieError
        return kind(f"Postgres ended the audit: {message}. Run it again.")
    if state[:2] in ("53", "58"):
        return Busy(f"The Postgres server is short of resources: {message}.")
    if state[:2] not in ("42", "54", "0A", "25", "55"):  # these may quote a row's value
        cause = re.sub(r"(?<!^)(?=[A-Z])", " ", type(error).__name__).lower()
        message = f"reading it raises an error ({cause})"
    return StatementError(message)

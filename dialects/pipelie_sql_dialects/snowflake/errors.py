"""From the connector's exceptions to a cause and a next step."""

import re
from collections.abc import Iterable

from snowflake.connector import Error, ProgrammingError

from ..errors import Busy, PipelieError, StatementError

TIMED_OUT = 630
_CANCELLED, _NO_WAREHOUSE, _HIDDEN, _DENIED = 604, 606, 2003, 3001
_TOO_MANY_WAITERS = 625
_ON_ROWS = range(100_000, 200_000)  # errors raised while rows are read
# The connector gives an HTTP status in its text alone, and no code is documented for a full queue.
_BUSY = re.compile(r"(?i)too many requests|concurrency limit|\bqueued\b|(?<!line )\b(429|503)\b")
_SIGN_IN = (
    "Check the user, and give private_key_file=, authenticator=externalbrowser, "
    "an authenticator with token=, or connection_name= in the URL."
)


def refused(error: Exception, secrets: Iterable[str]) -> PipelieError:
    """A failed sign-in."""
    message = _message(error, secrets)
    about_login = re.search("(?i)password|token|key|auth|credential|jwt|user|connection_", message)
    advice = _SIGN_IN if about_login else "Check the account, the role and the network."
    kind = Busy if _is_busy(error, message) else PipelieError
    return kind(f"Cannot connect to Snowflake: {message}. {advice}")


def plain(error: Error) -> PipelieError:
    message, state = _message(error), error.sqlstate or ""
    if state.startswith("22") and not message.startswith("Warehouse '"):  # may quote a row's value
        return StatementError(f"reading it raises an error (Snowflake's code {error.errno})")
    if _is_busy(error, message):
        return Busy(f"Snowflake says: {message}. Run it again later.")
    if "resource monitor" in message.lower():
        advice = "Ask an administrator to raise the monitor's credit quota, or wait until it renews"
    elif error.errno == _NO_WAREHOUSE or re.search("(?i)warehouse.*(suspended|resume)", message):
        advice = (
            "Name a warehouse with ?warehouse= that the role may use, "
            "and if it is suspended, resume it or set AUTO_RESUME"
        )
    elif error.errno == _DENIED or (error.errno == _HIDDEN and "not authorized" in message):
        advice = "Ask for USAGE on the warehouse, database and schema, and SELECT on the table"
    elif isinstance(error, ProgrammingError) and error.errno != _CANCELLED and state[:2] != "08":
        has_read_rows = (error.errno or 0) in _ON_ROWS
        return StatementError(f"Snowflake's error {error.errno}" if has_read_rows else message)
    else:
        advice = "Run it again later"
    return PipelieError(f"Snowflake says: {message}. {advice}.")


def _is_busy(error: Exception, message: str) -> bool:
    if isinstance(error, ProgrammingError):
        if error.errno == _TOO_MANY_WAITERS:
            return True
        if (error.errno or 0) in _ON_ROWS or (error.sqlstate or "")[:2] in ("22", "42"):
            return False  # its text may quote a user's name or value
    return bool(_BUSY.search(message))


def _message(error: Exception, secrets: Iterable[str] = ()) -> str:
    text = str(getattr(error, "raw_msg", None) or error)
    for secret in secrets:
        text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", text)
    return " ".join(text.split()).rstrip(".")[:400]

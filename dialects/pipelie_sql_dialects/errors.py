"""Errors whose text is fit to show a user: a cause, a next step, no secret and no row's value."""

import os
from collections.abc import Iterable
from difflib import get_close_matches

from .passwords import holds_password, without_passwords


class PipelieError(Exception):
    """Wrong usage, no connection, or anything else that ends a command with status 2."""

    def __init__(self, message: str = "") -> None:
        super().__init__(without_passwords(message))  # it may quote what the user typed


class StatementError(PipelieError):
    """The warehouse refused one statement. The connection still works."""


class Busy(PipelieError):
    """The warehouse has too much other work. The same request may succeed later."""


class Overloaded(Busy, StatementError):
    """One statement found too little memory. A smaller one may not."""


class Stopped(PipelieError):
    """Nothing more of this table can be read. What was found so far stands."""


class LimitReached(Stopped):
    """The time or byte cap is spent."""


class Interrupted(Busy, Stopped):
    """Another session's work stopped the reading."""


def explained(error: Exception) -> str:
    """Any error in words that are safe to show. Another's text may quote a row or a secret."""
    if isinstance(error, PipelieError):
        return str(error)
    if isinstance(error, OSError):
        place = error.filename or "Input or output failed"
        return without_passwords(f"{place}: {error.strerror or error}.")
    if "PIPELIE_DEBUG" in os.environ:
        raise error
    return (
        f"A fault in pipelie-sql stopped the run ({type(error).__name__}). "
        "Set PIPELIE_DEBUG=1 to see where, and please report it."
    )


def refuse_password(value: object, place: str, is_path: bool = False) -> None:
    """Raises if a URL with a password stands where it would be shown, stored or made a file."""
    for each in value if isinstance(value, list | tuple) else [value]:
        text = os.fspath(each) if isinstance(each, str | os.PathLike) else ""
        if holds_password(text) or (is_path and without_passwords(text) != text):
            raise PipelieError(
                f"{place} looks like a connection string with a password, so it is not shown. "
                "Give a warehouse to --url and a history to --state, each as a URL such as "
                "postgresql://user:password@host/database."
            )


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.6)
    return f" Did you mean {by_folded[nearest[0]]}?" if nearest else ""

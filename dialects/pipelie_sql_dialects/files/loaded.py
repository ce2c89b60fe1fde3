"""What loading files gives back, or raises."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import PipelieError
from ..types import RaggedLines

_LISTED = 5  # names that fit in a one-line message


class FileError(PipelieError):
    """Files that can't be read as a table: the cause and the next step, never a row's values."""


class MissingFile(FileError):
    """No file has this path or matches this pattern."""


@dataclass(frozen=True)
class LoadedFiles:
    """Files made readable as one table."""

    scan: str
    """A FROM item that is cheap to read again, on the loading connection and its cursors."""
    source: str
    """A FROM item with the same columns, types and rows, for any DuckDB connection."""
    ragged: RaggedLines | None = None
    left_out: tuple[str, ...] = ()
    """Why some rows are not in the table."""
    notes: tuple[str, ...] = ()
    decoded_source: str | None = None
    """Like `source`, but on decoded copies, which last as long as the loading connection."""


def some_of(names: Sequence[str]) -> str:
    """A list that stays short."""
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more

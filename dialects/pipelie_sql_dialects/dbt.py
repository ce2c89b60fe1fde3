"""What the dbt hook needs of a warehouse, and how a profile becomes its URL."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NoReturn
from urllib.parse import quote, urlencode

from .errors import PipelieError

Field = Callable[..., str]  # a profile's value for the first of these names that is set, or ""


@dataclass(frozen=True)
class DbtHook:
    """The hook's settings and catalog queries. These have `%(hole)s` holes for Jinja to fill.

    `relation`, `database` and `schema` are quoted names. `relation_text` and `table_text` are
    quoted as text.
    """

    type_names: Sequence[str]  # all that the dialect tells apart, as the catalog spells them
    # Each column's name, its type, and whether it is collated. A row with no name holds instead
    # the reason why text cannot be checked.
    columns: str
    rolls_back: bool = False  # a failed hook undoes the build
    persists_docs: bool = True  # a failing hook does too, since they may carry policy tags
    staging_tables: str | None = None  # names that may be dbt's copies of new rows, if those last
    slow_trim: bool = False  # a pattern finds padded tokens faster than trimming does
    slow_to_plan: bool = False  # so text columns are stacked, and each screen stands once
    max_rows: int = 0  # by default, the most that the hook reads; 0 is no limit
    size: str | None = None  # the table's bytes, where those are what is billed
    max_bytes: int = 0


def refuse(what: str) -> NoReturn:
    raise PipelieError(f"pipelie-sql cannot use {what} from profiles.yml. Give --url instead.")


def url_of(scheme: str, login: list[str], host: str, path: list[str], /, **parameters: str) -> str:
    """A URL with each part percent-encoded. Empty parts are left out."""
    user = ":".join(quote(part, safe="") for part in login if part)
    place = "/".join([host, *(quote(part, safe="") for part in path if part)])
    query = urlencode({k: v for k, v in parameters.items() if v}, quote_via=quote)
    return f"{scheme}://{user and user + '@'}{place}{query and '?' + query}"

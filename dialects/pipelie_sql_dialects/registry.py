"""From a URL to a dialect and a connection. A warehouse is imported only when it is used."""

import re
from importlib import import_module
from typing import Any, cast

from .connection import Connection
from .dialect import Dialect
from .errors import PipelieError, suggestion

# From a URL's scheme to `Dialect.name`.
_SCHEMES = {
    "duckdb": "duckdb",
    "postgresql": "postgres",
    "postgres": "postgres",
    "bigquery": "bigquery",
    "snowflake": "snowflake",
}
NAMES = tuple(dict.fromkeys(_SCHEMES.values()))


def dialect_named(name: str) -> Dialect:
    """The dialect of one of `NAMES`."""
    dialect: Dialect = import_module(f"{__package__}.{name}.dialect").DIALECT
    return dialect


def dialect_of(url: Any) -> Dialect:
    """The dialect of a URL, a SQLAlchemy engine or an open DuckDB connection."""
    if (scheme := _scheme_of(url)) not in _SCHEMES:
        hint = suggestion(scheme, _SCHEMES) or f" Use one of {', '.join(_SCHEMES)}."
        raise PipelieError(f"Unknown warehouse {scheme}://.{hint}")
    return dialect_named(_SCHEMES[scheme])


def connect(url: Any) -> Connection:
    """Open a URL, or borrow a SQLAlchemy engine or an open DuckDB connection."""
    dialect = dialect_of(url)
    try:
        module = import_module(f"{__package__}.{dialect.name}.connection")
        return cast(Connection, module.connect(url))
    except ImportError as error:
        raise PipelieError(
            f"The driver for {dialect.name} is missing ({error.name or error}). "
            f'Install the extra: pip install ".[{dialect.name}]" in a clone of pipelie-sql.'
        ) from None


def _scheme_of(url: Any) -> str:
    if type(url).__name__ == "DuckDBPyConnection":
        return "duckdb"
    if hasattr(url, "url"):
        return str(url.url.get_backend_name())
    if match := re.match(r"(\w+)(\+\w+)?://", url if isinstance(url, str) else ""):
        return match[1].lower()
    # The text is not repeated, since it may hold a password.
    raise PipelieError(
        "The URL has no scheme. Write, for example, duckdb:///shop.duckdb "
        "or postgresql://user@host/database."
    )

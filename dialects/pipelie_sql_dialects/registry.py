"""From a URL to a connection. A warehouse's client is imported only when it is used."""

import re
from importlib import import_module
from typing import Any

from .connection import Connection
from .errors import PipelieError, suggestion

# URL scheme to folder, which is also the name of the extra that installs its client.
WAREHOUSES = {
    "duckdb": "duckdb",
    "postgresql": "postgres",
    "postgres": "postgres",
    "bigquery": "bigquery",
    "snowflake": "snowflake",
}


def connect(url: Any) -> Connection:
    """Open a URL, or borrow a SQLAlchemy engine or an open DuckDB connection."""
    scheme = scheme_of(url)
    if scheme not in WAREHOUSES:
        hint = suggestion(scheme, WAREHOUSES) or f" Use one of {', '.join(WAREHOUSES)}."
        raise PipelieError(f"Unknown warehouse {scheme}://.{hint}")
    folder = WAREHOUSES[scheme]
    try:
        module = import_module(f"{__package__}.{folder}.connection")
    except ImportError as error:
        raise PipelieError(
            f"The driver for {folder} is missing ({error.name or error}). "
            f'Install the extra: pip install ".[{folder}]" in a clone of pipelie-sql.'
        ) from None
    connection: Connection = module.connect(url)
    return connection


def scheme_of(url: Any) -> str:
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

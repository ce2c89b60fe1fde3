"""A DuckDB database is known by its file."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ..identity import Identity

IN_MEMORY = "duckdb://"
_FILE = "SELECT path FROM duckdb_databases() WHERE database_name = current_database()"


def identify(url: Any) -> Identity:
    if isinstance(url, str):
        path = re.sub(r"^\w+:///?", "", url)
        path = path if Path(path).exists() else unquote(path)
    elif not (path := url.cursor().execute(_FILE).fetchone()[0]):
        return Identity("duckdb:connection", ":memory:")
    if path in ("", ":memory:"):
        return Identity(IN_MEMORY)
    return Identity(f"duckdb:///{os.path.relpath(path)}", file=Path(path))

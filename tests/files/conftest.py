from dataclasses import dataclass

import duckdb
import pytest

from pipelie_sql_dialects.files.load import load_files
from pipelie_sql_dialects.files.loaded import LoadedFiles


def _connect():
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
    return connection


@dataclass
class Table:
    types: dict[str, str]
    rows: list[tuple]
    loaded: LoadedFiles

    def column(self, name):
        return [row[list(self.types).index(name)] for row in self.rows]


@pytest.fixture
def connection():
    with _connect() as connection:
        yield connection


@pytest.fixture(scope="session")
def other_connection():
    """One that has loaded nothing, like the one into which a user pastes a finding's SQL."""
    with _connect() as connection:
        yield connection


@pytest.fixture
def load(connection, other_connection):
    """Loads a path, and holds every load to `source` giving just what `scan` does."""

    def read(connection, item):
        rows = connection.sql(f"SELECT * FROM {item}")
        return dict(zip(rows.columns, map(str, rows.types), strict=True)), rows.fetchall()

    def load(pattern):
        loaded = load_files(connection, str(pattern))
        scanned = read(connection, loaded.scan)
        assert repr(read(other_connection, loaded.source)) == repr(scanned)
        return Table(*scanned, loaded)

    return load


@pytest.fixture
def load_text(load, tmp_path):
    def load_text(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(path)

    return load_text

"""A warehouse is one dialect and one connection, and says at import what it lacks."""

import subprocess
import sys

import pytest

from pipelie_sql_dialects.connection import Connection
from pipelie_sql_dialects.dialect import Dialect
from pipelie_sql_dialects.duckdb.connection import DuckDBConnection
from pipelie_sql_dialects.duckdb.dialect import DuckDBDialect
from pipelie_sql_dialects.errors import Busy, StatementError
from pipelie_sql_dialects.registry import connect

WITHOUT_DRIVERS = """
import sys
sys.modules.update(dict.fromkeys(["duckdb", "psycopg", "google", "snowflake"]))
from pipelie_sql_dialects.identity import identify
from pipelie_sql_dialects.registry import NAMES
print(*(identify(f"{name}://place/db").label for name in NAMES))
"""


@pytest.mark.parametrize(
    ("base", "whole", "piece"),
    [
        *((Dialect, DuckDBDialect, p) for p in ("dbt_hook", "identify", "json_keys", "kinds")),
        *((Dialect, DuckDBDialect, p) for p in ("join_matches", "timestamp_text", "profile_url")),
        *((Connection, DuckDBConnection, p) for p in ("dialect", "view_definition")),
    ],
)
def test_a_class_that_lacks_a_piece_cannot_be_defined(base, whole, piece):
    pieces = {name: value for name, value in vars(whole).items() if name[0] != "_"}
    del pieces[piece]
    with pytest.raises(TypeError, match=f"^New lacks {piece}$"):
        type("New", (base,), pieces)


def test_dialects_need_no_driver(monkeypatch):
    monkeypatch.delenv("PGPORT", raising=False)
    labels = subprocess.check_output([sys.executable, "-c", WITHOUT_DRIVERS], text=True).split()
    assert labels == [
        "duckdb:///place/db",
        *(f"{name}://place/db" for name in ("postgres", "bigquery", "snowflake")),
    ]


def test_duckdb_is_busy_when_out_of_memory_but_not_for_a_name_that_says_so():
    with connect("duckdb://") as connection:
        connection.fetch("SET memory_limit = '2MB'; SET temp_directory = ''")
        (full,) = connection.run(["SELECT len(list(i)) FROM range(10000000) AS t(i)"])
        (missing,) = connection.run(['FROM "Out of Memory"'])
    assert isinstance(full, StatementError) and isinstance(full, Busy)
    assert type(missing) is StatementError

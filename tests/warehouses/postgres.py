import json
from contextlib import contextmanager

import psycopg

from devtools.postgres import HOW_TO_INSTALL, server_programs, throwaway_postgres
from tests.warehouses.base import Warehouse, missing, quoted

TYPES = {
    "integer": "bigint",
    "float": "float8",
    "decimal": "numeric(18, 4)",
    "instant": "timestamptz",
    "json": "jsonb",
}


class Postgres(Warehouse):
    engine = "postgres"

    def __init__(self, url, connection):
        self.url = url
        self.connection = connection

    def execute(self, sql):
        cursor = self.connection.execute(sql)
        return cursor.fetchall() if cursor.description else []

    def load(self, name, types, rows):
        columns = ", ".join(f"{quoted(c)} {TYPES.get(kind, kind)}" for c, kind in types.items())
        self.execute(
            f"DROP TABLE IF EXISTS {quoted(name)}; CREATE TABLE {quoted(name)} ({columns})"
        )
        with self.connection.cursor().copy(f"COPY {quoted(name)} FROM STDIN") as copy:
            for row in rows:
                copy.write_row([json.dumps(v) if isinstance(v, dict | list) else v for v in row])


@contextmanager
def start():
    if not server_programs():
        missing(HOW_TO_INSTALL)
    with throwaway_postgres() as url, psycopg.connect(url, autocommit=True) as connection:
        yield Postgres(url, connection)

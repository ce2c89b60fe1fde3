"""fakesnow or, with PIPELIE_TEST_SNOWFLAKE_URL=snowflake://user@account/db?..., a real account."""

import json
import os
import uuid
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

from pipelie_sql_dialects.snowflake.client import open_session
from pipelie_sql_dialects.snowflake.urls import parse_url
from tests.warehouses import emulators
from tests.warehouses.base import Warehouse, quoted

TYPES = {
    "integer": "BIGINT",
    "float": "DOUBLE",
    "decimal": "NUMBER(18, 4)",
    "timestamp": "TIMESTAMP_NTZ",
    "instant": "TIMESTAMP_TZ",
    "json": "VARIANT",
    "text": "VARCHAR",
}
BATCH = 2000  # rows in one INSERT


class Snowflake(Warehouse):
    """Names keep their case, so that findings are named as on the other engines."""

    engine = "snowflake"

    def __init__(self, url, session):
        self.url, self.session = url, session

    def execute(self, sql, parameters=None):
        with self.session.cursor() as cursor:
            return cursor.execute(sql, parameters).fetchall()

    def load(self, name, types, rows):
        def text(value):
            is_json = isinstance(value, dict | list)
            return None if value is None else json.dumps(value) if is_json else str(value)

        def typed(place, kind):
            cell = f"f.value[{place}]::VARCHAR"
            return f"PARSE_JSON({cell})" if kind == "json" else f"({cell})::{TYPES.get(kind, kind)}"

        columns = ", ".join(f"{quoted(c)} {TYPES.get(kind, kind)}" for c, kind in types.items())
        self.execute(f"CREATE OR REPLACE TABLE {quoted(name)} ({columns})")
        cells = ", ".join(typed(place, kind) for place, kind in enumerate(types.values()))
        insert = f"INSERT INTO {quoted(name)} SELECT {cells} FROM TABLE(FLATTEN(PARSE_JSON(?))) f"
        for start in range(0, len(rows), BATCH):
            batch = [list(map(text, row)) for row in rows[start : start + BATCH]]
            self.execute(insert, [json.dumps(batch)])


@contextmanager
def start():
    real = os.environ.get("PIPELIE_TEST_SNOWFLAKE_URL")
    with ExitStack() as stack:
        if not real:
            port = stack.enter_context(emulators.fakesnow())
        home = urlsplit(
            real
            or f"snowflake://tester:secret@local/WAREHOUSE?host=127.0.0.1&port={port}&protocol=http"
            "&retry_max_attempts=1"
        )
        schema = f"PIPELIE_{uuid.uuid4().hex[:8].upper()}"
        url = home._replace(path=f"/{home.path.split('/')[1]}/{schema}").geturl()
        session = stack.enter_context(open_session(parse_url(url) | {"paramstyle": "qmark"}))
        warehouse = Snowflake(url, session)
        if real:
            warehouse.execute(f"CREATE SCHEMA {schema}")
            stack.callback(warehouse.execute, f"DROP SCHEMA {schema}")
        yield warehouse

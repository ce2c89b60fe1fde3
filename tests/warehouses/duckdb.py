import json
import tempfile
from contextlib import contextmanager
from pathlib import Path

import duckdb

from tests.warehouses.base import Warehouse, quoted

TYPES = {
    "integer": "BIGINT",
    "float": "DOUBLE",
    "decimal": "DECIMAL(18, 4)",
    "instant": "TIMESTAMPTZ",
}


class DuckDB(Warehouse):
    """No connection stays open, so that a command in another process can read the file."""

    engine = "duckdb"

    def __init__(self, folder):
        self.path = Path(folder, "warehouse.duckdb")
        self.url = f"duckdb:///{self.path}"

    def execute(self, sql):
        with duckdb.connect(self.path) as connection:
            return connection.execute(sql).fetchall()

    def load(self, name, types, rows):
        def text(value):
            is_json = isinstance(value, dict | list)
            return None if value is None else json.dumps(value) if is_json else str(value)

        lines = self.path.with_name("rows.jsonl")
        lines.write_text("".join(json.dumps({"v": list(map(text, row))}) + "\n" for row in rows))
        columns = ", ".join(
            f"v[{place}]::{TYPES.get(kind, kind)} AS {quoted(column)}"
            for place, (column, kind) in enumerate(types.items(), 1)
        )
        source = f"read_ndjson('{lines}', columns = {{v: 'TEXT[]'}})"
        self.execute(f"CREATE OR REPLACE TABLE {quoted(name)} AS SELECT {columns} FROM {source}")


@contextmanager
def start():
    with tempfile.TemporaryDirectory() as folder:
        yield DuckDB(folder)

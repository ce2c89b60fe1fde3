"""local-bigquery or, with PIPELIE_TEST_BIGQUERY_URL=bigquery://project, a real account."""

import io
import json
import os
import uuid
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

from google.cloud import bigquery

from pipelie_sql_dialects.bigquery.client import open_client, parse_url
from tests.warehouses import emulators
from tests.warehouses.base import Warehouse

TYPES = {
    "integer": "INT64",
    "float": "FLOAT64",
    "decimal": "NUMERIC",
    "boolean": "BOOL",
    "timestamp": "DATETIME",
    "instant": "TIMESTAMP",
    "text": "STRING",
}


class BigQuery(Warehouse):
    engine = "bigquery"

    def __init__(self, url):
        self.url = url
        address = parse_url(url)
        self.client = open_client(address)
        self.dataset = bigquery.DatasetReference(self.client.project, address.dataset)

    def execute(self, sql):
        config = bigquery.QueryJobConfig(default_dataset=self.dataset)
        rows = self.client.query_and_wait(sql, job_config=config, retry=None, job_retry=None)
        return [row.values() for row in rows]

    def load(self, name, types, rows):
        def cell(value, kind):
            if kind == "json":
                return json.loads(value) if isinstance(value, str) else value
            return None if value is None else str(value)

        lines = (dict(zip(types, map(cell, row, types.values()), strict=True)) for row in rows)
        config = bigquery.LoadJobConfig(
            schema=[bigquery.SchemaField(c, TYPES.get(k, k.upper())) for c, k in types.items()],
            source_format="NEWLINE_DELIMITED_JSON",
            write_disposition="WRITE_TRUNCATE",
        )
        data = "\n".join(map(json.dumps, lines)).encode()
        self.client.load_table_from_file(
            io.BytesIO(data), self.dataset.table(name), size=len(data), job_config=config
        ).result()


@contextmanager
def start():
    real = os.environ.get("PIPELIE_TEST_BIGQUERY_URL")
    with ExitStack() as stack:
        if not real:
            host = f"http://127.0.0.1:{stack.enter_context(emulators.local_bigquery())}"
            os.environ["BIGQUERY_EMULATOR_HOST"] = host
        dataset = f"pipelie_{uuid.uuid4().hex[:8]}"
        url = urlsplit(real or "bigquery://local")._replace(path=f"/{dataset}").geturl()
        warehouse = BigQuery(url)
        warehouse.client.create_dataset(warehouse.dataset, retry=None)
        if real:
            stack.callback(warehouse.client.delete_dataset, dataset, delete_contents=True)
        yield warehouse

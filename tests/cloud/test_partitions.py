"""The window of recent partitions, for each way to partition a table."""

import pytest
from google.cloud import bigquery

from pipelie_sql_dialects.bigquery.catalog import described
from pipelie_sql_dialects.bigquery.dialect import BigQueryDialect
from pipelie_sql_dialects.bigquery.partitions import every_partition, partitioning_of
from pipelie_sql_dialects.names import TableName
from tests.warehouses.emulators.vetting import vet

FIELDS = [
    {"name": "at", "type": "TIMESTAMP"},
    {"name": "n", "type": "INTEGER"},
    {"name": "place", "type": "GEOGRAPHY"},
    {"name": "label", "type": "STRING", "collation": "und:ci"},
]
RANGE = {"field": "n", "range": {"start": "100", "end": "900", "interval": "50"}}


def table_with(layout):
    resource = bigquery.Table("p.d.t")
    resource._properties |= {"schema": {"fields": FIELDS}, **layout}
    table = described(resource, TableName("p", "d", "t"), BigQueryDialect())
    return table, partitioning_of(resource, table)


@pytest.mark.parametrize(
    ("layout", "too_old", "start"),
    [
        ({"type": "HOUR", "field": "at"}, "2024-02-28 23:30", "2024-02-29 00:00:00+00:00"),
        ({"type": "DAY"}, "2024-02-28 12", "2024-02-29 00:00:00+00:00"),
        ({"type": "MONTH", "field": "at"}, "2023-12-15", "2024-01-01 00:00:00+00:00"),
        ({"type": "YEAR", "field": "at"}, "2023-06", "2024-01-01 00:00:00+00:00"),
        (RANGE, "420", "450"),
    ],
)
def test_the_window_starts_at_a_partition(layout, too_old, start):
    kind = "rangePartitioning" if layout is RANGE else "timePartitioning"
    table, partitions = table_with({kind: layout})
    window = partitions.newest(lambda since: 9 if since.expression.name < too_old else 1, 5)
    assert window.expression.name == start
    values = {f"v{at}": column.value for at, column in enumerate(table.columns)}
    rows = table.narrowed(every_partition(partitions.column)).select(values, window, len(values))
    vet("bigquery", table.dialect.render(rows), {"p.d.t": FIELDS})


def test_there_is_no_window_where_the_newest_partition_is_too_large():
    _, partitions = table_with({"rangePartitioning": RANGE})
    assert partitions.newest(lambda since: 9 if since.expression.name < "420" else 0, 5) is None

"""BigQuery under dbt."""

from ..dbt import Adapter
from .dialect import _GROUPABLE, BigQueryDialect

_DATASET = "%(database)s.%(schema)s"
ADAPTER = Adapter(
    BigQueryDialect(),
    [*(name.upper() for name in BigQueryDialect.kinds), *_GROUPABLE, "GEOGRAPHY"],
    "SELECT column_name, data_type, STRPOS(TO_JSON_STRING(c), 'und:ci') > 0 "
    f"FROM {_DATASET}.INFORMATION_SCHEMA.COLUMNS AS c "
    "WHERE table_name = %(table_text)s AND is_hidden = 'NO' ORDER BY ordinal_position",
    staging_tables=f"SELECT table_name FROM {_DATASET}.INFORMATION_SCHEMA.TABLES "
    "WHERE STARTS_WITH(table_name, %(table_text)s)",
    size=f"SELECT size_bytes FROM {_DATASET}.__TABLES__ WHERE table_id = %(table_text)s",
    max_bytes=10 * 2**30,
)

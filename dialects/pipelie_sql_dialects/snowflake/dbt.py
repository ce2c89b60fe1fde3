"""Snowflake under dbt."""

from ..dbt import Adapter
from .dialect import SnowflakeDialect

ADAPTER = Adapter(
    SnowflakeDialect(),
    [
        *(name.upper() for name in SnowflakeDialect.kinds),
        "ARRAY",
        "GEOGRAPHY",
        "GEOMETRY",
        "VECTOR",
    ],
    "DESCRIBE TABLE %(relation)s",  # a collation is part of the type
    persists_docs=False,  # they are only comments, and their SQL differs by kind of table
    max_rows=100_000_000,
)

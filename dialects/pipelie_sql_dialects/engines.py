"""SQLAlchemy engines for Postgres, which holds both warehouses and histories."""

from typing import Any

import psycopg
import sqlalchemy

from .connection import APPLICATION
from .errors import PipelieError
from .postgres.catalog import VISIBLE_ROWS_ONLY


def postgres_engine(url: str, **options: Any) -> sqlalchemy.Engine:
    try:
        address = sqlalchemy.make_url(url).set(drivername="postgresql+psycopg")
        if "@" in f"{address.host}{address.database}":
            raise ValueError  # the rest of a password, which must not be echoed as a host
        defaults = {"application_name": APPLICATION, "connect_timeout": "10"}
        query = {**defaults, **address.query, "client_encoding": "utf8"}
        return sqlalchemy.create_engine(
            address.set(query=query).difference_update_query([VISIBLE_ROWS_ONLY]),
            use_native_hstore=False,
            execution_options={VISIBLE_ROWS_ONLY: query.get(VISIBLE_ROWS_ONLY) == "true"},
            **options,
        )
    except (sqlalchemy.exc.ArgumentError, psycopg.Error, ValueError):
        raise PipelieError(
            "Cannot read the Postgres URL. Write postgresql://user:password@host:port/database, "
            "with @ / : % # in the password percent-encoded."
        ) from None

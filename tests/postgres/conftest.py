import uuid
from contextlib import ExitStack

import psycopg
import pytest

from tests.warehouses.postgres import Postgres


@pytest.fixture
def new_database(postgres):
    """Makes a database with these options, for one test."""
    with ExitStack() as stack:

        def make(options=""):
            name = f"d_{uuid.uuid4().hex[:12]}"
            postgres.execute(f"CREATE DATABASE {name} {options}")
            stack.callback(postgres.execute, f"DROP DATABASE {name} WITH (FORCE)")
            url = f"{postgres.url.rpartition('/')[0]}/{name}"
            connection = psycopg.connect(url, autocommit=True, client_encoding="utf8")
            return Postgres(url, stack.enter_context(connection))

        yield make


@pytest.fixture
def db(new_database):
    return new_database()


@pytest.fixture
def role(db):
    """A role without privileges: its name, and the URL that signs in as it."""
    name = f"r_{uuid.uuid4().hex[:12]}"
    db.execute(f"CREATE ROLE {name} LOGIN PASSWORD 'secret'")
    return name, db.url.replace("postgres@", f"{name}:secret@")

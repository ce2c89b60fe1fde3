"""An audit beside sessions that reload, swap and alter its tables."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psycopg
import pytest
import sqlalchemy

import pipelie_sql
from pipelie_sql_dialects.connection import Limits
from pipelie_sql_dialects.errors import Interrupted
from pipelie_sql_dialects.names import TableName
from pipelie_sql_dialects.registry import connect
from tests.audit.test_connections import wait_for

ROWS = "SELECT i AS id, i % 97 AS amount FROM generate_series(1, {}) AS i"
OURS = "FROM pg_stat_activity WHERE application_name = 'pipelie-sql' AND datname = current_catalog"
COUNT = "SELECT COUNT(*) FROM t"
# Sleeps until t has a third column.
STUCK = """SELECT COUNT(*), pg_sleep(CASE WHEN MAX(to_json(t) ->> 'note') IS NULL THEN 60 END)::text
FROM t"""
RELOAD = f"TRUNCATE t; INSERT INTO t {ROWS.format(300)}"
SWAP = f"CREATE TABLE n AS {ROWS.format(300)}; ALTER TABLE t RENAME TO o; ALTER TABLE n RENAME TO t"


@pytest.fixture(autouse=True)
def table(db):
    db.execute(f"CREATE TABLE t AS {ROWS.format(200)}; SET lock_timeout = '20s'")


def during(db, change, read):
    """What `read` returns if it starts while another session is making this change."""
    with ThreadPoolExecutor() as pool:
        with psycopg.connect(db.url) as loader:
            loader.execute(change)
            job = pool.submit(read)
            wait_for(
                lambda: job.done() or db.execute(f"SELECT 1 {OURS} AND wait_event = 'relation'")
            )
        return job.result()


@contextmanager
def reading(url):
    with connect(url) as connection:
        connection.describe(TableName("", "public", "t"))
        with connection.reading(Limits(seconds=40)):
            yield connection


def waiting(db, event):
    return len(db.execute(f"SELECT pid {OURS} AND wait_event = '{event}'"))


@pytest.mark.parametrize(
    ("setup", "change", "name"),
    [
        ("", RELOAD, "t"),
        ("", SWAP, "t"),
        ("", f"DROP TABLE t; CREATE TABLE t AS {ROWS.format(300)}", "t"),
        ("CREATE VIEW v AS TABLE t", RELOAD, "v"),
        ("CREATE MATERIALIZED VIEW v AS TABLE t", f"{RELOAD}; REFRESH MATERIALIZED VIEW v", "v"),
        (
            "CREATE TABLE p (LIKE t) PARTITION BY RANGE (id); "
            "ALTER TABLE p ATTACH PARTITION t DEFAULT",
            RELOAD,
            "p",
        ),
    ],
    ids=["reload", "swap", "drop", "view", "materialized", "partition"],
)
def test_a_table_that_is_being_replaced_is_read_whole(db, setup, change, name):
    db.execute(setup or "SELECT")
    report = during(db, change, lambda: pipelie_sql.audit(name, db.url))
    assert (report.rows, report.not_checked) == (300, [])


def test_so_it_is_by_a_role_that_cannot_lock_it(db, role):
    db.execute(f"GRANT SELECT (id) ON t TO {role[0]}")
    assert during(db, RELOAD, lambda: pipelie_sql.audit("t", role[1])).rows == 300


def test_so_is_the_second_table_of_a_diff(db):
    db.execute("CREATE TABLE a (LIKE t)")
    report = during(db, RELOAD, lambda: pipelie_sql.diff("a", "t", url=db.url, key="id"))
    assert (report.ok, report.details["diff"]["right_rows"]) == (False, 300)


def test_so_it_is_for_a_stamp(db):
    with connect(db.url) as connection:
        connection.catalog = connection.read_catalog()
        (name,) = connection.catalog
        assert during(db, RELOAD, lambda: connection.stamp(name, Limits())).rows == 300


def test_a_swap_for_a_table_of_another_shape_is_no_pass(db):
    db.execute("ALTER TABLE t ADD PRIMARY KEY (id)")
    report = during(db, SWAP, lambda: pipelie_sql.audit("t", db.url))
    assert report.exit_status() == 2
    assert "public.t was altered" in report.not_checked[0].reason


@pytest.mark.parametrize(
    ("statement", "change"),
    [
        (COUNT, RELOAD),
        (COUNT, SWAP),
        (COUNT, "DELETE FROM t WHERE id = 1; ALTER TABLE t ALTER amount TYPE int USING amount + 1"),
        ("SELECT COUNT(*) FROM v", "CREATE OR REPLACE VIEW v AS SELECT id FROM t WHERE id > 5"),
        ("SELECT COUNT(*) FROM p", "ALTER TABLE p DETACH PARTITION p1"),
        ("SELECT COUNT(*) FROM p", "ALTER TABLE p ATTACH PARTITION t DEFAULT"),
    ],
    ids=["reload", "swap", "rewrite", "view", "detach", "attach"],
)
def test_answers_of_two_states_are_never_mixed(db, statement, change):
    db.execute(
        "CREATE VIEW v AS SELECT id FROM t; CREATE TABLE p (LIKE t) PARTITION BY LIST (id);"
        "CREATE TABLE p1 PARTITION OF p FOR VALUES IN (0); INSERT INTO p VALUES (0, 0)"
    )
    with reading(db.url) as connection:
        connection.run([statement])
        db.execute(change)
        for later in (statement, "SELECT 1"):
            with pytest.raises(Interrupted, match="run it again"):
                connection.run([later])


@pytest.mark.parametrize(
    "change",
    [
        "ALTER TABLE t ADD note text; CREATE INDEX ON t (id); ANALYZE t; DELETE FROM t",
        "BEGIN; ALTER TABLE t RENAME amount TO x; ROLLBACK; DELETE FROM t",
        "VACUUM FULL t",
        "CREATE INDEX CONCURRENTLY ON t (id)",
    ],
)
def test_an_idle_reading_blocks_nobody_and_goes_on(db, change):
    with reading(db.url) as connection:
        connection.run([COUNT, COUNT])
        db.execute(change)
        assert connection.run([COUNT, COUNT]) == [[(200,)]] * 2


@pytest.mark.parametrize("is_borrowed", [False, True])
def test_running_statements_give_way_and_then_finish(db, is_borrowed):
    url = db.url.replace("postgresql", "postgresql+psycopg")
    engine = sqlalchemy.create_engine(url, pool_size=1, max_overflow=0)
    with reading(engine if is_borrowed else url) as connection, ThreadPoolExecutor() as pool:
        job = pool.submit(connection.run, [STUCK, STUCK])
        wait_for(lambda: waiting(db, "PgSleep") == 2)
        db.execute("ALTER TABLE t ADD note text DEFAULT 'new'")
        assert job.result() == [[(200, None)]] * 2
    engine.dispose()


def test_giving_way_has_an_end(db):
    with reading(db.url) as connection, ThreadPoolExecutor() as pool:
        job = pool.submit(connection.run, [STUCK])
        while not job.done():
            db.execute("BEGIN; LOCK TABLE t; COMMIT")
        with pytest.raises(Interrupted, match="gave way 4 times"):
            job.result()


@pytest.mark.parametrize("limit", [1, 2])
def test_a_role_with_few_connections_takes_turns(db, role, limit):
    db.execute(f"ALTER ROLE {role[0]} CONNECTION LIMIT {limit}; GRANT SELECT ON t TO {role[0]}")
    with reading(role[1]) as connection:
        assert connection.run([COUNT, COUNT]) == [[(200,)]] * 2
        db.execute("ALTER TABLE t ADD note text")
        assert connection.run([COUNT]) == [[(200,)]]


def test_an_engine_of_one_fixed_connection_keeps_its_snapshot(db):
    with psycopg.connect(db.url) as only:
        engine = sqlalchemy.create_engine(
            "postgresql+psycopg://", creator=lambda: only, poolclass=sqlalchemy.StaticPool
        )
        with reading(engine) as connection:
            db.execute("DELETE FROM t")
            assert connection.run([COUNT, COUNT]) == [[(200,)]] * 2
        assert not only.closed


def test_a_table_that_stays_locked_is_no_pass(db, role):
    db.execute(f"ALTER ROLE {role[0]} SET lock_timeout = 100; GRANT SELECT ON t TO {role[0]}")
    with db.connection.transaction():
        db.execute("LOCK TABLE t")
        report = pipelie_sql.audit("t", role[1])
    assert report.exit_status() == 2
    assert "role's lock_timeout" in report.not_checked[0].reason


def test_a_killed_audit_leaves_no_query_behind(db):
    db.execute("CREATE VIEW v AS SELECT 1 AS id FROM pg_sleep(600)")
    with subprocess.Popen(
        [sys.executable, "-m", "pipelie_sql", "audit", "v", "--url", db.url]
    ) as p:
        wait_for(lambda: waiting(db, "PgSleep"))
        p.kill()
    wait_for(lambda: not waiting(db, "PgSleep"))

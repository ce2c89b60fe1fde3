"""Budgets, a busy warehouse, crashes and the schedule."""

import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
import sqlalchemy as sa

import pipelie_sql
from pipelie_sql import PipelieError
from pipelie_sql.commands.sweep import runner
from pipelie_sql.commands.sweep.pacing import Budget, Concurrency
from pipelie_sql.commands.sweep.warehouse import Warehouse
from pipelie_sql.state.history import open_history, queries
from pipelie_sql_dialects.connection import Cost, Limits
from tests.sweep.shop import extent, swept

SLOW = "CREATE VIEW slow AS SELECT sum(hash(i)) AS a FROM range(1000000000000) AS t(i)"


def make_tables(duckdb, count):
    select = "SELECT i, NULL::TEXT AS empty FROM range(33) AS t(i)"
    duckdb.execute(";".join(f"CREATE TABLE t{number} AS {select}" for number in range(count)))


def start(*arguments):
    command = [sys.executable, "-m", "pipelie_sql", "sweep", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def recorded(what="pipelie_runs"):
    try:
        with closing(sqlite3.connect("file:.pipelie/history.sqlite?mode=rw", uri=True)) as db:
            return db.execute(f"SELECT COUNT(*) FROM {what}").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


def test_a_timeout_costs_one_table(duckdb):
    duckdb.execute(f"{SLOW}; CREATE TABLE t AS SELECT 1 AS a")
    with open("pipelie.toml", "w") as settings:  # noqa: PTH123
        settings.write("[tables.slow]\ntimeout = 0.2")
    reports = swept(duckdb)
    assert reports["t"].ok
    assert "raise --timeout" in reports["slow"].not_checked[0].reason


def test_what_the_budget_left_out_goes_first_next_time(duckdb, monkeypatch):
    make_tables(duckdb, 3)
    charged = []
    monkeypatch.setattr(Budget, "charge", lambda *_: charged.append(1))
    monkeypatch.setattr(Budget, "_seconds_left", lambda _: -1 if charged else 60)
    for expected in ("t0", "t1", "t2", "t0"):
        charged.clear()
        reports = swept(duckdb, jobs=1, budget_seconds=60)
        assert [name for name, report in reports.items() if not report.not_checked] == [expected]
    assert "budget of 60 s ran out" in reports["t1"].not_checked[0].reason
    with open_history() as history, history.reading() as db:
        still_open = [e.finding.code for e in queries.episodes_of(db, "warehouse.main.t1")]
    assert "degenerate/all_null" in still_open


def test_tables_side_by_side_cannot_overspend():
    budget, caps = Budget(Limits(max_bytes=100)), Limits(max_bytes=40)
    first, second = budget.allow(caps), budget.allow(caps)
    assert budget.must_wait(caps)
    budget.charge(first, Cost(bytes_scanned=40))
    budget.charge(second, Cost(bytes_scanned=35))
    third = budget.allow(caps)
    assert (third.limits.max_bytes, third.is_reduced, second.is_reduced) == (25, True, False)


def test_the_pace_halves_and_recovers():
    pace = Concurrency(8)
    pace.pushed_back()
    pace.pushed_back()
    assert pace.width == 2
    for _ in range(100):
        pace.went_well()
    assert pace.width == 8


def test_a_role_with_one_connection_still_gets_every_table(postgres, monkeypatch):
    monkeypatch.setattr(runner, "PAUSES", (0.05, 0.2, 1))
    postgres.execute(
        "CREATE ROLE single LOGIN PASSWORD 'pw' CONNECTION LIMIT 1; "
        "CREATE SCHEMA busy AUTHORIZATION single; SET ROLE single;"
        + "".join(f"CREATE TABLE busy.t{n} AS SELECT {n} AS a;" for n in range(6))
        + "RESET ROLE"
    )
    result = pipelie_sql.sweep("busy.*", postgres.url.replace("postgres@", "single:pw@"))
    assert [report.not_checked for report in result.tables] == [[]] * 6


def test_a_killed_sweep_and_two_at_once_lose_nothing(duckdb, inbox):
    make_tables(duckdb, 12)
    arguments = ("--url", duckdb.url, "--notify", inbox.url)
    killed = start(*arguments, "--jobs", "1")
    while recorded() < 2 and killed.poll() is None:
        time.sleep(0.005)
    killed.kill()
    killed.communicate()
    done = recorded()
    assert recorded("pipelie_documents") == recorded("pipelie_findings") == done

    both = [start(*arguments) for _ in range(2)]
    assert [(sweep.communicate()[1], sweep.returncode) for sweep in both] == [("", 1)] * 2
    assert (recorded(), recorded("pipelie_findings")) == (done + 24, 12)
    (message,) = inbox.take()
    assert message.startswith("pipelie-sql: 12 new")


def test_a_full_disk_is_an_error_and_the_history_stays_whole(duckdb):
    make_tables(duckdb, 1)
    swept(duckdb)
    duckdb.execute(";".join(f"CREATE TABLE u{n} AS FROM t0" for n in range(12)))

    def no_more_room(connection, _):
        connection.execute("PRAGMA max_page_count = 1")  # SQLite then fails as on a full disk

    sa.event.listen(sa.pool.Pool, "connect", no_more_room)
    try:
        with pytest.raises(PipelieError, match="disk is full"):
            swept(duckdb)
    finally:
        sa.event.remove(sa.pool.Pool, "connect", no_more_room)
    assert recorded("pipelie_documents") == recorded() < 14
    assert extent(swept(duckdb)["t0"]) in ("checksum", "unchanged")
    assert recorded("pipelie_findings") == 13


def test_the_service_sweeps_on_schedule_and_stops_in_mid_query(duckdb):
    make_tables(duckdb, 1)
    duckdb.execute(SLOW)
    service = start("--url", duckdb.url, "--schedule", "* * * * * *")
    try:
        while not recorded() and service.poll() is None:
            time.sleep(0.02)
        service.send_signal(signal.SIGTERM)
        _, said = service.communicate(timeout=30)
    finally:
        service.kill()
    assert service.returncode == 0
    assert said.startswith("Next sweep at ")
    assert said.endswith("Stopped.\n")
    assert recorded() == 1


def test_duckdb_s_cache_is_dropped_and_its_limit_is_put_back(duckdb):
    duckdb.execute("CREATE TABLE t AS SELECT hash(i) AS a FROM range(4000000) AS t(i)")
    state = "SELECT sum(memory_usage_bytes), current_setting('memory_limit') FROM duckdb_memory()"
    with Warehouse(duckdb.url) as warehouse, warehouse.lease() as connection:
        connection.fetch("SELECT sum(a) FROM t")
        ((cached, limit),) = connection.fetch(state)
        connection.drop_cache()
        ((left, limit_after),) = connection.fetch(state)
    assert left <= 16e6 < cached
    assert float(limit_after.split()[0]) == pytest.approx(float(limit.split()[0]), abs=0.11)

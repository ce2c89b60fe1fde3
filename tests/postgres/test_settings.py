"""What the server, the database and the role have set is respected."""

import pytest

import pipelie_sql
from pipelie_sql_dialects.connection import Limits
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.postgres import connection as postgres_connection
from pipelie_sql_dialects.registry import connect
from tests.tables import alarms

HOURS = """CREATE TABLE t AS
SELECT i AS id, timestamptz '2026-02-01 00:00Z' + i * interval '20 min' AS loaded_at,
  CASE WHEN i % 20 = 0 THEN -999 ELSE 100 + abs(hashint4(i)) % 900 END AS amount
FROM generate_series(0, 72 * 40 - 1) AS i WHERE i / 72 <> 30"""


def in_effect(url, seconds):
    names = ("statement_timeout", "work_mem", "lock_timeout")
    with connect(url) as connection, connection.reading(Limits(seconds)):
        return [connection.fetch(f"SHOW {name}")[0][0] for name in names]


def test_limits_are_lowered_and_never_raised(db, role):
    name, url = role
    assert in_effect(url, 60) == ["1min", "64MB", "500ms"]
    for setting in ("statement_timeout = '30s'", "work_mem = '4MB'", "lock_timeout = 50"):
        db.execute(f"ALTER ROLE {name} SET {setting}")
    assert in_effect(url, 60) == in_effect(url, 0) == ["30s", "4MB", "50ms"]
    assert in_effect(url, 20)[0] == "20s"


def test_the_roles_timeout_is_named(db, role):
    name, url = role
    db.execute(
        f"ALTER ROLE {name} SET statement_timeout = 700;"
        f"CREATE VIEW v AS SELECT 1 AS id FROM pg_sleep(9); GRANT SELECT ON v TO {name}"
    )
    report = pipelie_sql.audit("v", url)
    assert report.exit_status() == 2
    assert "role's statement_timeout of 0.7 s" in report.not_checked[0].reason


def test_an_old_server_is_named(postgres, monkeypatch):
    monkeypatch.setattr(postgres_connection, "OLDEST_VERSION", 99)
    with pytest.raises(PipelieError, match=r"runs Postgres \d+, and pipelie-sql needs 99 or later"):
        connect(postgres.url)


def test_a_filter_picks_the_rows_that_it_does_in_the_users_client(db, monkeypatch):
    monkeypatch.setenv("PGTZ", "Asia/Kolkata")
    monkeypatch.setenv("PGDATESTYLE", "German, DMY")
    db.execute(f"{HOURS}; SET TimeZone = 'Asia/Kolkata'; SET DateStyle = 'German, DMY'")
    where = "loaded_at::date < '05.02.2026'"
    report = db.audit("t", where=where, time_column="none")
    assert [(report.rows,)] == db.execute(f"SELECT COUNT(*) FROM t WHERE {where}") == [(272,)]
    assert alarms(report) == {"placeholders/sentinel_number:amount": 14}


def test_days_do_not_follow_the_sessions_zone(db, monkeypatch):
    db.execute(f"{HOURS}; SET TimeZone = 'Pacific/Chatham'")
    reports = []
    for zone, style in (("UTC", "ISO"), ("America/Los_Angeles", "SQL, DMY")):
        monkeypatch.setenv("PGTZ", zone)
        monkeypatch.setenv("PGDATESTYLE", style)
        reports.append(db.audit("t", as_of="2026-03-13T01:00").to_dict()["findings"])
    assert reports[0] == reports[1]
    assert "volume" in {finding["check"] for finding in reports[0]}


def test_a_diff_does_not_follow_the_sessions_zones(db):
    db.execute(
        f"{HOURS}; CREATE TYPE stamped AS (n int, at timestamptz);"
        "CREATE VIEW v AS SELECT id, loaded_at, ARRAY[loaded_at] AS visits, "
        "tstzrange(loaded_at, NULL) AS valid, (id, loaded_at)::stamped AS made FROM t WHERE id < 50"
    )
    elsewhere = f"{db.url}?options=-cTimeZone%3DAsia/Tokyo"
    assert alarms(pipelie_sql.diff("v", "v", url=db.url, right_url=elsewhere, key="id")) == {}

import json
from pathlib import Path

import pytest

import pipelie_sql
from pipelie_sql.commands.sweep.warehouse import Warehouse
from pipelie_sql.commands.trace.views import view_sources
from pipelie_sql.engine.tables import open_table
from tests.sweep.shop import day, rows, swept


def test_only_news_is_sent_and_a_failed_delivery_is_retried(cli, duckdb, inbox):
    def sweep(on):
        arguments = ("--url", duckdb.url, "--notify", inbox.url, "--as-of", day(on))
        return cli("sweep", *arguments), inbox.take()

    Path("pipelie.toml").write_text('[tables.t]\nowner = "ana"\ntime_column = "created_at"')
    duckdb.execute(f"CREATE TABLE t AS {rows(0, 29)}")
    assert sweep(30)[1] == []

    inbox.status = 500
    run, _ = sweep(33)
    assert run.status == 2
    assert "was not delivered" in run.err
    assert "s3cret" not in run.out + run.err
    inbox.status = 200
    run, (message,) = sweep(34)
    assert run.status == 1
    assert "NEW critical: warehouse.main.t freshness/stale:created_at" in message
    assert f"Column: created_at; Window: {day(30)} to now; Owner: ana" in message
    assert sweep(35)[1] == []

    duckdb.execute(f"INSERT INTO t {rows(30, 35)}")
    (message,) = sweep(36)[1]
    assert message.startswith("pipelie-sql: 1 resolved")
    assert b"s3cret" not in b"".join(path.read_bytes() for path in Path(".pipelie").iterdir())


def test_a_finding_that_gets_worse_is_sent_again(duckdb, inbox):
    duckdb.execute("CREATE TABLE t AS SELECT i AS a, i * i % 97 AS b FROM range(1000) AS t(i)")
    for copies, said in ((2, ["NEW warning"]), (3, []), (50, ["WORSE critical"])):
        duckdb.execute(f"INSERT INTO t FROM t LIMIT {copies}")
        swept(duckdb, notify=inbox.url)
        assert [message.split("\n")[1].partition(":")[0] for message in inbox.take()] == said


def test_a_warehouse_that_stops_answering_is_alerted(duckdb, inbox):
    duckdb.execute("CREATE TABLE t AS SELECT 1 AS a")
    swept(duckdb, notify=inbox.url)
    duckdb.path.write_text("not a database")
    with pytest.raises(pipelie_sql.PipelieError, match="Cannot open"):
        swept(duckdb, notify=inbox.url)
    assert "sweep/not_checked" in inbox.take()[0]


@pytest.mark.engines("duckdb", "postgres")
def test_a_fault_is_traced_through_views_and_alerted_once(cli, warehouse, inbox):
    warehouse.execute(
        "CREATE SCHEMA flow; "
        "CREATE TABLE flow.raw AS SELECT i AS id, 'p' || i AS phone, CAST(NULL AS TEXT) AS fax "
        "FROM generate_series(1, 200) AS t(i); "
        'CREATE VIEW flow.stage AS SELECT id, upper(phone) AS "Mobile" FROM flow.raw; '
        "CREATE VIEW flow.mart (id, contact, fax) AS WITH s AS (SELECT * FROM flow.stage) "
        "SELECT s.*, CAST(NULL AS TEXT) FROM s"
    )
    try:
        Path("pipelie.toml").write_text('[tables."flow.raw"]\nowner = "ana"')
        swept(warehouse, "flow.*", notify=inbox.url, pipeline_version="v1")
        inbox.take()
        warehouse.execute("UPDATE flow.raw SET phone = NULL WHERE id % 2 = 0")
        swept(warehouse, "flow.*", on=1, notify=inbox.url, pipeline_version="v2")
        swept(warehouse, "flow.*", on=2, notify=inbox.url, pipeline_version="v3")
    finally:
        warehouse.execute("DROP SCHEMA flow CASCADE")

    (message,) = inbox.take()
    assert message.startswith("pipelie-sql: 1 new\n")
    cause, _, echoes = message.partition("Also downstream: ")
    assert "flow.raw drift/nulls_rose:phone" in cause
    assert "flow.stage drift/nulls_rose:Mobile" in echoes
    assert "flow.mart drift/nulls_rose:contact" in echoes

    traced = json.loads(cli("trace", "mart", "--json").out)["findings"]
    assert {f["column"]: [step["column"] for step in f["path"]] for f in traced} == {
        "contact": ["contact", "Mobile", "phone"],
        "fax": ["fax"],  # a namesake upstream is no cause
    }
    shown = " ".join(cli("trace", "flow.mart").out.split())
    assert f"flow.raw, in the run of {day(1)} 06:00 UTC, pipeline version v2. Owner: ana" in shown
    assert len(pipelie_sql.trace("mart", as_of=day(1)).paths) == 1


def test_sources_come_from_settings_too(duckdb):
    duckdb.execute(f"CREATE TABLE raw AS {rows(0, 29)}; CREATE TABLE copy AS FROM raw")
    Path("pipelie.toml").write_text('[tables.copy]\nsources = ["raw", "crm.public.leads"]')
    swept(duckdb, on=35)
    trace = pipelie_sql.trace("copy")
    assert [[step.table for step in path] for path in trace.paths] == [
        ["warehouse.main.copy", "warehouse.main.raw"]
    ]
    assert trace.unswept == ["crm.public.leads"]


@pytest.mark.parametrize(
    ("select", "expected"),
    [
        ("SELECT x + y AS v FROM a JOIN b USING (k)", {"a": {"v": ["x"]}, "b": {"v": ["y"]}}),
        ("SELECT x AS v FROM a UNION SELECT y FROM b", {"a": {"v": ["x"]}, "b": {"v": ["y"]}}),
        ("WITH b AS (SELECT x FROM a) SELECT x AS v FROM b", {"a": {"v": ["x"]}}),
        ("SELECT main.a.x AS v FROM main.a", {"a": {"v": ["x"]}}),
        ("SELECT 1 AS v FROM a WHERE k IN (SELECT k FROM b)", {"a": {}, "b": {}}),
        ("SELECT COLUMNS('x|k') FROM a", {"a": None}),
        ("SELECT i AS v FROM range(3) AS t(i)", {}),
    ],
)
def test_a_view_s_sources(duckdb, select, expected):
    duckdb.execute(
        f"CREATE TABLE a (k INT, x INT); CREATE TABLE b (k INT, y INT); CREATE VIEW w AS {select}"
    )
    ((definition,),) = duckdb.execute("SELECT sql FROM duckdb_views() WHERE view_name = 'w'")
    with open_table("w", duckdb.url) as (connection, view):
        found = view_sources(view, definition, lambda p: connection.describe(connection.resolve(p)))
    assert {name.rpartition(".")[2]: columns for name, columns in found.items()} == expected


def test_a_name_cannot_mention_anyone_or_add_a_line(duckdb, inbox):
    duckdb.execute('CREATE TABLE t AS SELECT i, NULL AS "<!here>\n@everyone" FROM range(33) t(i)')
    swept(duckdb, notify=inbox.url)
    assert "Column: ‹!here›\\n@\u200beveryone;" in inbox.take()[0]


@pytest.mark.parametrize("secret", ["s3cret", "s3/cret", "s3?cret", "s3%40cret"])
def test_a_warehouse_is_recorded_without_its_secrets(secret):
    url = f"postgresql://me:{secret}@db:5432/shop?password={secret}"
    assert Warehouse(url).label == "postgres://db/shop"


def test_a_gap_that_becomes_staleness_is_not_called_resolved(duckdb, inbox):
    duckdb.execute(f"CREATE TABLE t AS {rows(0, 29)}")
    for on in (31, 32):
        swept(duckdb, on=on, notify=inbox.url)
    gap, stale = inbox.take()
    assert "volume/gap" in gap
    assert "freshness/stale" in stale
    assert "RESOLVED" not in stale


def test_a_finding_that_grows_much_is_sent_as_worse_once(duckdb, inbox):
    for per_thousand, said in ((10, ["NEW"]), (20, []), (150, ["WORSE"]), (160, [])):
        duckdb.execute(
            f"CREATE OR REPLACE TABLE t AS SELECT i AS id, CASE WHEN i % 1000 < {per_thousand} "
            "THEN 'N/A' ELSE 'name ' || i END AS title FROM range(5000) AS r(i)"
        )
        swept(duckdb, notify=inbox.url)
        assert [message.split("\n")[1].split()[0] for message in inbox.take()] == said


@pytest.mark.parametrize(
    ("change", "options", "said"),
    [
        ("UPDATE t SET title = 'name ' || id", {}, ["pipelie-sql: 1 resolved"]),
        ("", {"accept": True}, ["pipelie-sql: 1 accepted"]),
        ("", {"ignore": "placeholders"}, ["pipelie-sql: 1 accepted"]),
        ("", {"where": "id % 9 > 0"}, []),
        ("ALTER TABLE t DROP title", {"ignore": "drift"}, []),
    ],
)
def test_only_a_repair_is_called_resolved(duckdb, inbox, change, options, said):
    duckdb.execute(
        "CREATE TABLE t AS SELECT i AS id, i * i % 89 AS n, CASE WHEN i % 9 = 0 THEN 'N/A' "
        "ELSE 'name ' || i END AS title FROM range(901) AS r(i)"
    )
    swept(duckdb, notify=inbox.url)
    inbox.take()
    duckdb.execute(change or "SELECT 1")
    swept(duckdb, on=1, notify=inbox.url, **options)
    assert [message.partition("\n")[0] for message in inbox.take()] == said


def empty_columns(duckdb, *tables):
    for table in tables:
        duckdb.execute(
            f"CREATE OR REPLACE TABLE {table} AS SELECT i AS id, NULL::TEXT AS phone, "
            "NULL::TEXT AS größe, NULL::TEXT AS fax FROM range(33) AS r(i)"
        )


@pytest.mark.parametrize("limit", [160, 1024, 2000, 4096])
def test_a_long_alert_fits_its_service(duckdb, inbox, monkeypatch, limit):
    monkeypatch.setattr("apprise.plugins.custom_json.NotifyJSON.body_maxlen", limit)
    empty_columns(duckdb, *(f"table_{number}" for number in range(9)))
    swept(duckdb, notify=inbox.url)
    (message,) = inbox.messages
    assert message["title"] == "pipelie-sql: 27 new"
    assert len(message["message"].encode()) <= limit + 2
    assert limit == 160 or " more, in warehouse.main.table_" in message["message"]


def test_a_page_is_resolved_under_its_own_key_once_all_its_findings_end(duckdb, inbox, monkeypatch):
    url = inbox.url.replace("json:", "http:")
    monkeypatch.setattr("apprise.plugins.pagerduty.PAGERDUTY_API_LOOKUP", {"us": url})

    def events():
        swept(duckdb, notify="pagerduty://integration@key")
        sent, inbox.messages = inbox.messages, []
        assert all(len(e.get("payload", {}).get("summary", "")) <= 1024 for e in sent)
        return [(event["event_action"], event["dedup_key"]) for event in sent]

    def repair(table):
        duckdb.execute(f"UPDATE {table} SET phone = 'p' || id, größe = 'g' || id, fax = 'f' || id")

    empty_columns(duckdb, "a", "b", "c")
    ((action, first),) = events()
    assert action == "trigger"
    repair("a"), repair("b")
    assert events() == []
    repair("c"), empty_columns(duckdb, "d")
    (trigger, second), resolve = events()
    assert (trigger, resolve) == ("trigger", ("resolve", first))
    assert second != first

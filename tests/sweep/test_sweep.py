import json
import uuid
from pathlib import Path

import duckdb as engine
import pytest

import pipelie_sql
from pipelie_sql import Finding, PipelieError, Report, Severity
from pipelie_sql.commands.sweep.request import Request, Target
from pipelie_sql.commands.sweep.runner import run_sweep
from pipelie_sql.commands.sweep.warehouse import Warehouse
from pipelie_sql.core.config import Config
from pipelie_sql.state.history import open_history
from pipelie_sql_dialects.names import TableName
from tests.sweep.shop import day, extent, rows, swept
from tests.tables import alarms, clean


def test_a_table_is_compared_with_its_history_on_every_warehouse(warehouse):
    name, columns = f"t_{uuid.uuid4().hex[:8]}", clean(120)
    del columns["sold_at"]
    warehouse.table(columns, name=name)
    first = swept(warehouse, name)[name]
    assert (alarms(first), extent(first)) == ({}, "all")

    warehouse.table({column: values[::-1] for column, values in columns.items()}, name=name)
    assert swept(warehouse, name, on=1)[name].details["checksum"] == first.details["checksum"]

    warehouse.table(columns | {"material": [None] * 60 + columns["material"][60:]}, name=name)
    changed = warehouse.verified(swept(warehouse, name, on=2)[name])
    assert alarms(changed) == {"drift/nulls_rose:material": 60}
    assert changed.details["checksum"] != first.details["checksum"]


def test_it_needs_no_settings_and_one_table_s_failure_costs_that_table(cli):
    with engine.connect("shop.duckdb") as database:
        database.execute(
            f"CREATE TABLE orders AS {rows(0, 3)}; CREATE TABLE gone AS SELECT 1 AS a;"
            "CREATE VIEW broken AS FROM gone; DROP TABLE gone"
        )
    run = cli("sweep", "--json", "--as-of", day(4))
    result = json.loads(run.out)
    assert (run.status, result["ok"]) == (2, False)
    assert {table["table"]: table["ok"] for table in result["tables"]} == {
        "shop.main.broken": False,
        "shop.main.orders": True,
    }
    run = cli("sweep", "shop.main.ord*", "--as-of", day(4))
    assert run.status == 0
    assert "1 table: 1 unchanged." in run.out

    Path("shop.duckdb").unlink()
    run = cli("sweep", "--as-of", day(4))
    assert (run.status, run.out.count("sweep/table_vanished")) == (1, 2)


@pytest.mark.parametrize(
    ("settings", "arguments", "said"),
    [
        ("", ["ordres"], "No table or view matches ordres. Did you mean orders?"),
        ("", ["orders", "sales.*"], "No table or view matches sales.*"),
        ("", ["data/*.parquet"], "No Parquet, CSV or JSON file matches"),
        ('[tables.orders]\nonwer = "a"', [], "onwer. Did you mean owner?"),
        ("[sweep]\njob = 2", [], "sweep.job. Did you mean jobs?"),
        ("", ["--budget-bytes", "lots"], "--budget-bytes lots: write a size"),
        ("", ["--notify", "nothing://s3cret"], "cannot read --notify number 1 (nothing://)"),
        ("", ["--schedule", "daily"], "five cron fields"),
        ("", ["--schedule", "0 6 * * *", "--accept"], "--accept is for one sweep"),
        ("", ["--state", "mysql://me:s3cret@host/db"], "--state takes"),
    ],
)
def test_wrong_usage_is_named(cli, duckdb, settings, arguments, said):
    duckdb.execute("CREATE TABLE orders AS SELECT 1 AS a")
    Path("pipelie.toml").write_text(settings)
    run = cli("sweep", "--url", duckdb.url, *arguments)
    assert (run.status, run.out) == (2, "")
    assert said in run.err
    assert "s3cret" not in run.err


def test_a_bad_run_is_not_the_norm_until_it_is_accepted(duckdb):
    def sweep_with(on, amount, **options):
        select = rows(on, per_day=210, amount=f"{amount} * (5 + i * 7919 % 97 / 9.7)")
        duckdb.execute(f"CREATE OR REPLACE TABLE t AS SELECT id, amount FROM ({select})")
        return set(alarms(swept(duckdb, on=on, **options)["t"]))

    assert sweep_with(0, 1) == set()
    for on in (1, 2, 40):
        assert sweep_with(on, 100) == {"drift/scale_shift:amount"}
    assert sweep_with(41, 100, accept=True) == sweep_with(42, 100) == set()
    assert sweep_with(43, 1) == {"drift/scale_shift:amount"}


def test_a_young_table_may_double(duckdb):
    duckdb.execute(f"CREATE TABLE t AS {rows(0, 1)}")
    swept(duckdb, on=2)
    duckdb.execute(f"INSERT INTO t {rows(2, 5)}")
    assert alarms(swept(duckdb, on=6)["t"]) == {}


def test_accepting_one_loss_does_not_hide_the_next(duckdb):
    duckdb.execute(f"CREATE TABLE t AS {rows(0, 29)} UNION ALL {rows(32, 35)}")
    assert set(alarms(swept(duckdb, on=36)["t"])) == {"volume/gap:created_at"}
    swept(duckdb, on=36, accept=True)
    assert alarms(swept(duckdb, on=36)["t"]) == {}
    duckdb.execute(f"INSERT INTO t {rows(36, 39)} UNION ALL {rows(42, 44)}")
    (gap,) = swept(duckdb, on=45)["t"].findings
    assert (gap.code, gap.since) == ("volume/gap", str(day(40)))


def test_settings_give_keys_contracts_and_joins(duckdb):
    duckdb.execute(
        "CREATE TABLE people AS SELECT i AS id FROM range(1, 1001) AS t(i); "
        "CREATE TABLE visits AS SELECT id, id AS person_id FROM people; "
        "CREATE TABLE scratch AS SELECT NULL AS a"
    )
    Path("visits.yml").write_text(pipelie_sql.contract_draft("visits", duckdb.url))
    Path("pipelie.toml").write_text(
        '[tables.visits]\nkey = "person_id"\ncontract = "visits.yml"\nowner = "ana"\n'
        'joins = [{to = "people", on = "person_id=id", min_match = 0.5}]\n'
        "[tables.scratch]\nskip = true\n[tables.vists]\nskip = true"
    )
    result = pipelie_sql.sweep(url=duckdb.url)
    assert [report.table for report in result.tables if report.ok] == [
        "warehouse.main.people",
        "warehouse.main.visits",
    ]
    assert result.notes == ['[tables."vists"] in pipelie.toml matches no table.']

    duckdb.execute("DELETE FROM people WHERE id % 5 = 0")
    for _ in range(2):
        (visits,) = pipelie_sql.sweep("visits", duckdb.url).tables
        assert alarms(duckdb.verified(visits)) == {"join/match_rate_fell:person_id": 200}
    assert visits.cost.statements == 0

    duckdb.execute("ALTER TABLE visits ADD extra INT DEFAULT 1; UPDATE visits SET person_id = 1")
    (visits,) = pipelie_sql.sweep("visits", duckdb.url).tables
    assert {"contract/unknown:extra", "duplicate_rows/key_not_unique:person_id"} <= {
        *alarms(visits)
    }


def test_a_vanished_table_is_a_finding_until_it_is_back_or_accepted(duckdb):
    create = "CREATE TABLE {} AS SELECT 1 AS a".format
    duckdb.execute(f"{create('kept')}; {create('lost')}; {create('back')}")
    swept(duckdb)
    duckdb.execute("DROP TABLE lost; DROP TABLE back")
    assert set(swept(duckdb, "kept")) == {"kept"}
    for _ in range(2):
        assert alarms(swept(duckdb)["lost"]) == {"sweep/table_vanished:*": None}
    duckdb.execute(create("back"))
    assert swept(duckdb)["back"].ok
    swept(duckdb, "lost", accept=True)
    assert set(swept(duckdb)) == {"kept", "back"}
    assert not Path("pipelie-sql-baseline.json").exists()


def test_a_history_in_the_warehouse_is_not_swept(postgres):
    postgres.execute("CREATE SCHEMA team; CREATE TABLE team.t AS SELECT 1 AS a")
    try:
        state = f"{postgres.url}?options=-csearch_path%3Dteam"
        extents = [
            {name: extent(r) for name, r in swept(postgres, "team.*", state=state).items()}
            for _ in range(2)
        ]
        assert extents == [{"t": "all"}, {"t": "unchanged"}]
    finally:
        postgres.execute("DROP SCHEMA team CASCADE")


def test_a_caller_gives_tables_sources_and_reports_of_its_own(duckdb):
    duckdb.execute("CREATE TABLE mart AS SELECT i, NULL::TEXT AS mail FROM range(50) AS t(i)")
    stage, mart = (TableName("warehouse", "main", name) for name in ("stage", "mart"))
    found = Finding("degenerate/all_null", Severity.CRITICAL, "email", "Empty.", "Fill it.")
    targets = [
        Target(stage, report=Report(str(stage), checks_run=["degenerate"], findings=[found])),
        Target(mart, sources={str(stage): {"mail": ["email"]}}),
    ]
    request = Request.parse(Config(), {"pipeline_version": "abc"}, "dbt")
    with open_history() as history, Warehouse(duckdb.url) as warehouse:
        assert run_sweep(history, [(warehouse, targets)], request).exit_status() == 1
    (traced,) = pipelie_sql.trace("mart").to_dict()["findings"]
    assert (traced["origin"]["table"], traced["origin"]["pipeline_version"]) == (str(stage), "abc")
    with pytest.raises(PipelieError, match=r"no run of marts\. Did you mean"):
        pipelie_sql.trace("marts")

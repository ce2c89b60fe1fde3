"""Builds that died, and models that failed or were skipped."""

import json
import os
from pathlib import Path

import pytest

from devtools.dbt import run_dbt, write_profile, write_project
from pipelie_sql.state.history import open_history, queries
from tests.dbt.test_command import built, write_run
from tests.tables import ROWS, clean

FAILED = "Encountered an error:\nCompilation Error\n  password: hunter2"


def logged(invocation, typed, *lines, as_json=False, file="dbt.log", target_path=None):
    """Adds to the log as dbt does. With nothing `typed`, it is at level info."""
    arguments = {"invocation_command": typed, "target_path": str(target_path)}
    said = ["Running with dbt", *[f"running dbt with arguments {arguments}"] * bool(typed), *lines]
    text = [f"{'=' * 30} 10:00:00.1 | {invocation} {'=' * 30}"]
    text += [f"10:00:00.1 [debug] [MainThread]: {line}" for line in said]
    if as_json:
        info = {"invocation_id": invocation, "thread": "MainThread"}
        text = [json.dumps({"data": {}, "info": info | {"msg": line}}) for line in said]
    Path("logs").mkdir(exist_ok=True)
    with Path("logs", file).open("a") as log:
        print(*text, sep="\n", file=log)


@pytest.fixture
def passed(duckdb):
    write_profile(Path(), duckdb.url, "main")
    write_run([built(duckdb, "orders", clean())])


@pytest.mark.parametrize("as_json", [False, True])
@pytest.mark.parametrize(
    ("later", "cause"),
    [
        (["dbt build", FAILED], "ended with a Compilation Error"),
        (["dbt -q run -s ls"], "killed"),
        (["dbt worker", FAILED, "Command `cli seed` failed at 10"], "`dbt seed` wrote no results"),
        ([None, FAILED], "Compilation Error"),
        (["dbt ls -s build"], None),
        (["dbt parse", FAILED], None),
        ([None], None),
    ],
)
def test_results_are_stale_only_after_a_later_build(passed, cli, inbox, later, cause, as_json):
    logged("earlier", "dbt build", FAILED, file="dbt.log.2")
    logged("run", "dbt build", file="dbt.log.1")
    logged("later", *later, as_json=as_json)
    logged("elsewhere", "dbt build", target_path="other")
    logged("last", "dbt debug")
    run, alerts = cli("dbt", "--notify", inbox.url), inbox.take()
    assert (run.status, len(alerts)) == ((2, 1) if cause else (0, 0))
    for text in (" ".join(run.err.split()), *alerts):
        assert (cause or "") in text
        assert "hunter2" not in text


def test_without_the_runs_own_log_the_times_decide(passed, cli):
    def written(name, **metadata):
        content = json.loads((file := Path("target", name)).read_text())
        content["metadata"] |= metadata
        file.write_text(json.dumps(content))

    written("run_results.json", generated_at="2020-01-01T10:00:00Z")
    logged("other", "dbt build", FAILED)
    assert "wrote no results" in cli("dbt").err
    os.utime("logs/dbt.log", (0, 0))
    assert cli("dbt").status == 0
    written("manifest.json", generated_at="2020-01-01T11:00:00Z", invocation_id="later")
    assert "no log says" in " ".join(cli("dbt").err.split())
    logged("later", "dbt ls")
    assert cli("dbt").status == 0


def test_a_failed_model_is_alerted_once_with_those_it_skipped_until_it_builds(duckdb, cli, inbox):
    write_profile(Path(), duckdb.url, "main")
    orders = built(duckdb, "orders", clean() | {"fax": [None] * ROWS})
    revenue = built(duckdb, "revenue", clean()) | {"depends_on": {"nodes": [orders["unique_id"]]}}

    def alert(*statuses):
        write_run([orders, revenue])
        results = json.loads((file := Path("target/run_results.json")).read_text())
        for result, status in zip(results["results"], statuses, strict=True):
            result |= {"status": status, "message": "Could not convert 'ann@example.org'"}
        file.write_text(json.dumps(results))
        cli("dbt", "--notify", inbox.url)
        (message,) = inbox.take() or [""]
        return message

    assert "all_null:fax" in alert("success", "success")
    message = alert("error", "skipped")
    assert message.startswith("pipelie-sql: 1 new\n")
    assert "dbt failed to build it" in message
    assert "Also downstream" in message
    assert alert("error", "skipped") == ""
    assert alert("success", "error").startswith("pipelie-sql: 1 new, 1 resolved\n")
    message = alert("success", "success")
    assert message.startswith("pipelie-sql: 2 resolved\n")
    assert "fax" not in message
    with open_history(None) as history, history.reading() as db:
        stored = str([queries.documents_of(db, run_id) for run_id in range(1, 11)])
    assert ("failed to build" in stored, "ann@" in stored) == (True, False)


def test_only_a_model_that_was_once_built_can_vanish(duckdb, cli):
    write_profile(Path(), duckdb.url, "main")
    kept, once, never = (built(duckdb, name, clean()) for name in ("kept", "once", "never"))
    write_run([kept, once])
    assert cli("dbt").status == 0
    for model in (once, never):
        duckdb.execute(f"DROP TABLE {model['relation_name']}")
    write_run([once, never])
    results = json.loads((file := Path("target/run_results.json")).read_text())
    for result in results["results"]:
        result["status"] = "error"
    file.write_text(json.dumps(results))
    assert cli("dbt").status == 2
    for _ in range(2):
        tables = json.loads(cli("sweep", "--url", duckdb.url, "--json").out)["tables"]
        ((table, code),) = [(t["table"], f["code"]) for t in tables for f in t["findings"]]
        assert (len(tables), code) == (2, "sweep/table_vanished")
        assert table.split(".")[-1] in once["relation_name"]


def test_under_dbt_a_failed_model_and_a_dead_build_are_both_alerted(duckdb, tmp_path, cli, inbox):
    files = {
        "models/orders.sql": "select n id {{ ', nope' if var('bad', false) }} from range(9) t(n)",
        "models/revenue.sql": "select id from {{ ref('orders') }}",
    }
    write_project(tmp_path, files)
    write_profile(tmp_path, duckdb.url, "main")
    run_dbt(tmp_path, "build", "--vars", "{bad: true}")
    results = Path("target/run_results.json").read_bytes()

    def alert_after(*command):
        run_dbt(tmp_path, *command)
        Path("target/run_results.json").write_bytes(results)  # which run_dbt removes
        assert cli("dbt", "--notify", inbox.url).status == 2
        (message,) = inbox.take()
        return message

    assert "Also downstream: warehouse.main.revenue" in alert_after("ls")
    Path("models/revenue.sql").write_text("select * from {{ ref('gone') }}")
    assert "`dbt build` wrote no results" in alert_after("build")

"""`pipelie-sql dbt` on artifacts written by hand."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

import pipelie_sql
from devtools.dbt import write_profile
from pipelie_sql.commands.dbt.artifacts import load_run
from pipelie_sql.commands.dbt.profiles import target_and_url
from pipelie_sql.engine.tables import open_table
from tests.dbt.macros import generic_test, node, run_hook
from tests.tables import ROWS, alarms, clean

SECRET = "p@ss/{{word"


def write_run(nodes, adapter="duckdb", outcome=None, **arguments):
    """A project in the current folder, in which dbt has just built these nodes."""
    Path("target").mkdir(exist_ok=True)
    Path("dbt_project.yml").write_text("name: shop\nprofile: shop\n")
    by_id = {n.get("unique_id", f"test.{at}"): n for at, n in enumerate(nodes)}
    manifest = {"metadata": {"adapter_type": adapter}, "nodes": by_id, "sources": {}}
    results = {
        "metadata": {"invocation_id": "run"},
        "args": {"which": "build", **arguments},
        "results": [{"unique_id": id_, "status": "success", **(outcome or {})} for id_ in by_id],
    }
    Path("target/manifest.json").write_text(json.dumps(manifest))
    Path("target/run_results.json").write_text(json.dumps(results))


def log_summary(summary, mask="no secret"):
    payload = json.dumps(summary)
    line = f"pipelie-sql summary {hashlib.md5(payload.encode()).hexdigest()} {payload}"
    Path("logs").mkdir(exist_ok=True)
    Path("logs/dbt.log.1").write_text(f"10:00:00 [debug] {line.replace(mask, '*****')}\n")


def built(warehouse, name, values, **settings):
    with open_table(warehouse.table(values), warehouse.url) as (_, table):
        return node(name, **settings) | {"relation_name": table.dialect.render(table.relation)}


def test_keys_and_joins_come_from_tests(warehouse):
    customers = built(warehouse, "customers", {"id": [*range(40), 7], "n": range(41)})
    columns = {"ref": [None, None, *range(58)], "buyer": range(60)}
    orders = built(warehouse, "orders", columns) | {
        "depends_on": {"nodes": [customers["unique_id"]]}
    }
    link = generic_test("relationships", column_name="buyer", field="id")
    link["depends_on"] = {"nodes": [customers["unique_id"], orders["unique_id"]]}
    key = generic_test("unique", column_name="id") | {"attached_node": customers["unique_id"]}
    nullable = generic_test("unique", column_name="ref")
    write_run([customers, orders, link, key, nullable], warehouse.engine)
    of_customers, of_orders = pipelie_sql.dbt(url=warehouse.url).tables
    assert alarms(of_customers)["duplicate_rows/key_not_unique:id"] == 1
    assert alarms(of_orders)["join/match_rate:buyer"] == 20
    assert not any("duplicate_rows" in name for name in alarms(of_orders))
    assert of_orders.details["sources"] == [of_customers.table]


def test_accepted_findings_follow_the_model_to_another_table_until_they_are_gone(duckdb, cli):
    write_profile(Path(), duckdb.url, "main")
    spoilt = clean() | {"fax": [None] * ROWS}
    write_run([built(duckdb, "orders", spoilt)])
    assert cli("dbt").status == 1
    assert not Path("macros").exists()
    assert cli("dbt", "--accept").status == 0
    assert "degenerate/all_null:fax" in Path("macros/pipelie_accepted.sql").read_text()
    write_run([built(duckdb, "orders", spoilt)])
    assert cli("dbt", "--strict").status == 0
    write_run([built(duckdb, "orders", clean())])
    assert "no longer found: degenerate/all_null:fax" in cli("dbt").out


def test_two_targets_do_not_share_a_history(duckdb, cli):
    output = {"type": "duckdb", "path": str(duckdb.path)}
    Path("profiles.yml").write_text(json.dumps({"shop": {"outputs": {"a": output, "b": output}}}))
    write_run([built(duckdb, "orders", clean())], target="a")
    assert cli("dbt").status == 0
    assert "Give the dbt target b a --state of its own" in cli("dbt", "--target", "b").err
    assert cli("dbt", "--target", "b", "--state", "sqlite:///b.sqlite").status == 0


def test_two_targets_in_two_warehouses_share_one(duckdb, cli):
    write_run([built(duckdb, "orders", clean())], target="a")
    Path("prod").mkdir()
    paths = {"a": duckdb.path, "b": shutil.copy(duckdb.path, "prod")}
    outputs = {name: {"type": "duckdb", "path": str(path)} for name, path in paths.items()}
    Path("profiles.yml").write_text(json.dumps({"shop": {"outputs": outputs}}))
    assert [cli("dbt", "--target", name).status for name in "abab"] == [0] * 4


def test_a_stopped_model_is_reported_only_from_an_intact_summary_of_this_run(duckdb, cli):
    write_profile(Path(), duckdb.url, "main")
    table = duckdb.table({"id": range(100), "fax": [None] * 100})
    summary = vars(run_hook(duckdb, table))
    query = "-- every order\nselect 1 as id,\n  null as fax /* gone */, 'a  b' as note;\n"
    model = node() | {
        "relation_name": summary["relation"],
        "language": "sql",
        "compiled_code": query,
    }
    write_run([model], outcome={"status": "error", "message": summary["error"]})

    def logged(mask="no secret", **changes):
        log_summary(summary | changes, mask)
        return cli("dbt", "--json")

    (finding,) = json.loads(logged().out)["tables"][0]["findings"]
    assert (finding["fingerprint"], finding["evidence"]["rows"]) == ("degenerate/all_null:fax", 100)
    assert "\n" not in finding["sql"]
    assert duckdb.execute(finding["sql"]) == [(1, None, "a  b")]
    for run in (logged(mask="100"), logged(invocation_id="earlier")):
        assert run.status == 2
        assert "no intact summary" in run.out
    assert "macros are version 0123456789" in logged(version="0123456789").err


def test_wrong_usage_names_the_next_step(cli):
    assert "Give --project-dir" in cli("dbt").err
    Path("dbt_project.yml").write_text("name: shop")
    assert "Run `dbt build` first" in cli("dbt").err
    write_run([node()], which="generate")
    assert "last command was `generate`" in cli("dbt").err
    write_run([node()])
    assert "Did you mean orders?" in cli("dbt", "--select", "order").err
    assert "Give --profiles-dir or --url" in cli("dbt", "--profiles-dir", "nowhere").err
    Path("profiles.yml").write_text(f"shop:\n  password: {SECRET}: x\n")
    complaint = cli("dbt").err
    assert "not valid YAML at line 2" in complaint
    assert SECRET not in complaint
    Path("target/manifest.json").write_text("{")
    assert "Run dbt again" in cli("dbt").err
    write_run([node()], outcome={"status": None})
    assert "got `null` - at `$.results[0].status`" in cli("dbt").err
    write_run([node(meta={"limit": float("nan")})])
    assert load_run(None, None).selected([]) == ["model.shop.orders"]


def url_of(output):
    write_run([], output["type"], vars={"zone": "eu"}, profiles_dir="/gone")
    outputs = {"eu": output, "other": {"type": "{{ env_var('NEVER_SET') }}"}}
    profile = {"target": "{{ var('zone') }}", "outputs": outputs}
    Path("profiles.yml").write_text(json.dumps({"shop": profile}))
    return target_and_url(load_run(None, None), None, None)[1]


def test_profiles_become_urls(monkeypatch):
    monkeypatch.setenv("PORT", "6543")
    login = {"user": "ann", "pass": SECRET, "database": "shop", "role": "read"}
    postgres = {"type": "postgres", "host": "db", "port": "{{ env_var('PORT') | as_number }}"}
    signed_in = "ann:p%40ss%2F%7B%7Bword"
    assert (
        url_of(postgres | login)
        == f"postgresql://{signed_in}@db:6543/shop?options=-c%20role%3Dread"
    )
    assert url_of({"type": "snowflake", "account": "acme", "private_key_path": "k"} | login) == (
        f"snowflake://{signed_in}@acme/shop?role=read&private_key_file=k"
    )
    bigquery = {"type": "bigquery", "method": "service-account", "project": "p", "keyfile": "k"}
    assert url_of(bigquery) == "bigquery://p?credentials_path=k"


@pytest.mark.parametrize(
    ("output", "complaint"),
    [
        ({"type": "bigquery", "method": "oauth-secrets"}, "the sign-in method oauth-secrets"),
        ({"type": "postgres", "host": "{{ env_var('NEVER_SET') }}"}, "variable NEVER_SET"),
        ({"type": "duckdb", "path": ":memory:"}, "built in memory"),
        ({"type": "redshift"}, "is of type redshift"),
    ],
)
def test_a_profile_that_cannot_be_used_is_refused_by_name(output, complaint):
    with pytest.raises(pipelie_sql.PipelieError, match=complaint):
        url_of(output)

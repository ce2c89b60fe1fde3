"""A failing hook leaves a table as protected as a passing one would."""

import re
from datetime import date

import pytest

from devtools.dbt import HOOK, run_dbt, write_profile, write_project
from tests.dbt.macros import node, run_hook

SPOILT = {"id": [1, 2, 3], "fax": [None] * 3}
WRAPPED = "{% do checks() %}"


def hooked(*inside, outside=(), **config):
    hooks = [{"sql": sql, "transaction": False} for sql in outside]
    hooks += [{"sql": sql, "transaction": True} for sql in inside]
    return node(**config, **{"post-hook": hooks})


@pytest.mark.engines("bigquery", "snowflake")
def test_without_transactions_all_that_follows_the_hook_is_done_first(warehouse):
    table = warehouse.table(SPOILT)
    is_bigquery = warehouse.engine == "bigquery"
    tagged = ["tag table"] * is_bigquery
    hooks = ("before", HOOK, "mask {{ this }}")
    run = run_hook(warehouse, table, hooked(*hooks, outside=["never"]))
    assert "This data is live" in run.error
    assert run.steps == ["before", "mask this", *tagged, "grant", "read"]
    for alone in (
        hooked(HOOK, grants={"select": []}),
        node(columns={"fax": {"policy_tags": ["a"]}}),
    ):
        assert run_hook(warehouse, table, alone).steps == [*tagged, "grant", "read"]
    assert run_hook(warehouse, table, node(meta={"pipelie_mode": "warn"})).steps == ["read"]

    hooks = hooks[1:]
    view = hooked(*hooks, materialized="view", meta={"pipelie_views": True, "pipelie_max_bytes": 0})
    steps = run_hook(warehouse, table, view).steps
    assert steps == ["mask this", *["tag view"] * is_bigquery, "read"]

    staging = f"{table}__dbt_tmp101500123456"
    for name in (staging, f"{table}__dbt_tmp_of_mine"):
        warehouse.table(SPOILT, name=name)
    dropped = ["read", f"drop {staging}"] * is_bigquery
    run = run_hook(warehouse, table, hooked(*hooks, materialized="incremental"))
    assert run.steps == ["mask this", *tagged, "revoke", *dropped, "read"]
    snapshot = hooked(*hooks, outside=["last"], materialized="snapshot")
    run = run_hook(warehouse, table, snapshot | {"resource_type": "snapshot"})
    assert run.steps == ["mask this", "last", "read"]


@pytest.mark.parametrize("mode", ["fail", "warn"])
@pytest.mark.parametrize(
    ("hooks", "others"),
    [
        ([HOOK, "a", "b"], ["a", "b"]),
        (["a", HOOK, "b", HOOK], ["a", "b"]),
        (["a", "b", HOOK], ["a", "b"]),
        ([f"b{HOOK}; c"], ["b; c"]),
        (["{{ 'a' }}", WRAPPED, "b"], ["a", "b"]),
        ([f"{{% if false %}}{HOOK}{{% endif %}}", "a", HOOK, "b"], ["a", "b"]),
    ],
)
def test_each_hook_runs_once_and_before_any_query(duckdb, hooks, others, mode):
    table, meta = duckdb.table(SPOILT), {"pipelie_mode": mode}
    run = run_hook(duckdb, table, hooked(*hooks, outside=["last"], materialized="own", meta=meta))
    assert run.steps == [*others, "tag table", "grant", "begin", "commit", "last", "begin", "read"]
    run = run_hook(duckdb, table, hooked("first", outside=hooks, meta=meta))
    assert (run.steps, run.rolled_back) == (["first", *others, "read"], False)
    run = run_hook(duckdb, table, hooked(*hooks, outside=["last"], meta=meta))
    assert (run.rolled_back, run.steps.count("last")) == (mode == "fail", mode == "warn")


def test_a_model_with_nothing_to_protect_or_to_audit_costs_nothing_more(duckdb):
    table = duckdb.table({"id": [1, 2, 3]})
    assert run_hook(duckdb, table, node(materialized="own")).steps == ["read"]
    off = hooked(HOOK, "mask", materialized="own", meta={"pipelie_mode": "off"})
    assert run_hook(duckdb, table, off).steps == ["mask"]


@pytest.mark.parametrize(
    ("meta", "context", "fails"),
    [
        ({"pipelie_mod": "warn"}, {}, True),
        ({}, {"env": {"PIPELIE_MODE": "soft"}}, True),
        ({}, {"adapter": "redshift", "warn_error": True}, True),
        ({}, {"warn_error": True}, True),
        ({}, {"warn_error_options": {"error": "all"}}, True),
        ({}, {"warn_error_options": {"include": ["JinjaLogWarning"]}}, True),
        ({}, {"warn_error_options": {"error": "all", "warn": ["JinjaLogWarning"]}}, False),
        ({"pipelie_ignore": "degenerate"}, {"warn_error": True}, False),
        ({}, {}, False),
    ],
)
def test_wrong_settings_and_fatal_warnings_are_failures_too(duckdb, meta, context, fails):
    model = hooked(outside=[HOOK, "mask"], meta={"pipelie_mode": "warn"} | meta)
    run = run_hook(duckdb, duckdb.table(SPOILT), model, **context)
    assert (bool(run.error), run.steps[0]) == (fails, "mask")


@pytest.mark.engines("duckdb", "postgres")
def test_under_dbt_later_hooks_run_wherever_the_data_stays(warehouse, tmp_path):
    schema = warehouse.table(SPOILT) + "_s"
    mark = "insert into {{ this }} (id) values (%d)"
    hooks = [mark % 10, HOOK, mark % 20]
    after = [{"sql": sql, "transaction": False} for sql in hooks]
    wrapped = [after[0], {"sql": "{{ checks() }}", "transaction": False}, after[2]]
    both = [*hooks, {"sql": mark % 30, "transaction": False}]
    configs = {
        "undone": {"post_hook": both},
        "late": {"post_hook": after},
        "wrapped": {"post_hook": wrapped},
        "strict": {"post_hook": after, "meta": {"pipelie_mode": "warn"}},
        "custom": {"post_hook": both, "materialized": "plain"},
    }
    if warehouse.engine == "postgres":
        for name in ("custom", "late"):
            configs[name] |= {
                "grants": {"select": ["pg_monitor"]},
                "persist_docs": {"relation": True},
            }
    if warehouse.engine == "duckdb":  # built with disable_transactions
        configs["bare"] = {"post_hook": both}
    configs["batched"] = {
        "post_hook": both,
        "materialized": "incremental",
        "incremental_strategy": "microbatch",
        "event_time": "day",
        "batch_size": "year",
        "begin": str(date.today()),
        "lookback": 0,
        **({"unique_key": "id"} if warehouse.engine == "postgres" else {}),
    }
    fates = {"found": {}, "typo": {"pipelie_where": "nope > 0"}, "passed": {"pipelie_ignore": "*"}}
    models = {
        f"{name}_{fate}": {"materialized": "table", **config, "meta": config.get("meta", {}) | meta}
        for name, config in configs.items()
        for fate, meta in fates.items()
    }
    described = [{"name": n, "description": "tagged", "config": c} for n, c in models.items()]
    query = "select 1 as id, null::int as fax, current_date as day"
    files = {f"models/{name}.sql": query for name in models}
    files |= {
        "models/schema.yml": {"models": described},
        "models/next.sql": "select id from {{ ref('late_found') }}",
        "macros/own.sql": "{% macro checks() %}{{ pipelie_sql.audit() }}{% endmacro %}"
        "{% materialization plain, default %}"
        "{% call statement('main') %}create table {{ this }} as {{ sql }}{% endcall %}"
        "{% do adapter.commit() %}{% do run_hooks(post_hooks) %}{% do adapter.commit() %}"
        "{% do run_hooks(post_hooks, false) %}"
        "{% do return({'relations': [this]}) %}{% endmaterialization %}",
    }
    write_project(tmp_path, files)
    write_profile(tmp_path, warehouse.url, schema)
    bare = [name for name in models if name.startswith("bare")]
    strict = ["--warn-error-options", "{error: [JinjaLogWarning]}"]
    build = run_dbt(tmp_path, "run", *strict, "--exclude", "bare_*")
    if bare:
        write_profile(tmp_path, warehouse.url, schema, disable_transactions=True)
        build.results.update(run_dbt(tmp_path, "run", "--select", *bare).results)

    assert build.results["next"]["status"] == "skipped", build.output
    listed = f"SELECT table_name FROM information_schema.tables WHERE table_schema = '{schema}'"
    for model in models:
        (name, fate), result = model.split("_"), build.results[model]
        assert (result["status"] == "success") == (fate == "passed"), build.output
        if name != "batched":  # whose error is not in its result
            said = {"found": f"pipelie-sql stopped {model}", "typo": "nope", "passed": ""}[fate]
            assert said in result["message"], build.output
        if name == "undone" and fate != "passed":
            assert (model,) not in warehouse.execute(listed)
            continue
        ids = [row[0] for row in warehouse.execute(f"SELECT id FROM {schema}.{model} ORDER BY id")]
        assert ids == [1, 10, 20] + [30] * (configs[name]["post_hook"] is both), model
        if "grants" in configs[name]:
            table = f"'{schema}.{model}'::regclass"
            seen = (
                f"SELECT obj_description({table}), relacl::text FROM pg_class WHERE oid = {table}"
            )
            ((comment, grants),) = warehouse.execute(seen)
            assert (comment, "pg_monitor=r" in grants) == ("tagged", True)


def test_the_log_line_and_the_message_quote_no_row(duckdb):
    spelt = {"email": "ann%d@example.org", "password": "hunter%d", "born": "1961-07-1%d"}
    columns = {name: [form % (n % 7) for n in range(90)] for name, form in spelt.items()}
    columns = {
        name: [*values, *["N/A"] * 5, *["23/08/1954"] * 5] for name, values in columns.items()
    }
    columns["risk_score"] = [1_700_000_123 + n % 7 for n in range(100)]
    run = run_hook(duckdb, duckdb.table(columns))
    assert {finding["column"] for finding in run.findings} == {None, *columns}
    said = str(vars(run) | {"sent": None})
    assert not [x for x in ("example.org", "hunter", "1961-", "/1954", "1700000") if x in said]


def test_no_label_is_fetched_from_the_warehouse(warehouse):
    """Nothing in the shape of these says that they are private."""
    labels = {"surname": ["Okafor", "Lindqvist", "Al"], "password": ["sunshine", "dragon", "asia"]}
    columns = {name: [*values * 30, *["N/A"] * 10] for name, values in labels.items()}
    run = run_hook(warehouse, warehouse.table(columns))
    found = {finding["fingerprint"]: finding["evidence"] for finding in run.findings}
    assert [found[f"placeholders/text:{name}"]["values"] for name in labels] == [["N/A"]] * 2
    assert "N/A" in str(run.fetched)
    seen = set(re.findall(r"\w+", str(vars(run) | {"sent": None}).lower()))
    assert not seen & {label.lower() for values in labels.values() for label in values}

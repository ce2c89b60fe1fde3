"""A failing hook leaves a table as protected as a passing one would."""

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
    assert run.steps == ["mask this", *tagged, "grant"]

    view = hooked(*hooks, materialized="view", meta={"pipelie_views": True, "pipelie_max_bytes": 0})
    assert run_hook(warehouse, table, view).steps == ["mask this", *["tag view"] * is_bigquery]

    staging = f"{table}__dbt_tmp101500123456"
    for name in (staging, f"{table}__dbt_tmp_of_mine"):
        warehouse.table(SPOILT, name=name)
    dropped = [f"drop {staging}"] * is_bigquery
    run = run_hook(warehouse, table, hooked(*hooks, materialized="incremental"))
    assert run.steps == ["mask this", *tagged, "revoke", *dropped]
    snapshot = hooked(*hooks, outside=["last"], materialized="snapshot")
    run = run_hook(warehouse, table, snapshot | {"resource_type": "snapshot"})
    assert run.steps == ["mask this", *dropped, "last"]


@pytest.mark.parametrize(
    ("hooks", "left"),
    [
        ([HOOK, "a", "b"], ["a", "b"]),
        (["a", HOOK, "b", HOOK], ["b"]),
        (["a", "b", HOOK], []),
        (["a", f"b{HOOK}; c", "d"], ["b; c", "d"]),
        (["{{ 'a' }}", WRAPPED, "b"], ["b"]),
        ([f"{{% if false %}}{HOOK}{{% endif %}}", "a", HOOK, "b"], ["b"]),
    ],
)
def test_each_hook_runs_once_whatever_their_order(duckdb, hooks, left):
    table = duckdb.table(SPOILT)
    run = run_hook(duckdb, table, hooked(*hooks, outside=["last"], materialized="custom"))
    assert run.steps == [*left, "tag table", "grant", "commit", "last"]
    run = run_hook(duckdb, table, hooked("first", outside=hooks))
    assert (run.steps, run.rolled_back) == (left, False)
    run = run_hook(duckdb, table, hooked(*hooks, outside=["last"]))
    assert (run.steps, run.rolled_back) == ([], True)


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
    assert (bool(run.error), run.steps) == (fails, ["mask"] * fails)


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
        "custom": {"post_hook": both, "materialized": "plain", "persist_docs": {"relation": True}},
    }
    if warehouse.engine == "postgres":
        configs["custom"]["grants"] = {"select": ["pg_monitor"]}
    described = [
        {"name": name, "description": "tagged", "config": {"materialized": "table"} | config}
        for name, config in configs.items()
    ]
    files = {f"models/{name}.sql": "select 1 as id, null::int as fax" for name in configs}
    files |= {
        "models/schema.yml": {"models": described},
        "models/next.sql": "select id from {{ ref('late') }}",
        "macros/own.sql": "{% macro checks() %}{{ pipelie_sql.audit() }}{% endmacro %}"
        "{% materialization plain, default %}"
        "{% call statement('main') %}create table {{ this }} as {{ sql }}{% endcall %}"
        "{% do adapter.commit() %}{% do run_hooks(post_hooks) %}"
        "{% do return({'relations': [this]}) %}{% endmaterialization %}",
    }
    write_project(tmp_path, files)
    write_profile(tmp_path, warehouse.url, schema)
    build = run_dbt(tmp_path, "run", "--warn-error-options", "{error: [JinjaLogWarning]}")

    assert build.results["next"]["status"] == "skipped", build.output
    for name in configs:
        assert f"pipelie-sql stopped {name}" in build.results[name]["message"], build.output
    for name in ("late", "wrapped", "strict", "custom"):
        ids = [row[0] for row in warehouse.execute(f"SELECT id FROM {schema}.{name} ORDER BY id")]
        assert ids == [1, 10, 20] + [30] * (name == "custom"), name
    listed = f"SELECT table_name FROM information_schema.tables WHERE table_schema = '{schema}'"
    assert ("undone",) not in warehouse.execute(listed)
    if warehouse.engine == "postgres":
        table = f"'{schema}.custom'::regclass"
        seen = f"SELECT obj_description({table}), relacl::text FROM pg_class WHERE oid = {table}"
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

"""The example project, with awkward models added, under real dbt.

dbt is slow to start, so each test is one story of a few builds.
"""

import json
import shutil
import uuid
from pathlib import Path

import pytest

from devtools.dbt import HOOK, run_dbt, write_profile, write_project
from pipelie_sql.commands.dbt.package import PACKAGE

EXAMPLE = Path(__file__).parents[2] / "examples" / "dbt"
NUMBERS = "from generate_series(1, 30) as numbers (n)"
SPOILT = "{{ 'null::int' if var('load_twice', false) else 'n' }}"
ODD_NAMES = ('"select"', '"a ""b"" c"', '"100%(ref)s"', '"it\'s"', '"größe 値"', "v", "c", '"n.o"')
ODD_TYPES = {
    "duckdb": (
        *("[n, n]", "{'a': n, 'b': {'c': 'x'}}", "map {n: n}", "'x'::enum('x', 'y')", "uuid()"),
        *("'\\xFF'::blob", "to_days(n)", "'[1]'::json", "n::hugeint", "'nan'::double", "n::bit"),
        *("0.5::decimal(38, 37)", "'infinity'::date", "'a' collate nocase", "union_value(k := n)"),
    ),
    "postgres": (
        *("array[n]", "point(n, n)", "'[1]'::json", "'<a/>'::xml", "n::money", "'x'::char(3)"),
        *("'\\xff'::bytea", "int4range(0, n)", "'nan'::float8", "1e400 * n", "'a'::tsvector"),
        *("'infinity'::date", "'a' collate \"C\"", "'::1'::inet", "'x'::name", "'1'::xid"),
    ),
}


def awkward(engine):
    named = ", ".join(f"'x' || n as {name}" for name in ODD_NAMES)
    typed = ", ".join(f"{value} as score_{at}" for at, value in enumerate(ODD_TYPES[engine]))
    wide = ", ".join(f"n + {at} as c{at}" if at % 4 else f"'x' || n as c{at}" for at in range(1000))
    return {
        "models/odd_names.sql": f"{{{{ config(alias='Odd Name') }}}} select {named} {NUMBERS}",
        "models/odd_types.sql": f"select {typed}, n {NUMBERS}",
        "models/wide.sql": f"select {wide} {NUMBERS}"
        f"{{% if var('load_twice', false) %}} union all select {wide} {NUMBERS}{{% endif %}}",
        "models/nothing.sql": f"select n {NUMBERS} where n < 0",
        "models/a_view.sql": "{{ config(materialized='view') }} select null::int as gone",
        "models/inline.sql": "{{ config(materialized='ephemeral') }} "
        "select * from {{ ref('orders') }}",
        "models/past_inline.sql": "select order_id, amount from {{ ref('inline') }}",
        "models/growing.sql": f"{{{{ config(materialized='incremental') }}}} select n {NUMBERS}",
        "models/emptied.sql": f"select n as id, {SPOILT} as level {NUMBERS}",
        "models/lenient.sql": "{{ config(meta={'pipelie_mode': 'warn'}) }} "
        f"select n as id, {SPOILT} as level {NUMBERS}",
        "models/legacy/old.sql": "select null::int as gone",
        "seeds/codes.csv": "code,unused\na,\nb,\n",
        "snapshots/history.sql": "{% snapshot history %}"
        "{{ config(unique_key='customer_id', strategy='check', check_cols='all') }}"
        "select customer_id, email from {{ ref('customers') }}{% endsnapshot %}",
    }


def example(folder, url, schema, files):
    shutil.copytree(EXAMPLE / "models", folder / "models")
    hooked = {"+post-hook": HOOK}
    off_here = {"+meta": {"pipelie_mode": "{{ 'off' if target.name == 'dev' else 'fail' }}"}}
    models = {**hooked, "+materialized": "table", "legacy": off_here}
    write_project(folder, files, models={"shop": models}, seeds=hooked, snapshots=hooked)
    write_profile(folder, url, schema, threads=2)


def with_status(build, status):
    return {name for name, result in build.results.items() if result["status"] == status}


def audited(cli, *arguments):
    run = cli("dbt", "--project-dir", "shop", "--json", *arguments)
    assert run.err == ""
    result = json.loads(run.out)
    by_name = {table["dbt"]["unique_id"].split(".")[2]: table for table in result["tables"]}
    return run.status, result, by_name


def found(table):
    return {finding["fingerprint"]: finding for finding in table["findings"]}


@pytest.mark.engines("duckdb", "postgres")
def test_good_models_pass_and_wrong_ones_stop_until_accepted(warehouse, tmp_path, cli):
    project, schema = tmp_path / "shop", f"s{uuid.uuid4().hex[:8]}"
    example(project, warehouse.url, schema, awkward(warehouse.engine))

    good = run_dbt(project, "build")
    assert good.status == 0, good.output
    assert "warning placeholders/text:city" in good.output
    assert "critical degenerate/all_null:unused" in good.output  # a seed only warns
    assert "because it is empty" in good.output
    assert "dbt_valid_to" not in good.output
    assert "all_null:gone" not in good.output

    chosen = ("customers", "orders", "revenue", "past_inline", "history", "a_view", "old")
    status, result, tables = audited(cli, *(f"--select={name}" for name in chosen))
    assert status == 1
    assert "degenerate/all_null:gone" in found(tables["a_view"])
    assert "degenerate/all_null:dbt_valid_to" not in found(tables["history"])
    assert found(tables["customers"])["placeholders/text:city"]["evidence"]["rows"] == 5
    assert tables["orders"]["ok"]
    assert tables["orders"]["joins"][0]["match_rate"] == 1
    assert tables["orders"]["dbt"]["hook"]["seconds"] > 0
    assert tables["past_inline"]["sources"] == [tables["orders"]["table"]]
    assert [model["unique_id"] for model in result["left_out"]] == ["model.shop.old"]
    trace = json.loads(cli("trace", tables["revenue"]["table"], "--json").out)
    origins = {finding["fingerprint"]: finding["origin"]["table"] for finding in trace["findings"]}
    assert origins["placeholders/text:city"] == tables["customers"]["table"]

    again = ["--vars", "{load_twice: true}", "--log-format-file", "json"]
    bad = run_dbt(project, "run", *again, "-s", "orders+", "growing", "emptied", "lenient", "wide")
    assert with_status(bad, "error") == {"orders", "growing", "emptied", "wide"}, bad.output
    assert with_status(bad, "skipped") == {"revenue", "past_inline"}
    message = bad.results["orders"]["message"]
    assert "critical duplicate_rows/exact:*" in message
    assert "Affects 40 of 240 rows" in message
    assert "The bad data is not live" in message
    shown = message.partition("Rows: ")[2].partition("The bad data")[0]
    assert len(warehouse.execute(shown)) == 40
    for table, rows in {"orders": 200, "growing": 30, "wide": 30}.items():
        assert warehouse.execute(f"SELECT COUNT(*) FROM {schema}.{table}") == [(rows,)]

    status, result, tables = audited(cli)
    copies = found(tables["orders"])["duplicate_rows/exact:*"]
    assert (status, tables["orders"]["rows"], copies["evidence"]["rows"]) == (1, 240, 40)
    assert len(warehouse.execute(copies["sql"])) == 40
    assert tables["revenue"]["not_checked"][0]["reason"] == "dbt skipped it"
    assert result["coverage"]["stopped_by_hook"] == 4

    audited(cli, "--accept", "--select", "orders", "--select", "emptied")
    baseline = json.loads((project / "pipelie-sql-baseline.json").read_text())["tables"]
    assert baseline["model.shop.emptied"] == {
        "degenerate/all_null:level": {"severity": "critical", "rows": 30, "share": 1.0}
    }
    accepted = run_dbt(project, "run", *again, "-s", "orders", "emptied", "growing")
    assert with_status(accepted, "error") == {"growing"}, accepted.output
    _, _, tables = audited(cli)
    assert "degenerate/all_null:level" not in found(tables["emptied"])


def test_the_example_installs_and_rehearsals_are_not_judged(tmp_path, cli):
    project = tmp_path / "examples" / "shop"
    shutil.copytree(EXAMPLE, project, ignore=shutil.ignore_patterns("target", "dbt_packages"))
    shutil.copytree(PACKAGE, tmp_path / "pipelie_sql" / "dbt_package")
    assert run_dbt(project, "deps").status == 0
    for rehearsal in (["--empty"], ["--sample", "1 day"]):
        build = run_dbt(project, "run", "--vars", "{load_twice: true}", *rehearsal)
        assert build.status == 0, build.output
        run = cli("dbt", "--project-dir", project)
        assert run.status == 2
        assert f"dbt ran with {rehearsal[0]}" in " ".join(run.out.split())

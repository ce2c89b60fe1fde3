"""An accepted finding stops a model again once it is clearly worse."""

import json
import random
from pathlib import Path

import pytest

from devtools.dbt import write_profile
from pipelie_sql.core.size import RETURNS_AT, has_grown
from tests.dbt.macros import JINJA, macros, node, run_hook
from tests.dbt.test_command import log_summary, write_run

COPIES, MODEL = "duplicate_rows/exact:*", "model.shop.orders"
BASELINE = Path("pipelie-sql-baseline.json")


@pytest.fixture
def build(duckdb):
    """Builds a model with so many copies, under the project's accepted findings, as dbt would."""
    write_profile(Path(), duckdb.url, "main")

    def run(copies, rows=1000):
        duckdb.execute("DROP TABLE IF EXISTS orders")
        table = duckdb.table({"id": [*range(rows), *range(copies)]}, name="orders")
        accepted, file = [], Path("macros/pipelie_accepted.sql")
        if file.exists():
            module = JINJA.from_string(file.read_text()).make_module({"return": accepted.append})
            module.pipelie_accepted()
        hook = run_hook(duckdb, table, accepted=accepted and accepted[0])
        outcome = {"status": "error", "message": hook.error} if hook.error else None
        write_run([node() | {"relation_name": hook.relation}], outcome=outcome)
        log_summary(vars(hook))
        return hook.error

    return run


def test_accepting_a_stopped_model_holds_its_size(build, cli):
    assert build(100)
    cli("dbt", "--accept")
    line = json.loads(BASELINE.read_text())["tables"][MODEL][COPIES]
    assert line == {"severity": "critical", "rows": 100, "share": 0.09091}
    assert (build(110), build(300, rows=3000)) == (None, None)
    assert "worse than when it was accepted (critical, 100 rows)" in build(600)
    assert cli("dbt").status == 1


def test_what_audit_accepted_of_the_table_reaches_the_hook(build, duckdb, cli):
    build(100)
    cli("audit", "orders", "--url", duckdb.url, "--accept")
    stored = json.loads(BASELINE.read_text())
    lenient = {COPIES: {"severity": "critical", "rows": 900, "share": 0.47}}
    stored["tables"]["warehouse.main.orders in dev"] = lenient
    BASELINE.write_text(json.dumps(stored))
    cli("dbt")
    assert build(100) is None
    assert COPIES in build(600)


def test_an_acceptance_without_a_size_gets_one_even_from_a_stopped_model(build, duckdb, cli):
    old = {MODEL: {COPIES: "critical"}}
    BASELINE.write_text(json.dumps({"kind": "baseline", "format": 1, "tables": old}))
    table = duckdb.table({"id": [*range(1000), *range(100)], "fax": [None] * 1100})
    hook = run_hook(duckdb, table, accepted=old)
    assert hook.hidden == [COPIES]
    write_run([node() | {"relation_name": hook.relation}], outcome={"status": "error"})
    log_summary(vars(hook))
    (report,) = json.loads(cli("dbt", "--json").out)["tables"]
    assert [finding["column"] for finding in report["findings"]] == ["fax"]
    assert build(100) is None
    assert COPIES in build(600)


def test_a_warning_in_the_first_rows_is_compared_by_its_share(duckdb):
    line = {"severity": "warning", "rows": 200, "share": 0.1}
    accepted = {MODEL: {"placeholders/text:city": line}}
    first = node(meta={"pipelie_max_rows": 300, "pipelie_rows": 300})
    for every, expected in ((10, []), (2, ["city"])):
        cities = ["Oslo" if n % every else "N/A" for n in range(2000)]
        table = duckdb.table({"id": range(2000), "city": cities})
        run = run_hook(duckdb, table, first, accepted=accepted)
        assert [finding["column"] for finding in run.findings] == expected


def test_the_rule_in_jinja_is_the_rule_in_python():
    translated, draw = macros()["size_has_grown"], random.Random(0)
    for _ in range(300):
        now, then = ([draw.randint(1, 500), draw.choice([None, draw.random()])] for _ in "ab")
        assert translated(*now, *then, RETURNS_AT) == has_grown(*now, *then, RETURNS_AT)

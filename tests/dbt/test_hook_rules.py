"""The hook's verdicts against the command's, on every warehouse."""

from datetime import date, timedelta

import psycopg
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from devtools.dbt_hook.generate import generated_macros
from pipelie_sql.commands.dbt.package import GENERATED
from tests.dbt.macros import node, run_hook, verdicts
from tests.tables import ROWS, clean, drawn, planted
from tests.warehouses.postgres import Postgres

native = pytest.mark.engines("duckdb", "postgres")


def days(form, rows=ROWS):
    return [(date(2021, 1, 1) + timedelta(day % 700)).strftime(form) for day in range(rows)]


def agreed(warehouse, table, key=None):
    """The hook's run, once its verdicts equal the command's and its SQL finds its rows."""
    table = warehouse.table(table) if isinstance(table, dict) else table
    run = run_hook(warehouse, table, node(meta={"pipelie_key": key}))
    assert verdicts(run.findings) == verdicts(warehouse.audit(table, key=key).findings)
    for finding in run.findings:
        if "sql" in finding:
            ((rows,),) = warehouse.execute(f"SELECT COUNT(*) FROM ({finding['sql']}) AS found")
            assert rows == finding["evidence"]["rows"]
    return run


def test_the_committed_macros_are_current():
    is_current = GENERATED.read_text("utf-8") == generated_macros()
    assert is_current, "Run: python -m devtools.dbt_hook"


def test_every_fault_is_found_as_the_command_finds_it(warehouse):
    columns = clean() | {
        "fax": [None] * ROWS,
        "city": planted(drawn(["Oslo", "Lima", "Pune"]), "N/A", " '?' "),
        "signup": planted(days("%Y-%m-%d"), "03/14/2021", "n/a"),
        "risk_score": [1.7e9 + 977.5 * row for row in range(ROWS)],
    }
    doubled = {name: values + values[:40] for name, values in columns.items()}
    run = agreed(warehouse, doubled, key="id")
    assert verdicts(run.findings) == {
        "duplicate_rows/exact:*": ("critical", 40),
        "duplicate_rows/key_not_unique:id": ("info", 40),
        "degenerate/all_null:fax": ("critical", 440),
        "placeholders/text:city": ("warning", 22),
        "placeholders/text:signup": ("warning", 11),
        "parse_carnage/mixed_formats:signup": ("critical", 11),
        "clock_in_disguise/epoch:risk_score": ("critical", 440),
    }
    assert "critical degenerate/all_null:fax: Every value is NULL. Affects 440 of 440" in run.error
    assert "pipelie-sql dbt --accept --select orders" in run.error
    rolls_back = warehouse.engine in ("duckdb", "postgres")
    assert ("The bad data is not live" if rolls_back else "This data is live") in run.error


def test_look_alikes_pass_in_silence(warehouse):
    rows = 1200  # past the glance at dates
    columns = clean(rows) | {
        "signup": days("%Y-%m-%d", rows),
        "region": drawn(["NA", "EU", "APAC"], rows),
        "topping": drawn(["none", "basil", "olives"], rows),
        "created_epoch": [1.7e9 + row for row in range(rows)],
        "risk_score": planted(drawn(lambda draw: draw.random(), rows), 1.7e9, every=300),
    }
    del columns["id"]
    run = run_hook(warehouse, warehouse.table(columns))
    assert (run.error, run.warnings, run.findings, run.rows) == (None, [], [], rows)


@pytest.mark.parametrize(
    ("values", "severity"),
    [
        (days("%d/%m/%Y", 200) + days("%m/%d/%Y", 200), "critical"),
        (planted(drawn(["1.5", "22.25", "3.75"]), "1,5"), "critical"),
        (planted(drawn(["1-17", "20-34", "115-140"]), "7-Jan", every=50), "warning"),
        ([None] * 1500 + planted(days("%Y-%m-%d"), "March 3, 2021"), "critical"),
    ],
)
def test_kinds_of_mixed_format(duckdb, values, severity):
    run = agreed(duckdb, {"id": range(len(values)), "entry": values})
    assert verdicts(run.findings)["parse_carnage/mixed_formats:entry"][0] == severity


@pytest.mark.parametrize(
    ("scale", "strays", "distinct", "is_found"),
    [(1, 4, ROWS, True), (1000, 0, 5, True), (1, 30, ROWS, False), (1, 0, 4, False)],
)
def test_epochs_are_judged_alike(warehouse, scale, strays, distinct, is_found):
    times = [(1_700_000_000 + 977 * (row % distinct)) * scale for row in range(strays, ROWS)]
    run = agreed(warehouse, {"id": range(ROWS), "risk_score": [*range(strays), *times]})
    assert ("clock_in_disguise/epoch:risk_score" in verdicts(run.findings)) == is_found


def test_other_labels_decide_what_is_a_placeholder_alike(warehouse):
    beside = {
        "zone": ["NA", "EU", "APAC"],
        "territory": ["NA", "TX", "CA", "NY", "WA"],
        "grade": ["-", "+", "o"],
        "size": ["NA", "-", "big"],
    }
    run = agreed(warehouse, {"id": range(ROWS)} | {name: drawn(v) for name, v in beside.items()})
    assert {finding["column"] for finding in run.findings} == {"territory", "size"}


def test_a_few_copies_warn_unless_they_break_the_key(duckdb):
    table = duckdb.table({name: values + values[:2] for name, values in clean().items()})
    assert agreed(duckdb, table).error is None
    assert "critical duplicate_rows/key_not_unique:id" in agreed(duckdb, table, "id").error
    assert "duplicate_rows/key_missing:sku" in agreed(duckdb, table, "sku").error


@native
def test_faults_past_the_first_rows_are_counted(warehouse):
    columns = clean() | {"late": [None] * 399 + [1], "signup": days("%Y-%m-%d")}
    columns["signup"][-5:] = ["03/14/2021"] * 5
    columns["score"] = [1.7e9 + row for row in range(100)] + drawn(lambda d: d.random(), 300)
    table = warehouse.table({name: values + values[:30] for name, values in columns.items()})
    run = run_hook(warehouse, table, node(meta={"pipelie_rows": 100}))
    assert verdicts(run.findings) == {
        "duplicate_rows/exact:*": ("critical", 30),
        "parse_carnage/mixed_formats:signup": ("critical", 5),
    }
    assert "screened on the first 100 of 430 rows" in run.error


def test_past_the_ceiling_nothing_fails_and_it_is_said(duckdb):
    table = duckdb.table({"id": [1] * 300, "late": [None] * 299 + [1]})
    run = run_hook(duckdb, table, node(meta={"pipelie_rows": 50, "pipelie_max_rows": 200}))
    assert run.error is None
    assert verdicts(run.findings) == {"degenerate/all_null:late": ("warning", 50)}
    assert "duplicates were not counted" in run.warnings[0]
    assert "over 200 rows" in run.warnings[0]


@pytest.mark.engines("bigquery")
def test_a_table_that_would_cost_too_much_is_not_read(warehouse):
    table = warehouse.table({"id": [1, 1, 2]})
    view = node(materialized="view", meta={"pipelie_views": True})
    for model in (view, node(require_partition_filter=True), node(meta={"pipelie_max_bytes": 1})):
        run = run_hook(warehouse, table, model)
        assert (run.error, run.statements) == (None, 0)
        assert "set pipelie_where" in run.warnings[0]
    window = node(meta={"pipelie_max_bytes": 1, "pipelie_where": "id = 1"})
    assert "Affects 1 of 2 rows" in run_hook(warehouse, table, window).error


def test_a_database_that_cannot_hold_the_patterns_is_not_sent_them(postgres):
    postgres.execute("CREATE DATABASE legacy ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
    url = postgres.url.rpartition("/")[0] + "/legacy"
    with psycopg.connect(url, autocommit=True) as connection:
        latin = Postgres(url, connection)
        run = run_hook(latin, latin.table({"signup": days("%Y-%m-%d")}))
    assert run.error is None
    assert "the database is not in UTF-8" in run.warnings[0]


CELLS = st.sampled_from(
    [
        *(None, "", "-", "N/A", "NA", "none", "{NULL}", "Nan", "EU", "A+", "東京", "it's 100%"),
        *("2021-03-04", "2021-13-45", "14/03/2021", "03/14/2021", "4 Mar 2021", "20210304"),
        *("2021-03-04T10:00:00Z", "2021-03-04 10:00:00.5", "10:30", "7-Jan", "1,5", "1.5", "1,000"),
    ]
)
COLUMN = st.lists(st.tuples(CELLS, st.integers(1, 30)), min_size=1, max_size=4)


@native
@settings(max_examples=3, phases=[Phase.generate])  # shrinking would take minutes
@given(st.lists(COLUMN, min_size=16, max_size=16))
def test_any_mixture_of_text_is_judged_alike(warehouse, mixtures):
    columns = {"id": range(120)}
    for at, mixture in enumerate(mixtures):
        values = [cell for cell, repeats in mixture for _ in range(repeats)]
        columns[f"{('label', 'country', 'date', 'name')[at % 4]}_{at}"] = (values * 120)[:120]
    agreed(warehouse, columns)

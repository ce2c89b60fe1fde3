"""An acceptance holds a size, and a finding that outgrows it comes back."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pipelie_sql
from pipelie_sql.core.size import RETURNS_AT, has_grown
from tests.sweep.shop import day, rows, swept
from tests.tables import alarms

FILE = Path("pipelie-sql-baseline.json")
SENTINEL = "placeholders/sentinel_number:credit"


def credits(duckdb, size, per_thousand):
    duckdb.execute(
        f"CREATE OR REPLACE TABLE t AS SELECT i AS id, CASE WHEN i * 7 % 1000 < {per_thousand} "
        f"THEN -999 ELSE 2000 + i * i % 6007 END AS credit FROM range({size}) AS r(i)"
    )


@pytest.mark.parametrize(
    ("size", "per_thousand", "found"),
    [(5000, 20, {}), (5000, 24, {}), (50_000, 20, {}), (5000, 10, {}), (5000, 40, {SENTINEL: 200})],
)
def test_a_fault_returns_when_its_share_rises_and_not_as_the_table_grows(
    duckdb, size, per_thousand, found
):
    credits(duckdb, 5000, 20)
    duckdb.audit("t", accept=True)
    credits(duckdb, size, per_thousand)
    report = duckdb.audit("t")
    assert alarms(report) == found
    for finding in report.findings:
        assert "worse than when it was accepted (warning, 100 rows, 2%)" in finding.message


def test_accepting_again_takes_the_new_size(duckdb):
    for per_thousand in (20, 200, 20):
        credits(duckdb, 5000, per_thousand)
        duckdb.audit("t", accept=True)
    credits(duckdb, 5000, 200)
    assert alarms(duckdb.audit("t")) == {SENTINEL: 1000}


def test_a_diff_and_a_join_return(duckdb):
    duckdb.execute("CREATE TABLE a AS SELECT i AS id FROM range(1000) AS r(i)")
    duckdb.execute("CREATE TABLE b AS FROM a WHERE id >= 60")
    commands = (
        lambda **more: pipelie_sql.diff("a", "b", duckdb.url, key="id", **more),
        lambda **more: pipelie_sql.join("a", "b", "id", duckdb.url, **more),
    )
    assert [command(accept=True).ok and command().ok for command in commands] == [True, True]
    duckdb.execute("DELETE FROM b WHERE id < 990")
    assert [alarms(command()) for command in commands] == [
        {"diff/missing_rows:*": 990},
        {"join/match_rate:id": 990},
    ]


def test_a_loss_that_goes_on_stays_accepted_until_it_deepens(duckdb):
    duckdb.execute(f"CREATE TABLE t AS {rows(0, 39)} UNION ALL {rows(40, 43, per_day=40)}")
    duckdb.audit("t", as_of=day(44), accept=True)
    duckdb.execute(f"INSERT INTO t {rows(44, 55, per_day=40)}")
    assert duckdb.audit("t", as_of=day(56)).findings == []
    duckdb.execute(f"DELETE FROM t WHERE created_at >= '{day(40)}' AND id % 250 > 12")
    assert "volume/drop:created_at" in alarms(duckdb.audit("t", as_of=day(56)))


def test_a_line_of_format_1_stays_accepted_and_gets_a_size(duckdb):
    old = {"warehouse.main.t": {SENTINEL: "warning"}}
    FILE.write_text(json.dumps({"kind": "baseline", "format": 1, "tables": old}))
    credits(duckdb, 5000, 20)
    first, second = duckdb.audit("t"), duckdb.audit("t")
    assert (first.findings, second.findings) == ([], [])
    assert [any("size" in note for note in r.notes) for r in (first, second)] == [True, False]
    credits(duckdb, 5000, 100)
    assert alarms(duckdb.audit("t")) == {SENTINEL: 500}


@pytest.mark.parametrize("is_format_1", [False, True])
def test_two_joins_on_one_column_are_two_findings(duckdb, is_format_1):
    joins = '[{to = "people", on = "who=id"}, {to = "accounts", on = "who=id"}]'
    Path("pipelie.toml").write_text(f"[tables.t]\njoins = {joins}")
    duckdb.execute(
        "CREATE TABLE people AS SELECT i AS id FROM range(101) AS r(i); "
        "CREATE TABLE accounts AS FROM people WHERE id < 10; "
        "CREATE TABLE t AS SELECT i AS id, i * 37 % 101 AS who FROM range(1010) AS r(i)"
    )
    if is_format_1:
        old = {"warehouse.main.t": {"join/match_rate:who": "critical"}}
        FILE.write_text(json.dumps({"kind": "baseline", "format": 1, "tables": old}))
    assert swept(duckdb, "t", accept=not is_format_1)["t"].ok
    duckdb.execute("DELETE FROM people WHERE id >= 50")
    found = swept(duckdb, "t", on=1)["t"].to_dict()["findings"]
    assert {(f["other_table"], f["evidence"]["rows"]) for f in found} == {
        ("warehouse.main.people", 510)
    }


def test_an_acceptance_in_one_segment_does_not_cover_another(duckdb):
    def plant(source):
        duckdb.execute(
            "CREATE OR REPLACE TABLE t AS SELECT i AS id, ['app', 'web', 'shop'][1 + i % 3] AS "
            f"source, CASE WHEN source = '{source}' AND i % 7 = 0 THEN -999 "
            "ELSE 2000 + i * i % 6007 END AS credit FROM range(2100) AS r(i)"
        )

    plant("app")
    duckdb.audit("t", accept=True)
    plant("web")
    assert [f.segment for f in duckdb.audit("t").findings] == [{"source": "web"}]


@given(st.integers(1, 10**6), st.integers(2, 10**4), st.integers(1, 19))
def test_the_same_share_of_a_grown_table_is_never_worse(at_fault, one_in, growth):
    assert not has_grown(at_fault * growth, 1 / one_in, at_fault, 1 / one_in, RETURNS_AT)


@given(st.integers(5, 10**6), st.integers(4, 10**4))
def test_three_times_the_rows_of_the_same_table_always_are(at_fault, one_in):
    assert has_grown(3 * at_fault, 3 / one_in, at_fault, 1 / one_in, RETURNS_AT)

import json
from collections import Counter
from datetime import date, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pipelie_sql
from pipelie_sql import PipelieError


def join(warehouse, left, right, on="k", **options):
    left, right = (warehouse.table(t) if isinstance(t, dict) else t for t in (left, right))
    return warehouse.verified(pipelie_sql.join(left, right, on, warehouse.url, **options))


def rows_by_code(report):
    assert not report.not_checked
    return {f.code.partition("/")[2]: f.evidence.get("rows") for f in report.findings}


def test_many_to_one_is_quiet_and_takes_one_statement(warehouse):
    report = join(warehouse, {"k": [1, 1, 2, 2]}, {"k": [1, 2, 3, 3, None]})
    assert (report.ok, report.findings, report.cost.statements) == (True, [], 1)


def test_fan_out_cannot_mask_a_loss_and_repairs_are_counted(warehouse):
    left = {"k": ["a", "a", " b", "C", "007", "8.0", " 0D", "lost", None]}
    right = {"id": ["a"] * 5 + ["b", "c", "7", "8", "d", None]}
    report = join(warehouse, left, right, "k=id")
    assert rows_by_code(report) == {"match_rate": 7, "fan_out": 2, "null_keys": 1, "key_format": 5}
    assert {finding.column for finding in report.findings} == {"k"}
    mended = next(f.evidence for f in report.findings if f.code == "join/key_format")
    assert mended["mended_by"] == {"trimming": 1, "case": 1, "leading zeros": 1, "type": 1}
    assert mended["mended_rate"] == pytest.approx(7 / 9)
    assert report.details["join"]["inner_join_rows"] == 10


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        (["01", "2", "x"], [1, 2], {"match_rate": 2, "key_format": 1}),
        (["1", "2"], [1, 2], {"key_format": None}),
        ([1.0, 2.0], ["1", "2"], {"key_format": None}),
        ([1.0, 2.0], [1, 2], {}),
        ([datetime(2026, 1, 1, 8)], [date(2026, 1, 1)], {"match_rate": 1, "key_format": 1}),
        (["000"], [""], {"match_rate": 1}),
    ],
)
@pytest.mark.engines("duckdb", "postgres")
def test_keys_of_other_types(warehouse, left, right, expected):
    assert rows_by_code(join(warehouse, {"k": left}, {"k": right})) == expected


keys = st.lists(
    st.tuples(st.sampled_from([None, 1, 2, 3]), st.sampled_from([None, "", "x", "y"])),
    min_size=1,
    max_size=20,
)


@pytest.mark.engines("duckdb", "postgres")
@settings(max_examples=15)
@given(keys, keys)
def test_figures_match_brute_force(warehouse, left, right):
    types = {"a": "integer", "b": "text"}
    names = [
        warehouse.table(dict(zip("ab", zip(*rows, strict=True), strict=True)), types)
        for rows in (left, right)
    ]
    expected = {}
    for side, own, other in (("left", left, right), ("right", right, left)):
        whole = Counter(key for key in own if None not in key)
        expected |= {
            f"{side}_rows": len(own),
            f"{side}_keys": len(whole),
            f"{side}_null_keys": len(own) - whole.total(),
            f"{side}_duplicate_keys": sum(n > 1 for n in whole.values()),
            f"{side}_unmatched": sum(None in key or key not in other for key in own),
        }
    partners = [0 if None in key else right.count(key) for key in left]
    expected |= {
        "inner_join_rows": sum(partners),
        "left_join_rows": sum(max(n, 1) for n in partners),
        "multiplied_rows": sum(n > 1 for n in partners),
        "match_rate": sum(n > 0 for n in partners) / len(left),
    }
    figures = join(warehouse, *names, ["a", "b"]).details["join"]
    assert {name: figures[name] for name in expected} == expected


def test_many_min_match_and_filters(duckdb):
    left = duckdb.table({"k": [1, 2, 3, 4]})
    right = duckdb.table({"k": [1, 1, 2, 3], "live": [True, False, True, True]})
    assert rows_by_code(join(duckdb, left, right)) == {"match_rate": 1, "fan_out": 1}
    assert not join(duckdb, left, right, many=True, min_match=0.75).findings
    assert not join(duckdb, left, right, where="k < 4", right_where="live").findings
    assert join(duckdb, left, right, where="k > 9").exit_status() == 2


def test_a_fallen_rate_is_found_and_the_audit_keeps_its_profile(duckdb):
    left, right = duckdb.table({"k": range(200)}), duckdb.table({"k": range(196)})
    duckdb.audit(left, snapshot=True)
    profile = json.loads(Path("pipelie-sql-profile.json").read_text())["tables"]
    join(duckdb, left, right, snapshot=True)
    assert (
        profile.items() < json.loads(Path("pipelie-sql-profile.json").read_text())["tables"].items()
    )
    duckdb.audit(left, snapshot=True)
    duckdb.execute(f"DELETE FROM {right} WHERE k = 0")
    assert not join(duckdb, left, right).findings
    duckdb.execute(f"DELETE FROM {right} WHERE k < 56")
    (fell,) = join(duckdb, left, right, min_match=0.5).findings
    assert fell.code == "join/match_rate_fell"
    assert (fell.evidence["before"], fell.evidence["after"]) == (0.98, 0.7)


def test_accepting_one_join_touches_nothing_else(duckdb):
    left = duckdb.table({"k": range(50), "empty": [None] * 50})
    right, other = duckdb.table({"k": [1]}), duckdb.table({"k": [2]})
    join(duckdb, left, right, accept=True)
    assert not duckdb.audit(left).ok
    duckdb.audit(left, accept=True)
    assert not join(duckdb, left, other).ok
    join(duckdb, left, other, accept=True)
    assert join(duckdb, left, right).suppressed == 1
    assert duckdb.audit(left).ok


def test_files_join_files_and_tables(duckdb, cli):
    Path("a.csv").write_text("k,v\n1,x\n2,y\n3,z\n")
    Path("b.csv").write_text("k,w\n1,x\n2,y\n")
    assert rows_by_code(join(duckdb, "a.csv", "b.csv")) == {"match_rate": 1}
    table = duckdb.table({"k": [1, 1, 2, 3]})
    assert rows_by_code(join(duckdb, "a.csv", table)) == {"fan_out": 1}
    assert rows_by_code(join(duckdb, table, "b.csv")) == {"match_rate": 1}
    assert cli("join", "a.csv", "b.csv", "--on", "k").status == 1
    assert "SELECT" in cli("join", "a.csv", "b.csv", "--on", "k", "--dry-run").out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"on": "k="}, "Write a=b"),
        ({"on": "k=kk"}, "no column kk"),
        ({"min_match": 95}, "from 0 to 1"),
    ],
)
def test_wrong_usage_names_the_cause(duckdb, options, cause):
    table = duckdb.table({"k": [1]})
    with pytest.raises(PipelieError, match=cause):
        join(duckdb, table, table, **options)

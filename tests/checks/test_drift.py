import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from pipelie_sql.checks import drift
from pipelie_sql.measures.profile import Profile
from tests.tables import alarms, clean, drawn, finding, planted

ROWS = 600


def process(seed, rows=ROWS):
    return clean(rows, seed) | {
        "power": drawn(lambda r: round(r.gauss(50, 8), 2), rows, seed + 1),
        "margin": drawn(lambda r: round(r.uniform(1, 30), 2), rows, seed + 2),
        "depth": drawn(lambda r: round(r.gauss(100, 10), 1), rows, seed + 3),
        "stars": drawn([1, 2, 3, 4, 5, 5, 5], rows, seed + 4),
        "plan": drawn(["basic"] * 40 + ["plus"] * 20 + ["trial"], rows, seed + 5),
        "phone": drawn(
            lambda r: None if r.random() < 0.02 else f"+{r.getrandbits(33)}", rows, seed + 6
        ),
        "note": drawn(
            lambda r: None if r.random() < 0.5 else f"n{r.getrandbits(33)}", rows, seed + 7
        ),
        "units": drawn(range(1, 60), rows, seed + 8),
    }


def test_each_kind_of_drift(warehouse):
    name = warehouse.table(process(0), name="drifting")
    warehouse.audit(name, snapshot=True)
    assert Path("pipelie-sql-profile.json").stat().st_size < 4000
    today = process(50, 2 * ROWS)
    today |= {
        "power": [1000 * value for value in today["power"]],
        "margin": [-value for value in today["margin"]],
        "depth": [value + 9 for value in today["depth"]],
        "stars": [3] * 2 * ROWS,
        "material": [label.replace("linen", "flax") for label in today["material"]],
        "phone": planted(today["phone"], None, every=12),
        "note": [None] * 2 * ROWS,
        "units": list(map(str, today["units"])),
        "contact": today.pop("email"),
    }
    report = warehouse.audit(warehouse.table(today, name="drifting"))
    assert {f.fingerprint.removeprefix("drift/"): f.severity for f in report.findings} == {
        "row_count:*": "warning",
        "scale_shift:power": "critical",
        "sign_change:margin": "warning",
        "distribution:depth": "warning",
        "became_constant:stars": "critical",
        "categories_lost:material": "warning",
        "categories_new:material": "warning",
        "nulls_rose:phone": "warning",
        "nulls_rose:note": "critical",
        "dtype_changed:units": "critical",
        "column_missing:email": "critical",
        "column_added:contact": "info",
    }


def test_fifty_resamples_of_one_process_give_no_finding(duckdb):
    duckdb.audit(duckdb.table(process(0), name="steady"), snapshot=True)
    for seed in range(1, 51):
        report = duckdb.audit(duckdb.table(process(20 * seed), name="steady"))
        assert "drift" in report.checks_run
        assert report.findings == []


def test_a_profile_of_the_pandas_tool_applies_when_named(duckdb):
    power = {"kind": "numeric", "null_rate": 0.0, "min": 0.02, "max": 0.08}
    power |= {"p01": 0.03, "p25": 0.045, "p50": 0.05, "p75": 0.055, "p99": 0.07}
    plan = {"kind": "categorical", "null_rate": 0.0, "distinct": 2, "top": {"a": 0.5, "b": 0.5}}
    stored = {"format": 1, "rows": ROWS, "columns": {"power": power, "plan": plan}}
    Path("pipelie-profile.json").write_text(json.dumps(stored))
    table = duckdb.table(
        {"power": process(0)["power"], "plan": drawn("ab", ROWS), "id": range(ROWS)}
    )
    assert alarms(duckdb.audit(table)) == {}
    report = duckdb.audit(table, profile="pipelie-profile.json")
    assert list(alarms(report)) == ["drift/scale_shift:power"]
    assert "1000 times" in finding(report, "drift/scale_shift:power").message


def test_a_named_profile_without_this_table_is_not_a_pass(duckdb):
    duckdb.audit(clean(), snapshot=True, profile="kept.json")
    report = duckdb.audit(clean(), profile="kept.json")
    assert [entry.check for entry in report.not_checked] == ["drift"]
    assert report.exit_status() == 2


def test_neither_a_name_nor_a_standing_filter_excuses_a_change_of_unit(duckdb):
    names = ("amount_received", "revenue_per_day", "start_balance", "power")
    table = {name: process(seed)["power"] for seed, name in enumerate(names)}
    duckdb.audit(duckdb.table(table, name="t"), where="power > 0", snapshot=True)
    cents = {name: [100 * value for value in values] for name, values in table.items()}
    report = duckdb.audit(duckdb.table(cents, name="t"), where="power > 0")
    assert set(alarms(report)) == {f"drift/scale_shift:{name}" for name in names}


@pytest.mark.parametrize(("before", "alike", "other"), [(100, 190, 200), (4, 13, 14)])
def test_rows_must_double_and_grow_by_ten(before, alike, other):
    table, options = SimpleNamespace(fields=[]), SimpleNamespace(where=None)
    for rows, codes in ((alike, []), (other, ["drift/row_count"])):
        subject = SimpleNamespace(
            before=Profile(before, {}), table=table, rows=rows, options=options
        )
        assert [found.code for found in drift.table_shape(subject)] == codes


def test_enough_values_must_cross_zero_or_change_size(duckdb):
    def table(sign, factor):
        numbers = [n * 37 % 2000 for n in range(2000)]
        shares = {"few_cross": 300, "many_cross": 500, "few_sized": 260, "many_sized": 360}
        return {
            name: [(n + 0.5) * (sign if n < rows else 1) for n in numbers]
            if "cross" in name
            else [(n + 0.5) * factor * (n < rows) for n in numbers]
            for name, rows in shares.items()
        }

    duckdb.audit(duckdb.table(table(1, 1), name="t"), snapshot=True)
    found = alarms(duckdb.audit(duckdb.table(table(-1, 100), name="t")))
    assert {name for name in found if name.startswith("drift/s")} == {
        "drift/sign_change:many_cross",
        "drift/scale_shift:many_sized",
    }

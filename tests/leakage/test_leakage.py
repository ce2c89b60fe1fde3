import random
from collections import Counter
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pipelie_sql
from pipelie_sql import PipelieError
from pipelie_sql.commands.leakage.checks.association import rank_auc

ROWS = 480
HOUR = timedelta(hours=1)


def leakage(warehouse, table, target="churned", serving=None, **options):
    table = warehouse.table(table) if isinstance(table, dict) else table
    served = serving and warehouse.table(serving)
    report = pipelie_sql.leakage(table, warehouse.url, target=target, serving=served, **options)
    return warehouse.verified(report)


def found(report, evidence="rows"):
    assert not report.not_checked
    return {f.fingerprint[8:]: f.evidence.get(evidence) for f in report.findings}


@pytest.fixture
def dice():
    return random.Random(6)


@pytest.fixture
def clean(dice):
    churned = [dice.random() < 0.3 for _ in range(ROWS)]
    times = [datetime(2026, 1, 1) + row * HOUR for row in range(ROWS)]
    return {
        "id": list(range(ROWS)),
        "seen_at": times,
        "loaded_at": [time + HOUR for time in times],
        "visit_day": [time.date() for time in times],
        "spend": [dice.gauss(1.5 * label, 1) for label in churned],
        "plan": [dice.choice(["basic", "plus", None]) for _ in churned],
        "email": [f"user{row}@example.com" for row in range(ROWS)],
        "fold": ["test" if row % 4 == 0 else "train" for row in range(ROWS)],
        "churned": churned,
    }


def test_a_clean_table_with_a_strong_feature_is_quiet(duckdb, clean):
    report = leakage(duckdb, clean, event_time="seen_at", split="fold", serving=clean)
    assert (found(report), report.ok) == ({}, True)
    assert not any("stale" in note for note in report.notes)


def test_each_leak_is_found_on_every_warehouse(warehouse, clean, dice):
    times = clean["seen_at"]
    table = clean | {
        "id": [0, 0, *range(2, ROWS)],
        "paid_at": [time + (HOUR if row < 7 else -HOUR) for row, time in enumerate(times)],
        "refund": [dice.gauss(-6 * label, 1) for label in clean["churned"]],
        "reason": [dice.choice("ab" if label else "cd") for label in clean["churned"]],
    }
    serving = table | {
        "paid_at": [time - 5 * HOUR for time in table["paid_at"]],
        "spend": [0.0] * 3 + table["spend"][:-3],
    }
    report = leakage(
        warehouse, table, event_time="seen_at", split="fold", key="id", serving=serving
    )
    assert found(report) == {
        "future_feature:paid_at": 7,
        "target_proxy:refund": None,
        "target_proxy:reason": None,
        "split_overlap:id": 2,
        "window_shift:paid_at": ROWS,
        "window_shift:spend": ROWS,
    }
    assert found(report, "offset_hours")["window_shift:paid_at"] == -5
    assert report.exit_status() == 1


def test_a_window_in_another_zone_is_named_on_every_warehouse(warehouse, clean):
    table = {name: clean[name] for name in ("seen_at", "spend", "churned")} | {"shop": [1] * ROWS}
    serving = table | {"spend": [0.0] * 3 + table["spend"][:-3]}
    report = leakage(warehouse, table, key="shop", event_time="seen_at", serving=serving)
    assert found(report, "offset_hours") == {"window_shift:spend": 3}


def test_offsets_in_hours_of_day_and_in_days_and_none(duckdb, clean, dice):
    def features(hours):
        local = [time + hours * HOUR for time in clean["seen_at"]]
        return clean | {"hour": [t.hour for t in local], "weekday": [t.weekday() for t in local]}

    serving = features(-8) | {
        "spend": [value * (1 + 1e-8) for value in clean["spend"]],
        "plan": dice.sample(clean["plan"], ROWS),
    }
    report = leakage(duckdb, features(0), event_time="seen_at", serving=serving)
    assert found(report, "offset_hours") == {
        "window_shift:hour": -8,
        "window_shift:weekday": -8,
        "window_shift:plan": None,
    }


def test_serving_that_shares_no_key_is_not_a_pass(duckdb, clean):
    table = clean | {"seen_at": [datetime(2026, 1, 1)] * ROWS}
    serving = table | {"seen_at": [datetime(2026, 1, 1, 2)] * ROWS}
    report = leakage(duckdb, table, key="id,seen_at", serving=serving)
    assert [finding.evidence for finding in report.findings] == [{"offset_hours": 2}]
    assert report.exit_status() == 2


def test_a_planned_time_is_only_a_warning(duckdb, clean):
    later = [time + 48 * HOUR for time in clean["seen_at"]]
    table = clean | {"due_at": later, "payment_received_at": later}
    report = leakage(duckdb, table, event_time="visit_day")
    assert {f.column: f.severity for f in report.findings if f.evidence["rows"] == ROWS} == {
        "due_at": "warning",
        "payment_received_at": "critical",
    }


def test_proxies_by_gaps_of_rare_classes_and_of_numbers(duckdb, dice):
    price = [dice.lognormvariate(3, 1) for _ in range(4000)]
    fraud = [int(row % 200 == 7) for row in range(4000)]
    table = {
        "price": price,
        "tax": [0.2 * value for value in price],
        "related": [value * dice.lognormvariate(0, 0.5) for value in price],
        "fraud": fraud,
        "case_note": [f"case {row}" if label else None for row, label in enumerate(fraud)],
        "score": [dice.random() + label for label in fraud],
        "shop": [f"shop {dice.randrange(900)}" for _ in price],
    }
    name = duckdb.table(table)
    assert set(found(leakage(duckdb, name, "price", sample=2000))) == {"target_proxy:tax"}
    assert set(found(leakage(duckdb, name, "fraud"))) == {
        "target_proxy:case_note",
        "target_proxy:score",
    }


def test_copied_rows_overlap_but_coincidences_do_not(duckdb, clean, dice):
    copied = {name: values + values[1:4] for name, values in clean.items()}
    copied |= {"id": range(ROWS + 3), "fold": clean["fold"] + ["test"] * 3}
    report = leakage(duckdb, copied, split="fold")
    assert (found(report), report.exit_status()) == ({"split_overlap:*": 6}, 1)
    coarse = {name: clean[name] for name in ("id", "plan", "fold", "churned")}
    coarse["age"] = [dice.randrange(18, 80) for _ in range(ROWS)]
    assert not found(leakage(duckdb, coarse, split="fold"))


def test_what_cannot_be_tested_is_not_a_pass(duckdb, clean):
    name = duckdb.table(clean)
    for where in ("churned", "fold = 'train'", "id < 0"):
        assert leakage(duckdb, name, split="fold", where=where).exit_status() == 2


def test_accepting_leaks_keeps_the_audit_s_baseline(duckdb, clean):
    name = duckdb.table(clean | {"label": clean["churned"], "empty": [None] * ROWS})
    duckdb.audit(name, accept=True)
    leakage(duckdb, name, accept=True)
    assert leakage(duckdb, name).suppressed == 1
    assert leakage(duckdb, name, "label").findings
    assert not duckdb.audit(name).findings


def test_wrong_usage_names_the_cause(duckdb):
    table = {"a": [1], "churned": [True]}
    for options, cause in [
        ({"target": "churn"}, "Did you mean churned"),
        ({"event_time": "a"}, "date or timestamp"),
        ({"serving": table}, "needs --key"),
        ({"key": "b"}, "no column b"),
    ]:
        with pytest.raises(PipelieError, match=cause):
            leakage(duckdb, table, **options)


bins = st.lists(st.integers(0, 5), min_size=1, max_size=20)


@given(bins, bins)
def test_auc_matches_brute_force(negatives, positives):
    cells = Counter([(place, 0) for place in negatives] + [(place, 1) for place in positives])
    won = sum((p > n) + (p == n) / 2 for p in positives for n in negatives)
    auc = won / (len(positives) * len(negatives))
    assert rank_auc(cells) == pytest.approx(max(auc, 1 - auc))

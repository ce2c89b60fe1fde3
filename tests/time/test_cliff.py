import random
from datetime import timedelta
from pathlib import Path

import pytest

import pipelie_sql
from tests.tables import finding
from tests.time.feeds import TODAY, age, ago, audit, dated, feed, table


def phone(draw, day):
    return None if draw.random() < 0.02 else f"+44 20 {draw.randrange(10**7, 10**8)}"


def words(draw, day):
    return " ".join("".join(draw.choices("aeioulmnrst", k=6)) for _ in range(draw.randint(3, 6)))


def spoil(rows, column, change, first, last=1):
    for row in rows:
        if last <= age(row) <= first:
            row[column] = change(row) if callable(change) else change
    return rows


def test_each_kind_of_cliff_is_dated_to_the_day(warehouse):
    rows = feed(
        days=35,
        phone=phone,
        mobile=lambda draw, day: None,
        remark=words,
        address=words,
        buyer_id=lambda draw, day: draw.randrange(1000, 90_000),
        method=lambda draw, day: draw.choice(["card", "card", "cash", "voucher"]),
    )
    spoil(rows, "mobile", lambda row: row["phone"], 9)
    spoil(rows, "phone", None, 9)
    spoil(rows, "remark", "", 12, 8)
    spoil(rows, "address", lambda row: row["address"][: 8 + row["id"] % 5], 6)
    spoil(rows, "buyer_id", lambda row: 5000 + row["id"] % 4, 5)
    spoil(rows, "amount", lambda row: row["amount"] * 100, 4)
    spoil(rows, "method", lambda row: row["method"].replace("card", "plastic"), 7)
    for row in rows:
        if age(row) in (20, 21) and row["id"] % 2:
            row |= {name: None for name in row if name not in ("id", "loaded_at")}
    report = audit(warehouse, rows)
    assert dated(report) == {
        "cliff/nulls:phone": (9, None),
        "cliff/empty:remark": (12, 8),
        "cliff/length:address": (6, None),
        "cliff/distinct:buyer_id": (5, None),
        "cliff/scale:amount": (4, None),
        "cliff/category:method": (7, None),
        "cliff/hollow_rows:*": (21, 20),
    }
    critical = {f.fingerprint for f in report.findings if f.severity == "critical"}
    assert critical == {"cliff/nulls:phone", "cliff/scale:amount"}
    emptied = finding(report, "cliff/nulls:phone")
    assert "mobile" in emptied.message
    assert emptied.evidence["rows"] == sum(age(row) <= 9 for row in rows)
    sides = warehouse.execute(emptied.evidence["both_sides_sql"])
    assert sorted(row[1].date() >= ago(9) for row in sides) == [False, True]
    assert "'plastic'" in finding(report, "cliff/category:method").message
    assert report.cost.statements <= 5


@pytest.mark.parametrize(("left", "recovery"), [(0, "full"), (3, "partial")])
def test_a_repair_is_said_to_be_whole_or_partial(duckdb, left, recovery):
    rows = spoil(feed(phone=phone), "phone", None, 20, 11)
    spoil(rows, "phone", lambda row: None if row["id"] % 10 < left else row["phone"], 10)
    report = audit(duckdb, rows)
    assert dated(report) == {"cliff/nulls:phone": (20, 11)}
    (found,) = report.findings
    assert (found.severity, found.evidence["recovery"]) == ("warning", recovery)
    assert ("only partly" in found.message) == (recovery == "partial")


def test_a_change_in_the_evening_is_dated_to_that_day_and_placed(duckdb):
    rows = feed(per_day=400, days=28, phone=phone)
    for row in rows:
        is_late = (age(row), -row["loaded_at"].hour) <= (6, -17)
        row["phone"] = None if is_late and row["depot"] == "east" else row["phone"]
    report = audit(duckdb, rows)
    assert dated(report) == {"cliff/nulls:phone": (6, None)}
    assert report.findings[0].segment == {"depot": "east"}


def test_a_few_more_nulls_are_a_cliff_and_hide_no_other(duckdb):
    rows = feed(days=20, per_day=300)
    for row in rows:
        row["amount"] *= 100 if age(row) <= 4 else 1
        if row["id"] % 100 in ((0, 16, 33, 50, 66, 83) if age(row) <= 4 else (0,)):
            row["amount"] = None
    found = dated(audit(duckdb, rows))
    assert found == {"cliff/nulls:amount": (4, None), "cliff/scale:amount": (4, None)}


def test_a_rename_that_was_undone_is_one_finding(duckdb):
    rows = feed(phone=phone, mobile=lambda draw, day: None)
    spoil(spoil(rows, "mobile", lambda row: row["phone"], 25, 8), "phone", None, 25, 8)
    assert dated(audit(duckdb, rows)) == {"cliff/nulls:phone": (25, 8)}


def test_slopes_weekends_and_a_new_column_are_no_cliffs(duckdb):
    def rising(day):
        return 1 - (TODAY - day).days / 90

    rows = feed(
        days=90,
        weekend=0.4,
        coupon=lambda draw, day: None if draw.random() < rising(day) else words(draw, day),
        price=lambda draw, day: draw.uniform(5, 9) * 20 ** rising(day),
        shift=lambda draw, day: "cover" if day.weekday() > 4 else draw.choice(["early", "late"]),
        clerk=lambda draw, day: None if day.weekday() == 6 else words(draw, day),
        added=lambda draw, day: words(draw, day) if day > ago(12) else None,
        batch_id=lambda draw, day: f"batch {day}",
        month=lambda draw, day: day.strftime("%B"),
    )
    assert not [name for name in dated(audit(duckdb, rows)) if name.startswith("cliff")]


@pytest.mark.parametrize(("days", "severity"), [(3, "info"), (15, "critical")])
def test_rows_that_await_their_next_step_are_a_backlog(duckdb, days, severity):
    rows = feed()
    for row in rows:
        row["shipped_at"] = row["loaded_at"] + timedelta(3) if age(row) > days else None
    found = finding(audit(duckdb, rows), "cliff/nulls:shipped_at")
    assert found.severity == severity
    assert ("backlog" in found.message) == (severity == "info")


def test_a_surge_after_an_outage_is_a_backlog(duckdb):
    rows = feed(phone=phone, per_day=100)
    for row in rows:
        if age(row) in (9, 10, 11):
            row["loaded_at"] += timedelta(age(row) - 8)
            row["phone"] = None
    report = audit(duckdb, rows, ignore="freshness")
    assert {f.code: f.evidence.get("backlog") for f in report.findings} == {
        "volume/gap": None,
        "volume/spike": True,
        "cliff/nulls": True,
    }


def test_an_emptied_column_is_reported_once_beside_a_profile(duckdb):
    rows = feed(phone=phone)
    name = duckdb.table(table([row for row in rows if age(row) > 12]))
    pipelie_sql.snapshot(name, duckdb.url, as_of=ago(12))
    duckdb.table(table(spoil(rows, "phone", None, 12)), name=name)
    assert dated(audit(duckdb, name)) == {"cliff/nulls:phone": (12, None)}


def test_an_old_placeholder_does_not_hide_a_new_mix(duckdb):
    rows = feed(per_day=150)
    spoil(rows, "depot", lambda row: row["depot"].replace("east", "harbour"), 8)
    for row in rows[::40]:
        row["depot"] = "N/A"
    assert dated(audit(duckdb, rows)) == {
        "placeholders/text:depot": (None, None),
        "cliff/category:depot": (8, None),
    }


def test_a_sampled_table_is_dated_and_no_label_leaves_with_no_values(duckdb):
    rows = feed(per_day=300, days=30)
    spoil(rows, "depot", lambda row: row["depot"].replace("east", "harbour"), 8)
    report = audit(duckdb, rows, sample=4000, no_values=True, html="page.html")
    assert dated(report) == {"cliff/category:depot": (8, None)}
    assert "harbour" not in Path("page.html").read_text() + str(report.to_dict())


SEASONAL = """
CREATE OR REPLACE TABLE sales AS
WITH days AS (
  SELECT DATE '{today}' - n::INT AS day, n, isodow(day) > 5 AS rest,
    ({rows} * (CASE WHEN rest THEN {weekend} ELSE 1 END) * (1 + {trend}) ** -n
      * (1 + {wave} * sin(n / 29))
      * (1 + {noise} * (hash(n, {seed}) % 2001 / 1000 - 1)))::INT AS rows
  FROM range(1, {days}) AS r(n)),
units AS (SELECT *, unnest(range(rows)) AS i FROM days),
drawn AS (
  SELECT *, list_transform(range(7), lambda k: hash(n, i, k, {seed}) % 100000 / 1e5) AS u
  FROM units)
SELECT row_number() OVER (ORDER BY day, i) AS id,
  day + to_seconds((i + u[1]) * 86399 / rows) AS loaded_at,
  CASE WHEN u[2] < 0.3 + 0.3 * rest::INT THEN 'mobile' WHEN u[2] < 0.9 - n / 900 THEN 'desktop'
    ELSE 'kiosk' END AS channel,
  round(exp(2 + 3 * u[3] * u[4] + 0.4 * rest::INT - n / 400), 2) AS amount,
  CASE WHEN u[5] < 0.3 + 0.2 * sin(n / 20)
    THEN repeat(md5(u::TEXT), 1 + (u[6] * 3)::INT) END AS memo,
  (1000 + 5000 * u[6] ** 3)::INT AS buyer_id,
  (CASE WHEN u[7] < 0.5 - 0.2 * rest::INT THEN {{'v': 1, 'gift': true}}::JSON
    ELSE {{'v': 2}}::JSON END) AS extra
FROM drawn
"""


def test_fifty_clean_seasonal_tables_give_no_finding():
    import duckdb

    with duckdb.connect() as connection:
        for seed in range(50):
            draw = random.Random(seed)
            shape = {
                "rows": draw.choice([6, 15, 40, 120]),
                "days": draw.randint(30, 200),
                "weekend": draw.choice([0, 0.3, 0.7, 1, 1.6]),
                "trend": draw.uniform(-0.002, 0.004),
                "wave": draw.uniform(0, 0.1),
                "noise": draw.uniform(0.04, 0.15),
            }
            connection.execute(SEASONAL.format(today=TODAY, seed=seed, **shape))
            report = pipelie_sql.audit("sales", connection, as_of=TODAY)
            assert (report.findings, report.not_checked) == ([], []), (seed, shape)
            assert report.cost.statements == 2

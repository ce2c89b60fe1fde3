from datetime import timedelta

import pytest

from tests.tables import finding
from tests.time.feeds import TODAY, age, audit, dated, feed, table


def city(draw, day):
    return "".join(draw.choices("abcdefghijklmnop", k=9))


def test_any_finding_gets_its_days_and_segment(warehouse):
    rows = feed(days=30, per_day=50, city=city, store_id=lambda draw, day: draw.randint(1, 6))
    for row in rows:
        if 8 <= age(row) <= 12 and row["depot"] == "west":
            row["city"] = "N/A"
        if age(row) <= 6 and row["store_id"] == 4:
            row["amount"] = -999.0
    report = audit(warehouse, rows + [row for row in rows if age(row) == 20][:10])
    assert dated(report) == {
        "placeholders/text:city": (12, 8),
        "placeholders/sentinel_number:amount": (6, None),
        "duplicate_rows/exact:*": (20, 20),
    }
    assert {f.column: f.segment for f in report.findings} == {
        "city": {"depot": "west"},
        "amount": {"store_id": 4},
        None: None,
    }
    assert report.cost.statements <= 5


@pytest.mark.parametrize(("surge", "days"), [(0, (None, None)), (7, (7, None))])
def test_a_fault_that_was_always_there_is_dated_only_by_a_surge(duckdb, surge, days):
    rows = feed(city=city, per_day=100)
    for row in rows:
        if row["id"] % (3 if age(row) <= surge else 50) == 0:
            row["city"] = "N/A"
    report = audit(duckdb, rows)
    assert dated(report) == {"placeholders/text:city": days}
    assert report.findings[0].segment is None


def test_an_archive_is_dated_too(duckdb):
    rows = feed(city=city)
    for row in rows:
        row["city"] = "N/A" if 15 <= age(row) <= 18 else row["city"]
    columns = table(rows, loaded_at="sold_at")
    assert dated(audit(duckdb, columns, as_of=TODAY + timedelta(3000))) == {
        "placeholders/text:city": (18, 15)
    }


@pytest.mark.parametrize("no_values", [False, True])
def test_a_segment_needs_no_time_column_but_needs_values(duckdb, no_values):
    rows = feed(days=10, city=city)
    for row in rows:
        row["city"] = "N/A" if row["depot"] == "east" else row["city"]
    report = audit(duckdb, rows, time_column="none", no_values=no_values)
    found = finding(report, "placeholders/text:city")
    assert (found.since, found.segment) == (None, None if no_values else {"depot": "east"})

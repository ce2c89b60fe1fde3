from datetime import UTC, date, datetime, timedelta, timezone

import pytest

import pipelie_sql
from tests.tables import ROWS, alarms, clean, drawn, finding, planted

DAYS = drawn(lambda r: date(2015, 1, 1) + timedelta(r.randrange(900)))
NOW = "2021-06-01"


def as_text(table):
    return {name: [v if v is None else str(v) for v in values] for name, values in table.items()}


def test_a_table_and_its_text_copy_give_the_same_findings(warehouse):
    table = clean()
    later = [time + timedelta(days=2) for time in table["sold_at"]]
    table |= {
        "amount": planted(table["amount"], -999.0, every=10),
        "age": planted(drawn(range(18, 80)), 212, 340, every=100),
        "quantity": planted(drawn(range(1, 40), seed=2), -3, every=200),
        "birth_date": planted(DAYS, date(2068, 5, 1), every=200),
        "granted_on": planted(DAYS, date(1970, 1, 1)),
        "ordered_at": table.pop("sold_at"),
        "shipped_at": planted(later, datetime(2021, 2, 27, 8), every=80),
    }
    typed, text = (alarms(warehouse.audit(t, as_of=NOW)) for t in (table, as_text(table)))
    assert text == typed
    assert typed == {
        "placeholders/sentinel_number:amount": 40,
        "impossible_values/out_of_range:age": 4,
        "impossible_values/negative:quantity": 2,
        "impossible_values/future:birth_date": 2,
        "placeholders/sentinel_date:granted_on": 20,
        "impossible_values/order:ordered_at, shipped_at": 5,
    }


def test_a_clean_text_copy_is_quiet_and_has_a_time_column(warehouse):
    report = warehouse.audit(as_text(clean()), as_of="2021-05-30")
    assert alarms(report) == {}
    assert report.details["time_column"]["name"] == "sold_at"


def test_codes_are_not_read_as_numbers(warehouse):
    codes = {
        "postcode": planted(drawn(lambda r: f"{r.randrange(10000, 20000)}"), "99999"),
        "area": planted(drawn(lambda r: f"{r.randrange(10000, 20000)}", seed=2), "99999"),
        "branch": planted(drawn(lambda r: f"{r.randrange(300):04}"), "9999"),
        "contact": drawn(lambda r: f"{r.randrange(1_500_000_000, 1_600_000_000)}"),
    }
    plain, coded = warehouse.audit(clean()), warehouse.audit(clean() | codes)
    assert alarms(coded) == {}
    assert coded.cost.statements == plain.cost.statements


def test_text_that_no_cast_takes_fails_nothing(warehouse):
    odd_numbers = ("1e999", "9" * 400, "0x1F", "1_000", " 12 ", "+5.", "-.5e-3", "NaN", "")
    odd_times = ("2021-02-29 10:00:00", "0000-01-01 00:00:00", "2021-03-01 25:00:00")
    odd_times += ("2021-03-01 10:00:00+99:00", "9999-12-31 23:59:59-05:00", "2021-03-01 10:00:00\n")
    table = as_text(clean())
    table["amount"] = planted(planted(table["amount"], "-999", every=7), *odd_numbers, every=40)
    table["sold_at"] = planted(table["sold_at"], *odd_times, every=60)
    assert "placeholders/sentinel_number:amount" in alarms(warehouse.audit(table, as_of=NOW))


@pytest.mark.parametrize(
    "spelling",
    ["{:%d.%m.%Y}", "{0.month}/{0.day}/{0.year} {0:%I:%M %p}", "{:%Y-%m-%dT%H:%M}", "{:%FT%T.%f}Z"],
)
def test_dates_are_read_in_their_own_format(warehouse, spelling):
    times = planted(clean()["sold_at"], datetime(2068, 1, 2, 3), every=100)
    report = warehouse.audit(
        {"id": range(ROWS), "birth": map(spelling.format, times)}, as_of=NOW, public="birth"
    )
    assert alarms(report) == {"impossible_values/future:birth": 4}
    assert finding(report, "impossible_values/future:birth").evidence["latest"] == "2068-01-02"


def test_offsets_are_applied(warehouse):
    starts = [time.replace(tzinfo=UTC) for time in clean()["sold_at"]]
    minutes = planted([10] * ROWS, -10, every=50)
    zones = drawn([timezone(timedelta(hours=hours)) for hours in (-3.5, 0, 5.75)])
    ends = (
        (start + timedelta(minutes=n)).astimezone(zone).isoformat()
        for start, n, zone in zip(starts, minutes, zones, strict=True)
    )
    report = warehouse.audit({"started_at": starts, "ended_at": ends}, as_of="2021-05-30")
    assert alarms(report) == {"impossible_values/order:started_at, ended_at": 8}


def feed(days, factor=1):
    """A landing table of 40 rows a day. From day 50, amounts are `factor` times as large."""
    times = [datetime(2021, 3, 1) + timedelta(minutes=36 * n) for n in range(40 * days)]
    amounts = clean(len(times))["amount"]
    table = {
        "id": range(len(times)),
        "created_at": times,
        "promised": [time.date() + timedelta(days=3) for time in times],
        "sent": [f"{time:%d.%m.%Y}" for time in times],
        "amount": [a * (factor if at >= 2000 else 1) for at, a in enumerate(amounts)],
    }
    return as_text(table)


def test_the_days_of_a_landing_table_are_judged(warehouse):
    assert alarms(warehouse.audit(feed(60), as_of="2021-04-30")) == {}
    report = warehouse.audit(feed(60, factor=100), as_of="2021-05-09")
    assert set(alarms(report)) == {"cliff/scale:amount", "freshness/stale:created_at"}


def test_numbers_in_text_drift_and_dates_move_on(duckdb):
    def audit(table, as_of, **options):
        return alarms(duckdb.audit(duckdb.table(table, name="t"), as_of=as_of, **options))

    audit(feed(30), "2021-03-31", snapshot=True)
    later = feed(31)
    assert audit(later, "2021-04-01") == {}
    later["amount"] = [str(round(100 * float(amount))) for amount in later["amount"]]
    assert audit(later, "2021-04-01") == {"drift/scale_shift:amount": 1240}


def test_the_gate_passes_a_day_of_text_dates(duckdb):
    name = duckdb.table(feed(30))
    batch = "created_at >= '2021-03-30'"
    assert pipelie_sql.gate(name, url=duckdb.url, batch=batch, as_of="2021-03-31").ok

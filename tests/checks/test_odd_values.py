"""Values that a type allows and that are still no data."""

import re
import uuid
from calendar import monthrange
from datetime import date, timedelta
from itertools import product

import pytest

from pipelie_sql.core.knowledge import dates, patterns
from tests.tables import ROWS, alarms, clean, drawn, finding, planted

local = pytest.mark.engines("duckdb", "postgres")
DAYS = drawn(lambda r: str(date(2015, 1, 1) + timedelta(r.randrange(900))))
UUIDS = drawn(lambda r: str(uuid.UUID(int=r.getrandbits(128))))
NIL, ALL_F = patterns.NIL_UUIDS


@local
def test_sentinels_in_32_bit_floats(warehouse):
    level = drawn(lambda r: round(r.gauss(10, 12), 2))
    table = {"a": planted(level, 9999.9), "b": planted(level, -999.9), "c": planted(level, 3.4e38)}
    report = warehouse.audit(
        warehouse.table(table | {"d": level, "id": range(ROWS)}, dict.fromkeys("abcd", "real")),
    )
    assert alarms(report) == {f"placeholders/sentinel_number:{name}": 20 for name in "abc"}
    assert finding(report, "placeholders/sentinel_number:a").evidence["values"] == [9999.9]


@local
@pytest.mark.parametrize("kind", ["date", "timestamp", "instant"])
def test_infinite_times_but_for_the_open_side_of_a_period(warehouse, kind):
    times = {
        "birth": planted(DAYS, "-infinity"),
        "seen": ["infinity"] * ROWS,
        "granted": planted(DAYS, "infinity", "-infinity"),
        "due": planted(DAYS, "infinity", "-infinity"),
        "valid_from": planted(DAYS, "-infinity"),
        "valid_to": planted(DAYS, "infinity"),
    }
    report = warehouse.audit(warehouse.table(clean() | times, dict.fromkeys(times, kind)))
    assert alarms(report) == {
        f"impossible_values/non_finite:{name}": rows
        for name, rows in {"birth": 20, "seen": ROWS, "granted": 20, "due": 10}.items()
    }


def test_nil_uuids(warehouse):
    table = {"buyer": planted(UUIDS, NIL, ALL_F), "seller": UUIDS}
    table["payer"] = planted(UUIDS, ALL_F.upper(), every=ROWS)
    types = dict.fromkeys(("buyer", "seller"), "uuid")
    has_type = warehouse.engine in ("duckdb", "postgres")
    report = warehouse.audit(warehouse.table(clean() | table, types if has_type else None))
    assert alarms(report) == {"placeholders/text:buyer": 20, "placeholders/text:payer": 1}


@local
def test_arrays(warehouse):
    def arrays(*odd, every=20):
        brackets = "{{{}, 1}}" if warehouse.engine == "postgres" else "[{}, 1]"
        values = drawn(lambda r: r.randrange(-1020, -980) if not odd else r.randrange(50))
        return map(brackets.format, planted(values, *odd, every=every) if odd else values)

    table = {"a": arrays("NaN", "-Infinity"), "b": arrays(-999), "c": arrays(), "d": arrays("inf")}
    types = {"a": "real[]", "b": "int[]", "c": "float8[]", "d": "text[]"}
    report = warehouse.audit(warehouse.table(clean() | table, types))
    assert alarms(report) == {
        "impossible_values/non_finite:a": 20,
        "placeholders/sentinel_number:b": 20,
    }
    assert any(note.startswith("Inside a, b, c and d,") for note in report.notes)


@pytest.mark.parametrize("rows", [ROWS, 2400])
def test_numbers_deep_in_json(warehouse, rows):
    items = [{"level": "inf", "items": [{"price": n % 70}]} for n in range(rows)]
    table = {"id": range(rows), "sound": items, "lines": planted(items, {"items": [{"p": -999}]})}
    assert alarms(warehouse.audit(table)) == {"placeholders/sentinel_number:lines": rows // 20}


def test_nan_in_a_list_of_structs_and_in_a_map(duckdb):
    duckdb.execute(
        "CREATE TABLE t AS SELECT id, if(id % 10 = 0, 'NaN'::DOUBLE, id) x FROM range(300) r(id);"
        "CREATE VIEW v AS SELECT id, [{'x': x}] AS a, MAP {'k': x} AS b, {'l': [x]} AS c FROM t"
    )
    expected = {f"impossible_values/non_finite:{name}": 30 for name in ("a", "b", "c.l")}
    assert alarms(duckdb.audit("v")) == expected


@pytest.mark.engines("duckdb", "bigquery", "snowflake")
def test_nul_is_invisible(warehouse):
    table = clean()
    table["email"] = planted(table["email"], *(f"p\0{n}@example.com" for n in range(20)))
    assert alarms(warehouse.audit(table)) == {"encoding/invisible:email": 20}


def test_days_and_hours_that_do_not_exist(warehouse):
    times = [f"{day} 10:30:00" for day in DAYS]
    local_days = [f"{day[8:]}/{day[5:7]}/{day[:4]}" for day in DAYS]
    table = clean() | {
        "a": planted(DAYS, "2015-02-29", "2016-02-29", "2015-04-31", "2016-02-30"),
        "b": planted(times, "2015-01-01 25:00:00", "2015-01-01 10:61:00"),
        "c": planted(local_days, "31/04/2015", "29/02/2015"),
    }
    expected = {"a": 15, "b": 20, "c": 20}
    assert alarms(warehouse.audit(table)) == {
        f"parse_carnage/unparsed:{name}": rows for name, rows in expected.items()
    }


def test_the_patterns_of_days_agree_with_the_calendar():
    years = (1, 4, 100, 400, 1900, *range(1995, 2030), 2100, 9999)
    for year, month, day in product(years, range(14), (0, 1, 9, 10, 20, *range(28, 33))):
        exists = 1 <= month <= 12 and 1 <= day <= monthrange(year, month)[1]
        iso = f"{year:04}-{month:02}-{day:02}"
        assert bool(re.fullmatch(dates.ISO_DAY, iso)) == exists
        assert bool(re.fullmatch(dates.REAL_DAY, f"{year:04}-{month}-{day}")) == exists
        assert bool(re.search(patterns.NUMERIC_MARKS["no_such_day"], iso)) != exists


@local
def test_a_constant_uuid(warehouse):
    table = {"buyer": planted([UUIDS[0]] * ROWS, None), "seller": UUIDS, "payer": [NIL] * ROWS}
    report = warehouse.audit(warehouse.table(clean() | table, dict.fromkeys(table, "uuid")))
    assert alarms(report) == {"degenerate/constant:buyer": 380, "placeholders/text:payer": ROWS}


def test_a_dumps_null_is_a_placeholder_and_no_is_an_answer(warehouse):
    table = clean() | {"is_gift": drawn("YN")}
    table["material"] = planted(table["material"], "\\N", "\\\\N")
    table["email"] = planted(table["email"], "\\N", every=ROWS)
    expected = {"placeholders/text:material": 20, "placeholders/text:email": 1}
    assert alarms(warehouse.audit(table)) == expected

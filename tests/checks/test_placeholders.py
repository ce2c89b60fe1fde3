from datetime import date, timedelta

import pytest

from tests.tables import alarms, clean, drawn, finding, planted

MASS = drawn(lambda r: round(r.gauss(70, 9), 1))
DAYS = drawn(lambda r: date(2015, 1, 1) + timedelta(r.randrange(900)))


def test_each_kind_of_placeholder_is_found_and_counted(warehouse):
    table = clean()
    table["material"] = planted(table["material"], "N/A", " ", "{NULL}", "\t")
    table["amount"] = planted(table["amount"], -999.0, every=10)
    table["reading"] = planted(MASS, -200.0, every=8)
    table["body_mass"] = planted(MASS, 0.0, every=25)
    table["balance"] = planted(drawn(lambda r: round(r.gauss(0, 4000), 2)), -999.0)
    table["level"] = planted(drawn(range(1, 6)), 99, every=40)
    table["figure"] = planted(map(str, MASS), "None", every=50)
    table["granted_on"] = planted(DAYS, date(1970, 1, 1))
    table["signed"] = planted(map(str, DAYS), "1900-01-01")
    assert alarms(warehouse.audit(table)) == {
        "placeholders/text:material": 20,
        "placeholders/sentinel_number:amount": 40,
        "placeholders/sentinel_number:reading": 50,
        "placeholders/sentinel_number:body_mass": 16,
        "placeholders/sentinel_number:balance": 20,
        "placeholders/sentinel_number:level": 10,
        "placeholders/text:figure": 8,
        "placeholders/sentinel_date:granted_on": 20,
        "placeholders/sentinel_date:signed": 20,
    }


def test_real_values_that_look_like_placeholders_are_left_alone(warehouse):
    table = clean() | {
        "delay": drawn(lambda r: round(r.gauss(3, 12))),
        "rainfall": drawn(lambda r: max(0.0, round(r.gauss(0, 6), 1))),
        "discount": drawn([0.0, 0.0, 0.1, 0.15, 0.2]),
        "damage": drawn(["None", "Minor", "Severe"]),
        "continent": drawn(["NA", "EU", "AS", "AF"], seed=2),
        "strand": drawn(["+", "-"], seed=3),
        "vote": drawn([-1, 0, 1], seed=4),
        "price": drawn([499, 999, 1499, 1999], seed=5),
    }
    assert alarms(warehouse.audit(table)) == {}


def test_a_heap_of_zeros_is_judged_by_the_data_under_any_name(warehouse):
    names = ("serum", "insulin", "c7")
    apart = planted(drawn(lambda r: round(r.gauss(120, 25))), 0, every=4)
    report = warehouse.audit(clean() | dict.fromkeys(names, apart))
    assert alarms(report) == {f"placeholders/sentinel_number:{name}": 100 for name in names}
    assert "Real values run from about " in report.findings[0].message


def test_zeros_near_real_values_are_missing_only_where_other_columns_use_zero_so(warehouse):
    names = ("serum", "insulin", "c7")
    skewed = planted(drawn(lambda r: round(r.lognormvariate(4.8, 0.6))), 0, every=2)
    table = clean() | dict.fromkeys(names, skewed)
    table |= {  # true zeros, whatever the other columns do
        "visits": drawn(lambda r: int(r.expovariate(0.1))),
        "c8": drawn(lambda r: max(0.0, round(r.gauss(0, 6), 1))),
        "rainfall": skewed,
        "discount": skewed,
    }
    assert alarms(warehouse.audit(table)) == {}
    clear = dict.fromkeys(("c1", "c2"), planted(MASS, 0.0))
    flagged = {f"placeholders/sentinel_number:{name}" for name in (*names, *clear)}
    assert set(alarms(warehouse.audit(table | clear))) == flagged


@pytest.mark.parametrize(("name", "severity"), [("valid_until", "info"), ("paid_on", "warning")])
def test_a_far_end_date_is_a_convention(warehouse, name, severity):
    report = warehouse.audit(clean() | {name: planted(DAYS, date(9999, 12, 31))})
    assert finding(report, f"placeholders/sentinel_date:{name}").severity == severity
    assert len(report.findings) == 1

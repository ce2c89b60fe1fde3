import pytest

from tests.tables import alarms


@pytest.mark.parametrize(
    ("kind", "spelling", "real", "impossible"),
    [
        ("date", None, ["2024-02-29", "2000-02-29"], ["2025-02-30", "2025-04-31", "1900-02-29"]),
        (
            "timestamp",
            None,
            ["2024-02-29", "2024-12-31T23:59:60.5+01:00", "2024-01-01 10:00"],
            ["2025-02-29 10:00:00", "2025-01-01T25:00:00Z", "2025-01-01 10:00:75"],
        ),
        ("time", None, ["00:00", "23:59:59.123"], ["25:00:00", "10:60"]),
        ("date", "dd/MM/yyyy", ["29/02/2024", "31/12/2025"], ["29/02/2025", "31/11/2025"]),
        ("date", "yyyyMMdd", ["20240229", "20250131"], ["20250230"]),
        ("date", "d MMM yy", ["29 Feb 24", "31 Jul 25"], ["31 Jun 25"]),
    ],
)
def test_a_day_or_an_hour_that_does_not_exist_breaks_the_contract(
    warehouse, contract, hold, kind, spelling, real, impossible
):
    options = f", logicalTypeOptions: {{format: {spelling}}}" if spelling else ""
    file = contract(f"- {{name: x, logicalType: {kind}, physicalType: text{options}}}")
    report = hold(warehouse, {"x": real + impossible}, file)
    assert alarms(report) == {f"contract/{'format' if spelling else 'type'}:x": len(impossible)}

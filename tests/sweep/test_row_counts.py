"""Volume and freshness from each run's row count."""

import random
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelie_sql.commands.sweep.row_counts import RowCounts
from pipelie_sql.core.options import Options
from tests.sweep.shop import day, swept
from tests.tables import alarms


def daily(seed=0, days=40):
    """Rows per day, with quiet weekends."""
    draw = random.Random(seed)
    return [round(draw.gauss(1000, 30) * (0.3 if day(n).weekday() > 4 else 1)) for n in range(days)]


def judged(totals, missed=()):
    """Each total is seen on the morning after its day."""
    counts = RowCounts([])
    for number, rows in enumerate(totals):
        options = Options.parse(as_of=f"{day(number + 1)}T06:00")
        if number not in missed:
            counts = counts.with_run(rows, str(rows), options)
    return {finding.code: finding.since for finding in counts.judge(options, None)[0]}


@settings(max_examples=15)
@given(st.integers(0, 999), st.sets(st.integers(1, 38), max_size=5))
def test_a_steady_table_is_quiet_even_if_sweeps_are_missed(seed, missed):
    assert judged(accumulate(daily(seed)), missed) == {}


def test_tables_that_stand_still_or_are_replaced_daily_are_quiet():
    assert judged([1000] * 40) == judged(daily()) == judged([50] * 20 + [51] * 20) == {}


@pytest.mark.parametrize(
    ("totals", "expected"),
    [
        (accumulate([*daily()[:36], *(n // 2 for n in daily()[36:])]), {"volume/drop": 36}),
        (accumulate([*daily()[:36], 0, 0, 0, 0]), {"freshness/stale": 36}),
        ([*daily()[:36], *(n // 2 for n in daily()[36:])], {"volume/drop": 36}),
        ([500] * 10 + [400] * 30, {"volume/drop": 10}),
    ],
)
def test_a_loss_is_dated(totals, expected):
    assert judged(totals) == {code: str(day(number)) for code, number in expected.items()}


def test_a_table_without_a_time_column_goes_stale_while_unchanged(duckdb):
    duckdb.execute("CREATE TABLE t AS SELECT i AS id FROM range(333) AS t(i)")
    for on in range(6):
        duckdb.execute(f"INSERT INTO t VALUES ({333 + on})")
        assert alarms(swept(duckdb, on=on)["t"]) == {}
    assert set(alarms(swept(duckdb, on=9)["t"])) == {"freshness/stale:*"}

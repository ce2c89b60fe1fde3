"""A case on each side of the sweep's thresholds, on figures alone."""

from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from pipelie_sql.checks import drift
from pipelie_sql.checks.freshness import STALE
from pipelie_sql.checks.volume import DROP
from pipelie_sql.commands.sweep import incremental, partitions
from pipelie_sql.commands.sweep.reader import TableReader
from pipelie_sql.commands.sweep.repairs import Observation, Status
from pipelie_sql.commands.sweep.row_counts import RowCount, RowCounts
from pipelie_sql.commands.sweep.summary import Arrivals, Partitions
from pipelie_sql.core.options import Options
from pipelie_sql.measures.profile import ColumnProfile, Profile
from tests.sweep.shop import day


def counts(sizes, days=None):
    days = days or range(len(sizes))
    return RowCounts(
        [RowCount(f"{day(n)}T06:00", rows, None) for n, rows in zip(days, sizes, strict=True)]
    )


def observed(rows=1000, on=0, newest=None, nulls=0):
    profile = Profile(rows, {"c": ColumnProfile("text", nulls)})
    return Observation(day(on), rows, [], day(on), {None: newest}, profile=profile)


@pytest.mark.parametrize(
    ("sizes", "severity"),
    [
        ([1000] * 4 + [901], None),
        ([1000] * 4 + [900], "warning"),
        ([1000] * 4 + [751], "warning"),
        ([1000] * 4 + [750], "critical"),
        ([1000] * 3 + [500], None),
        ([50] * 4 + [41], None),
        ([50] * 4 + [40], "warning"),
    ],
)
def test_a_table_that_keeps_its_rows_has_shrunk(sizes, severity):
    found, _ = counts(sizes).judge(Options.parse(), None)
    assert [f.severity for f in found if "rows_lost" in f.evidence] == [severity] * bool(severity)


@pytest.mark.parametrize(("falls", "keeps_rows"), [(3, True), (4, False)])
def test_a_table_keeps_its_rows_if_few_changes_lose_any(falls, keeps_rows):
    sizes = [*range(100, 131 - falls), *range(falls, 0, -1)]
    assert counts(sizes).keeps_rows is keeps_rows


@pytest.mark.parametrize(("sweeps_a_week", "is_judged"), [(5, True), (4, False)])
def test_rows_per_day_need_a_sweep_on_most_days(sweeps_a_week, is_judged):
    days = [n for n in range(71) if n % 7 < sweeps_a_week]
    _, chart = counts([1000 * n + n * n % 31 for n in days], days).judge(Options.parse(), None)
    assert bool(chart) is is_judged


@pytest.mark.parametrize(("rows", "status"), [(870, Status.OPEN), (890, Status.REPAIRED)])
def test_lost_rows_are_back(rows, status):
    lost = observed(100).measured(DROP.found(None, "", expected=1000, actual=100))
    assert observed(rows).status(lost) is status


@pytest.mark.parametrize(("nulls", "status"), [(0.09, Status.OPEN), (0.07, Status.REPAIRED)])
def test_nulls_are_back(nulls, status):
    rose = observed().measured(drift.NULLS_ROSE.found("c", "", before=0, after=0.9))
    assert observed(nulls=nulls).status(rose) is status


@pytest.mark.parametrize(("on", "status"), [(33, Status.REPAIRED), (34, Status.OPEN)])
def test_a_feed_has_resumed_only_while_its_last_row_is_recent(on, status):
    stale = observed().measured(STALE.found(None, "", last_seen=str(day(0)), usual_days=3))
    assert observed(on=on, newest=day(20)).status(stale) is status


@pytest.mark.parametrize(("on_new_days", "has_only_grown"), [(900, True), (899, False)])
def test_growth_is_left_to_volume_if_it_is_on_new_days(on_new_days, has_only_grown):
    arrivals = Arrivals("at", {str(day(1)): on_new_days}, True, True, 0)
    before, now = Profile(100, {}, str(day(0))), Profile(1100, {})
    assert incremental._has_only_grown(before, now, arrivals) is has_only_grown


@pytest.mark.parametrize(
    ("turnover", "on", "why"), [(250, 29, None), (251, 29, "much of it"), (250, 30, "in full on")]
)
def test_partitions_are_read_alone_until_much_has_changed_or_a_month_passed(turnover, on, why):
    known = SimpleNamespace(
        partitions=Partitions(profile={"rows": 1000, "columns": {}, "taken": str(day(0))}),
        report=SimpleNamespace(restored=list),
        arrivals=True,
    )
    known.report.details = SimpleNamespace(time_column="at")
    reader = TableReader(None, None, Options.parse(as_of=str(day(on))), None, None)
    changed = partitions.ChangedPartitions(
        reader, known, SimpleNamespace(whole="", parts={"b": "1"})
    )
    changed.kept = {"a": None}
    with pytest.raises(partitions.MustReadAll, match=why) if why else nullcontext():
        changed._admit(turnover)

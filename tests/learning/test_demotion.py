from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pipelie_sql
from pipelie_sql.checks.shared.arrivals import volume_chart
from pipelie_sql.checks.volume import volume_findings
from pipelie_sql.commands.learn import fitting
from pipelie_sql.commands.learn.features import KINDS, features
from pipelie_sql.series import judge_hours
from pipelie_sql.state.history import alarms, open_history
from tests.learning.examples import DAYS, DEEP, MILD, feed, judged, sweep

DEMOTE_ALL = {"trees": [], "threshold": 1, "reach": dict.fromkeys(KINDS, 99)}


def severities(counts, model=None, **options):
    with open_history() as history, history.writing() as db:
        if model is not None:
            alarms.store_model(db, model or None)
        return {f.code: f.severity for f in sweep(db, "w.s.new", counts, **options)}


@pytest.mark.parametrize(
    ("share", "found"),
    [
        (MILD, {"volume/drop": "info"}),
        (DEEP, {"volume/drop": "warning"}),
        (2, {"volume/spike": "warning"}),  # no spike was ever marked as expected
    ],
)
def test_only_what_resembles_the_expected_is_demoted(trained, share, found):
    assert severities(feed({DAYS - 3: share}, start=60)) == found


def test_a_demoted_alarm_comes_back_when_marked_real(trained, cli):
    counts = feed({DAYS - 3: MILD}, start=60)
    severities(counts)
    assert severities(counts, is_read=False) == {"volume/drop": "info"}
    assert "41  w.s.new: first seen 2021-06-11, not marked, demoted" in cli("label").out
    pipelie_sql.label(41, "real")
    assert severities(counts, is_read=False) == {"volume/drop": "warning"}


def test_a_demoted_alarm_comes_back_when_it_lasts_or_the_model_goes():
    lull = dict.fromkeys(range(DAYS - 4, DAYS + 1), 0.8)
    model = DEMOTE_ALL | {"trees": [["run_length", 4, 0.0, 2.0]]}
    assert severities(feed(lull), model) == {"volume/drop": "info"}
    assert severities(feed(lull, days=DAYS + 1)) == {"volume/drop": "warning"}
    (alarm,) = pipelie_sql.label()
    assert [seen["run_length"] for seen in alarm.sightings] == [4, 5]
    later = feed({DAYS - 3: MILD}, start=100)
    assert severities(later, DEMOTE_ALL) == {"volume/drop": "info"}
    assert severities(later, {}) == {"volume/drop": "warning"}


def test_an_alarm_that_was_raised_stays_raised():
    lull = dict.fromkeys(range(DAYS - 4, DAYS + 1), 0.8)
    severities(feed(lull))
    assert severities(feed(lull, days=DAYS + 1), DEMOTE_ALL) == {"volume/drop": "warning"}


def test_a_dip_does_not_hide_a_loss_that_goes_on():
    counts = feed(dict.fromkeys(range(48, 60), 0.8) | {57: 0.4}, days=60)
    (finding,), _ = judged(counts)
    assert (finding.until, finding.evidence["earlier"]) == (None, "on 2021-04-27")


@settings(max_examples=40)
@given(st.integers(25, DAYS - 2), st.integers(20, DAYS), st.floats(0.1, 2.5))
def test_no_alarm_over_an_empty_day_can_be_demoted(empty, step, share):
    counts = feed(dict.fromkeys(range(step, DAYS), share) | {empty: 0})
    findings, chart = judged(counts)
    day = chart["buckets"][empty]
    over = [f for f in findings if f.since <= day <= (f.until or day)]
    assert over
    assert all(features(finding, chart) is None for finding in over)


def test_an_hourly_alarm_has_its_hour():
    start = datetime(2021, 3, 1)
    counts = {start + timedelta(hours=at): 1000 + at * at % 41 for at in range(24 * 28)}
    counts[datetime(2021, 3, 27, 14)] = 300
    verdict = judge_hours(counts, datetime(2021, 3, 29))
    seen = features(volume_findings(verdict, "at")[0], volume_chart(verdict))
    assert (seen["weekday"], seen["hour"], round(seen["change"], 1)) == (5, 14, 0.7)


def test_the_stored_trees_score_as_scikit_learn_does(trained, monkeypatch):
    from sklearn.ensemble import GradientBoostingClassifier as Boosting

    fitted, fit = [], Boosting.fit
    monkeypatch.setattr(Boosting, "fit", lambda *given: fitted.append(fit(*given)) or fitted[-1])
    marked = pipelie_sql.label()  # as many real as expected, so the prior odds are even
    model = fitting._boost(marked)
    rows = [alarm.sightings[0] for alarm in marked]
    theirs = fitted[0].decision_function([list(row.values()) for row in rows])
    assert [model.score(row) for row in rows] == pytest.approx(list(theirs), abs=0.01)

"""Around holidays a loss is an incident or a lull, and never passes in silence."""

import random
from datetime import date, datetime, time, timedelta

import pytest

from pipelie_sql.checks.volume import volume_findings
from pipelie_sql.series import judge_days, judge_hours

NOW = datetime(2025, 1, 4)  # after a midweek Christmas
CHRISTMAS, NEW_YEAR = date(2024, 12, 25), date(2025, 1, 1)


def feed(days=120, weekend=1.0, holiday=1.0, since=NEW_YEAR, left=1.0, seed=0):
    draw, counts = random.Random(seed), {}
    for day in (NOW.date() - timedelta(back) for back in range(1, days + 1)):
        level = 2400 * (weekend if day.weekday() > 4 else 1) * (left if day >= since else 1)
        level *= holiday if (day.month, day.day) in ((12, 25), (1, 1)) else 1
        counts[day] = round(level * draw.gauss(1, 0.02))
    return counts


def found(verdict):
    return [(f.code, f.severity, f.since[:10]) for f in volume_findings(verdict, None)]


@pytest.mark.parametrize("weekend", [1, 0.5, 0])
def test_a_feed_that_ran_flat_through_christmas_is_judged_as_on_any_day(weekend):
    verdict = judge_days(feed(weekend=weekend, left=0.7), NOW)
    assert found(verdict) == [("volume/drop", "critical", str(NEW_YEAR))]


@pytest.mark.parametrize(
    ("history", "country"),
    [({}, None), ({"weekend": 0.5}, "US"), ({"weekend": 0.5, "days": 400}, None)],
)
def test_flat_weeks_and_earlier_holidays_show_it_too(history, country):
    counts = feed(since=date(2024, 12, 23), left=0.7, **history)
    verdict = judge_days(counts, NOW, country=country)
    assert found(verdict) == [("volume/drop", "critical", "2024-12-23")]


def test_hours_are_judged_alike():
    hours = {
        datetime.combine(day, time(hour)): rows
        + random.Random(hour + day.toordinal() * 24).randrange(150)
        for day, rows in feed(left=0.7).items()
        for hour in range(24)
    }
    assert found(judge_hours(hours, NOW)) == [("volume/drop", "critical", str(NEW_YEAR))]


def test_a_loss_that_a_holiday_may_explain_is_said():
    counts = feed(weekend=0.5, holiday=0.3, since=date(2024, 12, 23), left=0.7)
    assert found(judge_days(counts, NOW)) == [("volume/holiday", "info", "2024-12-23")]


@pytest.mark.parametrize("seed", range(10))
def test_a_clean_year_end_raises_no_alarm(seed):
    assert found(judge_days(feed(seed=seed), NOW)) == []
    assert judge_days(feed(weekend=0.5, holiday=0.3, seed=seed), NOW).incidents == ()


def test_a_bad_day_that_is_over_does_not_hide_a_loss_that_goes_on():
    counts = feed(since=date(2024, 11, 20), left=0.5) | {date(2024, 12, 10): 200}
    assert found(judge_days(counts, NOW)) == [("volume/drop", "critical", "2024-11-20")]

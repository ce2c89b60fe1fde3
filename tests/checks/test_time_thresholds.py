"""A case on each side of the thresholds that judge a table's days."""

from datetime import date, timedelta
from unittest.mock import patch

from pipelie_sql.checks import freshness, volume
from pipelie_sql.checks.shared import arrivals, locate
from pipelie_sql.measures.breakdown import Breakdown, SegmentColumn
from pipelie_sql.measures.clock import Clock
from pipelie_sql.measures.numbers import Numbers
from pipelie_sql.series import Incident
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.types import Kind
from tests.checks.summaries import (
    DAYS,
    NOW,
    TODAY,
    both_sides,
    column,
    drive,
    each,
    giving,
    in_turn,
    subject,
    timeline,
)


def runs_backwards(rows, name):
    table = subject([column("id", Kind.INTEGER)])
    with patch.object(freshness, "read_timeline", giving(timeline(name))):
        return drive(freshness.out_of_order(table), in_turn([[[1000, 0, rows]]]))[0]


def is_feed(name, newest):
    return freshness._may_be_feed(timeline(name, newest))


def waits_for(late):
    days = timeline(rows=100)
    with patch.object(Clock, "dated", lambda clock, rows: rows):
        return arrivals._usual_delay([each(DAYS, late), {}], days)


def takes_year(year):
    try:
        arrivals.check_options(subject(as_of=NOW.replace(year=year)))
    except PipelieError:
        return False
    return True


test_arrivals = both_sides(
    rare=(lambda n: runs_backwards(n, "created_at"), 10, 11),
    rare_in_loads=(lambda n: runs_backwards(n, "loaded_at"), 50, 51),
    event_feed_days=(lambda n: is_feed("created_at", TODAY - timedelta(n)), 730, 731),
    first_loads=(lambda year: is_feed("loaded_at", date(year, 1, 1)), 1971, 1970),
    late_share=(waits_for, 6, 5),
    first_year=(takes_year, 1000, 999),
    last_year=(takes_year, 9000, 9001),
)


def is_dated(bad_rows):
    finding = freshness.NULL_TIME.found("x", "")
    places = Breakdown(sum(bad_rows.values()), bad_rows, None, [])
    drive(locate._date(finding, places, subject(), timeline()), in_turn(Numbers()))
    return finding.since


def names_segment(rows):
    """A label with half of the rows before a drop of a quarter, and a third of them during it."""
    drop = Incident("drop", DAYS[-1], None, 750, 1000, False, None)
    before = Breakdown(rows, {}, None, [{"a": rows / 2}])
    during = before._replace(labels=[{"a": rows / 3}])
    source = SegmentColumn(column("source", Kind.TEXT), (("a", 0.5),))
    with patch.object(volume, "segment_columns", giving((source,))):
        steps = volume._segments(subject(), timeline(), [drop], TODAY)
        return drive(steps, in_turn([before, during]))[1]


test_places = both_sides(
    chance=(lambda n: is_dated({DAYS[50]: 2, DAYS[49 + n]: 1}), 5, 6),
    least_step=(lambda n: is_dated(each(DAYS, 10) | each(DAYS[80:], 10 + n)), 220, 180),
    segment_z=(names_segment, 450, 420),
)

"""The verdict on counts per day."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, tzinfo
from statistics import median

from .baseline import FEWEST_DAYS, RECENT, fit
from .calendar import DAY, DAYS_OFF, DayKind, classify, day_length, wall_clock
from .ceiling import find_ceilings
from .losses import Losses
from .lulls import find_lulls, judged_kinds
from .silence import find_gaps, overdue, split_silence
from .spans import Forecast, Span
from .verdict import Verdict

LOOK_BACK = 180  # days: enough for the weekly pattern and a trend, and cheap to count
EARLIEST = date(2, 1, 1)  # the year 1 is a placeholder, with no room for date arithmetic
SPARSE = 4  # rows a day, under which empty days are too common for a log scale
LONG_HISTORY = 60  # days; if so many hold too few with rows, waiting will not help
FEWEST_OPEN = 3 / 7  # of the days; a feed with fewer, such as a monthly one, may come on any
MOST_STRAY = 0.5  # days off with rows, per ordinary day; with more, the weekly pattern is false
TOO_LITTLE = f"too little history: it takes two weeks, and {FEWEST_DAYS} ordinary days with rows"
TOO_SPARSE = "rows arrive too seldom or too irregularly to expect a number each day"


def judge_days(
    counts: Mapping[date, int],
    now: datetime,
    *,
    zone: tzinfo = UTC,
    country: str | None = None,
    settle: timedelta = timedelta(0),
    look_back: int = LOOK_BACK,
) -> Verdict:
    """Judge rows per local day; a day left out had none.

    A naive `now` is local. A day is judged once it has been over for `settle`. The history is the
    `look_back` days up to the last arrival. An unknown `country` raises ValueError.
    """
    today = wall_clock(now, zone).date()
    stop = (wall_clock(now, zone) - settle).date()
    arrivals = [day for day, count in counts.items() if count > 0 and EARLIEST <= day <= today]
    if not arrivals:
        return Verdict(unjudged=TOO_LITTLE)
    last = max(arrivals)
    first = min(day for day in arrivals if (last - day).days <= look_back)
    # A silence is followed for the look-back only, so that an archive costs no more to judge.
    length = min((stop - first).days, (last - first).days + look_back + 1)
    days = [first + DAY * offset for offset in range(length)]
    if not days:
        return Verdict(unjudged=TOO_LITTLE)
    rows = [max(0, counts.get(day, 0)) for day in days]
    calendar = classify(days, rows, country)
    kinds = judged_kinds(days, calendar, counts, country)
    verdict = _judge(days, rows, calendar, kinds, zone, resumed=last >= stop)
    stale = verdict.stale and replace(verdict.stale, silent=(stop - last).days - 1)
    return replace(verdict, stale=stale, actual=dict(zip(days, rows, strict=True)))


def _judge(
    days: Sequence[date],
    rows: Sequence[int],
    calendar: Sequence[DayKind],
    kinds: Sequence[DayKind],
    zone: tzinfo,
    resumed: bool,
) -> Verdict:
    due = [kind not in DAYS_OFF for kind in kinds]
    # The first day may have begun at any hour. Days near a holiday are never learnt from.
    usable = [day for day in range(1, len(days)) if calendar[day] is DayKind.ORDINARY and rows[day]]
    if reason := _why_unjudged(rows, due, usable):
        if sum(due) < len(due) * FEWEST_OPEN or median(filter(None, rows)) < SPARSE:
            due = [kind is not DayKind.HOLIDAY for kind in kinds]
        return Verdict(stale=None if resumed else overdue(days, rows, due), unjudged=reason)

    lengths = [day_length(day, zone) for day in days]
    rates = [count / length for count, length in zip(rows, lengths, strict=True)]
    baseline = fit(rates, usable)
    ceilings = find_ceilings(rows, median(baseline.noise))
    hidden = {0, *(day for day, count in enumerate(rows) if not count)}
    capped = {day for span in ceilings for day in span.buckets if rows[day] == span.ceiling}
    if len(uncapped := [day for day in usable if day not in capped]) >= FEWEST_DAYS and capped:
        hidden, usable = hidden | capped, uncapped
        baseline = fit(rates, usable)
    losses = Losses(baseline, kinds, hidden)
    if suspect := losses.suspect_days():
        baseline = fit(rates, usable, suspect)
        losses = Losses(baseline, kinds, hidden)
    spans = ceilings + losses.spans()

    usual = [rate * length for rate, length in zip(losses.expected(spans), lengths, strict=True)]
    expected = [usual[day] if due[day] else float(count) for day, count in enumerate(rows)]
    forecast = Forecast(days, rows, expected, baseline.noise, baseline.trend)
    gaps = find_gaps(forecast, due)
    incidents, stale = split_silence(forecast, gaps, resumed)
    changes = (forecast.incident(span) for span in spans if not _edge_of_gap(span, gaps))
    # A level that jumps about can leave a day odd beside its neighbours, yet as expected.
    incidents += [i for i in changes if (i.actual > i.expected) == (i.variant == "spike")]
    workdays = [expected[day] if k is DayKind.CLOSED else usual[day] for day, k in enumerate(kinds)]
    as_any_day = replace(forecast, expected=workdays)
    explained = {0, *(day for span in spans + gaps for day in span.buckets)}
    sudden, lasting = losses.smallest_losses()
    return Verdict(
        incidents=tuple(sorted(incidents, key=lambda incident: incident.since)),
        lulls=tuple(map(as_any_day.incident, find_lulls(as_any_day, kinds, explained))),
        stale=stale,
        expected=dict(zip(days, expected, strict=True)),
        smallest_sudden_loss=sudden,
        smallest_lasting_loss=lasting,
    )


def _why_unjudged(rows: Sequence[int], due: Sequence[bool], usable: Sequence[int]) -> str | None:
    if len(usable) < FEWEST_DAYS or usable[-1] + 1 < RECENT:
        return TOO_LITTLE if len(rows) < LONG_HISTORY else TOO_SPARSE
    stray = sum(1 for count, is_due in zip(rows, due, strict=True) if count and not is_due)
    if stray > MOST_STRAY * len(usable) or median(rows[day] for day in usable) < SPARSE:
        return TOO_SPARSE
    return None


def _edge_of_gap(span: Span, gaps: Sequence[Span]) -> bool:
    """Whether it is the part day beside an outage, which seldom starts or ends at midnight."""
    part_day = span.variant == "drop" and len(span.buckets) == 1
    return part_day and any(gap.start == span.stop or gap.stop == span.start for gap in gaps)

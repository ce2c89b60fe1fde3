"""The verdict on counts per hour: the daily verdict, sharpened by hour-of-day seasons."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import accumulate
from statistics import median

from .baseline import split_variance, spread
from .calendar import DAY, DAYS_OFF, HOUR, DayKind, classify, clock_changes, is_weekend, wall_clock
from .ceiling import find_ceilings
from .daily import LOOK_BACK, judge_days
from .losses import DAY_GAIN, EXCUSED_LOSS, share_at
from .lulls import judged_kinds
from .silence import find_gaps, split_silence
from .spans import Forecast, Span, runs, z_score
from .verdict import Incident, Verdict

HOUR_Z = 2.5  # standard deviations for an hour to join a run: about 1 in 100 do by chance
RUN_Z = 7.0  # for the run; above a day's limit, since there are 24 times as many to try
FEWEST_PEERS = 6  # like hours, for a median that two bad ones do not move
OFTEN_EMPTY = 1 / 3  # of like hours; then a load comes at varying times, and none is due
SCHEDULED_HOURS = 0.1  # as `baseline.SCHEDULED`, but stricter: an hour has few rows to show it
LASTING_HOURS = 48  # a shorter incident of days is found again, and better, as a run of hours
EXPLAINED = 0.5  # of an incident's rows; where hours account for more, it would be said twice


def judge_hours(
    counts: Mapping[datetime, int],
    now: datetime,
    *,
    zone: tzinfo = UTC,
    country: str | None = None,
    settle: timedelta = timedelta(0),
    look_back: int = LOOK_BACK,
) -> Verdict:
    """As `judge_days`, for rows per hour. Naive hours are local; aware ones are converted."""
    now = wall_clock(now, zone)
    by_hour: Counter[datetime] = Counter()
    by_day: Counter[date] = Counter()
    for moment, count in counts.items():
        if count > 0 and (local := wall_clock(moment, zone)) <= now:
            by_hour[_floor(local)] += count
            by_day[local.date()] += count
    daily = judge_days(by_day, now, zone=zone, country=country, settle=settle, look_back=look_back)
    if daily.unjudged:
        return _in_hours(daily)

    first = min(hour for hour in by_hour if hour.date() in daily.actual)
    settled = _floor(now - settle)
    stop = min(settled, datetime.combine(max(daily.actual) + DAY, time(23)))
    hours = [first + HOUR * offset for offset in range((stop - first) // HOUR)]
    rows = [by_hour[hour] for hour in hours]
    days = [*daily.actual, stop.date()]
    calendar = classify(days, [by_day[day] for day in days], country)
    kinds = dict(zip(days, judged_kinds(days, calendar, by_day, country), strict=True))
    due = [kinds[hour.date()] not in DAYS_OFF and not clock_changes(hour, zone) for hour in hours]
    forecast = _forecast(hours, rows, due, daily)
    due = [is_due and mean > 0 for is_due, mean in zip(due, forecast.expected, strict=True)]
    gaps = find_gaps(forecast, due)
    incidents, stale = split_silence(forecast, gaps, resumed=max(by_hour) >= stop)
    stale = stale and replace(stale, silent=(settled - max(by_hour)) // HOUR - 1)
    daily = _in_hours(daily)
    lasting = [
        _sharpen(forecast, incident)
        for incident in daily.incidents
        if incident.variant != "gap" and incident.signals.run_length > LASTING_HOURS
    ]
    ceilings = find_ceilings(rows, median(forecast.noise))
    spans = ceilings + [
        span for span in lasting if not any(span.overlaps(ceiling) for ceiling in ceilings)
    ]
    explained = {i for span in spans + gaps for i in range(span.start - 1, span.stop + 1)}
    testable = [
        due[index] and index not in explained and kinds[hour.date()] is DayKind.ORDINARY
        for index, hour in enumerate(hours)
    ]
    spans += _odd_runs(forecast, testable)
    incidents += map(forecast.incident, spans)
    # Hours date an incident better than days do.
    finer = [forecast.incident(span) for span in spans + gaps]
    incidents += [i for i in daily.incidents if not _explained(i, finer, now)]
    noise = median(
        n for n, is_due in zip(forecast.noise, due, strict=True) if is_due or not any(due)
    )
    return replace(
        daily,
        incidents=tuple(sorted(incidents, key=lambda incident: incident.since)),
        stale=stale or daily.stale,
        actual=dict(zip(hours, rows, strict=True)),
        expected=dict(zip(hours, forecast.expected, strict=True)),
        smallest_sudden_loss=max(EXCUSED_LOSS, share_at(RUN_Z, noise)),
    )


def _forecast(
    hours: Sequence[datetime], rows: Sequence[int], due: Sequence[bool], daily: Verdict
) -> Forecast:
    """Each hour's expected rows: its usual share of its day's expected rows."""
    totals = dict(daily.expected)
    today = max(totals) + DAY
    totals[today] = totals.get(today - 7 * DAY) or totals.get(today - 14 * DAY, 0.0)
    shares: defaultdict[tuple[object, int], list[float]] = defaultdict(list)
    for hour, count, is_due in zip(hours, rows, due, strict=True):
        if is_due and (total := daily.actual.get(hour.date())):
            for key in _seasons(hour):
                shares[key].append(count / total)
    usual = {key: _usual(values) for key, values in shares.items() if len(values) >= FEWEST_PEERS}
    expected = [
        totals[hour.date()] * next((usual[key] for key in _seasons(hour) if key in usual), 0.0)
        if is_due
        else float(count)
        for hour, count, is_due in zip(hours, rows, due, strict=True)
    ]

    errors: defaultdict[int, list[tuple[float, float]]] = defaultdict(list)
    for hour, count, mean, is_due in zip(hours, rows, expected, due, strict=True):
        if is_due and mean and daily.actual.get(hour.date()):
            errors[hour.hour].append((z_score(count, mean, 1), 1 / mean))
    parts = {hour: _noise_parts(pairs) for hour, pairs in errors.items()}
    noise = []
    for hour, mean in zip(hours, expected, strict=True):
        beyond, poisson = parts.get(hour.hour, (1.0, 1.0))
        noise.append(beyond + poisson / (mean or 1))
    before, after = (sum(list(totals.values())[week]) for week in (slice(1, 8), slice(-8, -1)))
    trend = (after / before) ** (1 / (len(totals) - 9)) - 1 if before else 0.0
    return Forecast(hours, rows, expected, noise, trend)


def _seasons(hour: datetime) -> tuple[tuple[object, int], ...]:
    """The keys of the hours like this one, most alike first."""
    return (hour.weekday(), hour.hour), ("weekend" if is_weekend(hour) else "weekday", hour.hour)


def _usual(shares: list[float]) -> float:
    """An hour's usual share of its day, or 0 if it is often empty."""
    return median(shares) if shares.count(0) < OFTEN_EMPTY * len(shares) else 0.0


def _noise_parts(errors: list[tuple[float, float]]) -> tuple[float, float]:
    variance = spread(error for error, _ in errors) ** 2
    return split_variance(variance, median(chance for _, chance in errors), SCHEDULED_HOURS)


def _sharpen(forecast: Forecast, incident: Incident) -> Span:
    """An incident of days, in hours. A step's edges move to where the counts crossed half way."""
    end = len(forecast.buckets)
    start = bisect_left(forecast.buckets, incident.since)
    stop = bisect_right(forecast.buckets, incident.until) if incident.until else end
    if incident.variant not in ("drop", "spike"):
        return Span(incident.variant, start, stop)
    ratio = incident.actual / max(1, incident.expected)
    fit = [
        (ratio - 1) * (count - mean * (1 + ratio) / 2)
        for count, mean in zip(forecast.counts, forecast.expected, strict=True)
    ]
    total = [0.0, *accumulate(fit)]
    start = min(range(start + 23, max(0, start - 24), -1), key=total.__getitem__)
    if stop < end:
        stop = max(range(stop - 23, min(end, stop + 24)), key=total.__getitem__)
    return Span(incident.variant, start, stop)


def _odd_runs(forecast: Forecast, testable: Sequence[bool]) -> Iterator[Span]:
    scores = [forecast.z(index) if ok else None for index, ok in enumerate(testable)]
    for sign, least in ((-1, EXCUSED_LOSS), (1, DAY_GAIN)):
        flags = [
            sign * z > HOUR_Z if z is not None else False if forecast.expected[index] else None
            for index, z in enumerate(scores)
        ]
        for run in runs(flags):
            actual, expected = (
                sum(row[i] for i in run) for row in (forecast.counts, forecast.expected)
            )
            z = sum(scores[index] or 0 for index in run) / len(run) ** 0.5
            late = sign < 0 and run.start == len(scores) - 1
            if abs(z) > RUN_Z and sign * (actual / expected - 1) > least and not late:
                yield Span("spike" if sign > 0 else "drop", run.start, run.stop)


def _explained(incident: Incident, finer: Sequence[Incident], now: datetime) -> bool:
    """Whether incidents of hours account for most of an incident of days."""
    rows = sum(
        other.rows
        for other in finer
        if other.since <= (incident.until or now)
        and incident.since <= (other.until or now)
        and (other.variant == "spike") == (incident.variant == "spike")
    )
    return rows > EXPLAINED * incident.rows


def _in_hours(daily: Verdict) -> Verdict:
    incidents = tuple(
        replace(
            incident,
            since=datetime.combine(incident.since, time()),
            until=incident.until and datetime.combine(incident.until, time(23)),
            signals=replace(incident.signals, run_length=24 * incident.signals.run_length, hour=0),
        )
        for incident in daily.incidents
    )
    stale = daily.stale and replace(
        daily.stale,
        last_seen=datetime.combine(daily.stale.last_seen, time()),
        since=datetime.combine(daily.stale.since, time()),
        silent=24 * daily.stale.silent,
        usual=24 * daily.stale.usual,
    )
    return replace(daily, incidents=incidents, stale=stale, actual={})


def _floor(moment: datetime) -> datetime:
    return moment.replace(minute=0, second=0, microsecond=0, fold=0)

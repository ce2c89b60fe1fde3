"""Days or hours with too few rows, or too many."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import date
from typing import Any

from pipelie_sql.core.findings import Finding, NotChecked, Note, Severity
from pipelie_sql.core.phrasing import percent
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures.base import Asking
from pipelie_sql.measures.breakdown import BreakdownSurvey
from pipelie_sql.measures.numbers import NumberSurvey
from pipelie_sql.series import Incident, Verdict
from pipelie_sql.series.calendar import DAY
from pipelie_sql.series.daily import LOOK_BACK
from pipelie_sql.series.statistics import proportions_z
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.errors import StatementError, Stopped
from pipelie_sql_dialects.types import TIMES

from .base import Check, Steps, Subject
from .shared.arrivals import count_column, period, read_arrivals, set_period, volume_chart
from .shared.locate import CONCENTRATED, segment_columns, segment_of
from .shared.time_column import Timeline, has_time_column, read_timeline

check = Check(
    "volume",
    "Days with too few rows, or too many.",
    has_time_column,
    traits=Trait.BY_ARRIVALS | Trait.BY_FORECAST | Trait.INCIDENT,
)

BACKLOG_DELAY = 3 * DAY  # after a loss, which allows for a weekend
BACKLOG_SIZE = 1.5  # times the loss, which is only an estimate
SEGMENT_Z = 5  # standard errors; many labels are tried, so one moves less by chance
OLD_LOSS = 0.4  # of the older days' rate; seasons and slow decline seldom take as much
FIRST_LOAD = 7 * DAY  # a table's first days, which may hold a backfill
FEWEST_OLDER = 28  # days that give a rate

_CRITICAL = " Critical where it is a quarter of the expected rows and still goes on."
GAP = check.variant(
    "gap",
    meaning="No rows arrived on days when they were due." + _CRITICAL,
    method="Empty days or hours that chance, closed weekdays, holidays and the feed's usual "
    "pauses do not explain.",
    fix="Find the loads that failed or were skipped, and run them again.",
    traits=Trait.LOSES_ROWS,
)
DROP = check.variant(
    "drop",
    meaning="Fewer rows arrived than season and trend lead one to expect, on one day or ever "
    "since one." + _CRITICAL,
    method="An EWMA forecasts each day's count, and a CUSUM of its errors finds lasting steps. "
    "A warning if the last 180 days have 40% fewer rows a day than the days before them.",
    fix="Look for a source that stopped, a new filter or a join that drops rows, then backfill.",
    traits=Trait.LOSES_ROWS,
)
LEAK = check.variant(
    "leak",
    meaning="A little more is lost each day." + _CRITICAL,
    method="A ramp of at least 7 days under the table's own trend.",
    fix="Look for a join to a table that is no longer refreshed, or a client version that is "
    "spreading and sends nothing.",
    traits=Trait.LOSES_ROWS,
)
SPIKE = check.variant(
    "spike",
    meaning="Far more rows arrived than expected, as when a load runs twice." + _CRITICAL,
    method="A day 65% over those around it, or a lasting step to about twice the rows.",
    fix="Check for a load that ran twice, a join that fans out, or a backlog that came at once.",
    traits=Trait.ADDS_ROWS,
)
CEILING = check.variant(
    "ceiling",
    meaning="The count stops at a round number, so the rest is being cut off." + _CRITICAL,
    method="A round count that is hit too often for chance, and never passed in between.",
    fix="Look for a LIMIT, a page size or a quota in the extract, then backfill.",
    traits=Trait.LOSES_ROWS,
)
_VARIANTS = {variant.code.partition("/")[2]: variant for variant in check.variants}
HOLIDAY = check.variant(
    "holiday",
    Severity.INFO,
    meaning="Fewer rows arrived on or around a holiday, which may be why. A feed that has run "
    "flat through holidays is judged as on any day instead.",
    method="Days near a holiday, or from 21 December to 7 January, that together are 10% and 5 "
    "standard deviations under an ordinary day.",
    fix="If this feed does not slow down on holidays, look for a failed load, then backfill.",
)


def volume_findings(verdict: Verdict, column: str | None) -> list[Finding]:
    """One finding for each kind of incident, with the others' dates, and the latest holiday dip."""
    found = [_finding(worst, others, verdict, column) for worst, others in _by_variant(verdict)]
    return found + [_lull(lull, column) for lull in verdict.lulls[-1:]]


def _by_variant(verdict: Verdict) -> Iterator[tuple[Incident, list[Incident]]]:
    for variant in _VARIANTS:
        if incidents := [i for i in verdict.incidents if i.variant == variant]:
            # A bad day that is over must not hide a loss that goes on.
            worst = max(
                incidents, key=lambda i: (i.until is None, not i.until and i.large, i.since)
            )
            yield worst, [incident for incident in incidents if incident is not worst]


def _lull(lull: Incident, column: str | None) -> Finding:
    finding = HOLIDAY.found(
        column,
        f"Rows are {percent(lull.rows / max(lull.expected, 1))} under an ordinary day's count "
        f"{period(lull.since, lull.until)}: about {lull.rows:,} fewer. A holiday may explain it.",
        actual=lull.actual,
        expected=lull.expected,
        rows_lost=lull.rows,
    )
    set_period(finding, lull.since, lull.until)
    return finding


def _finding(
    incident: Incident, others: list[Incident], verdict: Verdict, column: str | None
) -> Finding:
    when, rows = period(incident.since, incident.until), incident.rows
    change = percent(rows / max(incident.expected, 1))
    message = {
        "gap": f"No rows arrived {when}: about {rows:,} are missing.",
        "drop": f"Rows are {change} under the expected count {when}: about {rows:,} are missing.",
        "leak": f"Rows have slid away from their trend {when}: about {rows:,} are missing.",
        "spike": f"Rows are {change} over the expected count {when}: about {rows:,} too many.",
        "ceiling": f"The count stops at {incident.ceiling or 0:,} {when}, which looks like a cap.",
    }[incident.variant]
    signals = asdict(incident.signals)
    evidence = {
        "actual": incident.actual,
        "expected": incident.expected,
        "rows_extra" if incident.variant == "spike" else "rows_lost": rows,
        "ceiling": incident.ceiling,
        "smallest_sudden_loss": verdict.smallest_sudden_loss,
        "smallest_lasting_loss": verdict.smallest_lasting_loss,
        "signals": {name: round(value, 4) for name, value in signals.items() if value is not None},
        "earlier": "; ".join(period(other.since, other.until) for other in others[-10:]) or None,
    }
    if others:
        message += f" It also happened {period(others[-1].since, others[-1].until)}."
    if incident.variant == "spike" and any(_catches_up(incident, i) for i in verdict.incidents):
        message += " It follows a loss, so it looks like a backlog catching up."
        evidence["backlog"] = True
    finding = _VARIANTS[incident.variant].found(column, message)
    finding.evidence = {
        name: round(value, 3) if isinstance(value, float) else value
        for name, value in evidence.items()
        if value is not None
    }
    if incident.large and incident.until is None and "backlog" not in evidence:
        finding.severity = Severity.CRITICAL
    set_period(finding, incident.since, incident.until)
    return finding


def _catches_up(spike: Incident, loss: Incident) -> bool:
    is_next = loss.until is not None and loss.until < spike.since <= loss.until + BACKLOG_DELAY
    return is_next and loss.variant != "spike" and spike.rows <= BACKLOG_SIZE * loss.rows


@check.once
def counts_over_time(subject: Subject) -> Steps:
    arrivals = yield from read_arrivals(subject)
    if arrivals is None or not arrivals[0].holds_history:
        return
    timeline, verdict = arrivals
    exhibits = subject.exhibits
    exhibits.series = volume_chart(verdict)
    if verdict.unjudged:
        yield Note(f"Volume was not judged: {verdict.unjudged}.")
        return
    incidents = [incident for incident, _ in _by_variant(verdict)]
    segments = yield from _segments(subject, timeline, incidents, max(verdict.actual))
    findings = volume_findings(verdict, timeline.column.name)
    for finding, incident in zip(findings, incidents, strict=False):
        if segment := segments.get(incident):
            ((name, label),) = segment.items()
            finding.segment = segment
            finding.message += f" All or nearly all are rows where {name} is {label!r}."
        if incident.variant == "spike":
            finding.at_fault = timeline.clock.during(incident.since, incident.until)
    if not any(finding.is_a(DROP) for finding in findings):
        findings += yield from _old_loss(subject, timeline)
    for finding in findings:
        exhibits.charts[finding.fingerprint] = exhibits.series
        yield finding


def _old_loss(subject: Subject, timeline: Timeline) -> Asking[list[Finding]]:
    """A warning if the look-back has far fewer rows a day than the days before it had."""
    column, older = timeline.column, timeline.unjudged
    if not older or column.kind not in TIMES or count_column(subject):
        return []
    times, start = (yield from NumberSurvey(column)), min(timeline.days)
    backfill_ends = times.points[0].value + FIRST_LOAD.total_seconds()
    first = [point for point in times.points if point.value <= backfill_ends][-1]
    days = (start - timeline.clock.day_of(first.value)).days
    if days < FEWEST_OLDER:
        return []
    before = (older - first.through * (subject.rows - timeline.undated)) / days
    now = sum(timeline.rows[day] for day in timeline.days) / ((max(timeline.days) - start).days + 1)
    if now > (1 - OLD_LOSS) * before:
        return []
    message = (
        f"About {now:,.0f} rows a day have arrived since {start}, {percent(1 - now / before)} "
        f"under the {before:,.0f} a day before that. If this is expected, --accept it."
    )
    return [DROP.found(column, message, rows_a_day=round(now), rows_a_day_before=round(before))]


def describe_time_column(subject: Subject) -> Steps:
    """Say which column is the time, and whether the table is an archive. Runs in every audit."""
    timeline = yield from read_timeline(subject)
    options = subject.options
    if timeline is None:
        if options.time_column in subject.table.unreadable:
            yield NotChecked(options.time_column, check.name, "the time column cannot be read")
        elif options.count_column and subject.rows:
            yield NotChecked(options.count_column, check.name, "name its time with --time-column")
        elif has_time_column(subject):
            yield Note("No column looks like the time of arrival; name one with --time-column.")
        return
    name, how = timeline.column.name, "declared" if timeline.is_declared else "guessed"
    subject.exhibits.time_column = {
        "name": name,
        "source": how,
        "archive": timeline.is_archive,
        "newest": timeline.newest and timeline.newest.isoformat(),
    }
    remark = ""
    if timeline.undated == subject.rows:
        reason = "it holds no date, timestamp, ISO text such as 2026-03-10 or epoch number"
        yield NotChecked(name, check.name, reason)
    elif timeline.is_archive:
        remark = (
            f" It ended on {timeline.newest}, so the table may be an archive: its volume and cliffs"
            " are not judged. To judge them, and to fail if it is stale, give --time-column."
        )
    elif timeline.is_replayed:
        remark = " Rows after --as-of are left out of the time checks."
    elif timeline.newest and not timeline.holds_history:
        remark = " It moves when a row changes, so only freshness is judged."
    elif timeline.unjudged:
        remark = (
            f" Only its last {LOOK_BACK} days are judged day by day: an older loss may not show."
        )
    yield Note(f"Time column: {name} ({how}).{remark}")


def _segments(
    subject: Subject, timeline: Timeline, incidents: list[Incident], end: date
) -> Asking[dict[Incident, dict[str, Any]]]:
    """The label whose rows account for each change, by its share before and during it."""
    changes = [i for i in incidents if i.variant in ("drop", "leak", "spike") and i.actual]
    clock, weight = timeline.clock, count_column(subject)
    try:
        categories = (yield from segment_columns(subject)) if changes else ()
        if not categories:
            return {}
        windows = [
            sql.any_of(*(clock.during(*span) for span in spans))
            for incident in changes
            for spans in _windows(incident, end)
        ]
        places = yield [BreakdownSurvey(window, clock, categories, weight) for window in windows]
    except (Stopped, StatementError):
        return {}  # the finding stands without its place
    found = {}
    for incident, before, during in zip(changes, places[::2], places[1::2], strict=True):
        best = 0.0
        for category, old, new in zip(categories, before.labels, during.labels, strict=True):
            for label, _ in category.shares if before.rows and during.rows else ():
                usual, share = old.get(label, 0) / before.rows, new.get(label, 0) / during.rows
                change = share * incident.actual - usual * incident.expected
                part = change / ((incident.actual - incident.expected) or 1)
                z = abs(proportions_z(usual, before.rows, share, during.rows))
                score = min(part, 1) - usual
                if part >= CONCENTRATED and z > SEGMENT_Z and score > best:
                    best, found[incident] = score, segment_of(category, label)
    return found


def _windows(incident: Incident, end: date) -> tuple[list[tuple[date, date]], ...]:
    """The same weekdays in the four weeks before the incident, and the incident itself."""
    since, until = incident.since, incident.until or end
    if until - since >= 6 * DAY:
        return [(since - 28 * DAY, since - DAY)], [(since, until)]
    earlier = [(since - 7 * weeks * DAY, until - 7 * weeks * DAY) for weeks in range(1, 5)]
    return earlier, [(since, until)]

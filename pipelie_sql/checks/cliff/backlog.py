"""Steps that are work catching up, not a change at the source."""

from collections.abc import Mapping
from datetime import date

from sqlglot import exp

from pipelie_sql.core.findings import Finding, Severity
from pipelie_sql.core.knowledge import roles
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Asking
from pipelie_sql.measures.clock import Clock
from pipelie_sql.series.calendar import DAY, WEEK
from pipelie_sql.series.steps import Step
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.types import TIMES, Column

from ..base import Subject
from ..shared.time_column import Role, Timeline, role_of

_STAGE = roles.vocabulary("status state stage phase")
STAGE_DAYS = 4  # for which new rows may well be at an early stage
SHORTEST_DELAY = 0.25  # days; a quicker step is done by the time that a day is judged
UNFINISHED = 0.7  # of its best day's share is filled on the last day, at most
BEST_OF_DAYS = 60  # long enough for the slowest rows to be completed
LONGEST_SURGE = 7  # days; a longer one cannot be set against the week before
SURGE, LULL = 1.4, 0.6  # times the rows of a week before; ordinary weeks differ by less


def delays(subject: Subject, clock: Clock) -> dict[Column, aggregates.Aggregate]:
    """For each other time column, the mean number of days by which it follows the arrival."""
    by = aggregates.Grouping(where=clock.is_recent, sampled=True)
    later = (
        column
        for column in subject.table.of_kind(*TIMES)
        if column != clock.column and role_of(column) is not Role.LOADED
    )
    template = "CASE WHEN :t - :arrival BETWEEN 0 AND 1e7 THEN (:t - :arrival) / 86400 END"
    return {
        column: aggregates.Aggregate(
            exp.Avg(this=sql.expression(template, t=column.number, arrival=clock.seconds)), by
        )
        for column in later
    }


def days_pending(subject: Subject, timeline: Timeline) -> Asking[float]:
    """How many of the last days may still be open: a later time, such as shipping, is not set."""
    clock, longest = timeline.clock, 0.0
    for column, delay in delays(subject, clock).items():
        mean, filled = yield [delay, aggregates.filled(column, clock.by_day)]
        by_day = clock.dated(filled)
        shares = [by_day[day] / timeline.rows[day] for day in timeline.days[-BEST_OF_DAYS:]]
        if mean and mean >= SHORTEST_DELAY and shares[-1] < UNFINISHED * max(shares):
            longest = max(longest, 2 * mean + 1)
    return longest


def excuse_backlog(finding: Finding, step: Step, timeline: Timeline, pending: float) -> None:
    """Say so, and lower the severity, if the step looks like a backlog."""
    is_mix = finding.has(Trait.OF_MIX)
    if is_mix and roles.suggests(finding.column or "", _STAGE):
        pending = max(pending, STAGE_DAYS)
    is_unfinished = is_mix or (finding.has(Trait.EMPTIES) and finding.column is not None)
    is_recent = step.until is None and (timeline.today - step.since).days <= pending
    if is_unfinished and is_recent and "replaced_by" not in finding.evidence:
        why = "only the newest rows differ, and they have not had the usual time to be completed"
        finding.severity = Severity.INFO
    elif _is_catching_up(step, timeline.rows):
        why = "it came with a surge of rows after a lull"
        finding.severity = Severity.INFO if is_mix else Severity.WARNING
    else:
        return
    finding.message += f" This looks like a backlog catching up, not a change at the source: {why}."
    finding.evidence["backlog"] = True


def _is_catching_up(step: Step, rows: Mapping[date, int]) -> bool:
    def against_week_before(first: date, days: int) -> float:
        now, then = (
            sum(rows.get(first + (n - back) * DAY, 0) for n in range(days)) for back in (0, WEEK)
        )
        return now / then if then else 1.0

    is_surge = step.days <= LONGEST_SURGE and against_week_before(step.since, step.days) > SURGE
    return is_surge and any(against_week_before(step.since - n * DAY, n) < LULL for n in (1, 2, 3))

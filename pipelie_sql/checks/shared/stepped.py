"""What every finding of a step in a column has: its days, its chart, and rows from both sides."""

from math import exp, log
from typing import NamedTuple

from sqlglot.expressions import Star, Subquery

from pipelie_sql.core.findings import Finding
from pipelie_sql.core.phrasing import percent
from pipelie_sql.series.calendar import DAY
from pipelie_sql.series.steps import DayValue, Step
from pipelie_sql_dialects import sql

from ..base import Subject
from .arrivals import chart, set_period
from .time_column import Timeline


class Cliff(NamedTuple):
    finding: Finding
    step: Step
    daily: list[DayValue]
    title: str  # of its chart
    is_share: bool = True  # else the values are logarithms


def figure(logarithm: float) -> str:
    return f"{exp(logarithm):,.0f}" if logarithm > log(100) else f"{exp(logarithm):.3g}"


def ending(step: Step, is_share: bool = True) -> str:
    """A sentence on the repair, if there was one."""
    if step.afterwards is None:
        return ""
    back = "back" if step.recovery == "full" else "only partly back"
    level = percent(step.afterwards) if is_share else figure(step.afterwards)
    return f" It lasted through {step.until}, and is {back} since, at {level}."


def dated(cliff: Cliff, subject: Subject, timeline: Timeline) -> Finding:
    """The cliff's finding, with its predicate confined to the step."""
    finding, step, daily, title, is_share = cliff
    clock, table = timeline.clock, subject.table
    real = float if is_share else exp
    finding.at_fault = sql.all_of(finding.at_fault, clock.during(step.since, step.until))
    set_period(finding, step.since, step.until)
    levels = {"before": step.before, "after": step.during, "now": step.afterwards}
    finding.evidence |= {k: float(f"{real(v):.4g}") for k, v in levels.items() if v is not None}
    if step.recovery:
        finding.evidence["recovery"] = step.recovery

    eve = max((r.day for r in daily if r.day < step.since), default=step.since - DAY)
    sides = []
    for side in (clock.during(eve, eve), finding.at_fault):
        row = table.stored(table.columns, side).from_(table.shown_relation or table.relation)
        if not table.unreadable:
            row.set("expressions", [Star()])
        sides.append(Subquery(this=row.limit(1)))
    finding.evidence["both_sides_sql"] = table.dialect.render(sql.union_all(sides))

    actual = {point.day: real(point.value) for point in daily}
    expected = dict.fromkeys(actual, real(step.before))
    subject.exhibits.charts[finding.fingerprint] = chart(title, actual, expected, is_share)
    return finding

"""What every finding of a step in a column has: its days, its chart, and rows from both sides."""

from collections.abc import Callable, Sequence

from sqlglot import exp

from pipelie_sql.core.findings import Finding
from pipelie_sql.series.calendar import DAY
from pipelie_sql.series.steps import DayValue, Step
from pipelie_sql_dialects import sql

from ..base import Subject
from .arrivals import chart, set_period
from .time_column import Timeline


def ending(step: Step, shown: Callable[[float], str]) -> str:
    """A sentence on the repair, if there was one."""
    if step.afterwards is None:
        return ""
    back = "back" if step.recovery == "full" else "only partly back"
    return f" It lasted through {step.until}, and is {back} since, at {shown(step.afterwards)}."


def dated(
    finding: Finding,
    step: Step,
    daily: Sequence[DayValue],
    subject: Subject,
    timeline: Timeline,
    title: str,
    scale: Callable[[float], float] | None = None,
) -> Finding:
    """Confine the finding's predicate to the step. `scale` undoes a logarithm; else a share."""
    clock, table, real = timeline.clock, subject.table, scale or float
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
            row.set("expressions", [exp.Star()])
        sides.append(exp.Subquery(this=row.limit(1)))
    finding.evidence["both_sides_sql"] = table.dialect.render(sql.union_all(sides))

    actual = {point.day: real(point.value) for point in daily}
    expected = dict.fromkeys(actual, real(step.before))
    subject.exhibits.charts[finding.fingerprint] = chart(title, actual, expected, scale is None)
    return finding

"""Feature times that are later than the event."""

from pipelie_sql.checks.base import Steps, Subject
from pipelie_sql.core.findings import Severity
from pipelie_sql.core.knowledge import roles
from pipelie_sql.measures.aggregates import rows_where
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import TIMES, Column, Kind

from .variants import FUTURE_FEATURE, Setup

# As often the time of an outcome as of a plan.
_EITHER = roles.vocabulary(
    "to end ends next target delivery departure checkin checkout termination"
)


def future_features(setup: Setup, subject: Subject) -> Steps:
    event = setup.event_time
    if event is None:
        return
    times = [column for column in setup.features(subject) if column.kind in TIMES]
    is_late = [_is_later(column, event) for column in times]
    counts = yield [rows_where(predicate) for predicate in is_late]
    for column, predicate, rows in zip(times, is_late, counts, strict=True):
        is_plan = roles.suggests(column.name, roles.PLANNED - _EITHER)
        yield FUTURE_FEATURE.found(
            column,
            f"It is later than {event.name}."
            + (" That is harmless if it is a plan that was known by then." if is_plan else ""),
            predicate,
            severity=Severity.WARNING if is_plan else None,
            rows=rows,
        )


def _is_later(column: Column, event: Column) -> Expr:
    if column.kind is event.kind:
        return sql.expression(":a > :b", a=column.value, b=event.value)
    by_day = Kind.DATE in (column.kind, event.kind)
    template = "FLOOR(:a / 86400) > FLOOR(:b / 86400)" if by_day else ":a > :b"
    return sql.expression(template, a=column.number, b=event.number)

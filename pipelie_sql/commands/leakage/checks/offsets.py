"""Three signs that a difference comes from a time zone."""

from collections.abc import Mapping
from typing import NamedTuple

from pipelie_sql.core.knowledge import roles
from pipelie_sql.core.phrasing import counted
from pipelie_sql.measures.base import Records
from pipelie_sql.measures.pairs import Match
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import NUMBERS, TIMES

OFFSETS = range(-14, 15)  # hours
EXPLAINED = 0.9  # of the mismatches; the rest may have other causes
FEWEST_ROWS = 20  # fewer fit some offset by chance
PAIRED = 0.25  # of the pairs; an offset that keeps fewer compares other rows
CONFINED = 0.99  # of the mismatches; a day cut elsewhere changes no other hour
MOST_AFFECTED = 0.75  # of the pairs; hours that hold more would hold any mismatch
PairCounts = Mapping[float, tuple[int, int]]  # pairs of rows, and those that differ


class Shift(NamedTuple):
    hours: int  # serving's clock less training's
    reason: str


def gap_in_hours(match: Match, training: Expr, serving: Expr) -> Expr | None:
    """SQL for serving less training in hours, of a time, an hour of the day or an epoch."""
    is_number, words = match.kinds <= NUMBERS, roles.words(match.name)
    if is_number and {"hour", "hr"} & set(words):
        template = "(:b - :a) - 24 * FLOOR((:b - :a + 12) / 24)"
    elif match.kinds <= TIMES or (is_number and roles.names_time(match.name)):
        template = "ROUND(:b - :a) / 3600"
    else:
        return None
    return sql.expression(template, a=training, b=serving)


def by_gap(gaps: Records, mismatches: int) -> Shift | None:
    """The values differ by whole hours. Summer time adds the hour next to the usual one."""
    rows = {int(hours): n for hours, n in gaps}
    hours = max(rows, key=rows.__getitem__, default=0)
    beside = max(rows.get(hours - 1, 0), rows.get(hours + 1, 0))
    if rows.get(hours, 0) + beside < EXPLAINED * mismatches:
        return None
    return Shift(hours, f"Serving's values are {_ahead(hours)}, as in another time zone.")


def by_key_time(by_offset: PairCounts) -> Shift | None:
    """The values agree once the key's time is moved."""
    pairs, mismatches = by_offset.get(0, (0, 0))
    enough = max(FEWEST_ROWS, PAIRED * pairs)
    shares = {hours: wrong / n for hours, (n, wrong) in by_offset.items() if n >= enough}
    if not mismatches or not shares:
        return None
    best = min(shares, key=lambda hours: (shares[hours], abs(hours)))
    if shares[best] > (1 - EXPLAINED) * mismatches / pairs:
        return None
    reason = (
        f"Serving has the same values {_ahead(int(best))}, as if its window were in another zone."
    )
    return Shift(int(best), reason)


def by_midnight(by_hour: PairCounts) -> Shift | None:
    """Only events in the first or last hours of the day differ: the days are cut elsewhere."""
    pairs, mismatches = (sum(counts[at] for counts in by_hour.values()) for at in (0, 1))
    for hours in sorted(filter(None, OFFSETS), key=abs):
        span = range(24 - hours, 24) if hours > 0 else range(-hours)
        inside = [by_hour.get(hour, (0, 0)) for hour in span]
        is_confined = sum(wrong for _, wrong in inside) >= max(CONFINED * mismatches, FEWEST_ROWS)
        is_throughout = all(wrong or not n for n, wrong in inside)
        if is_confined and is_throughout and sum(n for n, _ in inside) <= MOST_AFFECTED * pairs:
            when = f"{counted(abs(hours), 'hour')} {'before' if hours > 0 else 'after'} midnight"
            reason = f"Only events in the {when} differ, as if days began in another time zone."
            return Shift(hours, reason)
    return None


def _ahead(hours: int) -> str:
    return f"{counted(abs(hours), 'hour')} {'later' if hours > 0 else 'earlier'}"

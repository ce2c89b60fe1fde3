"""Keys of JSON documents that appear, vanish or change type."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import NamedTuple

from pipelie_sql.core.findings import Finding
from pipelie_sql.core.phrasing import listed, percent
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures.payload import (
    BEGINS,
    PayloadKey,
    Payloads,
    PayloadSurvey,
    has_key,
    is_document,
)
from pipelie_sql.series.steps import DayValue, Step, find_step
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column, Kind

from .base import Check, Steps, Subject
from .shared.stepped import Cliff, dated, ending
from .shared.time_column import has_time_column, read_timeline

check = Check(
    "payload",
    "JSON whose keys changed from one day to the next.",
    has_time_column,
    traits=Trait.INCIDENT | Trait.STEP,
)

LEAST = 0.1  # of the documents; optional keys come and go by less
ABSENT = 0.01  # of the documents, which may be stragglers from another version
SAME_SHARE = 0.7  # a renamed key is in about as many documents as before, by this ratio
SAME_NAME = 0.6  # difflib's likeness of two names, at which it calls them a close match

_METHOD = "A step in the key's share of each day's sampled documents."
KEY_NEW = check.variant(
    "key_new",
    meaning="The documents gained a key, which nothing downstream may read yet.",
    method=_METHOD,
    fix="Check whether the key takes over from another, and whether it should be extracted.",
)
KEY_GONE = check.variant(
    "key_gone",
    meaning="A key vanished from the documents, or holds only null, so whatever extracts it gets "
    "NULL. A key that took its place on the same day is named.",
    method=_METHOD,
    fix="Ask the producer what became of the key, and update what extracts it.",
)
TYPE_CHANGED = check.variant(
    "type_changed",
    meaning="A key's values have a new JSON type, such as text where there were numbers.",
    method="A step in the type's share of the key's values.",
    fix="Make what extracts the key take both types, then reload from the first bad day.",
)


class Change(NamedTuple):
    key: PayloadKey
    step: Step
    readings: list[DayValue]
    new_type: str | None = None

    @property
    def name(self) -> str:
        return "a key" if self.key.name is None else repr(self.key.name)


@check.each(Kind.JSON, Kind.TEXT)
def keys(subject: Subject, column: Column) -> Steps:
    timeline = yield from read_timeline(subject, lambda clock: [PayloadSurvey(column, clock)])
    if timeline is None or not timeline.holds_history:
        return
    payloads = yield from PayloadSurvey(column, timeline.clock)
    for finding, change in _findings(column, payloads):
        finding.message += ending(change.step)
        title = f"Share of {change.name}" + (f" as {change.new_type}" if change.new_type else "")
        yield dated(Cliff(finding, change.step, change.readings, title), subject, timeline)


def _shares(counts: Mapping[date, int], totals: Mapping[date, int]) -> list[DayValue]:
    return [DayValue(day, min(counts.get(day, 0) / n, 1), n) for day, n in totals.items() if n]


def _changes(payloads: Payloads) -> tuple[list[Change], list[Change], list[Change]]:
    """The keys that came, those that went, and those of a new type."""
    came, went, retyped = [], [], []
    for key in payloads.keys:
        held = {
            day: sum(counts.get(day, 0) for counts in key.types.values())
            for day in payloads.documents
        }
        readings = _shares(held, payloads.documents)
        if step := find_step(readings, LEAST):
            if step.before < ABSENT:
                came.append(Change(key, step, readings))
            elif step.size < 0 and (step.during < ABSENT or step.before > 1 - ABSENT):
                went.append(Change(key, step, readings))
        for kind, counts in key.types.items() if len(key.types) > 1 else ():
            readings = _shares(counts, held)
            if (step := find_step(readings, LEAST, [1])) and step.before < ABSENT:
                retyped.append(Change(key, step, readings, kind))
    return came, went, retyped


def _findings(column: Column, payloads: Payloads) -> Iterator[tuple[Finding, Change]]:
    came, went, retyped = _changes(payloads)
    if gone := _latest(went):
        renames = {}
        for old in gone:
            if new := _successor(old, came):
                came.remove(new)
                renames[old.name] = new
        told = (
            f"{old.name} was renamed {renames[old.name].name}"
            if old.name in renames
            else f"{old.name} fell from {percent(old.step.before)} to "
            f"{percent(old.step.during)} of the documents"
            for old in gone
        )
        lacks = [sql.negated(has) for has in _having(column, gone)]
        finding = KEY_GONE.found(
            column,
            f"In {column.name}, {listed(told)} on {gone[0].step.since}.",
            sql.all_of(is_document(column), sql.any_of(*lacks) if lacks else None),
            keys=_names(gone),
        )
        pairs = ((old.key.name, renames[old.name].key.name) for old in gone if old.name in renames)
        if renamed := {old: new for old, new in pairs if old}:
            finding.evidence["renamed"] = renamed
            finding.fix = f"Extract the key by both names, then reload from {gone[0].step.since}."
        yield finding, gone[0]
    if added := _latest(came):
        names, since = listed(change.name for change in added), added[0].step.since
        at_fault = sql.any_of(*_having(column, added) or [is_document(column)])
        message = f"In {column.name}, {names} appeared on {since}."
        yield KEY_NEW.found(column, message, at_fault, keys=_names(added)), added[0]
    if changed := _latest(retyped):
        told = (f"{c.name} went from {_old_type(c)} to {c.new_type}" for c in changed)
        at_fault = sql.any_of(*_having(column, changed) or [is_document(column)])
        message = f"In {column.name}, {listed(told)} on {changed[0].step.since}."
        yield TYPE_CHANGED.found(column, message, at_fault, keys=_names(changed)), changed[0]


def _latest(changes: list[Change]) -> list[Change]:
    """The changes of the latest day that has any, largest first. One that goes on comes first."""
    if not changes:
        return []
    last = max((change.step for change in changes), key=lambda s: (s.until is None, s.since))
    together = (change for change in changes if abs((change.step.since - last.since).days) <= 1)
    return sorted(together, key=lambda change: -abs(change.step.size))


def _successor(old: Change, came: list[Change]) -> Change | None:
    from difflib import SequenceMatcher

    def likeness(new: Change) -> tuple[bool, float]:
        is_same_type = new.key.types.keys() == old.key.types.keys()
        return is_same_type, SequenceMatcher(None, old.name.lower(), new.name.lower()).ratio()

    fitting = (
        new
        for new in came
        if abs((new.step.since - old.step.since).days) <= 1
        and SAME_SHARE < -new.step.size / old.step.size < 1 / SAME_SHARE
    )
    best = max(fitting, key=likeness, default=None)
    return best if best and (likeness(best)[0] or likeness(best)[1] > SAME_NAME) else None


def _old_type(change: Change) -> str:
    others = {kind: sum(n.values()) for kind, n in change.key.types.items()}
    return max(others.keys() - {change.new_type}, key=lambda kind: (others[kind], kind))


def _names(changes: list[Change]) -> list[str]:
    return [change.key.name for change in changes if change.key.name is not None]


def _having(column: Column, changes: list[Change]) -> list[Expr]:
    return [
        has_key(column, change.key.name, [change.new_type] if change.new_type else BEGINS)
        for change in changes[:20]
        if change.key.name is not None
    ]

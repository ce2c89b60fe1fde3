"""Fields that go empty in a batch: NULL, blank or a placeholder where there were values."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from pipelie_sql.checks import drift
from pipelie_sql.checks.base import Check, Steps, Subject
from pipelie_sql.checks.cliff.variants import EMPTY
from pipelie_sql.checks.payload import KEY_GONE
from pipelie_sql.checks.shared.absent import placeholder_text
from pipelie_sql.commands.contract.checks.json_keys import MOST_KEYS, common_keys, key_of
from pipelie_sql.commands.contract.checks.rules import NotEmpty
from pipelie_sql.core.findings import Finding, Severity, Variant
from pipelie_sql.core.phrasing import percent
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.profile import Profile
from pipelie_sql.measures.text import TextSurvey
from pipelie_sql.series.comparison import BATCH_EMPTIED, Share, has_risen
from pipelie_sql.state.profiles import profile_from_dict, profile_to_dict
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column, Kind

FEWEST_ROWS = 5  # a smaller batch says nothing of what batches are like


def is_constant(profile: Profile, name: str) -> bool:
    column = profile.columns.get(name)
    return bool(column and column.distinct == 1 and column.sample >= FEWEST_ROWS)


def empty_shares(profile: Profile) -> dict[str, float]:
    """The empty share of each column, and of each usual JSON key as `column.key`."""
    shares = {name: c.empty for name, c in profile.columns.items() if c.empty is not None}
    for name, column in profile.columns.items():
        shares |= {f"{name}.{key}": share for key, share in column.empty_keys.items()}
    return shares


def with_empty_shares(profile: Profile, shares: Mapping[str, float]) -> Profile:
    columns = {}
    for name, column in profile.columns.items():
        inside = (n for n in shares if column.kind == Kind.JSON.value and n.startswith(f"{name}."))
        keys = {n.removeprefix(f"{name}."): shares[n] for n in inside}
        columns[name] = replace(column, empty=shares.get(name), empty_keys=keys)
    return replace(profile, columns=columns)


def pack_profile(profile: Profile) -> dict[str, Any]:
    """A batch's profile as the history keeps it."""
    return {"profile": profile_to_dict(profile), "empty": empty_shares(profile)}


def unpack_profile(stored: dict[str, Any]) -> Profile:
    return with_empty_shares(profile_from_dict(stored["profile"]), stored["empty"])


def emptied_check(before: Profile | None) -> Check:
    """A check whose tasks return the batch's `empty_shares`."""
    earlier = empty_shares(before) if before else {}
    check = Check(drift.check.name, "Fields that have gone empty.")

    @check.each()
    def gone_empty(subject: Subject, column: Column) -> Steps:
        filled = (yield from aggregates.filled(column)) / subject.rows
        present, blanks = filled, {}
        if column.kind is Kind.TEXT:
            text = yield from TextSurvey(column)
            blanks = placeholder_text(column, text)
            present *= 1 - sum(blanks.values()) / max(text.filled, 1)
        share = round(1 - present, 9)
        at_fault = sql.any_of(sql.is_null(column.ref), sql.one_of(column.text, blanks))
        is_blanked = filled - present > 1 - filled  # more blanks than NULLs
        variant = EMPTY if is_blanked else drift.NULLS_ROSE
        yield from judged(subject, column, share, at_fault, variant)
        return {column.name: share}

    @check.each(Kind.JSON)
    def keys_gone_empty(subject: Subject, column: Column) -> Steps:
        if not subject.scope.values:
            return {}
        old = before.columns.get(column.name) if before else None
        known = old.empty_keys if old else ()
        names = dict.fromkeys([*known, *(yield from common_keys(subject.scope, column))])
        keys = [key_of(column, name) for name in list(names)[:MOST_KEYS]]
        tests = [NotEmpty((None, "")).at_fault(key) for key in keys]
        sample = aggregates.WHOLE_SAMPLE
        rows, *counts = yield [
            aggregates.rows(sample),
            *(aggregates.rows_where(t, sample) for t in tests),
        ]
        has_documents = yield from aggregates.filled(column)  # else the column is the finding
        shares = {k.name: round(n / max(rows, 1), 9) for k, n in zip(keys, counts, strict=True)}
        for key, at_fault in zip(keys, tests, strict=True) if has_documents else ():
            yield from judged(subject, key, shares[key.name], at_fault, KEY_GONE)
        return shares

    def judged(
        subject: Subject, column: Column, now: float, at_fault: Expr, variant: Variant
    ) -> Iterator[Finding]:
        if before is None or column.name not in earlier or column.name in subject.filtered:
            return
        was = earlier[column.name]
        sides = Share(was, before.rows), Share(now, subject.rows)
        if (was, now) == (0, 1) or has_risen(*sides, BATCH_EMPTIED):
            yield variant.found(
                column,
                went_empty(was, now),
                at_fault,
                severity=Severity.CRITICAL,
                fix="Look for a renamed source field, map it to this one, and load again.",
                empty_before=round(was, 4),
                empty_now=round(now, 4),
            )

    return check


def went_empty(before: float, after: float) -> str:
    return f"It went from {percent(before)} to {percent(after)} empty."

"""Fields that go empty in a batch: NULL, blank or a placeholder where there were values."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import log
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
from pipelie_sql.state.profiles import profile_from_dict, profile_to_dict
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column, Kind

FEWEST_ROWS = 5  # a smaller batch says nothing of what batches are like


@dataclass(frozen=True)
class Figures:
    """What a batch is compared with."""

    profile: Profile
    empty: Mapping[str, float]  # by column, the share of the rows

    def is_constant(self, name: str) -> bool:
        column = self.profile.columns.get(name)
        return bool(column and column.distinct == 1 and column.sample >= FEWEST_ROWS)

    def to_dict(self) -> dict[str, Any]:
        return {"profile": profile_to_dict(self.profile), "empty": self.empty}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Figures":
        return cls(profile_from_dict(stored["profile"]), stored["empty"])


def surely_rose(before: float, before_rows: int, after: float, rows: int) -> bool:
    """By Chernoff's bound, which unlike a z-test holds for a batch of a few rows."""
    usual = (before * before_rows + 1) / (before_rows + 2)
    sides = ((after, usual), (1 - after, 1 - usual))
    surprise = rows * sum(seen * log(seen / due) for seen, due in sides if seen > 0)
    return after > usual and surprise >= -log(drift.CHANCE)


def emptied_check(before: Figures | None, shares: dict[str, float]) -> Check:
    """Fills `shares` with the empty share of each column, and of each usual JSON key."""
    check = Check(drift.check.name, "Fields that have gone empty.")

    @check.each()
    def gone_empty(subject: Subject, column: Column) -> Steps:
        filled = (yield from aggregates.filled(column)) / subject.rows
        present, blanks = filled, {}
        if column.kind is Kind.TEXT:
            text = yield from TextSurvey(column)
            blanks = placeholder_text(column, text)
            present *= 1 - sum(blanks.values()) / max(text.filled, 1)
        shares[column.name] = round(1 - present, 9)
        at_fault = sql.any_of(sql.is_null(column.ref), sql.one_of(column.text, blanks))
        is_blanked = filled - present > 1 - filled  # more blanks than NULLs
        yield from judged(subject, column, at_fault, EMPTY if is_blanked else drift.NULLS_ROSE)

    @check.each(Kind.JSON)
    def keys_gone_empty(subject: Subject, column: Column) -> Steps:
        if not subject.scope.values:
            return
        prefix = f"{column.name}."
        known = [
            n.removeprefix(prefix) for n in (before.empty if before else ()) if n.startswith(prefix)
        ]
        names = dict.fromkeys([*known, *(yield from common_keys(subject.scope, column))])
        keys = [key_of(column, name) for name in list(names)[:MOST_KEYS]]
        tests = [NotEmpty((None, "")).at_fault(key) for key in keys]
        sample = aggregates.WHOLE_SAMPLE
        rows, *counts = yield [
            aggregates.rows(sample),
            *(aggregates.rows_where(t, sample) for t in tests),
        ]
        has_documents = yield from aggregates.filled(column)  # else the column is the finding
        for key, at_fault, count in zip(keys, tests, counts, strict=True):
            shares[key.name] = round(count / max(rows, 1), 9)
            yield from judged(subject, key, at_fault, KEY_GONE) if has_documents else ()

    def judged(
        subject: Subject, column: Column, at_fault: Expr, variant: Variant
    ) -> Iterator[Finding]:
        if before is None or column.name not in before.empty or column.name in subject.filtered:
            return
        was, now = before.empty[column.name], shares[column.name]
        is_sure = (was, now) == (0, 1) or surely_rose(was, before.profile.rows, now, subject.rows)
        if is_sure and 1 - now <= (1 - was) / 2:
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

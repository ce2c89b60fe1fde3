"""The figures by day behind a cliff or a payload finding, from what the audit measured anyway."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from math import log
from typing import Any

from pipelie_sql.checks.cliff import variants as cliff
from pipelie_sql.checks.payload import TYPE_CHANGED
from pipelie_sql.checks.shared.time_column import Timeline
from pipelie_sql.core.findings import Finding
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Measure
from pipelie_sql.measures.days import Day, Days, DaySurvey
from pipelie_sql.measures.payload import Payloads, PayloadSurvey
from pipelie_sql_dialects.types import Column, Table

Series = dict[date, float]
ONLY = ""  # the name of a figure that has one series, and not one for each label or key

# The figure that shows each kind of cliff, as a logarithm where it is judged by ratio.
_FIGURE_OF: dict[str, Callable[[Day], float | None]] = {
    cliff.EMPTY.code: lambda day: day.blank / day.rows,
    cliff.DISTINCT.code: lambda day: log(day.distinct),
    cliff.LENGTH.code: lambda day: log(day.size / (day.filled - day.blank)) if day.size else None,
    cliff.SCALE.code: lambda day: None if day.size is None else day.size / 100,
}


def has_one_series(finding: Finding) -> bool:
    return finding.is_a(cliff.NULLS) or finding.code in _FIGURE_OF


def stated_levels(finding: Finding, side: str = "after") -> tuple[float, float]:
    """Return the levels before and during a step, on the scale of its series."""
    before, after = finding.evidence["before"], finding.evidence[side]
    return (log(before), log(after)) if finding.has(Trait.AS_RATIO) else (before, after)


@dataclass(frozen=True)
class DailyFigures:
    table: Table
    timeline: Timeline
    answers: Mapping[Measure[Any], Any]

    def of(self, finding: Finding) -> dict[str, Series]:
        """Return the series that could show this finding, by name. Empty if none was measured."""
        if finding.is_a(cliff.HOLLOW_ROWS):
            return {column.name: self._nulls(column) for column in self.table.fields}
        column = next((c for c in self.table.fields if c.name == finding.column), None)
        if column is None:
            return {}
        if finding.is_a(cliff.NULLS):
            return {ONLY: self._nulls(column)}
        if finding.variant in cliff.check.variants:
            survey = self.answers.get(DaySurvey(column, self.timeline.clock))
            return _surveyed(finding, survey) if isinstance(survey, Days) else {}
        payloads = self.answers.get(PayloadSurvey(column, self.timeline.clock))
        return _keys(finding, payloads) if isinstance(payloads, Payloads) else {}

    def _nulls(self, column: Column) -> Series:
        timeline = self.timeline
        answer = self.answers.get(aggregates.filled(column, timeline.clock.by_day))
        filled = timeline.clock.dated(answer) if isinstance(answer, dict) else {}
        return {day: 1 - filled[day] / timeline.rows[day] for day in timeline.days if day in filled}


def _surveyed(finding: Finding, survey: Days) -> dict[str, Series]:
    days = [day for day in survey.days if day.filled > day.blank or finding.has(Trait.EMPTIES)]
    if figure := _FIGURE_OF.get(finding.code):
        return {ONLY: {d.day: value for d in days if (value := figure(d)) is not None}}
    return {
        label: {d.day: d.slots[slot] / d.filled for d in days}
        for slot, label in survey.labels.items()
    }


def _keys(finding: Finding, payloads: Payloads) -> dict[str, Series]:
    found: dict[str, Series] = {}
    for key in (key for key in payloads.keys if key.name is not None):
        held = {day: sum(n.get(day, 0) for n in key.types.values()) for day in payloads.documents}
        if finding.is_a(TYPE_CHANGED):
            for kind, counts in key.types.items():
                shares = {day: counts.get(day, 0) / n for day, n in held.items() if n}
                found[f"{key.name} as {kind}"] = shares
        else:
            found[str(key.name)] = {d: held[d] / n for d, n in payloads.documents.items() if n}
    return found

"""The sweep's part: keep each volume alarm so that it can be marked, and apply the model."""

from dataclasses import replace
from datetime import datetime

import sqlalchemy as sa

from pipelie_sql.core.findings import Finding, Severity
from pipelie_sql.core.traits import Trait
from pipelie_sql.state.history.alarms import REAL, Alarm, alarms_of, save_alarm, stored_model
from pipelie_sql.state.history.recording import begins_after

from .features import Chart, features, has_signals
from .model import Classifier


def review_alarms(
    db: sa.Connection, table: str, found: list[Finding], chart: Chart | None, at: datetime
) -> list[Finding]:
    """Store the volume alarms, and return the findings with those that look expected demoted.

    Call before the run is recorded, in its transaction. `chart` is None if nothing was read.
    """
    if not any(map(_is_alarm, found)):
        return found
    findings = list(found)
    known = alarms_of(db, table)
    stored = stored_model(db)
    model = Classifier(**stored) if stored else None
    for place, finding in enumerate(found):
        if not _is_alarm(finding):
            continue
        before = next((a for a in reversed(known) if _is_same_incident(a, finding)), None)
        # An alarm that was raised stays raised, or its destinations would hear that it is over.
        may_demote = before is None or (before.is_demoted and before.mark != REAL)
        alarm = _seen(before or Alarm(table, at, at, None), finding, chart, at, model)
        alarm = replace(alarm, is_demoted=alarm.is_demoted and may_demote and model is not None)
        if alarm != before:
            alarm = save_alarm(db, alarm)
        if alarm.is_demoted:
            findings[place] = _demoted(finding, alarm)
    return sorted(findings, key=lambda finding: -finding.severity.weight)


def _is_alarm(finding: Finding) -> bool:
    return finding.has(Trait.BY_FORECAST) and finding.severity is not Severity.INFO


def _is_same_incident(alarm: Alarm, finding: Finding) -> bool:
    """Whether their days overlap: the onset may move as more days come in."""
    old = alarm.finding
    if old is None or old["fingerprint"] != finding.fingerprint or not finding.since:
        return False
    if has_signals(old["evidence"]) != has_signals(finding.evidence):
        return False
    has_ended_before = finding.until is not None and finding.until < old["since"]
    is_apart = has_ended_before or begins_after(finding, old, alarm.last_at)
    return finding.since == old["since"] or not is_apart


def _seen(
    alarm: Alarm, finding: Finding, chart: Chart | None, at: datetime, model: Classifier | None
) -> Alarm:
    """The alarm with today's sighting and the model's decision, unless nothing is new."""
    old = alarm.finding
    if old and old["evidence"].get("actual") == finding.evidence.get("actual"):
        is_over = finding.until is not None and finding.until == old["until"]
        if is_over or chart is None:
            return alarm if is_over else replace(alarm, last_at=max(at, alarm.last_at))
    seen = features(finding, chart) if chart else None
    sightings = alarm.sightings
    if chart and alarm.mark is None:  # a mark speaks of what was seen when it was made
        sightings = [*sightings[:1], seen] if seen else []
    return replace(
        alarm,
        last_at=max(at, alarm.last_at),
        finding=finding.to_dict(),
        sightings=sightings,
        is_demoted=bool(model and seen and model.demotes(seen)),
    )


def _demoted(finding: Finding, alarm: Alarm) -> Finding:
    return replace(
        finding,
        severity=Severity.INFO,
        message=f"{finding.message} Demoted from {finding.severity}: it resembles alarms that "
        "were marked as expected.",
        fix=f"If it is real, run `pipelie-sql label {alarm.id} --as real`. {finding.fix}",
        evidence={**finding.evidence, "demoted_from": finding.severity.value, "alarm": alarm.id},
    )

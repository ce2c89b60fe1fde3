"""The profile and match rates that a sweep compares a table with: sound or accepted ones only."""

from dataclasses import dataclass, field, replace
from datetime import date

from pipelie_sql.checks.drift import ROW_COUNT
from pipelie_sql.core.findings import Finding, Severity
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures.profile import Profile
from pipelie_sql.state.profiles import profile_from_dict, profile_to_dict

from .summary import Json

HELD_DAYS = 14  # a reference that followed every sound run would follow a slow slide too
OUTGROWN = 2  # times the rows behind the stored figures, which are then the poorer estimate


@dataclass
class Reference:
    stored_profile: Json | None = None
    renewed: dict[str, str] = field(default_factory=dict)  # the day, by column or join
    match_rates: dict[str, float] = field(default_factory=dict)
    accepted_on: str | None = None
    was_growing: bool = False

    @property
    def profile(self) -> Profile | None:
        return profile_from_dict(self.stored_profile) if self.stored_profile else None

    def _is_due(self, name: str, today: date) -> bool:
        renewed = self.renewed.get(name)
        return renewed is None or (today - date.fromisoformat(renewed)).days >= HELD_DAYS

    def follow(self, now: Profile, findings: list[Finding], today: date) -> None:
        """Take over the figures that no finding casts doubt on."""
        before = self.profile or replace(now, columns={})
        alarms = [finding for finding in findings if finding.severity is not Severity.INFO]
        doubted = {f.column for f in alarms if f.has(Trait.BY_REFERENCE)}
        doubted |= {f.column for f in alarms if f.has(Trait.STEP) and not f.until}
        columns = {name: old for name, old in before.columns.items() if name in doubted}
        for name, new in now.columns.items():
            old = before.columns.get(name)
            is_outgrown = old is None or not before.rows or new.sample > OUTGROWN * old.sample
            if name not in columns and (is_outgrown or self._is_due(name, today)):
                columns[name], self.renewed[name] = new, today.isoformat()
            elif old is not None and name not in columns:
                # Fewer NULLs and a later time are no slide, and so are taken at once.
                columns[name] = replace(old, nulls=min(old.nulls, new.nulls), latest=new.latest)
        is_miscounted = not now.rows or any(f.is_a(ROW_COUNT) for f in alarms)
        if not now.rows:
            columns = {**columns, **before.columns}
        rows = before.rows if is_miscounted else now.rows
        self.stored_profile = profile_to_dict(replace(now, rows=rows, columns=columns))

    def follow_join(self, join: str, rate: float, today: date) -> None:
        if self._is_due(join, today) or rate > self.match_rates.get(join, 0):
            self.match_rates[join], self.renewed[join] = rate, today.isoformat()

"""Judge a table's row counts over time: pure statistics, no SQL and no I/O."""

from .daily import judge_days
from .hourly import judge_hours
from .verdict import Incident, Signals, Staleness, Variant, Verdict

__all__ = ["Incident", "Signals", "Staleness", "Variant", "Verdict", "judge_days", "judge_hours"]

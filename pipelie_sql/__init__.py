"""Finds the bugs that leave a data pipeline green while its numbers are wrong."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pipelie_sql_dialects.errors import PipelieError as PipelieError

    from .commands.audit import accept as accept
    from .commands.audit import audit as audit
    from .commands.audit import guard as guard
    from .commands.audit import snapshot as snapshot
    from .commands.contract.api import contract_check as contract_check
    from .commands.contract.api import contract_draft as contract_draft
    from .commands.dbt.api import dbt as dbt
    from .commands.diff.api import diff as diff
    from .commands.gate.api import gate as gate
    from .commands.gate.api import held as held
    from .commands.gate.api import release as release
    from .commands.join.api import join as join
    from .commands.leakage.api import leakage as leakage
    from .commands.learn.api import label as label
    from .commands.learn.api import train as train
    from .commands.sweep.api import sweep as sweep
    from .commands.trace.api import trace as trace
    from .core.findings import Finding as Finding
    from .core.findings import PipelineLied as PipelineLied
    from .core.findings import Report as Report
    from .core.findings import Severity as Severity

# Imported on first use, so that no command pays for another's libraries.
_EXPORTS = {
    "pipelie_sql_dialects.errors": ("PipelieError",),
    ".core.findings": ("Finding", "PipelineLied", "Report", "Severity"),
    ".commands.audit": ("accept", "audit", "guard", "snapshot"),
    ".commands.join.api": ("join",),
    ".commands.diff.api": ("diff",),
    ".commands.leakage.api": ("leakage",),
    ".commands.contract.api": ("contract_check", "contract_draft"),
    ".commands.gate.api": ("gate", "held", "release"),
    ".commands.sweep.api": ("sweep",),
    ".commands.trace.api": ("trace",),
    ".commands.dbt.api": ("dbt",),
    ".commands.learn.api": ("label", "train"),
}
__all__ = [name for names in _EXPORTS.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(module, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

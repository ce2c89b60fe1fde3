"""What a sweep remembers of a table for the next one. The history stores each field apart."""

import json
from collections.abc import Mapping
from typing import Any, get_type_hints

import msgspec

from pipelie_sql.core.findings import Finding
from pipelie_sql.state.files import WrongTypeError, typed
from pipelie_sql.state.history.recording import Sources
from pipelie_sql.state.profiles import profile_from_dict
from pipelie_sql_dialects.errors import PipelieError

from .reference import Reference
from .repairs import TrackedFinding
from .row_counts import RowCount
from .summary import JoinSummary, Summary

# Without one of these, an open finding would look repaired. The others only save reading.
_VITAL = ("reference", "row_counts", "tracked")


class Memory(
    msgspec.Struct, rename={"reference": "norm", "row_counts": "tally", "tracked": "lasting"}
):
    summary: Summary | None = None
    reference: Reference = msgspec.field(default_factory=Reference)
    row_counts: list[RowCount] | None = None
    joins: dict[str, JoinSummary] | None = None  # by a digest of each join's inputs
    lineage: Sources | None = None  # of a view
    tracked: list[TrackedFinding] | None = None  # None in the history of release 0.1.0

    @classmethod
    def load(cls, stored: Mapping[str, Any], may_forget: bool) -> "Memory":
        """Return the stored memories. Raises `PipelieError` if a vital one is damaged."""
        memory = cls()
        for name, kind in zip(cls.__struct_fields__, KINDS, strict=True):
            try:
                if kind in stored:
                    value = typed(stored[kind], _TYPES[name], f"memory {kind!r}")
                    _check_documents(Memory(**{name: value}))
                    setattr(memory, name, value)
            except WrongTypeError as error:
                if name in _VITAL and not may_forget:
                    raise PipelieError(
                        f"The history of this table is damaged ({error}). Restore it, or sweep "
                        "the table with --accept to start again from today."
                    ) from None
        return memory

    def changes_from(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        """Return the JSON of each memory that differs from the stored one. None forgets one."""
        now = json.loads(json.dumps(msgspec.to_builtins(self)))  # as the history returns it
        return {kind: content for kind, content in now.items() if content != stored.get(kind)}


def _check_documents(memory: Memory) -> None:
    """Raise `WrongTypeError` for a damaged finding or profile, which the records hold as JSON."""
    summary = memory.summary
    findings = [tracked.stored for tracked in memory.tracked or ()]
    findings += [stored for join in (memory.joins or {}).values() for stored in join.findings]
    findings += summary.report.findings if summary else []
    typed(findings, list[Finding], "a remembered finding")
    for profile in (memory.reference.stored_profile, summary and summary.partitions.profile):
        if profile:
            profile_from_dict(profile)


KINDS = Memory.__struct_encode_fields__
_TYPES = get_type_hints(Memory)

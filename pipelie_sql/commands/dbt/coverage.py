"""Each model's status: audited, reported from the hook's summary, switched off or not audited."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from types import SimpleNamespace
from typing import Any

from pipelie_sql.commands.sweep.request import Target
from pipelie_sql.core.findings import NotChecked, Report
from pipelie_sql.core.phrasing import counted, listed

from .artifacts import DbtRun
from .settings import read
from .summaries import HookSummary

_STOP_MARK = "pipelie-sql stopped"  # begins the error that `audit.sql` raises


class HookStatus(Enum):
    AUDITED = "audited"
    STOPPED = "stopped by the hook"
    OFF = "switched off"
    NOT_AUDITED = "not audited"


@dataclass(frozen=True)
class Model:
    """A model, seed or snapshot of the run."""

    unique_id: str
    name: str
    dbt_status: str
    settings: SimpleNamespace
    hook: HookSummary | None
    status: HookStatus = HookStatus.AUDITED
    reason: str | None = None  # why it is off or not audited
    target: Target | None = None  # what the sweep is to audit or record
    report: Report = field(default_factory=lambda: Report(""))

    def left_out(self, status: HookStatus, reason: str) -> "Model":
        return replace(self, status=status, reason=reason)

    @property
    def gaps(self) -> list[NotChecked]:
        """The reason as a gap. A failed build is its own kind, so it alerts after a skip."""
        has_failed = self.dbt_status not in ("success", "skipped")
        part = "build" if self.status is HookStatus.NOT_AUDITED and has_failed else None
        return [NotChecked(None, part, self.reason)] if self.reason else []

    @property
    def is_capped(self) -> bool:
        return any(gap.column is gap.check is None for gap in self.report.not_checked)

    def to_dict(self) -> dict[str, Any]:
        shown = ("skipped", "seconds", "failed", "rolled_back", "not_checked", "notes")
        return {
            "unique_id": self.unique_id,
            "status": self.dbt_status,
            "coverage": self.status.value,
            "reason": self.reason,
            "hook": self.hook and {name: getattr(self.hook, name) for name in shown},
        }


def model_of(run: DbtRun, unique_id: str, hook: HookSummary | None) -> Model:
    """The model with its status. A failed or skipped one is not read: its rows are stale."""
    node, result = run.nodes[unique_id], run.results[unique_id]
    settings = read(node, run.tests[unique_id])
    model = Model(unique_id, node["name"], result.status, settings, hook)
    if settings.mode == "off":
        return model.left_out(HookStatus.OFF, "pipelie_mode is off")
    if not run.relation(unique_id):
        return model.left_out(HookStatus.OFF, "it is ephemeral")
    if settings.problem:
        reason = settings.problem.rstrip(".")
    elif run.partial_flag:
        reason = f"dbt ran with --{run.partial_flag}"
    elif hook and hook.failed and not hook.problem:
        return replace(model, status=HookStatus.STOPPED)
    elif _STOP_MARK in (result.message or ""):
        reason = (
            "the hook stopped it, but dbt's log has no intact summary; see dbt's error, and keep "
            "--log-level-file at debug or give --log-path"
        )
    elif result.status != "success":
        reason = "dbt skipped it" if result.status == "skipped" else "dbt failed to build it"
    else:
        return model
    return model.left_out(HookStatus.NOT_AUDITED, reason)


def with_reports(models: Sequence[Model], swept: Sequence[Report]) -> Iterator[Model]:
    """The models with the sweep's reports, to which the gaps found before the sweep are added."""
    by_table = {report.table: report for report in swept}
    for model in models:
        report = model.report
        if not model.reason:
            audited = by_table[report.table]
            report = replace(audited, not_checked=audited.not_checked + report.not_checked)
        details = report.details | {"dbt": model.to_dict()}
        yield replace(model, report=replace(report, details=details))


def counts(models: Sequence[Model]) -> dict[str, int]:
    statuses = Counter(model.status for model in models)
    capped = sum(model.is_capped for model in models if model.status is HookStatus.AUDITED)
    return {
        "audited": statuses[HookStatus.AUDITED] - capped,
        "cut_short": capped,
        "stopped_by_hook": statuses[HookStatus.STOPPED],
        "switched_off": statuses[HookStatus.OFF],
        "not_audited": statuses[HookStatus.NOT_AUDITED],
    }


def described(models: Sequence[Model]) -> Iterator[str]:
    """Sentences for the end of a report."""
    shares = (f"{n:,} {name.replace('_', ' ')}" for name, n in counts(models).items() if n)
    yield f"HookStatus: {counted(len(models), 'model')}: {', '.join(shares) or 'dbt built none'}."
    by_remark = defaultdict(list)
    for model in models:
        if model.status is HookStatus.OFF:
            by_remark[f"Not audited, because {model.reason}"].append(model.name)
        elif model.status is HookStatus.STOPPED and model.hook:
            by_remark[model.hook.stop_note].append(model.name)
        elif model.status is HookStatus.NOT_AUDITED:
            continue  # its report says why
        elif model.hook and model.hook.skipped:
            by_remark[f"Not gated by the hook, because {model.hook.skipped}"].append(model.name)
        elif model.hook and (model.hook.notes or model.hook.not_checked):
            by_remark["The hook reached a limit"].append(model.name)
    for remark, names in by_remark.items():
        yield f"{remark}: {listed(names, 10)}."
    for model in models:
        if gone := model.report.no_longer_found:
            yield f"Accepted for {model.name}, and no longer found: {listed(gone, 10)}."
    hooks = [(m.hook.seconds, m.name) for m in models if m.hook]
    audits = [(m.report.cost.seconds, m.name) for m in models if m.status is HookStatus.AUDITED]
    for where, times in (("the hook", hooks), ("audits", audits)):
        slowest = [f"{name} {seconds:.2f} s" for seconds, name in sorted(times, reverse=True)[:3]]
        if slowest:
            yield f"Time in {where}: {sum(t for t, _ in times):.2f} s; most: {listed(slowest)}."

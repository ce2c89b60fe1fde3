"""What became of each model: audited in full, reported from the hook's summary, or neither."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

from pipelie_sql.core.findings import NotChecked, Report
from pipelie_sql.core.phrasing import counted, listed

from .artifacts import Run
from .settings import read
from .summaries import Summary

AUDITED, STOPPED, OFF, MISSED = "audited", "stopped by the hook", "switched off", "not audited"


@dataclass
class Model:
    """A model, seed or snapshot of the run."""

    unique_id: str
    name: str
    status: str  # dbt's
    settings: SimpleNamespace
    hook: Summary | None
    fate: str = AUDITED
    reason: str | None = None
    report: Report = field(default_factory=lambda: Report(""))

    @property
    def gaps(self) -> list[NotChecked]:
        """A failure stands apart, so that it is news of a model that was being skipped."""
        has_failed = self.fate == MISSED and self.status not in ("success", "skipped")
        part = "build" if has_failed else None
        return [NotChecked(None, part, self.reason)] if self.reason else []

    @property
    def is_capped(self) -> bool:
        return any(gap.column is gap.check is None for gap in self.report.not_checked)

    def to_dict(self) -> dict[str, Any]:
        shown = ("skipped", "seconds", "failed", "rolled_back", "not_checked", "notes")
        return {
            "unique_id": self.unique_id,
            "status": self.status,
            "coverage": self.fate,
            "reason": self.reason,
            "hook": self.hook and {name: self.hook[name] for name in shown},
        }


def triaged(run: Run, unique_id: str, hook: Summary | None) -> Model:
    """A failed or skipped model is never read: its table holds the rows of an earlier build."""
    node, result = run.nodes[unique_id], run.results[unique_id]
    settings = read(node, run.tests[unique_id])
    model = Model(unique_id, node["name"], result["status"], settings, hook)
    if settings.mode == "off":
        model.fate, model.reason = OFF, "pipelie_mode is off"
    elif not run.relation(unique_id):
        model.fate, model.reason = OFF, "it is ephemeral"
    elif settings.problem:
        model.fate, model.reason = MISSED, settings.problem.rstrip(".")
    elif run.rehearsal:
        model.fate, model.reason = MISSED, f"dbt ran with --{run.rehearsal}"
    elif hook and hook["failed"] and not hook["problem"]:
        model.fate = STOPPED
    elif "pipelie-sql stopped" in (result.get("message") or ""):
        model.fate = MISSED
        model.reason = (
            "the hook stopped it, but dbt's log has no intact summary; see dbt's error, and keep "
            "--log-level-file at debug or give --log-path"
        )
    elif model.status != "success":
        model.fate = MISSED
        model.reason = "dbt skipped it" if model.status == "skipped" else "dbt failed to build it"
    return model


def counts(models: Sequence[Model]) -> dict[str, int]:
    fates = Counter(model.fate for model in models)
    capped = sum(model.is_capped for model in models if model.fate == AUDITED)
    return {
        "audited": fates[AUDITED] - capped,
        "cut_short": capped,
        "stopped_by_hook": fates[STOPPED],
        "switched_off": fates[OFF],
        "not_audited": fates[MISSED],
    }


def described(models: Sequence[Model]) -> Iterator[str]:
    """Sentences for the end of a report."""
    shares = (f"{n:,} {name.replace('_', ' ')}" for name, n in counts(models).items() if n)
    yield f"Coverage: {counted(len(models), 'model')}: {', '.join(shares) or 'dbt built none'}."
    by_remark = defaultdict(list)
    for model in models:
        if model.fate == OFF:
            by_remark[f"Not audited, because {model.reason}"].append(model.name)
        elif model.fate == STOPPED:
            by_remark[model.report.notes[0].rstrip(".")].append(model.name)
        elif model.fate == MISSED:
            continue  # its report says why
        elif model.hook and model.hook["skipped"]:
            by_remark[f"Not gated by the hook, because {model.hook['skipped']}"].append(model.name)
        elif model.hook and (model.hook["notes"] or model.hook["not_checked"]):
            by_remark["The hook reached a ceiling"].append(model.name)
    for remark, names in by_remark.items():
        yield f"{remark}: {listed(names, 10)}."
    for model in models:
        if gone := model.report.no_longer_found:
            yield f"Accepted for {model.name}, and no longer found: {listed(gone, 10)}."
    hooks = [(m.hook["seconds"], m.name) for m in models if m.hook]
    audits = [(m.report.cost.seconds, m.name) for m in models if m.fate == AUDITED]
    for where, times in (("the hook", hooks), ("audits", audits)):
        slowest = [f"{name} {seconds:.2f} s" for seconds, name in sorted(times, reverse=True)[:3]]
        if slowest:
            yield f"Time in {where}: {sum(t for t, _ in times):.2f} s; most: {listed(slowest)}."

"""From a table's result to its report as shown, and its run in the history."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime

import sqlalchemy as sa

from pipelie_sql.commands.learn.demotion import review_alarms
from pipelie_sql.core.findings import Finding, Report
from pipelie_sql.core.options import Options
from pipelie_sql.core.phrasing import listed
from pipelie_sql.engine.filtering import Hidden, apply_baseline
from pipelie_sql.report.sweeps import SweptReport
from pipelie_sql.state.baseline import Baseline
from pipelie_sql.state.history import History, queries
from pipelie_sql.state.history.names import Names
from pipelie_sql.state.history.recording import NewRun, Sources, record_run
from pipelie_sql.state.history.schema import RETIRED, Ending
from pipelie_sql_dialects.identity import Identity
from pipelie_sql_dialects.stamps import digest

from .checks import NOT_CHECKED, TABLE_VANISHED
from .memory import KINDS
from .request import Request, Target
from .summary import TableResult
from .warehouse import Warehouse

WAITING = "waiting"  # the memory that holds a table's place in line after a budget left it out
ASKED = "asked"  # the memory of the settings under which it was last checked


class Recorder:
    """Records the tables of one warehouse after another."""

    warehouse: Identity
    _names: Names

    def __init__(self, history: History, request: Request) -> None:
        self.history, self.request = history, request
        self.reports: list[Report] = []
        self._baseline = Baseline(request.options.baseline, must_exist=not request.options.accept)

    def begin(self, warehouse: Warehouse, targets: Iterable[Target]) -> None:
        self.warehouse = warehouse.identity
        with self.history.writing() as db:
            self._names = Names(db, self.warehouse)
            self._names.claim(db, (str(target.name) for target in targets))

    def name(self, target: Target) -> str:
        """Return the table's name in the history."""
        return self._names.of(str(target.name))

    def record(self, target: Target, result: TableResult) -> None:
        report, options, name = result.report, self.request.options_for(target), self.name(target)
        is_gone = any(finding.is_a(TABLE_VANISHED) for finding in report.findings)
        is_retired = is_gone and options.accept
        if is_retired:
            report = Report(report.table, notes=["The table is gone, and is no longer watched."])
            result.memories = dict.fromkeys(KINDS)
        hidden = Hidden([], []) if is_retired else self._filter(target, report, options)
        warehouse, owner = next(iter(self._names.keys), None), target.settings.owner
        checksum = result.summary.checksum if result.summary else None
        report = SweptReport(**vars(report), read=result.read, warehouse=warehouse, owner=owner)
        report.details |= {
            "read": result.read.to_dict(),
            **({} if result.joins is None else {"joins": result.joins}),
            "warehouse": warehouse,
            "owner": owner,
            "checksum": checksum,
            "pipeline_version": self.request.options.pipeline_version,
            "sources": sorted(result.sources or ()),
        }
        run = NewRun(
            report,
            options.as_of,
            self.request.command,
            result.profile,
            result.series,
            checksum,
            self.request.options.pipeline_version,
            self._as_recorded(result.sources, target),
            owner,
            RETIRED if is_retired else self.warehouse.label,
            {**result.memories, **target.memories},
            is_whole=target.report is None or is_retired,
            charts=result.charts,
            remarks=_remarks(report),
            name=name,
            accepted=hidden.accepted,
            lapsed=[*hidden.merged, *result.lapsed],
        )
        with self.history.writing() as db:
            run.ending = _ending(db, run, target, options)
            if self.request.is_dated and _has_later_run(db, name, options.as_of):
                report.notes.append("Not recorded: the history has a run later than --as-of.")
            else:
                report.findings = review_alarms(
                    db, name, report.findings, result.series, options.as_of
                )
                report.details["run"] = record_run(db, run)
        report.findings = [replace(finding, at_fault=None) for finding in report.findings]
        self.reports.append(report)

    def _filter(self, target: Target, report: Report, options: Options) -> Hidden:
        accepted = self._baseline.of(report.table, self.warehouse)
        if target.model:
            accepted = self._baseline.of_model(target.model, report.table, self.warehouse)
        has_entry = bool(report.findings or accepted.lines)  # a clean table needs none
        return apply_baseline(
            report, replace(options, accept=options.accept and has_entry), accepted
        )

    def _as_recorded(self, sources: Sources | None, target: Target) -> Sources | None:
        """A source in the table's own catalog is in its warehouse, whatever others hold."""

        def recorded(source: str) -> str:
            is_near = queries.table_name(source).catalog == target.name.catalog
            return self._names.of(source) if is_near or self._names.has(source) else source

        return sources and {recorded(source): columns for source, columns in sources.items()}


def _ending(db: sa.Connection, run: NewRun, target: Target, options: Options) -> Ending:
    """Return why findings are missing from this run. Under other settings they may go unseen."""
    if options.accept:
        return Ending.ACCEPTED
    if target.report is not None or run.report.rows is None:  # no audit ran
        return Ending.REPAIRED
    asked = digest(options.bearing, target.settings.joins, str(target.settings.contract))
    before = queries.memories_of(db, run.name or "", [ASKED]).get(ASKED)
    if before != asked:
        run.memories[ASKED] = asked
    return Ending.REPAIRED if before in (None, asked) else Ending.LAPSED


def _has_later_run(db: sa.Connection, table: str, at: datetime) -> bool:
    """One that is dated in the future is a typing mistake, and must not stop the record."""
    return any(at < run.at <= datetime.now(UTC) for run in queries.runs_of(db, table, 1))


def _remarks(report: Report) -> list[Finding]:
    """Unattended, a table that is not checked is as silent as a sound one, so it is alerted."""
    reasons: dict[str | None, dict[str, None]] = defaultdict(dict)
    for gap in report.not_checked:  # apart, so that a standing gap hides no new one
        reasons[gap.column or gap.check][gap.reason.rstrip(".")] = None
    return [
        NOT_CHECKED.found(part, f"Not checked: {listed(why, most=2)}.")
        for part, why in reasons.items()
    ]

"""Sweeping one table: read it, compare it with its history, and say what to remember."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

from pipelie_sql.core.findings import is_ignored
from pipelie_sql.core.options import Options
from pipelie_sql.core.traits import Trait
from pipelie_sql.series.calendar import DAY, wall_clock
from pipelie_sql.state.history.recording import Sources
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.names import NamePart, parse_name
from pipelie_sql_dialects.types import Table

from .incremental import read
from .memory import Memory
from .reader import TableReader
from .reference import Reference
from .repairs import Observation, TrackedFinding, day_of, is_volume
from .row_counts import RowCounts
from .summary import Summary, TableResult
from .tracking import needs_all_rows, scope_of, start_tracking, track
from .warehouse import Warehouse


def sweep_table(
    reader: TableReader, warehouse: Warehouse, stored: Mapping[str, Any], full: bool
) -> TableResult:
    options = reader.options
    today = wall_clock(options.as_of, options.timezone).date()
    old = Memory.load(stored, may_forget=options.accept)
    last, reference = old.summary, old.reference
    if options.accept:
        reference = Reference(accepted_on=today.isoformat(), was_growing=reference.was_growing)
    tracked = _open_in(old, options, reference.accepted_on) if old.tracked is None else old.tracked
    in_part = not needs_all_rows(tracked, reference.accepted_on)
    audit = read(reader, last, reference, full or options.accept, in_part)
    report, summary, series = audit.report, audit.summary, audit.series
    lineage: Sources | None = old.lineage
    if not (summary and summary.stamp and audit.read.is_unchanged):
        lineage, notes = _view_sources(reader, warehouse)
        report.notes += notes
    sources = {**_declared_sources(reader, warehouse), **(lineage or {})}
    if summary is None:
        return replace(audit, sources=sources)

    new, arrivals = Memory(summary, reference, old.row_counts, lineage=lineage), summary.arrivals
    reference.was_growing |= arrivals is not None
    if arrivals and last and last.arrivals and not audit.read.is_unchanged:
        raised = {finding.fingerprint for finding in report.findings if not finding.until}
        unseen = arrivals.begun_unseen(options, last.arrivals, last.read_at.date())
        report.findings += [finding for finding in unseen if finding.fingerprint not in raised]
    counts = RowCounts(old.row_counts or [])
    if not summary.has_daily_rows:
        counts = counts.with_run(summary.report.rows, summary.checksum, options)
        found, series = counts.judge(options, reference.accepted_on)
        report.findings += [finding for finding in found if is_volume(finding) or not arrivals]
        new.row_counts = counts.counts
    figures = None
    if reader.target.settings.joins:
        from .joins import check_joins

        known = (audit.read.is_unchanged and old.joins) or {}
        joins = check_joins(reader, warehouse, known, reference.match_rates)
        report.findings += joins.findings
        report.not_checked += joins.not_checked
        report.checks_run.append("join")
        new.joins, figures = joins.summaries, joins.figures
        for join, rate in joins.match_rates.items():
            reference.follow_join(join, rate, today)

    now = _observed(summary, counts, tracked, options, today)
    now.profile, now.figures = audit.profile, audit.figures
    now.reference = reference.profile if tracked else None
    report.findings, new.tracked, lapsed = track(tracked, report, now, options)
    lapsed += audit.lapsed
    # One kind of drift that turns into another is no repair.
    drifted = {f.column for f in report.findings if f.has(Trait.BY_REFERENCE) and f.column}
    earlier = last.report.restored().findings if last and drifted else []
    lapsed += [f for f in earlier if f.has(Trait.BY_REFERENCE) and f.column in drifted]
    if audit.profile:
        heeded = [f for f in report.findings if not is_ignored(f, options.ignore)]
        reference.follow(audit.profile, heeded, today)
    result = replace(audit, series=series, sources=sources, joins=figures, lapsed=lapsed)
    return replace(result, memories=new.changes_from(stored), figures=None)


def _observed(
    summary: Summary,
    counts: RowCounts,
    tracked: list[TrackedFinding],
    options: Options,
    today: date,
) -> Observation:
    arrivals = summary.arrivals
    scope = scope_of(options, arrivals.column if arrivals else None)
    now = Observation(today, summary.report.rows, scope, today - DAY, {None: counts.last_change})
    if arrivals:
        now.counts = {b: n for b, n in arrivals.counts.items() if n and day_of(b) <= today}
        now.last_day -= arrivals.settle_days * DAY
        now.newest[arrivals.column] = day_of(max(now.counts)) if now.counts else None
    if counts.counts and not summary.has_daily_rows:
        # An open loss is measured as it was found, though the row counts may now read otherwise.
        losses = (old.by_size for old in tracked if old.weekdays and not old.closed_on)
        now.by_size = next(losses, not counts.keeps_rows)
        now.counts = {day.isoformat(): n for day, n in counts.by_day(now.by_size).items()}
        now.last_day = counts.counts[-1].day
    return now


def _open_in(old: Memory, options: Options, accepted_on: str | None) -> list[TrackedFinding]:
    """Return what was open in a history that tracked no findings."""
    if (last := old.summary) is None:
        return []
    counts = RowCounts(old.row_counts or [])
    then = _observed(last, counts, [], options, last.read_at.date())
    tracked = start_tracking(last.report.restored().findings, then)
    if counts.counts and not last.has_daily_rows:
        found = [
            f for f in counts.judge(options, accepted_on)[0] if is_volume(f) or not last.arrivals
        ]
        then = _observed(last, counts, tracked, options, counts.counts[-1].time.date())
        tracked += start_tracking(found, then)
    return tracked


def _declared_sources(reader: TableReader, warehouse: Warehouse) -> Sources:
    target, names = reader.target, []
    for typed in target.settings.sources:
        try:
            names.append(str(warehouse.resolve(parse_name(typed), target.name)))
        except PipelieError:
            names.append(typed)  # files, or a table of another warehouse
    return {**dict.fromkeys(names), **(target.sources or {})}


def _view_sources(reader: TableReader, warehouse: Warehouse) -> tuple[Sources | None, list[str]]:
    """Return what a view is made from, or a note on why that is not known."""
    name = reader.target.name
    definition = reader.connection.view_definition(name)
    if definition is None:
        return None, []
    from pipelie_sql.commands.trace.views import view_sources

    def find(parts: list[NamePart]) -> Table | None:
        with suppress(PipelieError):
            return reader.connection.describe(warehouse.resolve(parts, name))
        return None

    sources = view_sources(reader.table, definition, find)
    note = "The view's SQL could not be parsed. Name its sources in pipelie.toml."
    return sources, [note] if sources is None else []

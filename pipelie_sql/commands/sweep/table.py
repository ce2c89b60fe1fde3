"""One table's turn: read it, compare it with its history, and say what to remember."""

import re
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from pipelie_sql.core.findings import Finding, Report, is_ignored
from pipelie_sql.core.options import Options
from pipelie_sql.measures.profile import Profile
from pipelie_sql.series.calendar import DAY, wall_clock
from pipelie_sql.state.history.recording import Sources
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.names import NamePart, parse_name
from pipelie_sql_dialects.types import Table

from .incremental import read
from .reader import TableReader
from .reference import Reference, is_relative
from .repairs import Observation, day_of
from .row_counts import RowCounts
from .summary import Json, Summary, unpack_findings
from .tracking import Lasting, terms_of
from .warehouse import Warehouse

MEMORIES = ("summary", "norm", "tally", "joins", "lineage", "lasting")


@dataclass
class TableResult:
    report: Report  # with nothing yet ignored, nor accepted by the baseline
    profile: Profile | None = None
    series: Json | None = None
    checksum: str | None = None
    sources: Sources | None = None
    memories: dict[str, Any] = field(default_factory=dict)  # those that have changed
    charts: Json = field(default_factory=dict)
    lapsed: list[Finding] = field(default_factory=list)  # not repaired, if the report lacks them


def sweep_table(
    reader: TableReader, warehouse: Warehouse, memories: Json, full: bool
) -> TableResult:
    options = reader.options
    today = wall_clock(options.as_of, options.timezone).date()
    reference = Reference(**deepcopy(memories.get("norm", {})))
    if options.accept:
        reference = Reference(accepted_on=today.isoformat(), was_growing=reference.was_growing)
    last = Summary.from_json(memories["summary"]) if "summary" in memories else None
    row_counts = RowCounts.from_json(memories.get("tally"))
    lasting = Lasting.from_json(deepcopy(memories.get("lasting", [])))
    if last and "lasting" not in memories:
        _recall(lasting, last, row_counts, options, reference)
    known = None if full or options.accept else last
    reading = read(
        reader, known, reference, in_part=not lasting.needs_all_rows(reference.accepted_on)
    )
    report, summary = reading.report, reading.summary
    if summary is None:
        return TableResult(report, sources=_sources(reader, warehouse, report, {}, {}))

    new: Json = {"summary": summary.to_json()}
    series = reading.series
    if summary.arrivals:
        reference.was_growing = True
    if summary.arrivals and last and last.arrivals and not reading.is_unchanged:
        raised = {finding.fingerprint for finding in report.findings if not finding.until}
        old = summary.arrivals.begun_unseen(options, last.arrivals, last.read_at.date())
        report.findings += [finding for finding in old if finding.fingerprint not in raised]
    if not (summary.arrivals and summary.arrivals.holds_history):
        row_counts.add(report.rows or 0, summary.checksum, options)
        found, series = row_counts.judge(options, reference.accepted_on)
        report.findings += [f for f in found if f.check == "volume" or not summary.arrivals]
        new["tally"] = row_counts.to_json()
    if reader.target.settings.joins:
        from .joins import check_joins

        joins = memories.get("joins", {}) if reading.is_unchanged else {}
        new["joins"] = check_joins(reader, warehouse, report, joins, reference, today)
    elif "joins" in memories:
        new["joins"] = None
    seen = _seen(summary, row_counts, lasting, today)
    seen.profile, seen.figures = reading.profile, reading.figures
    lapsed = lasting.follow(report, seen, options, _terms(summary, options))
    # One kind of drift that turns into another is no repair.
    drifted = {f.column for f in filter(is_relative, report.findings) if f.column}
    earlier = unpack_findings(last.report["findings"]) if last and drifted else []
    lapsed += [f for f in earlier if is_relative(f) and f.column in drifted]
    new["lasting"] = lasting.to_json()
    for finding in filter(is_relative, report.findings):
        finding.fix = re.sub("(take a new )?--snapshot", "sweep it with --accept", finding.fix)
    if reading.profile:
        heeded = [f for f in report.findings if not is_ignored(f, options.ignore)]
        reference.follow(reading.profile, heeded, today)
    new["norm"] = vars(reference)

    is_same_table = reading.is_unchanged and summary.stamp is not None
    sources = _sources(reader, warehouse, report, new, memories if is_same_table else {})
    changed = {kind: content for kind, content in new.items() if content != memories.get(kind)}
    return TableResult(
        report, reading.profile, series, summary.checksum, sources, changed, reading.charts, lapsed
    )


def _terms(summary: Summary, options: Options) -> list[str | None]:
    return terms_of(options, summary.arrivals.column if summary.arrivals else None)


def _seen(summary: Summary, row_counts: RowCounts, lasting: Lasting, today: date) -> Observation:
    arrivals, rows = summary.arrivals, summary.report["rows"] or 0
    seen = Observation(today, rows, today - DAY, {None: row_counts.last_change})
    if arrivals:
        seen.counts = {b: n for b, n in arrivals.counts.items() if n and day_of(b) <= today}
        seen.last_day -= arrivals.settle_days * DAY
        seen.newest[arrivals.column] = day_of(max(seen.counts)) if seen.counts else None
    if row_counts.counts and not (arrivals and arrivals.holds_history):
        # An open loss is measured as it was found, though the row_counts may now read otherwise.
        losses = (old.by_size for old in lasting.followed if old.weekdays and not old.closed_on)
        seen.by_size = next(losses, not row_counts.keeps_rows)
        seen.counts = {day.isoformat(): n for day, n in row_counts.by_day(seen.by_size).items()}
        seen.last_day = row_counts.counts[-1].day
    return seen


def _recall(
    lasting: Lasting, last: Summary, row_counts: RowCounts, options: Options, reference: Reference
) -> None:
    """Follow what was open in a history that has no memory of lasting findings."""
    found, day = unpack_findings(last.report["findings"]), last.read_at.date()
    lasting.add(found, _seen(last, row_counts, lasting, day), _terms(last, options))
    if row_counts.counts and not (last.arrivals and last.arrivals.holds_history):
        found, day = (
            row_counts.judge(options, reference.accepted_on)[0],
            row_counts.counts[-1].at.date(),
        )
        found = [f for f in found if f.check == "volume" or not last.arrivals]
        lasting.add(found, _seen(last, row_counts, lasting, day), _terms(last, options))


def _sources(
    reader: TableReader, warehouse: Warehouse, report: Report, new: Json, known: Json
) -> Sources:
    target = reader.target
    sources: dict[str, Any] = {}
    for typed in target.settings.sources:
        try:
            sources[str(warehouse.resolve(parse_name(typed), target.name))] = None
        except PipelieError:
            sources[typed] = None  # files, or a table of another warehouse
    of_view = known.get("lineage") if known else _view_sources(reader, warehouse, report)
    new["lineage"] = of_view
    return {**sources, **(target.sources or {}), **(of_view or {})}


def _view_sources(reader: TableReader, warehouse: Warehouse, report: Report) -> Sources | None:
    name = reader.target.name
    definition = reader.connection.view_definition(name)
    if definition is None:
        return None
    from pipelie_sql.commands.trace.views import view_sources

    def find(parts: list[NamePart]) -> Table | None:
        with suppress(PipelieError):
            return reader.connection.describe(warehouse.resolve(parts, name))
        return None

    sources = view_sources(reader.table, definition, find)
    if sources is None:
        report.notes.append("The view's SQL could not be parsed. Name its sources in pipelie.toml.")
    return sources

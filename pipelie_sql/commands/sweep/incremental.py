"""A table's findings for the least reading that is sure: none of it, some parts, or all."""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.metadata import version

from pipelie_sql.checks.drift import ROW_COUNT
from pipelie_sql.checks.freshness import FUTURE_WATERMARK
from pipelie_sql.checks.impossible_values import FUTURE
from pipelie_sql.commands.contract import audit_checks_with
from pipelie_sql.core.findings import Finding
from pipelie_sql.measures.profile import Profile
from pipelie_sql_dialects.errors import StatementError
from pipelie_sql_dialects.stamps import Stamp, digest

from . import partitions as parts
from .daily_figures import DailyFigures
from .measuring import Gathering, checksum, hexadecimal
from .reader import TableReader
from .reference import Reference
from .summary import AuditResult, Summary, pack_report

_version = cache(version)


def read(
    reader: TableReader, known: Summary | None, reference: Reference, in_part: bool = True
) -> AuditResult:
    options, settings = reader.options, _settings(reader)
    # A filter may read the clock, and so pick other rows of the same table.
    stamp = None if options.where else reader.stamp(reader.target.name)
    if known and known.settings == settings and known.holds_at(options):
        if stamp and stamp.digest == known.stamp:
            return _unchanged(reader, known, "the table")
        if in_part and stamp and stamp.parts and known.parts:
            try:
                return parts.ChangedPartitions(reader, known, stamp).read()
            except parts.MustReadAll as why:
                reading = _read_all(reader, settings, stamp, reference)
                reading.report.notes.append(f"Read in full, because {why}.")
                return reading
        if _has_same_rows(reader, known, stamp):
            known = replace(known, stamp=stamp.digest if stamp else None, parts={})
            return _unchanged(reader, known, "its checksum")
    return _read_all(reader, settings, stamp, reference)


def _settings(reader: TableReader) -> str:
    contract, terms = reader.target.settings.contract, None
    with suppress(OSError):  # loading it will name the cause
        terms = contract and contract.read_bytes()
    return digest(reader.options.bearing, terms, _version("pipelie-sql"))


def _has_same_rows(reader: TableReader, known: Summary, stamp: Stamp | None) -> bool:
    """Hashing every row costs a fraction of an audit, where reading is free."""
    rows = stamp.rows if stamp else None
    if (
        reader.connection.dialect.is_metered
        or not known.checksum
        or rows not in (None, known.report["rows"])
    ):
        return False
    with suppress(StatementError):
        return known.shape == reader.shape and known.checksum == hexadecimal(
            reader.answer(checksum(reader.connection, reader.table))
        )
    return False


def _unchanged(reader: TableReader, known: Summary, proof: str) -> AuditResult:
    report = known.standing(reader.options)
    since = known.as_of[:16].replace("T", " ")
    report.notes.append(f"Not audited again: {proof} is unchanged since {since}.")
    extent = "unchanged" if proof == "the table" else "checksum"
    report.details["read"] = {"extent": extent, "rows": 0, "unchanged_since": known.as_of}
    return AuditResult(report, known, is_unchanged=True)


def _read_all(
    reader: TableReader, settings: str, stamp: Stamp | None, reference: Reference
) -> AuditResult:
    table, options = reader.table, reader.options
    stamp = None if table.is_view else stamp
    gathering = Gathering(reader.connection, parts.key(reader, stamp))
    before = reference.profile
    checks = audit_checks_with(reader.contract)
    examination = reader.examine(table, options, before, checks, gathering, reference.was_growing)
    report, profile = examination.report, examination.profile
    series = examination.exhibits.series
    is_partial = any(gap.column is None and gap.check is None for gap in report.not_checked)
    report.details["read"] = {"extent": "cut short" if is_partial else "all", "rows": report.rows}
    if is_partial or profile is None:
        return AuditResult(report, None)
    if before and _has_only_grown(before, profile, gathering):
        report.findings = [f for f in report.findings if f.code != ROW_COUNT.code]
    may_ripen = gathering.has_future or any(map(_is_provisional, report.findings))
    summary = Summary(
        settings if not report.not_checked else "",  # what was missed is tried again
        reader.shape,
        options.as_of.isoformat(),
        pack_report(report),
        gathering.checksum,
        gathering.arrivals,
        depends_on_date=may_ripen or bool(options.where and gathering.arrivals),
    )
    # A row that came and went between the stamp and the audit would leave the stamp as it was.
    if stamp and stamp.rows in (None, report.rows):
        summary.stamp = stamp.digest
        summary.parts = parts.remember(examination, gathering, stamp)
    timeline = gathering.timeline
    figures = DailyFigures(table, timeline, examination.answers) if timeline else None
    charts = examination.exhibits.charts
    return AuditResult(
        report, summary, profile=profile, series=series, charts=charts, figures=figures
    )


def _is_provisional(finding: Finding) -> bool:
    """Whether time alone may change it: the future arrives, and a backlog falls overdue."""
    return finding.code in (FUTURE.code, FUTURE_WATERMARK.code) or "backlog" in finding.evidence


def _has_only_grown(before: Profile, now: Profile, gathering: Gathering) -> bool:
    """A young table soon doubles. Where the new rows are on new days, `volume` judges them."""
    arrivals = gathering.arrivals
    if not (arrivals and arrivals.holds_history and before.taken and now.rows > before.rows):
        return False
    column = before.columns.get(arrivals.column)
    last = ((column and column.latest) or before.taken)[:10]
    since = sum(rows for bucket, rows in arrivals.counts.items() if bucket[:10] >= last)
    return not before.rows or since >= 0.9 * (now.rows - before.rows)

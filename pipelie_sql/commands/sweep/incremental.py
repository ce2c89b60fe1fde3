"""A table's findings from as few rows as is safe: none, those of changed partitions, or all."""

from contextlib import suppress
from functools import cache
from importlib.metadata import version

from msgspec import structs

from pipelie_sql.checks.drift import ROW_COUNT
from pipelie_sql.commands.contract import audit_checks_with
from pipelie_sql.core.findings import Finding
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures.profile import Profile
from pipelie_sql.report.sweeps import Coverage, Read
from pipelie_sql_dialects.errors import StatementError
from pipelie_sql_dialects.stamps import Stamp, digest

from .daily_figures import DailyFigures
from .measuring import Measured, checksum
from .outgrown import recount
from .partitions import ChangedPartitions, MustReadAll, partition_key, summarise
from .reader import TableReader
from .reference import Reference
from .summary import Arrivals, Partitions, StoredReport, Summary, TableResult

ON_NEW_DAYS = 0.9  # of a table's growth; the rest may be rows that came late
_version = cache(version)


def read(
    reader: TableReader, known: Summary | None, reference: Reference, full: bool, in_part: bool
) -> TableResult:
    options, settings = reader.options, _settings(reader)
    # A filter may read the clock, and so pick other rows of the same table.
    stamp = None if options.where else reader.stamp(reader.target.name)
    if known and not full and known.settings == settings and known.holds_at(options):
        if stamp and stamp.digest == known.stamp:
            return _unchanged(reader, known, Coverage.UNCHANGED)
        if in_part and stamp and stamp.parts and known.partitions.each:
            try:
                return ChangedPartitions(reader, known, stamp).read()
            except MustReadAll as why:
                result = _read_all(reader, settings, stamp, reference, known)
                result.report.notes.append(f"Read in full, because {why}.")
                return result
        if _has_same_rows(reader, known, stamp):
            known = structs.replace(
                known, stamp=stamp.digest if stamp else None, partitions=Partitions()
            )
            return _unchanged(reader, known, Coverage.CHECKSUM)
    return _read_all(reader, settings, stamp, reference, known)


def _settings(reader: TableReader) -> str:
    contract, terms = reader.target.settings.contract, None
    with suppress(OSError):  # loading it will name the cause
        terms = contract and contract.read_bytes()
    return digest(reader.options.bearing, terms, _version("pipelie-sql"))


def _has_same_rows(reader: TableReader, known: Summary, stamp: Stamp | None) -> bool:
    """Hashing every row costs a fraction of an audit, where reading is free."""
    rows = stamp.rows if stamp else None
    is_comparable = known.checksum and rows in (None, known.report.rows)
    if reader.connection.dialect.is_metered or not is_comparable:
        return False
    with suppress(StatementError):
        if known.shape == reader.shape:
            return bool(known.checksum == reader.answer(checksum(reader.table)))
    return False


def _unchanged(reader: TableReader, known: Summary, extent: Coverage) -> TableResult:
    report = known.standing(reader.options)
    since = known.as_of[:16].replace("T", " ")
    proof = "its checksum" if extent is Coverage.CHECKSUM else "the table"
    report.notes.append(f"Not audited again: {proof} is unchanged since {since}.")
    return TableResult(report, known, Read(extent, unchanged_since=known.as_of))


def _read_all(
    reader: TableReader,
    settings: str,
    stamp: Stamp | None,
    reference: Reference,
    known: Summary | None,
) -> TableResult:
    table, options = reader.table, reader.options
    stamp = None if table.is_view else stamp
    before = reference.profile
    checks = audit_checks_with(reader.contract)
    examination = reader.examine(
        table, options, before, checks, partition_key(reader, stamp), reference.was_growing
    )
    report, profile = examination.report, examination.profile
    measured, exhibits = Measured.by(examination), examination.exhibits
    is_partial = any(gap.column is None and gap.check is None for gap in report.not_checked)
    read = Read(Coverage.CUT_SHORT if is_partial else Coverage.ALL, report.rows)
    if is_partial or profile is None:
        return TableResult(report, None, read)
    if before and _has_only_grown(before, profile, measured.arrivals):
        report.findings = [f for f in report.findings if not f.is_a(ROW_COUNT)]
    lapsed = recount(reader, known.report.restored().findings, report) if known else []
    may_change = measured.has_future or any(map(_is_provisional, report.findings))
    summary = Summary(
        settings if not report.not_checked else "",  # what was missed is tried again
        reader.shape,
        options.as_of.isoformat(),
        StoredReport.of(report, exhibits.time_column),
        measured.checksum,
        measured.arrivals,
        depends_on_date=may_change or bool(options.where and measured.arrivals),
    )
    # A row that came and went between the stamp and the audit would leave the stamp as it was.
    if stamp and stamp.rows in (None, report.rows):
        summary.stamp = stamp.digest
        summary.partitions = summarise(examination, measured, stamp)
    timeline = measured.timeline
    figures = DailyFigures(table, timeline, examination.answers) if timeline else None
    return TableResult(
        report, summary, read, profile, exhibits.series, exhibits.charts, figures, lapsed=lapsed
    )


def _is_provisional(finding: Finding) -> bool:
    """Whether time alone may change it: the future arrives, and a backlog falls overdue."""
    return finding.has(Trait.BY_CLOCK) or "backlog" in finding.evidence


def _has_only_grown(before: Profile, now: Profile, arrivals: Arrivals | None) -> bool:
    """A young table soon doubles. Where the new rows are on new days, `volume` judges them."""
    if not (arrivals and arrivals.holds_history and before.taken and now.rows > before.rows):
        return False
    column = before.columns.get(arrivals.column)
    last = ((column and column.latest) or before.taken)[:10]
    since = sum(rows for bucket, rows in arrivals.counts.items() if bucket[:10] >= last)
    return not before.rows or since >= ON_NEW_DAYS * (now.rows - before.rows)

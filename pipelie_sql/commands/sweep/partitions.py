"""Reading only the partitions or files that changed.

They are audited on their own, against what the whole looked like. If they show nothing new, their
counts are merged with the stored ones. Any sign of a new fault has the whole table read, so a
finding always comes from a whole audit.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from datetime import date

import sqlglot
from msgspec import structs
from sqlglot import exp

from pipelie_sql.checks import cliff, volume
from pipelie_sql.commands.contract import audit_checks_with
from pipelie_sql.core.findings import Finding
from pipelie_sql.core.phrasing import counted
from pipelie_sql.engine.audit import Examination
from pipelie_sql.engine.counting import state_reach
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Asking
from pipelie_sql.measures.profile import Profile
from pipelie_sql.report.sweeps import Coverage, Read
from pipelie_sql.state.profiles import profile_from_dict, profile_to_dict
from pipelie_sql_dialects.errors import StatementError
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.stamps import Stamp
from pipelie_sql_dialects.types import Kind

from . import screening
from .measuring import Measured, add_checksums
from .reader import TableReader
from .summary import Partition, Partitions, StoredReport, Summary, TableResult, is_about_arrivals

MOST_PARTITIONS = 20_000  # whose summaries, read and written on each sweep, take a few megabytes
MOST_TURNOVER = 0.25  # of the rows, after which the stored shares and quantiles are renewed
MOST_DAYS = 30  # between whole audits, which bounds how long a slow change goes unseen
SAMPLE_MARGIN = 2  # times their share of a whole audit's sample, as partitions differ in size
LEAST_SAMPLE = 5000  # rows, in which a fault of one row in a thousand still shows
_NEED_ALL_DAYS = (volume.check, cliff.check)
_UNREADABLE = "the changed partitions could not be read on their own"


class MustReadAll(Exception):
    """Its text says why."""


def partition_key(reader: TableReader, stamp: Stamp | None) -> Expr | None:
    """Return the partition that a row is in, if this table can be read in part next time."""
    is_fit = reader.options.grain == "day" and not reader.table.of_kind(Kind.JSON)
    has_partitions = stamp and 1 < len(stamp.parts) <= MOST_PARTITIONS
    return reader.connection.partition_key(reader.table) if is_fit and has_partitions else None


def summarise(whole: Examination, measured: Measured, stamp: Stamp) -> Partitions:
    """Return what `ChangedPartitions` needs of a whole audit."""
    if not (whole.subject and whole.profile and (each := _stamped(measured, stamp.parts))):
        return Partitions()
    render = whole.subject.table.dialect.render
    at_fault = {f.fingerprint: render(f.at_fault) for f in whole.report.findings if f.at_fault}
    profile = profile_to_dict(whole.profile)
    return Partitions(stamp.whole, each, profile, screening.details_of(whole.profile), at_fault)


def _stamped(measured: Measured, stamps: Mapping[str, str]) -> dict[str, Partition]:
    """Return each partition's summary, or none if rows were read from one that has no stamp."""
    read, days = measured.partitions, measured.partition_days
    if days is None or not read or not set(read) <= set(stamps):
        return {}
    return {
        name: structs.replace(read.get(name, Partition()), stamp=stamp, days=days.get(name, {}))
        for name, stamp in stamps.items()
    }


def _rows(partitions: Mapping[str, Partition]) -> int:
    return sum(partition.rows for partition in partitions.values())


class ChangedPartitions:
    """The partitions whose stamps differ from the stored ones."""

    def __init__(self, reader: TableReader, known: Summary, stamp: Stamp) -> None:
        self.reader = replace(reader)  # with a table of its own, which no whole audit may get
        self.known, self.stamp, self.stored = known, stamp, known.partitions
        self.before = profile_from_dict(self.stored.profile)
        self.kept = {
            p: own for p, own in self.stored.each.items() if stamp.parts.get(p) == own.stamp
        }
        self.changed = {p: own for p, own in stamp.parts.items() if p not in self.kept}
        self.report = known.report.restored()

    def read(self) -> TableResult:
        """Raises `MustReadAll`."""
        replaced = _rows(self.stored.each) - _rows(self.kept)
        self._admit(max(replaced, (self.stamp.rows or 0) - _rows(self.kept)))
        part = self._examine()
        measured = Measured.by(part)
        read = _stamped(measured, self.changed)
        each = self.kept | read
        if not read or part.report.not_checked or self.stamp.rows not in (None, _rows(each)):
            raise MustReadAll(_UNREADABLE)
        turnover = max(replaced, _rows(read))
        self._admit(turnover)
        whole = screening.with_details(self.before, self.stored.details)
        signs = screening.signs(part, whole, self.report.findings, self.changed, replaced > 0)
        if sign := next(signs, None):
            raise MustReadAll(sign)
        self.report.rows = _rows(each)
        try:
            self.reader.answer(self._recount(part))
        except (StatementError, sqlglot.errors.SqlglotError):
            raise MustReadAll(
                "the changed partitions could not be compared with the rest"
            ) from None
        self._keep_contract()
        partitions = structs.replace(
            self.stored, each=each, turnover=self.stored.turnover + turnover
        )
        return self._merged(partitions, part, measured.has_future)

    def _keep_contract(self) -> None:
        """Uniqueness, row counts and allowed shares are promises about the whole table."""
        reader, contract = self.reader, self.reader.contract
        if contract is None or contract.table.holds_row_by_row:
            return
        from pipelie_sql.commands.contract.enforce import enforce

        options = reader.meter.capped(reader.options)
        with reader.metered():
            now = enforce(reader.connection, reader.table, contract, options)
        if now.exit_status() or any(f.check in now.checks_run for f in self.report.findings):
            raise MustReadAll("it breaks its contract, or did")

    def _admit(self, turnover: int) -> None:
        taken = date.fromisoformat(str(self.before.taken)[:10])
        is_much = self.stored.turnover + turnover > MOST_TURNOVER * self.before.rows
        if self.stamp.whole != self.stored.whole:
            raise MustReadAll("its columns changed")
        if is_much or len(self.changed) > len(self.kept):
            raise MustReadAll("much of it has changed since it was last read in full")
        if (self.reader.options.as_of.date() - taken).days >= MOST_DAYS:
            raise MustReadAll(f"it was last read in full on {taken}")
        if not self.changed or (self.known.report.details.time_column and not self.known.arrivals):
            raise MustReadAll("its old rows changed")

    def _examine(self) -> Examination:
        reader, arrivals = self.reader, self.known.arrivals
        tables = reader.connection.split(reader.target.name, [*self.stamp.parts], [*self.changed])
        if tables is None:
            raise MustReadAll(_UNREADABLE)
        reader.table, table = tables
        if reader.shape != self.known.shape:
            raise MustReadAll("its columns changed")
        options = replace(reader.options, time_column=arrivals.column if arrivals else "none")
        if 0 < options.sample < self.before.rows:
            share = SAMPLE_MARGIN * len(self.changed) / len(self.stamp.parts)
            options = replace(options, sample=max(round(share * options.sample), LEAST_SAMPLE))
        is_by_row = reader.contract and reader.contract.table.holds_row_by_row
        checks = audit_checks_with(reader.contract if is_by_row else None)
        checks = [check for check in checks if check not in _NEED_ALL_DAYS]
        key = reader.connection.partition_key(table)
        return reader.examine(table, options, self.before, checks, key, True)

    def _recount(self, part: Examination) -> Asking[None]:
        """Count the standing findings' rows anew, and look for copies of the changed rows."""
        table, at_fault, rows = self.reader.table, self.stored.at_fault, self.report.rows or 1
        standing = [f for f in self.report.findings if not is_about_arrivals(f)]
        standing = [finding for finding in standing if finding.fingerprint in at_fault]
        tests = [
            sqlglot.parse_one(at_fault[f.fingerprint], read=table.dialect.name) for f in standing
        ]
        if any(test.find(exp.Window) for test in tests):
            raise MustReadAll("it has duplicates, which are counted over all rows")
        probes = screening.copy_probes(table, part)
        answers = yield [*map(aggregates.rows_where, tests), *probes]
        if any(
            found[0][0] > most
            for found, most in zip(answers[len(tests) :], probes.values(), strict=True)
        ):
            raise MustReadAll("changed rows repeat others")
        for finding, count in zip(standing, answers, strict=False):
            if not count:
                raise MustReadAll(f"{finding.fingerprint} may have ended")
            state_reach(finding, count, rows)

    def _merged(self, partitions: Partitions, part: Examination, has_future: bool) -> TableResult:
        known, report, options, each = self.known, self.report, self.reader.options, partitions.each
        arrivals, time_column, series = known.arrivals, known.report.details.time_column, None
        if arrivals:
            days: Counter[str] = Counter()
            for own in each.values():
                days.update(own.days)
            arrivals = replace(arrivals, counts=dict(sorted(days.items())))
            found, series = arrivals.judge(options, report.findings)
            if not _incidents(found) <= _incidents(report.findings):
                raise MustReadAll("its rows per day look wrong")
            report.findings = [f for f in report.findings if not is_about_arrivals(f)] + found
            newest = max((day for day in days if day <= str(options.as_of.date())), default=None)
            time_column = {**(time_column or {}), "newest": newest}
        summary = structs.replace(
            known,
            as_of=options.as_of.isoformat(),
            report=StoredReport.of(report, time_column),
            checksum=add_checksums(own.checksum for own in each.values()),
            arrivals=arrivals,
            depends_on_date=known.depends_on_date or has_future,
            stamp=self.stamp.digest,
            partitions=partitions,
        )
        report, rows, count = summary.report.restored(), part.report.rows or 0, len(self.changed)
        report.notes.append(
            f"Read {count:,} of {counted(len(each), 'partition')} ({counted(rows, 'row')}); the "
            "others are unchanged. Shares, quantiles and dependencies between old and new rows "
            f"were last judged on {str(self.before.taken)[:10]}."
        )
        read = Read(Coverage.PART, rows, parts=count)
        return TableResult(report, summary, read, self._profile(each, part), series)

    def _profile(self, each: dict[str, Partition], part: Examination) -> Profile:
        assert part.profile
        rows, columns = _rows(each), {}
        filled = zip(*(own.filled for own in each.values() if own.rows), strict=True)
        for (name, old), counts in zip(self.before.columns.items(), filled, strict=True):
            times = filter(None, (old.latest, part.profile.columns[name].latest))
            nulls = round(1 - sum(counts) / rows, 9)
            columns[name] = replace(old, nulls=nulls, latest=max(times, default=None))
        return Profile(rows, columns, part.profile.taken)


def _incidents(findings: list[Finding]) -> set[tuple[str, str | None, str | None]]:
    return {(f.fingerprint, f.since, f.until) for f in findings if is_about_arrivals(f)}

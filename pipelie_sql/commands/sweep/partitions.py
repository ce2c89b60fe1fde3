"""Reading only the partitions or files that changed.

They are audited on their own, against what the whole looked like. If they show nothing new, their
counts are merged with the stored ones. Any sign of a new fault has the whole table read, so a
finding always comes from a whole audit.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import Any

import sqlglot
from sqlglot import exp

from pipelie_sql.commands.contract import audit_checks_with
from pipelie_sql.core.findings import Finding
from pipelie_sql.core.phrasing import counted
from pipelie_sql.engine.audit import Examination
from pipelie_sql.engine.counting import state_reach
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Asking
from pipelie_sql.measures.profile import Profile
from pipelie_sql.state.profiles import profile_from_dict, profile_to_dict
from pipelie_sql_dialects.errors import StatementError
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.stamps import Stamp
from pipelie_sql_dialects.types import Kind

from . import screening
from .measuring import Gathering, add_checksums, hexadecimal
from .reader import TableReader
from .summary import AuditResult, Json, Summary, is_about_arrivals, pack_report, unpack_report

MOST_PARTS = 20_000
MOST_TURNOVER = 0.25  # of the rows, after which the stored shares and quantiles are renewed
MOST_DAYS = 30  # between whole readings
LEAST_SAMPLE = 5000
_ON_THE_WHOLE = ("volume", "cliff")  # checks that mean nothing on a few days


class MustReadAll(Exception):
    """Its text says why."""


def key(reader: TableReader, stamp: Stamp | None) -> Expr | None:
    """The part that a row is in, if this table can be read in part next time."""
    is_fit = reader.options.grain == "day" and not reader.table.of_kind(Kind.JSON)
    has_parts = stamp and 1 < len(stamp.parts) <= MOST_PARTS
    return reader.connection.partition_key(reader.table) if is_fit and has_parts else None


def remember(whole: Examination, gathering: Gathering, stamp: Stamp) -> Json:
    """What `ChangedPartitions` needs of a whole audit."""
    if not (whole.subject and whole.profile and (each := _each(gathering, stamp.parts))):
        return {}
    render = whole.subject.table.dialect.render
    found = whole.report.findings
    return {
        "whole": stamp.whole,
        "each": each,
        "profile": profile_to_dict(whole.profile),
        "looks": screening.details_of(whole.profile),
        "at_fault": {f.fingerprint: render(f.at_fault) for f in found if f.at_fault},
        "turnover": 0,
    }


def _each(gathering: Gathering, stamps: Mapping[str, str]) -> dict[str, Json]:
    """Empty if rows were read from a part that has no stamp."""
    days = gathering.part_days
    if days is None or not gathering.parts or not set(gathering.parts) <= set(stamps):
        return {}
    empty: Json = {"rows": 0, "checksum": None, "filled": []}
    return {
        part: {**gathering.parts.get(part, empty), "stamp": stamp, "days": days.get(part, {})}
        for part, stamp in stamps.items()
    }


def _rows(parts: Mapping[str, Json]) -> int:
    return sum(part["rows"] for part in parts.values())


class ChangedPartitions:
    """The parts whose stamps differ from the stored ones."""

    def __init__(self, reader: TableReader, known: Summary, stamp: Stamp) -> None:
        self.reader = replace(reader)  # with a table of its own, which no whole audit may get
        self.known, self.stamp = known, stamp
        self.stored, self.before = known.parts, profile_from_dict(known.parts["profile"])
        each = self.stored["each"]
        self.kept = {p: own for p, own in each.items() if stamp.parts.get(p) == own["stamp"]}
        self.changed = {p: own for p, own in stamp.parts.items() if p not in self.kept}
        self.rows_replaced = _rows(each) - _rows(self.kept)
        self.report = unpack_report(known.report)
        self.gathering = Gathering(reader.connection)

    def read(self) -> AuditResult:
        """Raises `MustReadAll`."""
        self._admit(max(self.rows_replaced, (self.stamp.rows or 0) - _rows(self.kept)))
        part = self._examine()
        read = _each(self.gathering, self.changed)
        each = self.kept | read
        if not read or part.report.not_checked or self.stamp.rows not in (None, _rows(each)):
            raise MustReadAll("the changed parts could not be read on their own")
        turnover = max(self.rows_replaced, _rows(read))
        self._admit(turnover)
        whole = screening.with_details(self.before, self.stored["looks"])
        has_lost = self.rows_replaced > 0
        signs = screening.signs(part, whole, self.report.findings, self.changed, has_lost)
        if sign := next(signs, None):
            raise MustReadAll(sign)
        self.report.rows = _rows(each)
        try:
            self.reader.answer(self._recount(part))
        except (StatementError, sqlglot.errors.SqlglotError):
            raise MustReadAll("the changed parts could not be compared with the rest") from None
        self._keep_contract()
        return self._merged(each, part, turnover)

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
        is_much = self.stored["turnover"] + turnover > MOST_TURNOVER * self.before.rows
        if self.stamp.whole != self.stored["whole"]:
            raise MustReadAll("its columns changed")
        if is_much or len(self.changed) > len(self.kept):
            raise MustReadAll("much of it has changed since it was last read in full")
        if (self.reader.options.as_of.date() - taken).days >= MOST_DAYS:
            raise MustReadAll(f"it was last read in full on {taken}")
        if not self.changed or (self.report.details.get("time_column") and not self.known.arrivals):
            raise MustReadAll("its old rows changed")

    def _examine(self) -> Examination:
        reader, arrivals = self.reader, self.known.arrivals
        tables = reader.connection.split(reader.target.name, [*self.stamp.parts], [*self.changed])
        if tables is None:
            raise MustReadAll("the changed parts could not be read on their own")
        reader.table, table = tables
        if reader.shape != self.known.shape:
            raise MustReadAll("its columns changed")
        self.gathering.part = reader.connection.partition_key(table)
        options = replace(reader.options, time_column=arrivals.column if arrivals else "none")
        if 0 < options.sample < self.before.rows:  # twice their share of a whole audit's sample
            share = 2 * len(self.changed) / len(self.stamp.parts)
            options = replace(options, sample=max(round(share * options.sample), LEAST_SAMPLE))
        is_by_row = reader.contract and reader.contract.table.holds_row_by_row
        checks = audit_checks_with(reader.contract if is_by_row else None)
        checks = [check for check in checks if check.name not in _ON_THE_WHOLE]
        return reader.examine(table, options, self.before, checks, self.gathering, True)

    def _recount(self, part: Examination) -> Asking[None]:
        """Count the standing findings' rows anew, and look for copies of the changed rows."""
        table, at_fault, rows = self.reader.table, self.stored["at_fault"], self.report.rows or 1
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

    def _merged(self, each: dict[str, Json], part: Examination, turnover: int) -> AuditResult:
        summary = replace(
            self.known,
            as_of=self.reader.options.as_of.isoformat(),
            checksum=hexadecimal(add_checksums(own["checksum"] for own in each.values())),
            depends_on_date=self.known.depends_on_date or self.gathering.has_future,
            stamp=self.stamp.digest,
            parts=self.stored | {"each": each, "turnover": self.stored["turnover"] + turnover},
        )
        series = self._judge_days(summary, each)
        summary.report = pack_report(self.report)
        report, rows, parts = (
            unpack_report(summary.report),
            part.report.rows or 0,
            len(self.changed),
        )
        report.details["read"] = {"extent": "part", "rows": rows, "parts": parts}
        report.notes.append(
            f"Read {parts:,} of {counted(len(each), 'part')} ({counted(rows, 'row')}); the others "
            "are unchanged. Shares, quantiles and dependencies between old and new rows were "
            f"last judged on {str(self.before.taken)[:10]}."
        )
        return AuditResult(report, summary, profile=self._profile(each, part), series=series)

    def _judge_days(self, summary: Summary, each: dict[str, Json]) -> Json | None:
        if summary.arrivals is None:
            return None
        options, report = self.reader.options, self.report
        days: Counter[str] = Counter()
        for own in each.values():
            days.update(own["days"])
        summary.arrivals = replace(summary.arrivals, counts=dict(sorted(days.items())))
        found, series = summary.arrivals.judge(options, report.findings)
        if not _incidents(found) <= _incidents(report.findings):
            raise MustReadAll("its rows per day look wrong")
        report.findings = [f for f in report.findings if not is_about_arrivals(f)] + found
        newest = max((day for day in days if day <= str(options.as_of.date())), default=None)
        report.details["time_column"] = report.details["time_column"] | {"newest": newest}
        return series

    def _profile(self, each: dict[str, Json], part: Examination) -> Profile:
        assert part.profile
        rows, columns = _rows(each), {}
        filled = zip(*(own["filled"] for own in each.values() if own["rows"]), strict=True)
        for (name, old), counts in zip(self.before.columns.items(), filled, strict=True):
            times = filter(None, (old.latest, part.profile.columns[name].latest))
            nulls = round(1 - sum(counts) / rows, 9)
            columns[name] = replace(old, nulls=nulls, latest=max(times, default=None))
        return Profile(rows, columns, part.profile.taken)


def _incidents(findings: list[Finding]) -> set[Any]:
    return {(f.fingerprint, f.since, f.until) for f in findings if is_about_arrivals(f)}

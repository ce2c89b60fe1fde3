"""One batch's findings: the audit's, the contract's, and what changed since the rows before it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from sqlglot import exp

from pipelie_sql.checks import drift, duplicate_rows, volume
from pipelie_sql.checks.base import Check
from pipelie_sql.checks.degenerate import EMPTY_TABLE
from pipelie_sql.checks.registry import audit_checks
from pipelie_sql.commands.contract.checks import check_for
from pipelie_sql.commands.contract.checks.terms import Contract
from pipelie_sql.core.findings import Finding, NotChecked, Report, Severity
from pipelie_sql.core.options import Options
from pipelie_sql.core.phrasing import counted, listed
from pipelie_sql.core.traits import Trait
from pipelie_sql.engine.audit import Examination, Progress, examine
from pipelie_sql.engine.executor import Executor
from pipelie_sql.engine.meter import Meter
from pipelie_sql.engine.runner import ask, record
from pipelie_sql.engine.tables import Source
from pipelie_sql.measures.base import Asking, Measure
from pipelie_sql.measures.numbers import Extent, span
from pipelie_sql.measures.pairs import Match
from pipelie_sql.measures.profile import Profile
from pipelie_sql_dialects.connection import Connection
from pipelie_sql_dialects.errors import PipelieError, StatementError, Stopped
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column, Table

from .content import Content, content_check
from .differences import changes, drift_since, rows_change
from .earlier import arrival_order, recent_batches, rows_before
from .emptied import emptied_check, is_constant, with_empty_shares
from .lookup import Lookup
from .moved_on import Move, move_of
from .old_faults import fitting_a_batch, is_one_per_batch, is_rare, was_there
from .repeats import Repeats

T = TypeVar("T")

STEADY = 2  # batches in a row make a fault usual for the table
RARE_STRETCH = 10  # batches, over which a usual fault shows that is too rare to show in each


@dataclass(frozen=True)
class Past:
    """What the history says of a table's earlier batches."""

    last_good: Profile | None = None
    last_good_label: str = ""
    held_predicates: Sequence[str] = ()  # these rows may still be in the table, and are left out
    unresolved: frozenset[str] = frozenset()  # fingerprints that held one, and so are not old


@dataclass
class Judgement:
    report: Report  # nothing is yet ignored or accepted
    profile: Profile | None = None
    differences: dict[str, Any] = field(default_factory=lambda: {"since": None, "changes": []})
    already_there: list[str] = field(default_factory=list)
    content: Content = field(default_factory=Content)


@dataclass
class Judge:
    staged: Source  # where the batch is
    target: Source  # the table that it is meant for, as far as --where lets it be compared
    predicate: Expr | None
    contract: Contract | None
    past: Past
    options: Options
    progress: Progress | None = None
    _meter: Meter = field(init=False)

    def judge(self) -> Judgement:
        self._meter = Meter(self.options.limits.over(self.target.connection.default_limits))
        batch, is_near = self.staged.table, self.staged.connection is self.target.connection
        batch = batch if self.predicate is None else batch.narrowed(self.predicate)
        is_staged = not is_near or batch.name != self.target.table.name
        order = arrival_order(
            self.target.table, None if is_staged else self.predicate, self.options
        )
        try:
            earlier = self.target.table if is_staged else self._rows_before(order)
            known = self._examine(self.target.connection, earlier, None, share=0.5)
        except Stopped as error:
            gap = NotChecked.after(error)
            return Judgement(
                Report(str(self.target.table.name), not_checked=[gap], cost=self._meter.cost)
            )

        earlier = known.subject.table if known.subject else earlier  # as far as the caps allow
        more = [content_check(order, self._span(known, order))]
        more += [check_for(self.contract)] if self.contract else []
        before = known.profile and _named_as_in(batch, known.profile)
        examination = self._examine(self.staged.connection, batch, before, more)
        report = examination.report
        report.table, report.cost = str(self.target.table.name), self._meter.cost
        content = Content(**examination.returned(duplicate_rows.check.name))
        judgement = Judgement(report, examination.profile, content=content)
        if report.rows == 0:
            report.findings = [
                EMPTY_TABLE.found(None, "The batch was read, and has no rows.", rows=0)
            ]
            return judgement
        _say_what_it_was_compared_with(report, known.report, before)
        past = Source(self.target.connection, earlier)
        self._set_aside(judgement, lambda finding: is_one_per_batch(finding, self.past.last_good))
        if before and (subject := examination.subject):
            rows = Source(self.staged.connection, subject.table)
            self._judge_moves(report, rows, past, order, before)
            self._set_aside_usual(judgement, known.report, past, order, before)
            lookup = Lookup(rows, past, subject.rows, self._ask)
            repeats = Repeats(lookup, subject, before.rows, order, is_staged)
            record(report, repeats.outcomes())
        self._compare(judgement, examination, before)
        if old := judgement.already_there:
            report.notes.append(f"Already in the rows before the batch: {listed(old, most=8)}.")
        return judgement

    def _rows_before(self, order: Column | None) -> Table:
        predicate, held = self.predicate, self.past.held_predicates
        assert predicate is not None
        table = self.target.table
        try:
            question = rows_before(table, predicate, order, held)
            return table.narrowed(self._ask(self.target, question, is_bounded=False))
        except StatementError as error:
            raise PipelieError(f"Cannot read the batch of {table.name}: {error}") from None

    def _ask(self, source: Source, question: Measure[T] | Asking[T], is_bounded: bool = True) -> T:
        """Answer within the caps. A table that no audit has bounded is cut to half of them."""
        limits = self._meter.left(1 if is_bounded else 0.5)
        answer = ask(source, question, limits, self.progress, may_narrow=not is_bounded)
        self._meter.add(source.connection.cost)
        return answer

    def _span(self, earlier: Examination, order: Column | None) -> Extent | None:
        """The earlier rows' extremes in `order`, from the answers that they have given."""
        if not (order and earlier.subject and earlier.profile and earlier.profile.rows):
            return None
        executor = Executor(self.target.connection, earlier.subject.scope)
        executor.answers = earlier.answers
        return executor.answer(span(order)) if order in earlier.subject.table.fields else None

    def _recent(self, earlier: Source, order: Column, rows: int, most: int) -> list[Expr]:
        return self._ask(earlier, recent_batches(earlier.table, order, rows, most))

    def _judge_moves(
        self, report: Report, batch: Source, earlier: Source, order: Column | None, before: Profile
    ) -> None:
        """Drop or soften the findings of a label that fills the batch as it took over by design."""
        for name in dict.fromkeys(
            f.column or "" for f in report.findings if f.has(Trait.ONE_VALUE)
        ):
            ours, theirs = batch.table.find(name), earlier.table.find(name)
            if not (ours and theirs) or is_constant(before, name):
                continue
            with suppress(Stopped, StatementError):  # the finding then stands
                latest = self._recent(earlier, order, report.rows or 0, 1) if order else []
                is_latest = latest[0] if latest else exp.true()
                move = move_of(Match(ours, theirs), batch, earlier, order, is_latest, self._ask)
                if move is Move.BY_DESIGN:
                    report.findings = [
                        f for f in report.findings if f.column != name or not f.has(Trait.NARROW)
                    ]
                for finding in report.findings if move is Move.LIKELY else ():
                    if finding.column == name and finding.is_a(drift.BECAME_CONSTANT):
                        finding.severity = Severity.WARNING

    def _set_aside_usual(
        self,
        judgement: Judgement,
        whole: Report,
        earlier: Source,
        order: Column | None,
        before: Profile,
    ) -> None:
        """Set aside the faults that each of the latest batches has too, about as badly."""
        report, rows = judgement.report, judgement.report.rows or 0
        self._set_aside(
            judgement,
            lambda f: (not order or f.severity is Severity.INFO) and was_there(f, rows, whole),
        )
        if order is None:
            return

        def set_aside_if_steady(suspects: list[Finding], size: int) -> None:
            suspects = [
                f
                for f in suspects
                if f.severity.weight and f.fingerprint not in self.past.unresolved
            ]
            batches = self._recent(earlier, order, size, STEADY) if suspects else []
            for batch in batches:
                if suspects:
                    table = earlier.table.narrowed(batch)
                    found = self._examine(earlier.connection, table, before, share=0.5).report
                    suspects = [f for f in suspects if was_there(f, rows, found)]
            self._set_aside(judgement, lambda finding: bool(batches) and finding in suspects)

        with suppress(Stopped, StatementError):  # the findings then stand
            set_aside_if_steady(report.findings, rows)
            if (stretch := min(RARE_STRETCH * rows, before.rows // STEADY)) > rows:
                set_aside_if_steady(
                    [f for f in report.findings if is_rare(f, rows, whole)], stretch
                )

    def _examine(
        self,
        connection: Connection,
        table: Table,
        before: Profile | None,
        more: Sequence[Check] = (),
        share: float = 1,
    ) -> Examination:
        """Audit rows as a batch, within this share of the unspent caps. No rows, no profile."""
        checks = [check for check in audit_checks() if check is not volume.check]  # it judges days
        checks += [emptied_check(before), *more]
        # Under another filter than the batch's, so that their row counts are not compared.
        profile = replace(before, where=None) if before else None
        options = self._meter.capped(self.options, share)
        examination = examine(connection, table, options, profile, checks, self.progress)
        report = examination.report
        report.findings = list(fitting_a_batch(report.findings, table, before))
        self._meter.add(report.cost)
        taken, empty = examination.profile, examination.returned(drift.check.name)
        profile = with_empty_shares(taken, empty) if taken and taken.rows else None
        return replace(examination, profile=profile)

    def _set_aside(self, judgement: Judgement, is_old: Callable[[Finding], bool]) -> None:
        report, news = judgement.report, []
        for finding in report.findings:
            if finding.fingerprint not in self.past.unresolved and is_old(finding):
                judgement.already_there.append(finding.fingerprint)
            else:
                news.append(finding)
        report.findings = news

    def _compare(self, judgement: Judgement, batch: Examination, before: Profile | None) -> None:
        good, now = self.past.last_good, judgement.profile
        old = good or before
        if not (old and now):
            return
        drifted = drift_since(self.staged.connection, batch, old)
        found = list(changes(old, now, drifted))
        if good and good.rows != now.rows:
            found.insert(0, rows_change(good.rows, now.rows))
            for finding in drifted:
                if finding.is_a(drift.ROW_COUNT):
                    finding.message = f"{found[0]['message'][:-1]} since the last good batch."
                    finding.fix = "Look for a load that ran twice or stopped early."
                    judgement.report.findings.append(finding)
        since = (
            f"the last good batch ({self.past.last_good_label})" if good else "the rows before it"
        )
        judgement.differences = {"since": since, "changes": found}


def _named_as_in(table: Table, profile: Profile) -> Profile:
    """The profile under the batch's column names, which may be spelt in another case."""
    columns = {(c.name if (c := table.find(n)) else n): v for n, v in profile.columns.items()}
    return replace(profile, columns=columns)


def _say_what_it_was_compared_with(report: Report, earlier: Report, before: Profile | None) -> None:
    hidden = [gap for gap in earlier.not_checked if not (gap.column or gap.check or gap.is_capped)]
    record(report, hidden)
    if earlier.rows == 0:
        report.notes.append("No rows came before the batch, so it was judged on its own.")
        return
    if before:
        report.notes.append(f"Compared with the {counted(before.rows, 'row')} before it.")
    for gap in earlier.not_checked:
        if before is None or (gap.column and gap.check is None):
            reason = f"in the rows before the batch: {gap.reason}"
            report.not_checked.append(NotChecked(gap.column, drift.check.name, reason))
        elif gap.check is None and gap not in hidden:
            report.notes.append(f"Of those: {gap.reason}.")

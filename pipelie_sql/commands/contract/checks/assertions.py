"""Tests a contract's terms. All counts are asked for in the first round, and so share a scan."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pipelie_sql.checks.base import Check, Outcome, Steps, Subject, Task
from pipelie_sql.core.findings import Finding, NotChecked, Variant
from pipelie_sql.core.phrasing import counted, listed
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Measure
from pipelie_sql.measures.faults import count_copies, is_copy
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.errors import suggestion
from pipelie_sql_dialects.names import closest
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column, Kind, Table

from . import variants
from .json_keys import common_keys, has_other_keys, holds, key_of
from .logical_types import type_misfit
from .rules import MatchesPattern, NotNull, OneOf, TableSize, Unfit, Unique, Untestable
from .terms import Contract, Element, Limit, Term

NAME = variants.check.name


@dataclass
class _ContractCheck(Check):
    contract: Contract = field(kw_only=True)
    repetitive: Collection[Column] = ()

    def tasks(self, subject: Subject) -> Iterator[Task]:
        root = self.contract.table
        yield Task(NAME, None, _row_count(root))
        for term in root.terms:
            if isinstance(term.rule, Untestable):
                yield _said(None, [_not_checked(None, term.line, term.rule.reason)])
            elif isinstance(term.rule, Unique):
                yield Task(NAME, ", ".join(term.rule.key), _key(subject.table, term, term.rule.key))
        yield from self._columns(subject, root, None)

    def _columns(self, subject: Subject, element: Element, parent: Column | None) -> Iterator[Task]:
        """The columns of the table, or the fields of a struct."""
        table, prefix = subject.table, f"{parent.name}." if parent else ""
        stored = {c.path[-1]: c for c in (parent.children if parent else table.columns)}
        names = [*stored, *(() if parent else table.unreadable)]
        found = {m.name: closest(m.name, names, exact=False) for m in element.members}
        known = {matches[0] for matches in found.values() if len(matches) == 1}
        unknown = [name for name in names if name not in known]
        for member in element.members:
            if len(found[member.name]) != 1:
                hint = suggestion(member.name, unknown)
                message = f"The contract has this column, and the table does not.{hint}"
                gone = variants.PRESENCE.found(prefix + member.name, message, line=member.line)
                yield _said(gone.column, [gone])
            elif column := stored.get(found[member.name][0]):  # else it is listed as unreadable
                yield from self._column(
                    subject, member, column, parent.is_filled if parent else None
                )
        if element.is_closed:
            message = "The table has this column, and the contract does not."
            yield _said(None, [variants.UNKNOWN.found(prefix + name, message) for name in unknown])

    def _column(
        self, subject: Subject, element: Element, column: Column, within: Expr | None
    ) -> Iterator[Task]:
        """The tasks for one column. `within` picks the rows that have its struct or object."""
        table, name = subject.table, column.name
        yield Task(NAME, name, _type(table, element, column))
        by_variant: dict[Variant, list[Term]] = defaultdict(list)
        for term in element.terms:
            if isinstance(term.rule, Untestable):
                yield _said(name, [_not_checked(name, term.line, term.rule.reason)])
            elif isinstance(term.rule, Unique):
                yield Task(NAME, name, _unique(table, term, [column], column.is_filled))
            else:
                by_variant[term.rule.variant].append(term)
        for terms in by_variant.values():
            yield Task(NAME, name, _rows(column, terms, within, column in self.repetitive))
        if column.children:
            yield from self._columns(subject, element, column)
        elif element.members and column.kind in (Kind.JSON, Kind.TEXT):
            is_object = holds(column, ["object"])
            for member in element.members:
                yield from self._column(subject, member, key_of(column, member.name), is_object)
            if element.is_closed:
                yield Task(NAME, name, _other_keys(subject, element, column))
        elif element.members:
            reason = f"the members of a column of type {column.type_name} cannot be tested"
            yield _said(name, [_not_checked(name, element.line, reason)])


def check_for(contract: Contract, repetitive: Collection[Column] = ()) -> Check:
    """The check for a contract. `repetitive` columns are tested once per value, not per row."""
    plain = variants.check
    return _ContractCheck(
        NAME, plain.summary, plain.applies, plain.variants, contract=contract, repetitive=repetitive
    )


def _said(column: str | None, outcomes: Iterable[Outcome]) -> Task:
    return Task(NAME, column, (outcome for outcome in outcomes))


def _not_checked(column: str | None, line: int, reason: object) -> NotChecked:
    return NotChecked(column, NAME, f"line {line} of the contract: {reason}")


def _row_count(root: Element) -> Steps:
    rows = yield from aggregates.rows()
    terms = [term for term in root.terms if isinstance(term.rule, TableSize)]
    broken = [term for term in terms if not term.limit.allows(rows, rows)]
    if not rows and (broken or not terms):
        fix = "Check that the load ran. To allow this, give the contract a rowCount rule."
        yield variants.EMPTINESS.found(None, "There are no rows to test.", fix=fix, rows=0)
    elif broken:
        message = f"Found {counted(rows, 'row')}; the contract asks for {broken[0].limit}."
        yield variants.RANGE.found(None, message, found=rows, line=broken[0].line)


def _other_keys(subject: Subject, element: Element, column: Column) -> Steps:
    known = [member.name for member in element.members]
    at_fault = has_other_keys(column, known)
    if rows := (yield from aggregates.rows_where(at_fault)):
        scope = subject.scope if subject.rows else replace(subject.scope, rows=rows)
        seen = yield from common_keys(scope, column, at_fault)
        others = listed(repr(name) for name in seen if name not in known)
        message = f"Some objects have keys that the contract does not{others and ': '}{others}."
        yield variants.UNKNOWN.found(column, message, at_fault, rows=rows, line=element.line)


def _type(table: Table, element: Element, column: Column) -> Steps:
    try:
        misfit = type_misfit(table, element, column)
    except Unfit as error:
        yield _not_checked(column.name, element.line, error)
        misfit = type_misfit(table, replace(element, physical_type=None), column)
    if misfit and misfit.at_fault is None:
        message = f"The type is {column.type_name}, and the contract says {misfit.expected}."
        yield variants.TYPE.found(column, message, line=element.line)
    elif misfit and misfit.at_fault is not None:
        rows = yield from aggregates.rows_where(misfit.at_fault)
        message = f"Some values are not of type {misfit.expected}."
        yield variants.TYPE.found(column, message, misfit.at_fault, rows=rows, line=element.line)


def _rows(column: Column, terms: Sequence[Term], within: Expr | None, is_repetitive: bool) -> Steps:
    """Terms of one variant on one column. However many are broken, they are one finding."""
    tested: list[tuple[Term, Expr]] = []
    for term in terms:
        try:
            tested.append((term, sql.all_of(within, term.rule.at_fault(column))))
        except Unfit as error:
            yield _not_checked(column.name, term.line, error)
    # A column's NULLs follow from a plain count, which costs less and which an audit has too.
    by_difference = within is None and isinstance(terms[0].rule, NotNull)

    def measure(term: Term, at_fault: Expr) -> Measure[Any]:
        if is_repetitive and isinstance(term.rule, MatchesPattern | OneOf):
            return aggregates.RowsByValue(column, at_fault)
        return aggregates.filled(column) if by_difference else aggregates.rows_where(at_fault)

    rows, *counts = yield [aggregates.rows(), *(measure(*test) for test in tested)]
    counts = [rows - count if by_difference else count for count in counts]
    broken = [
        _finding(term, [column], at_fault, count)
        for (term, at_fault), count in zip(tested, counts, strict=True)
        if not term.limit.allows(count, rows)
    ]
    if len(broken) == 1:
        yield broken[0]
    elif broken:
        predicates = [finding.at_fault for finding in broken if finding.at_fault is not None]
        yield replace(
            broken[0],
            message=" ".join(dict.fromkeys(finding.message for finding in broken)),
            evidence={"line": broken[0].evidence["line"]},
            at_fault=sql.any_of(*predicates) if predicates else None,
        )


def _finding(term: Term, columns: Sequence[Column], at_fault: Expr, count: int) -> Finding:
    message = f"{'Some' if count else 'No'} rows {term.rule.breach}."
    if term.limit != Limit():
        message += f" The contract allows {term.limit}."
    return term.rule.variant.found(
        columns, message, at_fault if count else None, rows=count, line=term.line
    )


def _key(table: Table, term: Term, names: Sequence[str]) -> Steps:
    columns = [column for name in names if (column := table.find(name))]
    if lost := [name for name in names if not table.find(name)]:
        yield _not_checked(", ".join(names), term.line, f"the key needs {listed(lost)}")
    else:
        yield from _unique(table, term, columns)


def _unique(
    table: Table, term: Term, columns: Sequence[Column], among: Expr | None = None
) -> Steps:
    repeated = yield from count_copies(table if among is None else table.narrowed(among), columns)
    if not term.limit.allows(repeated, (yield from aggregates.rows())):
        yield _finding(term, columns, sql.all_of(among, is_copy(columns)), repeated)

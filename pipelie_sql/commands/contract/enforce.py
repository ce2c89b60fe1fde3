"""A contract's check on its own. Unlike an audit it takes no profile, so one statement does."""

from dataclasses import replace
from itertools import compress

from sqlglot import exp

from pipelie_sql.checks.base import Check, Outcome, Subject
from pipelie_sql.core.findings import Finding, NotChecked, Note, Report
from pipelie_sql.core.options import Options
from pipelie_sql.engine.audit import Progress, record, within_caps
from pipelie_sql.engine.counting import settling
from pipelie_sql.engine.executor import Executor, UnreadableColumns, first_round, rehearse
from pipelie_sql.engine.planner import plan
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Query, Scope
from pipelie_sql.measures.privacy import unknown_names
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.connection import Connection
from pipelie_sql_dialects.errors import StatementError
from pipelie_sql_dialects.types import Column, Table

from .checks import check_for
from .checks.rules import OneOf, Pattern
from .checks.terms import Contract

GLANCE = 100_000  # rows


def enforce(
    connection: Connection,
    table: Table,
    contract: Contract,
    options: Options,
    progress: Progress | None = None,
) -> Report:
    """The report has every finding: none is yet ignored or accepted."""
    report = Report(str(table.name), columns=len(table.columns) + len(table.unreadable))
    if table.ragged:
        reason = "some lines have too many or too few fields; audit the file to see which"
        report.not_checked.append(NotChecked(None, None, reason))

    def test(affordable: Table) -> None:
        scope = Scope.of(affordable, options)
        if options.dry_run:
            tasks = check_for(contract).tasks(Subject(scope, options))
            rehearse(connection, plan(first_round(connection, scope, tasks), scope), report)
            return
        check = check_for(contract, _repetitive(Executor(connection, scope), contract))
        executor = Executor(connection, scope, progress)
        report.rows, outcomes = _outcomes(executor, check, options, progress)
        report.checks_run = [check.name]
        record(report, [*outcomes, *map(Note, unknown_names(scope))])

    within_caps(connection, table, options, report, test)
    return report


def _repetitive(executor: Executor, contract: Contract) -> list[Column]:
    """The columns with a costly rule whose first rows repeat. Only a large table is worth it."""
    table = executor.scope.table
    # A row store reads whole rows again for each grouping, which only a pattern repays.
    costly = (Pattern,) if table.dialect.stores_by_row else (Pattern, OneOf)
    columns = [
        column
        for member in contract.table.members
        if any(isinstance(term.rule, costly) for term in member.terms)
        and (column := table.find(member.name))
    ]
    is_large = table.where is None and (table.estimated_rows or 0) >= 10 * GLANCE
    if not (columns and is_large) or table.dialect.bills_by_column:
        return []
    values = sql.numbered("_v", (column.text for column in columns))
    test = "COUNT(DISTINCT :v) * 4 < COUNT(:v)"
    tests = {name: sql.expression(test, v=exp.column(name)) for name in values}
    try:
        (repeats,) = executor.answer(Query(sql.select(tests, table.select(values).limit(GLANCE))))
    except StatementError:  # the check itself will say what cannot be read
        return []
    return list(compress(columns, repeats))


def _outcomes(
    executor: Executor, check: Check, options: Options, progress: Progress | None
) -> tuple[int, list[Outcome]]:
    table = executor.scope.table
    try:
        outcomes = executor.run(check.tasks(Subject(executor.scope, options)))
    except UnreadableColumns as error:
        scope = replace(executor.scope, table=table.without(error.reasons))
        return _outcomes(Executor(executor.connection, scope, progress), check, options, progress)
    rows = executor.answer(aggregates.rows())
    suspected = [outcome for outcome in outcomes if isinstance(outcome, Finding)]
    return rows, [
        *executor.run(settling(suspected, Subject(Scope.of(table, options, rows), options))),
        *(outcome for outcome in outcomes if not isinstance(outcome, Finding)),
        *(NotChecked(name, None, why) for name, why in table.unreadable.items()),
    ]

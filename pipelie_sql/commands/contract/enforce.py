"""A contract's check on its own. Unlike an audit it takes no profile, so one statement does."""

from dataclasses import dataclass, replace
from itertools import compress

from sqlglot import exp

from pipelie_sql.checks.base import Subject
from pipelie_sql.core.findings import Report
from pipelie_sql.core.options import Options
from pipelie_sql.engine.counting import with_counts
from pipelie_sql.engine.executor import Executor, Progress
from pipelie_sql.engine.planner import Statement
from pipelie_sql.engine.runner import Job, JobInputs, Result, run
from pipelie_sql.engine.tables import Source
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Query
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.connection import Connection
from pipelie_sql_dialects.errors import StatementError
from pipelie_sql_dialects.types import Column, Table

from .checks import check_for
from .checks.rules import MatchesPattern, OneOf
from .checks.terms import Contract

GLANCE = 100_000  # rows


@dataclass
class Enforcement(Job[None]):
    contract: Contract

    def first_statements(self, inputs: JobInputs, side: int) -> list[Statement]:
        executor = inputs.executor()
        subject = Subject(executor.scope, inputs.options)
        return executor.first_statements(check_for(self.contract).tasks(subject))

    def run(self, inputs: JobInputs) -> Result[None]:
        check = check_for(self.contract, _repetitive(inputs.executor(), self.contract))
        executor, options = inputs.executor(), inputs.options
        outcomes, _ = executor.run(check.tasks(Subject(executor.scope, options)))
        rows = executor.answer(aggregates.rows())
        subject = Subject(replace(executor.scope, rows=rows), options)
        return Result(with_counts(executor, outcomes, subject), rows, [check.name], None)


def enforce(
    connection: Connection,
    table: Table,
    contract: Contract,
    options: Options,
    progress: Progress | None = None,
) -> Report:
    """The report, with no finding yet ignored or accepted."""
    return run(Enforcement(contract), [Source(connection, table)], options, progress)[0]


def _repetitive(executor: Executor, contract: Contract) -> list[Column]:
    """The columns with a costly rule whose first rows repeat. Only a large table is worth it."""
    table = executor.scope.table
    # A row store reads whole rows again for each grouping, which only a pattern repays.
    costly = (MatchesPattern,) if table.dialect.stores_by_row else (MatchesPattern, OneOf)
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

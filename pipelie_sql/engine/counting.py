"""From a finding's predicate to its count, SQL, days and segment, for every check alike."""

import re
from collections.abc import Sequence

import sqlglot
from sqlglot import exp

from pipelie_sql.checks.base import Outcome, Steps, Subject, Task
from pipelie_sql.checks.shared.locate import locate
from pipelie_sql.core.findings import Finding
from pipelie_sql.core.phrasing import percent
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Table

from .executor import Executor

_REACH = re.compile(r" Affects [\d,]+ of [\d,]+ rows \(.*?\)\.")


def with_counts(executor: Executor, outcomes: Sequence[Outcome], subject: Subject) -> list[Outcome]:
    """The outcomes with each finding complete, or left out where no row is at fault."""
    tasks = (
        Task(f.check, f.column, _count(f, subject)) for f in outcomes if isinstance(f, Finding)
    )
    others = [outcome for outcome in outcomes if not isinstance(outcome, Finding)]
    return others + executor.run(tasks).outcomes


def _count(finding: Finding, subject: Subject) -> Steps:
    if finding.at_fault is not None:
        rows = yield from locate(finding, finding.at_fault, subject)
        if not rows:
            return
        state_reach(finding, rows, subject.rows)
        finding.sql = drill_down(subject.table, finding.at_fault)
    yield finding


def state_reach(finding: Finding, rows: int, total: int) -> None:
    """Put the count of the rows at fault in the evidence and the message, in place of any other."""
    share = rows / total
    finding.evidence |= {"rows": rows, "share": float(f"{share:.4g}")}
    story = _REACH.sub("", finding.message)
    finding.message = f"{story} Affects {rows:,} of {total:,} rows ({percent(share)})."


def drill_down(table: Table, at_fault: Expr) -> str:
    """SQL that returns exactly the rows at fault, on its own or as a subquery."""
    source = table.shown_relation or table.relation
    listed: list[Expr] = [column.ref for column in table.columns]
    readable = listed if table.unreadable else [exp.Star()]
    if at_fault.find(exp.Window):
        flagged = exp.select(*readable, exp.alias_(at_fault, "_at_fault")).from_(source)
        flagged = flagged if table.where is None else flagged.where(table.where)
        rows = exp.select(*listed).from_(sql.subquery(flagged)).where(exp.column("_at_fault"))
    else:
        where = at_fault if table.where is None else sql.all_of(table.where, at_fault)
        rows = exp.select(*readable).from_(source).where(where)
    return table.dialect.render(rows)


def predicate_of(statement: str, table: Table) -> Expr:
    """The predicate that `drill_down` wrote this statement from."""
    rows = sqlglot.parse_one(statement, read=table.dialect.name)
    flags = (alias for alias in rows.find_all(exp.Alias) if alias.alias == "_at_fault")
    predicate: Expr = next(flags, rows.args["where"]).this
    return predicate

"""Dirt that a check finds by its rarity is not repaired by spreading until it looks usual."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot.errors import SqlglotError

from pipelie_sql.core.findings import Finding, NotChecked, Report
from pipelie_sql.core.traits import Trait
from pipelie_sql.engine.counting import predicate_of, state_reach
from pipelie_sql.measures.faults import rows_at_fault
from pipelie_sql_dialects.errors import Busy, StatementError, Stopped

from .reader import TableReader

LEFT = 0.5  # of the rows at fault; with fewer, and no check to raise them, it was repaired
SPREAD = 1.5  # times its share of the table; with less, new rows may have shown it to be normal


def recount(reader: TableReader, earlier: Sequence[Finding], report: Report) -> list[Finding]:
    """Add to the report what has spread past its check. Return what is only out of sight."""
    lapsed = []
    for old in earlier:
        is_raised = any(finding.may_be(old) for finding in report.findings)
        if is_raised or not (old.has(Trait.CAN_OUTGROW) and old.sql and report.rows):
            continue
        table, was = reader.table, old.evidence
        try:
            at_fault = predicate_of(old.sql, table)
            rows = reader.answer(rows_at_fault(table, at_fault))
        except (Stopped, Busy) as error:
            report.not_checked.append(NotChecked.after(error, old.column, old.check))
            continue
        except (StatementError, SqlglotError):  # the column is gone, or has a stricter type
            continue
        if rows < LEFT * was["rows"]:
            continue
        if "spread_from" not in was and rows / report.rows < SPREAD * was["share"]:
            lapsed.append(old)
            continue
        spread = replace(old, evidence={"spread_from": was["rows"]} | was, at_fault=at_fault)
        spread.until = spread.segment = None
        state_reach(spread, rows, report.rows)
        report.findings.append(spread)
    return lapsed

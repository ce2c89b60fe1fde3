"""Rows that are missing, extra or changed between a table and its copy."""

from collections.abc import Iterator
from typing import Any

from pipelie_sql.checks.base import Check
from pipelie_sql.core.findings import Finding, Severity, Variant
from pipelie_sql.core.phrasing import counted, listed

from .layout import Differences, Layout
from .rows import RowsAtFault

check = Check("diff", "Copies that differ from their source.")

MISSING_ROWS = check.variant(
    "missing_rows",
    Severity.CRITICAL,
    meaning="Rows of the left table are not in the right one.",
    method="Left rows whose key is not on the right; NULL equals NULL. With no key, the copies "
    "of each distinct row that the left has more of.",
    fix="Find the filter, failed batch or late load that lost them, and copy them again.",
)
EXTRA_ROWS = check.variant(
    "extra_rows",
    Severity.CRITICAL,
    meaning="Rows of the right table are not in the left one.",
    method="As missing_rows, with the sides swapped.",
    fix="See whether deletes reach the copy, and whether a batch was loaded twice.",
)
CHANGED = check.variant(
    "changed",
    Severity.CRITICAL,
    meaning="For keys on both sides, a column's value differs.",
    method="Exact, or within --tolerance for numbers. NULL equals NULL and NaN equals NaN. A key "
    "that repeats counts once, if its rows do not hold the same values on both sides.",
    fix="Look for a cast, a rounding, a time zone or a missed update, and copy the rows again.",
)
SCHEMA = check.variant(
    "schema",
    Severity.CRITICAL,
    meaning="A column is on one side only, or holds another kind of value there.",
    method="Columns are paired by name, in any case. Widths and precisions are not compared, and "
    "between warehouses or files neither are the kinds of number, of time or of text.",
    fix="Bring the two schemas together, or leave the columns out with --exclude.",
)
DUPLICATE_KEYS = check.variant(
    "duplicate_keys",
    Severity.CRITICAL,
    meaning="The key repeats within a table, so its rows cannot be paired one to one.",
    method="The rows after the first of each key, on both sides together.",
    fix="Remove the repeats, or add columns to --key until it is unique.",
)


def schema_findings(layout: Layout) -> Iterator[Finding]:
    evidence = {
        "only_left": layout.only_in(0),
        "only_right": layout.only_in(1),
        "retyped": {m.name: f"{m.left.type_name} to {m.right.type_name}" for m in layout.retyped},
    }
    sentences = [
        f"Only {table.name} has {listed(evidence[side])}."
        for side, table in (("only_left", layout.left), ("only_right", layout.right))
        if evidence[side]
    ]
    if layout.retyped:
        sentences.append(f"The type of {listed(evidence['retyped'])} differs.")
    if sentences:
        seen: dict[str, Any] = {name: value for name, value in evidence.items() if value}
        yield SCHEMA.found(None, " ".join(sentences), **seen)


def row_findings(layout: Layout, found: Differences) -> Iterator[Finding]:
    """Across warehouses no one query can return the rows, so the findings have no SQL."""
    queries = None if layout.is_across else RowsAtFault(layout)
    names = layout.left.name, layout.right.name

    def finding(variant: Variant, column: str | None, message: str, rows: int, of: int) -> Finding:
        return variant.found(column, message, rows=rows, share=float(f"{rows / of:.4g}"))

    def marked(finding: Finding, is_estimate: bool) -> Finding:
        if is_estimate:
            finding.message += " That count is estimated from a sample."
            finding.evidence["estimated"] = True
        return finding

    for side, variant in enumerate((MISSING_ROWS, EXTRA_ROWS)):
        if rows := found.one_sided[side]:
            message = (
                f"The {('right', 'left')[side]} table, {names[1 - side]}, lacks {rows:,} of the "
                f"{counted(found.rows[side], 'row')} of {names[side]}."
            )
            lost = finding(variant, None, message, rows, found.rows[side])
            lost.sql = queries.one_sided(side) if queries else None
            yield marked(lost, found.one_in > 1)
    if rows := sum(found.repeats):
        left, right = found.repeats
        message = f"Keys repeat in {counted(left, 'row')} on the left and {right:,} on the right."
        repeated = finding(DUPLICATE_KEYS, None, message, rows, sum(found.rows))
        repeated.evidence |= {"left": left, "right": right}
        repeated.sql = queries.repeated() if queries else None
        yield repeated
    for match in layout.values:
        if rows := found.changed.get(match.name, 0):
            beyond = f" by more than {layout.tolerance:g}" if layout.tolerates(match) else ""
            message = f"It differs{beyond} in {rows:,} of {counted(found.rows[0], 'row')}."
            changed = finding(CHANGED, match.name, message, rows, found.rows[0])
            changed.sql = queries.changed(match) if queries else None
            yield marked(changed, match.name in found.estimated)

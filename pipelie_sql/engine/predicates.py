"""A user's predicate: parsed, held to one condition on the table's own columns, and rebuilt."""

import sqlglot
from sqlglot import exp

from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Table

# sqlglot has no node for these, and they have no side effects.
_HARMLESS = frozenset(
    {"now", "today", "age", "epoch_ms", "timezone", "btrim", "isfinite", "hash", "hashtext"}
)
_NOT_A_CONDITION = (
    *(exp.Query, exp.DDL, exp.DML, exp.Command, exp.Table, exp.Alias, exp.AggFunc, exp.Window),
    *(exp.Placeholder, exp.Parameter, exp.NextValueFor, exp.Rand, exp.UDTF, exp.Star),
)


def parse_predicate(text: str, table: Table, option: str = "--where") -> Expr:
    try:
        trees = sqlglot.parse(text, read=table.dialect.name)
    except (sqlglot.errors.SqlglotError, RecursionError):
        raise PipelieError(
            f"{option}: cannot parse {text!r}. Write one condition, such as \"region = 'EU'\"."
        ) from None
    tree = trees[0] if len(trees) == 1 else None
    if not isinstance(tree, exp.Condition | exp.AtTimeZone) or tree.find(*_NOT_A_CONDITION):
        raise PipelieError(
            f"{option} takes one condition on the table's own columns, "
            "with no second statement, subquery, aggregate or random value."
        )
    for function in tree.find_all(exp.Anonymous):
        if function.name.lower() not in _HARMLESS or isinstance(function.parent, exp.Dot):
            raise PipelieError(
                f"{option}: {function.name}() is not known to be free of side effects. "
                "Put the condition in a view, and audit the view."
            )
    return tree.transform(
        lambda node: _resolved(node, table, option) if isinstance(node, exp.Column) else node
    )


def filtered(table: Table, where: str | None) -> Table:
    """The table, narrowed to the rows that --where picks."""
    return table.narrowed(parse_predicate(where, table)) if where else table


def _resolved(column: exp.Column, table: Table, option: str) -> Expr:
    parts = [part.name for part in column.parts]
    if len(parts) > 1 and parts[0].casefold() == table.name.table.casefold():
        parts = parts if table.find(".".join(parts)) else parts[1:]
    name = ".".join(parts)
    if name.upper() in table.dialect.pseudo_columns:
        return column
    return table.column(name, option).ref.copy()

"""A key of a JSON object as a text column, so that every rule applies to it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from sqlglot import exp

from pipelie_sql.measures.base import Asking, Query, Scope, nested
from pipelie_sql.measures.privacy import screened
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column, Kind

from .rules import escaped

MOST_KEYS = 50  # of one column, that are drafted or followed from batch to batch
MOST_KEY_SETS = 50
# How the JSON text of each logical type goes. JSON has no type for times: they are strings.
_WRITTEN = {
    "string": '"',
    "integer": "-?[0-9]+([.]0+)?$",
    "number": "[-0-9]",
    "boolean": "[tf]",
    **dict.fromkeys(("object", "map"), "[{]"),
    **dict.fromkeys(("array", "vector"), r"\["),
    **dict.fromkeys(("date", "timestamp", "time"), '"'),
}


@dataclass(frozen=True)
class Key(Column):
    parent: Column = field(kw_only=True)

    @cached_property
    def ref(self) -> Expr:
        """The key's value as text. NULL where it is absent or holds null."""
        scalar = self.dialect.json_scalar(_document(self.parent), self.path[-1])
        return sql.expression("COALESCE(:a, NULLIF(:b, 'null'))", a=scalar, b=_written(self))

    @cached_property
    def value(self) -> Expr:
        return self.ref


def key_of(parent: Column, name: str) -> Key:
    return Key((*parent.path, name), Kind.TEXT, "JSON", parent.dialect, parent=parent)


def _document(column: Column) -> Expr:
    if isinstance(column, Key):
        return column.dialect.json_member(_document(column.parent), column.path[-1])
    return column.dialect.json_document(column)


def _written(column: Column) -> Expr:
    return column.dialect.json_text(_document(column))


def holds(column: Column, logical_types: Iterable[str]) -> Expr:
    """The value is JSON of one of these types. Never NULL."""
    pattern = f"^[[:space:]]*({'|'.join(_WRITTEN[name] for name in logical_types)})"
    test = column.dialect.matches(_written(column), pattern)
    return sql.expression("COALESCE(:test, FALSE)", test=test)


def _keys(column: Column) -> Expr:
    keys = column.dialect.json_keys(_document(column))
    return sql.when(holds(column, ["object"]), keys)


def has_other_keys(column: Column, known: Iterable[str]) -> Expr:
    names = "|".join(escaped(json.dumps(name, ensure_ascii=False)) for name in known)
    return sql.negated(column.dialect.matches(_keys(column), rf"^\[(({names}),? ?)*\]$"))


def common_keys(scope: Scope, column: Column, where: Expr | None = None) -> Asking[list[str]]:
    """The keys of the sample's usual objects. Rare and private ones stay where they are."""
    if not scope.values:
        return []
    key_sets = nested(
        sql.select({"k": _keys(column)}, scope.sample(), where),
        "SELECT k, COUNT(*) AS n WHERE k IS NOT NULL GROUP BY k",
        "SELECT 0 AS c, k WHERE n >= :common ORDER BY n DESC, k LIMIT :most",
        common=scope.common_count,
        most=MOST_KEY_SETS,
    )
    text: Expr = exp.column("k")
    for character in '\\"':  # escaped by number, a quotation mark inside a key cannot end it
        text = sql.call("REPLACE", text, f"\\{character}", f"\\u{ord(character):04x}")
    quoted = scope.dialect.each_match(sql.subquery(key_sets), text, '"[^"]*"', "m", ["c"])
    keys = nested(quoted, "SELECT DISTINCT c, SUBSTRING(m, 2, LENGTH(m) - 2) AS v")
    shown = nested(screened(keys, [column], scope, keys=True), "SELECT v WHERE withheld = 0")
    return sorted(json.loads(f'"{name}"') for (name,) in (yield from Query(shown)))

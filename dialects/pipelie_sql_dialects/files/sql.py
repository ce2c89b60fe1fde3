"""Short ways to build and run the loader's sqlglot trees."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from sqlglot import exp

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def call(function: str, *arguments: object, **options: object) -> exp.Expr:
    """A call of a DuckDB function. Arguments that are not trees become literals."""
    named = [exp.EQ(this=exp.var(k), expression=literal(v)) for k, v in options.items()]
    return exp.Anonymous(this=function, expressions=[*map(literal, arguments), *named])


def literal(value: object) -> exp.Expr:
    if isinstance(value, dict):
        fields = [exp.PropertyEQ(this=literal(k), expression=literal(v)) for k, v in value.items()]
        return exp.Struct(expressions=fields)
    return exp.convert(value)


def name(text: str) -> exp.Identifier:
    return exp.Identifier(this=text, quoted=True)


def column(text: str) -> exp.Expr:
    return exp.Column(this=name(text))


def is_null(value: exp.Expr) -> exp.Expr:
    return exp.Is(this=value.copy(), expression=exp.Null())


def when(condition: exp.Expr, then: exp.Expr, otherwise: exp.Expr | None = None) -> exp.Expr:
    return exp.Case(ifs=[exp.If(this=condition, true=then)], default=otherwise)


def cast(value: exp.Expr, type_name: str) -> exp.Expr:
    """To a type as DuckDB prints it."""
    kind = exp.DataType(this=exp.DataType.Type.USERDEFINED, kind=exp.var(type_name))
    return exp.Cast(this=value, to=kind)


def union(queries: Iterable[exp.Query]) -> exp.Query:
    first, *rest = queries
    for query in rest:
        first = exp.Union(this=first, expression=query, distinct=False, by_name=True)
    return first


def types(connection: DuckDBPyConnection, rows: exp.Expr) -> dict[str, str]:
    shape = connection.sql(render(select(rows)))
    return dict(zip(shape.columns, map(str, shape.types), strict=True))


def from_item(rows: exp.Expr) -> exp.Expr:
    """A query or a call of a table function, as it stands after FROM."""
    return exp.Subquery(this=rows) if isinstance(rows, exp.Query) else exp.Table(this=rows)


def select(rows: exp.Expr, *values: exp.Expr) -> exp.Select:
    origin = exp.From(this=from_item(rows.copy()))
    return exp.Select(expressions=list(values) or [exp.Star()], from_=origin)


def render(tree: exp.Expr) -> str:
    return tree.sql("duckdb", normalize_functions=False)


def fetch(connection: DuckDBPyConnection, statement: exp.Expr) -> list[tuple[Any, ...]]:
    return connection.execute(render(statement)).fetchall()

"""Builders of SQL trees that mean the same on every warehouse.

Trees share nodes and are never changed in place; `Dialect.render` works on a copy.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache, reduce
from itertools import groupby

import sqlglot
from sqlglot import exp

Expr = exp.Expr
Operand = Expr | str | int | float | bool | None


def name(text: str) -> exp.Identifier:
    return exp.Identifier(this=text, quoted=True)


def literal(value: Operand) -> Expr:
    if isinstance(value, Expr):
        return value
    if isinstance(value, float):  # with an exponent, no engine reads it as a rounded decimal
        text = repr(value)
        return exp.Literal(this=text if "e" in text else f"{text}e0", is_string=False)
    if isinstance(value, str) and not value.isprintable():
        return _spelt_out(value)
    return exp.convert(value)


def _spelt_out(text: str) -> Expr:
    """Unprintable characters as CHR(n), so that the SQL survives a terminal and a clipboard."""
    pieces: list[Expr] = []
    for is_printable, run in groupby(text, str.isprintable):
        piece = "".join(run)
        pieces += [literal(piece)] if is_printable else [call("CHR", ord(c)) for c in piece]
    return exp.Paren(this=reduce(lambda a, b: exp.DPipe(this=a, expression=b), pieces))


def call(function: str, *arguments: Operand) -> Expr:
    """A function that sqlglot must print as it is named."""
    return exp.Anonymous(this=function, expressions=[literal(a) for a in arguments])


def cast(value: Expr, to: str) -> Expr:
    return exp.Cast(this=value, to=exp.DataType(this=exp.DType[to.upper()]))


def bracketed(value: Expr) -> Expr:
    is_operator = isinstance(value, exp.Binary | exp.Not | exp.Predicate)
    return exp.Paren(this=value) if is_operator and not isinstance(value, exp.Dot) else value


@cache
def _parsed(text: str) -> Expr:
    return sqlglot.parse_one(re.sub(r"(?<![:\w]):(?=\w)", ":_", text))  # a hole may be a keyword


def expression(template: str, /, **holes: Operand) -> Expr:
    """The tree of a fixed template, with each `:hole` filled by a tree or a literal."""
    tree = _parsed(template).copy()
    for hole in list(tree.find_all(exp.Placeholder)):
        filling = literal(holes[hole.name[1:]]).copy()
        in_operator = isinstance(hole.parent, exp.Binary | exp.Unary | exp.Predicate)
        hole.replace(bracketed(filling) if in_operator else filling)
    return tree


def query(template: str, /, **holes: Operand) -> exp.Select:
    tree = expression(template, **holes)
    assert isinstance(tree, exp.Select)
    return tree


def select(
    outputs: dict[str, Expr], source: Expr | str, where: Expr | None = None, group_by: int = 0
) -> exp.Select:
    """SELECT outputs FROM source, grouped by the first `group_by` outputs."""
    ordinals = [literal(position + 1) for position in range(group_by)]
    return exp.Select(
        expressions=[exp.Alias(this=e, alias=exp.to_identifier(a)) for a, e in outputs.items()],
        from_=exp.From(this=from_item(source)),
        where=None if where is None else exp.Where(this=where),
        group=exp.Group(expressions=ordinals) if ordinals else None,
    )


def from_item(source: Expr | str) -> Expr:
    if isinstance(source, str):
        return exp.to_table(source)
    return subquery(source) if isinstance(source, exp.Select | exp.SetOperation) else source


def numbered(prefix: str, values: Iterable[Expr]) -> dict[str, Expr]:
    """Aliases by position, since users' names can be too long, or alike but for case."""
    return {f"{prefix}{position}": value for position, value in enumerate(values)}


def subquery(inner: Expr, alias: str = "_q") -> exp.Subquery:
    return exp.Subquery(this=inner, alias=exp.TableAlias(this=exp.to_identifier(alias)))


def union_all(selects: Sequence[Expr]) -> Expr:
    return reduce(lambda a, b: exp.Union(this=a, expression=b, distinct=False), selects)


def _balanced(kind: type[exp.And | exp.Or], conditions: Sequence[Expr]) -> Expr:
    if len(conditions) == 1:
        only = conditions[0]
        return exp.Paren(this=only) if isinstance(only, exp.Connector) else only
    half = len(conditions) // 2  # a chain of a thousand would overflow Python's stack
    return kind(
        this=_balanced(kind, conditions[:half]), expression=_balanced(kind, conditions[half:])
    )


def all_of(*conditions: Expr | None) -> Expr:
    given = [condition for condition in conditions if condition is not None]
    return _balanced(exp.And, given) if given else exp.true()


def any_of(*conditions: Expr) -> Expr:
    return _balanced(exp.Or, conditions) if conditions else exp.false()


def negated(condition: Expr) -> Expr:
    return exp.Not(this=bracketed(condition))


def is_null(value: Expr) -> Expr:
    return exp.Is(this=bracketed(value), expression=exp.Null())


def one_of(value: Expr, choices: Iterable[Operand]) -> Expr:
    listed = [literal(choice) for choice in choices]
    if len(listed) == 1:
        return exp.EQ(this=bracketed(value), expression=listed[0])
    return exp.In(this=bracketed(value), expressions=listed) if listed else exp.false()


def when(condition: Expr, then: Operand, otherwise: Operand = None) -> Expr:
    return exp.Case(
        ifs=[exp.If(this=condition, true=literal(then))],
        default=None if otherwise is None else literal(otherwise),
    )


def count(value: Expr | None = None) -> Expr:
    return exp.Count(this=exp.Star() if value is None else value)


def count_where(condition: Expr) -> Expr:
    """Not COUNT_IF, which is NULL on Snowflake when nothing matches."""
    return count(when(condition, 1))


def over(function: Expr, partition: Sequence[Expr], order: Sequence[Expr] = ()) -> Expr:
    ordering = exp.Order(expressions=[exp.Ordered(this=term) for term in order])
    return exp.Window(
        this=function, partition_by=list(partition), order=ordering if order else None
    )

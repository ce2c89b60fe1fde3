"""What Python's built-ins and constants are called in dbt's Jinja."""

import ast
import math
import operator
import re
from collections import Counter
from collections.abc import Mapping
from enum import Enum
from typing import Any

_EXTREME = "({} | %s(case_sensitive=true))"
FUNCTIONS: dict[Any, str] = {
    len: "({} | length)",
    bool: "(true if {} else false)",
    int: "({} | int)",
    float: "({} | float)",
    str: "({} | string)",
    repr: "('%r' % ({},))",
    abs: "({} | abs)",
    any: "({} | select | list | length > 0)",
    all: "({} | reject | list | length == 0)",
    sum: "({} | sum)",
    min: _EXTREME % "min",
    max: _EXTREME % "max",
    sorted: "({} | sort(case_sensitive=true))",
    list: "({} | list)",
    tuple: "({} | list)",  # every sequence is a list, so that any two compare
    set: "set({})",
    frozenset: "set({})",
    dict: "dict({})",
    Counter: "dict({})",
    iter: "{}",
    next: "({} | first)",
    zip: "zip({})",
    range: "range({})",
    math.ceil: "({} | round(0, 'ceil') | int)",
}
BINARY_FUNCTIONS: dict[Any, str] = {operator.add: "({} + {})", round: "({} | round({}))"}
TYPE_TESTS: dict[Any, str] = {
    str: "({0} is string)",
    int: "({0} is integer)",
    dict: "({0} is mapping)",
    list: "({0} is sequence and {0} is not string and {0} is not mapping)",
}
WITH_METHODS = (str, list, dict, set, frozenset, re.Pattern, re.Match)  # as in Python
METHODS = {name for kind in WITH_METHODS for name in dir(kind) if not name.startswith("_")}
COUNTER_METHODS = {
    "total": "({}.values() | sum)",
    "most_common": "({} | dictsort(by='value', reverse=true))[:{}]",
}
BY_KEY: dict[Any, str] = {  # of [key, member] pairs
    min: "({} | min(case_sensitive=true, attribute=0))[1]",
    max: "({} | max(case_sensitive=true, attribute=0))[1]",
}
OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "({} + {})",
    ast.Sub: "({} - {})",
    ast.Mult: "({} * {})",
    ast.Div: "({} / {})",
    ast.FloorDiv: "({} // {})",
    ast.Mod: "({} % {})",
    ast.Pow: "({} ** {})",
    ast.BitAnd: "{}.intersection({})",
    ast.BitOr: "{}.union({})",
    ast.Not: "(not {})",
    ast.USub: "(-{})",
    ast.And: " and ",
    ast.Or: " or ",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Is: "==",  # of None and of enum members, which become plain values
    ast.IsNot: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.In: "in",
    ast.NotIn: "not in",
}


def literal(value: Any, margin: str | None = None) -> str:
    """A constant in Jinja. With a margin, mappings get a line per entry."""
    match value:
        case Enum():
            return literal(value.value)
        case None | bool():
            return str(value).lower()
        case float() if not math.isfinite(value):
            raise NotImplementedError(f"Jinja has no constant {value}")
        case str() | int() | float():
            return ascii(value)
        case re.Pattern():
            return f"modules.re.compile({literal(value.pattern)}, {value.flags})"
        case set() | frozenset():
            return f"set({literal(sorted(value, key=literal))})"
        case list() | tuple():
            return f"[{', '.join(map(literal, value))}]"
        case Mapping() if margin is not None:
            inner = f"{margin}  "
            lines = (f"{inner}{literal(k)}: {literal(v, inner)},\n" for k, v in value.items())
            return f"{{\n{''.join(lines)}{margin}}}"
        case Mapping():
            return f"{{{', '.join(f'{literal(k)}: {literal(v)}' for k, v in value.items())}}}"
    raise NotImplementedError(f"Jinja has no constant of type {type(value).__name__}")


def macro(name: str, parameters: str, lines: list[str]) -> str:
    body = "".join(f"  {line}\n" for line in lines)
    return f"{{% macro {name}({parameters}) %}}\n{body}{{% endmacro %}}\n"


def tag(statement: str) -> str:
    return f"{{% {statement} %}}"


def plus(left: Any, right: Any) -> Any:
    """`+` where it may be between counters, which are dicts in Jinja."""
    if not isinstance(left, dict):
        return operator.add(left, right)
    totals = dict(left)
    for key, count in right.items():
        totals[key] = sum([totals.get(key, 0), count])
    return {key: count for key, count in totals.items() if count > 0}

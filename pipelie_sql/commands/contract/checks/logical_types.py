"""The standard's logical types, and which columns have them."""

import re
from functools import cache
from typing import NamedTuple

from sqlglot import errors, exp

from pipelie_sql.core.knowledge import dates, patterns
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.registry import NAMES
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column, Kind, Table

from .json_keys import Key, holds
from .rules import MatchesPattern, Unfit
from .terms import Element

_BY_KIND = {
    Kind.TEXT: ("string",),
    Kind.UUID: ("string",),
    Kind.INTEGER: ("integer", "number"),
    Kind.DECIMAL: ("number",),
    Kind.FLOAT: ("number",),
    Kind.BOOLEAN: ("boolean",),
    Kind.DATE: ("date",),
    Kind.TIMESTAMP: ("timestamp",),
    Kind.INSTANT: ("timestamp",),
    Kind.STRUCT: ("object",),
    Kind.JSON: ("object", "array", "map", "vector"),
}
_BY_TYPE_NAME = {
    r"^(array|vector)\b|\]$": ("array", "vector"),
    r"^(map|hstore|object)\b": ("object", "map"),
    r"^time\b": ("time",),
}
_CLOCK = f"{dates.CLOCK}([^0-9:]|$)"  # a zone may follow
_AS_TEXT = {
    "integer": "^ *[-+]?[0-9]+([.]0*)? *$",
    "number": patterns.NUMBER,
    "boolean": "^([Tt]rue|TRUE|[Ff]alse|FALSE)$",
    "date": f"^{dates.ISO_DAY}$",
    "timestamp": f"^{dates.ISO_DAY}([T ]{_CLOCK}|$)",
    "time": f"^{_CLOCK}",
    "object": "^ *[{]",
    "map": "^ *[{]",
    "array": r"^ *\[",
    "vector": r"^ *\[",
}
LOGICAL_TYPES = ("string", *_AS_TEXT)


def types_of(column: Column) -> tuple[str, ...]:
    """The logical types that the column's own type satisfies, the closest first."""
    named = (t for name, t in _BY_TYPE_NAME.items() if re.search(name, column.type_name.lower()))
    return _BY_KIND.get(column.kind) or next(named, ("string",))


def types_are_guessed(table: Table) -> bool:
    """Whether types come from the values, as in CSV, where codes may be read as numbers."""
    return not table.name.schema and not table.is_parquet


class Misfit(NamedTuple):
    expected: str
    at_fault: Expr | None = None  # None: the column's own type is wrong


def type_misfit(table: Table, element: Element, column: Column) -> Misfit | None:
    """How the column's type is wrong or, where values carry their type, may be."""
    wanted = element.logical_types or (("object",) if element.members else ())
    if isinstance(column, Key) or (column.kind in (Kind.JSON, Kind.TEXT) and element.members):
        return _json_misfit(element, column, wanted) if wanted else None
    is_guessed = types_are_guessed(table)
    physical = None if is_guessed else element.physical_type
    if physical and not _is_stored_as(column, physical):
        return Misfit(physical)
    if not wanted or not set(wanted).isdisjoint(types_of(column)):
        is_zoned = {Kind.TIMESTAMP: False, Kind.INSTANT: True}.get(column.kind)
        if None in (is_zoned, element.is_zoned) or is_zoned == element.is_zoned:
            return None
        return Misfit(f"timestamp {'without' if is_zoned else 'with'} a time zone")
    if column.kind is Kind.JSON:
        return _json_misfit(element, column, wanted)
    if column.kind is Kind.TEXT and _has_date_format(element):
        return None
    if is_guessed or physical or (column.kind is Kind.DECIMAL and "integer" in wanted):
        return None if "string" in wanted else Misfit(wanted[0], _unreadable_as(column, wanted))
    return Misfit(wanted[0])


def _json_misfit(element: Element, column: Column, wanted: tuple[str, ...]) -> Misfit:
    tests = [sql.negated(holds(column, wanted))]
    is_time = wanted[0] in ("date", "timestamp", "time")
    if is_time and isinstance(column, Key) and not _has_date_format(element):
        tests.append(_unreadable_as(column, wanted))
    return Misfit(wanted[0], sql.all_of(column.is_filled, sql.any_of(*tests)))


def _has_date_format(element: Element) -> bool:
    return any(
        isinstance(term.rule, MatchesPattern) and term.rule.text_only for term in element.terms
    )


def _unreadable_as(column: Column, wanted: tuple[str, ...]) -> Expr:
    return sql.negated(column.matches("|".join(_AS_TEXT[name] for name in wanted)))


def _is_stored_as(column: Column, physical_type: str) -> bool:
    """Compare types by family, not width, since each warehouse has its own names and sizes."""
    if physical_type.lower() == column.type_name.lower():
        return True
    stated = _family(physical_type, column.dialect.name)
    if stated is None:
        raise Unfit(f"the physicalType {physical_type} is not a known type")
    return stated in (*types_of(column), _family(column.type_name, column.dialect.name))


@cache
def _family(type_name: str, dialect: str) -> str | None:
    for spelling in (dialect, *reversed(NAMES)):
        try:
            parsed = exp.DataType.build(type_name, dialect=spelling).this
        except (errors.SqlglotError, ValueError):
            continue
        for members, family in (
            (exp.DataType.TEXT_TYPES | {exp.DType.UUID}, "string"),
            (exp.DataType.INTEGER_TYPES, "integer"),
            (exp.DataType.REAL_TYPES, "number"),
            ({exp.DType.DATE}, "date"),
            ({exp.DType.TIME, exp.DType.TIMETZ}, "time"),
            (exp.DataType.TEMPORAL_TYPES, "timestamp"),
            (exp.DataType.ARRAY_TYPES, "array"),
            (
                exp.DataType.NESTED_TYPES | {exp.DType.JSON, exp.DType.JSONB, exp.DType.VARIANT},
                "object",
            ),
        ):
            if parsed in members:
                return family
        return str(parsed.value).lower()
    return None

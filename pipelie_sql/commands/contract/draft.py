"""Drafts a contract: rules that hold on every row today, and that ordinary growth won't break.

The audit's surveys propose each rule, and an exact count over all rows confirms it.
"""

import re
from collections.abc import Sequence
from math import ceil, floor, log10
from pathlib import Path
from typing import Any

from pipelie_sql.checks.base import Check, Steps, Subject
from pipelie_sql.core.knowledge import roles, shapes
from pipelie_sql.core.options import Options
from pipelie_sql.core.phrasing import tidy
from pipelie_sql.engine.audit import Progress, examine
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import SHARED_BY_ROWS, Asking, Scope
from pipelie_sql.measures.faults import count_copies
from pipelie_sql.measures.numbers import NumberSurvey, span
from pipelie_sql.measures.privacy import unknown_names
from pipelie_sql.measures.text import LONG, WORDS, Text, TextSurvey
from pipelie_sql.series.comparison import Share, upper_limit
from pipelie_sql_dialects.connection import Connection
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.types import NUMBERS, Column, Kind, Table

from . import formats
from .checks import rules
from .checks.json_keys import MOST_KEYS, common_keys, has_other_keys, holds, key_of
from .checks.logical_types import types_of

FEWEST_ROWS = 30  # under this, that something has not happened says little
MOST_LABELS = 20  # a longer list is likely to grow
RARE_LABEL = 0.005  # of the rows; beside one so rare, there may be others not yet seen
LONG_TAIL = 10  # times the 95th percentile; the next record may then be far higher still
YEARS, LEAST_DATE = (1900, 2100), 1e7  # whole numbers that are years, or dates such as 20260301
BOUNDED_SIZES = (1e-9, 1e12)  # beyond these, a bound is rounding noise or would never bind
_JSON_TYPES = ("string", "number", "boolean", "object", "array")
HEADROOM = 5  # times today's largest magnitude
_SIGNED = (
    roles.RELATIVE | roles.COORDINATE | roles.vocabulary("temp temperature balance profit delay")
)
Entry = dict[str, Any]  # a part of the document


def draft(
    connection: Connection, table: Table, options: Options, progress: Progress | None = None
) -> Entry:
    key = [table.column(name, "--key") for name in options.key or table.primary_key]
    check, key_check = Check("contract", "Drafts rules."), Check("key", "Drafts the key.")

    @check.each()
    def column_rules(subject: Subject, column: Column) -> Steps:
        return column.name, (yield from _rules(subject, column))

    @key_check.once
    def key_rule(subject: Subject) -> Steps:
        guessed = [subject.row_id] if subject.row_id and subject.rows >= FEWEST_ROWS else []
        tried = key or guessed
        return tried if tried and not (yield from count_copies(subject.table, tried)) else []

    examination = examine(connection, table, options, checks=[check, key_check], progress=progress)
    report = examination.report
    if report.not_checked:
        first = report.not_checked[0]
        raise PipelieError(f"Cannot draft from {first.column or table.name}: {first.reason}.")
    if not report.rows:
        raise PipelieError(f"{table.name} has no rows to draft from. Load some first.")
    drafted: dict[str, Entry] = dict(examination.results.get(check.name, ()))
    unique = [column for found in examination.results.get(key_check.name, ()) for column in found]
    is_key = all(drafted.get(column.name, {}).get("required") for column in unique)
    if options.key and not (unique and is_key):
        raise PipelieError("--key: some rows repeat the key or lack it. `audit --key` shows them.")
    for column in unique if is_key else []:
        drafted[column.name] = {"primaryKey": True} | drafted[column.name]
    unknown = list(unknown_names(Scope.of(table, options)))
    return {
        "apiVersion": "v3.1.0",
        "kind": "DataContract",
        "id": str(table.name),
        "version": "1.0.0",
        "status": "draft",
        **({"description": {"limitations": " ".join(unknown)}} if unknown else {}),
        "schema": [
            {
                "name": table.name.table if table.name.schema else Path(table.name.table).stem,
                "properties": _properties(table.columns, drafted),
            }
        ],
    }


def _properties(columns: Sequence[Column], drafted: dict[str, Entry]) -> list[Entry]:
    def entry(column: Column) -> Entry:
        found = drafted.get(column.name, {})
        members = {"properties": _properties(column.children, drafted)} if column.children else {}
        return {"name": column.path[-1], "logicalType": types_of(column)[0]} | found | members

    return [entry(column) for column in columns]


def _rules(subject: Subject, column: Column) -> Asking[Entry]:
    filled = yield from aggregates.filled(column)
    options: Entry = {}
    quality = _null_limit(subject.rows - filled, subject.rows)
    if filled and column.kind is Kind.TEXT:
        options, closed_set = yield from _text_rules(subject, column)
        quality += closed_set
    elif filled >= FEWEST_ROWS and column.kind in NUMBERS and not _moves_on(subject, column):
        options = yield from _range(column)
    entry = {"required": filled == subject.rows, "logicalTypeOptions": options, "quality": quality}
    if filled and column.kind is Kind.JSON:
        entry |= yield from _json_keys(subject, column, filled)
    return {name: value for name, value in entry.items() if value}


def _json_keys(subject: Subject, column: Column, filled: int) -> Asking[Entry]:
    """The usual keys that have one type. The set is closed only if there is no other."""
    keys = [key_of(column, name) for name in (yield from common_keys(subject.scope, column))]
    if not 0 < len(keys) <= MOST_KEYS:
        return {}
    tests = [holds(key, [name]) for key in keys for name in _JSON_TYPES]
    objects, others, *_ = yield [
        aggregates.rows_where(holds(column, ["object"])),
        aggregates.rows_where(has_other_keys(column, (key.path[-1] for key in keys))),
        *map(aggregates.rows_where, tests),
    ]
    typed = []
    for key in keys:
        counts = yield [aggregates.rows_where(holds(key, [name])) for name in _JSON_TYPES]
        if sum(map(bool, counts)) == 1:
            entry = {"name": key.path[-1], "logicalType": _JSON_TYPES[counts.index(max(counts))]}
            typed.append(entry | ({"required": True} if max(counts) == objects else {}))
    if objects < filled or not typed:
        return {}
    is_open = others or len(typed) < len(keys)
    opening = [{"property": "additionalProperties", "value": True}] if is_open else []
    return {"properties": typed, "customProperties": opening}


def _moves_on(subject: Subject, column: Column) -> bool:
    """Whether it takes new values by nature, as ids, times and a loader's marks do."""
    name = column.name
    return subject.is_identifier(column) or roles.names_time(name) or roles.is_load_detail(name)


def _null_limit(nulls: int, rows: int) -> list[Entry]:
    limit = 5 * ceil(20 * upper_limit(Share(nulls / rows, rows)))  # in steps of 5 percent
    if not nulls or limit >= 100:
        return []
    return [{"metric": "nullValues", "mustBeLessThan": limit, "unit": "percent"}]


def _text_rules(subject: Subject, column: Column) -> Asking[tuple[Entry, list[Entry]]]:
    text = yield from TextSurvey(column)
    proposed: list[tuple[str, Any, rules.Rule]] = [("minLength", 1, rules.NotEmpty())]
    if labels := _closed_set(subject, column, text):
        proposed.append(("validValues", labels, rules.OneOf(tuple(labels))))
    elif text.filled >= FEWEST_ROWS:
        pattern = _pattern(column, text)
        proposed += [("format", name, formats.named_rule(name)) for name in ("email", "uuid")]
        proposed += [("pattern", pattern, formats.pattern_rule(pattern))] if pattern else []
    counts = yield [aggregates.rows_where(rule.at_fault(column)) for *_, rule in proposed]
    holding = {key: value for (key, value, _), n in zip(proposed, counts, strict=True) if not n}
    if "format" in holding:
        holding.pop("pattern", None)
    if "validValues" not in holding:
        return holding, []
    arguments = {"validValues": holding.pop("validValues")}
    return holding, [{"metric": "invalidValues", "arguments": arguments, "mustBe": 0}]


def _closed_set(subject: Subject, column: Column, text: Text) -> list[str]:
    """The labels, if even the rarest is so common that no other is likely to be unseen."""
    counts = text.values | text.placeholders
    if not (text.is_category and 2 <= text.distinct == len(counts) <= MOST_LABELS):
        return []
    is_open = _moves_on(subject, column) or column.name in subject.filtered
    if is_open or shapes.temporal_formats(text.shapes) or text.share("number") > 0.5:
        return []
    is_closed = min(counts.values()) >= max(2 * SHARED_BY_ROWS, RARE_LABEL * text.filled)
    return sorted(counts) if is_closed else []


def _pattern(column: Column, text: Text) -> str | None:
    """The one layout that all values share. Only dates and postcodes keep their widths."""
    if text.distinct < MOST_LABELS or WORDS in text.shapes or LONG in text.shapes:
        return None
    has_widths = shapes.temporal_formats(text.shapes) or roles.suggests(
        column.name, roles.FIXED_WIDTH
    )

    def piece(match: re.Match[str]) -> str:
        run = match[0]
        if run[0] == "9":
            return rf"\d{{{len(run)}}}" if has_widths and len(text.shapes) == 1 else r"\d+"
        return "[A-Za-z]+" if run[0].isalpha() else rules.escaped(run)

    layouts = {re.sub("9+|[A-Za-z]+|.", piece, shape) for shape in text.shapes}
    return f"^{layouts.pop()}$" if len(layouts) == 1 else None


def _range(column: Column) -> Asking[Entry]:
    numbers, ends = (yield from NumberSurvey(column)), (yield from span(column))
    if not ends or numbers.distinct < 2:
        return {}
    is_counter = numbers.is_whole and numbers.top == 1
    is_calendar = numbers.is_whole and (
        YEARS[0] <= ends.low <= ends.high <= YEARS[1] or ends.low > LEAST_DATE
    )
    if is_counter or is_calendar:
        return {}
    largest = max(-ends.low, ends.high)
    has_long_tail = largest > LONG_TAIL * max(-numbers.quantile(0.05), numbers.quantile(0.95))
    bounds = {}
    if ends.low >= 0 and not roles.suggests(column.name, _SIGNED):
        bounds["minimum"] = 0.0
    if not has_long_tail and BOUNDED_SIZES[0] < largest < BOUNDED_SIZES[1]:
        bounds.setdefault("minimum", -_round_up(HEADROOM * largest))
        bounds["maximum"] = _round_up(HEADROOM * largest)
    if not bounds:
        return {}
    rule = rules.Range(tuple(zip("<>", map(str, bounds.values()), strict=False)))
    is_broken = yield from aggregates.rows_where(rule.at_fault(column))  # by a NaN
    return {} if is_broken else {name: tidy(bound) for name, bound in bounds.items()}


def _round_up(value: float) -> float:
    """The next 1, 2 or 5 times a power of ten."""
    power = floor(log10(value))
    return next(r for step in (1, 2, 5, 10) if (r := float(f"{step}e{power}")) >= value)

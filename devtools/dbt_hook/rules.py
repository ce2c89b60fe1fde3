"""The audit's checks that need no statistics, as the hook runs them.

This module only ever runs in translation, under dbt: `model` and its columns are the dicts that
`audit.sql` builds, and SQL is text from the templates of `statements.py`. Cheap screens read the
first rows. A suspect column is then measured, and judged by the audit's own functions.
"""

import re
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from pipelie_sql.checks import (
    clock_in_disguise,
    degenerate,
    duplicate_rows,
    parse_carnage,
    placeholders,
)
from pipelie_sql.checks.shared.absent import LABEL_KINDS, placeholder_text
from pipelie_sql.core.findings import NotChecked, is_ignored
from pipelie_sql.core.knowledge import roles, shapes
from pipelie_sql.core.size import RETURNS_AT, has_grown
from pipelie_sql.measures.base import Scope
from pipelie_sql.measures.text import MARKS
from pipelie_sql_dialects.types import NUMBERS, Kind

from .stand_ins import identity, macros, one_of

FIRST_ROWS = 100_000
GLANCE = 1000  # values that are screened for dates
DATE_MARKS = ("day_first", "month_first", "no_such_day")
CHECKS = [
    module.check.name
    for module in (clock_in_disguise, degenerate, parse_carnage, placeholders, duplicate_rows)
]
_common_count: Any = vars(Scope)["common_count"].fget
Outcomes = Iterator[Any]


def screens(model: Any, column: Any) -> Iterator[tuple[str, int]]:
    """The aggregates to take of a column, each with the number of first rows that it reads."""
    yield "filled", model.first_rows
    if column.kind is Kind.TEXT:
        yield "placeholders", model.first_rows
        yield "misformatted", model.first_rows
        yield "date_like", GLANCE
        yield "present" if model.rows > GLANCE else "not_iso", GLANCE
    if column.kind in NUMBERS and roles.promises_score(column.name):
        yield "epoch_like", model.first_rows


def outcomes(model: Any) -> Outcomes:
    """Findings, and what could not be checked."""
    key = [_find(model, name) for name in model.settings.key]
    missing = [name for name in model.settings.key if not _find(model, name)]
    if missing and model.settings.key_is_stated:
        yield duplicate_rows.KEY_MISSING.found(", ".join(missing), "")
    if missing or (model.settings.key_may_be_null and _filled(model, key[0]) < model.rows):
        key = []
    where = (model.settings.where or "").lower()
    subject: Any = SimpleNamespace(
        key=key,
        rows=model.rows,
        table=SimpleNamespace(columns=model.columns, unreadable={}),
        scope=SimpleNamespace(is_sampled=False),
        filtered=[c.name for c in model.columns if _is_named_in(where, c)] if where else [],
    )
    yield from _duplicates(model, subject)
    for column in model.watched:
        if not column.screened["filled"]:
            filled = _filled(model, column) if model.rows > model.first_rows else 0
            yield from degenerate.all_null(subject, _with(column, filled))
        if column.screened.get("placeholders"):
            yield from _placeholders(model, column)
        if column.kind is Kind.TEXT and _may_be_misformatted(model, column):
            shaped = _with(column, _shapes(model, column))
            yield from parse_carnage.dates(subject, shaped)
            yield from parse_carnage.numbers(subject, shaped)
        if column.screened.get("epoch_like") and column not in key:
            yield from _epoch(model, column)


def is_accepted(finding: Any) -> bool:
    """Whether the baseline covers it. The hook may read only the first rows, so shares compare."""
    line, weights, now = (
        macros.acceptance(finding.fingerprint),
        macros.constants().weights,
        finding.evidence,
    )
    if not line or weights[line["severity"]] < weights[finding.severity]:
        return False
    if not (now.get("rows") and line.get("rows")):
        return True
    return not has_grown(now["rows"], now.get("share"), line["rows"], line.get("share"), RETURNS_AT)


def _is_named_in(where: str, column: Any) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(column.name.lower())}(?!\w)", where))


def _with(column: Any, measured: Any) -> Any:
    return dict(column, measured=measured)


def _find(model: Any, name: str) -> Any:
    exact = [column for column in model.columns if column.name == name]
    alike = exact or [column for column in model.columns if column.name.lower() == name.lower()]
    return alike[0] if len(alike) == 1 else None


def _filled(model: Any, column: Any) -> Any:
    return rows_where(model, column.is_filled)


def rows_where(model: Any, predicate: str) -> Any:
    return _number(model, "rows_where", {"predicate": predicate})


def _number(model: Any, statement: str, holes: Any) -> Any:
    return int(macros.ask(model, statement, holes)[0][0][0])


def _duplicates(model: Any, subject: Any) -> Outcomes:
    if model.is_capped:
        yield NotChecked(None, duplicate_rows.check.name, "duplicates were not counted")
        return
    # One unique column proves the rows distinct, and the first is often one.
    leading = [column for column in model.columns[:1] if column.kind is not Kind.STRUCT]
    witness = subject.key or [c for c in leading if roles.is_identifier(c.name)]
    if model.rows < 2 or (witness and not _may_repeat(model, witness)):
        return
    keys = _surplus(model, subject.key) if subject.key else 0
    rows = _surplus(model, model.columns) if _may_repeat(model, model.columns) else 0
    yield from duplicate_rows.judge(subject, keys, rows)


def _may_repeat(model: Any, columns: Any) -> Any:
    holes = dict(columns[0], values=", ".join([column.value for column in columns]))
    return _number(model, columns[0].repeats if len(columns) == 1 else "repeats", holes)


def _surplus(model: Any, columns: Any) -> Any:
    return _number(model, "surplus", {"values": ", ".join(identity(columns))})


def _placeholders(model: Any, column: Any) -> Outcomes:
    most = column.screened["placeholders"]  # the survey can only clear some of them
    at_worst = placeholders.TEXT.found(column, "", rows=most, share=most / model.first_rows)
    if is_ignored(at_worst, model.settings.ignore) or is_accepted(at_worst):
        return  # the survey is the hook's dearest statement
    common = _common_count(SimpleNamespace(sample_rows=model.first_rows))
    holes = dict(column, source=macros.first(model, model.first_rows), common=common)
    if spellings := placeholder_text(column, _text(macros.ask(model, "survey", holes))):
        rows = sum(spellings.values()) if model.first_rows == model.rows else None
        at_fault: Any = one_of(column.text, spellings)
        yield placeholders.TEXT.found(column, "", at_fault, values=list(spellings), rows=rows)


def _text(parts: Any) -> Any:
    """The `Text` of a `SurveyWithoutLabels`, from its records by part."""
    if not parts:  # the first rows need not be the same twice
        return SimpleNamespace(placeholders={})
    totals, marks = parts[0][0], parts.get(4, [])
    absent = {row[1]: int(row[2]) for row in sorted(parts.get(1, []))}
    return SimpleNamespace(
        filled=int(totals[1]),
        distinct=int(totals[2]),
        mean_length=totals[3] / totals[1],
        top=int(totals[4]),
        is_category=bool(totals[5]),
        label_counts=dict(zip(LABEL_KINDS, [int(n) for n in parts[5][0]])),  # noqa: B905
        placeholders=absent,
        present=int(totals[1]) - sum(absent.values()),
        shapes={row[1]: int(row[2]) for row in parts.get(2, [])},
        lengths={int(row[1]): _tally([row]) for row in parts.get(3, [])},
        marks={
            MARKS[place]: _tally([row for row in marks if int(row[1]) // 2**place % 2])
            for place in range(len(MARKS))
        },
    )


def _tally(records: Any) -> Any:
    return SimpleNamespace(rows=sum(r[2] for r in records), labels=sum(r[3] for r in records))


def _may_be_misformatted(model: Any, column: Any) -> Any:
    screened = column.screened
    if screened["misformatted"]:
        return True
    if model.rows <= GLANCE:
        return screened["date_like"] and screened["not_iso"]
    if not screened["date_like"] and screened["present"] > GLANCE / 10:
        return False
    values = macros.fill("first_values", dict(column, source=model.source, rows=GLANCE))
    return shapes.temporal_formats(_shapes(model, dict(column, source=values)).shapes)


def _shapes(model: Any, holes: Any) -> Any:
    """As much of a `Text` as formats are judged by."""
    records = sorted(macros.ask(model, "shapes", holes).get(0, []))
    present = [record for record in records if not record[0]]
    return SimpleNamespace(
        placeholders=[record[2] for record in records if record[0]],
        shapes={record[2]: int(record[3]) for record in present},
        present=int(present[0][4]) if present else 0,
        marks={
            DATE_MARKS[at]: SimpleNamespace(rows=sum(record[5 + at] for record in present))
            for at in range(len(DATE_MARKS))
        },
    )


def _epoch(model: Any, column: Any) -> Outcomes:
    distinct, low, high = macros.ask(model, "bulk", column)[0][0]
    if int(distinct) < clock_in_disguise.FEWEST_DISTINCT:
        return
    # Only scores are screened, and what day it is does not matter to those.
    if unit := clock_in_disguise.epoch_unit(column, float(low), float(high), now=0):
        rows = _filled(model, column)
        yield clock_in_disguise.clock_finding(clock_in_disguise.EPOCH, column, "", rows, unit=unit)

"""What the audit's functions call in the hook, in place of SQL trees, measures and classes.

Like `rules.py`, this only ever runs in translation.
"""

import fnmatch
import re
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from pipelie_sql.checks.base import Subject
from pipelie_sql.checks.shared import absent
from pipelie_sql.core import phrasing
from pipelie_sql.core.findings import NotChecked, Variant
from pipelie_sql.measures import aggregates, faults
from pipelie_sql.measures.text import Text, TextSurvey
from pipelie_sql_dialects import sql

macros: Any = object()  # stands for the hand-written macros


def found(
    variant: Any,
    columns: Any,
    message: str,
    at_fault: str | None = None,
    severity: str | None = None,
    fix: str | None = None,
    **evidence: Any,
) -> Any:
    """With no message, the finding says the first sentence of what its code means."""
    listed: Sequence[Any] = [columns] if isinstance(columns, dict) else columns or []
    name = columns if isinstance(columns, str) else ", ".join([column.name for column in listed])
    return SimpleNamespace(
        code=variant.code,
        fingerprint=f"{variant.code}:{name or '*'}",
        column=name or None,
        severity=severity or variant.severity,
        message=message or re.split(r"(?<=\.) ", variant.meaning)[0],
        fix=fix or variant.fix,
        at_fault=at_fault,
        evidence=evidence,
    )


def not_checked(column: str | None, check: str | None, reason: str) -> Any:
    return SimpleNamespace(column=column, check=check, reason=reason)


def measured(column: Any) -> Any:
    """A rule takes the measure before it calls the check."""
    return column.measured


def count_labels(text: Any) -> Any:
    return text.label_counts


def text_rows(column: Any, text: Any, predicate: str) -> bool:
    """Whether any row may match. They are counted when the finding is settled."""
    return True


def matches(column: Any, pattern: str) -> Any:
    # The hole lies inside a literal, to which a dialect may add.
    return macros.fill("matches", dict(column, pattern=macros.quoted(pattern)[1:-1]))


def one_of(value: str, choices: Any) -> str:
    return f"{value} IN ({', '.join([macros.quoted(choice) for choice in choices])})"


def is_null(value: str) -> str:
    return f"{value} IS NULL"


def negated(condition: str) -> str:
    return f"NOT ({condition})"


def all_of(*conditions: str) -> str:
    return " AND ".join(conditions)


def any_of(*conditions: str) -> str:
    return f"({' OR '.join(conditions)})"


def identity(columns: Any) -> Any:
    if len(columns) <= faults.WIDEST_KEY:
        return [column.value for column in columns]
    return [macros.listing("pack", [column.text for column in columns])]


def is_copy(columns: Any) -> Any:
    return macros.listing("is_copy", identity(columns))


def listed(items: Sequence[str]) -> str:
    return ", ".join(items[:4])


def fnmatchcase(text: str, glob: str) -> bool:
    pattern = re.escape(glob).replace(r"\*", ".*").replace(r"\?", ".")
    pattern = re.sub(r"\\\[(!?)([\w\\-]+?)\\\]", _character_class, pattern)
    return bool(re.fullmatch(f"(?s){pattern}", text))


def _character_class(match: re.Match[str]) -> str:
    return "[" + ("^" if match[1] else "") + match[2].replace("\\", "") + "]"


# By the function replaced or, for a method of a local object, by its name.
STAND_INS: dict[Any, Any] = {
    Variant.found: found,
    NotChecked: not_checked,
    TextSurvey: measured,
    aggregates.filled: measured,
    absent.count_labels: count_labels,
    faults.text_rows: text_rows,
    faults.is_copy: is_copy,
    sql.one_of: one_of,
    sql.is_null: is_null,
    sql.negated: negated,
    sql.all_of: all_of,
    sql.any_of: any_of,
    phrasing.listed: listed,
    fnmatch.fnmatchcase: fnmatchcase,
    "found": found,
    "matches": matches,
    "share": Text.share,
    "is_identifier": Subject.is_identifier,
}

"""The checks, by module name. Modules are imported when they are needed."""

from importlib import import_module

from .base import Check

AUDIT = (
    "clock_in_disguise",
    "degenerate",
    "parse_carnage",
    "informative_missingness",
    "vocabulary_collisions",
    "placeholders",
    "duplicate_rows",
    "drift",
    "mixed_types",
    "encoding",
    "impossible_values",
    "truncation",
    "broken_dependency",
    "volume",
    "freshness",
    "cliff",
    "payload",
)
OF_COMMANDS = ("join", "diff", "leakage", "contract", "sweep")  # each in its command's folder


def _load(name: str) -> Check:
    module = f"commands.{name}.checks" if name in OF_COMMANDS else f"checks.{name}"
    check: Check = import_module(f"pipelie_sql.{module}").check
    return check


def audit_checks() -> list[Check]:
    return [_load(name) for name in AUDIT]


def all_checks() -> list[Check]:
    return [_load(name) for name in (*AUDIT, *OF_COMMANDS)]

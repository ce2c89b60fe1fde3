"""The checks, by module name. Modules are imported when they are needed."""

from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from importlib import import_module
from typing import Any

from pipelie_sql.core.findings import Finding, Severity, Variant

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


@cache
def variant_of(code: str) -> Variant | None:
    """The variant with this code, if this release has one."""
    name = code.partition("/")[0]
    variants = _load(name).variants if name in (*AUDIT, *OF_COMMANDS) else []
    return next((variant for variant in variants if variant.code == code), None)


def stored_finding(stored: Mapping[str, Any]) -> Finding:
    """The finding that `Finding.to_dict` wrote, in this release or an earlier one."""
    known = {field.name: stored[field.name] for field in fields(Finding) if field.name in stored}
    known |= {"severity": Severity(stored["severity"]), "evidence": dict(stored["evidence"])}
    return Finding(**known, variant=variant_of(stored["code"]))

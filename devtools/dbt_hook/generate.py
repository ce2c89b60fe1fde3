"""The text of `generated.sql`: each warehouse's SQL, and the rules in translation."""

import hashlib
from typing import Any

from pipelie_sql.commands.dbt import settings
from pipelie_sql.commands.dbt.package import hand_written
from pipelie_sql.core.findings import Severity, is_ignored
from pipelie_sql.core.translated import MARKED
from pipelie_sql_dialects.dialect import Dialect
from pipelie_sql_dialects.registry import NAMES, dialect_named

from . import rules, stand_ins
from .jinja_forms import literal, macro, tag
from .statements import Statements
from .translate import Translator, full_name

_HEADER = """{{#
  Written by `python -m devtools.dbt_hook`. Do not edit.
  It translates these functions, which are marked @translated:

  {}
#}}
"""
_CALLED_BY_HAND = (
    *(settings.read, settings.mode_of, rules.screens, rules.outcomes, rules.rows_where),
    *(rules.is_accepted, stand_ins.not_checked, is_ignored),
)


def generated_macros() -> str:
    translator = Translator(stand_ins.STAND_INS, stand_ins.macros)
    for function in _CALLED_BY_HAND:
        translator.macro_of(function)
    names = sorted(NAMES)
    constants = {
        "warehouses": names,
        "modes": settings.MODES,
        "first_rows": rules.FIRST_ROWS,
        "checks": rules.CHECKS,
        "weights": {severity.value: severity.weight for severity in Severity},
    }
    macros = [_returning("constants", constants)]
    for name in names:
        macros.append(_returning(f"{name}__warehouse", _warehouse(dialect_named(name))))
    body = "\n".join([*macros, *(text for _, text in sorted(translator.macros.items()))])
    digest = hashlib.sha256((body + hand_written()).encode()).hexdigest()[:10]
    shared = sorted(map(full_name, MARKED.intersection(translator.functions.values())))
    header = _HEADER.format("\n  ".join(shared))
    return "\n".join([header, _returning("version", digest), body])


def _returning(name: str, value: Any) -> str:
    return macro(name, "", [tag(f"do return({literal(value, '  ')})")])


def _warehouse(dialect: Dialect) -> dict[str, Any]:
    statements, hook = Statements(dialect), dialect.dbt_hook
    templates, types = statements.templates(), {}
    repeats: dict[str, str] = {}
    for type_name in ("", *hook.type_names):
        own = statements.integer_repeats(type_name)
        repeat = repeats.setdefault(own, f"repeats_{len(repeats)}") if own else "repeats"
        types[type_name.lower()] = [*statements.forms(type_name, collated=False), repeat]
        if statements.is_text(type_name):
            types[f"{type_name.lower()} collated"] = [*statements.forms(type_name, True), repeat]
    return {
        "rolls_back": hook.rolls_back,
        "persists_docs": hook.persists_docs,
        "max_rows": hook.max_rows,
        "max_bytes": hook.max_bytes,
        "quoting": statements.quoting(),
        "lists": statements.lists(),
        "types": types,
        "sql": {
            "columns": hook.columns,
            "size": hook.size,
            "staging_tables": hook.staging_tables,
            **templates,
            **{name: text for text, name in repeats.items()},
        },
    }

"""A dbt node's settings and key. The command runs this, and the hook runs its translation."""

import re
from collections.abc import Iterable, Mapping
from types import SimpleNamespace
from typing import Any

from pipelie_sql.core.translated import translated

Node = Mapping[str, Any]  # as in the manifest
MODES = ("fail", "warn", "off")
_TEXTS = ("where", "target", "time_column")
_COUNTS = ("rows", "max_rows", "max_bytes")
_KNOWN = ("mode", "key", "ignore", "views", *_TEXTS, *_COUNTS)
_PREFIX = "pipelie_"
_SNAPSHOT_COLUMNS = ("dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to")
_VIEWS = ("view", "materialized_view", "dynamic_table")


@translated
def read(node: Node, tests: Iterable[Node]) -> SimpleNamespace:
    """The settings of a node with these tests. `problem` is set if one of them is wrong."""
    given, config = _given(node), node["config"]
    unwatched = [
        name
        for name, column in node["columns"].items()
        if mode_of(_given(column).get("mode")) == "off"
    ]
    if node["resource_type"] == "snapshot":
        renamed = config.get("snapshot_meta_column_names") or {}
        unwatched += [renamed.get(name) or name for name in _SNAPSHOT_COLUMNS]
        unwatched += [renamed.get("dbt_is_deleted") or "dbt_is_deleted"]
    problem = _problem(given)
    given = {} if problem else given
    ignore = given.get("ignore") or []
    stated = _names(given.get("key") or []) or _primary_key(node)
    tested = _tested_key(tests)
    return SimpleNamespace(
        problem=problem,
        mode=mode_of(given.get("mode")),
        is_view=config["materialized"] in _VIEWS,
        views=bool(given.get("views")),
        key=stated or tested[0],
        key_is_stated=bool(stated),
        key_may_be_null=not stated and tested[1],
        ignore=[ignore] if isinstance(ignore, str) else ignore,
        unwatched=[name.lower() for name in unwatched],
        where=given.get("where"),
        target=given.get("target"),
        time_column=given.get("time_column") or "".join(column_names(config.get("event_time"))),
        rows=given.get("rows"),
        max_rows=given.get("max_rows"),
        max_bytes=given.get("max_bytes"),
    )


@translated
def mode_of(value: Any) -> str:
    """The mode that a setting means. YAML reads a bare `off` as false."""
    mode = "fail" if value is None else str(value).strip().lower()
    return {"false": "off", "true": "fail", "on": "fail"}.get(mode, mode)


@translated
def _given(node: Node) -> dict[str, Any]:
    meta = dict(node.get("meta") or {})
    meta.update((node.get("config") or {}).get("meta") or {})
    return {name[len(_PREFIX) :]: v for name, v in meta.items() if str(name).startswith(_PREFIX)}


@translated
def _problem(given: Mapping[str, Any]) -> str | None:
    for name, value in given.items():
        if name not in _KNOWN:
            return f"There is no setting {_PREFIX}{name}. Use {_PREFIX} and: {', '.join(_KNOWN)}."
        if value is None:
            continue
        wrong = f"{_PREFIX}{name} is {value!r}, and must be"
        if name == "mode" and mode_of(value) not in MODES:
            return f"{wrong} one of {', '.join(MODES)}."
        if name in _COUNTS and not (isinstance(value, int) and value >= 0):
            return f"{wrong} a whole number, or 0 for no limit."
        if name in _TEXTS and not isinstance(value, str):
            return f"{wrong} text."
        is_texts = isinstance(value, list) and all(isinstance(member, str) for member in value)
        if name in ("key", "ignore") and not (isinstance(value, str) or is_texts):
            return f"{wrong} text or a list of texts."
    return None


@translated
def _names(value: Any) -> list[str]:
    listed = value.split(",") if isinstance(value, str) else value
    return [re.sub(r'^(["`])(.+)\1$', r"\2", name.strip()) for name in listed if name.strip()]


@translated
def _primary_key(node: Node) -> list[str]:
    """The declared key. The manifest's `primary_key` also counts disabled and filtered tests."""
    for constraint in node.get("constraints") or []:
        if constraint["type"] == "primary_key" and constraint.get("columns"):
            return _names(constraint["columns"])
    return [
        name
        for name, column in node["columns"].items()
        if any(c["type"] == "primary_key" for c in column.get("constraints") or [])
    ]


@translated
def is_binding(test: Node) -> bool:
    """Whether one bad row anywhere fails this generic test."""
    config = test["config"]
    is_lenient = config.get("error_if", "!= 0").replace(" ", "") not in ("!=0", ">0")
    is_error = str(config.get("severity", "error")).lower() == "error"
    is_generic = bool(test.get("test_metadata"))
    return is_generic and is_error and not is_lenient and not config.get("where")


@translated
def column_names(value: Any) -> list[str]:
    """The columns that a test's argument names, or none if it holds an expression."""
    listed = value if isinstance(value, list) else [value]
    is_plain = all(re.fullmatch(r'\w+|"[^"]+"|`[^`]+`', str(name or "")) for name in listed)
    return _names(listed) if is_plain else []


@translated
def _tested_key(tests: Iterable[Node]) -> tuple[list[str], bool]:
    """The key that tests promise, and whether they let it be NULL any number of times."""
    promised: dict[str, list[list[str]]] = {}
    for test in tests:
        if is_binding(test):
            given = test["test_metadata"]["kwargs"]
            names = column_names(given.get("combination_of_columns") or given.get("column_name"))
            if names:
                promised.setdefault(test["test_metadata"]["name"], []).append(names)
    unique = sorted(promised.get("unique", []))
    strict = [names for names in unique if names in promised.get("not_null", [])]
    strict += sorted(promised.get("unique_combination_of_columns", []))
    return (strict[0], False) if strict else (unique[0], True) if unique else ([], False)

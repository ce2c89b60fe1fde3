"""The joins that a project declares, by `relationships` tests and foreign keys."""

import re
from collections.abc import Iterator

from pipelie_sql.core.table_settings import Join
from pipelie_sql_dialects import sql

from . import settings
from .artifacts import DbtRun
from .settings import column_names

_Link = tuple[str | None, list[str], list[str], bool]  # parent, both sides, whether all must match


def declared_joins(run: DbtRun, unique_id: str) -> tuple[Join, ...]:
    joins = {}
    for parent, own, theirs, is_binding in (*_tested(run, unique_id), *_stated(run, unique_id)):
        name = parent and run.table_name(run.relation(parent) or "")
        if not (parent and name and own and len(own) == len(theirs)):
            continue
        key = settings.read(run.nodes[parent], run.tests[parent]).key
        is_to_key = bool(key) and set(map(str.lower, key)) <= set(map(str.lower, theirs))
        on = ",".join(f"{_typed(a)}={_typed(b)}" for a, b in zip(own, theirs, strict=True))
        # Unless the parent's side is its key, nothing promises that the join keeps the row count.
        joins[name, on.lower()] = Join(str(name), on, not is_to_key, None if is_binding else 0)
    return tuple(joins.values())


def _typed(name: str) -> str:
    return name if name.isidentifier() else sql.name(name).sql()


def _tested(run: DbtRun, unique_id: str) -> Iterator[_Link]:
    for test in run.tests[unique_id]:
        described = test.get("test_metadata") or {}
        if described.get("name") == "relationships" and not test["config"].get("where"):
            others = [node for node in test["depends_on"]["nodes"] if node != unique_id]
            own, theirs = (
                column_names(described["kwargs"].get(k)) for k in ("column_name", "field")
            )
            yield next(iter(others), unique_id), own, theirs, settings.is_binding(test)


def _stated(run: DbtRun, unique_id: str) -> Iterator[_Link]:
    node = run.nodes[unique_id]
    constraints = [(c, c.get("columns") or []) for c in node.get("constraints") or []]
    for name, column in node["columns"].items():
        constraints += [(c, [name]) for c in column.get("constraints") or []]
    for constraint, own in constraints:
        if constraint["type"] == "foreign_key" and constraint.get("to"):
            yield _referred(run, constraint["to"]), own, constraint.get("to_columns") or [], True


def _referred(run: DbtRun, to: str) -> str | None:
    """The unique id that `to` names: by ref or source, or once compiled by its relation."""
    names = re.findall(r"""['"](\w+)['"]""", to) if re.match(r"\s*(ref|source)\(", to) else []
    for unique_id, node in run.nodes.items():
        is_named = names[-1:] == [node["name"]] and ("source_name" in node) == ("source(" in to)
        if node.get("relation_name") == to or (is_named and node.get("relation_name")):
            return unique_id
    return None

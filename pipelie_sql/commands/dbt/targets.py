"""What the sweep is to audit or record for each dbt model."""

from contextlib import suppress
from dataclasses import dataclass, replace
from glob import escape
from typing import Any

from pipelie_sql.commands.sweep.request import Request, Target
from pipelie_sql.commands.sweep.warehouse import Warehouse
from pipelie_sql.core.findings import NotChecked, Report
from pipelie_sql.core.table_settings import AllTableSettings, TableSettings
from pipelie_sql.engine.predicates import filtered
from pipelie_sql.engine.runner import ask
from pipelie_sql.engine.tables import Source
from pipelie_sql.measures import aggregates
from pipelie_sql.state.history import History, queries
from pipelie_sql.state.history.names import Names
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.names import NamePart, TableName

from .artifacts import DbtRun
from .coverage import HookStatus, Model
from .joins import declared_joins
from .summaries import failed_report

_TARGET = "dbt_target"  # the memory of which target built a table


def with_dbt_target(
    history: History, warehouse: Warehouse, target: str, targets: list[Target]
) -> list[Target]:
    """The targets, marked as built by this dbt target. Raises if history knows one from another.

    Two dbt targets may build the same table, and one's rows are no baseline for the other's.
    """
    with history.reading() as db:
        known = queries.memories_by_table(db, _TARGET)
        names = Names(db, warehouse.identity)
    for name in (names.of(str(each.name)) for each in targets):
        if known.get(name, target) != target:
            raise PipelieError(
                f"This history knows {name} from the dbt target {known[name]}. "
                f"Give the dbt target {target} a --state of its own."
            )
    return [replace(each, memories={_TARGET: target}) for each in targets]


@dataclass(frozen=True)
class TargetPlanner:
    run: DbtRun
    warehouse: Warehouse
    request: Request
    settings: AllTableSettings

    def planned(self, model: Model) -> Model:
        """The model with its target, if it has one, and a report of what will not be checked."""
        run, relation = self.run, self.run.relation(model.unique_id) or ""
        name = self._name(relation, is_built=model.status is HookStatus.AUDITED)
        own = self.settings.of(name) if name else TableSettings()
        if own.skip:
            model = model.left_out(HookStatus.OFF, "pipelie.toml skips it")
        elif not name and not model.reason:
            model = model.left_out(HookStatus.NOT_AUDITED, f"{relation} is not the name of a table")
        model = replace(model, report=Report(str(name or model.unique_id), not_checked=model.gaps))
        if model.status is HookStatus.OFF or run.partial_flag or not name:
            return model
        parents = (
            self._name(p, model.status is HookStatus.AUDITED) for p in run.parents(model.unique_id)
        )
        sources = {str(parent): None for parent in parents if parent}
        target = Target(name, own, sources, model=model.unique_id)
        if model.status is HookStatus.NOT_AUDITED:
            return replace(model, target=replace(target, report=model.report))
        if model.status is HookStatus.STOPPED and model.hook:
            report = failed_report(str(name), model.hook, run.nodes[model.unique_id], run.adapter)
            return replace(model, target=replace(target, report=report))
        try:
            key = model.settings.key if self._is_key(model, target) else None
        except PipelieError as error:
            key, gap = None, NotChecked(model.settings.key[0], "duplicate_rows", str(error))
            model = replace(model, report=Report(str(name), not_checked=[gap]))
        options = TableSettings(_options(model, key)).keywords(own.options)
        joins = (*declared_joins(run, model.unique_id), *own.joins)
        target = replace(target, settings=replace(own, options=options, joins=joins))
        return replace(model, target=target)

    def _name(self, relation: str, is_built: bool) -> TableName | None:
        """The table's name, spelt as in the catalog if the model was built."""
        name = self.run.table_name(relation)
        if name and is_built and self.warehouse.tables:
            with suppress(PipelieError):
                return self.warehouse.resolve([NamePart(part) for part in name.parts])
        return name

    def _is_key(self, model: Model, target: Target) -> bool:
        """Whether the key can be checked. A `unique` test allows NULLs, which would be repeats."""
        given = model.settings
        if not given.key_may_be_null:
            return bool(given.key)
        with self.warehouse.lease() as connection:
            table = filtered(connection.describe(target.name), given.where)
            if (column := table.find(given.key[0])) is None:
                return False
            nulls = aggregates.rows_where(sql.is_null(column.ref))
            limits = self.request.options_for(target).limits
            return not ask(Source(connection, table), nulls, limits)


def _options(model: Model, key: list[str] | None) -> dict[str, Any]:
    """The audit's options that the model's `meta` sets."""
    given = model.settings
    unwatched = (
        "".join(f"[{c}{c.upper()}]" if c.isalpha() else escape(c) for c in column)
        for column in given.unwatched
    )
    options = {
        "key": key,
        "ignore": [*given.ignore, *(f"*:{glob}" for glob in unwatched)],
        "where": given.where,
        "target": given.target,
        "time_column": given.time_column,
    }
    return {option: value for option, value in options.items() if value}

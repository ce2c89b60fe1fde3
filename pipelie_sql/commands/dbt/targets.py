"""What the sweep is to audit or record for each dbt model."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from glob import escape
from typing import Any

from pipelie_sql.commands.sweep.request import Request, Target
from pipelie_sql.commands.sweep.warehouse import Warehouse
from pipelie_sql.core.findings import NotChecked, Report
from pipelie_sql.core.table_settings import AllTableSettings, TableSettings
from pipelie_sql.engine.executor import Executor
from pipelie_sql.engine.predicates import parse_predicate
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Scope
from pipelie_sql.state.history import History, queries
from pipelie_sql.state.history.names import Names
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.names import NamePart, TableName

from .artifacts import Run
from .coverage import AUDITED, MISSED, OFF, STOPPED, Model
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


@dataclass
class TargetPlanner:
    """From a model to what the sweep needs to audit it, or to record it."""

    run: Run
    warehouse: Warehouse
    request: Request
    settings: AllTableSettings
    gaps: dict[str, list[NotChecked]] = field(default_factory=dict)  # by unique id

    def target_of(self, model: Model) -> Target | None:
        run, relation = self.run, self.run.relation(model.unique_id) or ""
        name = self._name(relation, is_built=model.fate == AUDITED)
        own = self.settings.of(name) if name else TableSettings()
        if own.skip:
            model.fate, model.reason = OFF, "pipelie.toml skips it"
        elif not name and not model.reason:
            model.fate, model.reason = MISSED, f"{relation} is not the name of a table"
        model.report = Report(str(name or model.unique_id), not_checked=model.gaps)
        if model.fate == OFF or run.rehearsal or not name:
            return None
        parents = (self._name(p, model.fate == AUDITED) for p in run.parents(model.unique_id))
        sources = {str(parent): None for parent in parents if parent}
        if model.fate == MISSED:
            return Target(name, own, sources, model.report, model=model.unique_id)
        if model.fate == STOPPED and model.hook:
            report = failed_report(str(name), model.hook, run.nodes[model.unique_id], run.adapter)
            return Target(name, own, sources, report, model=model.unique_id)
        options = TableSettings(self._options(model, name, own)).keywords(own.options)
        joins = (*declared_joins(run, model.unique_id), *own.joins)
        return Target(
            name, replace(own, options=options, joins=joins), sources, model=model.unique_id
        )

    def _name(self, relation: str, is_built: bool) -> TableName | None:
        """As the catalog spells it. Only a built model is worth a connection."""
        name = self.run.table_name(relation)
        if name and is_built and self.warehouse.tables:
            with suppress(PipelieError):
                return self.warehouse.resolve([NamePart(part) for part in name.parts])
        return name

    def _options(self, model: Model, name: TableName, own: TableSettings) -> dict[str, Any]:
        given = model.settings
        unwatched = (
            "".join(f"[{c}{c.upper()}]" if c.isalpha() else escape(c) for c in column)
            for column in given.unwatched
        )
        options = {
            "key": given.key
            if given.key_is_stated or self._is_key(model, Target(name, own))
            else None,
            "ignore": [*given.ignore, *(f"*:{glob}" for glob in unwatched)],
            "where": given.where,
            "target": given.target,
            "time_column": given.time_column,
        }
        return {option: value for option, value in options.items() if value}

    def _is_key(self, model: Model, target: Target) -> bool:
        """A `unique` test passes any number of NULLs, which to the audit would be repeats."""
        given = model.settings
        if not given.key_may_be_null:
            return bool(given.key)
        try:
            with self.warehouse.lease() as connection:
                table = connection.describe(target.name)
                table = (
                    table.narrowed(parse_predicate(given.where, table)) if given.where else table
                )
                if (column := table.find(given.key[0])) is None:
                    return False
                nulls = aggregates.rows_where(sql.is_null(column.ref))
                with connection.reading(self.request.options_for(target).limits):
                    return not Executor(connection, Scope(table)).answer(nulls)
        except PipelieError as error:
            self.gaps[model.unique_id] = [NotChecked(given.key[0], "duplicate_rows", str(error))]
            return False

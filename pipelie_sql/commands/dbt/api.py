"""`dbt`."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from glob import escape
from pathlib import Path
from typing import Any

from pipelie_sql.commands.sweep.api import prepare
from pipelie_sql.commands.sweep.request import Request, Target
from pipelie_sql.commands.sweep.result import Sweep
from pipelie_sql.commands.sweep.runner import run_sweep
from pipelie_sql.commands.sweep.warehouse import Warehouse
from pipelie_sql.core.findings import NotChecked, Report
from pipelie_sql.core.table_settings import AllTableSettings, TableSettings
from pipelie_sql.engine.audit import Progress
from pipelie_sql.engine.executor import Executor
from pipelie_sql.engine.predicates import parse_predicate
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Scope
from pipelie_sql.report.alerts import failure
from pipelie_sql.state import baseline as baselines
from pipelie_sql.state.history import History, open_history, queries
from pipelie_sql.state.history.names import Names
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.names import Part, TableName

from . import accepted, coverage
from .artifacts import Run, load_run
from .coverage import AUDITED, MISSED, OFF, STOPPED, Model
from .joins import declared_joins
from .log import refuse_stale
from .package import version
from .profiles import target_and_url
from .summaries import failed_report, read_summaries

Place = str | os.PathLike[str] | None
_TARGET = "dbt_target"  # the memory of which target built a table


@dataclass
class DbtSweep(Sweep):
    models: list[Model] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        left_out = [model.to_dict() for model in self.models if model.reason]
        return super().to_dict() | {"coverage": coverage.counts(self.models), "left_out": left_out}


def dbt(
    project_dir: Place = None,
    url: Any = None,
    *,
    select: str | Iterable[str] | None = None,
    target: str | None = None,
    profiles_dir: Place = None,
    target_path: Place = None,
    log_path: Place = None,
    baseline: Place = None,
    progress: Progress | None = None,
    **keywords: Any,
) -> DbtSweep:
    """Audit what the last dbt run built. Each option of the command is a keyword of the same name.

    A model that cannot be audited is in the result. Wrong usage, no connection, or a build that
    died before it wrote its results raises `PipelieError`.
    """
    request, settings = prepare(command="dbt", **keywords)
    try:
        run = load_run(_path(project_dir), _path(target_path))
        refuse_stale(run, _path(log_path))
    except PipelieError as error:  # no model is known, so there is nothing to record
        unheard = [to.name for to in request.destinations if not to.send(failure(str(error)))]
        lost = [f"The alert to {name} was not delivered." for name in unheard]
        raise PipelieError("\n".join([str(error), *lost])) from None
    chosen = run.selected([select] if isinstance(select, str) else list(select or ()))
    summaries = read_summaries(run, _path(log_path), version())
    models = [coverage.triaged(run, id_, summaries.get(id_)) for id_ in chosen]
    file = _path(baseline) or run.folder / baselines.DEFAULT
    if baseline or request.options.accept or file.exists():  # one that is named must exist
        request, _ = prepare(command="dbt", baseline=file, **keywords)
    if url is None:
        target, url = target_and_url(run, _path(profiles_dir), target)
    with Warehouse(url) as warehouse, open_history(request.state) as history:
        aim = _Aim(run, warehouse, request, settings)
        targets = [aimed for model in models if (aimed := aim.at(model))]
        if target:
            _refuse_other_target(history, warehouse, target, targets)
            targets = [replace(aimed, memories={_TARGET: target}) for aimed in targets]
        swept = run_sweep(history, [(warehouse, targets)], request, progress)
    reports = {report.table: report for report in swept.tables}
    for model in models:
        report = model.report = model.report if model.reason else reports[model.report.table]
        report.not_checked += aim.gaps.get(model.unique_id, [])
        report.details["dbt"] = model.to_dict()
    notes = list(coverage.described(models))
    if macro := accepted.refresh_macro(run, file):
        notes.append(f"Wrote the accepted findings of {file} to {macro}. Commit both.")
    tables = [model.report for model in models if model.fate != OFF]
    return DbtSweep(tables, swept.undelivered, notes=notes, models=models)


def _path(place: Place) -> Path | None:
    return None if place is None else Path(place)


def _refuse_other_target(
    history: History, warehouse: Warehouse, target: str, targets: list[Target]
) -> None:
    """Two targets may build the same table, and one's rows are no norm for the other's."""
    with history.reading() as db:
        known = queries.memories_by_table(db, _TARGET)
        names = Names(db, warehouse.identity)
    for name in (names.of(str(each.name)) for each in targets):
        if known.get(name, target) != target:
            raise PipelieError(
                f"This history knows {name} from the dbt target {known[name]}. "
                f"Give the dbt target {target} a --state of its own."
            )


@dataclass
class _Aim:
    """From a model to what the sweep needs to audit it, or to record it."""

    run: Run
    warehouse: Warehouse
    request: Request
    settings: AllTableSettings
    gaps: dict[str, list[NotChecked]] = field(default_factory=dict)  # by unique id

    def at(self, model: Model) -> Target | None:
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
                return self.warehouse.resolve([Part(part) for part in name.parts])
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
            with self.warehouse.lease() as watcher:
                table, connection = watcher.describe(target.name), watcher.connection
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

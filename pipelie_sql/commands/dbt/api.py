"""`dbt`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pipelie_sql.commands.sweep.api import prepare
from pipelie_sql.commands.sweep.runner import run_sweep
from pipelie_sql.commands.sweep.warehouse import Warehouse
from pipelie_sql.engine.audit import Progress
from pipelie_sql.report.alerts import failure
from pipelie_sql.state import baseline as baselines
from pipelie_sql.state.history import open_history
from pipelie_sql_dialects.errors import PipelieError

from . import accepted, coverage
from .artifacts import load_run
from .coverage import Status
from .log import refuse_stale
from .package import version
from .profiles import target_and_url
from .result import DbtSweep
from .summaries import read_summaries
from .targets import TargetPlanner, with_dbt_target

Place = str | os.PathLike[str] | None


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
    models = [coverage.model_of(run, id_, summaries.get(id_)) for id_ in chosen]
    file = _path(baseline) or run.folder / baselines.DEFAULT
    if baseline or request.options.accept or file.exists():  # one that is named must exist
        request, _ = prepare(command="dbt", baseline=file, **keywords)
    if url is None:
        target, url = target_and_url(run, _path(profiles_dir), target)
    with Warehouse(url) as warehouse, open_history(request.state) as history:
        planner = TargetPlanner(run, warehouse, request, settings)
        models = [planner.planned(model) for model in models]
        targets = [model.target for model in models if model.target]
        if target:
            targets = with_dbt_target(history, warehouse, target, targets)
        swept = run_sweep(history, [(warehouse, targets)], request, progress)
    models = list(coverage.with_reports(models, swept.tables))
    notes = list(coverage.described(models))
    if macro := accepted.refresh_macro(run, file):
        notes.append(f"Wrote the accepted findings of {file} to {macro}. Commit both.")
    tables = [model.report for model in models if model.status is not Status.OFF]
    return DbtSweep(tables, swept.undelivered, notes=notes, models=models)


def _path(place: Place) -> Path | None:
    return None if place is None else Path(place)

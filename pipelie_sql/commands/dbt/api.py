"""`dbt`."""

from datetime import date, tzinfo
from pathlib import Path
from typing import Annotated

from pipelie_sql.commands.settings import command
from pipelie_sql.commands.sweep.api import prepare
from pipelie_sql.commands.sweep.runner import run_sweep
from pipelie_sql.commands.sweep.warehouse import Warehouse
from pipelie_sql.core.option_values import several
from pipelie_sql.core.options import Names, Option, Place, Url, Use, chosen, flag
from pipelie_sql.engine.executor import Progress
from pipelie_sql.report.alerts import failure
from pipelie_sql.state import baseline as baselines
from pipelie_sql.state.history import open_history
from pipelie_sql_dialects.errors import PipelieError

from . import accepted, coverage
from .artifacts import load_run
from .coverage import HookStatus
from .log import refuse_stale
from .profiles import target_and_url
from .result import DbtSweep
from .summaries import read_summaries
from .targets import TargetPlanner, with_dbt_target


@command
def dbt(
    project_dir: Annotated[Place, Option("DIR", "The dbt project. Default: this folder.")] = None,
    url: Annotated[
        Url, Option("URL", "The warehouse. Default: from profiles.yml.", use=Use.URL)
    ] = None,
    *,
    select: Annotated[
        Names, Option("MODEL", "Only this model of the run. Repeatable.", kind=list[str])
    ] = None,
    target: Annotated[
        str | None, Option("NAME", "The profile's target. Default: the run's.")
    ] = None,
    profiles_dir: Annotated[
        Place, Option("DIR", "Where profiles.yml is. Default: the run's.")
    ] = None,
    target_path: Annotated[
        Place, Option("DIR", "Where dbt's artifacts are. Default: target.")
    ] = None,
    log_path: Annotated[Place, Option("DIR", "Where dbt.log is. Default: the run's.")] = None,
    as_of: str | date | None = None,
    timezone: str | tzinfo | None = None,
    holidays: str | None = None,
    notify: Names = None,
    state: Place = None,
    pipeline_version: str | None = None,
    ignore: Names = None,
    accept: Annotated[
        bool, flag("Accept today's findings, and compare later sweeps with today.")
    ] = False,
    baseline: Place = None,
    full: bool = False,
    jobs: int | None = None,
    budget_bytes: int | str | None = None,
    budget_seconds: float | None = None,
    sample: int | None = None,
    no_exact_duplicates: bool = False,
    no_values: bool = False,
    private: Names = None,
    public: Names = None,
    max_bytes: int | str | None = None,
    timeout: float | None = None,
    strict: bool = False,
    progress: Progress | None = None,
) -> DbtSweep:
    """Audit what the last dbt run built. Each option of the command is a keyword of the same name.

    A model that cannot be audited is in the result. Wrong usage, no connection, or a build that
    died before it wrote its results raises `PipelieError`.
    """
    given = chosen(locals() | {"target": None})  # dbt's own, and no column
    request, settings = prepare(given, "dbt")
    try:
        run = load_run(_path(project_dir), _path(target_path))
        refuse_stale(run, _path(log_path))
    except PipelieError as error:  # no model is known, so there is nothing to record
        unheard = [to.name for to in request.destinations if not to.send(failure(str(error)))]
        lost = [f"The alert to {name} was not delivered." for name in unheard]
        raise PipelieError("\n".join([str(error), *lost])) from None
    selected = run.selected(several(select or ()))
    summaries = read_summaries(run, _path(log_path))
    models = [coverage.model_of(run, id_, summaries.get(id_)) for id_ in selected]
    file = _path(baseline) or run.folder / baselines.DEFAULT
    if baseline or request.options.accept or file.exists():  # one that is named must exist
        request, _ = prepare(given | {"baseline": file}, "dbt")
    if url is None:
        target, url = target_and_url(run, _path(profiles_dir), target)
    with Warehouse(url) as warehouse, open_history(request.options.state) as history:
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
    tables = [model.report for model in models if model.status is not HookStatus.OFF]
    return DbtSweep(tables, swept.undelivered, notes=notes, models=models)


def _path(place: Place) -> Path | None:
    return None if place is None else Path(place)

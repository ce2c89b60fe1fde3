"""`join`."""

from datetime import date
from typing import Annotated

from pipelie_sql.commands.settings import command, options_for
from pipelie_sql.core.findings import NotChecked, Report
from pipelie_sql.core.options import (
    Argument,
    Names,
    Option,
    Options,
    Place,
    TableArgument,
    Url,
    chosen,
    flag,
)
from pipelie_sql.engine.executor import Progress
from pipelie_sql.engine.filtering import accepted_for, apply_baseline
from pipelie_sql.engine.tables import open_together
from pipelie_sql.state import profiles
from pipelie_sql_dialects.errors import PipelieError

from .checks import MIN_MATCH, JoinCheck
from .run import On, examine_join, join_keys, join_name


@command
def join(
    left: Annotated[TableArgument, Argument("LEFT", "The table whose rows should all survive.")],
    right: Annotated[TableArgument, Argument("RIGHT", "The table that they look up.")],
    on: Annotated[On, Option("A=B[,C=D]", "The keys; one name where they agree.")],
    url: Url = None,
    *,
    min_match: Annotated[
        float | None, Option("SHARE", "Of left rows that must match. Default: 0.95.", kind=float)
    ] = None,
    many: Annotated[bool, flag("A left row may have many partners.")] = False,
    where: Annotated[str | None, Option("PREDICATE", "These left rows only.")] = None,
    right_where: Annotated[str | None, Option("PREDICATE", "These right rows only.")] = None,
    snapshot: Annotated[bool, flag("Record today's match rate.")] = False,
    profile: Place = None,
    as_of: str | date | None = None,
    ignore: Names = None,
    accept: bool = False,
    baseline: Place = None,
    no_values: bool = False,
    private: Names = None,
    public: Names = None,
    max_bytes: int | str | None = None,
    timeout: float | None = None,
    dry_run: bool = False,
    strict: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Say what a join would drop or multiply, without building it.

    `on` is "a=b,c=d", a list or {left: right}. `where` narrows the left table, and `right_where`
    the right one. The figures are in `report.details["join"]`.
    """
    given = chosen(locals())
    Options.parse(**given)
    least = MIN_MATCH if min_match is None else min_match
    if not 0 <= least <= 1:
        raise PipelieError(f"--min-match {least:g}: write a share from 0 to 1, such as 0.95.")
    with open_together(left, right, url, where, right_where) as (connection, first, second):
        options = options_for([first, second], given)
        keys = join_keys(first, second, on)
        name, home = join_name(first, second, keys), first.warehouse or second.warehouse
        before = None if options.snapshot else profiles.load_match_rate(options.profile, name, home)
        accepted = accepted_for(name, options, first.warehouse, second.warehouse)
        join = JoinCheck(first, second, keys, least, many, before)
        report, figures = examine_join(connection, join, options, progress)
    apply_baseline(report, options, accepted)
    if options.dry_run:
        return report
    rate = figures.get("match_rate")
    if options.snapshot and rate is not None:
        taken = options.as_of.isoformat(timespec="seconds")
        profiles.save_match_rate(options.profile, name, home, rate, taken)
        report.notes.append(f"Wrote the match rate to {options.profile or profiles.DEFAULT}.")
    elif options.snapshot:
        report.notes.append("No snapshot was written, because there is no match rate.")
    elif options.profile and before is None:
        reason = f"{options.profile} holds no snapshot of this join; write one with --snapshot"
        report.not_checked.append(NotChecked(None, "join", reason))
    return report

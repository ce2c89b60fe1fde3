"""`join`."""

from typing import Any

from pipelie_sql.commands.audit import TableArgument
from pipelie_sql.core.findings import NotChecked, Report
from pipelie_sql.core.options import Options
from pipelie_sql.core.table_settings import with_privacy
from pipelie_sql.engine.audit import Progress
from pipelie_sql.engine.filtering import accepted_for, apply_baseline
from pipelie_sql.engine.tables import open_together
from pipelie_sql.state import profiles
from pipelie_sql_dialects.errors import PipelieError

from .checks import MIN_MATCH, JoinCheck
from .run import On, examine_join, join_keys, join_name


def join(
    left: TableArgument,
    right: TableArgument,
    on: On,
    url: Any = None,
    *,
    min_match: float | None = None,
    many: bool = False,
    right_where: str | None = None,
    progress: Progress | None = None,
    **keywords: Any,
) -> Report:
    """Say what a join would drop or multiply, without building it.

    `on` is "a=b,c=d", a list or {left: right}. `where` narrows the left table, and `right_where`
    the right one. The figures are in `report.details["join"]`.
    """
    options = Options.parse(**keywords)
    least = MIN_MATCH if min_match is None else min_match
    if not 0 <= least <= 1:
        raise PipelieError(f"--min-match {least:g}: write a share from 0 to 1, such as 0.95.")
    with open_together(left, right, url, options.where, right_where) as (connection, first, second):
        options = with_privacy(options, first.name, str(left))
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

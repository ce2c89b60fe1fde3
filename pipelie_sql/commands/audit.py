"""`audit`, and its variants `guard`, `accept` and `snapshot`."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from datetime import date, tzinfo
from functools import partial, wraps

from pipelie_sql.commands.settings import P, command, settings_for
from pipelie_sql.core.findings import NotChecked, PipelineLied, Report
from pipelie_sql.core.options import Names, Options, Place, TableArgument, Url, chosen
from pipelie_sql.engine.audit import examine
from pipelie_sql.engine.executor import Progress
from pipelie_sql.engine.filtering import accepted_for, apply_baseline
from pipelie_sql.engine.predicates import filtered
from pipelie_sql.engine.tables import open_table
from pipelie_sql.state import profiles
from pipelie_sql.state.files import write_atomically
from pipelie_sql_dialects.errors import PipelieError

from .contract import audit_checks_with, contract_in


@command
def audit(
    table: TableArgument,
    url: Url = None,
    *,
    key: Names = None,
    target: str | None = None,
    time_column: str | None = None,
    count_column: str | None = None,
    as_of: str | date | None = None,
    timezone: str | tzinfo | None = None,
    holidays: str | None = None,
    grain: str | None = None,
    where: str | None = None,
    ignore: Names = None,
    accept: bool = False,
    baseline: Place = None,
    snapshot: bool = False,
    profile: Place = None,
    sample: int | None = None,
    no_exact_duplicates: bool = False,
    no_values: bool = False,
    private: Names = None,
    public: Names = None,
    max_bytes: int | str | None = None,
    timeout: float | None = None,
    dry_run: bool = False,
    html: Place = None,
    strict: bool = False,
    synonyms: Iterable[Iterable[str]] | None = None,
    progress: Progress | None = None,
) -> Report:
    """Audit a table, a view or files. Each option of the command is a keyword of the same name.

    `url` is a URL, a SQLAlchemy engine or an open DuckDB connection. Bad input and a lost
    connection raise `PipelieError`.
    """
    given = chosen(locals())
    Options.parse(**given)  # a wrong value should not wait for a file to load
    with open_table(table, url) as (connection, described):
        settings, options = settings_for(described, given)
        described = filtered(described, options.where)
        name, home = str(described.name), described.warehouse
        accepted = accepted_for(name, options, home)
        before = None if options.snapshot else profiles.load_profile(options.profile, name, home)
        checks = audit_checks_with(contract_in(options.contract, described.name))
        examination = examine(connection, described, options, before, checks, progress)
    report = examination.report
    if options.dry_run:
        return report
    apply_baseline(report, options, accepted)
    if settings.joins:
        report.notes.append("Its joins in pipelie.toml are left to `pipelie-sql sweep`.")
    if options.profile and not options.snapshot and before is None:
        reason = f"{options.profile} holds no profile of this table; write one with --snapshot"
        report.not_checked.append(NotChecked(None, "drift", reason))
    if options.snapshot and examination.profile:
        profiles.save_profile(options.profile, name, home, examination.profile)
        report.notes.append(f"Wrote the profile to {options.profile or profiles.DEFAULT}.")
    elif options.snapshot:
        report.notes.append("No profile was written, because the audit was cut short.")
    if options.html:
        from pipelie_sql.report.html import render_page  # Jinja takes time to import

        page = render_page(report.to_dict(), asdict(examination.exhibits), examination.profile)
        write_atomically(options.html, page)
        report.notes.append(f"Wrote the page to {options.html}.")
    return report


def _guarding(function: Callable[P, Report]) -> Callable[P, Report]:
    @wraps(function, assigned=())
    def guard(*arguments: P.args, **keywords: P.kwargs) -> Report:
        """Like `audit`, but raises `PipelineLied` unless the table passes."""
        if keywords.get("dry_run"):
            raise PipelieError("A dry run checks nothing, so it cannot guard. Call audit for one.")
        if not (report := function(*arguments, **keywords)).ok:
            raise PipelineLied(report)
        return report

    return guard


guard = _guarding(audit)
accept = partial(audit, accept=True)  # later audits then show only new findings
snapshot = partial(audit, snapshot=True)  # later audits then check the table for drift

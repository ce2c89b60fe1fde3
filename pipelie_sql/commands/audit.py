"""`audit`, and its variants `guard`, `accept` and `snapshot`."""

import os
from dataclasses import asdict
from typing import Any

from pipelie_sql.core.findings import NotChecked, PipelineLied, Report
from pipelie_sql.core.options import Options
from pipelie_sql.engine.audit import Progress, examine
from pipelie_sql.engine.filtering import accepted_for, apply_baseline
from pipelie_sql.engine.tables import open_table
from pipelie_sql.state import profiles
from pipelie_sql.state.files import write_atomically
from pipelie_sql_dialects.errors import PipelieError

from .contract import audit_checks_with, contract_in
from .settings import filtered, settings_for

TableArgument = str | os.PathLike[str]


def audit(
    table: TableArgument, url: Any = None, *, progress: Progress | None = None, **keywords: Any
) -> Report:
    """Audit a table, a view or files. Each option of the command is a keyword of the same name.

    `url` is a URL, a SQLAlchemy engine or an open DuckDB connection. Bad input and a lost
    connection raise `PipelieError`.
    """
    Options.parse(**keywords)  # a mistyped option should not wait for a file to load
    with open_table(table, url) as (connection, described):
        settings, options = settings_for(table, described.name, None, keywords)
        described = filtered(described, options)
        name, home = str(described.name), described.warehouse
        accepted = accepted_for(name, options, home)
        before = None if options.snapshot else profiles.load_profile(options.profile, name, home)
        checks = audit_checks_with(contract_in(settings, described.name))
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


def guard(table: TableArgument, url: Any = None, **keywords: Any) -> Report:
    """Like `audit`, but raises `PipelineLied` unless the table passes."""
    if keywords.get("dry_run"):
        raise PipelieError("A dry run checks nothing, so it cannot guard. Call audit for one.")
    report = audit(table, url, **keywords)
    if report.exit_status(bool(keywords.get("strict"))):
        raise PipelineLied(report)
    return report


def accept(table: TableArgument, url: Any = None, **keywords: Any) -> Report:
    """Record today's findings in the baseline, so that later audits show only new ones."""
    return audit(table, url, accept=True, **keywords)


def snapshot(table: TableArgument, url: Any = None, **keywords: Any) -> Report:
    """Record today's profile, so that later audits check the table for drift."""
    return audit(table, url, snapshot=True, **keywords)

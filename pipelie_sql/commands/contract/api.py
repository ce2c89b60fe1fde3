"""`contract draft` and `contract check`."""

import os
from typing import Any

from pipelie_sql.commands.audit import TableArgument
from pipelie_sql.commands.settings import filtered, settings_for
from pipelie_sql.core.findings import Report
from pipelie_sql.engine.audit import Progress
from pipelie_sql.engine.filtering import accepted_for, apply_baseline
from pipelie_sql.engine.tables import open_table
from pipelie_sql_dialects.errors import PipelieError

from .enforce import enforce
from .reader import load_contract


def contract_draft(
    table: TableArgument, url: Any = None, *, progress: Progress | None = None, **keywords: Any
) -> str:
    """The YAML of a contract that the table keeps today, and should keep tomorrow."""
    from .draft import draft
    from .writer import as_yaml

    with open_table(table, url) as (connection, described):
        _, options = settings_for(table, described.name, None, keywords)
        return as_yaml(draft(connection, filtered(described, options), options, progress))


def contract_check(
    table: TableArgument,
    contract: str | os.PathLike[str] | None = None,
    url: Any = None,
    *,
    progress: Progress | None = None,
    **keywords: Any,
) -> Report:
    """Hold a table to the contract in a file: by default, the one that pipelie.toml names."""
    with open_table(table, url) as (connection, described):
        settings, options = settings_for(table, described.name, contract, keywords)
        if settings.contract is None:
            raise PipelieError(
                f"{described.name} has no contract. Give --contract FILE; "
                "`contract draft` prints one."
            )
        terms = load_contract(settings.contract, described.name)
        accepted = accepted_for(str(described.name), options, described.warehouse)
        report = enforce(connection, filtered(described, options), terms, options, progress)
    if not options.dry_run:
        apply_baseline(report, options, accepted)
    return report

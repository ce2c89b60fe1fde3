"""`contract draft` and `contract check`."""

import os
from typing import Any

from pipelie_sql_dialects.errors import PipelieError

from ..contracts.enforce import enforce
from ..contracts.reader import load_contract
from ..examine import Progress
from ..findings import Report
from ..sources import open_table
from ..verdict import accepted_for, apply_baseline
from .audit import TableArgument
from .settings import filtered, settings_for


def contract_draft(
    table: TableArgument, url: Any = None, *, progress: Progress | None = None, **keywords: Any
) -> str:
    """The YAML of a contract that the table keeps today, and should keep tomorrow."""
    from ..contracts.draft import draft
    from ..contracts.writer import as_yaml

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

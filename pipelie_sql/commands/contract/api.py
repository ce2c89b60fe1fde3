"""`contract draft` and `contract check`."""

from datetime import date

from pipelie_sql.commands.settings import command, settings_for
from pipelie_sql.core.findings import Report
from pipelie_sql.core.options import Names, Place, TableArgument, Url, chosen
from pipelie_sql.engine.executor import Progress
from pipelie_sql.engine.filtering import accepted_for, apply_baseline
from pipelie_sql.engine.predicates import filtered
from pipelie_sql.engine.tables import open_table
from pipelie_sql_dialects.errors import PipelieError

from .enforce import enforce
from .reader import load_contract


@command
def contract_draft(
    table: TableArgument,
    url: Url = None,
    *,
    key: Names = None,
    as_of: str | date | None = None,
    where: str | None = None,
    sample: int | None = None,
    no_values: bool = False,
    private: Names = None,
    public: Names = None,
    max_bytes: int | str | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> str:
    """The YAML of a contract that the table keeps today, and should keep tomorrow."""
    given = chosen(locals())
    from .draft import draft
    from .writer import as_yaml

    with open_table(table, url) as (connection, described):
        _, options = settings_for(described, given)
        return as_yaml(draft(connection, filtered(described, options.where), options, progress))


@command
def contract_check(
    table: TableArgument,
    contract: Place = None,
    url: Url = None,
    *,
    as_of: str | date | None = None,
    where: str | None = None,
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
    """Hold a table to the contract in a file: by default, the one that pipelie.toml names."""
    given = chosen(locals())
    with open_table(table, url) as (connection, described):
        _, options = settings_for(described, given)
        if options.contract is None:
            raise PipelieError(
                f"{described.name} has no contract. Give --contract FILE; "
                "`contract draft` prints one."
            )
        terms = load_contract(options.contract, described.name)
        accepted = accepted_for(str(described.name), options, described.warehouse)
        report = enforce(connection, filtered(described, options.where), terms, options, progress)
    apply_baseline(report, options, accepted)
    return report

"""Options that several commands share. A default of None leaves the choice to the Python API."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click


class Argument(click.Argument):
    def __init__(self, name: str, metavar: str, description: str, **settings: Any) -> None:
        super().__init__([name], metavar=metavar, **settings)
        self.description = f"{metavar.strip('[].')}: {description}"


def option(name: str, metavar: str, description: str, **settings: Any) -> click.Option:
    return click.Option([name], metavar=metavar, help=description, **settings)


def flag(names: str, description: str) -> click.Option:
    """`names` is the flag, and then its keyword if that differs."""
    return click.Option(names.split(), is_flag=True, help=description)


def command(*parameters: click.Parameter) -> Callable[[Callable[..., None]], click.Command]:
    arguments = (each.description for each in parameters if isinstance(each, Argument))
    return click.command(params=list(parameters), epilog="\n\n".join(arguments))


TABLE = Argument(
    "table", "TABLE", "warehouse.schema.table, or a path or glob of Parquet, CSV or JSON."
)
URL = option("--url", "URL", "The warehouse. Default: PIPELIE_URL.")
KEY = option("--key", "A,B", "Columns unique together. Default: the primary key.")
TARGET = option("--target", "COL", "The outcome that a model will predict.")
TIME_COLUMN = option(
    "--time-column", "COL", "When a row arrived. Default: guessed; none turns it off."
)
COUNT_COLUMN = option("--count-column", "COL", "How many records each row of a rollup stands for.")
AS_OF = option("--as-of", "TIME", "What counts as now.")
TIMEZONE = option("--timezone", "ZONE", "Where days begin. Default: UTC.")
HOLIDAYS = option("--holidays", "COUNTRY", "Whose public holidays explain a quiet day.")
GRAIN = option("--grain", "day|hour", "The step of time checks.")
WHERE = option("--where", "PREDICATE", "Read these rows only.")
IGNORE = option(
    "--ignore",
    "GLOB",
    "Leave out matching fingerprints, or a prefix of codes. Repeatable.",
    multiple=True,
)
ACCEPT = flag("--accept", "Record today's findings as accepted.")
BASELINE = option("--baseline", "FILE", "Default: pipelie-sql-baseline.json.", type=Path)
PROFILE = option("--profile", "FILE", "Default: pipelie-sql-profile.json.", type=Path)
CONTRACT = option(
    "--contract", "FILE", "The contract. Default: the table's in pipelie.toml.", type=Path
)
SAMPLE = option("--sample", "N", "Rows behind estimates. Default: 200000; 0 reads all.", type=int)
NO_EXACT_DUPLICATES = flag("--no-exact-duplicates", "Skip the whole-row duplicate count.")
DRY_RUN = flag("--dry-run", "Print the SQL and its cost; read no data.")
STATE = option("--state", "URL", "Where history lives. Default: SQLite in .pipelie/.")
JSON = flag("--json as_json", "Print one JSON object.")

TIME = (TIME_COLUMN, COUNT_COLUMN, AS_OF, TIMEZONE, HOLIDAYS, GRAIN)
KNOWN_FINDINGS = (IGNORE, ACCEPT, BASELINE)
LIMITS = (
    flag("--no-values", "Let not even category labels leave the warehouse."),
    option("--private", "A,B", "Columns whose values must stay in the warehouse."),
    option("--public", "A,B", "Columns that only look personal, whose labels may leave."),
    option("--max-bytes", "SIZE", "Cap on bytes billed per table; 0 lifts it."),
    option("--timeout", "SECONDS", "Cap on time per table; 0 lifts it.", type=float),
)
AUDIT_LIMITS = (SAMPLE, NO_EXACT_DUPLICATES, *LIMITS)
REPORTING = (JSON, flag("--strict", "Exit 1 on warnings too."))

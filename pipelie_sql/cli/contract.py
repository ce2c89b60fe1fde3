from typing import Any

import typer

import pipelie_sql

from .output import progress, reporting
from .parameters import takes

contract = typer.Typer(name="contract", add_completion=False, rich_markup_mode=None)


@contract.command()
@takes(pipelie_sql.contract_draft)
def draft(**keywords: Any) -> None:
    """Print a contract of what holds today and should hold tomorrow."""
    with progress(f"{keywords['table']}: opening") as step:
        text = pipelie_sql.contract_draft(progress=step, **keywords)
    print(text, end="")


check = reporting(pipelie_sql.contract_check)
contract.command("check", help="Hold a table to its contract.")(check)

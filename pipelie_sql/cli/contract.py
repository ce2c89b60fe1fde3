from typing import Any

import typer

import pipelie_sql

from .output import progress, report_of
from .parameters import Json, takes

contract = typer.Typer(name="contract", add_completion=False, rich_markup_mode=None)


@contract.command()
@takes(pipelie_sql.contract_draft)
def draft(**keywords: Any) -> None:
    """Print a contract of what holds today and should hold tomorrow."""
    with progress(f"{keywords['table']}: opening") as step:
        text = pipelie_sql.contract_draft(progress=step, **keywords)
    print(text, end="")


@contract.command()
@takes(pipelie_sql.contract_check)
def check(as_json: Json = False, **keywords: Any) -> None:
    """Hold a table to its contract."""
    report_of(pipelie_sql.contract_check, as_json, keywords)

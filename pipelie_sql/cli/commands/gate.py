import sys
from collections.abc import Iterator
from typing import Any

import pipelie_sql
from pipelie_sql.core.findings import Report
from pipelie_sql.report.commands import release_command
from pipelie_sql.report.terminal import Terminal

from .. import options as o
from ..output import finish, progress, terminal


@o.command(
    o.TABLE,
    o.option("--batch", "PREDICATE", "The rows that are the batch."),
    o.option("--against", "TABLE", "The table that this staging table is meant for."),
    o.CONTRACT,
    o.URL,
    o.KEY,
    o.TARGET,
    o.TIME_COLUMN,
    o.AS_OF,
    o.TIMEZONE,
    o.option("--where", "PREDICATE", "Compare the batch with these earlier rows only."),
    *o.KNOWN_FINDINGS,
    *o.AUDIT_LIMITS,
    o.STATE,
    *o.REPORTING,
)
def gate(table: str, as_json: bool, strict: bool, **keywords: Any) -> None:
    """Judge one batch before it is published. Publish only on exit status 0."""
    with progress(f"{table}: opening") as step:
        report = pipelie_sql.gate(table, progress=step, strict=strict, **keywords)
    if as_json:
        finish(report, as_json, strict)
    screen = terminal()
    print(screen.render(report), *_verdict(screen, report, keywords["state"]), sep="\n")
    sys.exit(report.exit_status(strict))


def _verdict(screen: Terminal, report: Report, state: str | None) -> Iterator[str]:
    gate = report.details["gate"]
    if gate["verdict"] == "held":
        yield ""
        yield from difference_lines(screen, gate["differences"])
        owner = f" for {gate['owner']}" if gate["owner"] else ""
        yield from screen.wrap(f"Held as batch {gate['id']}{owner}. Repair it and try again, or:")
        yield f"  {release_command(gate['id'], state)}"
    elif gate["verdict"] == "unchecked":
        yield "Do not publish: the batch could not be judged in full."


def difference_lines(
    screen: Terminal, differences: dict[str, Any], indent: str = ""
) -> Iterator[str]:
    if differences["changes"]:
        yield from screen.wrap(f"Since {differences['since']}:", indent)
    for change in differences["changes"]:
        text = ": ".join(filter(None, (change["column"], change["message"])))
        yield from screen.wrap(text, indent + "  ", "- ")

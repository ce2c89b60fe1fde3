import sys
from collections.abc import Iterator
from typing import Any

import pipelie_sql
from pipelie_sql.core.findings import Report
from pipelie_sql.report.commands import release_command
from pipelie_sql.report.terminal import Terminal

from .output import print_json, progress, terminal
from .parameters import Json, takes


@takes(pipelie_sql.gate)
def gate(as_json: Json = False, **keywords: Any) -> None:
    with progress(f"{keywords['table']}: opening") as step:
        report = pipelie_sql.gate(progress=step, **keywords)
    if as_json:
        print_json(report.to_dict())
    else:
        screen = terminal()
        print(screen.render(report), *_verdict(screen, report, keywords["state"]), sep="\n")
    sys.exit(report.exit_status())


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

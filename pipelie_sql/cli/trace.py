import sys
from collections.abc import Iterator
from typing import Any

import pipelie_sql
from pipelie_sql.commands.trace.api import Trace
from pipelie_sql.report.terminal import Terminal, printable

from .output import print_json, terminal
from .parameters import Json, takes


@takes(pipelie_sql.trace)
def trace(as_json: Json = False, strict: bool = False, **keywords: Any) -> None:
    result = pipelie_sql.trace(**keywords)
    if as_json:
        print_json(result.to_dict())
    else:
        print(*_lines(result, terminal()), sep="\n")
    sys.exit(result.exit_status(strict))


def _lines(result: Trace, out: Terminal) -> Iterator[str]:
    for path in result.paths:
        yield from out.finding(path[0].finding)
        for step in path[1:]:
            yield from out.wrap(f"{step.table} {step.finding.fingerprint}", "  ", "from:  ")
        origin = path[-1]
        version = origin.pipeline_version and f", pipeline version {origin.pipeline_version}"
        yield from out.wrap(
            f"{origin.table}, in the run of {origin.first_seen:%Y-%m-%d %H:%M} UTC{version or ''}."
            + (f" Owner: {origin.owner}." if origin.owner else ""),
            "  ",
            "first: ",
        )
        yield ""
    if not result.paths:
        yield f"{printable(result.table)} has no open finding."
    for table, sources in result.sources.items():
        if sources:
            yield from out.wrap(f"{table} is made from {', '.join(sources)}.")
    if not result.sources[result.table]:
        yield from out.wrap("It has no known source. Name some with `sources` in pipelie.toml.")
    if result.unswept:
        yield from out.wrap(
            f"Not swept, so the fault may begin there: {', '.join(result.unswept)}."
        )

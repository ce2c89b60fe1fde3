import sys
from collections.abc import Iterator
from typing import Annotated, Any

import pipelie_sql
from pipelie_sql.core.options import flag
from pipelie_sql.core.phrasing import counted
from pipelie_sql.report.terminal import Terminal
from pipelie_sql.state.history.batches import Batch

from .gate import difference_lines
from .output import print_json, terminal
from .parameters import Json, takes


@takes(pipelie_sql.held)
def held(
    as_json: Json = False,
    strict: Annotated[bool, flag("Exit 1 if a batch is held.")] = False,
    **keywords: Any,
) -> None:
    batches = pipelie_sql.held(**keywords)
    is_clear = all(batch.state != "held" for batch in batches)
    if as_json:
        print_json({"ok": is_clear, "batches": [batch.to_dict() for batch in batches]})
    else:
        entries = ("\n".join(_lines(terminal(), batch)) for batch in batches)
        print("\n\n".join(entries) or "No batch is held.")
    sys.exit(int(strict and not is_clear))


def _lines(screen: Terminal, batch: Batch) -> Iterator[str]:
    state = batch.state.replace("_", " ")
    yield from screen.wrap(f"Batch {batch.id} of {batch.table_name}: {state}")
    release = f"by {batch.released_by} on {batch.released_at:%Y-%m-%d}" if batch.released_at else ""
    for label, text in (
        ("batch", f"{batch.label} ({counted(batch.rows, 'row')})"),
        ("held", f"{batch.at:%Y-%m-%d %H:%M} UTC"),
        ("owner", batch.owner),
        ("released", release and f"{release}: {batch.reason}"),
    ):
        if text:
            yield from screen.wrap(text, "  ", f"{label + ':':10}")
    for finding in batch.report["findings"]:
        if finding["fingerprint"] in batch.held_by:
            yield from screen.wrap(f"{finding['fingerprint']}: {finding['message']}", "  ", "- ")
    yield from difference_lines(screen, batch.differences, "  ")

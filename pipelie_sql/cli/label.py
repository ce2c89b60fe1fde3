from collections.abc import Iterator
from typing import Annotated, Any

import pipelie_sql
from pipelie_sql.commands.learn.api import runs_to_label
from pipelie_sql.core.findings import plain
from pipelie_sql.core.options import Option
from pipelie_sql.core.phrasing import counted
from pipelie_sql.state.history.alarms import Alarm
from pipelie_sql.state.history.queries import Run
from pipelie_sql_dialects.errors import PipelieError

from .output import print_json, terminal
from .parameters import Json, takes

MOST_LISTED = 10**6


@takes(pipelie_sql.label)
def label(
    limit: Annotated[int, Option("N", "How many to list. Default: 50.", kind=int)] = 50,
    as_json: Json = False,
    **keywords: Any,
) -> None:
    numbers, mark = keywords.pop("numbers") or [], keywords["mark"]
    if not 1 <= limit <= MOST_LISTED:
        raise PipelieError(f"--limit {limit}: write a number from 1 to {MOST_LISTED:,}.")
    if keywords["run"] and not numbers and mark is None:
        runs = runs_to_label(keywords["table"], limit, keywords["state"])
        listing, lines = {"runs": [plain(r._asdict()) for r in runs]}, _run_lines(runs)
    else:
        found = pipelie_sql.label(numbers, **keywords)
        shown = found if numbers else found[:limit]
        listing = {"alarms": [alarm.to_dict() for alarm in shown]}
        lines = _alarm_lines(shown, len(found), is_marked=mark is not None)
    if as_json:
        print_json(listing)
    else:
        print(*lines, sep="\n")


def _alarm_lines(alarms: list[Alarm], total: int, is_marked: bool) -> Iterator[str]:
    screen = terminal()
    for alarm in alarms:
        facts = [f"first seen {alarm.first_at:%Y-%m-%d}", alarm.mark or "not marked"]
        facts += ["demoted"] * alarm.is_demoted
        number = f"{alarm.id or '':>5}  "
        yield from screen.wrap(f"{alarm.table_name}: {', '.join(facts)}", label=number)
        message = alarm.finding["message"] if alarm.finding else "The run raised no volume alarm."
        yield from screen.wrap(message, " " * len(number))
    if not alarms:
        yield "No sweep has raised a volume alarm. `pipelie-sql label --run` lists runs."
    elif is_marked:
        yield f"\nSaved {counted(total, 'mark')}. `pipelie-sql train` learns from them."
    else:
        if total > len(alarms):
            yield f"\n{total - len(alarms):,} more are older: give --table, or raise --limit."
        yield _how_to_mark(f"{alarms[0].id}" if alarms[0].id else "--run NUMBER")


def _run_lines(runs: list[Run]) -> Iterator[str]:
    for run in runs:
        rows = "not read" if run.rows is None else counted(run.rows, "row")
        facts = (
            f"{run.at:%Y-%m-%d %H:%M} UTC, {rows}, {counted(run.critical + run.warnings, 'alarm')}"
        )
        yield from terminal().wrap(f"{run.table}: {facts}", label=f"{run.id:>5}  ")
    yield _how_to_mark(f"--run {runs[0].id}") if runs else "No such table has been swept."


def _how_to_mark(name: str) -> str:
    return f"\nMark by number: pipelie-sql label {name} --as real (or --as expected)"

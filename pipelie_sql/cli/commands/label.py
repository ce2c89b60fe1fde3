from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from pipelie_sql.core.findings import plain
from pipelie_sql.core.phrasing import counted

from .. import options as o
from ..output import print_json, terminal

if TYPE_CHECKING:
    from pipelie_sql.state.history.alarms import Alarm
    from pipelie_sql.state.history.queries import Run


@o.command(
    o.Argument(
        "numbers", "[NUMBER]...", "Alarms or runs, as listed without any.", nargs=-1, type=int
    ),
    click.Option(
        ["--as", "mark"],
        metavar="real|expected|none",
        help="A real loss, a false alarm, or unmark.",
    ),
    o.flag("--run", "List or mark runs, not alarms."),
    o.option("--table", "PATTERN", "List these tables only."),
    o.option("--limit", "N", "How many to list.", type=click.IntRange(1, 10**6), default=50),
    o.STATE,
    o.JSON,
)
def label(
    numbers: tuple[int, ...],
    mark: str | None,
    run: bool,
    table: str | None,
    limit: int,
    state: str | None,
    as_json: bool,
) -> None:
    """List past volume alarms, or mark them as real or expected."""
    from pipelie_sql.commands.learn import api as learn

    if run and not numbers and mark is None:
        runs = learn.runs_to_label(table, limit, state)
        listing, lines = {"runs": [plain(r._asdict()) for r in runs]}, _run_lines(runs)
    else:
        found = learn.label(numbers, mark, run=run, table=table, state=state)
        shown = found if numbers else found[:limit]
        listing = {"alarms": [alarm.to_dict() for alarm in shown]}
        lines = _alarm_lines(shown, len(found), is_marked=mark is not None)
    if as_json:
        print_json(listing)
    else:
        print(*lines, sep="\n")


def _alarm_lines(alarms: "list[Alarm]", total: int, is_marked: bool) -> Iterator[str]:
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


def _run_lines(runs: "list[Run]") -> Iterator[str]:
    for run in runs:
        rows = "not read" if run.rows is None else counted(run.rows, "row")
        facts = (
            f"{run.at:%Y-%m-%d %H:%M} UTC, {rows}, {counted(run.critical + run.warnings, 'alarm')}"
        )
        yield from terminal().wrap(f"{run.table}: {facts}", label=f"{run.id:>5}  ")
    yield _how_to_mark(f"--run {runs[0].id}") if runs else "No such table has been swept."


def _how_to_mark(name: str) -> str:
    return f"\nMark by number: pipelie-sql label {name} --as real (or --as expected)"

"""`diff`."""

import re
from datetime import date
from math import inf
from typing import Annotated, Any

from pipelie_sql.commands.settings import command, options_for
from pipelie_sql.core.findings import Report
from pipelie_sql.core.option_values import names
from pipelie_sql.core.options import (
    Argument,
    Names,
    Option,
    Options,
    Place,
    TableArgument,
    Url,
    Use,
    chosen,
)
from pipelie_sql.engine.executor import Progress
from pipelie_sql.engine.filtering import accepted_for, apply_baseline
from pipelie_sql.engine.tables import open_pair
from pipelie_sql_dialects.errors import PipelieError

from .run import examine_diff, lay_out


@command
def diff(
    left: Annotated[TableArgument, Argument("LEFT", "The source.")],
    right: Annotated[TableArgument, Argument("RIGHT", "The copy.")],
    url: Url = None,
    *,
    right_url: Annotated[
        Url, Option("URL", "The copy's warehouse, if it is another.", use=Use.URL)
    ] = None,
    key: Annotated[
        Names, Option("A,B", "Pairs the rows. Default: the primary key; none for whole rows.")
    ] = None,
    tolerance: Annotated[
        float | None, Option("X", "Numbers this close are equal.", kind=float)
    ] = None,
    exclude: Annotated[Names, Option("A,B", "Columns to leave out.")] = None,
    where: str | None = None,
    as_of: str | date | None = None,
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
    """Count the rows that are missing, extra and changed in `right`, a copy of `left`.

    `right_url` is the right table's warehouse, if it is another. `where` narrows both tables.
    The figures are in `report.details["diff"]`.
    """
    given = chosen(locals())
    Options.parse(**given)
    margin = float(tolerance or 0)
    if not 0 <= margin < inf:
        raise PipelieError(f"--tolerance {margin:g}: write a number of 0 or more, such as 0.01.")
    if right_url is url and not isinstance(url, str):  # one open connection cannot serve two sides
        right_url = None
    with open_pair(left, right, url, right_url, where, where) as sources:
        options = options_for([source.table for source in sources], given)
        layout = lay_out(*sources, options.key, names(exclude or ()), margin)
        entry = f"{layout.left.name} diff {layout.right.name}"
        if layout.key:
            entry += f" by {','.join(sorted(match.name for match in layout.key))}"
        place = f" in {_place(right_url)}" if right_url else f" as {left} and {right}"
        homes = (source.table.warehouse for source in sources)
        accepted = accepted_for(entry, options, *homes, formerly=entry + place)
        report = examine_diff(sources, layout, options, progress)
    apply_baseline(report, options, accepted)
    return report


def _place(url: Any) -> str:
    """The right warehouse, as a baseline of format 1 names it."""
    text = url if isinstance(url, str) else str(getattr(url, "url", "an open connection"))
    return re.sub(r"^[\w+]+://([^?]*@)?", "", text).partition("?")[0]

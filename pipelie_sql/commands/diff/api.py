"""`diff`."""

import re
from collections.abc import Iterable
from math import inf
from typing import Any

from pipelie_sql.commands.audit import TableArgument
from pipelie_sql.core.findings import Report
from pipelie_sql.core.options import Options, names
from pipelie_sql.engine.audit import Progress
from pipelie_sql.engine.filtering import accepted_for, apply_baseline
from pipelie_sql.engine.tables import open_pair
from pipelie_sql_dialects.errors import PipelieError

from .run import examine_diff, lay_out


def diff(
    left: TableArgument,
    right: TableArgument,
    url: Any = None,
    *,
    right_url: Any = None,
    tolerance: float | None = None,
    exclude: str | Iterable[str] | None = None,
    progress: Progress | None = None,
    **keywords: Any,
) -> Report:
    """Count the rows that are missing, extra and changed in `right`, a copy of `left`.

    `right_url` is the right table's warehouse, if it is another. `where` narrows both tables.
    The figures are in `report.details["diff"]`.
    """
    options = Options.parse(**keywords)
    margin = float(tolerance or 0)
    if not 0 <= margin < inf:
        raise PipelieError(f"--tolerance {margin:g}: write a number of 0 or more, such as 0.01.")
    if right_url is url and not isinstance(url, str):  # one open connection cannot serve two sides
        right_url = None
    with open_pair(left, right, url, right_url, options.where, options.where) as sources:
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

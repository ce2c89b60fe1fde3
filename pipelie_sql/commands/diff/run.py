"""The job of `diff`, and which columns it compares."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pipelie_sql.checks.base import Outcome, Task
from pipelie_sql.core.findings import NotChecked, Note, Report
from pipelie_sql.core.options import Options
from pipelie_sql.core.phrasing import counted
from pipelie_sql.engine.executor import Progress, UnreadableColumns
from pipelie_sql.engine.planner import Statement
from pipelie_sql.engine.runner import Job, JobInputs, Result, run
from pipelie_sql.engine.tables import Source
from pipelie_sql.measures.pairs import Match, shared_key
from pipelie_sql_dialects.canonical import is_spelt_alike
from pipelie_sql_dialects.errors import PipelieError, StatementError, Stopped
from pipelie_sql_dialects.types import Table

from .checks import check, row_findings, schema_findings
from .checksums import Checksums
from .counts import differences
from .descent import Descent, first_pass
from .layout import Differences, Layout
from .sides import Sides


def lay_out(
    left: Source, right: Source, key: Sequence[str], exclude: Iterable[str], tolerance: float
) -> Layout:
    """The key is by default a primary key that both tables have; `none` means no key."""
    tables = left.table, right.table
    is_across = left.connection is not right.connection
    if not key:
        declared = (table.primary_key for table in tables if table.primary_key)
        key = next((k for k in declared if all(t.find(n) for t in tables for n in k)), ())
    elif list(key) == ["none"] and not left.table.find("none"):
        key = ()
    if tolerance and is_across:
        raise PipelieError(
            "--tolerance cannot work across two warehouses, since only hashes are compared. "
            "Round the numbers in a view on each side, or copy one table beside the other."
        )
    if tolerance and not key:
        raise PipelieError("--tolerance needs --key, to know which rows to compare.")
    excluded = frozenset(_excluded(name, *tables).casefold() for name in exclude)
    return Layout(*tables, tuple(shared_key(*tables, key)), excluded, tolerance, is_across)


def _excluded(name: str, left: Table, right: Table) -> str:
    if name in left.unreadable or name in right.unreadable:
        return name
    return (right.find(name) or left.column(name, "--exclude")).name


@dataclass
class _DiffJob(Job[dict[str, Any]]):
    layout: Layout
    may_narrow = False  # the other side's older rows would all be extra

    def reads(self, side: int, column: str) -> bool:
        return self.layout.wants(column)

    def first_statements(self, inputs: JobInputs, side: int) -> list[Statement]:
        own = Checksums(self.layout, side, Sides(inputs).salt)
        steps = first_pass(own) if self.layout.is_across else differences(self.layout)
        return inputs.executor(side).first_statements([Task(check.name, None, steps)])

    def run(self, inputs: JobInputs) -> Result[dict[str, Any]]:
        left, right = inputs.tables
        shared_key(left, right, [match.name for match in self.layout.key])  # must still be readable
        layout = replace(self.layout, left=left, right=right)
        outcomes: list[Outcome] = list(schema_findings(layout))
        try:
            found, unsure = _compare(inputs, layout)
        except UnreadableColumns:
            raise
        except (Stopped, StatementError) as error:
            return Result([*outcomes, NotChecked.after(error, check=check.name)], None, [], {})
        outcomes += [
            *map(_spelt_apart, unsure),
            *row_findings(layout, found),
            *_remarks(layout, found),
        ]
        return Result(outcomes, found.rows[0], [check.name], _figures(found))


def examine_diff(
    sources: Sequence[Source], layout: Layout, options: Options, progress: Progress | None = None
) -> Report:
    """The report, with no finding yet ignored or accepted."""
    report, figures = run(_DiffJob(layout), sources, options, progress)
    key = [match.name for match in layout.key]
    report.details["diff"] = {"right": str(layout.right.name), "key": key, **(figures or {})}
    return report


def _count(inputs: JobInputs, layout: Layout) -> Differences:
    if not layout.key and not layout.values:
        raise Stopped("the tables have no column in common that can be compared")
    if layout.is_across:
        return Descent(inputs, layout).differences()
    return inputs.executor().answer(differences(layout))


def _compare(inputs: JobInputs, layout: Layout) -> tuple[Differences, list[Match]]:
    """The differences, and the columns in which two engines may only spell a value differently."""
    found = _count(inputs, layout)
    unsure = [match for match in layout.values if layout.is_across and not is_spelt_alike(*match)]
    if layout.key:
        return found, [match for match in unsure if found.changed.pop(match.name, 0)]
    if not (unsure and any(found.one_sided)):
        return found, []
    names = {match.name.casefold() for match in unsure}
    return _count(inputs, replace(layout, excluded=layout.excluded | names)), unsure


def _figures(found: Differences) -> dict[str, Any]:
    changed = {name: keys for name, keys in found.changed.items() if keys}
    estimated = {"rows": found.one_in > 1, "changed": sorted(found.estimated & changed.keys())}
    return {
        "left_rows": found.rows[0],
        "right_rows": found.rows[1],
        "missing_rows": found.one_sided[0],
        "extra_rows": found.one_sided[1],
        "changed": changed,
    } | ({"estimated": estimated} if any(estimated.values()) else {})


def _remarks(layout: Layout, found: Differences) -> Iterator[Outcome]:
    if found.cut_short:
        yield NotChecked(None, check.name, found.cut_short)
    if found.one_in > 1:
        reason = (
            f"too many rows differ to follow each across warehouses, so 1 in {found.one_in:,} "
            "was: counts are estimates, and a rare difference may be missed. Narrow the "
            "tables with --where, or copy one beside the other"
        )
        yield NotChecked(None, check.name, reason)
    key = ", ".join(match.name for match in layout.key)
    yield Note(
        f"Compared {counted(len(layout.key) + len(layout.values), 'column')} with "
        f"{layout.right.name} ({counted(found.rows[1], 'row')}), "
        + (f"by {key}." if key else "as whole rows. Give --key to see which columns change.")
    )


def _spelt_apart(match: Match) -> NotChecked:
    return NotChecked(
        match.name,
        check.name,
        f"it may differ, but {match.left.type_name} and {match.right.type_name} can print one "
        "value in two ways; compare its parts through views, or leave it out with --exclude",
    )

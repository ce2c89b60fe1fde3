"""One diff's examination on open connections."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace

from pipelie_sql.core.findings import NotChecked, Report
from pipelie_sql.core.options import Options
from pipelie_sql.core.phrasing import counted
from pipelie_sql.engine.audit import Progress, record
from pipelie_sql.engine.executor import Executor, UnreadableColumns
from pipelie_sql.engine.runner import caveats_of, rehearse
from pipelie_sql.engine.tables import Source
from pipelie_sql.measures.aggregates import rows_where
from pipelie_sql.measures.base import Scope
from pipelie_sql.measures.pairs import Match, shared_key
from pipelie_sql_dialects.canonical import is_spelt_alike
from pipelie_sql_dialects.connection import Cost
from pipelie_sql_dialects.errors import LimitReached, PipelieError, StatementError, Stopped
from pipelie_sql_dialects.types import Table

from .checks import check, row_findings, schema_findings
from .counts import differences
from .descent import Descent
from .layout import Differences, Layout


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


class Diff:
    def __init__(
        self, sources: Sequence[Source], layout: Layout, progress: Progress | None = None
    ) -> None:
        self.connections = [source.connection for source in sources]
        self.layout = layout
        self.progress = progress
        left = layout.left
        self.report = Report(str(left.name), columns=len(left.columns) + len(left.unreadable))

    def examine(self, options: Options) -> Report:
        """Every finding, with none yet ignored or accepted."""
        report = self.report
        key = [match.name for match in self.layout.key]
        report.details["diff"] = {"right": str(self.layout.right.name), "key": key}
        with ExitStack() as stack:
            in_use = dict.fromkeys(self.connections)
            costs = [stack.enter_context(c.reading(options.limits)) for c in in_use]
            if options.dry_run:
                self._rehearse()
                return report
            record(report, schema_findings(self.layout))
            try:
                self._describe(self._compare())
            except (Stopped, StatementError) as error:
                report.not_checked.append(NotChecked(None, check.name, str(error)))
        report.cost = _added(costs)
        for table in self.layout.tables:
            hidden = ((name, why) for name, why in table.unreadable.items())
            record(report, (NotChecked(n, None, why) for n, why in hidden if self.layout.wants(n)))
        record(report, caveats_of(*self.layout.tables))
        return report

    def _rehearse(self) -> None:
        if not self.layout.is_across:
            rehearse(self.connections[0], self.layout.left, differences(self.layout), self.report)
            return
        descent = Descent(self.connections, self.layout)
        for side, connection in enumerate(self.connections):
            rehearse(connection, self.layout.tables[side], descent.first_pass(side), self.report)

    def _compare(self) -> Differences:
        """A column that cannot be read costs that column only."""
        try:
            return self._across() if self.layout.is_across else self._count(self.layout)
        except StatementError:
            left, right = self._readable(0), self._readable(1)
            if (left, right) == self.layout.tables:
                raise
        shared_key(left, right, [match.name for match in self.layout.key])
        self.layout = replace(self.layout, left=left, right=right)
        return self._compare()

    def _readable(self, side: int) -> Table:
        table = self.layout.tables[side]
        reads_all = table.dialect.one_in([column.value for column in table.columns], 2)
        try:
            Executor(self.connections[side], Scope(table)).answer(rows_where(reads_all))
        except UnreadableColumns as error:
            return table.without(error.reasons)
        return table

    def _count(self, layout: Layout) -> Differences:
        if not layout.key and not layout.values:
            raise LimitReached("the tables have no column in common that can be compared")
        if layout.is_across:
            return Descent(self.connections, layout, self.progress).differences()
        executor = Executor(self.connections[0], Scope(layout.left), self.progress)
        return executor.answer(differences(layout))

    def _across(self) -> Differences:
        """Where engines may spell one value in two ways, a difference proves nothing."""
        layout = self.layout
        found = self._count(layout)
        unsure = [match for match in layout.values if not is_spelt_alike(*match)]
        if layout.key:
            unsure = [match for match in unsure if found.changed.pop(match.name, 0)]
        elif unsure and any(found.one_sided):
            names = {match.name.casefold() for match in unsure}
            found = self._count(replace(layout, excluded=layout.excluded | names))
        else:
            unsure = []
        record(self.report, map(_spelt_apart, unsure))
        return found

    def _describe(self, found: Differences) -> None:
        report, layout = self.report, self.layout
        report.rows, report.checks_run = found.rows[0], [check.name]
        record(report, row_findings(layout, found))
        report.details["diff"] |= {
            "left_rows": found.rows[0],
            "right_rows": found.rows[1],
            "missing_rows": found.one_sided[0],
            "extra_rows": found.one_sided[1],
            "changed": {name: keys for name, keys in found.changed.items() if keys},
        }
        if found.cut_short:
            report.not_checked.append(NotChecked(None, check.name, found.cut_short))
        estimated = sorted(found.estimated & report.details["diff"]["changed"].keys())
        if estimated or found.one_in > 1:
            report.details["diff"]["estimated"] = {"rows": found.one_in > 1, "changed": estimated}
        if found.one_in > 1:
            reason = (
                f"too many rows differ to follow each across warehouses, so 1 in {found.one_in:,} "
                "was: counts are estimates, and a rare difference may be missed. Narrow the "
                "tables with --where, or copy one beside the other"
            )
            report.not_checked.append(NotChecked(None, check.name, reason))
        key = ", ".join(match.name for match in layout.key)
        report.notes.append(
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


def _added(costs: Sequence[Cost]) -> Cost:
    scanned = [cost.bytes_scanned for cost in costs if cost.bytes_scanned is not None]
    return Cost(
        sum(cost.statements for cost in costs),
        max(cost.seconds for cost in costs),
        sum(scanned) if scanned else None,
        sum(cost.bytes_returned for cost in costs),
    )

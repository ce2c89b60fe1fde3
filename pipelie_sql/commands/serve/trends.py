"""Charts of a table over time, from the last run of each day."""

from collections.abc import Callable, Mapping
from datetime import date, timedelta
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from pipelie_sql.checks.shared.arrivals import chart
from pipelie_sql.core.findings import Finding
from pipelie_sql.core.traits import Trait
from pipelie_sql.state.history import queries
from pipelie_sql.state.history.queries import Documents, Episode, Run
from pipelie_sql.state.history.schema import runs, tables
from pipelie_sql.state.history.thinning import DOCUMENTS_KEPT, RUNS_KEPT

Chart = dict[str, Any]


class Trends:
    """Charts of a table's stored figures, up to the run `last`."""

    def __init__(self, db: sa.Connection, last: Run) -> None:
        self.db, self.last = db, last

    @cached_property
    def _days(self) -> dict[date, Any]:
        each_day = (
            sa.select(sa.func.max(runs.c.id))
            .join(tables)
            .where(tables.c.name == self.last.table, runs.c.id <= self.last.id)
            .group_by(sa.func.date(runs.c.at))
        )
        found = self.db.execute(sa.select(runs).where(runs.c.id.in_(each_day)))
        return {
            run.at.date(): run for run in found if timedelta() <= self.last.at - run.at < RUNS_KEPT
        }

    def rows(self) -> Chart | None:
        return _daily("Rows in the table", {day: run.rows for day, run in self._days.items()})

    def alarms(self) -> Chart | None:
        counts = {day: run.critical + run.warnings for day, run in self._days.items()}
        return _daily("Warnings and critical findings", counts) if any(counts.values()) else None

    def of(self, episode: Episode) -> Chart | None:
        """Return a chart of the stored figure that shows this finding best."""
        finding, column = episode.finding, episode.finding.column
        if finding.has(Trait.BY_ARRIVALS):
            read = episode.resolved_run_id or self.last.read_run_id
            stored = queries.documents_of(self.db, read) if read else None
            return (stored and stored.series) or self.rows()
        if own := queries.chart_of(self.db, episode):
            return dict(own)
        if finding.has(Trait.BY_ROW_COUNT):
            return self.rows()
        if finding.has(Trait.OF_NULLS):
            title = f"Share of {column} that is NULL, in the whole table"
            return self._stored(title, _of_column(column, lambda c: c.nulls), is_share=True)
        median = _of_column(column, lambda c: c.quantiles.get(0.5))
        if finding.has(Trait.OF_LEVEL) and (drawn := self._stored(f"Median of {column}", median)):
            return drawn
        if "rows" in finding.evidence:
            return self._stored("Rows reported at fault", lambda d: _at_fault(finding, d.report))
        return None

    def _stored(
        self, title: str, figure: Callable[[Documents], float | None], is_share: bool = False
    ) -> Chart | None:
        figures = {
            day: figure(stored)
            for day, run in self._days.items()
            if self.last.at - run.at <= DOCUMENTS_KEPT
            and (stored := queries.documents_of(self.db, run.id))
        }
        return _daily(title, figures, is_share)


def _of_column(name: str | None, figure: Callable[[Any], Any]) -> Callable[[Documents], Any]:
    def read(stored: Documents) -> Any:
        column = stored.profile and stored.profile.columns.get(name or "")
        return figure(column) if column else None

    return read


def _at_fault(finding: Finding, report: Mapping[str, Any]) -> Any:
    for found in report["findings"]:
        if found["fingerprint"] == finding.fingerprint:
            return found["evidence"].get("rows")
    return 0 if finding.check in report["checks_run"] and not report["not_checked"] else None


def _daily(
    title: str, figures: Mapping[date, float | None], is_share: bool = False
) -> Chart | None:
    """A line needs two points, and the axis starts at 0. Days without a run keep their room."""
    known = {day: value for day, value in figures.items() if value is not None}
    if len(known) < 2 or min(known.values()) < 0:
        return None
    first = min(known)
    days = [first + timedelta(n) for n in range((max(known) - first).days + 1)]
    drawn = chart(f"{title}, by day of run", dict.fromkeys(days, 0), {}, is_share)
    return drawn | {"actual": [known.get(day) for day in days]}

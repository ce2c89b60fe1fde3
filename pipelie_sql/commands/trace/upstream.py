"""From a finding to the first table that shows the same fault. It reads the history alone."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from functools import cache

import sqlalchemy as sa

from pipelie_sql.commands.sweep.checks import NOT_CHECKED
from pipelie_sql.core.findings import Finding
from pipelie_sql.core.traits import Trait
from pipelie_sql.state.history import queries
from pipelie_sql.state.history.queries import Episode

SLACK = timedelta(days=2)  # between the days of a fault and of its echo


class Upstream:
    def __init__(self, db: sa.Connection, as_of: datetime | None = None) -> None:
        self.sources = cache(lambda table: queries.sources_of(db, table))
        self.open_findings = cache(
            lambda table: (
                queries.episodes_at(db, table, as_of) if as_of else queries.episodes_of(db, table)
            )
        )

    def path(self, episode: Episode) -> list[Episode]:
        """This episode, then each one further upstream. The last is the cause."""
        path = [episode]
        while causes := [
            cause for cause in self._causes(path[-1]) if all(cause.table != e.table for e in path)
        ]:
            code = path[-1].finding.code
            path.append(min(causes, key=lambda c: (c.finding.code != code, c.first_run_id)))
        return path

    def _causes(self, echo: Episode) -> Iterator[Episode]:
        for source, made_of in self.sources(echo.table).items():
            own = _columns(echo.finding)
            if made_of is not None:
                own = {_bare(name) for c in made_of if _bare(c) in own for name in made_of[c]}
            for cause in self.open_findings(source):
                if _explains(cause.finding, echo.finding, own):
                    yield cause


def _bare(column: str) -> str:
    """A struct's field goes with its column."""
    return column.partition(".")[0].casefold()


def _columns(finding: Finding) -> set[str]:
    return set(map(_bare, finding.column.split(", "))) if finding.column else set()


def is_same_fault(earlier: Episode, later: Episode) -> bool:
    """Whether one table's finding has only changed its code, as a gap does that becomes stale."""
    finding = later.finding
    return earlier.table == later.table and _explains(earlier.finding, finding, _columns(finding))


def _explains(cause: Finding, echo: Finding, upstream_columns: set[str]) -> bool:
    def both(effect: Trait) -> bool:
        return cause.has(effect) and echo.has(effect)

    if echo.is_a(NOT_CHECKED):
        return cause.has(Trait.BREAKS_READERS)
    if not _overlap(cause, echo):
        return False
    if both(Trait.LOSES_ROWS) or both(Trait.ADDS_ROWS):
        return True
    is_alike = cause.code == echo.code or both(Trait.EMPTIES) or both(Trait.CHANGES_VALUES)
    return is_alike and (
        bool(upstream_columns & _columns(cause)) or cause.column is echo.column is None
    )


def _overlap(cause: Finding, echo: Finding) -> bool:
    """Whether the echo can have begun during the cause."""
    if not (cause.since and echo.since):
        return True
    begun = date.fromisoformat(echo.since[:10])
    has_ended = bool(cause.until) and begun - date.fromisoformat(str(cause.until)[:10]) > SLACK
    return not has_ended and date.fromisoformat(cause.since[:10]) - begun <= SLACK

"""Reading one table: through a connection, within its caps, and until the sweep is stopped."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from pipelie_sql.checks.base import Check, Earlier
from pipelie_sql.commands.contract import contract_in
from pipelie_sql.core.options import Options
from pipelie_sql.engine.audit import Examination, Progress, examine
from pipelie_sql.engine.meter import Meter
from pipelie_sql.engine.predicates import filtered
from pipelie_sql.engine.runner import ask
from pipelie_sql.engine.tables import Source
from pipelie_sql.measures.base import Asking, Measure
from pipelie_sql.measures.profile import Profile
from pipelie_sql_dialects.connection import Connection, Cost
from pipelie_sql_dialects.names import TableName
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.stamps import Stamp, digest
from pipelie_sql_dialects.types import Table

from .measuring import NAME, summary_check
from .request import Target

if TYPE_CHECKING:
    from pipelie_sql.commands.contract.checks.terms import Contract

T = TypeVar("T")


@dataclass
class TableReader:
    connection: Connection
    target: Target
    options: Options
    meter: Meter
    progress: Progress  # raises once the sweep is stopped

    @cached_property
    def table(self) -> Table:
        return filtered(self.connection.describe(self.target.name), self.options.where)

    @cached_property
    def shape(self) -> str:
        table = self.table
        columns = [(c.name, c.type_name, c.collated) for c in (*table.columns, *table.fields)]
        unread = (dict(table.unreadable), table.ragged, table.left_out, table.notes)
        return digest(columns, table.primary_key, *unread)

    @cached_property
    def contract(self) -> "Contract | None":
        return contract_in(self.options.contract, self.target.name)

    @contextmanager
    def metered(self) -> Iterator[None]:
        """Bill what the connection spends inside, also if it ends in an error."""
        self.connection.cost = Cost()
        try:
            yield
        finally:
            self.meter.add(self.connection.cost)

    def stamp(self, name: TableName) -> Stamp | None:
        with self.metered():
            return self.connection.stamp(name, self.meter.left())

    def answer(self, asking: Measure[T] | Asking[T]) -> T:
        with self.metered():
            source = Source(self.connection, self.table)
            return ask(source, asking, self.meter.left(), self.progress)

    def examine(
        self,
        table: Table,
        options: Options,
        before: Profile | None,
        checks: Sequence[Check],
        partition_key: Expr | None,
        was_growing: bool,
    ) -> Examination:
        with self.metered():
            examination = examine(
                self.connection,
                table,
                self.meter.capped(options),
                before,
                [*checks, summary_check(partition_key)],
                self.progress,
                Earlier(was_growing=was_growing),
            )
        report = examination.report
        report.checks_run = [name for name in report.checks_run if name != NAME]
        return examination

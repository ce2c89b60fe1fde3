"""Counts the rows of a batch that agree with an earlier row, on one warehouse or across two."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from sqlglot import exp

from pipelie_sql.engine.counting import drill_down
from pipelie_sql.engine.tables import Source
from pipelie_sql.measures.aggregates import rows_where
from pipelie_sql.measures.base import Asking, Measure, Query, nested
from pipelie_sql.measures.pairs import Match, Terms
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.canonical import canonical_hash
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Kind

T = TypeVar("T")

LONGEST_LIST = 40_000  # hashes in one statement, which must stay under a megabyte
MOST_KEYS = 5 * LONGEST_LIST  # each list costs a pass over the table's keys
SAMPLED_HASHES = 5_000  # show a load that ran twice, even in small part


class Ask(Protocol):
    """Answers a question about a table, within the gate's caps."""

    def __call__(self, source: Source, question: Measure[T] | Asking[T]) -> T: ...


class Known(NamedTuple):
    rows: int
    is_estimate: bool = False
    sql: str | None = None


@dataclass(frozen=True)
class Lookup:
    batch: Source
    earlier: Source
    rows: int  # of the batch
    ask: Ask

    def known(self, matches: Sequence[Match], is_key: bool = False) -> Known:
        """The rows that agree on these columns, each a batch's column and the table's."""
        if self.batch.connection is self.earlier.connection:
            return self._by_join(matches)
        return self._by_hashes(matches, MOST_KEYS if is_key else SAMPLED_HASHES)

    def _by_join(self, matches: Sequence[Match]) -> Known:
        ours, theirs = _one_value(matches)
        known = exp.Subquery(this=self.earlier.table.select({"_k": theirs}))
        # Never a finding's predicate: only in a WHERE does every engine make a join of it.
        is_known = exp.In(this=sql.bracketed(ours), query=known)
        table = self.batch.table
        ((rows,),) = self.ask(self.batch, Query(table.select({"n": sql.count()}, is_known)))
        return Known(int(rows), sql=drill_down(table, is_known))

    def _by_hashes(self, matches: Sequence[Match], most: int) -> Known:
        """The batch's salted hashes are sent in, and those that are found come back."""
        in_range = self._in_range(matches)
        if in_range is not None and not self.ask(self.earlier, rows_where(in_range)):
            return Known(0)
        batch, earlier, salt = self.batch.table, self.earlier.table, secrets.token_hex(8)
        ours = canonical_hash(matches, salt)
        theirs = canonical_hash([(m.right, m.left) for m in matches], salt)
        tally = batch.select({"_h": ours, "_n": sql.count()}, group_by=1).order_by("_h")
        records = self.ask(self.batch, Query(tally.limit(most + 1)))
        is_estimate = len(records) > most  # the lowest hashes are then a random sample
        rows = {int(h): int(n) for h, n in sorted(records)[: LONGEST_LIST if is_estimate else most]}
        hashes, found = list(rows), 0
        for start in range(0, len(hashes), LONGEST_LIST):
            is_sent = sql.one_of(exp.column("_h"), hashes[start : start + LONGEST_LIST])
            sent = sql.select(
                {"_h": exp.column("_h")}, earlier.select({"_h": theirs}, in_range), is_sent, 1
            )
            found += sum(rows[int(h)] for (h,) in self.ask(self.earlier, Query(sent)))
        return Known(round(found * self.rows / max(sum(rows.values()), 1)), is_estimate)

    def _in_range(self, matches: Sequence[Match]) -> Expr | None:
        """The earlier rows within the batch's range of an integer: none, where ids only rise."""
        match = next((m for m in matches if m.kinds == {Kind.INTEGER}), None)
        if match is None:
            return None
        ends = "SELECT MIN(x) AS low, MAX(x) AS high, COUNT(*) - COUNT(x) AS gaps"
        values = self.batch.table.select({"x": match.left.value})
        ((low, high, gaps),) = self.ask(self.batch, Query(nested(values, ends)))
        if gaps or low is None:
            return None
        template = ":x BETWEEN :low AND :high"
        return sql.expression(template, x=match.right.value, low=int(low), high=int(high))


def _one_value(matches: Sequence[Match]) -> Terms:
    if len(matches) == 1:
        return matches[0].terms
    texts = [
        (m.left.text, m.right.text) if m.left.type_name == m.right.type_name else m.texts
        for m in matches
    ]
    ours, theirs = (matches[0].left.dialect.pack(side) for side in zip(*texts, strict=True))
    return ours, theirs

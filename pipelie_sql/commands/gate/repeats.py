"""Rows of a batch that the rows before it already have: by key, or by content."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

from sqlglot import exp

from pipelie_sql.checks import duplicate_rows
from pipelie_sql.checks.base import Outcome, Subject
from pipelie_sql.core.findings import Finding, NotChecked, Severity, Variant
from pipelie_sql.core.knowledge import roles
from pipelie_sql.core.phrasing import listed, percent
from pipelie_sql.measures.base import Query
from pipelie_sql.measures.faults import identity
from pipelie_sql.measures.pairs import Match, namesakes
from pipelie_sql.series.comparison import BATCH_FAULT, Share, by_tail_bound
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.canonical import is_spelt_alike
from pipelie_sql_dialects.errors import StatementError, Stopped
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import TIMES, Column, Kind

from .earlier import FEWEST_RECENT, recent_batches
from .lookup import MOST_KEYS, Known, Lookup

RECENT = 3  # batches that must all repeat rows, since one load that ran twice makes two that do
RARE = 0.01  # of the rows repeat by chance; up to this, the columns tell rows apart
COMMON = 0.5  # past this, rows repeat by nature
NEARLY_ALL = 0.9  # a reload repeats every row, but for a few that were corrected
MERGE = 2  # times as many known keys as copies: most known rows have changed
PATTERN_SHOWS = 1.5  # batches' worth of earlier rows, which show whether each repeats the last
_STATES = roles.vocabulary("status state stage phase reason outcome flag is deleted active")


@dataclass
class Repeats:
    lookup: Lookup
    subject: Subject  # the batch
    earlier_rows: int
    order: Column | None
    is_staged: bool

    def outcomes(self) -> Iterator[Outcome]:
        try:
            yield from self._look()
        except (Stopped, StatementError) as error:
            reason = f"its rows could not be looked up in the rows before it: {error}"
            yield NotChecked(None, duplicate_rows.check.name, reason)

    def _look(self) -> Iterator[Outcome]:
        table, key = self.subject.table, self._key
        is_sure = not self.is_staged and table.key_is_enforced and self._is_primary_key
        keys = self.lookup.known(key, is_key=True) if key and not is_sure else Known(0)
        if keys.is_estimate and not keys.rows:
            reason = (
                f"of over {MOST_KEYS:,} keys, only a sample can be looked up in another "
                "warehouse; stage the batch beside the table"
            )
            yield NotChecked(listed(m.name for m in key), duplicate_rows.check.name, reason)
        copies = None
        if not self.subject.options.no_exact_duplicates:
            copies = self._copies(keys) or self._disguised_copies(keys)
        if copies:
            yield copies
        is_told = copies and not self.subject.key and copies.evidence["rows"] >= keys.rows
        if keys.rows and not is_told and (finding := self._known_keys(keys)):
            yield finding

    @cached_property
    def _key(self) -> list[Match]:
        """The key or else the likely one, if the table has it too."""
        ours = self.subject.likely_key
        key = [Match(c, found) for c in ours if (found := self.lookup.earlier.table.find(c.name))]
        return key if len(key) == len(ours) else []

    @property
    def _is_primary_key(self) -> bool:
        declared = self.lookup.earlier.table.primary_key
        return {match.right.name for match in self._key} == set(declared)

    @cached_property
    def _content(self) -> list[Match]:
        """The columns of both that the source wrote, and that a load leaves as they are."""
        return [m for m in self._comparable if m not in self._labels or self._is_time(m.left)]

    @cached_property
    def _labels(self) -> list[Match]:
        """Columns with one new value throughout the batch: its file, its run or its date."""
        candidates = [m for m in self._comparable if not _is_state(m.left)]
        if self.subject.rows < FEWEST_RECENT or not candidates:
            return []
        # A blank has no length, and labels nothing.
        length = "CASE WHEN COUNT(:x) = COUNT(*) AND MIN(:x) = MAX(:x) THEN LENGTH(MIN(:x)) END"
        tests = sql.numbered("_c", (sql.expression(length, x=m.left.text) for m in candidates))
        (record,) = self.lookup.ask(self.lookup.batch, Query(self.subject.table.select(tests)))
        return [m for m in compress(candidates, record) if not self.lookup.known([m]).rows]

    def _is_time(self, column: Column) -> bool:
        """Whether it may be the date of a snapshot, whose rows need not change."""
        return self.subject.table.as_typed(column).kind in TIMES or roles.names_time(column.name)

    @cached_property
    def _comparable(self) -> list[Match]:
        return [
            match
            for match in namesakes(self.subject.table, self.lookup.earlier.table)
            if not roles.is_load_detail(match.name)
            and is_spelt_alike(*match)
            and not _rounds(match)
        ]

    def _known_keys(self, keys: Known) -> Finding | None:
        """A finding for keys that earlier rows have. A staging table's may be meant for a merge."""
        share, is_declared = keys.rows / self.subject.rows, bool(self.subject.key)
        usual = 0 if is_declared and not self.order else self._usual(self._key)[0]
        if share <= BATCH_FAULT.factor * usual or (usual > RARE and not is_declared):
            return None
        is_enforced = self.lookup.earlier.table.key_is_enforced and self._is_primary_key
        is_critical = is_declared and (not self.is_staged or (is_enforced and share == 1))
        return self._finding(
            duplicate_rows.KEY_NOT_UNIQUE,
            [match.left for match in self._key],
            keys,
            "have a key that earlier rows have too",
            is_critical,
            "Check whether the batch was loaded twice. To replace rows, merge on the key.",
        )

    def _copies(self, keys: Known) -> Finding | None:
        """Rows that are the same in all but their load details."""
        has_key = bool(self._key) and all(match in self._content for match in self._key)
        if not self._content or (has_key and not keys.rows):
            return None
        copies = self.lookup.known(self._content)
        if not copies.rows or not self._stands_out(copies, self._content, has_key):
            return None
        is_merge = self.is_staged and keys.rows > MERGE * copies.rows
        is_many = copies.rows > duplicate_rows.CRITICAL_SHARE * self.subject.rows
        return self._loaded(copies, self._content, is_many and not is_merge)

    def _disguised_copies(self, keys: Known) -> Finding | None:
        """Rows that are the same under new ids or, less surely, under new times."""
        fresh = {c.name for c in duplicate_rows.fresh_columns(self.subject)} | self.subject.filtered
        unnumbered = [match for match in self._content if match not in self._key]
        undated = [
            match for match in unnumbered if match.name not in fresh and match not in self._labels
        ]
        loosest = undated or unnumbered
        if not loosest or loosest == self._content:
            return None
        alike = self.lookup.known(loosest)
        if alike.rows < COMMON * self.subject.rows:
            return None
        is_told = self.earlier_rows >= PATTERN_SHOWS * self.subject.rows
        if unnumbered != self._content:
            copies = alike if unnumbered == loosest else self.lookup.known(unnumbered)
            if copies.rows >= COMMON * self.subject.rows and self._stands_out(copies, unnumbered):
                return self._loaded(copies, unnumbered, is_told)
        if loosest != unnumbered and self._stands_out(alike, loosest):
            is_appended = not self.is_staged and keys.rows >= NEARLY_ALL * alike.rows
            is_sure = is_told and is_appended and self._usual(self._key)[0] <= COMMON
            return self._loaded(alike, loosest, is_sure)  # a snapshot's keys always repeat
        return None

    def _stands_out(self, known: Known, matches: Sequence[Match], has_key: bool = False) -> bool:
        """Whether far more rows repeat than did in the recent batches, by chance or by design."""
        share, (usual, among) = known.rows / self.subject.rows, self._usual(matches)
        is_sure = by_tail_bound(Share(usual, among), Share(share, self.subject.rows))
        if usual <= RARE:
            return share > BATCH_FAULT.factor * usual and (has_key or is_sure)
        return is_sure and usual <= COMMON and share >= NEARLY_ALL

    def _usual(self, matches: Sequence[Match]) -> tuple[float, int]:
        """The least share of a recent batch's rows that agree with another row, and its rows."""
        terms = sql.numbered("_k", identity([match.right for match in matches]))
        counts = sql.numbered("_b", map(sql.count_where, self._recent))
        table = self.lookup.earlier.table
        groups = table.select(terms | counts | {"_n": sql.count()}, group_by=len(terms))
        sums = (
            sql.expression(total, b=exp.column(name))
            for name in counts
            for total in ("SUM(CASE WHEN _n > 1 THEN :b ELSE 0 END)", "SUM(:b)")
        )
        query = Query(sql.select(sql.numbered("_s", sums), groups))
        (record,) = self.lookup.ask(self.lookup.earlier, query)
        pairs = zip(record[::2], record[1::2], strict=True)
        return min(((twins / rows, int(rows)) for twins, rows in pairs if rows), default=(0, 0))

    @cached_property
    def _recent(self) -> list[Expr]:
        earlier, order = self.lookup.earlier, self.order
        found = order and self.lookup.ask(
            earlier, recent_batches(earlier.table, order, self.subject.rows, RECENT)
        )
        return found or [exp.true()]

    def _loaded(self, known: Known, matches: Sequence[Match], is_critical: bool) -> Finding:
        compared = {match.name for match in matches}
        others = [c.name for c in self.subject.table.columns if c.name not in compared]
        story = "are copies of earlier rows" + (f", {listed(others)} aside" if others else "")
        return self._finding(duplicate_rows.ALREADY_LOADED, None, known, story, is_critical)

    def _finding(
        self,
        variant: Variant,
        columns: Sequence[Column] | None,
        known: Known,
        story: str,
        is_critical: bool,
        fix: str | None = None,
    ) -> Finding:
        share, about = known.rows / self.subject.rows, "About " * known.is_estimate
        finding = variant.found(
            columns,
            f"{about}{known.rows:,} of {self.subject.rows:,} rows ({percent(share)}) {story}.",
            severity=Severity.CRITICAL if is_critical else Severity.WARNING,
            fix=fix,
            rows=known.rows,
            share=round(share, 6),
        )
        finding.sql = known.sql
        return finding


def _is_state(column: Column) -> bool:
    """Whether a merge may set it alike in all its rows, as when they are refunded or deleted."""
    return column.kind is Kind.BOOLEAN or roles.suggests(column.name, _STATES)


def _rounds(match: Match) -> bool:
    """Whether one side keeps fewer of a number's digits, so that a copy would differ."""
    left, right = (c.type_name.lower() == (c.dialect.single_precision or "").lower() for c in match)
    return left != right

"""Both sides of a diff across warehouses, and the budget for what they return."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import NamedTuple, TypeVar

from pipelie_sql.engine.runner import JobInputs
from pipelie_sql.measures.base import Asking, Measure, Query, Records

from .checksums import Buckets, Checksums
from .layout import Layout

T = TypeVar("T")

# The budget is in numbers from each side, of about 12 bytes each.
CELLS_PER_NUMBER = 6
LEAST_BUDGET = 40_000  # so that a small table's counts are exact
MOST_BUDGET = 2_000_000
FEWEST_ROWS = 100  # that the budget holds, however wide they are


class Compared(NamedTuple):
    """Some rows, compared cell by cell."""

    changes: list[set[str]]  # for each key on both sides, the columns that differ
    one_sided: int  # keys
    is_whole: bool  # False if keys repeat so often that rows were cut off


class Sides:
    def __init__(self, inputs: JobInputs) -> None:
        self.inputs = inputs
        self.salt = secrets.token_hex(8)
        self.room = 0  # what is left of the budget

    def set_budget(self, rows: int, columns: int) -> None:
        share = min(rows * columns // CELLS_PER_NUMBER, MOST_BUDGET)
        self.room = max(share, LEAST_BUDGET, FEWEST_ROWS * columns)

    def ask(self, layout: Layout, asking: Callable[[Checksums], Measure[T] | Asking[T]]) -> list[T]:
        """Both sides' answers, fetched at the same time. A failure on the left stops the right."""

        def answer(side: int) -> T:
            return self.inputs.executor(side).answer(asking(Checksums(layout, side, self.salt)))

        with ThreadPoolExecutor(1) as pool:
            right = pool.submit(answer, 1)
            try:
                return [answer(0), right.result()]
            finally:
                while not right.done():
                    self.inputs.sources[1].connection.cancel()
                    wait([right], timeout=0.5)

    def fetch(self, layout: Layout, query: Callable[[Checksums], Query]) -> list[Records]:
        """Like `ask`, and charged to the budget."""
        fetched = self.ask(layout, query)
        self.room -= max(sum(map(len, records)) for records in fetched)
        return fetched

    def compare(
        self, layout: Layout, within: Buckets, rows: int, keys: Sequence[int] = ()
    ) -> Compared:
        """Compare the cells of the rows in these buckets, which should be about `rows`."""
        most = most_rows(rows)
        fetched = self.fetch(layout, lambda side: side.cells(within, most, keys))
        left, right = map(_by_key, fetched)
        changes = []
        for key in left.keys() & right.keys():
            columns = zip(*left[key], strict=True), zip(*right[key], strict=True)
            cells = zip(layout.values, *columns, strict=True)
            changes.append({m.name for m, a, b in cells if a != b and set(a) != set(b)})
        is_whole = all(len(records) < most for records in fetched)
        return Compared(changes, len(left.keys() ^ right.keys()), is_whole)


def most_rows(expected: float) -> int:
    """A LIMIT that chance does not reach. A key that repeats very often does."""
    return int(2 * expected) + FEWEST_ROWS


def _by_key(records: Records) -> dict[int, list[list[int]]]:
    rows = defaultdict(list)
    for key, *cells in records:
        rows[int(key)].append(list(map(int, cells)))
    return rows

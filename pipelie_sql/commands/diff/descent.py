"""A diff across warehouses: compare buckets, and descend only into those that differ.

What comes back has a budget. Where following every difference would pass it, the columns that
differ most are set aside and counted apart, and then a random part of the rest is followed.
"""

from collections import Counter
from math import ceil, log

from pipelie_sql.engine.runner import JobInputs
from pipelie_sql.measures.base import Asking, Records
from pipelie_sql.measures.faults import count_copies, repeat_signs
from pipelie_sql_dialects.errors import LimitReached, Stopped

from .checksums import EVERYTHING, Buckets, Checksums
from .layout import Differences, Layout
from .sides import Sides, most_rows
from .widespread import FEWEST_SEEN, count_changes, widespread

FIRST_BUCKETS = 128  # about 3 KB from each side
SMALLEST_BUCKET = 8  # rows
BUCKETS_PER_DIFFERENCE = 128
MOST_BUCKETS = 2**18  # in one result
FEW_ROWS = 25_000  # their hashes cost less than another pass
LONGEST_LIST = 25_000  # of buckets and of keys in one statement, which must stay under a megabyte
SAMPLE_ROWS = 1_000  # show any column that differs in a hundredth of the rows
# Costs, in numbers returned.
PER_RECORD = 3  # a bucket or a row
PER_DIFFERENCE = 30  # the buckets and rows that lead to it
FOR_AN_ESTIMATE = 20_000

_KEY_REPEATS = (
    "the tables differ, and their key repeats too often to pair the rows across warehouses; "
    "add columns to --key"
)


def first_pass(own: Checksums) -> Asking[tuple[Records, bool]]:
    """One side's buckets, and whether its keys may repeat.

    Equal tables have the same repeats, so only one side is screened for them.
    """
    layout, asked = own.layout, [own.buckets(EVERYTHING, FIRST_BUCKETS)]
    is_open = layout.key and not (layout.is_surely_unique(0) or layout.is_surely_unique(1))
    if is_open and own.side == int(layout.right.dialect.is_embedded):
        asked.append(repeat_signs(own.table, own.key))
    buckets, *signs = yield asked
    return buckets, any(n for ((n,),) in signs)


class Descent:
    def __init__(self, inputs: JobInputs, layout: Layout) -> None:
        self.layout = layout
        self.sides = Sides(inputs)
        self.found = Differences([0, 0])

    def differences(self) -> Differences:
        layout, found, sides = self.layout, self.found, self.sides
        (left, left_signs), (right, right_signs) = sides.ask(layout, first_pass)
        found.rows = [sum(int(n) for _, n, _ in buckets) for buckets in (left, right)]
        if layout.key and (left_signs or right_signs or sorted(left) != sorted(right)):
            found.repeats = sides.ask(layout, lambda side: count_copies(side.table, side.key))
        sides.set_budget(max(found.rows), len(layout.key) + len(layout.values))
        try:
            self._follow(left, right)
        except Stopped as error:
            if not any(found.repeats):
                raise
            return Differences(found.rows, repeats=found.repeats, cut_short=str(error))
        return found

    @property
    def _width(self) -> int:
        """The numbers in a row of cells. Without a key, cells are not compared."""
        return 1 + len(self.layout.values) if self.layout.key else 0

    def _follow(self, left: Records, right: Records) -> None:
        """Where nearly all buckets differ, a sample first tells how many rows do, and where."""
        layout, sides, rows = self.layout, self.sides, max(self.found.rows)
        suspects = _unequal(left, right)
        seen = _differences(suspects, max(len(left), len(right)))
        is_open_ended = len(suspects) == FIRST_BUCKETS or self._cost(rows, seen) > sides.room
        if not (layout.key and is_open_ended and self._cost(rows, rows) > sides.room):
            self._descend(FIRST_BUCKETS, left, right)
            return
        one_in = ceil(rows / min(SAMPLE_ROWS, sides.room / 4 / self._width))
        sample = sides.compare(layout, EVERYTHING.thinned(one_in), rows // one_in)
        if not sample.is_whole:
            self._descend(FIRST_BUCKETS, left, right)
            return
        affordable = sides.room / (PER_DIFFERENCE + self._width)
        if aside := widespread(layout, sample, affordable / one_in):
            self.layout = layout.only([match for match in layout.values if match not in aside])
            left, right = sides.fetch(self.layout, lambda s: s.buckets(EVERYTHING, FIRST_BUCKETS))
        names = {match.name for match in aside}
        differing = sample.one_sided + sum(not changed <= names for changed in sample.changes)
        self._descend(FIRST_BUCKETS, left, right, differing * one_in * (differing >= FEWEST_SEEN))
        if aside:
            count_changes(sides, layout.only(aside), sample, self.found)

    def _cost(self, rows: float, differences: float) -> float:
        """The numbers that it takes to follow so many differences among so many rows."""
        unpaired = abs(self.found.rows[0] - self.found.rows[1]) / self.found.one_in
        cells = max(differences - unpaired, 0) * self._width * bool(self.layout.values)
        return min(rows * PER_RECORD, differences * PER_DIFFERENCE) + cells

    def _descend(self, modulus: int, left: Records, right: Records, expected: float = 0) -> None:
        """`expected` is a sample's estimate of the differences."""
        found, room = self.found, max(self.sides.room, FOR_AN_ESTIMATE)
        for side, (own, other) in enumerate(((left, right), (right, left))):
            shared = {bucket for bucket, _, _ in other}
            found.one_sided[side] += found.one_in * sum(n for b, n, _ in own if b not in shared)
        if not (suspects := _unequal(left, right)):
            self._reconcile()
            return
        rows: float = sum(suspects.values())
        buckets = max(len(left), len(right))
        differences = _differences(suspects, buckets)
        is_crowded = len(suspects) == buckets  # so there may be any number more
        if is_crowded:
            differences = min(max(differences, expected, abs(found.rows[0] - found.rows[1])), rows)
        within = Buckets(modulus, sorted(suspects))
        if (cost := self._cost(rows, differences)) > room or len(suspects) > LONGEST_LIST:
            within, one_in = self._thinned(within, ceil(cost / FOR_AN_ESTIMATE))
            rows, differences = rows / one_in, differences / one_in
        wanted = rows if is_crowded else BUCKETS_PER_DIFFERENCE * differences
        finer = min(wanted, rows / SMALLEST_BUCKET, MOST_BUCKETS, room / 2 / PER_RECORD)
        ways = int(finer / len(within.remainders))
        is_few = rows <= FEW_ROWS and rows * PER_RECORD <= room / 2
        ways = min(ways, max(found.rows) // within.modulus)
        if ways > 1 and not is_few and room > FOR_AN_ESTIMATE:
            modulus = within.modulus * ways
            left, right = self.sides.fetch(self.layout, lambda side: side.buckets(within, modulus))
            self._descend(modulus, left, right)
            return
        if rows * PER_RECORD > room:
            within, one_in = self._thinned(within, ceil(rows * PER_RECORD / FOR_AN_ESTIMATE))
            rows /= one_in
        self._compare_rows(within, rows)
        self._reconcile()

    def _thinned(self, within: Buckets, one_in: int) -> tuple[Buckets, int]:
        """Fewer buckets where there are many, which shortens their list, and a part of each."""
        stride = max(min(one_in, len(within.remainders) // FIRST_BUCKETS), 1)
        part = ceil(one_in / stride)
        self.found.one_in *= stride * part
        return Buckets(within.modulus, within.remainders[::stride]).thinned(part), stride * part

    def _compare_rows(self, within: Buckets, rows: float) -> None:
        found, most = self.found, most_rows(rows)
        fetched = self.sides.fetch(self.layout, lambda side: side.rows(within, most))
        if any(len(records) == most for records in fetched):
            raise LimitReached(_KEY_REPEATS)
        copies = [Counter({(int(k), int(row)): int(n) for k, row, n in r}) for r in fetched]
        keys = [{key for key, _ in own} if self.layout.key else set() for own in copies]
        changed = set()
        for side in (0, 1):
            for (key, row), n in (copies[side] - copies[1 - side]).items():
                if key not in keys[1 - side]:
                    found.one_sided[side] += n * found.one_in
                elif (key, row) not in copies[1 - side]:
                    changed.add(key)
        if changed:
            sizes: Counter[int] = Counter()
            for (key, _), n in (copies[0] | copies[1]).items():
                sizes[key] += n
            self._compare_cells(within, {key: sizes[key] for key in sorted(changed)})

    def _compare_cells(self, within: Buckets, rows_by_key: dict[int, int]) -> None:
        found, cost = self.found, sum(rows_by_key.values()) * self._width
        room = max(self.sides.room, FOR_AN_ESTIMATE)
        one_in = ceil(cost / room)
        keys = list(rows_by_key)[::one_in]
        changed: Counter[str] = Counter()
        for start in range(0, len(keys), LONGEST_LIST):
            some = keys[start : start + LONGEST_LIST]
            rows = min(sum(rows_by_key[key] for key in some), room // self._width)
            compared = self.sides.compare(self.layout, within, rows, some)
            if not compared.is_whole:
                raise LimitReached(_KEY_REPEATS)
            changed.update(name for names in compared.changes for name in names)
        scale = found.one_in * len(rows_by_key) / len(keys)
        found.changed |= {name: min(round(n * scale), *found.rows) for name, n in changed.items()}
        found.one_in *= one_in
        found.estimated |= changed.keys() if found.one_in > 1 else set()

    def _reconcile(self) -> None:
        """Make estimates agree with the exact row counts: missing less extra is their gap."""
        found = self.found
        if found.one_in > 1 and not any(found.repeats):
            paired = max(min(found.rows) - min(found.one_sided), 0)
            found.one_sided = [rows - paired for rows in found.rows]
        found.one_sided = list(map(min, found.one_sided, found.rows))


def _unequal(left: Records, right: Records) -> dict[int, int]:
    """The rows of each bucket that both sides have, and that differs."""
    first, second = ({bucket: (n, total) for bucket, n, total in side} for side in (left, right))
    return {
        int(bucket): max(summary[0], second[bucket][0])
        for bucket, summary in first.items()
        if second.get(bucket, summary) != summary
    }


def _differences(suspects: dict[int, int], buckets: int) -> float:
    """How many differences, falling evenly, leave so few buckets clear."""
    clear = max(buckets - len(suspects), 0.5)
    return min(buckets * log(max(buckets / clear, 1)), sum(suspects.values()))

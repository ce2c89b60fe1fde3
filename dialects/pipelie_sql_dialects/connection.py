"""What every warehouse connection does: describe tables, tell what changed, and run SELECTs."""

import time
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any, ClassVar, Self

from .complete import Complete
from .dialect import Dialect
from .errors import LimitReached, StatementError
from .names import NamePart, TableName, resolve_name
from .sql import Expr
from .stamps import Stamp
from .types import Table

APPLICATION = "pipelie-sql"
Rows = list[tuple[Any, ...]]


class OverBudget(LimitReached):
    """A statement was not run, and so cost nothing."""


@dataclass(frozen=True)
class Limits:
    """Caps on one table's whole audit. None is the warehouse's default, and 0 is no cap."""

    seconds: float | None = None
    max_bytes: int | None = None

    def over(self, defaults: "Limits") -> "Limits":
        return Limits(
            defaults.seconds if self.seconds is None else self.seconds,
            defaults.max_bytes if self.max_bytes is None else self.max_bytes,
        )


@dataclass
class Cost:
    statements: int = 0
    seconds: float = 0.0
    bytes_scanned: int | None = None
    bytes_returned: int = 0

    def add(self, other: "Cost") -> None:
        self.statements += other.statements
        self.seconds = round(self.seconds + other.seconds, 3)
        self.bytes_returned += other.bytes_returned
        if other.bytes_scanned is not None:
            self.bytes_scanned = (self.bytes_scanned or 0) + other.bytes_scanned


def size(count: float) -> str:
    """A number of bytes as people write it."""
    for unit in ("B", "KiB", "MiB", "GiB"):
        if count < 1024:
            return f"{count:.{0 if unit == 'B' else 1}f} {unit}"
        count /= 1024
    return f"{count:,.1f} TiB"


def url_text(url: Any) -> str:
    """A URL, or that of a SQLAlchemy engine."""
    return url if isinstance(url, str) else str(url.url.render_as_string(hide_password=False))


@dataclass(frozen=True, kw_only=True)
class Listed:
    """What `Connection.read_catalog` found of one table. A warehouse may add fields."""

    parent: TableName | None = None  # of a partition, which is audited with its parent
    stamp: Stamp | None = None  # where the catalog alone gives one


class Connection(Complete):
    """One thread uses a connection at a time."""

    dialect: Dialect
    default_limits: ClassVar[Limits] = Limits()  # for one table
    sweep_limits: ClassVar[Limits] = Limits()  # for a whole sweep
    tables_cached: ClassVar[float] = inf  # how many may be read between calls of `drop_cache`

    def __init__(self) -> None:
        self.limits = self.default_limits
        self.cost = Cost()
        self.catalog: Mapping[TableName, Listed] = {}  # a sweep sets it, from `read_catalog`
        self._started = time.monotonic()

    @abstractmethod
    def tables(self) -> list[TableName]:
        """Every table and view that the user can see, but for the system's own."""

    @abstractmethod
    def describe(self, name: TableName) -> Table: ...

    @abstractmethod
    def fetch(self, statement: str, lane: int = 0) -> Rows:
        """Run one statement, raising only `PipelieError`s. Other lanes run at the same time."""

    @abstractmethod
    def cancel(self) -> None:
        """Stop what runs on the server. Called from another thread than `fetch`."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def view_definition(self, name: TableName) -> str | None:
        """A view's SQL, or None for a table."""

    def search_path(self) -> list[tuple[str, str]]:
        """The (catalog, schema) pairs that a short name means first."""
        return []

    def has_catalog(self, part: NamePart) -> bool:
        return any(name.catalog.casefold() == part.text.casefold() for name in self._listing)

    def resolve(self, parts: Sequence[NamePart]) -> TableName:
        return resolve_name(parts, self._listing, self.search_path())

    def read_catalog(self) -> Mapping[TableName, Listed]:
        """Every table, with what a sweep needs of it. Read once, for all its connections."""
        return dict.fromkeys(self.tables(), Listed())

    def stamp(self, name: TableName, limits: Limits) -> Stamp | None:
        """The table's stamp, or None where a change cannot be ruled out."""
        return self.catalog.get(name, Listed()).stamp

    def partition_key(self, table: Table) -> Expr | None:
        """The partition that a row is in, for a table whose stamp has partitions."""
        return None

    def split(
        self, name: TableName, partitions: Sequence[str], changed: Sequence[str]
    ) -> tuple[Table, Table] | None:
        """The whole table, and its changed partitions in a form that reads no others."""
        return None

    def drop_cache(self) -> None:
        """Give back this process's memory. Called while no table is being read."""

    def estimate(self, statement: str) -> int | None:
        """The bytes that a statement would scan, where the warehouse can tell."""
        return None

    def affordable(self, table: Table) -> tuple[Table, str | None]:
        """The part of the table that the limits allow, and what that leaves out, if anything."""
        return table, None

    def snapshot(self) -> AbstractContextManager[object]:
        """Make all statements inside see the same data, where the engine can."""
        return nullcontext()

    @contextmanager
    def reading(self, limits: Limits) -> Iterator[Cost]:
        """One table's audit: one snapshot, one set of caps, one bill."""
        self.limits = limits.over(self.default_limits)
        self.cost, self._started = Cost(), time.monotonic()
        try:
            with self.snapshot():
                yield self.cost
        finally:
            self.cost.seconds = round(time.monotonic() - self._started, 3)

    def seconds_left(self) -> float | None:
        if not self.limits.seconds:
            return None
        return self.limits.seconds - (time.monotonic() - self._started)

    def is_out_of_time(self) -> bool:
        return (left := self.seconds_left()) is not None and left <= 0

    def out_of_time(self) -> LimitReached:
        return LimitReached(f"stopped after {self.limits.seconds:g} s; raise --timeout")

    def bytes_left(self) -> int | None:
        if not self.limits.max_bytes:
            return None
        return self.limits.max_bytes - (self.cost.bytes_scanned or 0)

    def out_of_bytes(self, needed: int | None) -> OverBudget:
        cap, spent = size(self.limits.max_bytes or 0), self.cost.bytes_scanned
        room = f"the {size(max(self.bytes_left() or 0, 0))} left of the" if spent else "the"
        scan = f"{size(needed)}, more" if needed else "more"
        return OverBudget(
            f"it would scan {scan} than {room} {cap} cap; "
            "raise --max-bytes (0 is no cap), or choose a window with --where"
        )

    def count_bytes(self, scanned: int) -> None:
        self.cost.bytes_scanned = (self.cost.bytes_scanned or 0) + scanned

    def run(self, statements: Sequence[str]) -> list[Rows | StatementError]:
        """Run statements side by side. Ctrl-C and the timeout cancel them on the server."""
        if self.is_out_of_time():
            raise self.out_of_time()
        self.cost.statements += len(statements)
        with ThreadPoolExecutor(len(statements)) as pool:
            jobs = []
            try:
                for lane, statement in enumerate(statements):
                    jobs.append(pool.submit(self._attempt, statement, lane))
                if wait(jobs, timeout=self.seconds_left()).not_done:
                    raise self.out_of_time()
            finally:
                while not all(job.done() for job in jobs):  # again, if it had not yet begun
                    self.cancel()
                    wait(jobs, timeout=0.5)
        results = [job.result() for job in jobs]
        for rows in results:
            if not isinstance(rows, StatementError):
                values = (value for row in rows for value in row if value is not None)
                self.cost.bytes_returned += sum(len(str(value)) for value in values)
        return results

    def _attempt(self, statement: str, lane: int) -> Rows | StatementError:
        try:
            return self.fetch(statement, lane)
        except StatementError as error:
            return error
        except OverBudget:
            self.cost.statements -= 1
            raise

    @cached_property
    def _listing(self) -> list[TableName]:
        return self.tables()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

"""The result for a series. A bucket is a local `date`, or a naive local `datetime` of an hour."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

Variant = Literal["gap", "drop", "leak", "spike", "ceiling"]


@dataclass(frozen=True)
class Signals:
    """Control-chart readings over an incident, in standard deviations; a loss is negative."""

    z: float  # of the most extreme bucket
    ewma: float
    cusum: float
    run_length: int  # buckets
    weekday: int  # of the first bucket; Monday is 0
    hour: int | None
    trend: float  # the table's growth per day, as a share


@dataclass(frozen=True)
class Incident:
    variant: Variant
    since: date
    until: date | None  # the last bad bucket; None while it goes on
    actual: int
    expected: int
    large: bool
    signals: Signals
    ceiling: int | None = None

    @property
    def rows(self) -> int:
        """Rows thought lost or, for a spike, extra."""
        return abs(self.expected - self.actual)


@dataclass(frozen=True)
class Staleness:
    last_seen: date  # the last bucket with rows
    since: date  # the first bucket in which rows were due
    silent: int  # whole buckets since `last_seen`
    usual: int  # buckets from one arrival to the next, typically
    rows: int  # thought missing, over one look-back at most


@dataclass(frozen=True)
class Verdict:
    """What a series shows. `unjudged` says why its volume was not judged; it may still be stale."""

    incidents: tuple[Incident, ...] = ()
    lulls: tuple[Incident, ...] = ()  # losses that a holiday may explain, always in days
    stale: Staleness | None = None
    actual: dict[date, int] = field(default_factory=dict)
    expected: dict[date, float] = field(default_factory=dict)
    smallest_sudden_loss: float | None = None  # share of one bucket's rows
    smallest_lasting_loss: float | None = None  # share of the rows, lasting a week
    unjudged: str | None = None

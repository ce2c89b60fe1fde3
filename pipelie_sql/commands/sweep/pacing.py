"""How many tables are read at once, and how much a whole sweep may spend."""

import time
from dataclasses import dataclass

from pipelie_sql_dialects.connection import Cost, Limits, size

CALM_TABLES = 5  # in a row, before one more runs at once


class Concurrency:
    """How many tables are read at once. It halves when the warehouse is busy, and recovers."""

    def __init__(self, most: int) -> None:
        self.width = self.most = most
        self._calm = 0

    def pushed_back(self) -> None:
        self.width, self._calm = max(self.width // 2, 1), 0

    def went_well(self) -> None:
        self._calm += 1
        if self._calm >= CALM_TABLES:
            self.width, self._calm = min(self.width + 1, self.most), 0


@dataclass(frozen=True)
class Allowance:
    limits: Limits
    is_reduced: bool  # below the table's own caps


class Budget:
    """Bytes are set aside before a table is read, so tables side by side cannot overspend."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._started = time.monotonic()
        self._spent = self._set_aside = 0

    @property
    def reason(self) -> str:
        is_time = self.is_out_of_time or not self.limits.max_bytes
        amount = f"{self.limits.seconds:g} s" if is_time else size(self.limits.max_bytes or 0)
        return (
            f"the sweep's budget of {amount} ran out, so this table goes first next time; "
            f"raise --budget-{'seconds' if is_time else 'bytes'} (0 is no budget)"
        )

    def _seconds_left(self) -> float:
        return (self.limits.seconds or float("inf")) - (time.monotonic() - self._started)

    def _bytes_left(self) -> float:
        return (self.limits.max_bytes or float("inf")) - self._spent - self._set_aside

    @property
    def is_out_of_time(self) -> bool:
        return self._seconds_left() <= 0

    def must_wait(self, caps: Limits) -> bool:
        """Whether the tables that run now may yet give back bytes that this one needs."""
        return self._set_aside > 0 and self._bytes_left() < (caps.max_bytes or float("inf"))

    def allow(self, caps: Limits) -> Allowance:
        """With no bytes left a table still gets one, since an unchanged table needs none."""
        seconds, most = caps.seconds or 0, caps.max_bytes or 0
        if self.limits.seconds:
            seconds = min(seconds or float("inf"), max(self._seconds_left(), 0.001))
        if self.limits.max_bytes:
            most = int(min(most or float("inf"), max(self._bytes_left(), 1)))
            self._set_aside += most
        is_reduced = (seconds, most) != (caps.seconds or 0, caps.max_bytes or 0)
        return Allowance(Limits(seconds, most), is_reduced)

    def charge(self, allowance: Allowance, cost: Cost) -> None:
        if self.limits.max_bytes:
            self._set_aside -= allowance.limits.max_bytes or 0
            self._spent += cost.bytes_scanned or 0

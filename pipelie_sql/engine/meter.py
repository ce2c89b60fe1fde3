"""One table's caps and bill, over however many readings it takes."""

import time
from dataclasses import replace

from pipelie_sql.core.options import Options
from pipelie_sql_dialects.connection import Cost, Limits


class Meter:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.cost = Cost()
        self._started = time.monotonic()

    def left(self, share: float = 1) -> Limits:
        """This share of what is not yet spent. Never 0, which would mean no cap."""
        seconds, most = self.limits.seconds, self.limits.max_bytes
        spent = int(10 * (time.monotonic() - self._started)) / 10
        return Limits(
            seconds and max(share * (seconds - spent), 0.001),
            most and max(int(share * (most - (self.cost.bytes_scanned or 0))), 1),
        )

    def capped(self, options: Options, share: float = 1) -> Options:
        left = self.left(share)
        return replace(options, timeout=left.seconds, max_bytes=left.max_bytes)

    def add(self, cost: Cost) -> None:
        self.cost.add(cost)
        self.cost.seconds = round(time.monotonic() - self._started, 3)

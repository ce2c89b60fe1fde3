"""Steps and ramps in a level that is on a random walk.

An EWMA whose weight suits each day's noise (a Kalman filter) forecasts the level. A backward,
discounted CUSUM of its errors then gives the likelihood ratio of a step on each day. Any other
shape is a sum of steps, so one pass scores them all.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf

NOTABLE = 3.0  # standard deviations; a weaker shift is under every limit for an incident
WORTH_TRYING = 1.5  # for a day to be tried as the start of a step, which saves most of the time
SURGE = 6.0  # for both edges of a long rise, whose end is then no drop
END_COST = 3.0  # of z squared, for the freedom to choose an end
RAMP_COST = 2.0  # so that a step wins a near tie
BRIEF_RISE, BRIEF_FALL = 7, 14  # days; the edges of a longer step must each stand out, and match
LEAST_MATCH, MOST_MATCH = 0.7, 1.4  # the ratio of two edges that match
OUTLIER_DAYS = 2  # so short a step is no level, and is hidden from the rest of the search
SHORTEST_RAMP = 7  # days; a shorter one cannot be told from a step
MOST_SHIFTS = 16  # bounds the time that a very unsteady series takes


@dataclass(frozen=True)
class LevelShift:
    start: int
    stop: int  # exclusive
    ramp: bool
    size: float  # log ratio; for a ramp, on its last day
    z: float

    def effect(self, day: int) -> float:
        return self.size * ((day - self.start + 1) / (self.stop - self.start) if self.ramp else 1)


def find_shifts(values: Sequence[float], noise: Sequence[float], walk: float) -> list[LevelShift]:
    """The shifts, each taken out before a weaker one is sought. Infinite noise hides a day."""
    values, noise = list(values), list(noise)
    shifts: list[LevelShift] = []
    while len(shifts) < MOST_SHIFTS:
        chart = ControlChart(values, noise, walk)
        shift = max(chart.candidates(), key=chart.merit, default=None)
        if shift is None:
            break
        shifts.append(shift)
        for day in range(shift.start, shift.stop):
            values[day] -= shift.effect(day)
            if shift.stop - shift.start <= OUTLIER_DAYS:
                noise[day] = inf
    return shifts


class ControlChart:
    def __init__(self, values: Sequence[float], noise: Sequence[float], walk: float) -> None:
        self.end = len(values)
        self.seen = [day for day, variance in enumerate(noise) if variance < inf]
        level, doubt = values[self.seen[0]] if self.seen else 0.0, 100.0
        errors, weights = [], []
        self.memory: list[float] = []  # the share of a step that tomorrow's error still shows
        for value, variance in zip(values, noise, strict=True):
            weight = 1 / (doubt + variance)
            gain = doubt * weight
            errors.append(value - level)
            weights.append(weight)
            self.memory.append(1 - gain)
            level += gain * (value - level)
            doubt = doubt * (1 - gain) + walk
        self.cusum = [0.0] * (self.end + 1)
        self.variance = [0.0] * (self.end + 1)
        for day in reversed(range(self.end)):
            memory = self.memory[day]
            self.cusum[day] = errors[day] * weights[day] + memory * self.cusum[day + 1]
            self.variance[day] = weights[day] + memory**2 * self.variance[day + 1]

    def merit(self, shift: LevelShift) -> float:
        return shift.z**2 - END_COST * (shift.stop < self.end) - RAMP_COST * shift.ramp

    def candidates(self) -> Iterator[LevelShift]:
        edges = {day: self.cusum[day] / self.variance[day] ** 0.5 for day in self.seen[1:]}
        for start, z in edges.items():
            if abs(z) > WORTH_TRYING:
                yield from self._steps(start, z)
        for stop in [*(day for day, z in edges.items() if z > NOTABLE), self.end]:
            yield from self._ramps(stop)

    def _steps(self, start: int, edge: float) -> Iterator[LevelShift]:
        cusum, variance, memory = self.cusum, self.variance, 1.0
        for stop in range(start + 1, self.end + 1):
            memory *= self.memory[stop - 1]
            if stop < self.end and self.memory[stop] == 1:
                continue
            distant = stop < self.end and stop - start > (BRIEF_RISE if edge > 0 else BRIEF_FALL)
            if distant and not self._undoes(start, stop):
                continue
            score = cusum[start] - cusum[stop]
            weight = variance[start] + (1 - 2 * memory) * variance[stop]
            if score**2 > NOTABLE**2 * weight > 0:
                yield LevelShift(start, stop, False, score / weight, score / weight**0.5)

    def _undoes(self, start: int, stop: int) -> bool:
        """Whether two edges match. Otherwise any step would pass for the end of an earlier one."""
        least = SURGE if self.cusum[start] > 0 else NOTABLE
        if min(self.cusum[day] ** 2 / self.variance[day] for day in (start, stop)) < least**2:
            return False
        first, second = (self.cusum[day] / self.variance[day] for day in (start, stop))
        return LEAST_MATCH < -first / second < MOST_MATCH

    def _ramps(self, stop: int) -> Iterator[LevelShift]:
        """Falling ramps: a step on each day, all undone at `stop`."""
        total = own = ahead = reach = 0.0
        memory = 1.0
        for start in range(stop - 1, SHORTEST_RAMP, -1):
            length = stop - start
            total += self.cusum[start]
            ahead *= self.memory[start]
            own += self.variance[start] + 2 * ahead
            ahead += self.variance[start]
            memory *= self.memory[start]
            reach += memory
            score = total - length * self.cusum[stop]
            weight = own + length * (length - 2 * reach) * self.variance[stop]
            if length >= SHORTEST_RAMP and score < 0 and score**2 > NOTABLE**2 * weight > 0:
                yield LevelShift(start, stop, True, length * score / weight, score / weight**0.5)

"""A step in a daily level, such as a column's share of NULLs: sudden, large and out of habit."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise, product
from math import sqrt
from statistics import median
from typing import Literal, NamedTuple

FEWEST_BEFORE = 5  # days
NEARBY = 14  # days on one side of an edge that set its level
STEP_Z = 6.0
WANDER = 5.0  # a step is this many times the level's own slow swings
SHARP = 0.7  # of a step happens at its edge
HABIT = 3  # this many short steps are a rhythm, such as a monthly billing run

Recovery = Literal["full", "partial"]


class DayValue(NamedTuple):
    day: date
    value: float
    rows: float  # behind the value


@dataclass(frozen=True)
class Step:
    since: date
    until: date | None  # the last bad day; None while it goes on
    days: int
    before: float
    during: float
    afterwards: float | None
    recovery: Recovery | None

    @property
    def size(self) -> float:
        return self.during - self.before

    def shares_edge(self, other: "Step") -> bool:
        """Whether the two begin or end together, or one begins as the other ends."""
        edges = ([s.since, *([s.until] if s.until else [])] for s in (self, other))
        return any(abs((ours - theirs).days) <= 2 for ours, theirs in product(*edges))

    def measured_on(self, readings: Sequence[DayValue]) -> "Step":
        """The same days, with the levels of another series."""
        last = self.until or date.max
        before = [r.value for r in readings if r.day < self.since][-NEARBY:]
        during = [r.value for r in readings if self.since <= r.day <= last]
        after = [r.value for r in readings if r.day > last][:NEARBY]
        return replace(
            self,
            before=median(before or during or [0.0]),
            during=median(during or before or [0.0]),
            afterwards=median(after) if after else None,
        )


def find_step(
    readings: Sequence[DayValue],
    least: float,
    signs: Iterable[int] = (1, -1),
    is_share: bool = True,
) -> Step | None:
    """The latest step of at least `least`, upwards for the sign 1 and downwards for -1."""
    values = [reading.value for reading in readings]
    if len(values) <= FEWEST_BEFORE or max(values) - min(values) < least:
        return None
    adjusted = _without_weekdays(readings)
    steps: list[Step] = []
    for sign in signs:
        found: list[Step] = []
        rest = _Series(readings, adjusted, sign, is_share)
        while len(found) < HABIT and (step := rest.strongest(least)):
            found.append(step)
            rest = rest.without(step)
        latest = _last([step for step in found if not any(_remains(step, of) for of in found)])
        others = [step for step in found if step is not latest]
        is_habit = latest and len(found) == HABIT and all(_alike(latest, s) for s in others)
        if latest and not is_habit:
            steps.append(_with_repair(latest, readings, least, is_share))
    # The end of one step is the start of its mirror image, which is no second step.
    return min(steps, key=lambda step: step.since, default=None) if _mirror(steps) else _last(steps)


def _remains(step: Step, of: Step) -> bool:
    """Whether a step is only what a partial repair left of another."""
    return (
        of.until is not None and of.recovery == "partial" and 0 < (step.since - of.until).days <= 3
    )


def _with_repair(step: Step, readings: Sequence[DayValue], least: float, is_share: bool) -> Step:
    """A step that seems to go on may have been repaired by less than half."""
    bad = [reading for reading in readings if reading.day >= step.since]
    if step.until or len(bad) <= FEWEST_BEFORE:
        return step
    towards = -1 if step.size > 0 else 1
    series = _Series(bad, _without_weekdays(bad), towards, is_share)
    repair = series.strongest(max(least, 0.2 * abs(step.size)))
    if not repair or repair.until:
        return step
    worst = [reading.day for reading in bad if reading.day < repair.since]
    return Step(
        step.since, worst[-1], len(worst), step.before, repair.before, repair.during, "partial"
    )


def _alike(step: Step, other: Step) -> bool:
    return step.days <= other.days + 2 and abs(step.size) <= 2 * abs(other.size)


def _mirror(steps: Sequence[Step]) -> bool:
    if len(steps) < 2:
        return False
    first, second = sorted(steps, key=lambda step: step.since)
    return first.until is None or (second.since - first.until).days <= 3


def _last(steps: Sequence[Step]) -> Step | None:
    return max(steps, key=lambda step: step.since, default=None)


def _without_weekdays(readings: Sequence[DayValue]) -> list[float]:
    """Each value less its weekday's usual distance from the week around it."""
    values = [reading.value for reading in readings]
    gaps: list[list[float]] = [[] for _ in range(7)]
    for at, reading in enumerate(readings):
        week = sorted(values[max(at - 3, 0) : at + 4])
        gaps[reading.day.weekday()].append(reading.value - week[len(week) // 2])
    offsets = [median(weekday) if len(weekday) >= 3 else 0.0 for weekday in gaps]
    return [reading.value - offsets[reading.day.weekday()] for reading in readings]


class _Series:
    """Readings turned so that the step sought is a rise."""

    def __init__(
        self, readings: Sequence[DayValue], adjusted: Sequence[float], sign: int, is_share: bool
    ) -> None:
        self.readings, self.adjusted, self.sign, self.is_share = readings, adjusted, sign, is_share
        self.x = [sign * value for value in adjusted]
        self.usual_rows = median(reading.rows for reading in readings)
        self.weights = [min(reading.rows / self.usual_rows, 1.0) for reading in readings]

    def without(self, step: Step) -> "_Series":
        last = step.until or date.max
        kept = [at for at, r in enumerate(self.readings) if not step.since <= r.day <= last]
        readings, adjusted = [self.readings[at] for at in kept], [self.adjusted[at] for at in kept]
        return _Series(readings, adjusted, self.sign, self.is_share)

    def strongest(self, least: float) -> Step | None:
        """Runs are sought above the early level, then above the usual one and the latest one."""
        x = self.x
        for base in dict.fromkeys((median(x[:NEARBY]), median(x), median(x[-3 * NEARBY :]))):
            run = self._best_run(base + least / 2)
            for _ in range(4):  # the best edges are where the values cross half way
                if not run:
                    break
                bar = (self._mean(self._before(run)) + self._mean(run[: 2 * NEARBY])) / 2
                run, previous = self._best_run(bar, run), run
                if run == previous:
                    break
            if run and (step := self._judge(run, least)):
                return step
        return None

    def _best_run(self, bar: float, near: range | None = None) -> range:
        """The run of days that lies furthest above the bar in sum."""
        first = FEWEST_BEFORE if near is None else max(FEWEST_BEFORE, near.start - NEARBY)
        best, best_total, start, total = range(0), 0.0, first, 0.0
        for at in range(first, len(self.x)):
            if total <= 0:
                start, total = at, 0.0
            total += (self.x[at] - bar) * self.weights[at]
            if total > best_total:
                best, best_total = range(start, at + 1), total
        return best

    def _before(self, run: range) -> range:
        days = NEARBY if self.usual_rows >= 10 else 4 * NEARBY
        return range(max(run.start - days, 0), run.start)

    def _mean(self, days: Sequence[int]) -> float:
        return self._weighted(days, self.x.__getitem__)

    def _level(self, days: Sequence[int]) -> float:
        return self._weighted(days, lambda at: self.readings[at].value)

    def _weighted(self, days: Sequence[int], value: Callable[[int], float]) -> float:
        weights = self.weights
        return sum(value(at) * weights[at] for at in days) / sum(weights[at] for at in days)

    def _error(self, days: Sequence[int], noise: float, share: float) -> float:
        """Of the mean of these days. A share is at least as noisy as its rows make it."""
        rows = sum(self.readings[at].rows for at in days)
        chance = share * (1 - share) / rows + 0.25 / rows**2 if self.is_share else 0.0
        return sqrt(max(noise**2 / sum(self.weights[at] for at in days), chance))

    def _wander(self, stop: int, variance: float) -> float:
        """How far the level strayed in a few days, beyond the noise of single days."""
        x = self.x
        moves = [abs(x[at] - x[at - 7]) for at in range(7, stop)]
        spread = 1.05 * median(moves) if len(moves) >= 7 else 0.0
        return sqrt(max(spread**2 - variance, 0))

    def _gain_over_slope(self, before: range, after: range) -> float:
        """How much more of the squared error two levels explain than one straight line."""
        days, weights = [*before, *after], self.weights
        mean, middle = self._mean(days), self._weighted(days, float)
        levels = sum(
            (self._mean(side) - mean) ** 2 * sum(weights[at] for at in side)
            for side in (before, after)
        )
        moment = sum(weights[at] * (at - middle) * (self.x[at] - mean) for at in days)
        return levels - moment**2 / sum(weights[at] * (at - middle) ** 2 for at in days)

    def _judge(self, run: range, least: float) -> Step | None:
        x, before, early = self.x, self._before(run), run[: 2 * NEARBY]
        base = self._mean(before)
        size = self._mean(early) - base
        if size < least:
            return None
        # Few days say little of the noise, so it is taken to be larger.
        moves = [abs(b - a) for a, b in pairwise(x[: run.start])]
        noise = max(1.05 * median(moves), 0.7 * sum(moves) / len(moves)) * (1 + 4 / len(moves))
        usual, raised = self._level(before), self._level(early)
        pooled = self._level([*before, *early])
        errors = (self._error(days, noise, pooled) for days in (before, early))
        if size < STEP_Z * sqrt(sum(error**2 for error in errors)):
            return None

        def is_touched(at: int) -> bool:
            """A change seldom comes at midnight, so the day beside a run may be partly bad."""
            quiet = [day for day in before if day != at]
            error = self._error([at], noise, self._level(quiet))
            return x[at] - self._mean(quiet) > max(4 * error, 0.03 * size)

        start = run.start - is_touched(run.start - 1)
        stop = run.stop + (run.stop < len(x) and is_touched(run.stop))
        # An edge is judged on as few days as show it clearly.
        width = 1 + int((6 * self._error([start], noise, pooled) / size) ** 2)
        inner = range(start + 1, run.stop) or run
        outer = range(max(start - width, 0), start)
        if self._mean(inner[:width]) - self._mean(outer) < SHARP * size:
            return None
        if self._mean(outer) - base > 0.1 * size + 3 * self._error(outer, noise, usual):
            return None
        sides = range(max(start - NEARBY, 0), start), inner[:NEARBY]
        variance = self._error(before, noise, pooled) ** 2 * sum(self.weights[at] for at in before)
        if self._gain_over_slope(*sides) < 8 * variance:
            return None
        if size < WANDER * self._wander(start, variance):
            return None
        # Days as odd as these have come before: the level swings by itself.
        far = max(0.75 * size, 4 * self._error([start], noise, usual))
        if sum(x[at] - base > far for at in range(start)) > max(0.25 * start, 2):
            return None
        return self._described(range(start, stop), run, before, noise, raised)

    def _described(
        self, bad: range, run: range, before: range, noise: float, raised: float
    ) -> Step:
        before = range(before.start, bad.start)
        after = range(bad.stop, len(self.x))[:NEARBY]
        size = self._mean(run) - self._mean(before)
        until, afterwards = None, None
        recovery: Recovery | None = None
        if after:
            fall = self._mean(run) - self._mean(after)
            if fall > max(3 * self._error(after, noise, raised), 0.25 * size):
                left = size - fall - 3 * self._error(after, noise, self._level(after))
                recovery = "partial" if left > 0.1 * size else "full"
                # What is left of a partial repair also touches the day after the run.
                last = run[-1] if recovery == "partial" else bad[-1]
                until, afterwards = self.readings[last].day, self._level(after)
        whole = run[1:] if len(run) > 2 and run.start == bad.start else run
        return Step(
            since=self.readings[bad.start].day,
            until=until,
            days=len(bad) if until else len(self.x) - bad.start,
            before=self._level(before),
            during=self._level(whole),
            afterwards=afterwards,
            recovery=recovery,
        )

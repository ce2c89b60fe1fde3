"""Finds a step in a daily figure, such as a share of NULLs: a sudden, large and unusual change."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise, product
from math import sqrt
from statistics import median
from typing import Literal, NamedTuple

from .comparison import Share, SharePolicy, has_risen

FEWEST_BEFORE = 5  # days, without which a step has no level to start from
NEARBY = 14  # days on one side of an edge that set its level: each weekday twice
THIN_DAY = 10  # rows; under this a level needs four times as many days
LASTING = 3  # days; a holiday or a promotion is over sooner
RECURRING = 3  # this many like steps are a routine, such as a monthly billing run
ALIKE = 2  # times the size of an earlier step, up to which a step repeats it
SAME_EDGE = 2  # days by which two figures may date one change apart
NEXT_DAYS = 3  # a step that starts so soon after another's end follows from it, over a weekend too
FEWEST_WEEKS = 3  # for a weekday's median to shrug off one odd day

# Standard errors. Every day of every column is a chance of a false step, so a step needs most.
STEP_Z = 6.0
DAY_Z = 4.0  # one day stands out
LEVEL_Z = 3.0  # two levels differ, once the step is known
SLOPE_GAIN = 8  # variances by which two levels fit better than a line: about LEVEL_Z squared
SLOW_SWINGS = 5.0  # a step is this many times the level's usual change in a week
# From the moves between days to a standard deviation. The mean sees rare bursts, and is discounted.
PER_MEDIAN_MOVE, PER_MEAN_MOVE = 1.05, 0.7
DOUBTED_DAYS = 4  # noise that was measured on so few days is taken to be twice as large

# Parts of a step's size.
SHARP = 0.7  # happens at the edge; with less, it is a slope
TRACE = 0.03  # on the day beside a step, about an hour's worth, makes that day part of it
SLIGHT = 0.1  # may come early, or stay after a full repair
REPAIRED = 0.25  # must be undone for the step to have ended
SMALL_REPAIR = 0.2  # is enough where the repair is itself a clear step
AS_ODD = 0.75  # makes an earlier day about as odd as the step's days
ODD_SHARE, ODD_DAYS = 0.25, 2  # with more such days than both, the figure swings by itself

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

    def lasts(self, or_size: float) -> bool:
        """Whether it outlasts a holiday or a promotion, or is too large to be one."""
        return self.days >= LASTING or abs(self.size) >= or_size

    def shares_edge(self, other: "Step") -> bool:
        """Whether the two begin or end together, or one begins as the other ends."""
        edges = ([s.since, *([s.until] if s.until else [])] for s in (self, other))
        return any(abs((ours - theirs).days) <= SAME_EDGE for ours, theirs in product(*edges))

    def measured_on(self, daily: Sequence[DayValue]) -> "Step":
        """The same days, with the levels of another series."""
        last = self.until or date.max
        before = [r.value for r in daily if r.day < self.since][-NEARBY:]
        during = [r.value for r in daily if self.since <= r.day <= last]
        after = [r.value for r in daily if r.day > last][:NEARBY]
        return replace(
            self,
            before=median(before or during or [0.0]),
            during=median(during or before or [0.0]),
            afterwards=median(after) if after else None,
        )


def find_rise(shares: Sequence[DayValue], policy: SharePolicy) -> Step | None:
    """The latest step up in a share. One under the policy's points must last, and be sure."""
    if (step := find_step(shares, policy.points, [1])) or not shares:
        return step
    usual = min(median(day.value for day in days) for days in (shares[:NEARBY], shares))
    limit = policy.limit(usual)
    if limit >= usual + policy.points or not (step := find_step(shares, limit - usual, [1])):
        return None
    before = sum(day.rows for day in shares if day.day < step.since)
    during = sum(day.rows for day in shares if step.since <= day.day <= (step.until or date.max))
    is_rise = has_risen(Share(step.before, before), Share(step.during, during), policy)
    return step if is_rise and step.days >= LASTING else None


def find_step(
    daily: Sequence[DayValue],
    least: float,
    signs: Iterable[int] = (1, -1),
    is_share: bool = True,
) -> Step | None:
    """The latest step of at least `least`, upwards for the sign 1 and downwards for -1."""
    values = [point.value for point in daily]
    if len(values) <= FEWEST_BEFORE or max(values) - min(values) < least:
        return None
    adjusted = _without_weekdays(daily)
    steps: list[Step] = []
    for sign in signs:
        found: list[Step] = []
        rest = _Series(daily, adjusted, sign, is_share)
        while len(found) < RECURRING and (step := rest.strongest(least)):
            found.append(step)
            rest = rest.without(step)
        latest = _last([step for step in found if not any(_remains(step, of) for of in found)])
        others = [step for step in found if step is not latest]
        is_routine = latest and len(found) == RECURRING and all(_alike(latest, s) for s in others)
        if latest and not is_routine:
            steps.append(_with_repair(latest, daily, least, is_share))
    # The end of one step is the start of its mirror image, which is no second step.
    return min(steps, key=lambda step: step.since, default=None) if _mirror(steps) else _last(steps)


def _remains(step: Step, of: Step) -> bool:
    """Whether a step is only what a partial repair left of another."""
    gap = (step.since - of.until).days if of.until and of.recovery == "partial" else 0
    return 0 < gap <= NEXT_DAYS


def _with_repair(step: Step, daily: Sequence[DayValue], least: float, is_share: bool) -> Step:
    """The step, ended at its repair if one undid less than half of it."""
    bad = [point for point in daily if point.day >= step.since]
    if step.until or len(bad) <= FEWEST_BEFORE:
        return step
    towards = -1 if step.size > 0 else 1
    series = _Series(bad, _without_weekdays(bad), towards, is_share)
    repair = series.strongest(max(least, SMALL_REPAIR * abs(step.size)))
    if not repair or repair.until:
        return step
    worst = [point.day for point in bad if point.day < repair.since]
    return Step(
        step.since, worst[-1], len(worst), step.before, repair.before, repair.during, "partial"
    )


def _alike(step: Step, other: Step) -> bool:
    return step.days <= other.days + SAME_EDGE and abs(step.size) <= ALIKE * abs(other.size)


def _mirror(steps: Sequence[Step]) -> bool:
    if len(steps) < 2:
        return False
    first, second = sorted(steps, key=lambda step: step.since)
    return first.until is None or (second.since - first.until).days <= NEXT_DAYS


def _last(steps: Sequence[Step]) -> Step | None:
    return max(steps, key=lambda step: step.since, default=None)


def _without_weekdays(daily: Sequence[DayValue]) -> list[float]:
    """Each value less its weekday's usual distance from the week around it."""
    values = [point.value for point in daily]
    gaps: list[list[float]] = [[] for _ in range(7)]
    for at, point in enumerate(daily):
        week = sorted(values[max(at - 3, 0) : at + 4])
        gaps[point.day.weekday()].append(point.value - week[len(week) // 2])
    offsets = [median(weekday) if len(weekday) >= FEWEST_WEEKS else 0.0 for weekday in gaps]
    return [point.value - offsets[point.day.weekday()] for point in daily]


class _Series:
    """Daily values, turned so that the step sought is a rise."""

    def __init__(
        self, daily: Sequence[DayValue], adjusted: Sequence[float], sign: int, is_share: bool
    ) -> None:
        self.daily, self.adjusted, self.sign, self.is_share = daily, adjusted, sign, is_share
        self.x = [sign * value for value in adjusted]
        self.usual_rows = median(point.rows for point in daily)
        self.weights = [min(point.rows / self.usual_rows, 1.0) for point in daily]

    def without(self, step: Step) -> "_Series":
        last = step.until or date.max
        kept = [at for at, r in enumerate(self.daily) if not step.since <= r.day <= last]
        daily, adjusted = [self.daily[at] for at in kept], [self.adjusted[at] for at in kept]
        return _Series(daily, adjusted, self.sign, self.is_share)

    def strongest(self, least: float) -> Step | None:
        """The clearest step above the early level, or else the usual one or the latest one."""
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
        days = NEARBY if self.usual_rows >= THIN_DAY else 4 * NEARBY
        return range(max(run.start - days, 0), run.start)

    def _mean(self, days: Sequence[int]) -> float:
        return self._weighted(days, self.x.__getitem__)

    def _level(self, days: Sequence[int]) -> float:
        return self._weighted(days, lambda at: self.daily[at].value)

    def _weighted(self, days: Sequence[int], value: Callable[[int], float]) -> float:
        weights = self.weights
        return sum(value(at) * weights[at] for at in days) / sum(weights[at] for at in days)

    def _error(self, days: Sequence[int], noise: float, share: float) -> float:
        """The standard error of these days' mean. A share's is at least what its rows give."""
        rows = sum(self.daily[at].rows for at in days)
        chance = share * (1 - share) / rows + 0.25 / rows**2 if self.is_share else 0.0
        return sqrt(max(noise**2 / sum(self.weights[at] for at in days), chance))

    def _slow_swing(self, stop: int, variance: float) -> float:
        """How far the level strayed in a few days, beyond the noise of single days."""
        x = self.x
        moves = [abs(x[at] - x[at - 7]) for at in range(7, stop)]
        spread = PER_MEDIAN_MOVE * median(moves) if len(moves) >= 7 else 0.0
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
        moves = [abs(b - a) for a, b in pairwise(x[: run.start])]
        noise = max(PER_MEDIAN_MOVE * median(moves), PER_MEAN_MOVE * sum(moves) / len(moves))
        noise *= 1 + DOUBTED_DAYS / len(moves)
        usual, raised = self._level(before), self._level(early)
        pooled = self._level([*before, *early])
        errors = (self._error(days, noise, pooled) for days in (before, early))
        if size < STEP_Z * sqrt(sum(error**2 for error in errors)):
            return None

        def is_touched(at: int) -> bool:
            """Whether the day beside a run is partly bad, as a change seldom comes at midnight."""
            quiet = [day for day in before if day != at]
            error = self._error([at], noise, self._level(quiet))
            return x[at] - self._mean(quiet) > max(DAY_Z * error, TRACE * size)

        start = run.start - is_touched(run.start - 1)
        stop = run.stop + (run.stop < len(x) and is_touched(run.stop))
        # An edge is judged on as few days as show it clearly.
        width = 1 + int((STEP_Z * self._error([start], noise, pooled) / size) ** 2)
        inner = range(start + 1, run.stop) or run
        outer = range(max(start - width, 0), start)
        if self._mean(inner[:width]) - self._mean(outer) < SHARP * size:
            return None
        if self._mean(outer) - base > SLIGHT * size + LEVEL_Z * self._error(outer, noise, usual):
            return None
        sides = range(max(start - NEARBY, 0), start), inner[:NEARBY]
        variance = self._error(before, noise, pooled) ** 2 * sum(self.weights[at] for at in before)
        if self._gain_over_slope(*sides) < SLOPE_GAIN * variance:
            return None
        if size < SLOW_SWINGS * self._slow_swing(start, variance):
            return None
        far = max(AS_ODD * size, DAY_Z * self._error([start], noise, usual))
        if sum(x[at] - base > far for at in range(start)) > max(ODD_SHARE * start, ODD_DAYS):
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
            if fall > max(LEVEL_Z * self._error(after, noise, raised), REPAIRED * size):
                left = size - fall - LEVEL_Z * self._error(after, noise, self._level(after))
                recovery = "partial" if left > SLIGHT * size else "full"
                # What is left of a partial repair also touches the day after the run.
                last = run[-1] if recovery == "partial" else bad[-1]
                until, afterwards = self.daily[last].day, self._level(after)
        whole = run[1:] if len(run) > 2 and run.start == bad.start else run
        return Step(
            since=self.daily[bad.start].day,
            until=until,
            days=len(bad) if until else len(self.x) - bad.start,
            before=self._level(before),
            during=self._level(whole),
            afterwards=afterwards,
            recovery=recovery,
        )

"""Which movements of a daily series are incidents, and what was expected in their place."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from math import exp, expm1, inf, log
from statistics import median

from .baseline import NEARBY, RECENT, SeriesModel, neighbours
from .calendar import DAYS_OFF, DayKind
from .shifts import ControlChart, LevelShift, find_shifts
from .spans import Span, runs, z_score
from .verdict import Variant

# Limits in standard deviations, set for about one false alarm in 25 clean fortnights.
STEP_Z = 4.0
LEAK_Z = 3.3  # lower, since a ramp has had to fit better than any step
OLD_Z = 6.0  # there are many more old days than recent ones to be fooled by
ENDED_Z = 1.5  # added once a loss is over, since natural dips end too
DAY_Z = 5.0  # single days have heavier tails than runs
SPIKE_Z = 4.5  # for a recent day
DOUBLED_Z = 12.0  # a lasting rise is mostly good news, so it must be beyond doubt
# The least change worth a finding, as a share of the rows. Healthy feeds make smaller ones.
LASTING_LOSS = 0.08
LEAK_LOSS = 0.10
OLD_LEAK_LOSS = 0.20
DAY_LOSS = 0.35
EXCUSED_LOSS = 0.48  # near a holiday, or on the last day, whose rows may be late
COLLAPSE = 0.85  # more than any holiday explains
DAY_GAIN = 0.65  # a load that ran twice on a weak day still reaches it
DOUBLED_WITHIN = 0.1  # in logs; a lasting rise of another size is growth

SHORTEST_RUN = 3  # ordinary days; fewer are judged one by one
FEWEST_BESIDE = 5  # days on one side of a day, for their median to be its level
DIP_DAYS = 4  # the nearest, which are low too if the day lies in a natural dip
LEAK_LAG = 3  # days: a fitted ramp begins before rows are measurably missing
LONG_LEAK = 28  # days; a shorter one lies mostly in the recent days, which are not learnt from
LEAK_HISTORY = 0.5  # days before a leak, per day of it; with fewer, the slope is the trend
CONFIRMED = 0.6  # the share of a fitted loss that plain medians must confirm
BEYOND_GROWTH = 1 / 3  # of the least loss: a feed that only stopped growing has lost nothing
FALLEN, RECOVERED = 1 / 2, 1 / 3  # of a drop's depth: a day lower is in it, a level higher is out
HOLIDAY_NOISE = 4.0  # times the usual variance, on the days near one


class Losses:
    """Lasting and one-day incidents. Days in `hidden` are explained already."""

    def __init__(self, baseline: SeriesModel, kinds: Sequence[DayKind], hidden: set[int]) -> None:
        self.baseline, self.kinds = baseline, kinds
        self.values, self.end = baseline.adjusted, len(kinds)
        self.open = [d for d, kind in enumerate(kinds) if kind not in DAYS_OFF and d not in hidden]
        self.ordinary = [day for day in self.open if kinds[day] is DayKind.ORDINARY]
        factors = {DayKind.ORDINARY: 1, DayKind.NEAR_HOLIDAY: HOLIDAY_NOISE}
        noise = [inf] * self.end
        for day in self.open:
            noise[day] = baseline.noise[day] * factors.get(kinds[day], inf)
        self.shifts = find_shifts(self.values, noise, baseline.walk)

    def suspect_days(self) -> set[int]:
        """Days of long leaks, which would pass for a trend if they were learnt from."""
        leaks = (s for s in self.shifts if s.ramp and s.stop - s.start > LONG_LEAK)
        return {day for leak in leaks for day in range(leak.start, leak.stop)}

    def spans(self) -> list[Span]:
        lasting: list[Span] = []
        for shift in self.shifts:
            span = self._lasting(shift)
            if span and not any(_same_event(span, other) for other in lasting):
                lasting.append(span)
        return lasting + list(self._sudden(lasting))

    def expected(self, spans: Sequence[Span]) -> list[float]:
        """Each day's count, from the sound days around it or, in an incident, before it."""
        bad = {day for span in spans for day in span.buckets}
        sound = [day for day in self.ordinary if day not in bad] or self.ordinary
        levels = [self._level(neighbours(sound, day, 8) or sound) for day in range(self.end)]
        for span in spans:
            if before := _before(sound, span.start, RECENT):
                levels[span.start : span.stop] = [self._level(before)] * len(span.buckets)
        return [exp(a + b) for a, b in zip(levels, self.baseline.shape, strict=True)]

    def smallest_losses(self) -> tuple[float, float]:
        """The shares that reach the limits in one day, and in a week."""
        noise = median(self.baseline.noise[day] for day in self.ordinary[-RECENT:])
        week = ControlChart([0.0] * 35, [noise] * 35, self.baseline.walk).variance[-8]
        return (
            max(DAY_LOSS, share_at(DAY_Z, noise + 2 * self.baseline.walk)),
            max(LASTING_LOSS, share_at(STEP_Z, 1 / week)),
        )

    def _level(self, days: Sequence[int]) -> float:
        return median(self.values[day] for day in days)

    def _lasting(self, shift: LevelShift) -> Span | None:
        inside = [day for day in self.ordinary if shift.start <= day < shift.stop]
        before = _before(self.ordinary, shift.start, RECENT)
        if len(inside) < SHORTEST_RUN or len(before) < RECENT // 2:
            return None
        z = shift.z * 2 * expm1(shift.size / 2) / shift.size  # as on the root scale
        if shift.size > 0:
            doubled = z > DOUBLED_Z and abs(shift.size - log(2)) < DOUBLED_WITHIN
            return Span("spike", shift.start, shift.stop) if doubled else None
        recent = shift.start >= self.end - RECENT - (RECENT // 2 if shift.ramp else 1)
        limit = OLD_Z if not recent else LEAK_Z if shift.ramp else STEP_Z
        limit += ENDED_Z * (shift.stop < self.end)
        least = LASTING_LOSS if not shift.ramp else LEAK_LOSS if recent else OLD_LEAK_LOSS
        if -z < limit or -expm1(shift.size) < least:
            return None

        # The end of a surge or of growth is no loss: rows must be fewer than they used to be.
        level = self._level(before)
        deepest = inside[-max(SHORTEST_RUN, len(inside) // 3) :] if shift.ramp else inside[:RECENT]
        growth = max(0.0, self.baseline.trend) * (median(deepest) - median(before))
        depth = level - self._level(deepest)
        fitted = -shift.effect(int(median(deepest)))
        if depth < max(CONFIRMED * fitted, growth + BEYOND_GROWTH * least):
            return None
        if shift.ramp:
            known = shift.start >= LEAK_HISTORY * (shift.stop - shift.start)
            return Span("leak", shift.start + LEAK_LAG, shift.stop) if known else None
        return self._dated_drop(shift, inside, level)

    def _dated_drop(self, shift: LevelShift, inside: Sequence[int], level: float) -> Span:
        """The drop, begun on days near a holiday that fell too, and ended where it crept back."""
        start = shift.start
        for day in reversed(_before(self.open, start, RECENT)):
            if day in self.ordinary or self.values[day] > level + FALLEN * shift.size:
                break
            start = day
        for at in range(SHORTEST_RUN, len(inside) - RECENT + 1):
            if self._level(inside[at : at + RECENT]) > level + RECOVERED * shift.size:
                return Span("drop", start, inside[at + RECENT // 2])
        return Span("drop", start, shift.stop)

    def _sudden(self, lasting: Sequence[Span]) -> Iterator[Span]:
        # A day's peers are the ordinary days that lie in the same lasting incidents, or in none.
        regimes = [tuple(day in span.buckets for span in lasting) for day in range(self.end)]
        peers = {key: [d for d in self.ordinary if regimes[d] == key] for key in set(regimes)}
        odd = {day: self._odd(day, peers[regimes[day]]) for day in self.open}
        for variant in ("drop", "spike"):
            flags = [
                None if kind in DAYS_OFF else odd.get(day) == variant
                for day, kind in enumerate(self.kinds)
            ]
            yield from (Span(variant, run.start, run.stop) for run in runs(flags))

    def _odd(self, day: int, peers: Sequence[int]) -> Variant | None:
        """Whether a day stands out from both the days before it and the days after."""
        before = _before(peers, day, RECENT)
        after = peers[bisect_left(peers, day + 1) :][: RECENT // 2]
        if len(before) < FEWEST_BESIDE:
            return None
        levels = [self._level(side) for side in (before, after) if len(side) >= FEWEST_BESIDE]
        noise = self.baseline.noise[day] + 2 * self.baseline.walk
        low, high = (exp(self.values[day] - level) for level in (min(levels), max(levels)))
        if 1 - low >= self._least_loss(day) and z_score(low, 1, noise) < -DAY_Z:
            return "drop"
        # A doubled load stands alone, where a surge lifts the days beside it.
        alone = exp(self.values[day] - self._level(neighbours(self.open, day, NEARBY)))
        limit = SPIKE_Z if day >= self.end - RECENT else DAY_Z
        spike = min(alone, high) - 1 >= DAY_GAIN and z_score(high, 1, noise) > limit
        return "spike" if spike else None

    def _least_loss(self, day: int) -> float:
        """The loss that makes this day an incident: more near a holiday, or among low days."""
        dip = -expm1(self.values[day] - self._level(neighbours(self.open, day, DIP_DAYS)))
        if self.kinds[day] is DayKind.BRIDGE or dip < DAY_LOSS:
            return COLLAPSE
        ordinary = self.kinds[day] is DayKind.ORDINARY and day < self.end - 1
        return DAY_LOSS if ordinary else EXCUSED_LOSS


def share_at(z: float, noise: float) -> float:
    """The loss that lies `z` standard deviations down."""
    return float(1 - max(0.0, 1 - z * noise**0.5 / 2) ** 2)


def _before(days: Sequence[int], day: int, count: int) -> Sequence[int]:
    at = bisect_left(days, day)
    return days[max(0, at - count) : at]


def _same_event(a: Span, b: Span) -> bool:
    return a.overlaps(b) and (abs(a.start - b.start) <= RECENT or "leak" in (a.variant, b.variant))

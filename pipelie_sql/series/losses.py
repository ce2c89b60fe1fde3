"""Which movements of a daily series are incidents, and what was expected in their place."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from math import exp, expm1, inf, log
from statistics import median

from .baseline import RECENT, SeriesModel, neighbours
from .calendar import DayKind
from .shifts import ControlChart, LevelShift, find_shifts
from .spans import Span, runs, z_score
from .verdict import Variant

# Limits in standard deviations.
STEP_Z = 4.0
LEAK_Z = 3.3
OLD_Z = 6.0  # there are many more old days than recent ones to be fooled by
ENDED_Z = 1.5  # added once a loss is over, since natural lulls end too
DAY_Z = 5.0
SPIKE_Z = 4.5
# The least change worth a finding, as a share of the rows.
LASTING_LOSS = 0.08
LEAK_LOSS = 0.10
OLD_LEAK_LOSS = 0.20
DAY_LOSS = 0.35
EXCUSED_LOSS = 0.48  # near a holiday, or on the last day, whose rows may be late
COLLAPSE = 0.85  # more than any lull explains
DAY_GAIN = 0.65

SHORTEST_RUN = 3  # ordinary days
LEAK_LAG = 3  # days: a fitted ramp begins before rows are measurably missing
DEPTH = 0.6  # the share of a fitted loss that plain medians must confirm
HOLIDAY_NOISE = 4.0  # times the usual variance


class Losses:
    """Lasting and one-day incidents. Days in `hidden` are explained already."""

    def __init__(self, baseline: SeriesModel, kinds: Sequence[DayKind], hidden: set[int]) -> None:
        self.baseline, self.kinds = baseline, kinds
        self.values, self.end = baseline.adjusted, len(kinds)
        self.open = [
            day
            for day, kind in enumerate(kinds)
            if kind not in (DayKind.CLOSED, DayKind.HOLIDAY) and day not in hidden
        ]
        self.ordinary = [day for day in self.open if kinds[day] is DayKind.ORDINARY]
        self.noise = [inf] * self.end
        for day in self.open:
            factor = {DayKind.ORDINARY: 1, DayKind.NEAR_HOLIDAY: HOLIDAY_NOISE}.get(kinds[day], inf)
            self.noise[day] = baseline.noise[day] * factor
        self.shifts = find_shifts(self.values, self.noise, baseline.wander)

    def suspect_days(self) -> set[int]:
        """Days of long leaks, which would pass for trend and wander if they were learnt from."""
        leaks = (s for s in self.shifts if s.ramp and s.stop - s.start > 2 * RECENT)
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
        week = ControlChart([0.0] * 35, [noise] * 35, self.baseline.wander).variance[-8]
        return (
            max(DAY_LOSS, share_at(DAY_Z, noise + 2 * self.baseline.wander)),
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
            doubled = z > 2 * OLD_Z and abs(shift.size - log(2)) < 0.1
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
        if depth < DEPTH * -shift.effect(int(median(deepest))) or depth < growth + least / 3:
            return None
        if shift.ramp:
            # With little history before it, a slope is the table's trend.
            known = 2 * shift.start >= shift.stop - shift.start
            return Span("leak", shift.start + LEAK_LAG, shift.stop) if known else None
        return self._dated_drop(shift, inside, level)

    def _dated_drop(self, shift: LevelShift, inside: Sequence[int], level: float) -> Span:
        """Begin on days near a holiday that had fallen too; end where the level crept back."""
        start = shift.start
        for day in reversed(_before(self.open, start, RECENT)):
            if self.kinds[day] is DayKind.ORDINARY or self.values[day] > level + shift.size / 2:
                break
            start = day
        for at in range(SHORTEST_RUN, len(inside) - RECENT + 1):
            if self._level(inside[at : at + RECENT]) > level + shift.size / 3:
                return Span("drop", start, inside[at + RECENT // 2])
        return Span("drop", start, shift.stop)

    def _sudden(self, lasting: Sequence[Span]) -> Iterator[Span]:
        # A day's peers are the ordinary days that lie in the same lasting incidents, or in none.
        regimes = [tuple(day in span.buckets for span in lasting) for day in range(self.end)]
        peers = {key: [d for d in self.ordinary if regimes[d] == key] for key in set(regimes)}
        odd = {day: self._odd(day, peers[regimes[day]]) for day in self.open}
        for variant in ("drop", "spike"):
            flags = [
                None if kind in (DayKind.CLOSED, DayKind.HOLIDAY) else odd.get(day) == variant
                for day, kind in enumerate(self.kinds)
            ]
            yield from (Span(variant, run.start, run.stop) for run in runs(flags))

    def _odd(self, day: int, peers: Sequence[int]) -> Variant | None:
        """Whether a day stands out from both the days before it and the days after."""
        before = _before(peers, day, RECENT)
        after = peers[bisect_left(peers, day + 1) :][: RECENT // 2]
        if len(before) < 5:
            return None
        levels = [self._level(side) for side in (before, after) if len(side) >= 5]
        noise = self.baseline.noise[day] + 2 * self.baseline.wander
        low, high = (exp(self.values[day] - level) for level in (min(levels), max(levels)))
        if 1 - low >= self._least_loss(day) and z_score(low, 1, noise) < -DAY_Z:
            return "drop"
        # A doubled load stands alone, where a surge lifts the days beside it.
        alone = exp(self.values[day] - self._level(neighbours(self.open, day, 6)))
        limit = SPIKE_Z if day >= self.end - RECENT else DAY_Z
        spike = min(alone, high) - 1 >= DAY_GAIN and z_score(high, 1, noise) > limit
        return "spike" if spike else None

    def _least_loss(self, day: int) -> float:
        """A day that is low with the days around it, or beside a holiday, may be in a lull."""
        dip = -expm1(self.values[day] - self._level(neighbours(self.open, day, 4)))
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

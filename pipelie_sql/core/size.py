"""How large a finding is, and when it has become clearly worse."""

from dataclasses import asdict, dataclass
from typing import Any

from .findings import Finding
from .traits import Trait
from .translated import translated

RETURNS_AT = 1.5  # times its accepted size, an accepted finding is shown again
ALERTS_AT = 3.0  # times its alerted size, an open finding is alerted again
MOST_ROWS = 20  # times as many rows are worse even at the same share, as the table has grown
CHANCE = 9  # three standard deviations, squared
FEWEST_MORE = 3  # rows
LEAST_RISE = 0.05  # of a share that is an estimate, and not a count

_LISTS = ("labels", "keys", "only_left", "only_right", "retyped")


@dataclass(frozen=True)
class Size:
    """Each figure is None where it says nothing of this kind of finding."""

    rows: int | None = None
    share: float | None = None
    times: float | None = None  # a ratio, or a count of things other than rows

    def __bool__(self) -> bool:
        return bool(self.to_dict())

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Size":
        kinds = {"rows": int, "share": float, "times": float}
        return cls(**{name: kind(stored[name]) for name, kind in kinds.items() if name in stored})

    def exceeds(self, then: "Size", factor: float) -> bool:
        if self.times and then.times and self.times >= factor * then.times:
            return True
        if self.rows is not None and then.rows is not None:
            return has_grown(self.rows, self.share, then.rows, then.share, factor)
        if self.share is None or then.share is None:
            return False
        return self.share >= then.share + LEAST_RISE and _odds_rose(self.share, then.share, factor)


@translated
def has_grown(
    rows: int, share: float | None, old_rows: int, old_share: float | None, factor: float
) -> bool:
    """Whether more rows are at fault than before, by `factor` and by more than chance."""
    if not share or not old_share:
        more: float = rows - old_rows
        return rows >= factor * old_rows and more >= FEWEST_MORE and more * more > CHANCE * old_rows
    if old_share < 0.5 and rows >= MOST_ROWS * old_rows:
        return True
    expected = old_share * rows / share
    more = rows - expected
    is_sure = more >= FEWEST_MORE and more * more > CHANCE * expected * (1 - old_share)
    return is_sure and _odds_rose(share, old_share, factor)


@translated
def _odds_rose(share: float, old_share: float, factor: float) -> bool:
    """By odds, since a share of 90% cannot rise by half and yet 99% is far worse."""
    return share * (1 - old_share) >= factor * old_share * (1 - share)


def size_of(finding: Finding) -> Size:
    """An incident is sized by its depth, since its rows add up with each day that it lasts."""
    seen = finding.evidence
    if finding.has(Trait.BY_ARRIVALS) and "expected" in seen:
        ratio = seen["actual"] / (seen["expected"] or 1)
        is_spike = finding.has(Trait.ADDS_ROWS)
        return Size(times=round(ratio, 2)) if is_spike else Size(share=round(1 - ratio, 4))
    before, after = seen.get("before"), seen.get("after")
    if isinstance(before, int | float) and isinstance(after, int | float):
        if finding.has(Trait.AS_RATIO):
            low, high = sorted((abs(before), abs(after)))
            return Size(times=float(f"{high / low:.3g}") if low else None)
        if finding.has(Trait.STEP):
            return Size(share=round(abs(after - before), 4))
    if finding.has(Trait.INCIDENT):
        return Size()
    rows = seen.get("rows") or None
    times = sum(len(seen.get(name, ())) for name in _LISTS) or None
    if rows and "extra_rows" in seen:
        times = round(seen["extra_rows"] / rows, 2)
    # A fault that had ended should gain no rows, however the table grows.
    share = None if finding.until else seen.get("share", seen.get("distance"))
    return Size(rows, share, times)

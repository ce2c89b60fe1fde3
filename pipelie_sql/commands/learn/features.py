"""A volume alarm as numbers: its control-chart signals, and its shape in the table's chart."""

from bisect import bisect_left, bisect_right
from math import log
from statistics import fmean, median, pstdev
from typing import Any

from pipelie_sql.core.findings import Finding
from pipelie_sql.core.traits import Trait

Features = dict[str, float]
Chart = dict[str, Any]  # as `checks.shared.arrivals.chart` makes it

KINDS = ("drop", "leak", "spike", "ceiling")  # stored as features; a gap is never demoted
TINY = 1e-3  # keeps a divisor above zero


def has_signals(evidence: dict[str, Any]) -> bool:
    """Whether an alarm is of rows that did not come, and not of rows that were deleted."""
    return "signals" in evidence


def features(finding: Finding, chart: Chart) -> Features | None:
    """The alarm's features, free of the table's size. None if no model may demote it."""
    evidence, kind = finding.evidence, finding.code.partition("/")[2]
    if kind not in KINDS or not has_signals(evidence) or not finding.since:
        return None
    buckets = chart["buckets"]
    start = bisect_left(buckets, finding.since)
    stop = bisect_right(buckets, finding.until) if finding.until else len(buckets)
    shape = _shape(chart, range(start, stop), 1 if finding.has(Trait.ADDS_ROWS) else -1)
    if shape is None:
        return None
    signals = evidence["signals"]
    z, cusum, length = abs(signals["z"]), abs(signals["cusum"]), signals["run_length"]
    change = abs(evidence["actual"] - evidence["expected"]) / max(evidence["expected"], 1)
    sensitivity = evidence.get("smallest_lasting_loss", 1)
    found = {
        **{name: kind == name for name in KINDS},
        "z": z,
        "ewma": abs(signals["ewma"]),
        "cusum": cusum,
        "evenness": cusum / length / max(z, TINY),
        "run_length": length,
        "weekday": signals["weekday"],
        "hour": signals.get("hour", -1),
        "trend": signals["trend"],
        "change": change,
        "sensitivity": sensitivity,
        "excess": change / max(sensitivity, TINY),
        **shape,
    }
    return {name: round(float(value), 5) for name, value in found.items()}


def _shape(chart: Chart, span: range, sign: int) -> Features | None:
    """The features of its shape, on the log scale, with its own direction as positive."""
    actual, expected = chart["actual"], chart["expected"]
    if any(expected[at] and not actual[at] for at in span):
        return None  # it holds an empty day or hour
    week = 7 * 24 if "T" in chart["buckets"][0] else 7
    logs = [sign * log(max(count, 0.5)) for count in actual]
    errors = {
        at: logs[at] - sign * log(usual)
        for at, usual in enumerate(expected)
        if usual and actual[at] and usual != actual[at]  # closed days are expected as they came
    }
    past, during = [at for at in errors if at < span.start], [at for at in span if at in errors]
    if not past or not during:
        return None
    before, inside = [errors[at] for at in past], [errors[at] for at in during]
    depth = max(median(inside), TINY)
    noise = 1.4826 * median(map(abs, before)) + TINY
    like: dict[int, list[float]] = {}
    for at in past:
        like.setdefault(at % week, []).append(logs[at])
    peers = [(logs[at], like.get(at % week, [logs[at]])) for at in during]
    weekly = sorted(abs(logs[at] - logs[at - week]) for at in past if at - week in errors) or [0]
    return {
        "noise": noise,
        "depth_in_noise": depth / noise,
        "depth_in_weekly_moves": depth / (weekly[int(0.9 * len(weekly))] + TINY),
        "unevenness": pstdev(inside) / depth,
        "latest": fmean(inside[-3:]) / depth,
        # The end of a surge is deep against the days before it, but not against the whole past.
        "against_past": median(own - median(others) for own, others in peers) / depth,
        "rank_in_past": fmean(fmean(own > other for other in others) for own, others in peers),
    }

"""Seeded daily shares, and the step that is found in them."""

import random
from datetime import date, timedelta
from math import sqrt

from pipelie_sql.series.steps import DayValue, find_step

START = date(2026, 1, 5)


def daily(stretches, rows, seed=0):
    """A share for each day of the (days, true share) stretches, as noisy as its rows make it."""
    draw, days = random.Random(seed), []
    for share in (share for length, share in stretches for _ in range(length)):
        seen = round(draw.gauss(share * rows, sqrt(share * (1 - share) * rows)))
        days.append(DayValue(START + timedelta(len(days)), min(max(seen / rows, 0), 1), rows))
    return days


def outcome(days):
    """The step's first and last day, by position, and its recovery."""
    step = find_step(days, 0.08)
    until = step and step.until and (step.until - START).days
    return step and ((step.since - START).days, until, step.recovery)

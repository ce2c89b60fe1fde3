"""Features from the future, proxies of the target, overlapping splits and skew in serving."""

from functools import partial

from pipelie_sql.checks.base import Check

from .future import future_features
from .proxies import target_proxies
from .serving import serving_skew
from .splits import split_overlap
from .variants import Setup, check

__all__ = ["Setup", "check", "check_for"]


def check_for(setup: Setup) -> Check:
    """The check, bound to one run's columns."""
    bound = Check(check.name, check.summary, applies=lambda _: True)
    for steps in (target_proxies, future_features, split_overlap, serving_skew):
        bound.once(partial(steps, setup))
    return bound

"""The leakage findings, and the columns that a run is about."""

from dataclasses import dataclass

from pipelie_sql.checks.base import Check, Subject
from pipelie_sql.core.findings import Severity
from pipelie_sql.core.knowledge import roles
from pipelie_sql_dialects.types import Column, Table

check = Check("leakage", "What a model must not learn from.")

FUTURE_FEATURE = check.variant(
    "future_feature",
    Severity.CRITICAL,
    meaning="A feature's time is later than the moment of prediction, so it was not known then.",
    method="Each date or time column against --event-time, by day if either is a date. The "
    "loader's stamps are skipped. A name that announces a plan, such as due_date, is a warning.",
    fix="Build the feature as of the event time, with a point-in-time join, or drop it.",
)
TARGET_PROXY = check.variant(
    "target_proxy",
    meaning="One feature predicts the target so well that it is likely derived from it.",
    method="From counts by bin, with NULL as a bin: a rank AUC of 0.95 against a target of two "
    "classes, 80% of the variation between classes explained, or 95% of that in a number's ranks. "
    "The last two are corrected for the number of bins.",
    fix="Find out when the value is written. If it is after the outcome, drop the feature.",
)
SPLIT_OVERLAP = check.variant(
    "split_overlap",
    Severity.CRITICAL,
    meaning="The same key or row is on both sides of the split, so the test score is inflated.",
    method="Rows whose key, or whose features and target, occur under two values of --split. "
    "Equal rows are reported only where they are ten times what chance gives. It is a warning "
    "if the key was guessed, or if no feature is varied enough to rule out coincidence.",
    fix="Remove the copies, then split by a hash of the key.",
)
WINDOW_SHIFT = check.variant(
    "window_shift",
    meaning="For the same key, a feature has one value in training and another in serving.",
    method="Floats may differ by one part in a million. An offset of whole hours explains it if "
    "the values differ by it, if they agree once the key's time is moved by it, or if they "
    "differ only that close to midnight.",
    fix="Compute the feature with the same code and the same time zone in both places.",
)


@dataclass(frozen=True)
class Setup:
    target: Column
    event_time: Column | None = None
    split: Column | None = None
    serving: Table | None = None

    def features(self, subject: Subject) -> list[Column]:
        others = (self.target, self.event_time, self.split, *subject.likely_key)
        return [c for c in subject.table.fields if c not in others and not _is_bookkeeping(c.name)]


def _is_bookkeeping(name: str) -> bool:
    """Whether the loader wrote the column: loaded_at, but not payment_received_at."""
    own_words = set(roles.words(name)) - roles.LOAD - roles.TIME - roles.IDENTIFIER
    return roles.is_load_detail(name) and (not own_words or name.startswith("_"))

"""What changed since the table's profile was taken."""

from statistics import median

from pipelie_sql.core.findings import Finding, Severity
from pipelie_sql.core.knowledge import roles, shapes
from pipelie_sql.core.phrasing import counted, listed, number, percent
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures import privacy, rounding
from pipelie_sql.measures.base import SHARED_BY_ROWS, Scope
from pipelie_sql.measures.numbers import FEWEST_SPREAD, Numbers, NumberSurvey
from pipelie_sql.measures.profile import ColumnProfile, profile_column
from pipelie_sql.measures.text import Text, TextSurvey, without_names
from pipelie_sql.series.comparison import (
    CHANCE,
    CHANGE_OF_UNIT,
    DRIFT_MIX,
    DRIFT_NULLS,
    Mix,
    Share,
    compare_mixes,
    has_risen,
    has_scaled,
)
from pipelie_sql.series.statistics import kolmogorov_smirnov_p
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.types import NUMBERS, TIMES, Column, Kind

from .base import Check, Steps, Subject

check = Check(
    "drift",
    "Changes since the profile that --snapshot recorded.",
    applies=lambda subject: subject.before is not None,
    traits=Trait.BY_REFERENCE,
)

ROW_FACTOR, FEWEST_ROWS = 2, 10  # as a load that ran twice; a tiny table doubles by nature
FEWEST_SIZES = 3  # quantiles other than zero, so that their median is no single outlier
CROSSED = 0.2  # of the values; fewer may be refunds or corrections
SPREAD_SLACK = 1.2  # today's spread, and with it the rounding, may be a little wider
_IF_MEANT = "If the change is meant, take a new --snapshot, or sweep with --accept."

ROW_COUNT = check.variant(
    "row_count",
    meaning="The table has at least twice or at most half the rows that it had.",
    method="Exact counts, compared only under the same filter.",
    fix=f"Look for a load that ran twice or stopped early. {_IF_MEANT}",
    explained_by=("degenerate/empty_table", "duplicate_rows/exact", "duplicate_rows/reloaded"),
    traits=Trait.LOSES_ROWS | Trait.ADDS_ROWS | Trait.BY_ROW_COUNT | Trait.AS_RATIO,
)
COLUMN_MISSING = check.variant(
    "column_missing",
    Severity.CRITICAL,
    meaning="A column of the profile is gone.",
    method="The catalog.",
    fix=f"Restore the column, or update what reads it. {_IF_MEANT}",
    traits=Trait.EMPTIES | Trait.BREAKS_READERS,
)
COLUMN_ADDED = check.variant(
    "column_added",
    Severity.INFO,
    meaning="A column is new since the profile.",
    method="The catalog.",
    fix=f"Check that it is not an old column renamed. {_IF_MEANT}",
)
DTYPE_CHANGED = check.variant(
    "dtype_changed",
    Severity.CRITICAL,
    meaning="A column has another type, such as text where there were numbers. A warning for a "
    "change between kinds of number, or between kinds of time.",
    method="The catalog.",
    fix=f"Find the value or the change upstream that altered the type. {_IF_MEANT}",
    traits=Trait.BREAKS_READERS,
)
NULLS_ROSE = check.variant(
    "nulls_rose",
    meaning="More of the column is NULL. Critical once it is empty.",
    method="The share rose by 10 points or tripled, and by more than chance allows.",
    fix=f"Look for a renamed source field or a join that stopped matching. {_IF_MEANT}",
    traits=Trait.EMPTIES | Trait.OF_NULLS,
)
SCALE_SHIFT = check.variant(
    "scale_shift",
    Severity.CRITICAL,
    meaning="The typical value is many times larger or smaller, as when dollars become cents.",
    method="The stored quantiles moved by a factor of 8 or more.",
    fix=f"Convert the new values to the old unit. {_IF_MEANT}",
    traits=Trait.CHANGES_VALUES | Trait.OF_LEVEL | Trait.AS_RATIO,
)
DISTRIBUTION = check.variant(
    "distribution",
    meaning="The values, or the mix of labels, have moved.",
    method="A Kolmogorov-Smirnov distance from the stored quantiles (for labels, the share of the "
    "mix that moved) of at least 0.2, with a chance under 0.00001.",
    fix=f"Check whether the source, a filter or the business changed. {_IF_MEANT}",
    explained_by=("placeholders/sentinel_number", "placeholders/text"),
    traits=Trait.CHANGES_VALUES | Trait.OF_LEVEL | Trait.NARROW,
)
SIGN_CHANGE = check.variant(
    "sign_change",
    meaning="Values that kept to one side of zero now lie on the other.",
    method="Nearly all stored quantiles have one sign, and at least a fifth of today's have the "
    "other.",
    fix=f"Look for swapped operands, or debits and credits. {_IF_MEANT}",
    explained_by=("placeholders/sentinel_number",),
    traits=Trait.CHANGES_VALUES,
)
CATEGORIES_LOST = check.variant(
    "categories_lost",
    meaning="Labels that were common no longer occur.",
    method="At its stored share, the label would have at least 15 rows.",
    fix=f"Check whether a source stopped or a label was renamed. {_IF_MEANT}",
    traits=Trait.CHANGES_VALUES | Trait.NARROW,
)
CATEGORIES_NEW = check.variant(
    "categories_new",
    meaning="Labels have appeared that downstream code may not handle.",
    method="At today's share, the label would have had at least 15 rows in the profile.",
    fix=f"Add the labels to the code that branches on this column. {_IF_MEANT}",
    explained_by=("placeholders/text", "vocabulary_collisions/punctuation"),
    traits=Trait.CHANGES_VALUES | Trait.NARROW,
)
BECAME_CONSTANT = check.variant(
    "became_constant",
    Severity.CRITICAL,
    meaning="A column that varied now holds one value.",
    method="One distinct value, where the stored spread makes that too unlikely.",
    fix=f"Look for a default that replaced real input. {_IF_MEANT}",
    traits=Trait.CHANGES_VALUES | Trait.NARROW | Trait.ONE_VALUE,
)

_CLOCK_WORDS = roles.vocabulary("at ts timestamp epoch date year month week day")
_FAMILIES = {kind.value: "number" for kind in NUMBERS} | {kind.value: "time" for kind in TIMES}


@check.once
def table_shape(subject: Subject) -> Steps:
    assert subject.before
    before, table = subject.before, subject.table
    names = [column.name for column in table.fields]
    added = [name for name in names if name not in before.columns]
    for name in before.columns:
        if name not in names and not any(f"{name}.".startswith(f"{u}.") for u in table.unreadable):
            hint = f" New since then: {listed(added)}." if added else ""
            yield COLUMN_MISSING.found(name, f"The column was in the profile and is gone.{hint}")
    for name in added:
        yield COLUMN_ADDED.found(name, "The column is new since the profile.")
    fewer, more = sorted((before.rows, subject.rows))
    if before.where == subject.options.where and more >= max(
        ROW_FACTOR * fewer, fewer + FEWEST_ROWS
    ):
        message = f"The table went from {before.rows:,} to {subject.rows:,} rows."
        yield ROW_COUNT.found(None, message, before=before.rows, after=subject.rows)


@check.each()
def column_values(subject: Subject, column: Column) -> Steps:
    before = subject.before
    assert before
    old = before.columns.get(column.name)
    if old is None or not before.rows:
        return
    new = yield from profile_column(column, subject.scope)
    if has_risen(Share(old.nulls, before.rows), Share(new.nulls, subject.rows), DRIFT_NULLS):
        yield NULLS_ROSE.found(
            column,
            f"NULLs rose from {percent(old.nulls)} to {percent(new.nulls)}.",
            sql.is_null(column.ref),
            severity=Severity.CRITICAL if new.nulls == 1 else None,
            before=round(old.nulls, 4),
            after=round(new.nulls, 4),
        )
    if 1 in (old.nulls, new.nulls):
        return  # an empty column of a file has no type
    is_same_family = _FAMILIES.get(old.kind, old.kind) == _FAMILIES.get(new.kind, new.kind)
    is_declared = bool(subject.table.name.schema) and old.kind in _FAMILIES
    if not is_same_family or (is_declared and old.kind != new.kind):
        message = f"The type went from {old.kind} to {new.kind}."
        severity = Severity.WARNING if is_same_family else None
        yield DTYPE_CHANGED.found(
            column, message, severity=severity, before=old.kind, after=new.kind
        )
    is_refiltered = column.name in subject.filtered and before.where != subject.options.where
    if not is_same_family or is_refiltered or roles.is_load_detail(column.name):
        return
    typed = subject.table.as_typed(column)
    if typed.kind in TIMES:
        return
    if _became_constant(old, new):
        message = "It varied in the profile, and now holds one value."
        yield BECAME_CONSTANT.found(column, message, column.is_filled)
        return
    if old.quantiles and new.quantiles and not _grows(subject, column):
        is_private = privacy.is_private(column, subject.scope)
        if finding := _numbers(typed, old, new, (yield from NumberSurvey(typed)), is_private):
            yield finding
            return
    if (old.labels or old.unnamed) and column.kind is Kind.TEXT and subject.scope.values:
        yield from _labels(column, old, (yield from TextSurvey(column)), subject.scope)


def _grows(subject: Subject, column: Column) -> bool:
    is_clock = roles.names_time(column.name) and roles.words(column.name)[-1] in _CLOCK_WORDS
    return subject.is_identifier(column) or is_clock


def _became_constant(old: ColumnProfile, new: ColumnProfile) -> bool:
    if new.distinct != 1 or (old.distinct or 0) < 2:
        return False
    values = list(old.quantiles.values())
    most_common = max(map(values.count, values)) / len(values) if values else 0.5
    shares = (old.labels or old.unnamed).values()
    return bool(max(shares, default=most_common) ** new.sample < CHANCE)


def _numbers(
    column: Column, old: ColumnProfile, new: ColumnProfile, numbers: Numbers, is_private: bool
) -> Finding | None:
    distance = max(
        _distance(share, value, _blur(value, old, is_private), numbers)
        for share, value in old.quantiles.items()
    )
    if kolmogorov_smirnov_p(distance, old.sample, new.sample) >= CHANCE:
        return None
    before, after = _median(old, is_private), _median(new, is_private)
    moved = f"The median went from about {number(before)} to {number(after)}"
    sizes = [[abs(value) for value in p.quantiles.values() if value] for p in (old, new)]
    factor = median(sizes[1]) / median(sizes[0]) if all(sizes) else 1.0
    if has_scaled(1, factor, CHANGE_OF_UNIT) and min(map(len, sizes)) >= FEWEST_SIZES:
        times = number(rounding.roughly(factor))
        message = f"{moved}: values are about {times} times what they were."
        return SCALE_SHIFT.found(column, message, column.is_filled, before=before, after=after)
    for side, template in ((1, ":x < 0"), (-1, ":x > 0")):
        was_one_sided = all(side * v >= 0 for v in old.quantiles.values()) and side * before > 0
        if was_one_sided and side * new.quantiles[CROSSED if side > 0 else 1 - CROSSED] < 0:
            at_fault = sql.expression(template, x=column.number)
            message = f"Values have crossed zero. {moved}."
            return SIGN_CHANGE.found(column, message, at_fault, before=before, after=after)
    if distance < DRIFT_MIX.points:
        return None
    message = f"The distribution has moved. {moved}."
    return DISTRIBUTION.found(
        column, message, before=before, after=after, distance=round(distance, 3)
    )


def _blur(value: float, profile: ColumnProfile, is_private: bool) -> float:
    """How far rounding can have moved a value near this one, then or today."""
    if is_private:
        return rounding.step_of(value, parts=rounding.PRIVATE_PARTS)
    is_cents = round(value, 2) == value and (value % 1 or abs(value) > rounding.SMALL_WHOLE)
    if is_cents and (profile.distinct or FEWEST_SPREAD) < FEWEST_SPREAD:
        return rounding.step_of(value)
    low, middle, high = (profile.quantiles.get(share, value) for share in (0.25, 0.5, 0.75))
    return rounding.step_of(value, SPREAD_SLACK * max(high - low, abs(value - middle)))


def _median(profile: ColumnProfile, is_private: bool) -> float:
    """The median, rounded, since an older profile holds one row's exact value."""
    value = profile.quantiles[0.5]
    step = _blur(value, profile, is_private)
    return rounding.cleaned(round(value / step) * step) if step else value


def _distance(share: float, value: float, blur: float, numbers: Numbers) -> float:
    """The least that the two distributions can differ at one stored quantile, ties allowed for."""
    tie = blur * 0.999  # two multiples of the step are two values
    above = next((point for point in numbers.points if point.value > value + tie), None)
    under = next((point for point in reversed(numbers.points) if point.value < value - tie), None)
    return max(share - (above.below if above else 1), (under.through if under else 0) - share, 0)


def _labels(column: Column, old: ColumnProfile, text: Text, scope: Scope) -> Steps:
    if 2 * shapes.temporal_formats(text.shapes).total() > text.present:
        return  # dates move on by nature
    counts = text.values | text.placeholders
    has_every_label = text.is_category or text.distinct <= len(counts) + len(text.withheld)
    is_unnamed = text.is_private or bool(old.unnamed)
    if is_unnamed:
        counts = text.unnamed
        shares = old.unnamed or without_names((len(k), share) for k, share in old.labels.items())
    else:  # an older profile may hold a label that is now kept in, and so is not lost
        kept_in = {length for length, _ in text.withheld}
        shares = {
            label: share
            for label, share in old.labels.items()
            if label in counts or len(label) not in kept_in
        }
    today = Mix({label: n / text.filled for label, n in counts.items()}, text.filled)
    lost, new, moved = compare_mixes(Mix(shares, old.sample), today, DRIFT_MIX)
    new = [label for label in new if counts[label] >= SHARED_BY_ROWS]
    if lost and has_every_label:
        is_harmless = {k: privacy.may_repeat(k, column, scope) for k in shares}
        were_private = is_unnamed or 2 * sum(is_harmless.values()) < len(shares)
        shown = [] if were_private else [k for k in lost if is_harmless[k]]
        hidden = len(lost) - len(shown)
        told = listed([*map(repr, shown), *([counted(hidden, "private value")] if hidden else [])])
        yield CATEGORIES_LOST.found(column, f"No longer holds {told}.", labels=shown)
    if new and is_unnamed:
        lengths = sorted({int(label.partition("#")[0]) for label in new})
        at_fault = sql.one_of(sql.expression("LENGTH(:text)", text=column.text), lengths)
        message = f"Now holds {counted(len(new), 'new value')}. All rows of that length count."
        yield CATEGORIES_NEW.found(column, message, at_fault, labels=[], lengths=lengths)
    elif new:
        at_fault = sql.one_of(column.text, new)
        message = f"Now holds {listed(map(repr, new))}."
        yield CATEGORIES_NEW.found(column, message, at_fault, labels=new[:20])
    if moved and not (lost or new):
        message = f"The mix of labels has moved by {percent(moved)} of the rows."
        yield DISTRIBUTION.found(column, message, distance=round(moved, 3))

"""Whether changed parts could hold a fault that shows only beside the rest of the table."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from sqlglot import exp

from pipelie_sql.checks import degenerate
from pipelie_sql.checks.base import Subject
from pipelie_sql.checks.duplicate_rows import BLOCK, fresh_columns, witness
from pipelie_sql.core.findings import Finding, Severity
from pipelie_sql.core.knowledge import roles
from pipelie_sql.core.phrasing import moment
from pipelie_sql.core.traits import Trait
from pipelie_sql.engine.audit import Examination
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Query, nested
from pipelie_sql.measures.numbers import extremes
from pipelie_sql.measures.profile import ColumnProfile, Profile
from pipelie_sql.series.comparison import (
    PARTITION_LENGTH,
    PARTITION_MIX,
    PARTITION_NULLS,
    PARTITION_TOP,
    Mix,
    Share,
    compare_mixes,
    has_risen,
    has_scaled,
)
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import TIMES, Column, Table

from .summary import Json, is_about_arrivals

COMMON, RARE = 0.02, 0.005  # a shape or mark that goes from rare to common is a new format
TIME_RANGE = (-6e10, 2.5e11)  # seconds since 1970 that every warehouse can write as a time
# The fields of a column's summary that a stored profile lacks, by their names in the history.
_DETAILS = {name: name for name in ("top", "length", "shapes", "placeholders", "rare_labels")}
_DETAILS |= {"labels": "hashed_labels", "ends": "ends", "is_finite": "is_finite"}


def details_of(profile: Profile) -> dict[str, Json]:
    """What `signs` needs of each column beyond its stored profile, as JSON."""
    columns = profile.columns.items()
    return {name: {k: getattr(c, f) for k, f in _DETAILS.items()} for name, c in columns if c.top}


def with_details(profile: Profile, details: dict[str, Json]) -> Profile:
    """The stored profile, completed by what `details_of` gave."""
    columns = {
        name: replace(column, **{_DETAILS[k]: v for k, v in details.get(name, {}).items()})
        for name, column in profile.columns.items()
    }
    return replace(profile, columns=columns)


def signs(
    part: Examination,
    profile: Profile,
    standing: Sequence[Finding],
    changed: Collection[str],
    has_lost_rows: bool,
) -> Iterator[str]:
    """Each reason to think that the whole table's findings have changed."""
    assert part.subject
    clocks = {c.name for c in part.subject.table.fields if _moves_on(c, part.subject, changed)}
    known = {finding.fingerprint: finding for finding in standing}
    for finding in part.report.findings:
        if finding.severity is Severity.INFO or _is_true_of_any_part(finding, clocks):
            continue
        old = known.get(finding.fingerprint)
        if old is None or old.until or finding.severity.weight > old.severity.weight:
            yield f"the changed parts hint at {finding.fingerprint}"
    shown = {finding.fingerprint for finding in part.report.findings}
    for old in standing:
        if old.severity is Severity.INFO or is_about_arrivals(old):
            continue
        goes_on = old.check == degenerate.check.name or (old.since and not old.until)
        is_uncounted = old.has(Trait.BY_REFERENCE) or (has_lost_rows and not old.sql)
        if is_uncounted or (goes_on and old.fingerprint not in shown):
            yield f"{old.fingerprint} may have ended"
    assert part.profile
    for name, new in part.profile.columns.items():
        whole = profile.columns[name]
        if has_risen(
            Share(whole.nulls, profile.rows), Share(new.nulls, part.profile.rows), PARTITION_NULLS
        ):
            yield f"{name} has more NULLs in the changed parts"
        if _has_other_format(whole, new) or (name not in clocks and _has_other_values(whole, new)):
            yield f"{name} looks different in the changed parts"


def _moves_on(column: Column, subject: Subject, changed: Collection[str]) -> bool:
    """Whether one part is expected to have values of its own, as in a date or a load's id."""
    return (
        subject.table.as_typed(column).kind in TIMES
        or column.name in (*subject.filtered, subject.options.time_column)
        or roles.is_load_detail(column.name)
        or all(f"{column.name}=" in path for path in changed)
    )


def _is_true_of_any_part(finding: Finding, clocks: set[str]) -> bool:
    if finding.has(Trait.BY_ARRIVALS | Trait.BY_ROW_COUNT):
        return not finding.is_a(degenerate.EMPTY_TABLE)
    has_drifted = finding.has(Trait.BY_REFERENCE) and finding.has(Trait.CHANGES_VALUES)
    is_narrow = finding.has(Trait.NARROW) or finding.is_a(degenerate.NO_SPREAD)
    return (has_drifted or is_narrow) and finding.column in clocks


def _has_other_format(old: ColumnProfile, new: ColumnProfile) -> bool:
    """Whether it has its first values, or text of a new shape, placeholder or length."""
    if not (old.top and new.top):
        return bool(new.top)
    return (
        any(share >= COMMON and old.shapes.get(k, 0) < RARE for k, share in new.shapes.items())
        or not set(new.placeholders) <= set(old.placeholders)
        or has_scaled(old.length or 0, new.length or 0, PARTITION_LENGTH)
    )


def _has_other_values(old: ColumnProfile, new: ColumnProfile) -> bool:
    """Whether its labels, its range or the share of its commonest value have changed."""
    if not (old.top and new.top):
        return False
    before, after = (Mix(c.hashed_labels, c.sample) for c in (old, new))
    mix = compare_mixes(before, after, PARTITION_MIX)
    if old.hashed_labels and (new.rare_labels or mix.new or mix.moved):
        return True
    if old.ends and new.ends:
        (low, high), (least, most) = old.ends, new.ends
        if least < (0 if low >= 0 else low - (high - low)) or most > high + (high - low):
            return True
    tops = Share(old.top, old.sample), Share(new.top, new.sample)
    return not new.is_finite or has_risen(*tops, PARTITION_TOP)


def copy_probes(whole: Table, part: Examination) -> dict[Query, int]:
    """Queries over the whole table, each with the most that it gives if no new row is a copy."""
    subject = part.subject
    assert subject
    probes, fresh = {}, fresh_columns(subject)
    if unique := witness(subject):
        probes[_rows_like(whole, part, unique)] = subject.rows
    content = [column for column in whole.columns if column not in fresh]
    may_be_reloaded = fresh and len(content) > 1  # under new ids
    if not subject.options.no_exact_duplicates and may_be_reloaded:
        probes.setdefault(_rows_like(whole, part, content), subject.rows + BLOCK // 2)
    return probes


def _rows_like(whole: Table, part: Examination, columns: Sequence[Column]) -> Query:
    """Counts the rows that agree with a changed row on these columns, the changed ones included."""
    assert part.subject
    table, dialect = part.subject.table, whole.dialect
    is_filled = [c for c in columns if part.answers.get(aggregates.filled(c)) == part.subject.rows]
    # A plain column lets the engine skip files by their statistics.
    is_plain = len(columns) == 1 and is_filled
    value = columns[0].value if is_plain else dialect.hash([column.value for column in columns])
    changed = sql.subquery(table.select({"_v": value}))
    changed.set("alias", None)
    near = [_within(column, part) for column in is_filled if column.kind in TIMES]
    alike = whole.select({"_v": value}, sql.all_of(*near, exp.In(this=value, query=changed)))
    return Query(nested(alike, "SELECT COUNT(*) AS n"))


def _within(column: Column, part: Examination) -> Expr:
    """The rows within the changed rows' times, since a copy has the same time."""
    low, high = (part.answers[end] for end in extremes(column))
    if low is None or high is None or not TIME_RANGE[0] < low <= high < TIME_RANGE[1]:
        return exp.true()
    return sql.expression(
        ":time >= :low AND :time <= :high",
        time=column.ref,
        low=column.dialect.moment(moment(low - 0.001), column),
        high=column.dialect.moment(moment(high + 0.001), column),
    )

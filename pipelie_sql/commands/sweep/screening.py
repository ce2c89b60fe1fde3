"""Whether changed parts could hold a fault that shows only beside the rest of the table."""

import re
from collections.abc import Collection, Iterator, Sequence
from math import isfinite

from sqlglot import exp

from pipelie_sql.checks.base import Subject
from pipelie_sql.checks.duplicate_rows import BLOCK, fresh_columns, witness
from pipelie_sql.core.findings import Finding, Severity
from pipelie_sql.core.knowledge import roles
from pipelie_sql.core.phrasing import moment
from pipelie_sql.engine.audit import Examination
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import SHARED_BY_ROWS, Query, nested
from pipelie_sql.measures.numbers import NumberSurvey, extremes, reach
from pipelie_sql.measures.profile import Profile
from pipelie_sql.measures.text import TextSurvey
from pipelie_sql.series.comparison import PARTITION_NULLS
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.stamps import digest
from pipelie_sql_dialects.types import TIMES, Column, Table

from .summary import Json, is_about_arrivals

COMMON = 0.02  # of a column's rows have this shape or mark
SHIFT = 0.2  # in the share of a column's commonest value, or in its mean length


def looks(examination: Examination) -> dict[str, Json]:
    """Each column's spellings and reach, from what the audit has measured anyway."""
    assert examination.subject
    found: dict[str, Json] = {}
    for column in examination.subject.table.fields:
        if (text := examination.answers.get(TextSurvey(column))) and text.filled:
            tallies = text.shapes | {f"[{mark}]": tally.rows for mark, tally in text.marks.items()}
            words = {digest(v)[:10]: n for v, n in text.values.items() if re.search(r"[^\W\d]", v)}
            words = text.unnamed if text.is_private else words
            words = words if text.is_category else {}
            found[column.name] = {
                "shapes": {shape: rows / text.filled for shape, rows in tallies.items() if rows},
                "labels": {
                    label: rows / text.filled
                    for label, rows in words.items()
                    if rows >= SHARED_BY_ROWS
                },
                "rare_labels": sum(n < SHARED_BY_ROWS for n in words.values()),
                "placeholders": list(text.placeholders),
                "length": text.mean_length,
                "top": text.top / text.filled,
            }
        elif (numbers := examination.answers.get(NumberSurvey(column))) and numbers.points:
            found[column.name] = {"top": numbers.top / numbers.filled}
            if extremes(column) and column.kind not in TIMES:
                ends = [examination.answers[end] for end in extremes(column)]
                is_finite = all(end is None or isfinite(end) for end in ends)
                found[column.name]["ends"] = list(reach(column, numbers, ends) or ())
                found[column.name]["is_finite"] = is_finite
    return found


def signs(
    part: Examination,
    profile: Profile,
    before: dict[str, Json],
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
        goes_on = old.check == "degenerate" or (old.since and not old.until)
        is_uncounted = old.check == "drift" or (has_lost_rows and not old.sql)
        if is_uncounted or (goes_on and old.fingerprint not in shown):
            yield f"{old.fingerprint} may have ended"
    assert part.profile
    for name, column in part.profile.columns.items():
        if column.nulls > profile.columns[name].nulls + PARTITION_NULLS.points:
            yield f"{name} has more NULLs in the changed parts"
    for name, new in looks(part).items():
        if _looks_different(before.get(name), new, name in clocks):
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
    if is_about_arrivals(finding) or finding.code in ("drift/row_count", "truncation/round_count"):
        return True
    is_about_spread = finding.check in ("degenerate", "drift") and "null" not in finding.code
    return is_about_spread and finding.column in clocks


def _looks_different(old: Json | None, new: Json, moves_on: bool) -> bool:
    if old is None:
        return True
    if "shapes" in new:
        shapes = (shape for shape, share in new["shapes"].items() if share >= COMMON)
        if any(old["shapes"].get(shape, 0) < COMMON / 4 for shape in shapes):
            return True
        if not set(new["placeholders"]) <= set(old["placeholders"]):
            return True
        moved = (abs(share - new["labels"].get(label, 0)) for label, share in old["labels"].items())
        has_new_labels = new["rare_labels"] or not set(new["labels"]) <= set(old["labels"])
        if old["labels"] and not moves_on and (has_new_labels or max(moved) > SHIFT / 2):
            return True
        if abs(new["length"] - old["length"]) > SHIFT * old["length"]:
            return True
    if "ends" in new and not moves_on:
        if not new["is_finite"]:
            return True
        (low, high), (least, most) = old["ends"], new["ends"]
        if not (least >= (0 if low >= 0 else 2 * low - high) and most <= 2 * high - low):
            return True
    return not moves_on and new["top"] > old["top"] + SHIFT


def copy_probes(whole: Table, part: Examination) -> dict[Query, int]:
    """Queries over the whole table, each with the most that it gives if no new row is a copy."""
    subject = part.subject
    assert subject
    probes, fresh = {}, fresh_columns(subject)
    if unique := witness(subject):
        probes[_rows_like(whole, part, unique)] = subject.rows
    content = [column for column in whole.columns if column not in fresh]
    may_be_reloaded = fresh and len(content) > 1  # under new ids
    if subject.options.exact_duplicates and may_be_reloaded:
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
    """A copy has the same time, so only the days of the changed rows need be searched."""
    low, high = (part.answers[end] for end in extremes(column))
    if low is None or high is None or not -6e10 < low <= high < 2.5e11:
        return exp.true()
    return sql.expression(
        ":time >= :low AND :time <= :high",
        time=column.ref,
        low=column.dialect.moment(moment(low - 0.001), column),
        high=column.dialect.moment(moment(high + 0.001), column),
    )

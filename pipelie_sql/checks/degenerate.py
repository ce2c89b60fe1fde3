"""Columns that say nothing, and tables with no rows."""

from pipelie_sql.core.findings import Finding, Severity
from pipelie_sql.core.knowledge import labels, patterns, roles
from pipelie_sql.core.phrasing import day, number, percent
from pipelie_sql.core.traits import Trait
from pipelie_sql.core.translated import translated
from pipelie_sql.measures import aggregates, privacy
from pipelie_sql.measures.base import Asking
from pipelie_sql.measures.faults import equals_any, rows_at_fault
from pipelie_sql.measures.numbers import NumberSurvey, span
from pipelie_sql.measures.text import TextSurvey
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import NUMBERS, TIMES, Column, Kind

from .base import Check, Steps, Subject
from .shared.absent import placeholder_text

check = Check("degenerate", "Columns that carry no information.", applies=lambda subject: True)

FEWEST_ROWS = 10  # under this, one value throughout can be chance
NEARLY_ALL = 0.99  # of the rows; a real category is seldom so one-sided
FLAG_ROWS = 100  # a rare event need not show in fewer
FLAG_FILLED = 0.9  # of the rows; an emptier flag is either set or NULL
NO_RANGE, NO_SCORE_RANGE = 1e-4, 1e-3  # of the typical value; a score is read to three digits
OFFSET = 1e8  # larger numbers count from a far origin, as times do, so their range looks small

EMPTY_TABLE = check.variant(
    "empty_table",
    Severity.CRITICAL,
    meaning="The table, or the part of it under audit, has no rows. Every test of its rows passes.",
    method="An exact count.",
    fix="Check that the load ran, and that no filter or join removed every row.",
    traits=Trait.LOSES_ROWS | Trait.BY_ROW_COUNT,
)
ALL_NULL = check.variant(
    "all_null",
    Severity.CRITICAL,
    meaning="Every row is NULL in this column.",
    method="An exact count.",
    fix="Look for a renamed source field or a join that matches nothing, or drop the column.",
    explained_by=("drift/nulls_rose",),
    traits=Trait.EMPTIES | Trait.OF_NULLS,
)
CONSTANT = check.variant(
    "constant",
    meaning="The column holds one value throughout, so it cannot rank, group or filter anything.",
    method=f"One distinct value in at least {FEWEST_ROWS} rows. Load stamps, columns that the "
    "filter reads, and flags that are set or NULL are left alone. One year is only noted.",
    fix="Check that what computes it gets varying input, and is not returning a default.",
    explained_by=("drift/became_constant",),
    traits=Trait.CHANGES_VALUES | Trait.NARROW | Trait.ONE_VALUE,
)
NEAR_CONSTANT = check.variant(
    "near_constant",
    meaning="Nearly every row holds the same value, as when a default has replaced real input.",
    method="One value in 99% of the filled rows. Flags and zeros, which mark rare events, are "
    "left alone.",
    fix="Check whether the value is a default that hides missing input.",
    traits=Trait.CHANGES_VALUES | Trait.NARROW,
)
NO_SPREAD = check.variant(
    "no_spread",
    Severity.CRITICAL,
    meaning="The values differ only far past the decimal point, such as a similarity of 0.99986 "
    "in every row. An order by them is noise.",
    method="The range is under a ten-thousandth of the typical value, or a thousandth for a score.",
    fix="Check the inputs of the formula: they are probably identical, or not normalised.",
    explained_by=("drift/became_constant",),
)


@check.once
def empty_table(subject: Subject) -> Steps:
    if not subject.rows:
        which = "The table has no rows." if subject.table.where is None else "No row matches."
        yield EMPTY_TABLE.found(None, which, rows=0)


@check.each()
@translated
def all_null(subject: Subject, column: Column) -> Steps:
    if not (yield from aggregates.filled(column)) and column.name not in subject.filtered:
        at_fault = sql.is_null(column.ref)
        yield ALL_NULL.found(column, "Every value is NULL.", at_fault, rows=subject.rows)


@check.each(Kind.TEXT)
def one_label(subject: Subject, column: Column) -> Steps:
    if subject.table.as_typed(column) is not column:
        return  # it is judged as numbers or times
    text = yield from TextSurvey(column)
    if text.top < NEARLY_ALL * text.filled or text.top in placeholder_text(column, text).values():
        return
    known = [label for label, n in (text.values | text.placeholders).items() if n == text.top]
    is_flag = bool(known) and any(w in labels.ANSWERS for w in labels.label_words(known[0])[-1:])
    is_certain = text.distinct == 1 and not subject.scope.is_sampled
    if not known:  # the value stayed in the warehouse
        if is_certain or text.withheld:  # so it is no flag
            yield from _unnamed_value(subject, column, is_certain)
        return
    is_value = sql.one_of(column.text, known)
    if text.distinct == 1 or not is_flag:
        yield from _one_value(subject, column, repr(known[0]), is_value, is_certain, is_flag)


@check.each(Kind.UUID)
def one_uuid(subject: Subject, column: Column) -> Steps:
    """Find a constant UUID. Hashes screen the sample, as some warehouses have no MIN of UUIDs."""
    is_real = sql.negated(sql.one_of(column.ref, patterns.NIL_UUIDS))
    hashed = sql.when(is_real, column.dialect.hash([column.value]))
    is_alike = sql.expression("MIN(:hash) = MAX(:hash)", hash=hashed)
    if (yield from aggregates.Aggregate(is_alike, aggregates.WHOLE_SAMPLE)):
        distinct = sql.expression("COUNT(DISTINCT :uuid)", uuid=column.value)
        if (yield from aggregates.Aggregate(distinct)) == 1:
            yield from _unnamed_value(subject, column, is_certain=True)


@check.each(Kind.BOOLEAN)
def one_answer(subject: Subject, column: Column) -> Steps:
    filled, true = yield [aggregates.filled(column), aggregates.rows_where(column.ref)]
    if true in (0, filled):
        yield from _one_value(subject, column, str(bool(true)), column.is_filled, True, True)


@check.each(*NUMBERS, *TIMES)
def one_number(subject: Subject, column: Column) -> Steps:
    numbers, ends = (yield from NumberSurvey(column)), (yield from span(column))
    if not ends or not numbers.points:
        return
    usual = numbers.quantile(0.5)
    if finding := (yield from _no_spread(subject, column)):
        yield finding
    elif numbers.top >= NEARLY_ALL * numbers.filled and abs(usual) < 2**53:  # doubles blur past it
        is_flag = usual == 0 or (usual == 1 and numbers.distinct <= 2)
        if not max(numbers.points, key=lambda point: point.rows).is_exact and not is_flag:
            is_certain = numbers.distinct == 1 and not subject.scope.is_sampled
            yield from _unnamed_value(subject, column, is_certain)
        elif ends.low == ends.high or not is_flag:
            shown = day(usual) if column.kind in TIMES else number(usual)
            is_value = equals_any(column, [usual])
            yield from _one_value(subject, column, shown, is_value, False, is_flag)


def _unnamed_value(subject: Subject, column: Column, is_certain: bool) -> Steps:
    """`_one_value` for the value that most rows hold, which the SQL need not name."""
    filled = sql.count(column.ref)
    alike, everywhere = sql.over(filled, [column.value]), sql.over(filled, [])
    is_usual = sql.expression("2 * :alike > :everywhere", alike=alike, everywhere=everywhere)
    is_value = column.is_filled if is_certain else is_usual
    yield from _one_value(subject, column, "one value", is_value, is_certain, is_flag=False)


def _one_value(
    subject: Subject, column: Column, shown: str, is_value: Expr, is_certain: bool, is_flag: bool
) -> Steps:
    filled = yield from aggregates.filled(column)
    is_stamp = column.kind in TIMES and roles.suggests(column.name, roles.STAMP)
    is_expected = is_stamp or column.name in subject.filtered or roles.is_load_detail(column.name)
    fewest = max(FLAG_ROWS, FLAG_FILLED * subject.rows) if is_flag else FEWEST_ROWS
    if filled < fewest or is_expected:
        return
    rows = filled if is_certain else (yield from rows_at_fault(subject.table, is_value))
    if rows == filled:
        severity = Severity.INFO if roles.words(column.name)[-1:] in (("year",), ("yr",)) else None
        yield CONSTANT.found(column, f"Holds only {shown}.", is_value, severity=severity, rows=rows)
    elif rows >= NEARLY_ALL * filled and not is_flag and column.name != subject.options.target:
        message = f"Holds {shown} in {percent(rows / filled)} of its filled rows."
        yield NEAR_CONSTANT.found(column, message, is_value, rows=rows, other_rows=filled - rows)


def _no_spread(subject: Subject, column: Column) -> Asking[Finding | None]:
    numbers, ends = (yield from NumberSurvey(column)), (yield from span(column))
    is_located = roles.names_time(column.name) or roles.suggests(column.name, roles.COORDINATE)
    if not ends or column.kind in TIMES or is_located or subject.is_identifier(column):
        return None
    usual, is_score = numbers.quantile(0.5), roles.promises_score(column.name)
    if numbers.filled < FEWEST_ROWS or numbers.is_whole or abs(usual) > OFFSET:
        return None
    if privacy.is_private(column, subject.scope):  # its values are too coarse to tell
        return None
    is_cut = usual != round(usual, 3) or numbers.is_rounded(usual)
    if ends.low == ends.high and not (is_score and is_cut):
        return None
    if ends.high - ends.low >= abs(usual) * (NO_SCORE_RANGE if is_score else NO_RANGE):
        return None
    return NO_SPREAD.found(
        column,
        f"Every value is about {usual:.6g}: they span only {ends.high - ends.low:.2g}.",
        column.is_filled,
        rows=(yield from aggregates.filled(column)),
        low=ends.low,
        high=ends.high,
    )

"""Whether a value is missing predicts the target."""

from collections.abc import Mapping

from sqlglot import exp

from pipelie_sql.core.findings import Severity
from pipelie_sql.core.phrasing import day, number, percent
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import SHARED_BY_ROWS, Asking
from pipelie_sql.measures.numbers import NumberSurvey
from pipelie_sql.measures.text import TextSurvey
from pipelie_sql.series.statistics import homogeneity_p, total_variation
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import NUMBERS, TIMES, Column, Kind

from .base import Check, Steps, Subject

check = Check(
    "informative_missingness",
    "Gaps that depend on the outcome.",
    applies=lambda subject: subject.rows > 0 and subject.options.target is not None,
)

SIGNIFICANCE = 0.001  # the chance of a false alarm in a table
FEWEST_ROWS = 10  # on each side, for the chi-squared test to hold
MOST_CLASSES = 12  # a target with more is cut into fifths
MIX_MOVED = 0.15  # in a large table, smaller moves are significant and harmless
RATE_RATIO, RATE_RISE = 3, 0.05  # the same for a rare class, which moves little of the mix

PREDICTS_TARGET = check.variant(
    "predicts_target",
    Severity.CRITICAL,
    meaning="Whether the column is NULL predicts the target. Dropping those rows biases every "
    "rate, and a model learns the gap, which may be filled in only after the outcome.",
    method="The target is cut into classes or fifths, and its mix is compared between NULL and "
    "filled rows. The chi-squared test must pass 0.001 divided by the columns tested, and 15% of "
    "the mix must move, or a class triple.",
    fix="Find out when and why the value gets filled. Do not drop or impute these rows blindly.",
)


@check.once
def predicts_target(subject: Subject) -> Steps:
    target = subject.table.column(subject.options.target or "", "--target")
    others = [column for column in subject.table.fields if column != target]
    counts = yield [aggregates.filled(column) for column in others]
    nulls = {column: subject.rows - n for column, n in zip(others, counts, strict=True)}
    tested = [column for column, n in nulls.items() if min(n, subject.rows - n) >= FEWEST_ROWS]
    classes, names = yield from target_classes(target)
    if not tested:
        return
    by = aggregates.Grouping((classes,), target.is_filled)
    totals, *answers = yield [aggregates.rows(by), *(aggregates.filled(c, by) for c in tested)]
    for column, present in zip(tested, answers, strict=True):
        missing = {label: totals[label] - present[label] for label in totals}
        p_value = homogeneity_p(missing, present)
        if p_value * len(tested) >= SIGNIFICANCE:
            continue
        rates = {label: (_rate(missing, label), _rate(present, label)) for label in sorted(totals)}
        telling = max(
            rates, key=lambda label: (round(abs(rates[label][0] - rates[label][1]), 9), label)
        )
        when_missing, when_present = rates[telling]
        if _is_large(missing, present):
            yield PREDICTS_TARGET.found(
                column,
                f"Whether it is NULL predicts {target.name}, which is "
                f"{names.get(int(telling), 'of one class')} in {percent(when_missing)} of the rows "
                f"where it is NULL and {percent(when_present)} of the others.",
                sql.is_null(column.ref),
                rows=nulls[column],
                when_missing=round(when_missing, 4),
                when_present=round(when_present, 4),
                p_value=p_value,
            )


def _is_large(missing: Mapping[int, int], present: Mapping[int, int]) -> bool:
    rates = (sorted([_rate(missing, label), _rate(present, label)]) for label in missing)
    jumps = any(high >= max(RATE_RATIO * low, low + RATE_RISE) for low, high in rates)
    return jumps or total_variation(missing, present) >= MIX_MOVED


def _rate(counts: Mapping[int, int], label: int) -> float:
    return counts[label] / max(sum(counts.values()), 1)


def target_classes(target: Column) -> Asking[tuple[Expr, dict[int, str]]]:
    """A small whole number for each row's class, and the names of those that may be shown."""
    tests: dict[str, Expr] = {}
    rest = "another value"
    if target.kind is Kind.BOOLEAN:
        tests, rest = {"false": sql.negated(target.ref)}, "true"
    elif target.kind is Kind.TEXT:
        text = yield from TextSurvey(target)
        common = [v for v, n in (text.values | text.placeholders).items() if n >= SHARED_BY_ROWS]
        if text.values and not text.is_private:
            tests = {repr(v): sql.one_of(target.text, [v]) for v in common[:MOST_CLASSES]}
    elif target.kind in NUMBERS | TIMES and (numbers := (yield from NumberSurvey(target))).points:
        show = day if target.kind in TIMES else number
        is_few = numbers.distinct <= MOST_CLASSES
        fifths = sorted({numbers.quantile(step / 5) for step in range(1, 5)})
        cuts = [point.value for point in numbers.points] if is_few else fifths
        for before, cut in zip([None, *cuts], cuts, strict=False):
            lower = "at most" if before is None else f"over {show(before)} and at most"
            name = show(cut) if is_few else f"{lower} {show(cut)}"
            cut = numbers.just_over(cut) if is_few else cut
            tests[name] = sql.expression(":x <= :cut", x=target.number, cut=cut)
        rest = f"over {show(cuts[-1])}"
    if not tests:  # the labels stay in the warehouse
        hashed = target.dialect.hash([target.value])
        return sql.expression("CAST(ABS(:h % 251) AS INT)", h=hashed), {}
    branches = [exp.If(this=test, true=sql.literal(at)) for at, test in enumerate(tests.values())]
    return exp.Case(ifs=branches, default=sql.literal(len(tests))), dict(enumerate([*tests, rest]))

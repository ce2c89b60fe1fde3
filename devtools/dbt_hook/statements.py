"""One warehouse's SQL for the hook: trees built around holes, rendered as `%(hole)s` templates."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Self

from sqlglot import exp

from pipelie_sql.checks.clock_in_disguise import STRAY_SHARE, YEAR_2000
from pipelie_sql.checks.parse_carnage import NUMBER_LIKE, SPREADSHEET_DATE
from pipelie_sql.checks.shared.absent import DAY, LABEL_KINDS
from pipelie_sql.core.knowledge import patterns, shapes
from pipelie_sql.engine.planner import plan
from pipelie_sql.measures.base import Fetch, Measure, Query, Scope, nested
from pipelie_sql.measures.faults import repeat_signs
from pipelie_sql.measures.text import TextSurvey, is_placeholder, shape
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.dialect import LARGEST_DOUBLE, Dialect
from pipelie_sql_dialects.names import TableName
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column, Kind, Table

from .rules import DATE_MARKS

MOST_SHAPES = 60  # as in the survey
STRAY_MARGIN = 2 / 3  # the audit's quantiles are approximate, so the hook allows fewer strays
_MARK = "§"
_MANY_ROWS = 987_654_000  # makes a number in the survey that is found again, and made a hole


def hole(name: str) -> Expr:
    return exp.Var(this=f"{_MARK}{name}{_MARK}")


def template(text: str) -> str:
    return re.sub(f"{_MARK}(\\w+){_MARK}", r"%(\1)s", text.replace("%", "%%"))


def column_of(dialect: Dialect, type_name: str, *holes: str, collated: bool = False) -> Column:
    """A column whose forms of these names (`ref`, `value`, `text`) are holes."""
    column = Column(("c",), dialect.kind_of(type_name), type_name, dialect, collated)
    vars(column).update({name: hole(name) for name in holes})
    return column


class SurveyWithoutLabels(TextSurvey):
    """The text survey, with counts in place of its labels, since the hook knows no private column.

    Its parts are the totals, placeholders, shapes, lengths, marks, and counts of `LABEL_KINDS`.
    """

    @classmethod
    def fetches(cls, measures: Sequence[Self], scope: Scope) -> Iterable[Fetch]:
        (survey,) = super().fetches(measures, scope)
        totals, values, shapes, lengths, marks, *_ = survey.selects
        counts = {
            f"n_{kind}": sql.count_where(scope.dialect.matches(exp.column("v"), pattern))
            for kind, pattern in LABEL_KINDS.items()
        }
        labels = nested(values.copy(), "SELECT DISTINCT LOWER(v) AS v WHERE absent = 0")
        placeholders = nested(values, "SELECT c, v, n WHERE absent = 1")
        kinds = sql.select(counts, sql.subquery(labels))
        return [replace(survey, selects=[totals, placeholders, shapes, lengths, marks, kinds])]


class Statements:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.column = column_of(dialect, "", "ref", "value", "text")
        self.table = Table(TableName("", "", ""), dialect, (self.column,), hole("source"))
        self.scope = Scope(self.table, _MANY_ROWS)

    def templates(self) -> dict[str, str]:
        fragments = self._screens() | self._sources()
        fragments["matches"] = self.column.matches(hole("pattern").name)
        if self.dialect.dbt_hook.slow_to_plan:
            fragments["stacked_screen"] = self._stacked_screen()
        texts = {name: self.dialect.render(tree) for name, tree in fragments.items()}
        texts |= {name: self._planned(Query(select)) for name, select in self._queries().items()}
        survey = self._planned(SurveyWithoutLabels(self.column))
        texts["survey"] = re.sub(rf"\b{self.scope.common_count}\b", hole("common").name, survey)
        return {name: template(text) for name, text in texts.items()}

    def is_text(self, type_name: str) -> bool:
        return self.dialect.kind_of(type_name) is Kind.TEXT

    def forms(self, type_name: str, collated: bool) -> list[str]:
        """The kind of a column of this type, and the SQL for its value and its text."""
        column = column_of(self.dialect, type_name, "ref", collated=collated)
        texts = (self.dialect.render(form) for form in (column.value, column.text))
        return [column.kind.value, *map(template, texts)]

    def integer_repeats(self, type_name: str) -> str | None:
        """An integer's own screen for repeats, which can be far cheaper than a hash."""
        column = column_of(self.dialect, type_name, "ref", "value")
        is_integer = column.kind is Kind.INTEGER
        return template(self._planned(repeat_signs(self.table, [column]))) if is_integer else None

    def lists(self) -> dict[str, list[str]]:
        """SQL that may wrap each member of a list: what stands before, between and after them."""
        pair = [hole("member"), hole("member")]
        place = sql.over(exp.RowNumber(), pair, [hole("first")])
        trees = {
            "pack": self.dialect.pack(pair),
            "is_copy": exp.GT(this=place, expression=sql.literal(1)),
        }
        texts = {name: template(self.dialect.render(tree)) for name, tree in trees.items()}
        return {name: text.split("%(member)s") for name, text in texts.items()}

    def quoting(self) -> dict[str, Any]:
        """For names and for text: the quotation mark, and the characters that are escaped."""
        rules = {}
        for name, build in (("name", sql.name), ("literal", exp.Literal.string)):
            spelt = {c: self.dialect.render(build(c))[1:-1] for c in "\\'\"`\n\r\t"}
            escapes = [[plain, escaped] for plain, escaped in spelt.items() if plain != escaped]
            rules[name] = [self.dialect.render(build("x"))[0], escapes]
        return rules

    def _planned(self, measure: Measure[Any]) -> str:
        (statement,) = plan([measure], self.scope)
        return statement.text

    def _per_row(self, placeholder_test: Expr) -> Expr:
        """The audit's test, with its TRIM written as a pattern where the dialect's is slow."""
        if self.dialect.dbt_hook.slow_trim and (trim := placeholder_test.find(exp.Trim)):
            padding = "".join(f"\\u{ord(each):04X}" for each in patterns.PLACEHOLDER_PADDING)
            trim.replace(self.dialect.replace_all(trim.this, f"^[{padding}]+|[{padding}]+$", ""))
        return placeholder_test

    def _screens(self) -> dict[str, Expr]:
        """Aggregates that cannot raise an error, whatever the data."""
        column = self.column
        is_absent = self._per_row(is_placeholder(self.dialect, column.text))
        is_large = sql.expression(":x >= :least", x=column.value, least=float(YEAR_2000))
        is_date_like = sql.expression(  # a hash can pass for one, but is long and unbroken
            "(LENGTH(:text) < 24 OR :text LIKE '%:%' OR :text LIKE '% %') AND :is_alike",
            text=column.text,
            is_alike=column.matches(shapes.DATE_LIKE),
        )
        is_not_iso = sql.any_of(  # a small column of sound ISO dates needs no closer look
            sql.negated(column.matches(shapes.pattern_of(shapes.format_of("9999-99-99")))),
            column.matches(patterns.NUMERIC_MARKS["no_such_day"]),
        )
        is_misformatted = sql.expression(
            "CASE WHEN :text LIKE '%,%' THEN :is_number "
            "WHEN :text LIKE '_%-%__' AND LENGTH(:text) <= 6 THEN :is_date END",
            text=column.text,
            is_number=column.matches(NUMBER_LIKE),
            is_date=column.matches(SPREADSHEET_DATE),
        )
        return {
            "misformatted": sql.count_where(is_misformatted),
            "filled": sql.count(column.ref),
            "placeholders": sql.count_where(is_absent),
            "present": sql.count_where(sql.negated(is_absent)),
            "date_like": sql.count_where(is_date_like),
            "not_iso": sql.count_where(is_not_iso),
            "epoch_like": sql.count_where(is_large),
            "screen": self.table.select({"part": sql.literal(0), "summary": hole("packed")}),
        }

    def _stacked_screen(self) -> Expr:
        """Screens of `v`, which holds each of the values in turn."""
        cells = self.dialect.stack(hole("source"), [hole("values")], "c", "v")
        for width in list(cells.find_all(exp.Literal)):
            width.replace(hole("width"))
        return sql.select({"part": exp.column("c"), "summary": hole("packed")}, cells, group_by=1)

    def _sources(self) -> dict[str, Expr]:
        def rows(where: Expr | None = None) -> exp.Select:
            return sql.select({}, hole("source"), where).select(exp.Star())

        def first(select: exp.Select) -> Expr:
            select.set("limit", exp.Limit(expression=hole("rows")))
            return sql.subquery(select, "_first")

        is_present = sql.negated(self._per_row(is_placeholder(self.dialect, self.column.text)))
        flagged = rows().select(exp.alias_(hole("predicate"), "_at_fault"))
        return {
            "filtered": sql.subquery(rows(hole("predicate")), "_rows"),
            "first_rows": first(rows()),
            "first_values": first(self.table.stored([self.column], is_present)),
            "rows_at_fault": rows(hole("predicate")),
            "rows_at_fault_by_window": nested(flagged, "SELECT * WHERE _at_fault"),
        }

    def _queries(self) -> dict[str, exp.Select]:
        table = self.table
        hashes = sql.count(exp.Distinct(expressions=[self.dialect.hash([hole("values")])]))
        groups = table.select({"_n": sql.count()}).group_by(hole("values"))
        return {
            "rows": table.select({"n": sql.count()}),
            "rows_where": table.select({"n": sql.count()}, hole("predicate")),
            "repeats": table.select({"n": sql.expression("COUNT(*) - :hashes", hashes=hashes)}),
            "surplus": nested(groups, "SELECT COALESCE(SUM(_n - 1), 0) AS n"),
            "shapes": self._shapes(),
            "bulk": self._bulk(),
        }

    def _shapes(self) -> exp.Select:
        """Of the text survey, only what the date formats need, and so cheap enough for all rows."""
        dialect, v = self.dialect, exp.column("v")
        counted = {"v": self.column.text, "n": sql.count()}
        is_marked = {name: dialect.matches(v, patterns.NUMERIC_MARKS[name]) for name in DATE_MARKS}
        marked = ", ".join(f"SUM(CASE WHEN :{m} THEN n ELSE 0 END) AS {m}" for m in DATE_MARKS)
        summed, marks = ", ".join(f"SUM({m}) AS {m}" for m in DATE_MARKS), ", ".join(DATE_MARKS)
        return nested(
            self.table.select(counted, self.column.is_filled, group_by=1),
            "SELECT v, n, CASE WHEN :placeholder THEN 1 ELSE 0 END AS absent",
            # Many values differ in their digits only, and so share one shape.
            "SELECT absent, CASE WHEN absent = 1 THEN v ELSE :nines END AS v, "
            f"SUM(n) AS n, {marked} GROUP BY 1, 2",
            "SELECT absent, CASE WHEN absent = 1 THEN v ELSE :shape END AS shape, "
            f"SUM(n) AS n, {summed} GROUP BY 1, 2",
            f"SELECT absent, shape, n, {marks}, SUM(n) OVER (PARTITION BY absent) AS total, "
            "ROW_NUMBER() OVER (PARTITION BY absent ORDER BY n DESC, shape) AS place",
            f"SELECT absent, place, shape, n, total, {marks} WHERE place <= :most",
            placeholder=self._per_row(is_placeholder(dialect, v)),
            nines=dialect.translate(v, "012345678", "999999999"),
            shape=shape(dialect, v),
            most=MOST_SHAPES,
            **is_marked,
        )

    def _bulk(self) -> exp.Select:
        """The count of distinct finite values, and their range without the strays at either end.

        Values are compared as they are stored, since a cast can overflow. The range is rounded,
        so that no row's value is fetched.
        """
        is_finite = sql.expression(
            ":x > :low AND :x < :high",
            x=self.column.value,
            low=-LARGEST_DOUBLE,
            high=LARGEST_DOUBLE,
        )
        return nested(
            self.table.select({"v": self.column.value, "n": sql.count()}, is_finite, group_by=1),
            "SELECT v, n, SUM(n) OVER (ORDER BY v) AS so_far, SUM(n) OVER () AS total",
            "SELECT COUNT(*) AS n, MIN(CASE WHEN so_far > :strays * total THEN v END) AS low, "
            "MAX(CASE WHEN total - so_far + n > :strays * total THEN v END) AS high",
            "SELECT n, CASE WHEN low >= :least THEN FLOOR(low / :day) * :day ELSE 0 END AS low, "
            "CASE WHEN high >= :least THEN FLOOR(high / :day) * :day ELSE 0 END AS high",
            least=float(YEAR_2000),
            day=float(DAY),
            strays=STRAY_MARGIN * STRAY_SHARE,
        )

"""What a join would drop or multiply, from each side's rows per key."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlglot import exp

from pipelie_sql.checks.base import Check, Steps
from pipelie_sql.core.findings import Finding, NotChecked, Note, Severity, Variant
from pipelie_sql.core.phrasing import counted, listed, percent
from pipelie_sql.core.traits import Trait
from pipelie_sql.measures.base import Query, nested
from pipelie_sql.measures.pairs import (
    Match,
    Terms,
    as_shown,
    has_key_in,
    regrouped,
    tallied,
    term_columns,
    totals,
)
from pipelie_sql.series.statistics import proportions_z
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import NUMBERS, Kind, Table

check = Check("join", "Joins that drop or multiply rows.")

Figures = dict[str, Any]  # as `details["join"]` has them
MIN_MATCH = 0.95  # of left rows, unless --min-match says otherwise
LEAST_FALL = 0.02  # in the match rate: less is the ordinary lag between two loads
FALL_Z = 3  # standard errors

MATCH_RATE = check.variant(
    "match_rate",
    Severity.CRITICAL,
    meaning="Too few left rows find a partner. An inner join drops the others, and a left join "
    "fills them with NULL.",
    method="Left rows whose key is on the right, over all left rows, against --min-match. A NULL "
    "key matches nothing, and a row with many partners counts once.",
    fix="Load the keys that the right table lacks, or lower --min-match if the gap is expected.",
    traits=Trait.LOSES_ROWS,
)
FAN_OUT = check.variant(
    "fan_out",
    Severity.CRITICAL,
    meaning="Keys repeat on the right, so the join multiplies left rows and inflates every sum.",
    method="Left rows whose key is on more than one right row. Repeats on the left are normal, "
    "and so are those on the right that no left row uses.",
    fix="Keep one right row per key, or join on more columns. Pass --many if it is intended.",
    traits=Trait.ADDS_ROWS,
)
KEY_FORMAT = check.variant(
    "key_format",
    meaning="The two sides write the same keys differently.",
    method="Unmatched left rows are matched again without outer spaces, letter case, leading "
    "zeros and the traces of another type (42.0, or a time of day against a date). Keys of "
    "unlike types are compared as text, and always reported.",
    fix="Give the key one type and one spelling on both sides, before the join.",
)
NULL_KEYS = check.variant(
    "null_keys",
    meaning="Left rows have a NULL key, which matches nothing, not even another NULL.",
    method="Left rows where any column of the key is NULL.",
    fix="Fill the key upstream, or use a left join and handle these rows.",
    traits=Trait.EMPTIES,
)
MATCH_RATE_FELL = check.variant(
    "match_rate_fell",
    meaning="Fewer left rows find a partner than when the snapshot was taken.",
    method="The match rate fell by 2 points or more, and by 3 standard errors.",
    fix="See whether the right table is late or a key changed. If it is expected, take a new "
    "--snapshot, or sweep with --accept.",
    traits=Trait.LOSES_ROWS | Trait.BY_REFERENCE,
)

_SUMMARY = """
SELECT SUM(l) AS left_rows, SUM(r) AS right_rows,
  COUNT(CASE WHEN l > 0 AND NOT :is_null THEN 1 END) AS left_keys,
  COUNT(CASE WHEN r > 0 AND NOT :is_null THEN 1 END) AS right_keys,
  SUM(CASE WHEN r = 0 OR :is_null THEN l END) AS left_unmatched,
  SUM(CASE WHEN l = 0 OR :is_null THEN r END) AS right_unmatched,
  SUM(CASE WHEN :is_null THEN l END) AS left_null_keys,
  SUM(CASE WHEN :is_null THEN r END) AS right_null_keys,
  COUNT(CASE WHEN l > 1 AND NOT :is_null THEN 1 END) AS left_duplicate_keys,
  COUNT(CASE WHEN r > 1 AND NOT :is_null THEN 1 END) AS right_duplicate_keys,
  SUM(CASE WHEN r > 1 AND NOT :is_null THEN l END) AS multiplied_rows,
  MAX(CASE WHEN l > 0 AND NOT :is_null THEN r END) AS most_partners,
  SUM(CASE WHEN NOT :is_null THEN l * r END) AS inner_join_rows
"""
_REPAIRS = ("trimming", "case", "leading zeros", "type")


@dataclass
class JoinCheck:
    left: Table
    right: Table
    on: Sequence[Match]
    min_match: float = MIN_MATCH
    many: bool = False
    before: float | None = None  # an earlier match rate

    @cached_property
    def _terms(self) -> list[Terms]:
        return [_joined_by(match) for match in self.on]

    @cached_property
    def _tally(self) -> exp.Select:
        return tallied(self.left, self.right, self._terms)

    def steps(self) -> Steps:
        """Yields the findings, and returns the figures."""
        n = yield from totals(nested(self._tally, _SUMMARY, is_null=_any_null(self._columns)))
        rows, unmatched = n["left_rows"], n["left_unmatched"]
        rate = (rows - unmatched) / rows if rows else None
        figures: Figures = n | {
            "left_join_rows": n["inner_join_rows"] + unmatched,
            "match_rate": rate,
        }
        yield from map(Note, self._summary(figures))
        if rate is None:
            yield NotChecked(None, check.name, f"{self.left.name} has no rows to match")
            return figures
        yield from self._losses(figures)
        if n["multiplied_rows"] and not self.many:
            extra = figures["left_join_rows"] - rows
            repeated = self._right_keys(self._side(1)).having("COUNT(*) > 1")
            yield self._found(
                FAN_OUT,
                f"Keys repeat in {self.right.name}, so the join adds {counted(extra, 'row')}.",
                has_key_in(repeated, self._side(0)),
                rows=n["multiplied_rows"],
                extra_rows=extra,
                most_partners=n["most_partners"],
            )
        if n["left_null_keys"]:
            is_null = _any_null(match.left.ref for match in self.on)
            message = "The key is NULL, and matches nothing."
            yield self._found(NULL_KEYS, message, is_null, rows=n["left_null_keys"])
        yield from self._key_format(figures)
        return figures

    def _summary(self, n: Figures) -> Iterable[str]:
        for side, table in (("left", self.left), ("right", self.right)):
            yield (
                f"{side.title()}, {table.name}: {counted(n[f'{side}_rows'], 'row')}, "
                f"{counted(n[f'{side}_keys'], 'distinct key')} "
                f"({n[f'{side}_duplicate_keys']:,} repeated), "
                f"{n[f'{side}_unmatched']:,} unmatched "
                f"({n[f'{side}_null_keys']:,} with a NULL key)."
            )
        yield (
            f"{percent(n['match_rate'] or 0)} of left rows match. An inner join has "
            f"{counted(n['inner_join_rows'], 'row')}, and a left join {n['left_join_rows']:,}."
        )

    def _losses(self, n: Figures) -> Iterable[Finding]:
        rows, rate, before = n["left_rows"], n["match_rate"], self.before
        evidence = {"rows": n["left_unmatched"], "match_rate": rate}
        if rate < self.min_match:
            message = (
                f"Only {percent(rate)} of rows find their key in {self.right.name}, "
                f"and {percent(self.min_match)} should."
            )
            yield self._found(MATCH_RATE, message, self._unmatched, **evidence)
        if before is None or round(before - rate, 9) < LEAST_FALL:
            return
        if proportions_z(rate, rows, before, rows) >= FALL_Z:
            message = (
                f"The share of rows that find their key in {self.right.name} "
                f"fell from {percent(before)} to {percent(rate)}."
            )
            evidence |= {"before": before, "after": evidence.pop("match_rate")}
            yield self._found(MATCH_RATE_FELL, message, self._unmatched, **evidence)

    def _key_format(self, n: Figures) -> Steps:
        rate = n["match_rate"]
        unlike = [
            f"{m.name} is {m.left.type_name} and {m.right.name} is {m.right.type_name}"
            for m in self.on
            if len(m.kinds) > 1 and Kind.TEXT in m.kinds
        ]
        types = f"The types differ: {listed(unlike)}. " if unlike else ""
        mended = 0
        is_lossy = n["left_unmatched"] > n["left_null_keys"]
        if is_lossy and any(map(_is_text, self.on)):
            ((mended,),) = yield from self._gain(_REPAIRS)
        if not mended:
            if unlike:
                message = f"{types}Compared as text, {percent(rate)} of rows match."
                yield self._found(KEY_FORMAT, message, None, match_rate=rate)
            return
        alone = yield [self._gain([repair]) for repair in _REPAIRS]
        gains = {repair: int(g) for repair, ((g,),) in zip(_REPAIRS, alone, strict=True) if g}
        ways = [f"{repair} ({counted(rows, 'row')})" for repair, rows in gains.items()]
        if rest := max(mended - sum(gains.values()), 0):
            ways.append(f"several of these ({counted(int(rest), 'row')})")
        how = listed(ways, 5) if gains else f"{listed(_REPAIRS)} together"
        after = rate + int(mended) / n["left_rows"]
        matches = has_key_in(
            self._right_keys(self._repaired(self._side(1), _REPAIRS)),
            self._repaired(self._side(0), _REPAIRS),
        )
        yield self._found(
            KEY_FORMAT,
            f"{types}Mending {how} would raise the match rate "
            f"from {percent(rate)} to {percent(after)}.",
            sql.all_of(self._unmatched, matches),
            rows=int(mended),
            match_rate=rate,
            mended_rate=after,
            mended_by=gains,
        )

    def _gain(self, repairs: Sequence[str]) -> Query:
        """Its one value is the number of unmatched left rows that these repairs would match."""
        lost = sql.expression("SUM(CASE WHEN r = 0 THEN l END)")
        groups = regrouped(self._tally, self._repaired(self._columns, repairs), lost=lost)
        template = "SELECT SUM(lost) AS n WHERE r > 0 AND NOT :is_null"
        return Query(nested(groups, template, is_null=_any_null(self._columns)))

    def _repaired(self, terms: Sequence[Expr], repairs: Sequence[str]) -> list[Expr]:
        return [_repair(term, m, repairs) for term, m in zip(terms, self.on, strict=True)]

    @property
    def _columns(self) -> list[Expr]:
        return term_columns(len(self.on))

    def _side(self, side: int) -> list[Expr]:
        return [pair[side] for pair in self._terms]

    def _right_keys(self, terms: Sequence[Expr]) -> exp.Select:
        return as_shown(self.right).select(sql.numbered("_k", terms), group_by=len(terms))

    @property
    def _unmatched(self) -> Expr:
        return sql.negated(has_key_in(self._right_keys(self._side(1)), self._side(0)))

    def _found(self, variant: Variant, message: str, at_fault: Expr | None, **seen: Any) -> Finding:
        finding = variant.found([match.left for match in self.on], message, at_fault, **seen)
        finding.other_table = str(self.right.name)
        return finding


def _joined_by(match: Match) -> Terms:
    """As the user's own join would compare them, with any collation and rounding."""
    left, right = match
    is_plain_text = match.kinds == {Kind.TEXT} and "enum" not in left.type_name.lower()
    if is_plain_text and left.type_name == right.type_name:
        return left.ref, right.ref
    return (left.value, right.value) if match.kinds <= NUMBERS else match.terms


def _is_text(match: Match) -> bool:
    return match.kinds == {Kind.TEXT} or not (match.is_native or match.kinds <= NUMBERS)


def _repair(term: Expr, match: Match, repairs: Sequence[str]) -> Expr:
    dialect = match.left.dialect
    of_type = " [0-9:.]+$" if Kind.DATE in match.kinds else "[.]0+$"
    ways: dict[str, Callable[[Expr], Expr]] = {
        "trimming": lambda text: dialect.trim(text, " \t\r\n\u00a0\u200b\ufeff"),
        "case": lambda text: exp.Lower(this=text),
        "type": lambda text: dialect.replace_all(text, of_type, ""),
        "leading zeros": lambda text: dialect.replace_all(text, "^0+(.)", r"\1"),
    }
    for name, way in ways.items():
        if name in repairs and _is_text(match):
            term = way(term)
    return term


def _any_null(terms: Iterable[Expr]) -> Expr:
    return sql.any_of(*map(sql.is_null, terms))

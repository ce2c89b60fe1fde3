"""Each kind of rule: the finding it raises, its words, and the predicate of the rows at fault."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, time
from decimal import Decimal
from sys import float_info
from typing import ClassVar

from sqlglot import exp

from pipelie_sql.core.findings import Variant
from pipelie_sql.core.knowledge import patterns
from pipelie_sql.core.phrasing import listed
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import NUMBERS, TIMES, Column, Kind

from . import variants

Values = tuple[str | None, ...]  # as the contract spells them: the column's type says what they are


class Unfit(Exception):
    """The rule cannot be tested on this column. The text says why."""


@dataclass(frozen=True)
class Rule:
    variant: ClassVar[Variant]

    @property
    def breach(self) -> str:
        """What the rows at fault do, to follow 'Some rows'."""
        raise NotImplementedError

    def at_fault(self, column: Column) -> Expr:
        raise NotImplementedError


@dataclass(frozen=True)
class Untestable(Rule):
    reason: str


@dataclass(frozen=True)
class TableSize(Rule):
    variant = variants.RANGE


@dataclass(frozen=True)
class Unique(Rule):
    key: tuple[str, ...] = ()  # none: the filled rows of the column that has the rule
    variant = variants.UNIQUE
    breach = "repeat the value of another"


@dataclass(frozen=True)
class NotNull(Rule):
    variant = variants.PRESENCE
    breach = "are NULL"

    def at_fault(self, column: Column) -> Expr:
        return sql.is_null(column.ref)


@dataclass(frozen=True)
class NotEmpty(Rule):
    missing: Values = ("",)  # the empty string stands for spaces too
    variant = variants.EMPTINESS

    @property
    def breach(self) -> str:
        return "are blank" if self.missing == ("",) else f"hold one of {_shown(self.missing)}"

    def at_fault(self, column: Column) -> Expr:
        tests = [sql.is_null(column.ref)] if None in self.missing else []
        if "" in self.missing and column.kind is Kind.TEXT:
            blank = ":x = '' OR (:x LIKE ' %' AND TRIM(:x) = '')"  # spares most rows the TRIM
            tests.append(sql.expression(blank, x=column.value))
        others = tuple(filter(None, self.missing))
        return sql.any_of(*tests, *([_is_among(column, others)] if others else []))


@dataclass(frozen=True)
class MatchesPattern(Rule):
    pattern: str  # in the syntax that `Dialect.matches` takes
    label: str
    text_only: bool = False  # it describes how a value of another type is written as text
    refused: str | None = None  # a pattern of values that match and are still wrong
    variant = variants.FORMAT

    @property
    def breach(self) -> str:
        return f"do not match {self.label}"

    def at_fault(self, column: Column) -> Expr:
        if self.text_only and column.kind is not Kind.TEXT:
            return exp.false()
        differs = sql.negated(column.matches(self.pattern))
        return sql.any_of(differs, column.matches(self.refused)) if self.refused else differs


@dataclass(frozen=True)
class Email(MatchesPattern):
    """The same test by LIKE, in half the time: addresses are too varied to test once per value."""

    pattern: str = "^[^@ ]+@[^@ .][^@ ]*[.][^@ ]*[^@ .]$"
    label: str = "the format email"

    def at_fault(self, column: Column) -> Expr:
        def like(shape: str) -> Expr:
            return sql.expression(":x LIKE :shape", x=column.text, shape=shape)

        flaws = map(like, ("% %", "@%", "%.", "%@.%", "%@%@%"))
        return sql.any_of(sql.negated(like("%@%.%")), *flaws)


@dataclass(frozen=True)
class Length(Rule):
    operator: str  # that a length at fault has to `characters`: < or >
    characters: int
    variant = variants.FORMAT

    @property
    def breach(self) -> str:
        return (
            f"have {'fewer' if self.operator == '<' else 'more'} than {self.characters} characters"
        )

    def at_fault(self, column: Column) -> Expr:
        return sql.expression(f"LENGTH(:x) {self.operator} :n", x=column.text, n=self.characters)


@dataclass(frozen=True)
class OneOf(Rule):
    allowed: Values
    pattern: MatchesPattern | None = None
    variant = variants.VALUES

    @property
    def breach(self) -> str:
        also = f" or {self.pattern.breach}" if self.pattern else ""
        return f"hold none of {_shown(self.allowed)}{also}"

    def at_fault(self, column: Column) -> Expr:
        outside = sql.all_of(column.is_filled, sql.negated(_is_among(column, self.allowed)))
        return sql.any_of(outside, self.pattern.at_fault(column)) if self.pattern else outside


@dataclass(frozen=True)
class Range(Rule):
    bounds: tuple[tuple[str, str], ...]  # (an operator that puts a value at fault, the bound)
    variant = variants.RANGE

    @property
    def breach(self) -> str:
        words = {"<": "under", "<=": "at or under", ">": "over", ">=": "at or over"}
        return "are " + " or ".join(f"{words[sign]} {bound}" for sign, bound in self.bounds)

    def at_fault(self, column: Column) -> Expr:
        tests = [_beyond(column, sign, bound) for sign, bound in self.bounds]
        if column.kind is Kind.FLOAT:
            tests.append(sql.negated(column.dialect.is_finite(column.number)))
        return sql.any_of(*tests)


@dataclass(frozen=True)
class MultipleOf(Rule):
    step: Decimal
    variant = variants.RANGE

    @property
    def breach(self) -> str:
        return f"are not a multiple of {self.step}"

    def at_fault(self, column: Column) -> Expr:
        if column.kind is Kind.INTEGER and self.step == int(self.step):
            return sql.expression(":x % :step <> 0", x=column.value, step=int(self.step))
        steps = sql.expression(":x / :step", x=_as_number(column), step=float(self.step))
        return sql.expression("ABS(:n - FLOOR(:n + 0.5)) > 1e-9 + 1e-14 * ABS(:n)", n=steps)


def escaped(text: str) -> str:
    """A pattern for exactly this text. Unlike `re.escape`, it escapes only what all engines do."""
    return re.sub(r"[][\\.^$*+?(){}|]", r"\\\g<0>", text)


def as_decimal(text: str) -> Decimal | None:
    try:
        value = Decimal(text)
    except ArithmeticError:
        return None
    return value if value.is_finite() and abs(value.adjusted()) < float_info.max_10_exp else None


def as_time(text: str) -> datetime | None:
    """The text as a time in UTC, or None. A time with no zone is taken to be in UTC."""
    try:
        value = datetime.fromisoformat(text)
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def _shown(values: Values) -> str:
    return listed(("NULL" if value is None else repr(value) for value in values), most=6)


def _constant(column: Column, text: str) -> Expr | None:
    """The text as a value of the column's type, or None if no such value can equal it."""
    if column.kind in NUMBERS:
        value = as_decimal(text)
        if value is None:
            return None
        if column.kind is not Kind.FLOAT:
            return exp.Literal.number(f"{value:f}")
        is_single = column.type_name.lower() == column.dialect.single_precision
        return sql.cast(sql.literal(float(value)), "float" if is_single else "double")
    if column.kind in TIMES:
        moment = as_time(text)
        return None if moment is None else column.dialect.moment(moment, column)
    if column.kind is Kind.BOOLEAN:
        truth = {"true": True, "false": False}.get(text.lower())
        return None if truth is None else sql.literal(truth)
    return sql.literal(text.lower() if column.kind is Kind.UUID else text)


def _is_among(column: Column, values: Values) -> Expr:
    constants = (_constant(column, value) for value in values if value is not None)
    is_typed = column.kind in NUMBERS | TIMES | {Kind.BOOLEAN}
    compared = column.value if is_typed else column.text
    return sql.one_of(compared, [constant for constant in constants if constant is not None])


def _as_number(column: Column) -> Expr:
    """The column as a number. Other text is NULL, and is left to the test of types."""
    if column.kind is Kind.TEXT:
        return sql.when(column.matches(patterns.NUMBER), sql.cast(column.value, "double"))
    if column.kind not in NUMBERS:
        raise Unfit(f"a rule on numbers does not fit a column of type {column.type_name}")
    return column.number


def _beyond(column: Column, sign: str, bound: str) -> Expr:
    number, moment = as_decimal(bound), as_time(bound)
    value, limit = column.value, _constant(column, bound)
    if column.kind is Kind.DATE and moment and moment.time() != time():
        sign = "<=" if "<" in sign else ">"  # the bound loses its time of day
    elif column.kind not in NUMBERS | TIMES and number is not None:
        value, limit = _as_number(column), sql.literal(float(number))
    elif column.kind not in NUMBERS | TIMES:
        limit = None
    if limit is None:
        raise Unfit(f"the bound {bound} does not fit a column of type {column.type_name}")
    return sql.expression(f":x {sign} :limit", x=value, limit=limit)

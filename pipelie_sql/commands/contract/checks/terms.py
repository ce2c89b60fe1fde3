"""What a contract promises of one table, apart from how its file spells it."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction

from pipelie_sql.core.phrasing import number

from .rules import Rule, TableSize, Unique

_COMPARISONS: dict[str, tuple[str, Callable[..., bool]]] = {
    "mustBe": ("exactly {}", operator.eq),
    "mustNotBe": ("anything but {}", operator.ne),
    "mustBeGreaterThan": ("more than {}", operator.gt),
    "mustBeGreaterOrEqualTo": ("at least {}", operator.ge),
    "mustBeLessThan": ("less than {}", operator.lt),
    "mustBeLessOrEqualTo": ("at most {}", operator.le),
    "mustBeBetween": ("more than {} and less than {}", lambda x, a, b: a < x < b),
    "mustNotBeBetween": ("at most {} or at least {}", lambda x, a, b: not a < x < b),
}
OPERATORS = tuple(_COMPARISONS)


@dataclass(frozen=True)
class Limit:
    """How many rows may break a rule. By default, none."""

    comparisons: tuple[tuple[str, tuple[Fraction, ...]], ...] = (("mustBe", (Fraction(0),)),)
    in_percent: bool = False

    def allows(self, count: int, rows: int) -> bool:
        value = Fraction(100 * count, rows or 1) if self.in_percent else count
        return all(_COMPARISONS[name][1](value, *ends) for name, ends in self.comparisons)

    def __str__(self) -> str:
        unit = "%" if self.in_percent else ""
        return " and ".join(
            _COMPARISONS[name][0].format(*(number(float(end)) + unit for end in ends))
            for name, ends in self.comparisons
        )


@dataclass(frozen=True)
class Term:
    """A rule, the rows that may break it, and where the contract says so."""

    rule: Rule
    line: int
    limit: Limit = field(default_factory=Limit)


@dataclass
class Element:
    """The table, a column, a field of a struct or a key of a JSON object."""

    name: str
    line: int
    logical_types: tuple[str, ...] = ()  # any of these will do; none means any type
    physical_type: str | None = None
    is_zoned: bool | None = None
    terms: list[Term] = field(default_factory=list)
    members: list["Element"] = field(default_factory=list)
    is_closed: bool = False  # it may have no other members

    @property
    def holds_row_by_row(self) -> bool:
        """Whether a table keeps it if each part of the table does."""
        return all(member.holds_row_by_row for member in self.members) and all(
            term.limit == Limit() and not isinstance(term.rule, TableSize | Unique)
            for term in self.terms
        )


@dataclass(frozen=True)
class Contract:
    table: Element
    owner: str | None = None
    key: tuple[str, ...] = ()

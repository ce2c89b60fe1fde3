"""What a warehouse declares: its types, capabilities and SQL. None of it needs the driver."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from sqlglot import ErrorLevel, exp

from . import sql
from .complete import Complete
from .dbt import DbtHook, Field
from .sql import Expr
from .types import TIMES, Column, Kind, Table

if TYPE_CHECKING:
    from .identity import Identity

LARGEST_DOUBLE = 1.7976931348623157e308
HEX_DIGITS = 15  # of a digest: as many as fit a signed 64-bit integer
MOST_ARGUMENTS = 90  # Postgres stops at 100
Rewrite = tuple[type[Expr], Callable[[Any], None]]  # changes each node of this type in place


class Dialect(Complete):
    """One warehouse. Its folder has `dialect.DIALECT`, an instance, and `connection.connect`."""

    name: ClassVar[str]  # of its folder, its extra, its dbt adapter and its dialect in sqlglot
    kinds: ClassVar[Mapping[str, Kind]]  # by lower-case type name, without its parameters
    dbt_hook: ClassVar[DbtHook]
    rewrites: ClassVar[Sequence[Rewrite]] = ()  # of what it would refuse or misread

    # Cost
    is_embedded: ClassVar[bool] = False  # so an extra read burdens no server and costs no money
    is_metered: ClassVar[bool] = False  # so a scan that may spare an audit is no bargain
    bills_by_column: ClassVar[bool] = False  # so a sample saves nothing and a second pass costs
    side_by_side: ClassVar[bool] = False  # two statements at once beat one fused statement
    spills_wide_groups: ClassVar[bool] = False  # grouping many columns' values at once goes to disk
    stores_by_row: ClassVar[bool] = False  # so each pass reads whole rows, however few its columns

    # SQL
    materializes: ClassVar[bool] = False  # understands AS MATERIALIZED
    reads_hex: ClassVar[bool] = True  # can cast hexadecimal text to an integer
    upper_cases_names: ClassVar[bool] = False  # an unquoted name means its upper case
    has_infinite_times: ClassVar[bool] = False
    single_precision: ClassVar[str | None] = None  # its type whose 0.3 is above the double 0.3
    pseudo_columns: ClassVar[frozenset[str]] = frozenset()  # that a filter may read, in upper case

    # URLs

    @abstractmethod
    def identify(self, url: Any) -> Identity:
        """The warehouse that a URL means, without connecting. A wrong URL raises ValueError."""

    @abstractmethod
    def profile_url(self, field: Field, project: Path) -> str:
        """The URL of a target in dbt's profiles.yml."""

    # Statements and values

    def render(self, tree: Expr) -> str:
        own = self.adapted(tree.copy())
        return own.sql(self.name, copy=False, unsupported_level=ErrorLevel.RAISE, comments=False)

    def adapted(self, tree: Expr) -> Expr:
        """The tree, changed in place by `rewrites`, from the root down."""
        if self.rewrites:
            for node in list(tree.find_all(*(kind for kind, _ in self.rewrites))):
                for kind, rewrite in self.rewrites:
                    if isinstance(node, kind):
                        rewrite(node)
        return tree

    def kind_of(self, type_name: str) -> Kind:
        if type_name.endswith("]"):
            return Kind.OTHER
        bare = re.sub(r"[(<].*[)>]", "", type_name, flags=re.DOTALL)
        return self.kinds.get(bare.lower(), Kind.OTHER)

    @abstractmethod
    def comparable(self, column: Column) -> Expr:
        """The column in a form fit for =, GROUP BY and PARTITION BY, whatever its type."""

    def as_text(self, column: Column) -> Expr:
        return sql.cast(column.ref, "text")

    def as_number(self, value: Expr, column: Column) -> Expr:
        """`value`, which has the type of `column.value`, as a double."""
        if column.kind in TIMES:
            return self.epoch_seconds(value, column)
        if column.kind is Kind.BOOLEAN:
            value = sql.cast(value, "int")
        return sql.cast(value, "double")

    @abstractmethod
    def epoch_seconds(self, value: Expr, column: Column) -> Expr:
        """Seconds since 1970 UTC as a double, whatever the session's zone."""

    def moment(self, utc: datetime, column: Column) -> Expr:
        """A literal to compare with this time column. A date column drops the time of day."""
        text = utc.replace(tzinfo=None).isoformat(" ")
        if column.kind is Kind.DATE:
            return sql.cast(sql.literal(text[:10]), "date")
        if column.kind is Kind.INSTANT:
            return sql.cast(sql.literal(f"{text}+00:00"), "timestamptz")
        return sql.cast(sql.literal(text), "timestamp")

    def try_cast(self, text: Expr, to: str, valid: str) -> Expr:
        """The text as this type, or NULL. It never fails.

        Text that matches the pattern `valid` is cast. Other text may be, if the warehouse can.
        """
        return exp.TryCast(**sql.cast(text, to).args, requires_string=True)

    def is_finite(self, double: Expr) -> Expr:
        """False for NaN, whether the engine sorts it last or compares it with nothing."""
        return sql.expression("ABS(:x) <= :largest", x=double, largest=LARGEST_DOUBLE)

    def holds_non_finite(self, array: Column) -> Expr | None:
        """Whether an array of floats holds NaN or an infinity, if that is cheap to ask of it."""
        return None

    # Text

    @abstractmethod
    def matches(self, text: Expr, pattern: str) -> Expr:
        r"""Whether the pattern occurs anywhere in the text.

        Patterns keep to what Python, RE2 and POSIX share: classes, groups, anchors, greedy
        repeats, and `\uXXXX` for a character that is not printable.
        """

    @abstractmethod
    def replace_all(self, text: Expr, pattern: str, replacement: str) -> Expr: ...

    def each_match(
        self, source: Expr, text: Expr, pattern: str, match: str, keep: Sequence[str]
    ) -> exp.Select:
        """The `keep` columns, and as `match` each match in the text. The pattern has no groups."""
        rows = sql.select({name: exp.column(name) for name in keep}, source)
        return rows.select(exp.alias_(self.join_matches(rows, text, pattern), match), copy=False)

    @abstractmethod
    def join_matches(self, rows: exp.Select, text: Expr, pattern: str) -> Expr:
        """An output that gives one row per match. Any join that it needs is added to `rows`."""

    def trim(self, text: Expr, characters: str) -> Expr:
        return exp.Trim(this=text, expression=sql.literal(characters))

    def translate(self, text: Expr, old: str, new: str) -> Expr:
        """Swap characters one for one; those past the end of `new` are dropped."""
        return sql.call("TRANSLATE", text, old, new)

    # JSON documents

    @abstractmethod
    def json_document(self, column: Column) -> Expr:
        """A JSON or text column as a document."""

    @abstractmethod
    def json_member(self, document: Expr, key: str) -> Expr:
        """The document under a key, or NULL."""

    @abstractmethod
    def json_scalar(self, document: Expr, key: str) -> Expr:
        """The string, number or boolean under a key, as text without quotes."""

    @abstractmethod
    def json_keys(self, document: Expr) -> Expr:
        """An object's own keys, as the text of a JSON array."""

    def json_text(self, document: Expr) -> Expr:
        return sql.cast(document, "text")

    # The pieces of `canonical.py`, which every warehouse must spell alike

    def decimal_text(self, column: Column) -> Expr:
        """The number, with no zero at the end of its fraction."""
        return self.short_fraction(column.text)

    def short_fraction(self, text: Expr) -> Expr:
        return self.replace_all(self.replace_all(text, "([.][0-9]*[1-9])0+$", r"\1"), "[.]0+$", "")

    def date_text(self, column: Column) -> Expr:
        """The date as 2026-03-10."""
        return column.text

    @abstractmethod
    def timestamp_text(self, column: Column) -> Expr:
        """The time in UTC, as 2026-03-10 08:00:00.25, with as much of a fraction as it needs."""

    def nested_text(self, column: Column) -> Expr:
        """Bytes in lower-case hexadecimal, and JSON, lists and structs as JSON without spaces."""
        return column.text

    def md5(self, text: Expr) -> Expr:
        """The digest of the text's UTF-8, in lower-case hexadecimal."""
        return sql.call("MD5", text)

    def joined(self, separator: str, texts: Sequence[Expr]) -> Expr:
        """The texts, none of which is NULL, with the separator between them."""
        if len(texts) > MOST_ARGUMENTS:
            starts = range(0, len(texts), MOST_ARGUMENTS)
            texts = [self.joined(separator, texts[at : at + MOST_ARGUMENTS]) for at in starts]
        return sql.call("CONCAT_WS", separator, *texts)

    def from_hex(self, digest: Expr) -> Expr:
        """The number in a digest's first `HEX_DIGITS`."""
        digits = sql.call("SUBSTR", digest, 1, HEX_DIGITS)
        return sql.cast(sql.call("CONCAT", "0x", digits), "bigint")

    def exact(self, number: Expr) -> Expr:
        """The number in a type that adds without rounding or overflow."""
        return number

    def native_hash(self, pairs: Sequence[tuple[Column, Column]], salt: str) -> Expr | None:
        """A faster `canonical_hash` for two tables of this warehouse, if it has one."""
        return None

    # Hashes that hold within one warehouse, and whole queries

    @abstractmethod
    def hash(self, values: Sequence[Expr]) -> Expr:
        """A 64-bit integer, never NULL, of comparable values. It differs between warehouses."""

    def one_in(self, values: Sequence[Expr], stride: Expr | int) -> Expr:
        """True for about one in `stride` of the distinct values, the same ones each time."""
        return sql.expression(":h % :stride = 0", h=self.hash(values), stride=stride)

    def checksum(self, columns: Sequence[Column]) -> Expr:
        """An aggregate, as text, that ignores the order of rows and adds up over groups."""
        return sql.cast(exp.Sum(this=self.checksum_term(columns)), "text")

    def checksum_term(self, columns: Sequence[Column]) -> Expr:
        """One row's hash, in a form that is safe to sum."""
        return self.hash([column.value for column in columns])

    @abstractmethod
    def pack(self, values: Sequence[Expr]) -> Expr:
        """Numbers, text, booleans and NULLs as the text of one JSON array."""

    def stack(
        self, source: Expr, values: Sequence[Expr], index: str, value: str, keep: Sequence[str] = ()
    ) -> exp.Select:
        """One row per source row and value: the `keep` columns, the value's position, the value.

        The values are all of one type. `source` is a FROM item, and is read once.
        """
        # By UNPIVOT, where UNNEST can't be an output. A value's position is in its name.
        kept: dict[str, Expr] = {name: exp.column(name) for name in keep}
        cells = sql.numbered("_s", values)
        wide = exp.Subquery(this=sql.select(kept | cells, source))
        names = exp.In(this=exp.column("_name"), expressions=list(map(exp.column, cells)))
        unpivot = exp.Pivot(
            expressions=[exp.column("_cell")], fields=[names], unpivot=True, include_nulls=True
        )
        wide.set("pivots", [unpivot])
        position = sql.expression("CAST(SUBSTRING(_name, 3) AS INT)")
        return sql.select(kept | {index: position, value: exp.column("_cell")}, wide)

    def sample(self, table: Table, columns: Sequence[Column], share: float) -> exp.Select:
        """These columns of a uniform, repeatable share of the table's rows."""
        content = [column.value for column in table.columns]
        cut = round(share * 1_000_003)
        picked = sql.expression("ABS(:h % 1000003) < :cut", h=self.hash(content), cut=max(cut, 1))
        return table.stored(columns, picked)

    def few_groups(self, table: Table, outputs: dict[str, Expr], keys: int) -> exp.Select:
        """The outputs over all rows, grouped by the first `keys`, which take few values."""
        return table.select(outputs, group_by=keys)

    def repeats(self, table: Table, columns: Sequence[Column]) -> exp.Select:
        """A row for each sign that two rows agree on these columns. No row proves that none do."""
        values = [column.value for column in columns]
        is_narrow = len(columns) == 1 and columns[0].kind is not Kind.TEXT
        groups = table.select({"_k": values[0] if is_narrow else self.hash(values)}, group_by=1)
        return groups.having("COUNT(*) > 1", copy=False)


def repeats_by_bitmap(table: Table, integer: Expr, word: Expr, bit: Expr) -> exp.Select:
    """`Dialect.repeats` for an integer, in a thirtieth of the groups where the ids are dense.

    Each id sets one bit of its word. The sum of the bits equals their union unless one repeats.
    """
    repeated = sql.expression(
        "SUM(:bit) <> :union OR COUNT(*) - COUNT(:id) > 1",
        bit=bit,
        union=sql.call("BIT_OR", bit),
        id=integer,
    )
    return table.select({"_k": word}, group_by=1).having(repeated, copy=False)


def drop_fence(select: exp.Select) -> None:
    """Remove a LIMIT that cuts nothing: a cluster would send all its rows through one worker."""
    limit = select.args.get("limit")
    if isinstance(limit, exp.Limit) and limit.expression.name == str(2**53):
        limit.pop()


def re2(pattern: str) -> str:
    return re.sub(r"\\u([0-9A-Fa-f]{4})", r"\\x{\1}", pattern)

"""Postgres's SQL, for version 14 and later."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from sqlglot import exp

from .. import sql
from ..dialect import Dialect, repeats_by_bitmap
from ..sql import Expr
from ..types import Column, Kind, Table

_GUARDED = "guarded"  # in a node's meta: a cast behind a pattern, which is slow
_PLAIN_TEXT = ("text", "character varying")
# Beyond the kinds that checks understand, these can be hashed and sorted as they are.
_COMPARABLE = ("bytea", "interval", "time without time zone", "inet", "cidr", "jsonb", "oid")


class PostgresDialect(Dialect):
    name = "postgres"
    materializes = True
    has_infinite_times = True
    side_by_side = True
    single_precision = "real"
    kinds: ClassVar[Mapping[str, Kind]] = {
        **dict.fromkeys((*_PLAIN_TEXT, "character", "bpchar", "name", "citext", "enum"), Kind.TEXT),
        **dict.fromkeys(("smallint", "integer", "bigint"), Kind.INTEGER),
        **dict.fromkeys(("numeric", "money"), Kind.DECIMAL),
        **dict.fromkeys(("real", "double precision"), Kind.FLOAT),
        **dict.fromkeys(("json", "jsonb"), Kind.JSON),
        "boolean": Kind.BOOLEAN,
        "date": Kind.DATE,
        "timestamp without time zone": Kind.TIMESTAMP,
        "timestamp with time zone": Kind.INSTANT,
        "uuid": Kind.UUID,
        "record": Kind.STRUCT,
    }

    def adapted(self, tree: Expr) -> Expr:
        casts = [cast for cast in tree.find_all(exp.Cast) if cast.meta_get(_GUARDED)]
        for select in {id(cast.parent_select): cast.parent_select for cast in casts}.values():
            if select and not select.is_star and not select.args.get("joins"):
                _compute_once(select, [cast for cast in casts if cast.parent_select is select])
        return tree

    def try_cast(self, text: Expr, to: str, valid: str) -> Expr:
        """Before version 16, only a pattern can tell what a cast would refuse."""
        cast = sql.cast(sql.when(self.matches(text, valid), text), to)
        cast.meta[_GUARDED] = True
        return cast

    def comparable(self, column: Column) -> Expr:
        if column.collated:
            collation = sql.name("default")
            return exp.Paren(this=exp.Collate(this=self.as_text(column), expression=collation))
        if column.type_name == "money":
            return sql.cast(column.ref, "decimal")
        needs_text = column.kind in (Kind.TEXT, Kind.JSON, Kind.STRUCT, Kind.OTHER)
        if needs_text and column.type_name not in (*_PLAIN_TEXT, *_COMPARABLE):
            return self.as_text(column)
        return column.ref

    def as_text(self, column: Column) -> Expr:
        zoned = None if column.kind is Kind.INSTANT else _in_utc(column)
        return super().as_text(column) if zoned is None else sql.cast(zoned, "text")

    def epoch_seconds(self, value: Expr, column: Column) -> Expr:
        return sql.call("DATE_PART", "epoch", value)  # EXTRACT returns a slow numeric

    def holds_non_finite(self, array: Column) -> Expr | None:
        if array.type_name not in ("real[]", "double precision[]", "numeric[]"):
            return None
        odd = sql.literal("{NaN,Infinity,-Infinity}")
        return exp.Paren(this=exp.ArrayOverlaps(this=array.ref, expression=odd))

    def matches(self, text: Expr, pattern: str) -> Expr:
        return exp.Paren(this=exp.RegexpLike(this=text, expression=sql.literal(pattern)))

    def replace_all(self, text: Expr, pattern: str, replacement: str) -> Expr:
        return sql.call("REGEXP_REPLACE", text, pattern, replacement, "g")

    def trim(self, text: Expr, characters: str) -> Expr:
        return sql.call("BTRIM", text, characters)

    def hash(self, values: Sequence[Expr]) -> Expr:
        return sql.call("HASH_RECORD_EXTENDED", sql.call("ROW", *values), 0)

    def pack(self, values: Sequence[Expr]) -> Expr:
        # An array, because a function takes 100 arguments at most.
        members = exp.Array(expressions=[sql.call("TO_JSON", value) for value in values])
        return sql.cast(sql.call("TO_JSON", members), "text")

    def stack(
        self, source: Expr, values: Sequence[Expr], index: str, value: str, keep: Sequence[str] = ()
    ) -> exp.Select:
        stacked = {
            index: sql.call("GENERATE_SERIES", 0, len(values) - 1),
            value: sql.call("UNNEST", exp.Array(expressions=list(values))),
        }
        return sql.select({name: exp.column(name) for name in keep} | stacked, source)

    def sample(self, table: Table, columns: Sequence[Column], share: float) -> exp.Select:
        if table.is_view:
            return super().sample(table, columns, share)
        relation = table.relation.copy()
        bernoulli = exp.TableSample(
            method=exp.var("BERNOULLI"), percent=sql.literal(100 * share), seed=sql.literal(1)
        )
        relation.set("sample", bernoulli)
        return table.stored(columns).from_(relation, copy=False)

    def few_groups(self, table: Table, outputs: dict[str, Expr], keys: int) -> exp.Select:
        """An empty branch hides the keys' statistics, which would rule out a parallel aggregate."""
        named = {f"_pipelie_key{at}": key for at, key in enumerate(list(outputs.values())[:keys])}
        stored = [column.ref for column in table.columns_in(list(outputs.values())[keys:])]
        branches = [table.select(named, w).select(*stored) for w in (None, exp.false())]
        outer = outputs | dict(zip(outputs, map(exp.column, named), strict=False))
        return sql.select(outer, sql.union_all(branches), group_by=keys)

    def repeats(self, table: Table, columns: Sequence[Column]) -> exp.Select:
        if len(columns) > 1 or columns[0].kind is not Kind.INTEGER:
            # COUNT(DISTINCT) sorts bare integers, in a third of the time of grouping them.
            # The OFFSET lets parallel workers do the hashing.
            hashed = table.select({"_k": self.hash([column.value for column in columns])}).offset(0)
            repeated = sql.expression("COUNT(*) > COUNT(DISTINCT _k)")
            return sql.select({"_k": sql.count()}, hashed).having(repeated, copy=False)
        integer = columns[0].ref
        word = sql.expression("CAST(:id AS BIGINT) >> 4", id=integer)
        bit = sql.expression("1 << CAST(:id & 15 AS INT)", id=integer)
        return repeats_by_bitmap(table, integer, word, bit)


def _in_utc(column: Column) -> Expr | None:
    """A value that holds instants, in a form whose text does not follow the session's zone."""
    value = column.ref
    if column.kind is Kind.INSTANT:
        return sql.call("TIMEZONE", "UTC", value)
    if column.type_name == "timestamp with time zone[]":
        each = exp.select(exp.alias_(sql.call("UNNEST", value), "_at"))
        instants = sql.select({"_utc": sql.call("TIMEZONE", "UTC", exp.column("_at"))}, each)
        form = sql.call("ARRAY", instants)
    elif column.type_name == "tstzrange":
        ends = [sql.call("TIMEZONE", "UTC", sql.call(end, value)) for end in ("LOWER", "UPPER")]
        flags = [sql.call(flag, value) for flag in ("ISEMPTY", "LOWER_INC", "UPPER_INC")]
        form = sql.call("ROW", *ends, *flags)
    elif any(fields := [_in_utc(child) for child in column.children]):
        form = sql.call("ROW", *(f or c.ref for f, c in zip(fields, column.children, strict=True)))
    else:
        return None
    return sql.when(exp.NullSafeNEQ(this=value, expression=exp.Null()), form)


def _compute_once(select: exp.Select, values: Sequence[Expr]) -> None:
    """Move values that recur to a lateral subquery: Postgres would compute each at every use."""
    distinct = list(dict.fromkeys(values))
    if len(distinct) == len(values):
        return
    outputs = sql.numbered("_typed", [value.copy() for value in distinct])
    names = dict(zip(distinct, outputs, strict=True))
    for value in values:
        value.replace(exp.column(names[value]))
    # The OFFSET keeps the planner from copying the values back.
    row = exp.select(*(exp.alias_(value, name) for name, value in outputs.items())).offset(0)
    select.append("joins", exp.Join(this=exp.Lateral(this=sql.subquery(row, "_typed"))))

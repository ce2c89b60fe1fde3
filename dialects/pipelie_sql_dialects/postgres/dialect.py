"""Postgres's types, capabilities and SQL, for version 14 and later."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

import sqlalchemy
from sqlglot import exp

from .. import sql
from ..dbt import DbtHook, Field, url_of
from ..dialect import HEX_DIGITS, Dialect, repeats_by_bitmap
from ..identity import Identity
from ..sql import Expr
from ..types import Column, Kind, Table
from . import hashes
from .catalog import COLUMNS

_GUARDED = "guarded"  # in a node's meta: a cast behind a pattern, which is slow
_SEEN = "seen"  # in a SELECT's meta: its guarded casts have been looked at
_PLAIN_TEXT = ("text", "character varying")
# Beyond the kinds that checks understand, these can be hashed and sorted as they are.
_COMPARABLE = ("bytea", "interval", "time without time zone", "inet", "cidr", "jsonb", "oid")
_THIS_MACHINE = ("", "127.0.0.1", "::1")
_USUAL_PORT = "5432"
_SPACE_OUTSIDE_STRINGS = r'("(?:[^"\\]|\\.)*")|\s+'
# The patterns for text hold characters that other encodings lack.
_NOT_UTF8 = """
SELECT NULL, 'text was not checked, because the database is not in UTF-8', NULL, NULL, NULL
WHERE current_setting('server_encoding') <> 'UTF8'
"""


def _compute_once(cast: exp.Cast) -> None:
    """Move guarded casts that recur to a lateral subquery: Postgres computes each at every use."""
    select = cast.parent_select if cast.meta_get(_GUARDED) else None
    if not select or select.meta_get(_SEEN) or select.is_star or select.args.get("joins"):
        return
    select.meta[_SEEN] = True
    values = [
        c for c in select.find_all(exp.Cast) if c.meta_get(_GUARDED) and c.parent_select is select
    ]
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


class PostgresDialect(Dialect):
    name = "postgres"
    spills_wide_groups = True
    stores_by_row = True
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
    dbt_hook = DbtHook(
        [*kinds, *_COMPARABLE],
        # Compiling hundreds of aggregates takes longer than running them.
        f"SET LOCAL jit = off; ({COLUMNS % '%(relation_text)s::regclass'}) UNION ALL {_NOT_UTF8}",
        rolls_back=True,
        max_rows=5_000_000,  # readers of the table wait for the hook
    )
    rewrites = ((exp.Cast, _compute_once),)

    def identify(self, url: str) -> Identity:
        """By host and port, found as libpq finds them."""
        try:
            at = sqlalchemy.make_url(url)
        except sqlalchemy.exc.ArgumentError:
            raise ValueError from None

        def setting(name: str, typed: object, variable: str) -> str:
            given = ",".join(at.normalized_query.get(name, ()))
            return given or str(typed or os.environ.get(variable, ""))

        host = setting("host", at.host, "PGHOST").lower() or setting("hostaddr", None, "PGHOSTADDR")
        port = setting("port", at.port, "PGPORT") or _USUAL_PORT
        if (service := setting("service", None, "PGSERVICE")) and not at.host:
            server = f"service {service}"
        else:
            host = "localhost" if host in _THIS_MACHINE or host.startswith("/") else host
            server = host if port == _USUAL_PORT else f"{host}:{port}"
        return Identity(
            f"postgres://{server}/{setting('dbname', at.database, 'PGDATABASE')}", server
        )

    def profile_url(self, field: Field, project: Path) -> str:
        host, port, role = field("host"), field("port"), field("role")
        names = ("sslmode", "sslcert", "sslkey", "sslrootcert", "connect_timeout")
        parameters = {name: field(name) for name in names}
        parameters["options"] = role and "-c role=" + role.replace(" ", r"\ ")
        if set(host) & set("/:,"):  # a socket's folder, IPv6, or several hosts
            host, port, parameters = "", "", parameters | {"host": host, "port": port}
        login, place = [field("user"), field("password", "pass")], f"{host}{port and ':' + port}"
        return url_of("postgresql", login, place, [field("dbname", "database")], **parameters)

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

    def join_matches(self, rows: exp.Select, text: Expr, pattern: str) -> Expr:
        return sql.call("UNNEST", sql.call("REGEXP_MATCHES", text, pattern, "g"))

    def json_document(self, column: Column) -> Expr:
        """Before version 16 no cast is safe, so an object that is malformed fails the statement."""
        document = sql.cast(column.ref, "jsonb")
        return (
            document if column.kind is Kind.JSON else sql.when(column.matches(r"^\s*[{]"), document)
        )

    def json_member(self, document: Expr, key: str) -> Expr:
        return sql.call("JSONB_EXTRACT_PATH", document, key)

    def json_scalar(self, document: Expr, key: str) -> Expr:
        return sql.call("JSONB_EXTRACT_PATH_TEXT", document, key)

    def json_keys(self, document: Expr) -> Expr:
        silent = ("{}", True)  # no variables, and no error on what is not an object
        return self.json_text(
            sql.call("JSONB_PATH_QUERY_ARRAY", document, "$.keyvalue().key", *silent)
        )

    def decimal_text(self, column: Column) -> Expr:
        if column.kind is Kind.FLOAT:
            return column.text
        return sql.cast(sql.call("TRIM_SCALE", column.value), "text")

    def date_text(self, column: Column) -> Expr:
        return _in_iso(column.ref)

    def timestamp_text(self, column: Column) -> Expr:
        is_zoned = column.kind is Kind.INSTANT
        return _in_iso(sql.call("TIMEZONE", "UTC", column.ref) if is_zoned else column.ref)

    def nested_text(self, column: Column) -> Expr:
        if column.type_name == "bytea":
            return sql.call("ENCODE", column.ref, "hex")
        if column.kind is Kind.OTHER and not column.type_name.endswith("]"):
            return column.text
        json = sql.cast(sql.call("TO_JSON", column.ref), "text")
        return self.replace_all(json, _SPACE_OUTSIDE_STRINGS, r"\1")

    def md5(self, text: Expr) -> Expr:
        return super().md5(sql.call("CONVERT_TO", text, "UTF8"))

    def from_hex(self, digest: Expr) -> Expr:
        template = f"CAST(CAST('x' || :digest AS BIT({4 * HEX_DIGITS})) AS BIGINT)"
        return sql.expression(template, digest=digest)

    def native_hash(self, pairs: Sequence[tuple[Column, Column]], salt: str) -> Expr:
        return hashes.comparable_row(pairs, salt)

    def checksum_term(self, columns: Sequence[Column]) -> Expr:
        return hashes.summable_row(columns)

    def hash(self, values: Sequence[Expr]) -> Expr:
        return hashes.of_record(values)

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


def _in_iso(time: Expr) -> Expr:
    """A cast follows the session's DateStyle. JSON never does, but is slower."""
    is_iso = sql.expression(
        "(SELECT :style LIKE 'ISO%')", style=sql.call("CURRENT_SETTING", "DateStyle")
    )
    by_json = sql.call("TRANSLATE", sql.cast(sql.call("TO_JSON", time), "text"), 'T"', " ")
    return sql.when(is_iso, sql.cast(time, "text"), by_json)


DIALECT = PostgresDialect()

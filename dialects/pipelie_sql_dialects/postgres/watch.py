"""Postgres's statistics counters lag and can be reset, so the proof is in the rows' headers.

An insert or update leaves a row with a new transaction id, and a delete lowers the count.
"""

from collections.abc import Sequence
from typing import NamedTuple

import sqlglot
from psycopg.sql import quote
from sqlglot import exp

from .. import sql
from ..connection import Limits, Rows
from ..errors import StatementError
from ..names import TableName
from ..sql import Expr
from ..types import Column, Kind, Table
from ..watch import Stamp, Watcher, digest
from .connection import PostgresConnection

# Foreign children have no transaction ids, and a policy can show other rows from day to day.
_RELATIONS = """
SELECT current_database(), n.nspname, c.relname, c.relkind = 'p',
  (SELECT ARRAY[s.nspname, r.relname]::text[]
   FROM pg_class r JOIN pg_namespace s ON s.oid = r.relnamespace
   WHERE c.relispartition AND r.oid = pg_partition_root(c.oid)),
  c.relkind IN ('r', 'p', 'm') AND NOT c.relrowsecurity
    AND NOT (c.relkind = 'r' AND c.relhassubclass),
  md5(concat(
    (SELECT string_agg(concat_ws(':', attnum, attname, atttypid, atttypmod, attcollation), ','
                       ORDER BY attnum)
     FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0),
    (SELECT conkey FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p'))),
  c.relkind IN ('v', 'm')
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')
  AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'
"""
# Renaming an enum's label or a composite's field changes values without touching a row.
_TYPES = """
SELECT md5(string_agg(entry, ',' ORDER BY entry)) FROM (
  SELECT concat_ws(':', oid, enumlabel) FROM pg_enum UNION ALL
  SELECT concat_ws(':', attrelid, attnum, attname, atttypid)
  FROM pg_attribute JOIN pg_class c ON c.oid = attrelid WHERE relkind = 'c') AS types(entry)
"""
# So does a new expression for a virtual column, of the table or of one of its partitions.
_EXPRESSIONS = """
SELECT n.nspname, c.relname, md5(string_agg(adbin::text, ',' ORDER BY adrelid, adnum))
FROM pg_attrdef JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum
JOIN pg_class c ON c.oid = ANY(adrelid || ARRAY(SELECT pg_partition_ancestors(adrelid)::oid))
JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE attgenerated = 'v' GROUP BY 1, 2
"""
_DEFINITION = """
SELECT pg_get_viewdef(c.oid) FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = {} AND c.relname = {} AND c.relkind IN ('v', 'm')
"""
_BOUNDS = "SELECT pg_get_partition_constraintdef(oid) FROM pg_class WHERE oid = ANY({}::oid[])"
WIDEST_ROW = 500


class _Relation(NamedTuple):
    has_partitions: bool
    root: list[str] | None  # schema and name, where this is a partition
    has_headers: bool
    shape: str
    is_view: bool


class PostgresWatcher(Watcher[PostgresConnection]):
    push_back = "too many (clients|connections)|connection slots|short of resources"

    def tables(self) -> list[TableName]:
        listed = self.connection.ask(_RELATIONS)
        self._relations = {TableName(*row[:3]): _Relation(*row[3:]) for row in listed}
        ((self._types,),) = self.connection.ask(_TYPES)
        self._expressions = {row[:2]: row[2] for row in self.connection.ask(_EXPRESSIONS)}
        return sorted(self._relations)

    def parent(self, name: TableName) -> TableName | None:
        root = self._relations[name].root
        return TableName(name.catalog, *root) if root else None

    def definition(self, name: TableName) -> str | None:
        if name in self._relations and not self._relations[name].is_view:
            return None
        found = self._deparsed(_DEFINITION, name.schema, name.table)
        return found[0][0] if found else None

    def _deparsed(self, template: str, *values: object) -> Rows:
        """Fetch definitions. That locks their tables, so it waits and gives way as audits do."""
        connection, cost = self.connection, self.connection.cost
        try:
            with connection.reading(Limits()):
                (rows,) = connection.run([template.format(*map(quote, values))])
        finally:
            connection.cost = cost  # the catalog is not billed
        return [] if isinstance(rows, StatementError) else rows

    def stamp(self, name: TableName, limits: Limits) -> Stamp | None:
        relation = self._relations.get(name)
        if relation is None or not relation.has_headers:
            return None
        versions = _VERSIONS.copy().from_(name.relation(), copy=False)
        with self.connection.reading(limits):
            (groups,) = self.connection.run([self.connection.dialect.render(versions)])
        if isinstance(groups, StatementError):  # a grant on some columns hides the headers
            return None
        parts = {str(part): f"{rows}:{total}" for part, rows, total in groups}
        rows, shape = sum(rows for _, rows, _ in groups), digest(relation.shape, self._types)
        if expressions := self._expressions.get((name.schema, name.table)):
            shape = digest(shape, expressions)
        if relation.has_partitions:
            return Stamp(shape, parts, rows)
        return Stamp(digest(shape, parts), rows=rows)

    def part(self, table: Table) -> Expr | None:
        return exp.column("tableoid")

    def split(
        self, name: TableName, parts: Sequence[str], changed: Sequence[str]
    ) -> tuple[Table, Table] | None:
        """By their bounds: grants are often on the parent alone, and `tableoid` prunes nothing."""
        bounds = [bound for (bound,) in self._deparsed(_BOUNDS, list(changed))]
        if len(bounds) < len(changed) or not all(bounds):
            return None
        try:
            trees = [exp.Paren(this=sqlglot.parse_one(bound, read="postgres")) for bound in bounds]
        except sqlglot.errors.SqlglotError:
            return None
        table = self.describe(name)
        return table, table.narrowed(sql.any_of(*trees))

    def row_hash(self, columns: Sequence[Column]) -> Expr:
        """Postgres's hash drops a numeric's sign, and its sum ignores values swapped among rows."""
        values = [column.text if column.kind is Kind.JSON else column.value for column in columns]
        values += [c.value < sql.literal(0) for c in columns if c.kind is Kind.DECIMAL]
        hashed = self.connection.dialect.hash
        pieces = [hashed(values[at : at + WIDEST_ROW]) for at in range(0, len(values), WIDEST_ROW)]
        return sql.call("HASHINT8EXTENDED", pieces[0] if len(pieces) == 1 else hashed(pieces), 0)


_VERSIONS = sql.query(
    "SELECT tableoid, COUNT(*), SUM(:hashed) GROUP BY 1",
    hashed=sql.call("HASH_ARRAY", exp.Array(expressions=[exp.column("xmin")])),
)
WATCHER = PostgresWatcher

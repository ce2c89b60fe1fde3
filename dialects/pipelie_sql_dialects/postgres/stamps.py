"""Postgres's statistics counters lag and can be reset, so the proof is in the rows' headers.

An insert or update leaves a row with a new transaction id, and a delete lowers the count.
"""

from dataclasses import dataclass

from sqlglot import exp

from .. import sql
from ..connection import Listed, Rows
from ..names import TableName
from ..sql import Expr
from ..stamps import Stamp, digest
from .catalog import Ask, sendable

# Foreign children have no transaction ids, and a policy can show other rows from day to day.
_RELATIONS = f"""
SELECT current_database(), {sendable("n.nspname")}, {sendable("c.relname")}, c.relkind = 'p',
  (SELECT ARRAY[{sendable("s.nspname")}, {sendable("r.relname")}]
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


@dataclass(frozen=True)
class Relation(Listed):
    has_partitions: bool
    has_headers: bool
    shape: str  # a digest of all that gives the stored rows their meaning
    is_view: bool

    def stamp_of(self, versions: Rows) -> Stamp:
        """The stamp, given the result of `row_versions`."""
        parts = {str(part): f"{rows}:{total}" for part, rows, total in versions}
        rows = sum(rows for _, rows, _ in versions)
        if self.has_partitions:
            return Stamp(self.shape, parts, rows)
        return Stamp(digest(self.shape, parts), rows=rows)


def read_relations(ask: Ask) -> dict[TableName, Relation]:
    listed, ((types,),) = ask(_RELATIONS, ()), ask(_TYPES, ())
    expressions = {row[:2]: row[2] for row in ask(_EXPRESSIONS, ())}
    relations = {}
    for database, schema, table, has_partitions, root, has_headers, columns, is_view in listed:
        shape = digest(columns, types)
        if virtual := expressions.get((schema, table)):
            shape = digest(shape, virtual)
        parent = TableName(database, *root) if root else None
        relation = Relation(has_partitions, has_headers, shape, is_view, parent=parent)
        relations[TableName(database, schema, table)] = relation
    return dict(sorted(relations.items()))


def row_versions(name: TableName) -> Expr:
    """A query for each partition's rows, and a sum over their transaction ids."""
    hashed = sql.call("HASH_ARRAY", exp.Array(expressions=[exp.column("xmin")]))
    versions = sql.query("SELECT tableoid, COUNT(*), SUM(:hashed) GROUP BY 1", hashed=hashed)
    return versions.from_(name.relation(), copy=False)

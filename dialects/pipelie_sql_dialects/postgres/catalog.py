"""Tables and columns from pg_catalog, which shows what information_schema hides."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from ..connection import Rows
from ..dialect import Dialect
from ..errors import PipelieError
from ..names import TableName
from ..types import Column, Table

Ask = Callable[[str, Sequence[Any]], Rows]
VISIBLE_ROWS_ONLY = "visible_rows_only"  # a URL's parameter, or an engine's execution option

VALID_UTF8 = (
    r"^([\x01-\x7F]|[\xC2-\xDF][\x80-\xBF]|[\xE0-\xEF][\x80-\xBF]{2}|[\xF0-\xF4][\x80-\xBF]{3})*$"
)
_NOT_UTF8 = "its name is not in UTF-8; rename it"
_ESCAPE = re.compile(r"\\[23][0-7]{2}")


def sendable(name: str) -> str:
    """SQL for a name that can be sent: SQL_ASCII holds any bytes, and sends only UTF-8."""
    is_sound = f"getdatabaseencoding() <> 'SQL_ASCII' OR {name} ~ $re${VALID_UTF8}$re$"
    escaped = f"encode(convert_to({name}, 'SQL_ASCII'), 'escape')"
    return f"CASE WHEN {is_sound} THEN {name}::text ELSE {escaped} END"


_TABLES = f"""
SELECT current_database(), {sendable("n.nspname")}, {sendable("c.relname")}
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')
  AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'
"""
# A digest of what `describe_table` rests on, for the relation `c`.
SHAPE = """md5(concat(c.relkind IN ('v', 'f'), c.relrowsecurity,
  ARRAY(SELECT (attname, atttypid, attcollation) FROM pg_attribute
        WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attname),
  ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND attnum = ANY(
          (SELECT conkey FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p')::int2[])
        ORDER BY attname)))"""
# A key does not bind the tables that inherit from its table, and a foreign table has no sample.
# pg_partition_tree would wait for a lock on each partition.
_RELATION = f"""
SELECT c.oid, c.reltuples::bigint, c.relkind = 'r' AND c.relhassubclass,
  c.relkind IN ('v', 'f') OR c.relkind = 'p' AND EXISTS (
    SELECT FROM pg_foreign_table WHERE c.oid IN (SELECT pg_partition_ancestors(ftrelid))),
  ARRAY(SELECT a.attname::text
        FROM pg_constraint k, unnest(k.conkey) WITH ORDINALITY AS u(attnum, place), pg_attribute a
        WHERE k.conrelid = c.oid AND k.contype = 'p' AND a.attrelid = c.oid AND a.attnum = u.attnum
        ORDER BY u.place),
  c.relrowsecurity OR c.relkind = 'v', {SHAPE}
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = %s AND c.relname = %s
"""
# The tables, at any depth below a view, whose policies can hide rows. A view reads as its owner,
# unless it is security_invoker. A policy of USING (true) hides nothing.
_SECURED = """
WITH RECURSIVE reads(id, reader) AS (
  SELECT %s::oid, oid FROM pg_roles WHERE rolname = current_user
  UNION
  SELECT d.refobjid, CASE
    WHEN (SELECT option_value::bool FROM pg_options_to_table(v.reloptions)
          WHERE option_name = 'security_invoker')
    THEN (SELECT oid FROM pg_roles WHERE rolname = current_user) ELSE v.relowner END
  FROM reads JOIN pg_class v ON v.oid = id AND v.relkind = 'v'
  JOIN pg_rewrite w ON w.ev_class = v.oid AND w.ev_type = '1'
  JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = w.oid
    AND d.refclassid = 'pg_class'::regclass AND d.refobjid <> v.oid)
SELECT DISTINCT format('%%s.%%I', c.relnamespace::regnamespace, c.relname)
FROM reads JOIN pg_class c ON c.oid = id JOIN pg_roles r ON r.oid = reader
WHERE c.relrowsecurity AND NOT r.rolsuper AND NOT r.rolbypassrls
  AND (c.relforcerowsecurity OR NOT pg_has_role(reader, c.relowner, 'USAGE'))
  AND (SELECT bool_or(polpermissive AND shows_all) AND bool_and(polpermissive OR shows_all)
       FROM pg_policy, LATERAL (SELECT CASE WHEN starts_with(polqual::text, '{CONST')
         THEN pg_get_expr(polqual, 0) = 'true' ELSE false END) AS policy(shows_all)
       WHERE polrelid = c.oid AND polcmd IN ('r', '*') AND polqual IS NOT NULL AND EXISTS (
         SELECT FROM unnest(polroles) AS role
         WHERE CASE WHEN role = 0 THEN true ELSE pg_has_role(reader, role, 'USAGE') END)
      ) IS NOT TRUE
ORDER BY 1
"""
# Domains are followed down to the type that they wrap.
COLUMNS = f"""
WITH RECURSIVE typed AS (
  SELECT attrelid, attnum, attname, attcollation, atttypid AS type FROM pg_attribute
  WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped
  UNION ALL
  SELECT attrelid, attnum, attname, attcollation, t.typbasetype
  FROM typed JOIN pg_type t ON t.oid = type AND t.typtype = 'd')
SELECT {sendable("attname")},
  CASE WHEN t.typtype = 'e' THEN 'enum' WHEN t.typtype = 'c' THEN 'record'
       WHEN t.typname = 'citext' THEN 'citext' ELSE format_type(t.oid, NULL) END,
  coalesce(NOT o.collisdeterministic OR o.collname <> 'default' AND t.typname <> 'name', false),
  t.typrelid, has_column_privilege(attrelid, attnum, 'SELECT')
FROM typed JOIN pg_type t ON t.oid = type AND t.typtype <> 'd'
LEFT JOIN pg_collation o ON o.oid = attcollation
ORDER BY attnum
"""


def list_tables(ask: Ask) -> list[TableName]:
    return sorted(TableName(*row) for row in ask(_TABLES, ()))


def describe_table(
    ask: Ask, dialect: Dialect, name: TableName, visible_only: bool
) -> tuple[Table, str]:
    """Return the table and its `SHAPE`. With `visible_only`, hidden rows are no gap."""
    found = ask(_RELATION, (name.schema, name.table))
    if not found and _ESCAPE.search(name.schema + name.table):
        raise PipelieError(f"Cannot read {name}: {_NOT_UTF8}.")
    if not found:
        raise PipelieError(f"There is no table or view {name}.")
    oid, estimated_rows, is_inherited, is_view, key, may_hide_rows, shape = found[0]

    def column(parent: tuple[str, ...], row: tuple[Any, ...]) -> Column:
        attribute, type_name, collated, composite, _ = row
        path = (*parent, attribute)
        members = ask(COLUMNS, (composite,)) if composite else []
        children = tuple(column(path, member) for member in members)
        return Column(path, dialect.kind_of(type_name), type_name, dialect, collated, children)

    listed = ask(COLUMNS, (oid,))
    denied = {row[0]: "permission denied" for row in listed if not row[-1]}
    misnamed = {row[0]: _NOT_UTF8 for row in listed if _ESCAPE.search(row[0])}
    if listed and len(denied) == len(listed):
        raise PipelieError(f"Permission denied for {name}. Ask its owner for SELECT on it.")
    secured = ", ".join(table for (table,) in ask(_SECURED, (oid,))) if may_hide_rows else ""
    note = f"Row-level security on {secured} applies: only the rows that it shows were read."
    gap = (
        f"row-level security on {secured} may hide rows; use a role that sees them all, "
        f"or add ?{VISIBLE_ROWS_ONLY}=true to the URL"
    )
    table = Table(
        name,
        dialect,
        tuple(column((), row) for row in listed),
        name.relation(),
        primary_key=tuple(key),
        key_is_enforced=bool(key) and not is_inherited,
        is_view=is_view,
        estimated_rows=estimated_rows if estimated_rows >= 0 else None,
        left_out=(gap,) if secured and not visible_only else (),
        notes=(note,) if secured and visible_only else (),
    )
    return table.without(denied | misnamed), shape

"""Stricter readers than the emulators, which are sqlglot over DuckDB and share its blind spots.

Every query that reaches an emulator is vetted when the session ends. For SQL that is only
rendered, call `vet("bigquery", sql, {"project.dataset.table": {"id": "INT64"}})`.
"""

import json
import re

import pytest

_LITERAL = re.compile(r"""'(?:[^'\\]|\\.)*'|(?<![\w`])\d+(\.\d*)?(e[-+]?\d+)?\b""", re.IGNORECASE)
# The branches of a fused statement are independent, and most recur in every audit.
_BRANCH = re.compile(r" UNION ALL (?=SELECT \d+ AS part, )")


def complaint(engine, sql, tables=None):
    """What the real warehouse would have against this query, if anything."""
    if engine == "snowflake":
        from tests.warehouses.emulators.snowflake_functions import undocumented

        return undocumented(sql)
    from tests.warehouses.emulators.googlesql import refusal

    return refusal(sql, tables or {})


def vet(engine, sql, tables=None):
    """`tables` maps dotted names to {column: type}, or to fields as BigQuery's API lists them."""
    vet_all(engine, [(sql, tables)])


def vet_all(engine, queries):
    seen, refused = set(), {}
    for sql, tables in queries:
        head, *branches = _BRANCH.split(sql)
        forms = {_form(piece, tables or {}): piece for piece in branches}
        new = [piece for form, piece in forms.items() if form not in seen]
        if new or _form(head, tables or {}) not in seen:
            seen.update(forms, [_form(head, tables or {})])
            if problem := complaint(engine, " UNION ALL ".join([head, *new]), tables):
                refused[problem] = f"{engine} would refuse: {problem}\n  in: {sql[:1500]}"
    if refused:
        pytest.fail("\n".join(refused.values()), pytrace=False)


def _form(sql, tables):
    """The same for SQL that differs only in its tables' names and its literals' values."""
    for name in tables:
        sql = sql.replace(f"`{name.rpartition('.')[2]}`", "`table`")
    masked = _LITERAL.sub(lambda m: "''" if m[0][0] == "'" else "0.0" if m[1] or m[2] else "0", sql)
    reads_a_table = any(name.rpartition(".")[2] in sql for name in [*tables, "`table`"])
    return masked, json.dumps(list(tables.values())) if reads_a_table else None

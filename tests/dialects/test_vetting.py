"""The stricter readers catch what the emulators let through."""

import json

import pytest

from pipelie_sql_dialects import sql
from pipelie_sql_dialects.bigquery.dialect import BigQueryDialect
from pipelie_sql_dialects.types import Column
from tests.dialects.test_primitives import COLUMNS, PRIMITIVES
from tests.warehouses.emulators.googlesql import evaluate
from tests.warehouses.emulators.vetting import vet, vet_all

TABLES = {"p.d.t": {"id": "INT64", "at_": "TIMESTAMP", "j": "JSON"}}


@pytest.mark.parametrize(
    ("engine", "query", "why"),
    [
        ("bigquery", "SELECT LENGTH(id) FROM p.d.t", "No matching signature"),
        ("bigquery", "SELECT 1 FROM `p.d.t` WHERE at_ > DATE '2020-01-01'", "No matching"),
        ("bigquery", "SELECT j FROM d.t GROUP BY j", "JSON"),
        ("bigquery", "SELECT SUM(id) AS id FROM t HAVING SUM(id) > 1", "Aggregations of"),
        ("snowflake", "SELECT ISNAN(x) FROM t", "ISNAN is not among"),
        ("snowflake", "SELECT COUNT(*) FILTER (WHERE x) FROM t", "FILTER is not among"),
        ("snowflake", "SELECT COUNT_IF(x) FROM t", "NULL when nothing matches"),
        ("snowflake", "SELECT REGEXP_LIKE(x, '(?i)a') FROM t", "not a POSIX pattern"),
    ],
)
def test_sql_that_the_warehouse_would_refuse_fails(engine, query, why):
    with pytest.raises(pytest.fail.Exception, match=why):
        vet(engine, query, TABLES)


def test_a_new_branch_of_a_known_statement_is_read():
    known = "SELECT 0 AS part, id FROM t UNION ALL SELECT 1 AS part, id FROM t"
    vet_all("bigquery", [(known, TABLES)])
    with pytest.raises(pytest.fail.Exception, match="lost"):
        longer = f"{known} UNION ALL SELECT 2 AS part, lost FROM t"
        vet_all("bigquery", [(known, TABLES), (longer, TABLES)])


def test_googles_own_evaluator_agrees_on_each_primitive():
    dialect = BigQueryDialect()
    types = ["INT64", "INT64", "FLOAT64", "NUMERIC", "BOOL", "STRING"]
    types = dict(zip(COLUMNS, [*types, "DATE", "DATETIME", "TIMESTAMP", "JSON"], strict=True))
    columns = {name: Column((name,), dialect.kind_of(t), t, dialect) for name, t in types.items()}

    def cell(name, value):
        if isinstance(value, dict):
            return f"JSON '{json.dumps(value)}' AS {name}"
        text = dialect.render(sql.literal(None if value is None else str(value)))
        return f"CAST({text} AS {types[name]}) AS {name}"

    rows = zip(*COLUMNS.values(), strict=True)
    source = " UNION ALL ".join(f"SELECT {', '.join(map(cell, COLUMNS, row))}" for row in rows)
    packed = dialect.pack([build(dialect, columns) for build, _ in PRIMITIVES.values()])
    query = dialect.render(sql.select({"n": columns["n"].ref, "r": packed}, "source"))
    found = [json.loads(row) for _, row in sorted(evaluate(f"WITH source AS ({source}) {query}"))]
    by_name = dict(zip(PRIMITIVES, map(list, zip(*found, strict=True)), strict=True))
    assert by_name == {name: expected for name, (_, expected) in PRIMITIVES.items()}

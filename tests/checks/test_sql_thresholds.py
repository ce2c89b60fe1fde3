"""A case on each side of the thresholds that stand in SQL, each by one statement on DuckDB."""

from unittest.mock import patch

import duckdb

from pipelie_sql.checks import broken_dependency, duplicate_rows, freshness
from pipelie_sql_dialects.duckdb.dialect import DIALECT
from pipelie_sql_dialects.types import Kind
from tests.checks.summaries import both_sides, column, drive, giving, subject, timeline

ID, LABEL = column("id", Kind.INTEGER), column("label", Kind.TEXT)


def fetched(query, columns, rows):
    """The records of a query on a table of these columns, which are SQL over the row's number n."""
    with duckdb.connect() as database:
        database.execute(f"CREATE TABLE t AS SELECT {columns} FROM range({rows}) AS r(n)")
        return database.execute(DIALECT.render(query.select)).fetchall()


def agree(codes):
    query = broken_dependency._agreement(subject([ID, LABEL]).scope, [ID], [LABEL])
    return fetched(query, "n // 5 AS id, IF(n = 0, 'odd', 'v' || n // 5) AS label", 5 * codes)


def in_blocks(loads):
    query = duplicate_rows._blocks(subject([ID, LABEL]), [LABEL], ID)
    return fetched(query, "n AS id, 'v' || n % 30 AS label", 30 * loads)[0][1]


def steps_back(seconds):
    times = f"TIMESTAMP '2024-05-01' - to_seconds(IF(n = 500, {seconds}, 0)) AS created_at"
    with patch.object(freshness, "read_timeline", giving(timeline())):
        steps = freshness.out_of_order(subject([ID]))
        return drive(steps, lambda asked: [fetched(*asked, f"n AS id, {times}", 1000)])[0]


test_statements = both_sides(
    fewest_groups=(agree, 10, 9),
    most_loads=(in_blocks, 4, 5),
    jitter=(steps_back, 301, 300),
)

from pipelie_sql_dialects.connection import Limits
from pipelie_sql_dialects.registry import connect

# Before version 18 there are no virtual columns, so the catalog is given the look of one.
MARK = "UPDATE pg_attribute SET attgenerated = '{}' WHERE attrelid = 't'::regclass AND attnum = 2"


def test_a_virtual_columns_new_expression_is_a_change(db):
    def stamp(expression):
        db.execute(MARK.format(""))
        db.execute(f"ALTER TABLE t ALTER v SET DEFAULT {expression}; {MARK.format('v')}")
        with connect(db.url) as connection:
            connection.catalog = connection.read_catalog()
            return connection.stamp(*connection.catalog, Limits())

    db.execute("CREATE TABLE t AS SELECT 1 AS id, 2 AS v")
    assert stamp(1) == stamp(1) != stamp(2)

"""A sweep that reads less must say what one that reads everything would."""

import os
from datetime import datetime
from pathlib import Path
from unittest.mock import Mock

import duckdb as engine
import pytest
from google.cloud import bigquery

from pipelie_sql_dialects.bigquery.connection import BigQueryConnection
from pipelie_sql_dialects.connection import Limits
from pipelie_sql_dialects.names import TableName
from pipelie_sql_dialects.snowflake.catalog import table_stamps
from tests.sweep.shop import day, extent, rows, swept
from tests.tables import alarms

DAYS = 30


class Files:
    """A folder of Parquet files, one for each day."""

    pattern, key, url = "orders", {"key": "id"}, None

    def put(self, number, select):
        Path("orders").mkdir(exist_ok=True)
        with engine.connect() as database:
            database.execute(f"COPY ({select}) TO 'orders/{number}.parquet'")

    def fill(self, **changed):
        Path("orders").mkdir()
        with engine.connect() as database:
            for number in range(DAYS):
                database.execute(f"COPY ({rows(number, **changed)}) TO 'orders/{number}.parquet'")

    def drop(self, number):
        Path(f"orders/{number}.parquet").unlink()


class Partitions:
    """A Postgres table with a partition for each day. Its key lets an id repeat across days."""

    pattern, key = "parted.*", {"key": "id"}

    def __init__(self, postgres):
        self.execute, self.url = postgres.execute, postgres.url
        self.execute(
            "DROP SCHEMA IF EXISTS parted CASCADE; CREATE SCHEMA parted; "
            "CREATE TABLE parted.orders (id bigint, material text, amount numeric(10, 2), "
            "created_at timestamp, PRIMARY KEY (id, created_at)) PARTITION BY RANGE (created_at)"
        )

    def put(self, number, select):
        self.execute(
            f"CREATE TABLE IF NOT EXISTS parted.p{number} PARTITION OF parted.orders "
            f"FOR VALUES FROM ('{day(number)}') TO ('{day(number + 1)}'); "
            f"DELETE FROM parted.p{number}; INSERT INTO parted.orders {select}"
        )

    def fill(self, **changed):
        for number in range(DAYS):
            self.put(number, rows(number, **changed))

    def drop(self, number):
        self.execute(f"DROP TABLE parted.p{number}")


@pytest.fixture(params=["files", "partitions"])
def parted(request):
    return Files() if request.param == "files" else Partitions(request.getfixturevalue("postgres"))


def sweep(parted, on=DAYS, **options):
    (report,) = swept(parted, parted.pattern, on=on, **parted.key, **options).values()
    return report


def facts(report):
    return report.rows, report.details["checksum"], alarms(report)


def test_only_changed_parts_are_read_and_the_result_is_that_of_reading_all(parted):
    some_unknown = {
        "material": "CASE WHEN i % 10 = 0 THEN 'N/A' WHEN i % 2 = 0 THEN 'oak' ELSE 'elm' END"
    }
    parted.fill(**some_unknown)
    assert alarms(sweep(parted)) == {"placeholders/text:material": 6 * DAYS}
    assert extent(sweep(parted)) == "unchanged"

    parted.put(DAYS, rows(DAYS, **some_unknown))
    parted.put(7, rows(7, per_day=55, **some_unknown))
    parted.drop(0)
    merged = sweep(parted, DAYS + 1)
    assert merged.details["read"] == {"extent": "part", "rows": 60 + 59, "parts": 2}, merged.notes
    assert "Read 2 of 30 partitions (119 rows)" in " ".join(merged.notes)
    assert facts(merged) == facts(sweep(parted, DAYS + 1, full=True))
    assert alarms(merged) == {"placeholders/text:material": 6 * DAYS - 1}


def test_faults_that_show_only_beside_the_old_rows_are_found(parted):
    parted.fill()
    same_content = rows(
        3, id="CAST(d * 250 + 6750 + i AS BIGINT)", created_at=f"TIMESTAMP '{day(DAYS)}'"
    )
    faults = {
        "duplicate_rows/key_not_unique:id": rows(
            DAYS, id="CAST(CASE WHEN i = 1 THEN 751 ELSE d * 250 + i END AS BIGINT)"
        ),
        "duplicate_rows/reloaded:*": same_content,
        "vocabulary_collisions/punctuation:material": rows(
            DAYS, material="CASE i % 3 WHEN 0 THEN 'Copper' WHEN 1 THEN 'linen' ELSE 'walnut' END"
        ),
        "volume/drop:created_at": rows(DAYS, per_day=12),
    }
    for fingerprint, select in faults.items():
        parted.put(DAYS, rows(DAYS))
        assert alarms(sweep(parted, DAYS + 1)) == {}
        parted.put(DAYS, select)
        assert fingerprint in alarms(sweep(parted, DAYS + 1))


def test_old_rows_that_are_deleted_or_rewritten_are_noticed(parted):
    parted.fill()
    sweep(parted)
    parted.put(5, rows(5, amount="CAST(-999 AS DECIMAL(10, 2))"))
    assert alarms(sweep(parted))["placeholders/sentinel_number:amount"] == 60
    parted.put(5, rows(5))
    assert alarms(sweep(parted)) == {}
    parted.drop(20)
    parted.put(DAYS, rows(DAYS))
    assert set(alarms(sweep(parted, DAYS + 1))) == {"volume/gap:created_at"}


def test_a_file_rewritten_with_its_old_size_and_time_is_read():
    def write(value):
        Path("t.csv").write_text("id,city\n" + "".join(f"{i},{value(i)}\n" for i in range(90)))
        os.utime("t.csv", (1e9, 1e9))
        return swept(None, "t.csv")["csv"]

    assert alarms(write(lambda i: ("Rom", "Ulm")[i % 2])) == {}
    assert "placeholders/text:city" in alarms(write(lambda i: ("Rom", "Ulm", "N/A")[i % 3]))
    assert extent(swept(None, "t.csv")["csv"]) == "unchanged"


def test_an_unchanged_table_keeps_its_findings_and_goes_stale(duckdb):
    duckdb.execute(f"CREATE TABLE t AS SELECT *, NULL::TEXT AS fax FROM ({rows(0, 29)})")
    first = swept(duckdb, on=30)["t"]
    later = swept(duckdb, on=34)["t"]
    assert (extent(later), later.cost.statements) == ("unchanged", 0)
    assert set(alarms(later)) == {*alarms(first), "freshness/stale:created_at"}
    assert alarms(swept(duckdb, on=34, ignore="degenerate")["t"]).keys() == {
        "freshness/stale:created_at"
    }
    duckdb.execute("CREATE TABLE other AS SELECT 1 AS a")
    assert extent(swept(duckdb, on=34)["t"]) == "checksum"
    assert extent(swept(duckdb, on=34, key="material")["t"]) == "all"


def test_a_view_is_read_though_its_database_is_unchanged(duckdb):
    Path("v.csv").write_text("a\n1\n")
    duckdb.execute(f"CREATE VIEW v AS FROM '{Path('v.csv').absolute()}'")
    swept(duckdb)
    Path("v.csv").write_text("a\n1\n2\n")
    assert swept(duckdb)["v"].rows == 2


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE quiet.t SET amount = -amount WHERE id = 1",
        "UPDATE quiet.t SET amount = 3 - amount WHERE id < 3",  # two values change places
        "DELETE FROM quiet.t WHERE id = 1",
        "TRUNCATE quiet.t; INSERT INTO quiet.t SELECT i, 0, 'sad' FROM generate_series(1, 9) AS i",
        "ALTER TABLE quiet.t ADD extra int DEFAULT 1",
        "ALTER TYPE quiet.mood RENAME VALUE 'sad' TO 'N/A'",
    ],
)
def test_postgres_shows_a_change_whatever_its_counters_say(postgres, change):
    postgres.execute(
        "DROP SCHEMA IF EXISTS quiet CASCADE; CREATE SCHEMA quiet; "
        "CREATE TYPE quiet.mood AS ENUM ('sad'); CREATE TABLE quiet.t AS SELECT i AS id, "
        "i::numeric AS amount, 'sad'::quiet.mood AS mood FROM generate_series(1, 9) AS i"
    )
    first = swept(postgres, "quiet.t")["t"]
    postgres.execute("VACUUM FREEZE quiet.t")
    assert extent(swept(postgres, "quiet.t")["t"]) == "unchanged"
    postgres.execute(
        f"SET track_counts = off; {change}; RESET track_counts; SELECT pg_stat_reset()"
    )
    changed = swept(postgres, "quiet.t")["t"]
    assert extent(changed) == "all"
    assert changed.details["checksum"] != first.details["checksum"]


def test_bigquery_s_proof_is_the_table_s_resource(monkeypatch):
    monkeypatch.delenv("BIGQUERY_EMULATOR_HOST", raising=False)
    name = TableName("p", "d", "t")

    def stamp(**changed):
        reference = {"projectId": "p", "datasetId": "d", "tableId": "t"}
        facts = {"tableReference": reference, "type": "TABLE", "lastModifiedTime": "1000"}
        resource = bigquery.Table.from_api_repr(facts | changed)
        return BigQueryConnection(Mock(get_table=Mock(return_value=resource))).stamp(name, Limits())

    assert stamp() == stamp() != stamp(lastModifiedTime="1001")
    assert stamp(type="VIEW") is stamp(streamingBuffer={"estimatedRows": "1"}) is None


def test_snowflake_s_proof_is_last_altered():
    name = TableName("D", "S", "T")

    def stamp(**changed):
        entry = {"table_schema": "S", "table_name": "T", "table_type": "BASE TABLE", "bytes": 9}
        entry |= {"created": None, "row_count": 1, "last_altered": datetime(2021, 3, 1)}
        return table_stamps(lambda _: [entry | changed], "D")[name]

    assert stamp() == stamp() != stamp(last_altered=datetime(2021, 3, 2))
    assert stamp(table_type="EXTERNAL TABLE") is stamp(is_iceberg="YES") is None


def test_a_new_file_that_lacks_a_column_is_found():
    files = Files()
    files.fill()
    sweep(files)
    files.put(DAYS, f"SELECT * EXCLUDE (material) FROM ({rows(DAYS)})")
    assert alarms(sweep(files, DAYS + 1))["cliff/nulls:material"] == 60

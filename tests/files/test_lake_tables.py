"""Delta and Iceberg tables are read by their logs, or refused by name."""

import json
import shutil
import sys
from datetime import UTC, date, datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.manifest import DataFile, DataFileContent
from pyiceberg.types import LongType

import pipelie_sql
from pipelie_sql_dialects.files import FileError

NOON = datetime(2025, 3, 1, 12, tzinfo=UTC)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def delta():
    """Ids 1 to 3 are current. Each is in a removed file too."""
    rows = pa.table({"id": [1, 2, 3], "shop": ["a b%/c'", None, "007"]})
    for _ in range(2):
        write_deltalake("lake/sales", rows, partition_by=["shop"], mode="overwrite")
    DeltaTable("lake/sales").create_checkpoint()


@pytest.fixture
def catalog(tmp_path):
    with SqlCatalog("test", uri="sqlite://", warehouse=f"file://{tmp_path}") as catalog:
        catalog.create_namespace("lake")
        yield catalog


@pytest.fixture
def iceberg(catalog):
    rows = pa.table({"id": [1, 2], "size": [5, 6], "box": [{"width": 3}, None]})
    table = catalog.create_table("lake.sales", rows.schema)
    table.append(rows)
    table.overwrite(rows)
    return table


def commit(*actions):
    log = Path("lake/sales/_delta_log")
    version = len(list(log.glob("*.json")))
    (log / f"{version:020}.json").write_text("\n".join(map(json.dumps, actions)))


@pytest.mark.parametrize("pattern", ["lake/sales", "lake", "lake/**/*.parquet", "lake/sales/*"])
def test_removed_files_are_not_read(delta, load, pattern):
    assert sorted(load(pattern).rows) == [(1, "a b%/c'"), (2, None), (3, "007")]


def test_a_partition_of_a_delta_table_is_its_current_files(delta, load):
    assert load("lake/sales/shop=007").rows == [(3, "007")]


def test_a_table_among_other_files_is_refused(delta, load):
    pq.write_table(pa.table({"id": [9]}), "lake/other.parquet")
    with pytest.raises(FileError, match=r"Delta table .*sales among other files"):
        load("lake")


def test_delta_columns_follow_the_log(load):
    rows = {"id": [1], "day": [date(2025, 3, 1)], "at": [NOON]}
    write_deltalake("t", pa.table(rows), partition_by=["day", "at"])
    write_deltalake("t", pa.table(rows | {"new": [2.5]}), mode="append", schema_mode="merge")
    table = load("t")
    assert (table.column("day"), table.column("at")) == (rows["day"] * 2, [NOON] * 2)
    assert set(table.column("new")) == {None, 2.5}
    DeltaTable("t").delete()
    assert (load("t").types, load("t").rows) == (table.types, [])


@pytest.mark.parametrize("mode", ["name", "id"])
def test_delta_column_mapping(load, mode):
    rows = pa.table({"id": [1], "shop": ["a"]})
    mapping = {"delta.columnMapping.mode": mode}
    write_deltalake("t", rows, partition_by=["shop"], configuration=mapping)
    assert (list(load("t").types), load("t").rows) == (["id", "shop"], [(1, "a")])


def test_deletion_vectors_are_refused_once_there_is_one(load):
    write_deltalake("lake/sales", pa.table({"id": range(9)}))
    features = {"readerFeatures": ["deletionVectors"], "writerFeatures": ["deletionVectors"]}
    commit({"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, **features}})
    assert len(load("lake/sales").rows) == 9
    (file,) = Path("lake/sales").glob("*.parquet")
    add = {"path": file.name, "partitionValues": {}, "size": file.stat().st_size}
    add |= {"modificationTime": 1, "dataChange": True, "stats": '{"numRecords": 9}'}
    bitmap = "^Bg9^0rr910000000000iXQKl0rr91000005c8Xg0@@r3"
    row_3 = {"storageType": "i", "pathOrInlineDv": bitmap, "sizeInBytes": 34, "cardinality": 1}
    commit({"remove": add}, {"add": add | {"deletionVector": row_3}})
    with pytest.raises(FileError, match="it has deletion vectors"):
        load("lake/sales")


def test_a_missing_file_and_a_missing_extra_are_named(delta, load, monkeypatch):
    shutil.rmtree("lake/sales/shop=007")
    with pytest.raises(FileError, match=r"shop=007.* is gone"):
        load("lake/sales")
    monkeypatch.delitem(sys.modules, "pipelie_sql_dialects.files.delta_log")
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(FileError, match="needs the extra delta"):
        load("lake/sales")


def test_a_sweep_sees_a_commit_that_only_removes_a_file(other_connection):
    for _ in range(2):
        write_deltalake("lake/sales", pa.table({"id": range(300)}), mode="append")
    finding, *_ = pipelie_sql.audit("lake/sales", key="id", sample=100).findings
    assert len(other_connection.sql(finding.sql).fetchall()) == finding.evidence["rows"]
    assert pipelie_sql.sweep("lake/sales").tables[0].rows == 600
    file = next(Path("lake/sales").glob("*.parquet"))
    commit({"remove": {"path": file.name, "dataChange": True}})
    assert pipelie_sql.sweep("lake/sales").tables[0].rows == 300


@pytest.mark.parametrize("pattern", ["lake/sales", "lake", "lake/sales/data/*.parquet"])
def test_iceberg_reads_the_current_snapshot(iceberg, load, pattern):
    assert load(pattern).rows == [(1, 5, {"width": 3}), (2, 6, None)]


def test_iceberg_columns_are_known_by_id(iceberg, load):
    with iceberg.update_schema() as schema:
        schema.rename_column("id", "number").delete_column("size")
    with iceberg.update_schema() as schema:
        schema.add_column("size", LongType())
    table = load("lake/sales")
    assert (table.column("number"), table.column("size")) == ([1, 2], [None, None])
    with iceberg.update_schema() as schema:
        schema.rename_column("box.width", "depth")
    with pytest.raises(FileError, match="nested field, width"):
        load("lake/sales")


def test_iceberg_files_without_ids_are_read_by_name(catalog, load, tmp_path):
    pq.write_table(rows := pa.table({"id": [1], "at": [NOON]}), "old.parquet")
    table = catalog.create_table("lake.sales", rows.schema)
    assert load("lake/sales").rows == []
    with table.update_spec() as spec:
        spec.add_identity("at")
    table.add_files([str(tmp_path / "old.parquet")])
    assert load("lake/sales").rows == [(1, NOON)]


def test_iceberg_delete_files_and_copied_tables_are_refused(iceberg, load):
    shutil.copytree("lake/sales", "copy")
    with pytest.raises(FileError, match="copied or moved"):
        load("copy")
    deletes = DataFile.from_args(
        content=DataFileContent.POSITION_DELETES,
        file_path="deletes.parquet",
        file_format="PARQUET",
        partition=next(iter(iceberg.scan().plan_files())).file.partition,
        record_count=1,
        file_size_in_bytes=1,
    )
    deletes.spec_id = 0
    with iceberg.transaction() as change, change.update_snapshot().fast_append() as append:
        append.append_data_file(deletes)
    with pytest.raises(FileError, match="delete files"):
        load("lake/sales")

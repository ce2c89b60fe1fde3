"""Paths, globs and folders, Parquet, and what is left on disk."""

import gc
import tempfile
from pathlib import Path

import duckdb
import pytest

from pipelie_sql_dialects.files import FileError, memory, names_files
from pipelie_sql_dialects.files.load import load_files


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write(connection):
    def write(path, query):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        connection.execute(f"COPY ({query}) TO ?", [path])

    return write


@pytest.mark.parametrize("name", ["a.csv", "A.CSV.gz", "data/x", "*.parquet", "./a.b.json"])
def test_names_that_mean_files(name):
    assert names_files(name)


@pytest.mark.parametrize("name", ["orders", "shop.main.json", '"a/b".csv', 'public."csv"', ""])
def test_names_that_mean_tables(name):
    assert not names_files(name)


def test_what_is_on_disk_settles_a_name(write):
    write("shop.main.json", "SELECT 1")
    write("orders/a.csv", "SELECT 1")
    Path("docs").mkdir()
    assert [names_files(name) for name in ("shop.main.json", "orders", "docs")] == [1, 1, 0]


@pytest.mark.parametrize("suffix", ["parquet", "csv", "json"])
@pytest.mark.parametrize("pattern", ["sales", "sales/*/*"])
def test_files_are_united_by_name_with_their_partitions(load, write, suffix, pattern):
    write(f"sales/year=2025/a.{suffix}", "SELECT 'x' AS note, 2 AS id")
    write(f"sales/year=2024/a.{suffix}", "SELECT 1 AS id")
    Path("sales/year=2024/_SUCCESS").touch()
    table = load(pattern)
    columns = {name: table.column(name) for name in table.types}
    assert columns == {"id": [1, 2], "note": [None, "x"], "year": [2024, 2025]}


def test_a_later_file_decides_a_type_too(load, write):
    write("a.csv", "SELECT 1 AS id, 12345 AS zip")
    write("b.csv", "SELECT 2 AS id, '01234' AS zip")
    assert load("*.csv").rows == [(1, "12345"), (2, "01234")]


@pytest.mark.parametrize("suffix", ["parquet", "csv", "json"])
def test_a_file_may_have_any_name(load, write, suffix):
    write(f"it's [1].{suffix}", "SELECT 1 AS id")
    write(f"it's 1.{suffix}", "SELECT 2 AS id")
    assert load(f"it's [1].{suffix}").rows == [(1,)]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("order.csv", "Did you mean orders.csv"),
        ("*.json", "No Parquet, CSV or JSON file matches"),
        ("empty", "holds no Parquet, CSV or JSON file"),
        ("*", "holds CSV and Parquet files"),
        ("cut.parquet", "cut.parquet is not a whole Parquet file"),
        ("book.xlsx", "Export it"),
        ("s3://bucket/a.csv", "Only local files"),
    ],
)
def test_a_bad_path_gets_a_plain_error(load, write, pattern, cause):
    write("orders.csv", "SELECT 1")
    Path("empty").mkdir()
    Path("cut.parquet").write_bytes(b"PAR1" + b"x" * 100)
    Path("book.xlsx").write_bytes(b"PK")
    with pytest.raises(FileError, match=cause):
        load(pattern)


def test_an_unreadable_file_gets_a_plain_error(load, write, monkeypatch):
    def refuse(path, *_):  # file modes don't bind root, who runs the tests in containers
        raise PermissionError(13, "Permission denied", str(path))

    write("a.csv", "SELECT 1")
    monkeypatch.setattr(Path, "open", refuse)
    with pytest.raises(FileError, match=r"no permission to read a\.csv"):
        load("a.csv")


def test_a_file_larger_than_memory_spills_and_leaves_nothing(write, tmp_path, monkeypatch):
    write("data/a.csv", "SELECT i, repeat(md5(i::TEXT), 3) AS t FROM range(1_500_000) AS r(i)")
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    assert Path("data/a.csv").stat().st_size > 140e6 > memory.LARGE_BYTES
    connection = duckdb.connect(config={"memory_limit": "140MB", "threads": 1})
    scan = load_files(connection, "data/a.csv").scan
    in_order = connection.execute(f"SELECT count(*) FROM {scan} WHERE rowid = i").fetchall()
    assert in_order == [(1_500_000,)]
    assert list(temporary.glob("*/*"))
    connection.close()
    del connection
    gc.collect()
    assert [path.name for path in tmp_path.glob("*/*")] == ["a.csv"]

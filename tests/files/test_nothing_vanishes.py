"""Every row of a file or a folder is in the table, or is named."""

import gzip
import random
from datetime import datetime
from pathlib import Path

import pytest

import pipelie_sql


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def records(first, last, more=""):
    return "".join(f"{n},{n * 37 % 101},note {n}{more}\n" for n in range(first, last))


@pytest.mark.parametrize("empty", [",,", '"","",""', ",", ",,,,"])
def test_many_empty_rows_are_rows_and_blank_lines_are_not(load_text, empty):
    lines = [*records(0, 40).splitlines(), *[empty] * 40, *[""] * 9]
    random.Random(7).shuffle(lines)
    table = load_text("id,size,note\n" + "\n".join(lines))
    assert (len(table.rows), table.rows.count((None, None, None))) == (80, 40)
    assert table.loaded.ragged is None


def test_a_few_empty_rows_and_a_title_are_counted(load_text):
    table = load_text("Stock,,\nid,size,note\n" + records(0, 40) + ",,\n,,\n")
    assert len(table.rows) == 40
    title, empty = table.loaded.notes
    assert ("1 row above its header" in title, "2 rows with no value" in empty) == (True, True)


def test_empty_lines_of_one_column_stay_null_among_mixed_line_ends(load_text):
    assert load_text("size\r\n1\n\n2\r\n\n3\n").column("size") == [1, None, 2, None, 3]


@pytest.mark.parametrize("above", [1, 2, 12, 60])
@pytest.mark.parametrize("title", ["", "Stock\n\n"])
def test_data_above_a_second_header_is_read(load_text, above, title):
    first, second = records(0, above), records(above, 300, ",7")
    table = load_text(f"{title}id,size,note\n{first}\nid,size,note,tax\n{second}")
    assert table.column("id") == list(range(300))
    assert table.column("tax") == [None] * above + [7] * (300 - above)


def test_a_narrow_export_above_a_wide_one_is_read(load_text):
    table = load_text("name,town\nAda,Leeds\n" + "name,town,size,age\n" + "Bo,York,1,2\n" * 9)
    assert table.column("town") == ["Leeds"] + ["York"] * 9


def test_sparse_first_rows_of_a_file_without_a_header_are_read(load_text):
    assert load_text("1,,\n2,,\n" + records(3, 30)).column("column0") == list(range(1, 30))


@pytest.mark.parametrize("kind", ["csv", "json", "parquet"])
@pytest.mark.parametrize("pattern", ["sales", "sales/*"])
def test_compressed_parts_and_those_without_a_suffix_are_read(load, connection, kind, pattern):
    Path("sales").mkdir()
    names = [f"a.{kind}", "b-000_0", *([] if kind == "parquet" else [f"c.{kind}.zst"])]
    for number, name in enumerate(names):
        connection.execute(f"COPY (SELECT {number} id, 'x' t) TO 'sales/{name}' (FORMAT {kind})")
    for marker in ("_SUCCESS", ".a.crc", "a.crc", "README", "README.txt", "notes.md"):
        Path("sales", marker).write_text("no, data")
    table = load(pattern)
    assert (table.column("id"), table.loaded.left_out) == (list(range(len(names))), ())


def test_a_folder_of_parts_without_suffixes_is_read(load):
    Path("sales").mkdir()
    for number in range(2):
        Path(f"sales/part-{number}").write_bytes(gzip.compress(f"id,t\n{number},x\n".encode()))
    assert load("sales/").column("id") == [0, 1]


def test_a_linked_folder_is_read_once(load):
    for folder in ("sales", "elsewhere"):
        Path(folder).mkdir()
        Path(folder, "a.csv").write_text(f"place,n\n{folder},1\n")
    Path("sales/old").symlink_to("../elsewhere")
    Path("sales/self").symlink_to(".")
    assert load("sales").column("place") == ["sales", "elsewhere"]


@pytest.mark.parametrize("name", ["b.csv.bz2", "b.xlsx", "a.csv.bak", "part-1"])
def test_a_part_that_cannot_be_read_is_no_pass_even_in_a_later_sweep(name):
    Path("sales").mkdir()
    Path("sales/a.csv").write_text("id,size,note\n" + records(0, 40))
    assert pipelie_sql.sweep("sales/").exit_status(False) == 0
    Path("sales", name).write_bytes(b"\x01\x02")
    for report in (pipelie_sql.audit("sales/"), *pipelie_sql.sweep("sales/").tables):
        assert report.exit_status(False) == 2
        assert name in report.not_checked[0].reason


def test_a_page_of_json_without_the_records_is_named(load):
    Path("1.json").write_text('{"data": [{"id": 1}]}')
    Path("2.json").write_text('{"items": [{"id": 2}]}')
    (reason,) = load("*.json").loaded.left_out
    assert "2.json" in reason


@pytest.mark.parametrize("kind", ["csv", "json", "parquet"])
def test_a_folder_does_not_replace_a_column_of_the_files(load, connection, kind):
    times = [datetime(2025, 3, day, 9, 30) for day in (1, 2)]
    for time in times:
        folder = Path(f"visits/Seen={time.date()}/shop={time.day}")
        folder.mkdir(parents=True)
        connection.execute(f"COPY (SELECT '{time}'::TIMESTAMP AS seen) TO '{folder}/a.{kind}'")
    assert load("visits").rows == [(times[0], 1), (times[1], 2)]
    assert pipelie_sql.audit("visits/", sample=1).not_checked == []

"""CSV files as people save them give the clean file's table, or an error that names the cause."""

import gzip
from datetime import date

import pytest

from pipelie_sql_dialects.files import FileError
from pipelie_sql_dialects.types import RaggedLines

HEADER = "id,name,price,day\n"
BODY = '1,"Zoë, Jr",1.5,2024-01-31\n2,Bob,2.25,2024-02-01\n3,,3,\n'
CLEAN = HEADER + BODY
ROWS = [
    (1, "Zoë, Jr", 1.5, date(2024, 1, 31)),
    (2, "Bob", 2.25, date(2024, 2, 1)),
    (3, None, 3, None),
]
GERMAN = "id;name;price;day\n1;Zoë, Jr;1,5;31.01.2024\n2;Bob;2,25;01.02.2024\n3;;3;\n"
SAVED = {
    "clean": CLEAN,
    "semicolons": GERMAN,
    "tabs": GERMAN.replace(";", "\t"),
    "pipes": GERMAN.replace(";", "|"),
    "sep line": "sep=;\n" + GERMAN,
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": GERMAN.replace(";", "\t").replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "title": "Prices\n\n" + CLEAN,
    "title with CRLF": ("Prices\n\n" + CLEAN).replace("\n", "\r\n"),
    "title with a comma": "Prices, 2024\n\n" + GERMAN,
    "title from a spreadsheet": "Prices,,,\n,,,\n" + CLEAN,
    "export details": "Exported,2024-02-02\nBy,Ann\n" + CLEAN,
    "group names": "Who,,What,\n" + CLEAN,
    "blank lines first": "\n\n" + CLEAN,
    "empty rows": HEADER + "\n,,,\n  \n" + BODY + ",,,\n\n",
    "separator ends each line": CLEAN.replace("\n", ",\n"),
    "separator ends each row": HEADER + BODY.replace("\n", ",\n"),
    "separator ends the header": HEADER.replace("\n", ",\n") + BODY,
    "spaces after separators": CLEAN.replace(",", ", ").replace(",  ", ", "),
    "spaces after names": HEADER.replace(",", " ,") + BODY,
}


@pytest.mark.parametrize("way", SAVED)
def test_gives_the_clean_table(load_text, way):
    table = load_text(SAVED[way])
    assert table.types == {"id": "BIGINT", "name": "VARCHAR", "price": "DOUBLE", "day": "DATE"}
    assert (table.rows, table.loaded.ragged) == (ROWS, None)


@pytest.mark.parametrize("name", ["t.csv.gz", "T.CSV.GZ"])
def test_reads_gzip(load_text, name):
    assert load_text(gzip.compress(CLEAN.encode()), name).rows == ROWS


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("a,A,,a_1,it's\n1,2,3,4,5\n", ["a", "A_2", "column2", "a_1", "it's"], 1),
        (",a\n0,x\n1,y\n", ["column0", "a"], 2),
        ("a,,\n1,2,3\n4,5,6\n", ["a", "column1", "column2"], 2),
        ("1,x\n2,y\n3,z\n", ["column0", "column1"], 3),
        ("land,2023,2024\nx,1,2\ny,3,4\n", ["land", "2023", "2024"], 2),
        ("a,,\nx,y,z\nx,v,w\n", ["a", "column1", "column2"], 2),
        ("a,b\n", ["a", "b"], 0),
        ("name\nx y\n\nx;y\nz\n", ["name"], 4),
        ("#id,b\n#1,x\n2,y\n", ["#id", "b"], 2),
    ],
)
def test_finds_the_header(load_text, text, names, rows):
    table = load_text(text)
    assert (list(table.types), len(table.rows)) == (names, rows)


def test_counts_ragged_lines_and_returns_them(load_text, other_connection):
    table = load_text('a,b,c\n1,"x\ny",1\n\n2,short\n3,x,3\n4,x,y,4,4,4\n5,x,y,\n6,x,\n7,x,7\n')
    ragged = table.loaded.ragged
    assert ragged == RaggedLines(3, (5, 7, 8), ragged.sql)
    assert table.column("c") == [1, 3, None, 7]
    returned = other_connection.sql(f"SELECT a FROM ({ragged.sql})").fetchall()
    assert returned == [("2",), ("4",), ("5",)]


def test_counts_ragged_lines_far_down(load_text):
    table = load_text("a,b\n" + "1,2\n" * 5_000 + "1\n" * 70)
    assert (table.loaded.ragged.rows, table.loaded.ragged.lines[0]) == (70, 5_002)


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ('a,b\n1,5" disk\n', '5" disk'),
        ('a,b\n1,"say \\"hi\\", then"\n', 'say "hi", then'),
        ('a\tb\n1\t"Heat" (1995)\n', '"Heat" (1995)'),
        ("a,b\n1," + "x" * 3_000_000 + "\n", "x" * 3_000_000),
        (b"a,b\n" + b"1,x\n" * 9_000 + b"1,caf\xe9\n", "café"),
    ],
    ids=["inches", "backslashes", "unquoted tabs", "long line", "late accent"],
)
def test_reads_an_awkward_cell(load_text, text, cell):
    assert load_text(text).rows[-1] == (1, cell)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        ('a,b\n1,x\n2,"secret\n3,y\n', "quote in the row on line 3"),
        ('a,b\n1\n2,"secret" x\n3,"y"\n', "quote in the row on line 3"),
        ("a,b\n1,2,secret\n4,5,secret\n7,8,secret\n", "2 names in its header but 3 fields"),
        ("a,b\n1,secret、。\n".encode("cp932"), "not UTF-8, UTF-16 or"),
        (b"PK\x03\x04secret", "workbook"),
    ],
)
def test_names_the_cause_and_no_value(load_text, content, cause):
    with pytest.raises(FileError, match=cause) as raised:
        load_text(content)
    assert "secret" not in str(raised.value)


def test_a_gzip_file_that_is_cut_short_is_an_error(load_text):
    whole = gzip.compress(("a,b\n" + "".join(f"{n},{n * n}\n" for n in range(50_000))).encode())
    with pytest.raises(FileError, match="cut short"):
        load_text(whole[: len(whole) // 2], "t.csv.gz")


@pytest.mark.parametrize("rest", ["", "1,2\n" * 30_000], ids=["last", "earlier"])
def test_an_enormous_row_is_refused_and_never_lost(load_text, rest):
    with pytest.raises(FileError, match="more than 30 MB"):
        load_text("a,b\n" + "1,2\n" * 500 + "1," + "x" * 40_000_000 + "\n" + rest)


def test_signs_alone_do_not_suggest_another_script(load_text):
    assert load_text("a,b\n£5,20°C\n".encode("cp1252")).rows == [("£5", "20°C")]


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz"])
def test_an_unclosed_quote_does_not_swallow_half_of_a_large_file(load_text, name):
    half = ("1," + "x" * 100 + "\n") * 400_000
    content = f'a,b\n{half}1,"open\n{half}'.encode()
    with pytest.raises(FileError, match="quote in the row on line 400002"):
        load_text(gzip.compress(content, 1) if name.endswith("gz") else content, name)

"""Text as Windows saves it decodes to exactly its characters."""

import gc
import gzip
import random
import tempfile

import duckdb
import pytest

from pipelie_sql_dialects.files.load import load_files

WESTERN = bytes(range(0x80, 0x100)).decode("cp1252", "ignore")


def cells(connection, path):
    loaded = load_files(connection, str(path))
    found = connection.sql(f"SELECT t FROM {loaded.scan}").fetchall()
    assert connection.cursor().sql(f"SELECT t FROM {loaded.decoded_source}").fetchall() == found
    return [cell for (cell,) in found]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_any_western_text_is_decoded_exactly(connection, tmp_path, encoding):
    draw = random.Random(3)
    for length in (1, 2, 5, 40):
        texts = ["€", "Bob’s", *("x" + "".join(draw.sample(WESTERN, length)) for _ in range(3))]
        content = "id,t\n" + "".join(f"1,{text}\n" for text in texts)
        (tmp_path / "t.csv").write_bytes(content.encode(encoding))
        assert cells(connection, tmp_path / "t.csv") == texts


def test_a_euro_sign_far_down_a_compressed_file(connection, tmp_path):
    content = "id,t\n" + f"1,{'x' * 100}\n" * 15_000 + "2,5 €\n"
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(content.encode("cp1252")))
    assert cells(connection, tmp_path / "t.csv.gz")[-1] == "5 €"


def test_the_decoded_copy_is_private_and_goes_with_the_connection(tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    (tmp_path / "t.csv").write_bytes("id,t\n1,€\n".encode("cp1252"))
    with duckdb.connect() as connection:
        loaded = load_files(connection, str(tmp_path / "t.csv"))
        (copy,) = temporary.glob("*/*.csv")
        assert copy.parent.stat().st_mode & 0o077 == 0
    assert "t.csv" in loaded.source
    assert "LOAD encodings" in loaded.notes[0]
    del connection
    gc.collect()
    assert not list(temporary.iterdir())

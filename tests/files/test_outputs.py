"""No output destroys an input, or another output."""

from pathlib import Path

import duckdb
import pytest

import pipelie_sql
from pipelie_sql import PipelieError

WRITERS = {
    "html": {},
    "baseline": {"accept": True},
    "profile": {"snapshot": True},
}


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sales").mkdir()
    Path("sales/a.json").write_text('{"id": 1, "kind": "toy"}\n')
    Path("pipelie.toml").write_text("# settings\n")
    Path("contract.yaml").write_text("kind: DataContract\n")
    Path("soft.html").symlink_to("sales/a.json")
    Path("hard.html").hardlink_to("sales/a.json")
    with duckdb.connect("shop.duckdb") as shop:
        shop.execute("CREATE TABLE t AS SELECT 1 AS id")


@pytest.mark.parametrize("option", WRITERS)
@pytest.mark.parametrize(
    "path",
    ["sales/a.json", "pipelie.toml", "contract.yaml", "shop.duckdb", "soft.html", "hard.html"],
)
def test_an_input_is_refused_before_any_work(option, path):
    before = Path(path).read_bytes()
    with pytest.raises(PipelieError, match=f"--{option} would replace {path}"):
        pipelie_sql.audit("missing.csv", **{option: path}, **WRITERS[option])
    assert Path(path).read_bytes() == before


@pytest.mark.parametrize("path", ["sales/a.json", "shop.duckdb", "pipelie.toml"])
def test_a_history_is_not_written_into_an_input(path):
    before = Path(path).read_bytes()
    with pytest.raises(PipelieError, match=path):
        pipelie_sql.sweep("sales/", state=path)
    assert Path(path).read_bytes() == before


def test_two_outputs_do_not_share_a_file():
    with pytest.raises(PipelieError, match="both name"):
        pipelie_sql.snapshot("sales/", profile="out", html="./sales/../out")
    assert not Path("out").exists()


@pytest.mark.parametrize("option", WRITERS)
def test_an_output_replaces_its_own_kind_and_no_other(option):
    for _ in range(2):
        pipelie_sql.audit("sales/", **{option: "out"}, **WRITERS[option])
    for other in WRITERS.keys() - {option}:
        with pytest.raises(PipelieError, match="would replace"):
            pipelie_sql.audit("sales/", **{other: "out"}, **WRITERS[other])

"""State belongs to one warehouse, and follows it."""

import shutil
import sqlite3
from pathlib import Path

import duckdb
import pytest

import pipelie_sql
from pipelie_sql import PipelieError
from pipelie_sql_dialects.identity import identify

COPIES = "duplicate_rows/exact:*"
NAMED = '[warehouses.dev]\nurl = "duckdb:///dev/shop.duckdb"\n[warehouses.prod]\nurl = "duckdb:///prod/shop.duckdb"\n'  # fmt: skip # noqa: E501


def load(folder, distinct=900):
    Path(folder).mkdir(exist_ok=True)
    with duckdb.connect(f"{folder}/shop.duckdb") as db:
        db.execute(
            f"CREATE OR REPLACE TABLE orders AS SELECT i % {distinct} AS id, "
            f"5 + id * id % 89 AS amount FROM range(1003) AS t(i); "
            "CREATE OR REPLACE VIEW sales AS FROM orders"
        )
    return f"duckdb:///{folder}/shop.duckdb"


def key(url):
    return identify(url).keys(Path())[0]


@pytest.mark.parametrize("is_named", [True, False])
def test_what_is_accepted_or_snapshot_on_dev_does_not_hold_on_prod(is_named):
    dev, prod = load("dev"), load("prod")
    Path("pipelie.toml").write_text(NAMED if is_named else "")
    pipelie_sql.audit("orders", dev, accept=True, snapshot=True)
    assert pipelie_sql.audit("dev.main.orders" if is_named else "orders", dev).ok
    report = pipelie_sql.audit("orders", prod)
    assert [finding.fingerprint for finding in report.findings] == [COPIES]
    assert "drift" not in report.checks_run


def test_a_named_profile_of_prod_judges_dev():
    pipelie_sql.audit("orders", load("prod"), snapshot=True, profile="prod.json")
    assert "drift" in pipelie_sql.audit("orders", load("dev"), profile="prod.json").checks_run


def test_dev_does_not_resolve_prod_s_fault_and_each_has_its_lineage(cli):
    load("dev"), load("prod")
    Path("pipelie.toml").write_text(NAMED)
    assert "shop.main.orders in prod: 1,003 rows" in cli("sweep").out
    load("dev", distinct=1003)
    assert pipelie_sql.sweep("dev.main.*").ok
    assert pipelie_sql.trace("dev.main.sales").paths == []
    ((_, origin),) = pipelie_sql.trace("prod.main.sales").paths
    assert (origin.warehouse, origin.first_run_id <= 4) == ("prod", True)
    with pytest.raises(PipelieError, match="Several warehouses"):
        pipelie_sql.trace("sales")


@pytest.mark.parametrize("is_absolute", [True, False])
def test_state_survives_a_moved_checkout_and_a_name_given_later(tmp_path, monkeypatch, is_absolute):
    def url():
        return f"duckdb:///{Path.cwd() if is_absolute else '.'}/prod/shop.duckdb"

    Path("here").mkdir()
    monkeypatch.chdir("here")
    load("prod")
    pipelie_sql.sweep("orders", url(), accept=True)
    monkeypatch.chdir(shutil.move(tmp_path / "here", tmp_path / "there"))
    for settings in ("", NAMED):
        Path("pipelie.toml").write_text(settings)
        (report,) = pipelie_sql.sweep("orders", url()).tables
        assert (report.ok, report.suppressed) == (True, 1)
        assert report.details["read"]["extent"] != "all"
    with duckdb.connect("prod/shop.duckdb") as connection:
        assert pipelie_sql.audit("orders", connection).ok


def test_files_of_one_name_stay_apart_when_each_is_swept_from_its_folder(tmp_path, monkeypatch):
    load("prod"), load("dev", distinct=2000)
    for folder in ("prod", "dev"):
        monkeypatch.chdir(tmp_path / folder)
        pipelie_sql.sweep(url="duckdb:///shop.duckdb", state=tmp_path / "history.db")
    with sqlite3.connect(tmp_path / "history.db") as db:
        keys = db.execute("SELECT DISTINCT warehouse_key FROM pipelie_tables").fetchall()
    assert sorted(keys) == [("dev/shop.duckdb",), ("prod/shop.duckdb",)]


def test_a_name_outlasts_a_new_address():
    for folder in ("old", "new"):
        Path("pipelie.toml").write_text(f'[warehouses.prod]\nurl = "{load(folder)}"')
        (report,) = pipelie_sql.sweep("orders", accept=folder == "old").tables
    assert (report.ok, report.details["read"]["extent"]) == (True, "checksum")


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("postgresql://ana:one@DB.example.com/shop", "db.example.com"),
        ("postgres://bo:two@db.example.com:5432/shop?sslmode=require", "db.example.com"),
        ("postgresql+psycopg:///shop?host=db.example.com&port=6432", "db.example.com:6432"),
        ("postgresql://127.0.0.1/shop", "localhost"),
        ("postgresql:///shop?service=reports", "service reports"),
        ("snowflake://ana:one@Org-Acct/raw?role=r", "org-acct"),
        ("snowflake://?connection_name=no_such_dev", "connection no_such_dev"),
    ],
)
def test_a_server_s_key_holds_no_user_or_password(url, expected):
    assert key(url) == expected


def test_snowflake_s_named_connections_are_known_by_their_accounts(monkeypatch):
    stored = {"dev": {"account": "a1", "password": "x"}, "prod": {"account": "a2"}}
    stored["mine"] = stored["prod"]
    monkeypatch.setattr("pipelie_sql_dialects.snowflake.urls._stored", stored.get)
    assert [key(f"snowflake://?connection_name={name}") for name in stored] == ["a1", "a2", "a2"]

"""What release 0.1.0 stored opens whole, with its history in SQLite and in Postgres."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import duckdb
import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

import pipelie_sql
from pipelie_sql.commands.serve.app import create_app
from pipelie_sql.state.history import open_history, queries, store
from tests.tables import alarms

STORED = Path(__file__).with_name("release_0_1_0")
ORDERS = "shop.main.orders"


def change(statement):
    with duckdb.connect("shop.duckdb") as db:
        db.execute(statement)


@pytest.fixture(autouse=True)
def project(empty_folder):
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    change(Path("shop.sql").read_text())


@pytest.fixture
def history(state):
    """The stored rows, in a database at revision 0003."""
    with closing(sqlite3.connect("stored.sqlite")) as db:
        db.executescript(Path("history.sql").read_text())
    source, target = sa.create_engine("sqlite:///stored.sqlite"), store._engine(state, True)
    with source.connect() as old, target.begin() as new:
        config = Config(attributes={"connection": new})
        config.set_main_option("script_location", str(store.MIGRATIONS))
        command.upgrade(config, "0003")
        stored = sa.MetaData()
        stored.reflect(old, only=lambda name, _: name != "pipelie_version")
        for table in stored.sorted_tables:
            if rows := old.execute(table.select()).mappings().all():
                new.execute(table.insert(), rows)
            if target.name == "postgresql" and "id" in table.c:
                new.exec_driver_sql(f"SELECT setval('{table.name}_id_seq', 100)")
    source.dispose(), target.dispose()
    return state


def test_baseline_profile_and_contract():
    checks = (
        lambda: pipelie_sql.audit("shop.customers"),
        lambda: pipelie_sql.join("shop.orders", "shop.customers", "customer_id=id"),
        lambda: pipelie_sql.diff("shop.customers", "shop.copy", key="id"),
    )
    assert [(r.findings, r.suppressed) for r in (check() for check in checks)] == [([], 1)] * 3
    assert pipelie_sql.contract_check("shop.customers", "contract.yaml").ok
    change("UPDATE customers SET credit = -999 WHERE id % 5 = 0; DELETE FROM copy WHERE id < 99")
    change("UPDATE customers SET region = NULL WHERE id % 2 = 0")
    change("DELETE FROM orders WHERE customer_id < 300")
    assert [set(alarms(check())) for check in checks] == [
        {"placeholders/sentinel_number:credit", "drift/nulls_rose:region"},
        {"join/match_rate:customer_id", "join/match_rate_fell:customer_id"},
        {"diff/missing_rows:*", "diff/changed:credit", "diff/changed:region"},
    ]
    assert not pipelie_sql.contract_check("shop.customers", "contract.yaml").ok


def test_findings_go_on_under_their_ids_and_end_when_repaired(history, inbox):
    def open_findings():
        with open_history(history) as opened, opened.reading() as db:
            return {e.finding.code: e.id for e in queries.episodes_of(db, ORDERS)}

    def sweep():
        options = {"as_of": "2026-04-10T07:00", "state": history, "notify": inbox.url}
        pipelie_sql.sweep(["orders", "sales", "customers"], **options)
        return inbox.take()

    before = open_findings()
    assert set(before) == {"placeholders/text", "volume/gap", "join/match_rate"}
    sweep()
    assert open_findings() == before
    assert [e.table for e in pipelie_sql.trace("sales", state=history).paths[0]][-1] == ORDERS
    change("UPDATE orders SET material = ['copper', 'linen', 'walnut'][1 + id % 3]")
    assert f"RESOLVED: {ORDERS} placeholders/text:material" in sweep()[0]


def test_marks_batches_and_pages(history):
    assert [alarm.mark for alarm in pipelie_sql.label(state=history)] == ["real"]
    (batch,) = pipelie_sql.held(state=history)
    assert (batch.table_name, batch.rows) == (ORDERS, 60)
    client = create_app(history, ["localhost"]).test_client()
    pages = ["/", f"/table?name={ORDERS}", "/batches/1", "/runs/1", "/findings/1"]
    assert [client.get(page).status_code for page in pages] == [200] * 5
    pipelie_sql.release(batch.id, "Known.", state=history)
    assert pipelie_sql.gate(
        "shop.staged", against="shop.orders", state=history, as_of="2026-04-11T06:00"
    ).ok

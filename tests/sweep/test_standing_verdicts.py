"""What was said earlier must neither outlive its truth nor hide what is new."""

from pathlib import Path

import pytest

import pipelie_sql
from pipelie_sql.state.history import open_history, queries
from tests.sweep.shop import day, extent, rows, swept
from tests.sweep.test_changes import DAYS, Files
from tests.tables import alarms

CONTRACT = "apiVersion: v3.1.0\nkind: DataContract\nschema:\n- name: t\n"
DROP = "volume/drop:created_at"


def with_contract(table, terms):
    Path("terms.yml").write_text(CONTRACT + terms)
    Path("pipelie.toml").write_text(f'[tables."{table}"]\ncontract = "terms.yml"\n')


def test_a_contract_binds_the_whole_though_one_part_changed():
    files, token = Files(), "md5(CAST({} * 250 + i AS TEXT))"
    files.fill(token=token.format("d"))
    columns = "".join(f"  - name: {n}\n" for n in ("id", "material", "amount", "created_at"))
    with_contract("orders", f"  properties:\n{columns}  - name: token\n    unique: true\n")
    assert swept(None, "orders", on=DAYS)["orders"].ok
    files.put(DAYS, rows(DAYS, token=token.format("d")))
    assert extent(swept(None, "orders", on=DAYS + 1)["orders"]) == "part"
    files.put(DAYS + 1, rows(DAYS + 1, token=token.format(2)))
    broken = {"contract/unique:token": 61}
    assert alarms(swept(None, "orders", on=DAYS + 2)["orders"]).items() >= broken.items()
    assert alarms(pipelie_sql.audit("orders", as_of=day(DAYS + 2))).items() >= broken.items()


def test_a_backlog_falls_overdue_in_an_unchanged_table(duckdb):
    duckdb.execute(f"CREATE TABLE t AS {rows(0, 29, phone='if(d < 29, md5(i::TEXT || d), NULL)')}")
    (evening,) = pipelie_sql.sweep("t", duckdb.url, as_of=f"{day(29)}T23:59").tables
    assert (evening.ok, evening.findings[0].evidence["backlog"]) == (True, True)
    assert "cliff/nulls:phone" in alarms(swept(duckdb, on=30)["t"])


def load_with_a_late_drop(duckdb, first):
    """Fifty days, of which the last five have a quarter of their rows."""
    duckdb.execute(f"CREATE TABLE IF NOT EXISTS t AS {rows(0, -1)}")
    duckdb.execute(f"INSERT INTO t {rows(first, first + 44, 200)}")
    duckdb.execute(f"INSERT INTO t {rows(first + 45, first + 49, 50)}")


@pytest.mark.parametrize("run", [pipelie_sql.audit, pipelie_sql.sweep])
def test_accepting_a_loss_that_goes_on_does_not_hide_the_next(duckdb, run):
    def found(on, **options):
        result = run("t", duckdb.url, as_of=day(on), **options)
        return {f.fingerprint: f.since for f in getattr(result, "tables", [result])[0].findings}

    load_with_a_late_drop(duckdb, 0)
    assert found(50)[DROP] == str(day(45))
    assert found(50, accept=True) == found(50) == {}
    load_with_a_late_drop(duckdb, 50)
    assert found(100)[DROP] == str(day(95))


def test_a_second_loss_is_alerted_though_no_sweep_saw_the_first_end(duckdb, inbox):
    for first in (0, 50):
        load_with_a_late_drop(duckdb, first)
        swept(duckdb, on=first + 50, notify=inbox.url)
        assert f"Window: {day(first + 45)} to now" in inbox.take()[0]


def test_a_standing_gap_does_not_hide_an_outage(duckdb, inbox):
    duckdb.execute("COPY (SELECT i AS id FROM range(345) AS t(i)) TO 'a.parquet'")
    with_contract("a.parquet", "  properties:\n  - name: id\n  quality:\n  - type: text\n")
    swept(None, notify=inbox.url)
    assert "sweep/not_checked:contract" in inbox.take()[0]
    Path("a.parquet").write_text("not Parquet at all")
    swept(None, notify=inbox.url)
    assert "NEW warning: a.parquet sweep/not_checked:*" in inbox.take()[0]


def test_emptying_a_table_resolves_nothing(duckdb, inbox):
    duckdb.execute("CREATE TABLE t AS SELECT i AS id, NULL::TEXT AS gone FROM range(345) AS t(i)")
    swept(duckdb, notify=inbox.url)
    duckdb.execute("DELETE FROM t")
    swept(duckdb, notify=inbox.url)
    assert inbox.take()[1].startswith("pipelie-sql: 1 new\n")


def test_a_sweep_as_of_the_past_rewrites_no_history(duckdb):
    duckdb.execute("CREATE TABLE t (id INT, amount INT)")
    for on in range(5):
        duckdb.execute(f"INSERT INTO t SELECT i, i * 37 % 90 FROM range({on}00, {on}99) AS t(i)")
        swept(duckdb, on=on)
    duckdb.execute("DELETE FROM t WHERE id > 300")
    assert "volume/drop:*" in alarms(swept(duckdb, on=5)["t"])
    assert "Not recorded" in swept(duckdb, on=-20)["t"].notes[-1]
    assert "volume/drop:*" in alarms(swept(duckdb, on=6)["t"])
    with open_history() as history, history.reading() as db:
        assert len(queries.runs_of(db, "warehouse.main.t")) == 7


def test_a_service_whose_settings_break_says_so_once(cli, duckdb, inbox, monkeypatch):
    turns = iter(range(3))

    def next_turn(_):
        Path("pipelie.toml").write_text("[tables.t]\nowenr = 'ana'")
        if next(turns, None) is None:
            raise KeyboardInterrupt

    monkeypatch.setattr("pipelie_sql.commands.sweep.schedule.wait_until", next_turn)
    run = cli("sweep", "--url", duckdb.url, "--schedule", "0 6 * * *", "--notify", inbox.url)
    (message,) = inbox.take()
    assert (run.status, run.err.count("owenr")) == (0, 3)
    assert message.startswith("pipelie-sql: the sweep failed")
    assert "owenr" in message

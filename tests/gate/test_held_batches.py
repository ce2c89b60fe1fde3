import json
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from duckdb import connect

import pipelie_sql
from pipelie_sql.report.commands import release_command
from tests.docs_examples import run_examples


def states(**options):
    return [batch.state for batch in pipelie_sql.held(everything=True, **options)]


@pytest.mark.engines("duckdb", "postgres")
def test_a_renamed_field_from_load_to_hold_to_repair_to_release(warehouse, feed, cli):
    orders = warehouse.table(feed.days(0, 1, 2))
    Path("pipelie.toml").write_text('[tables."*"]\nowner = "payments@example.com"\n')
    Path("orders.yaml").write_text(pipelie_sql.contract_draft(orders, warehouse.url))

    def load(day, sent_as, read_as):
        """The loader writes an empty string for a field that it does not find."""
        rows = feed.day(day)
        records = [{sent_as(at): phone} for at, phone in enumerate(rows["phone"])]
        found = [next((r[name] for name in read_as if name in r), "") for r in records]
        staging = warehouse.table(rows | {"phone": found}, name=f"{orders}_in")
        options = ("--against", orders, "--contract", "orders.yaml", "--url", warehouse.url)
        run = cli("gate", staging, *options, "--json")
        return run.status, json.loads(run.out)["gate"]

    assert load(3, lambda at: "phone", ["phone"])[0] == 0

    # The vendor renames the field, and sends one record under yet another name.
    def renamed(at):
        return "phone_number" if at else "tel"

    status, verdict = load(4, renamed, ["phone"])
    (batch,) = json.loads(cli("held", "--json").out)["batches"]
    assert (status, batch["id"], batch["owner"]) == (1, verdict["id"], "payments@example.com")
    assert "contract/emptiness:phone" in batch["held_by"]
    assert batch["differences"]["since"].startswith("the last good batch")
    changes = {c["change"]: (c["before"], c["after"]) for c in batch["differences"]["changes"]}
    assert changes["empty"] == (0, 1)

    status, verdict = load(4, renamed, ["phone", "phone_number"])
    assert (status, states()) == (1, ["held", "replaced"])
    assert cli("release", verdict["id"], "--reason", "One row has no phone.").status == 0
    status, verdict = load(4, renamed, ["phone", "phone_number"])
    assert (status, verdict["verdict"], pipelie_sql.held()) == (0, "let_through", [])
    assert pipelie_sql.held(everything=True)[0].reason == "One row has no phone."


@pytest.mark.parametrize("place", ["sqlite", "postgres"])
def test_a_release_covers_one_try_and_no_new_fault(duckdb, feed, gate, place, request):
    state = "history.sqlite"
    if place == "postgres":
        postgres = request.getfixturevalue("postgres")
        postgres.execute("CREATE SCHEMA gate_history")
        request.addfinalizer(lambda: postgres.execute("DROP SCHEMA gate_history CASCADE"))
        state = f"{postgres.url}?options=-csearch_path%3Dgate_history"

    def attempt(**faults):
        table = duckdb.table(feed.days(0, feed.day(1, **faults)), name="orders")
        return gate(duckdb, table, 1, state=state).details["gate"]

    first = attempt(phone="")["id"]
    assert attempt(phone="")["id"] == first
    pipelie_sql.release(first, "Known.", by="Kari", state=state)
    with pytest.raises(pipelie_sql.PipelieError, match="is not held: it is released"):
        pipelie_sql.release(first, "Again.", state=state)
    second = attempt(phone="", amount=None)["id"]
    pipelie_sql.release(second, "Known too.", state=state)
    both = {"phone": "", "amount": None}
    verdicts = [attempt(**both)["verdict"], attempt(**both)["verdict"], attempt()["verdict"]]
    assert verdicts == ["let_through", "held", "passed"]
    assert states(state=state) == ["repaired", "let_through", "replaced"]
    assert pipelie_sql.held(state=state, everything=True)[-1].released_by == "Kari"


def test_a_released_fault_holds_the_next_batch_until_it_is_accepted(duckdb, feed, gate):
    table = duckdb.table(feed.days(0, 1, *(feed.day(n, phone="") for n in (2, 3, 4))))
    pipelie_sql.release(gate(duckdb, table, 2).details["gate"]["id"], "Just today.")
    assert gate(duckdb, table, 2).ok
    assert not gate(duckdb, table, 3).ok
    assert gate(duckdb, table, 3, accept=True).ok
    assert gate(duckdb, table, 4).ok


def test_strict_holds_a_batch_of_unusual_size(duckdb, feed, gate, cli):
    table = duckdb.table(feed.days(0, 1, feed.day(2, rows=20)), name="orders")
    assert gate(duckdb, table, 1).ok
    assert gate(duckdb, table, 2, strict=True).exit_status(strict=True) == 1
    assert [batch.held_by for batch in pipelie_sql.held("ORDERS")] == [["drift/row_count:*"]]
    assert (pipelie_sql.held("customers"), cli("held", "--strict").status) == ([], 1)


def test_mistakes_are_named(cli, duckdb, feed, gate):
    assert cli("held") == (0, "No batch is held.\n", "")
    assert "There is no history" in cli("held", "--state", "typo.sqlite").err
    gate(duckdb, feed.day(0), 5)
    assert "There is no batch 9" in cli("release", 9, "--reason", "x").err
    assert "--reason is empty" in cli("release", 1, "--reason", " ").err


@pytest.mark.parametrize("page", ["docs/contract.md", "docs/gate.md"])
def test_the_docs_examples_run(page, cli):
    assert run_examples(page, cli) >= 3


def stage(warehouse, rows, against, name="staged", **options):
    staged = warehouse.table(rows, name=name)
    return pipelie_sql.gate(staged, url=warehouse.url, against=against, **options).details["gate"]


def without(rows, *names):
    return {name: values for name, values in rows.items() if name not in names}


def test_a_release_covers_exactly_the_rows_that_were_held(warehouse, feed):
    orders = warehouse.table(feed.days(0, 1, 2))
    rows = feed.day(3, phone="")
    pipelie_sql.release(stage(warehouse, rows, orders)["id"], "These may pass.")
    assert stage(warehouse, feed.day(4, phone=""), orders)["verdict"] == "held"
    reloaded = {name: list(values)[::-1] for name, values in rows.items()} | {"batch_id": [9] * 60}
    assert stage(warehouse, reloaded, orders, "staged_again")["verdict"] == "let_through"


def test_one_changed_cell_voids_a_release(duckdb, feed):
    orders, rows = duckdb.table(feed.days(0, 1, 2)), feed.day(3, phone="")
    pipelie_sql.release(stage(duckdb, rows, orders)["id"], "These may pass.")
    rows["amount"][7] += 1
    assert (stage(duckdb, rows, orders)["verdict"], states()) == ("held", ["held", "replaced"])


@pytest.mark.parametrize("lacking", [(), ("id",), ("created_at",)])
def test_only_the_same_batch_repairs_a_hold(duckdb, feed, lacking):
    orders = duckdb.table(without(feed.days(0, 1, 2), *lacking))
    stage(duckdb, without(feed.day(3, 40, phone=""), *lacking), orders)
    assert stage(duckdb, without(feed.day(4), *lacking), orders)["verdict"] == "passed"
    assert stage(duckdb, without(feed.day(5, phone=""), *lacking), orders)["verdict"] == "held"
    assert states() == ["held", "held"]
    stage(duckdb, without(feed.day(3), *lacking), orders, "staged_again")
    assert states() == ["held", "repaired"]


def test_a_predicate_is_known_by_its_rows_and_not_its_text(duckdb, feed):
    def attempt(predicate, *days):
        table = duckdb.table(feed.days(0, 1, *days), name="orders")
        pipelie_sql.gate(table, predicate, duckdb.url)
        return states()

    assert attempt("batch_id = 2", feed.day(2, phone="")) == ["held"]
    assert attempt("batch_id >= 2 AND 1 = 1", feed.day(3)) == ["held"]
    assert attempt("BATCH_ID=2", feed.day(2, id=lambda n: n + 500)) == ["repaired"]


def test_a_batch_recorded_without_content_is_released_and_goes_through(duckdb, feed, gate):
    table = duckdb.table(feed.days(0, 1, feed.day(2, phone="")))
    held = gate(duckdb, table, 2).details["gate"]["id"]
    with closing(sqlite3.connect(".pipelie/history.sqlite")) as db, db:
        db.execute("UPDATE pipelie_batches SET content = NULL")
    pipelie_sql.release(held, "Known.")
    assert gate(duckdb, table, 2).details["gate"]["verdict"] == "let_through"


def test_the_printed_release_names_its_history_and_release_names_the_batch(duckdb, feed, cli):
    table = duckdb.table(feed.days(0, feed.day(1, phone="")), name="orders")
    run = cli("gate", table, "--url", duckdb.url, "--batch", "batch_id = 1", "--state", "a $b.db")
    released = cli(*shlex.split(run.out.splitlines()[-1])[1:])
    assert "main.orders: batch_id = 1 (60 rows)" in " ".join(released.out.split())
    assert states(state="a $b.db") == ["released"]


@pytest.mark.parametrize(
    "login", ["me:hush@db/h?sslmode=require", "me@db/h?password=hush&sslmode=require"]
)
def test_the_printed_release_holds_no_password(login):
    words = shlex.split(release_command(3, f"postgresql://{login}"))
    assert words[words.index("--state") + 1] == "postgresql://me@db/h?sslmode=require"


def test_two_warehouses_share_no_holds(feed):
    clean = "'+47 ' || (4e7 + i * 7919)::INT"
    for name, phone in (("prod", "''"), ("dev", clean)):
        Path(name).mkdir()
        with connect(f"{name}/shop.duckdb") as db:
            db.execute(
                "CREATE TABLE orders AS SELECT i AS id, i // 50 AS batch_id, "
                f"if(i < 100, {clean}, {phone}) AS phone FROM range(150) r(i)"
            )
        report = pipelie_sql.gate("orders", "batch_id = 2", f"duckdb:///{name}/shop.duckdb")
    assert (report.ok, states()) == (True, ["held"])


@pytest.mark.parametrize("line", [lambda n: n % 1000, lambda n: f"L{n % 1000}"])
def test_ids_that_begin_anew_do_not_make_two_batches_one(duckdb, feed, line):
    def day(number, **changed):
        return without(feed.day(number, id=line, **changed), "created_at")

    orders = duckdb.table(feed.days(day(0), day(1), day(2)))
    stage(duckdb, day(3, phone=""), orders)
    assert (stage(duckdb, day(4), orders)["verdict"], states()) == ("passed", ["held"])
    assert (stage(duckdb, day(3), orders)["verdict"], states()) == ("passed", ["repaired"])

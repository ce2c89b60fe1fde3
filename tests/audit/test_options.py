"""Each option is declared once, and either works or is refused."""

import inspect
from pathlib import Path

import pytest

import pipelie_sql
from pipelie_sql import PipelieError
from pipelie_sql.cli import COMMANDS
from pipelie_sql.commands.settings import option_of
from pipelie_sql.core.options import DECLARED

FUNCTIONS = [getattr(pipelie_sql, name) for name in pipelie_sql.__all__ if name.islower()]
SLOW = "SELECT i AS id, i % 2 AS won FROM range(100000000000) AS t(i)"
OF_PAIRS = {
    "join": lambda url: pipelie_sql.join("a", "b", "id", url),
    "diff": lambda url: pipelie_sql.diff("a", "b", url, key="id"),
    "leakage": lambda url: pipelie_sql.leakage("a", url, target="won"),
}


def test_every_parameter_is_typed_and_declared_and_every_option_is_taken():
    parameters = [p for each in FUNCTIONS for p in inspect.signature(each).parameters.values()]
    assert all(p.annotation is not p.empty and p.kind is not p.VAR_KEYWORD for p in parameters)
    assert {p.name for p in parameters if option_of(p) is None} == {"progress"}
    assert DECLARED.keys() <= {p.name for p in parameters}


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: pipelie_sql.join("a", "b", "id", html="a.html"), "join has no option html"),
        (lambda: pipelie_sql.guard("a", time_colum="t"), "Did you mean time_column"),
        (lambda: pipelie_sql.sweep(dry_run=True), "sweep has no option dry_run"),
        (lambda: pipelie_sql.audit("a", dry_run=True, html="a.html"), "reads no data"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(call, said):
    with pytest.raises(PipelieError, match=said):
        call()


@pytest.mark.parametrize("command", OF_PAIRS)
def test_a_table_s_ignore_and_timeout_hold_in_every_command(duckdb, command):
    duckdb.execute(
        "CREATE TABLE a AS SELECT i AS id, i * i % 7 % 2 AS won, won * 5 AS prize "
        "FROM range(500) AS t(i); CREATE TABLE b AS FROM a WHERE id < 100"
    )
    assert OF_PAIRS[command](duckdb.url).findings
    Path("pipelie.toml").write_text(f'[tables.a]\nignore = "{command}"\ntimeout = 0.3\nkey = "x"')
    duckdb.execute(f"DROP TABLE a; CREATE VIEW a AS {SLOW}")
    report = OF_PAIRS[command](duckdb.url)
    assert (report.findings, report.exit_status()) == ([], 2)
    assert "stopped after 0.3 s" in report.not_checked[0].reason


def test_strict_decides_ok_in_python_too(duckdb):
    name = duckdb.table({"id": range(50), "size": [7] * 50})
    assert [duckdb.audit(name, strict=strict).ok for strict in (False, True)] == [True, False]


def test_a_join_names_a_key_that_cannot_be_read(duckdb):
    duckdb.execute(
        "CREATE TABLE a AS SELECT 1 AS id; CREATE TABLE raw AS SELECT 'x' AS id; "
        "CREATE VIEW b AS SELECT CAST(id AS INT) AS id FROM raw"
    )
    with pytest.raises(PipelieError, match="cannot read column id"):
        OF_PAIRS["join"](duckdb.url)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_its_help(cli, name):
    run = cli(name, "--help")
    assert (run.status, COMMANDS[name][:30] in run.out) == (0, True)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("sw", "sweep"), ("join a b --min", "--min-match"), ("contract d", "draft")],
)
def test_the_shell_completes_commands_and_options(cli, monkeypatch, typed, offered):
    monkeypatch.setenv("_PIPELIE_SQL_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"pipelie-sql {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert cli().out.split() == [offered]

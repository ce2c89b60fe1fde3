import socket
from pathlib import Path

import pytest
import sqlalchemy as sa
import yaml

from pipelie_sql.commands.serve.app import create_app
from pipelie_sql.commands.serve.server import Server
from pipelie_sql.state.history import open_history, schema
from pipelie_sql_dialects.errors import PipelieError
from tests.docs_examples import ROOT
from tests.site.test_pages import FILE, record, run, text


def test_with_no_history_it_says_how_to_get_some_and_creates_none():
    client = create_app().test_client()
    assert "pipelie-sql sweep" in client.get("/").text
    assert list(Path().iterdir()) == []
    record(None)
    assert "No sweep has run yet" in client.get("/").text
    record(None, run("t"))
    assert "1 table" in client.get("/").text


def test_it_can_neither_write_nor_migrate(state):
    record(state, run("t"))
    with (
        pytest.raises(PipelieError, match=r"read-?only"),
        open_history(state, read_only=True) as history,
        history.reading() as db,
    ):
        db.execute(schema.tables.update().values(owner="someone"))
    versions = sa.table(schema.VERSION_TABLE, sa.column("version_num"))
    with open_history(state) as history:
        for version, age in (("0001", "an older"), ("9999", "a newer")):
            with history.writing() as db:
                db.execute(versions.update().values(version_num=version))
            assert f"written by {age} pipelie-sql" in text(state, "/", 503)
            assert history.version() == version


def test_it_reads_while_a_sweep_writes():
    state = "odd #1 ?%41/history.sqlite"
    record(state, run("t"))
    with open_history(state) as history, history.writing() as db:
        db.execute(schema.tables.update().values(name="uncommitted"))
        assert "passed t " in text(state, "/tables")


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((name, 200) for name in ("LocalHost:1", "127.0.0.1", "[::1]:8765", "team.test:443")),
        *((name, 400) for name in ("other.test", "localhost.other.test", "[::2]", "[", "")),
    ],
)
def test_it_answers_only_to_its_own_names(host, status):
    client = create_app(FILE, ["team.test"]).test_client()
    for path in ("/", "/static/copy.js"):
        with client.get(path, environ_overrides={"HTTP_HOST": host}) as answer:
            assert answer.status_code == status
            assert answer.headers["Content-Security-Policy"].startswith("default-src 'none';")
            assert "unsafe" not in answer.headers["Content-Security-Policy"]


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE", "OPTIONS", "HEAD"])
def test_it_answers_only_get(method):
    answer = create_app().test_client().open("/", method=method)
    assert (answer.status_code, answer.headers["Allow"]) == (405, "GET")


def test_wrong_usage_is_one_plain_line(cli, monkeypatch):
    monkeypatch.setattr(Server, "run", lambda _: pytest.fail("it started"))
    Path("notes.txt").write_text("not a database " * 100)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, cause in (
            (["--port", taken.getsockname()[1]], "Choose another with --host or --port"),
            (["--state", "notes.txt"], "not a database"),
            (["--state", "mysql://x"], "--state takes"),
            (["--host", ""], "no host name"),
            (["--allow-host", "*"], "no host name"),
        ):
            status, out, err = cli("serve", *arguments)
            assert (status, out) == (2, "")
            assert cause in err.splitlines()[-1]


def test_the_compose_file_publishes_the_site_s_port_on_loopback_only(cli, monkeypatch):
    compose = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())
    service, asked = compose["services"]["site"], []

    def listen_on_loopback(host, port):
        asked.append((host, port))
        return socket.create_server(("127.0.0.1", 0))

    monkeypatch.setattr("pipelie_sql.commands.serve.server._listen", listen_on_loopback)
    monkeypatch.setattr(Server, "run", lambda _: None)
    assert cli(*service["command"]).status == 0
    [(host, port)] = asked
    assert (host, service["ports"]) == ("0.0.0.0", [f"127.0.0.1:{port}:{port}"])
    assert "PIPELIE_STATE" in service["environment"]

"""A password is never printed or made a file's name, wherever it is typed."""

import socket
from pathlib import Path

import pytest

import pipelie_sql

SECRET = "Tr0ub4dor"
FORMS = [
    f"postgresql://me:{SECRET}@127.0.0.1:PORT/x",
    f"postgresql://me:a b@/{SECRET}@127.0.0.1:PORT/x",
    f"postgresql://127.0.0.1:PORT/x?password={SECRET}",
    f"me:{SECRET}@127.0.0.1:PORT/x",
    f"host=127.0.0.1 port=PORT password={SECRET}",
    f"host=127.0.0.1 port=PORT password = 'a {SECRET}' user=me",
    f"Server=127.0.0.1;Port=PORT;Pwd={SECRET};",
]
PLACES = [
    *(["audit"], ["sweep"], ["trace"], [], ["diff", "t.csv"], ["audit", "t.csv"]),
    *(["audit", "t.csv", option] for option in ("--html", "--key", "--sample", "--where")),
    ["audit", "t.csv", "--accept", "--baseline"],
    ["audit", "t", "--url"],
    *(["sweep", "t.csv", option] for option in ("--state", "--pipeline-version")),
]


def files():
    found = (bytes(p) + (p.read_bytes() if p.is_file() else b"") for p in Path().rglob("*"))
    return b" ".join(found).decode("latin-1")


@pytest.fixture(params=FORMS)
def typed(request):
    """Each form, with a port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield request.param.replace("PORT", str(held.getsockname()[1]))


def test_in_any_argument(cli, typed):
    Path("t.csv").write_text("a\n1\n")
    for place in PLACES:
        run = cli(*place, typed)
        assert run.status == 2, place
        assert SECRET not in run.out + run.err + files(), place


def test_in_python(typed):
    Path("t.csv").write_text("a\n1\n")
    for call in (
        lambda: pipelie_sql.audit(typed),
        lambda: pipelie_sql.sweep(typed),
        lambda: pipelie_sql.audit("t.csv", html=Path(typed)),
        lambda: pipelie_sql.sweep("t.csv", state=f"sqlite:///{typed}"),
    ):
        with pytest.raises(pipelie_sql.PipelieError) as error:
            call()
        assert SECRET not in str(error.value) + files()


def test_a_condition_on_a_column_named_password_is_no_password(cli):
    Path("t.csv").write_text("id,password\n1,a\n2,b\n")
    for where in ("password = 'a'", "id=1 AND password='a'"):
        assert "1 row" in cli("audit", "t.csv", "--where", where).out

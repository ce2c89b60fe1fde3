"""The real connector against a scripted service: sign-in, errors, caps, cancelling and names."""

import json
import os
import subprocess
import sys
import threading
from unittest import mock

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from pipelie_sql_dialects.connection import Limits
from pipelie_sql_dialects.errors import Busy, LimitReached, PipelieError, StatementError
from pipelie_sql_dialects.names import TableName, parse_name
from pipelie_sql_dialects.registry import connect
from pipelie_sql_dialects.snowflake import catalog
from pipelie_sql_dialects.types import Kind

QUERY = ["SELECT 'audit'"]


def result(*records):
    names = list(records[0]) if records else ["name"]
    data = {
        "rowtype": [
            {"name": name, "type": "text", "nullable": True, "length": 99, "byteLength": 99}
            | {"precision": None, "scale": None}
            for name in names
        ],
        "rowset": [list(record.values()) for record in records],
        "total": len(records),
        "queryResultFormat": "json",
        "queryId": "01234567-89ab-cdef-0123-456789abcdef",
        "statementTypeId": 0x1000,
    }
    return 200, {"success": True, "data": data}


def failure(code, message, state="57P03"):
    data = {"errorCode": f"{code:06}", "sqlState": state}
    return 200, {"success": False, "code": f"{code:06}", "message": message, "data": data}


class Service:
    def __init__(self):
        self.logins, self.statements = [], []
        self.login_refusal = None
        self.refusals = []  # the answers to the next statements
        self.answers = {}  # by how a statement begins
        self.hangs = False
        self.running, self.cancelled = threading.Event(), threading.Event()

    def __call__(self, path, query, body):
        if path.endswith("login-request"):
            self.logins.append(body["data"] | query)
            session = {"token": "t", "masterToken": "m", "sessionId": 77, "parameters": []}
            return self.login_refusal or (200, {"success": True, "data": session})
        if not (sql := body.get("sqlText")):
            return 200, {"success": True, "data": {}}
        self.statements.append(body)
        if sql == "SELECT SYSTEM$CANCEL_ALL_QUERIES(77)":
            self.cancelled.set()
        elif self.hangs:
            self.running.set()
            self.cancelled.wait(30)
            return failure(604, "SQL execution canceled", "57014")
        if self.refusals:
            return self.refusals.pop(0)
        known = (records for start, records in self.answers.items() if sql.startswith(start))
        return result(*next(known, [{"n": "1"}]))


@pytest.fixture
def service(http):
    scripted = Service()
    scripted.port = http(scripted)
    scripted.at = f"host=127.0.0.1&port={scripted.port}&protocol=http&retry_backoff_base_ms=1"
    scripted.url = f"snowflake://ann:s%40cret@acme/shop?warehouse=W&role=R&{scripted.at}"
    return scripted


@pytest.fixture
def connection(service):
    with connect(service.url) as opened:
        yield opened


def test_the_session_is_tagged_and_stops_after_five_minutes(service, connection):
    with connection.reading(Limits()):
        assert connection.run(QUERY) == [[("1",)]]
    (login,), (statement,) = service.logins, service.statements
    place = [login[key] for key in ("LOGIN_NAME", "PASSWORD", "databaseName", "warehouse")]
    assert (*place, login["roleName"]) == ("ann", "s@cret", "shop", "W", "R")
    settings = login["SESSION_PARAMETERS"]
    assert settings["QUERY_TAG"] == "pipelie-sql"
    assert settings.keys().isdisjoint({"TIMEZONE", "WEEK_START"})  # they bear on a filter
    assert 290 < int(statement["parameters"]["STATEMENT_TIMEOUT_IN_SECONDS"]) <= 300


def test_key_pairs_and_tokens(service, tmp_path):
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    locked = serialization.BestAvailableEncryption(b"1234")
    key = tmp_path / "key.p8"
    key.write_bytes(rsa.generate_private_key(65537, 2048).private_bytes(*form, locked))
    key.chmod(0o600)
    for sign_in in (
        f"private_key_file={key}&private_key_password=1234",
        "authenticator=oauth&token=a+b",
        "authenticator=programmatic_access_token&token=a+b",
    ):
        connect(f"snowflake://ann@acme/shop?{sign_in}&{service.at}").close()
    kinds = [login["AUTHENTICATOR"].upper() for login in service.logins]
    assert kinds == ["SNOWFLAKE_JWT", "OAUTH", "PROGRAMMATIC_ACCESS_TOKEN"]
    assert [login["TOKEN"] for login in service.logins[1:]] == ["a+b", "a+b"]


def test_single_sign_on_is_left_to_the_connector():
    with mock.patch("snowflake.connector.connect") as connector:
        connect("snowflake://ann%40acme.com@acme?authenticator=externalbrowser")
    given = connector.call_args.kwargs
    assert (given["user"], given["authenticator"]) == ("ann@acme.com", "externalbrowser")


def test_connections_toml(service, tmp_path):
    """In a new process, since the connector finds its settings when it is imported."""
    entry = f'account="acme"\nhost="127.0.0.1"\nport={service.port}\nprotocol="http"\npassword="p"'
    settings = tmp_path / "connections.toml"
    settings.write_text(f'[default]\nuser="usual"\n{entry}\n[work]\nuser="named"\n{entry}\n')
    settings.chmod(0o600)
    script = """
from pipelie_sql_dialects.registry import connect
for url in ("snowflake://", "snowflake:///shop?connection_name=work"):
    connect(url).close()
"""
    home = os.environ | {"SNOWFLAKE_HOME": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", script], env=home, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    assert [login["LOGIN_NAME"] for login in service.logins] == ["usual", "named"]


def test_a_failed_sign_in_says_what_to_do_and_shows_no_secret(service, cli):
    service.login_refusal = failure(390100, "Incorrect username or password s@cret.")
    for url, advice in {
        service.url: "Incorrect username or password",
        f"snowflake://ann@acme/shop?{service.at}": "private_key_file=",
        f"snowflake://ann@acme/shop?private_key_file=lost.p8&{service.at}": "private_key_file=",
        f"snowflake://ann:s@cret/x@acme/shop?{service.at}": "percent-encoded",
    }.items():
        run = cli("audit", "s.t", "--url", url)
        assert (run.status, advice in run.err, "cret" in run.err) == (2, True, False), run.err
    assert len(service.logins) == 1


@pytest.mark.parametrize(
    ("refusal", "advice"),
    [
        (failure(606, "No active warehouse selected in the current session."), r"\?warehouse="),
        (failure(90064, "Warehouse 'W' is suspended.", "22000"), "AUTO_RESUME"),
        (
            failure(90073, "Warehouse 'W' cannot be resumed because resource monitor", "22000"),
            "credit quota",
        ),
        (failure(2003, "Object 'T' does not exist or not authorized.", "42S02"), "SELECT on the"),
        (failure(3001, "Insufficient privileges to operate on table 'T'", "42501"), "USAGE"),
        (failure(630, "Statement reached its timeout", "57014"), "raise --timeout"),
    ],
)
def test_a_lasting_error_says_what_to_do_and_is_not_retried(service, connection, refusal, advice):
    service.refusals = [refusal]
    with pytest.raises(PipelieError, match=advice):
        connection.run(QUERY)
    assert len(service.statements) == 1


def test_a_value_in_an_error_is_not_repeated(service, connection):
    service.refusals = [failure(100038, "Numeric value 'ann@example.com' is not known", "22018")]
    (error,) = connection.run(QUERY)
    assert isinstance(error, StatementError) and "ann@" not in str(error)


def test_passing_errors_are_retried_a_few_times(service, connection):
    service.refusals = [(503, {})] * 2
    assert connection.run(QUERY) == [[("1",)]]
    service.refusals = [(503, {})] * 10
    with pytest.raises(Busy, match="Run it again"):
        connection.run(QUERY)
    assert len(service.refusals) == 6


def test_too_many_waiters_is_busy_but_a_name_that_sounds_so_is_not(service, connection):
    service.refusals = [failure(904, "invalid identifier 'QUEUED'", "42000")]
    assert type(connection.run(QUERY)[0]) is StatementError
    service.refusals = [failure(625, "Aborted.", "57014")]
    with pytest.raises(Busy):
        connection.run(QUERY)


def test_ctrl_c_cancels_the_query(service, connection, ctrl_c):
    service.hangs = True
    ctrl_c(service.running)
    with pytest.raises(KeyboardInterrupt):
        connection.run(QUERY)
    assert service.cancelled.is_set()


def test_a_timeout_cancels_the_query(service, connection):
    service.hangs = True
    with connection.reading(Limits(seconds=0.3)), pytest.raises(LimitReached, match="--timeout"):
        connection.run(QUERY)
    assert service.cancelled.is_set()


def test_a_byte_cap_goes_by_the_plan(service, connection):
    service.answers["EXPLAIN"] = [{"content": json.dumps({"GlobalStats": {"bytesAssigned": 600}})}]
    with connection.reading(Limits(max_bytes=1000)) as cost:
        connection.run(QUERY)
        with pytest.raises(LimitReached, match="600 B, more than the 400 B left"):
            connection.run(QUERY)
    assert cost.bytes_scanned == 600
    assert [sent["sqlText"] for sent in service.statements].count(*QUERY) == 1


def objects(*names, kind="TABLE"):
    return [{"name": name, "schema_name": "PUBLIC", "kind": kind, "rows": "5"} for name in names]


def test_an_unquoted_name_means_upper_case_first(service, connection):
    service.answers = {
        "SHOW DATABASES": [{"name": "SHOP"}],
        "SHOW TERSE OBJECTS": objects("orders", "ORDERS", "Order Lines"),
        "SELECT CURRENT": [{"database": "SHOP", "schema": None}],
    }

    def resolved(typed):
        return connection.dialect.render(connection.resolve(parse_name(typed)).relation())

    assert resolved("shop.public.orders") == '"SHOP"."PUBLIC"."ORDERS"'
    assert resolved('public."orders"') == '"SHOP"."PUBLIC"."orders"'
    assert resolved("order lines") == '"SHOP"."PUBLIC"."Order Lines"'
    for typed, hint in {'"Orders"': "Did you mean", '"shop".public.orders': "mean SHOP"}.items():
        with pytest.raises(PipelieError, match=hint):
            resolved(typed)


def test_a_long_listing_is_read_page_by_page(service, connection, monkeypatch):
    monkeypatch.setattr(catalog, "PAGE", 2)
    service.answers = {
        "SELECT CURRENT": [{"database": "SHOP", "schema": None}],
        "SHOW TERSE SCHEMAS": [{"name": "PUBLIC"}],
        """SHOW TERSE OBJECTS IN SCHEMA "SHOP"."PUBLIC" LIMIT 2 FROM 'B'""": objects("C"),
        "SHOW TERSE OBJECTS": objects("A", "B"),
    }
    assert [name.table for name in connection.tables()] == ["A", "B", "C"]


def test_types_that_the_emulator_lacks(service, connection):
    expected = {
        "NUMBER(38,0)": (Kind.INTEGER, '"C"'),
        "NUMBER(38,37)": (Kind.DECIMAL, '"C"'),
        "VARCHAR(9) COLLATE 'en-ci'": (Kind.TEXT, """COLLATE("C", '')"""),
        "TIMESTAMP_NTZ(9)": (Kind.TIMESTAMP, '"C"'),
        "TIMESTAMP_LTZ(9)": (Kind.INSTANT, '"C"'),
        "TIMESTAMP_TZ(9)": (Kind.INSTANT, '"C"'),
        "OBJECT(a NUMBER(38,0))": (Kind.JSON, 'TO_JSON(CAST("C" AS VARIANT))'),
        "ARRAY": (Kind.OTHER, 'TO_JSON(CAST("C" AS VARIANT))'),
        "VECTOR(FLOAT, 3)": (Kind.OTHER, 'TO_JSON(CAST("C" AS ARRAY))'),
        "GEOGRAPHY": (Kind.OTHER, 'ST_ASWKT("C")'),
    }
    service.answers = {
        "SHOW OBJECTS": objects("t", "T"),
        "SHOW PRIMARY": [{"column_name": c, "key_sequence": n} for c, n in ("B2", "A1")],
        'DESCRIBE TABLE "SHOP"."PUBLIC"."T"': [{"name": "C", "type": name} for name in expected],
    }
    table = connection.describe(TableName("SHOP", "PUBLIC", "T"))
    found = [(column.kind, table.dialect.render(column.value)) for column in table.columns]
    assert found == list(expected.values())
    assert (table.primary_key, table.key_is_enforced) == (("A", "B"), False)

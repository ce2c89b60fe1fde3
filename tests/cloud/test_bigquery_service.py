"""The real client against a scripted service: the cap, retries, paging, cancelling and sign-in."""

import json
import threading
from unittest import mock

import google.auth
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from google.auth.credentials import AnonymousCredentials

from pipelie_sql_dialects.bigquery import connection as bigquery
from pipelie_sql_dialects.connection import Limits
from pipelie_sql_dialects.errors import Busy, LimitReached, PipelieError, StatementError
from pipelie_sql_dialects.names import TableName, parse_name
from pipelie_sql_dialects.registry import connect

GIB = 2**30
QUERY = ["SELECT 1"]


def failure(status, reason, message="No."):
    detail = {"reason": reason, "message": message}
    return status, {"error": {"code": status, "message": message, "errors": [detail]}}


class Service:
    def __init__(self):
        self.price = GIB
        self.refusals = []  # the answers to the next requests
        self.job_errors = []  # how the next jobs end
        self.hangs = False
        self.resources, self.statistics = {}, {}
        self.on_dry_run = lambda sql: None
        self.requests, self.dry_runs, self.jobs = 0, [], {}
        self.running, self.cancelled = threading.Event(), threading.Event()

    def __call__(self, path, query, body):
        self.requests += 1
        path = path.partition("/projects/")[2]
        if self.refusals:
            return self.refusals.pop(0)
        if "configuration" in body:
            return self.submit(body)
        if "/queries/" in path or "/jobs/" in path:
            return self.follow(path, query, self.jobs[path.split("/")[2]])
        found = self.resources.get(path + query.get("pageToken", ""))
        return (200, found) if found else failure(404, "notFound", f"Not found: {path}")

    def submit(self, job):
        bill = {"totalBytesProcessed": self.price, "totalBytesBilled": self.price}
        job |= {"status": {"state": "RUNNING"}, "statistics": {"query": bill, **self.statistics}}
        if job["configuration"].get("dryRun"):
            self.dry_runs.append(sql := job["configuration"]["query"]["query"])
            bill["statementType"] = sql.split()[0]
            return self.on_dry_run(sql) or (200, job | {"status": {"state": "DONE"}})
        self.jobs[job["jobReference"]["jobId"]] = job
        if self.job_errors:
            job["status"] = {"state": "DONE", "errorResult": self.job_errors.pop(0)}
            job["status"]["errors"] = [job["status"]["errorResult"]]
        return 200, job

    def follow(self, path, query, job):
        self.running.set()
        if path.endswith("/cancel"):
            job["status"] = {"state": "DONE", "errorResult": {"reason": "stopped"}}
            self.cancelled.set()
            return 200, {"job": job}
        if self.hangs:
            self.cancelled.wait(30)
        job["status"]["state"] = "DONE"
        if "/jobs/" in path:
            return 200, job
        page = int(query.get("pageToken", 0))
        rows = {
            "rows": [{"f": [{"v": str(page)}]}],
            "pageToken": str(page + 1) if page < 2 else None,
        }
        return 200, {
            "jobReference": job["jobReference"],
            "jobComplete": True,
            "totalRows": "3",
            "schema": {"fields": [{"name": "n", "type": "INTEGER"}]},
        } | ({} if query.get("maxResults") == "0" else rows)

    def table(self, path, fields, **more):
        reference = dict(zip(("projectId", "datasetId", "tableId"), path.split("."), strict=True))
        resource = {"tableReference": reference, "type": "TABLE", "schema": {"fields": fields}}
        self.resources["{}/datasets/{}/tables/{}".format(*path.split("."))] = resource | more
        return resource


@pytest.fixture
def service(http, monkeypatch):
    scripted = Service()
    monkeypatch.setenv("BIGQUERY_EMULATOR_HOST", f"127.0.0.1:{http(scripted)}")
    hasty = bigquery.RETRY.with_delay(0.05, 0.05).with_timeout(bigquery.RETRY.timeout / 15)
    monkeypatch.setattr(bigquery, "RETRY", hasty)
    return scripted


@pytest.fixture
def connection(service):
    with connect("bigquery://paying") as opened:
        yield opened


def test_a_statement_is_priced_labelled_capped_and_read_to_its_last_page(service, connection):
    service.price = 20 * GIB
    with connection.reading(Limits()) as cost:
        assert connection.run(QUERY) == connection.run(QUERY) == [[(0,), (1,), (2,)]]
        with pytest.raises(LimitReached, match=r"20.0 GiB.*10.0 GiB left.*50.0 GiB.*--max-bytes"):
            connection.run(QUERY)
    jobs = [job["configuration"] for job in service.jobs.values()]
    assert [int(job["query"]["maximumBytesBilled"]) for job in jobs] == [50 * GIB, 30 * GIB]
    assert jobs[0]["labels"] == {"application": "pipelie-sql"}
    assert (len(service.dry_runs), cost.bytes_scanned, cost.statements) == (3, 40 * GIB, 2)


def test_the_cap_holds_outside_an_audit_and_can_be_lifted(service, connection):
    service.price = 51 * GIB
    with pytest.raises(LimitReached):
        connection.fetch(*QUERY)
    assert not service.jobs
    with connection.reading(Limits(max_bytes=0)):
        connection.run(QUERY)
    (job,) = service.jobs.values()
    assert "maximumBytesBilled" not in job["configuration"]["query"]


def test_a_low_estimate_is_caught_by_the_server(service, connection):
    service.price, service.job_errors = 0, [{"reason": "bytesBilledLimitExceeded"}]
    with pytest.raises(LimitReached, match="--max-bytes"):
        connection.run(QUERY)
    assert len(service.jobs) == 1


def test_only_a_query_is_run(service, connection):
    with pytest.raises(PipelieError, match="only reads"):
        connection.run(["DELETE FROM t WHERE TRUE"])
    assert not service.jobs


def test_passing_errors_are_retried(service, connection):
    service.refusals = [failure(503, "backendError"), failure(403, "rateLimitExceeded")]
    service.job_errors = [{"reason": "jobBackendError", "message": "Try again."}]
    assert connection.run(QUERY) == [[(0,), (1,), (2,)]]
    assert len(service.jobs) == 2


@pytest.mark.parametrize(
    ("reason", "message", "is_busy"),
    [
        ("jobRateLimitExceeded", "Slow down.", True),
        ("quotaExceeded", "Too many queries can be queued per project.", True),
        ("quotaExceeded", "The day's bytes are spent.", False),
    ],
)
def test_a_refusal_that_will_pass_is_busy(service, connection, reason, message, is_busy):
    service.refusals = [failure(403, reason, message)] * 1000
    with pytest.raises(PipelieError) as raised:
        connection.run(QUERY)
    assert isinstance(raised.value, Busy) == is_busy


def test_retries_end(service, connection):
    service.refusals = [failure(503, "backendError", "Down.")] * 1000
    with pytest.raises(PipelieError, match=r"Down\. Run it again"):
        connection.run(QUERY)
    assert service.refusals
    service.refusals, service.job_errors = [], [{"reason": "jobInternalError"}] * 5
    with pytest.raises(PipelieError, match="Run it again"):
        connection.run(QUERY)
    assert len(service.jobs) == 3


@pytest.mark.parametrize(
    ("refusal", "advice"),
    [
        (failure(403, "accessDenied", "Access Denied: Project paying."), "paying.*Job User"),
        (failure(403, "quotaExceeded", "Custom quota exceeded."), "quota exceeded.*raise it"),
        (failure(403, "billingNotEnabled"), "Enable billing"),
    ],
)
def test_a_lasting_error_says_what_to_do_and_is_not_retried(service, connection, refusal, advice):
    service.refusals = [refusal]
    with pytest.raises(PipelieError, match=advice):
        connection.run(QUERY)
    assert service.requests == 1


def test_a_value_in_a_jobs_error_is_not_repeated(service, connection):
    service.job_errors = [{"reason": "invalidQuery", "message": "Bad int64 value: ann@example.com"}]
    (error,) = connection.run(QUERY)
    assert isinstance(error, StatementError) and "ann@" not in str(error)


def test_ctrl_c_cancels_the_job(service, connection, ctrl_c):
    service.hangs = True
    ctrl_c(service.running)
    with pytest.raises(KeyboardInterrupt):
        connection.run(QUERY)
    assert service.cancelled.is_set()


def test_a_timeout_cancels_the_job(service, connection):
    service.hangs = True
    with connection.reading(Limits(seconds=1.5)), pytest.raises(LimitReached, match="--timeout"):
        connection.run(QUERY)
    (job,) = service.jobs.values()
    assert service.cancelled.is_set() and 0 < int(job["configuration"]["jobTimeoutMs"]) <= 1500


def test_names_follow_the_catalogs_case(service, connection):
    listed = [service.table(f"data.Shop.{name}", []) for name in ("Orders", "twin", "TWIN")]
    shop = {"datasetReference": {"projectId": "data", "datasetId": "Shop"}}
    service.resources |= {
        "data/datasets": {"datasets": [shop]},
        "data/datasets/Shop/tables": {"tables": listed[1:], "nextPageToken": "2"},
        "data/datasets/Shop/tables2": {"tables": listed[:1]},
    }

    def resolved(typed):
        return str(connection.resolve(parse_name(typed)))

    assert (resolved("`data.Shop.TWIN`"), service.requests) == ("data.Shop.TWIN", 1)
    assert resolved("DATA.shop.orders") == "data.Shop.Orders"
    for typed, problem in {
        "data.Shop.Twin": "could be any of",
        "`data.Shop.orders`": "Did you mean data.Shop.Orders",
        "data.shops.orders": "Did you mean Shop",
    }.items():
        with pytest.raises(PipelieError, match=problem):
            resolved(typed)
    assert [connection.has_catalog(*parse_name(name)) for name in ("data", "prod")] == [True, False]


def test_a_column_behind_a_policy_tag_is_found_for_free(service, connection):
    tagged = {"type": "STRING", "policyTags": {"names": ["tag"]}}
    service.table("p.d.t", [{"name": "open", **tagged}, {"name": "salary", **tagged}])
    denial = failure(403, "accessDenied", "No access to data protected by policy tag on column x.")
    service.on_dry_run = lambda sql: denial if "salary" in sql else None
    table = connection.describe(TableName("p", "d", "t"))
    assert ([c.name for c in table.columns], list(table.unreadable)) == (["open"], ["salary"])
    assert not service.jobs


def test_a_view_gets_the_filter_that_its_table_requires(service, connection):
    service.table("p.d.v", [{"name": "day", "type": "DATE"}], type="VIEW")
    message = "Cannot query over table 'p.d.t' without a filter over column(s) 'day' that can be"
    service.on_dry_run = lambda sql: failure(400, "invalidQuery", message)
    table = connection.describe(TableName("p", "d", "v"))
    assert table.dialect.render(table.where) == (
        "(`day` >= CAST('0001-01-01' AS DATE) OR `day` IS NULL)"
    )


@pytest.fixture
def discovery(monkeypatch):
    """No request is made in these tests, and no credentials are looked for."""
    monkeypatch.delenv("BIGQUERY_EMULATOR_HOST", raising=False)
    with mock.patch("google.auth.default") as default:
        default.side_effect = google.auth.exceptions.DefaultCredentialsError
        yield default


def test_default_credentials(discovery, cli):
    run = cli("audit", "d.t", "--url", "bigquery://paying")
    assert run.status == 2 and "gcloud auth application-default login" in run.err
    discovery.side_effect = [(AnonymousCredentials(), "their-own")]
    assert connect("bigquery://").client.project == "their-own"


def test_a_service_account_file(discovery, tmp_path):
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    key = rsa.generate_private_key(65537, 2048).private_bytes(*form, serialization.NoEncryption())
    account = {"client_email": "audit@example.com", "token_uri": "http://127.0.0.1/token"}
    (tmp_path / "key.json").write_text(json.dumps(account | {"private_key": key.decode()}))
    client = connect("bigquery://paying?credentials_path=key.json&location=EU").client
    assert (client._credentials.signer_email, client.location) == ("audit@example.com", "EU")
    (tmp_path / "key.json").write_text("[]")
    for path, why in {"key.json": "not a service-account key", "lost.json": "No such"}.items():
        with pytest.raises(PipelieError, match=why):
            connect(f"bigquery://paying?credentials_path={path}")
    with pytest.raises(PipelieError, match="no parameters but credentials_path and location"):
        connect("bigquery://paying?region=EU")
    discovery.assert_not_called()


def test_a_hidden_bill_counts_as_the_whole_table(service, connection):
    service.price = None
    service.table("p.d.t", [{"name": "a", "type": "INTEGER"}], numBytes=str(30 * GIB))
    table = connection.describe(TableName("p", "d", "t"))
    with connection.reading(Limits()) as cost:
        for _ in range(2):
            connection.run([table.dialect.render(table.stored(table.columns))])
            assert cost.bytes_scanned == 30 * GIB * len(service.jobs)
    caps = [job["configuration"]["query"]["maximumBytesBilled"] for job in service.jobs.values()]
    assert caps == [str(50 * GIB), str(20 * GIB)]


def test_a_masked_column_is_not_judged(service, connection):
    tagged = {"name": "pay", "type": "INTEGER", "policyTags": {"names": ["secret"]}}
    service.table("p.d.t", [{"name": "a", "type": "INTEGER"}, tagged])
    service.statistics = {"dataMaskingStatistics": {"dataMaskingApplied": True}}
    table = connection.describe(TableName("p", "d", "t"))
    assert table.unreadable == {"pay": "a data policy masks its values"}

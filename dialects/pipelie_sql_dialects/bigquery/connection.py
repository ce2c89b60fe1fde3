"""BigQuery, through Google's client. No statement runs before a dry run has priced it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from math import ceil
from threading import Event
from typing import Any

from google.api_core.exceptions import GoogleAPIError
from google.auth.exceptions import GoogleAuthError
from google.cloud import bigquery
from google.cloud.bigquery.retry import DEFAULT_RETRY
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from ..connection import APPLICATION, Connection, Limits, Rows, size, url_text
from ..errors import PipelieError, StatementError, suggestion
from ..names import NamePart, TableName, closest, resolve_name
from ..sql import Expr
from ..stamps import Stamp, digest
from ..types import Column, Table
from .catalog import described, is_guarded
from .client import open_client, parse_url
from .dialect import DIALECT
from .errors import FilterRequired, Missing, is_passing, plain, reason_of
from .partitions import Partitioning, every_partition, filtered_column, partitioning_of

SMALLEST_BILL = 10 * 2**20  # BigQuery charges this for any query that reads a table
PASSES = 3  # that a window leaves room for: to survey, to follow up and to count
RETRY = DEFAULT_RETRY.with_timeout(30)  # of a request, on the errors that the client calls passing
REQUEST_SECONDS = 120
_FAILURES = (GoogleAPIError, GoogleAuthError, OSError)


class BigQueryConnection(Connection):
    dialect = DIALECT
    default_limits = Limits(max_bytes=50 * 2**30)
    sweep_limits = Limits(max_bytes=500 * 2**30)

    def __init__(self, client: bigquery.Client, dataset: str = "") -> None:
        super().__init__()
        self.client = client
        self.dataset = dataset
        self._bounded: dict[str, Any] = {"retry": RETRY, "timeout": REQUEST_SECONDS}
        self._partitions: dict[TableName, Partitioning | None] = {}
        self._stored_bytes: dict[str, int] = {}  # by the name that statements use
        self._job: bigquery.QueryJob | None = None
        self._cancelled = Event()

    def tables(self) -> list[TableName]:
        return self._tables_in(self.client.project, self._datasets(self.client.project))

    def search_path(self) -> list[tuple[str, str]]:
        return [(self.client.project, self.dataset)]

    def has_catalog(self, part: NamePart) -> bool:
        project = part.text.lower()
        with suppress(Missing, StatementError):
            return project == self.client.project or bool(self._datasets(project))
        return False

    def resolve(self, parts: Sequence[NamePart]) -> TableName:
        """An exact name needs no listing, which is slow and takes a grant of its own."""
        *above, table = (part.text for part in parts)
        project = above[0].lower() if len(above) == 2 else self.client.project
        if dataset := above[-1] if above else self.dataset:
            with suppress(Missing, StatementError):
                found = self._resource(TableName(project, dataset, table))
                return TableName(found.project, found.dataset_id, found.table_id)
        datasets = self._datasets(project)
        if above and (len(above) == 2 or dataset.lower() != project):
            known, datasets = datasets, closest(dataset, datasets, parts[-2].quoted)
            if not datasets:
                hint = suggestion(dataset, known) or " Check the name and your grants."
                raise PipelieError(f"There is no dataset {dataset} in {project}.{hint}")
        return resolve_name(parts, self._tables_in(project, datasets), self.search_path())

    def _datasets(self, project: str) -> list[str]:
        with _plainly():
            return [each.dataset_id for each in self.client.list_datasets(project, **self._bounded)]

    def _tables_in(self, project: str, datasets: Sequence[str]) -> list[TableName]:
        names: list[TableName] = []
        for dataset in datasets:
            with suppress(Missing), _plainly():
                reference = bigquery.DatasetReference(project, dataset)
                listed = self.client.list_tables(reference, page_size=1000, **self._bounded)
                names += [TableName(project, dataset, each.table_id) for each in listed]
        return sorted(names)

    def _resource(self, name: TableName) -> bigquery.Table:
        reference = bigquery.DatasetReference(name.catalog, name.schema).table(name.table)
        with _plainly():
            return self.client.get_table(reference, **self._bounded)

    def describe(self, name: TableName) -> Table:
        resource = self._resource(name)
        table = described(resource, name, self.dialect)
        self._stored_bytes[self.dialect.render(table.relation)] = resource.num_bytes or 0
        partitions = self._partitions[name] = partitioning_of(resource, table)
        if partitions and resource.require_partition_filter:
            table = table.narrowed(every_partition(partitions.column))
        elif resource.table_type != "TABLE":
            table = self._with_inherited_filter(table)
        denied = {}
        for column, field in zip(table.columns, resource.schema, strict=True):
            try:
                if is_guarded(field) and self._is_masked(table, column):
                    denied[column.name] = "a data policy masks its values"
            except StatementError as error:
                denied[column.name] = str(error)
        return table.without(denied)

    def view_definition(self, name: TableName) -> str | None:
        resource = self._resource(name)
        return resource.view_query or resource.mview_query or None

    def stamp(self, name: TableName, limits: Limits) -> Stamp | None:
        """From the table's resource, which costs no query. Streamed rows reach it late."""
        if os.environ.get("BIGQUERY_EMULATOR_HOST"):  # which does not move a table's time
            return None
        resource = self._resource(name)
        if resource.table_type != "TABLE" or resource.streaming_buffer or not resource.modified:
            return None
        facts = resource.to_api_repr()
        names = ("creationTime", "lastModifiedTime", "numRows", "numBytes", "schema")
        return Stamp(digest(*map(facts.get, names), resource.etag), rows=resource.num_rows)

    def _is_masked(self, table: Table, column: Column) -> bool:
        job = self._dry_run(self.dialect.render(table.stored([column])))
        masking = job._properties.get("statistics", {}).get("dataMaskingStatistics", {})
        return bool(masking.get("dataMaskingApplied"))  # the client has no property for it

    def _with_inherited_filter(self, table: Table) -> Table:
        """Only a dry run tells whether what lies under a view requires a partition filter."""
        try:
            self._price(table, ())
        except FilterRequired as error:
            if column := filtered_column(table, error.column):
                return table.narrowed(every_partition(column))
        except StatementError:
            pass  # the first statement will say so
        return table

    def _price(self, table: Table, columns: Sequence[Column], window: Expr | None = None) -> int:
        return self.estimate(self.dialect.render(table.stored(columns, window)))

    def affordable(self, table: Table) -> tuple[Table, str | None]:
        cap, partitions = self.bytes_left(), self._partitions.get(table.name)
        if cap is None or partitions is None:
            return table, None

        def cost(window: Expr | None) -> int:
            return self._price(table, table.columns, window)

        whole = cost(None)
        if whole + self._price(table, ()) <= cap:  # counting the rows reads the filter's columns
            return table, None
        for budget in (cap // PASSES, cap * 4 // 5):
            if window := partitions.newest(cost, budget):
                return table.narrowed(window), (
                    f"only rows where {self.dialect.render(window)} were audited, since a pass "
                    f"over all would scan {size(whole)} and the cap is {size(cap)}; the rest is "
                    f"{size(whole - cost(window))}: raise --max-bytes (0 is no cap), "
                    "or choose a window with --where"
                )
        return table, None

    def estimate(self, statement: str) -> int:
        return self._dry_run(statement).total_bytes_processed or 0

    def _dry_run(self, statement: str) -> bigquery.QueryJob:
        with _plainly():
            job = self._submit(statement, bigquery.QueryJobConfig(dry_run=True))
        if job.statement_type not in (None, "SELECT"):
            raise PipelieError(f"Refused to run a {job.statement_type}: an audit only reads.")
        return job

    def fetch(self, statement: str, lane: int = 0) -> Rows:
        self._cancelled.clear()
        config, needed = bigquery.QueryJobConfig(), self.estimate(statement)
        if (left := self.bytes_left()) is not None:
            needed = needed and max(needed, SMALLEST_BILL)
            if needed > left:
                raise self.out_of_bytes(needed)
            config.maximum_bytes_billed = max(left, 1)  # an estimate can be low, and 0 is no cap
        if (seconds := self.seconds_left()) is not None:
            config.job_timeout_ms = max(ceil(1000 * seconds), 1)
        try:
            return self._run_job(statement, config)
        except _FAILURES as error:
            if reason_of(error) == "bytesBilledLimitExceeded":
                raise self.out_of_bytes(None) from None
            if reason_of(error) in ("stopped", "timeout") and self.is_out_of_time():
                raise self.out_of_time() from None
            self.cancel()  # contact may be lost with a job that still runs
            raise plain(error, has_read_rows=True) from None
        finally:
            self._job = None

    # Not the client's `job_retry`, which brings a fixed ten minutes of retries with it.
    @retry(
        retry=retry_if_exception(is_passing),
        stop=stop_after_attempt(3),
        wait=wait_exponential(0.5),
        reraise=True,
    )
    def _run_job(self, statement: str, config: bigquery.QueryJobConfig) -> Rows:
        if self._cancelled.is_set():
            return []
        job = self._job = self._submit(statement, config)
        rows = job.result(retry=RETRY, job_retry=None)
        self.count_bytes(self._bill(job, statement, config))
        return [row.values() for row in rows]

    def _bill(self, job: bigquery.QueryJob, statement: str, config: bigquery.QueryJobConfig) -> int:
        """Row-level security hides the bill, which then counts as the most that it can be."""
        figures = (job.total_bytes_billed, job.total_bytes_processed)
        if job.cache_hit or figures != (None, None):
            return max(figure or 0 for figure in figures)
        sizes = [stored for name, stored in self._stored_bytes.items() if name in statement]
        if sizes and all(sizes):
            return max(sum(sizes), SMALLEST_BILL)
        return config.maximum_bytes_billed or 0

    def _submit(self, statement: str, config: bigquery.QueryJobConfig) -> bigquery.QueryJob:
        config.labels = {"application": APPLICATION}
        job: bigquery.QueryJob = self.client.query(
            statement, config, job_retry=None, **self._bounded
        )
        return job

    def cancel(self) -> None:
        self._cancelled.set()
        if (job := self._job) and job.state != "DONE":
            with suppress(*_FAILURES):
                job.cancel(retry=None, timeout=10)

    def close(self) -> None:
        self.client.close()  # type: ignore[no-untyped-call]


@contextmanager
def _plainly() -> Iterator[None]:
    try:
        yield
    except _FAILURES as error:
        raise plain(error) from None


def connect(url: Any) -> BigQueryConnection:
    address = parse_url(url_text(url))
    return BigQueryConnection(open_client(address), address.dataset)

"""Audits a list of tables side by side, records each as it ends, and then alerts."""

from collections import deque
from collections.abc import Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Event

from pipelie_sql.core.findings import Cause, NotChecked, Report
from pipelie_sql.core.options import Options
from pipelie_sql.engine.audit import Progress
from pipelie_sql.engine.meter import Meter
from pipelie_sql.state.history import History, queries
from pipelie_sql.state.history.thinning import thin
from pipelie_sql_dialects.errors import PipelieError

from .alerting import deliver
from .memory import KINDS
from .pacing import Allowance, Budget, Concurrency
from .reader import TableReader
from .recorder import WAITING, Recorder
from .request import Request, Target
from .result import Sweep
from .summary import Json, TableResult
from .table import sweep_table
from .warehouse import Warehouse

PAUSES = (0.5, 2.0, 8.0)  # seconds before each new try of a table that was pushed back alone


def run_sweep(
    history: History,
    batches: Iterable[tuple[Warehouse, Sequence[Target]]],
    request: Request,
    progress: Progress | None = None,
) -> Sweep:
    """A warehouse is opened only if it has a target without a report."""
    recorder = Recorder(history, request)
    budgets: dict[object, Budget] = {}  # warehouses of a kind share one
    for warehouse, targets in batches:
        recorder.begin(warehouse, targets)
        for target in targets:
            if target.report:
                recorder.record(target, TableResult(target.report, sources=target.sources))
        if to_read := [target for target in targets if target.report is None]:
            limits = request.budget.over(warehouse.connection_type.sweep_limits)
            budget = budgets.setdefault(limits, Budget(limits))
            _Runner(warehouse, recorder, budget, progress or (lambda _: None)).run(to_read)
            warehouse.release()
    result = Sweep(sorted(recorder.reports, key=lambda report: report.table))
    if request.destinations:
        result.undelivered = deliver(history, request.destinations)
    with history.writing() as db:
        thin(db, request.options.as_of)
    return result


class _Stopped(BaseException):
    """Ends a worker's table once the sweep is over."""


@dataclass
class _Job:
    target: Target
    options: Options
    is_first: bool
    pauses: int = 0
    is_alone: bool = False
    allowance: Allowance = field(init=False)


class _Runner:
    def __init__(
        self, warehouse: Warehouse, recorder: Recorder, budget: Budget, progress: Progress
    ) -> None:
        self.warehouse, self.recorder, self.budget = warehouse, recorder, budget
        self.progress, self.request = progress, recorder.request
        self.concurrency = Concurrency(self.request.options.jobs if warehouse.is_shared else 1)
        self.stopped = Event()
        self.tables_read = 0  # since the cache was dropped
        self.queue: deque[_Job] = deque()
        self.running: dict[Future[TableResult], _Job] = {}
        with recorder.history.reading() as db:
            self.waiting = queries.memories_by_table(db, WAITING)

    def run(self, targets: Sequence[Target]) -> None:
        never = float("inf")
        ordered = sorted(
            targets, key=lambda target: self.waiting.get(self.recorder.name(target), never)
        )
        self.queue += (_Job(t, self.request.options_for(t), t is ordered[0]) for t in ordered)
        with ThreadPoolExecutor(self.concurrency.most) as pool:
            try:
                while self.queue or self.running:
                    while (
                        self.queue
                        and len(self.running) < self.concurrency.width
                        and self._start(pool)
                    ):
                        done = len(ordered) - len(self.queue) - len(self.running)
                        self.progress(f"{done:,} of {len(ordered):,} tables")
                    for future in wait(self.running, return_when=FIRST_COMPLETED).done:
                        self._finish(self.running.pop(future), future.result())
            finally:
                self.stopped.set()
                while not all(future.done() for future in self.running):
                    self.warehouse.cancel()
                    wait(self.running, timeout=0.2)

    def _start(self, pool: ThreadPoolExecutor) -> bool:
        """False if the next table must wait for those that run."""
        job = self.queue[0]
        caps = job.options.limits.over(self.warehouse.connection_type.default_limits)
        is_cache_full = self.tables_read >= self.warehouse.connection_type.tables_cached
        if self.budget.must_wait(caps) or (is_cache_full and self.running):
            return False
        if is_cache_full:
            self.tables_read = 0
            with suppress(PipelieError), self.warehouse.lease() as connection:
                connection.drop_cache()
        self.queue.popleft()
        if self.budget.is_out_of_time and not job.is_first:
            self._record(job, TableResult(Report(str(job.target.name))), is_left_out=True)
            return True
        job.allowance, job.is_alone = self.budget.allow(caps), self.concurrency.width == 1
        with self.recorder.history.reading() as db:
            memories = queries.memories_of(db, self.recorder.name(job.target), KINDS)
        self.running[pool.submit(self._sweep, job, memories)] = job
        return True

    def _sweep(self, job: _Job, memories: Json) -> TableResult:
        """In a worker's thread. Whatever goes wrong costs this table alone."""
        if job.pauses:
            self.stopped.wait(PAUSES[job.pauses - 1])
        meter = Meter(job.allowance.limits)
        try:
            self._heed_stop()
            with self.warehouse.lease() as connection:
                reader = TableReader(connection, job.target, job.options, meter, self._heed_stop)
                result = sweep_table(reader, self.warehouse, memories, self.request.options.full)
        except Exception as error:
            gap = NotChecked.after(error)
            result = TableResult(Report(str(job.target.name), not_checked=[gap]))
        result.report.cost = meter.cost
        return result

    def _heed_stop(self, step: str = "") -> None:
        if self.stopped.is_set():
            raise _Stopped

    def _finish(self, job: _Job, result: TableResult) -> None:
        self.budget.charge(job.allowance, result.report.cost)
        self.tables_read += result.report.cost.statements > 0
        gaps = result.report.not_checked
        if not any(gap.cause is Cause.BUSY for gap in gaps):
            self.concurrency.went_well()
        elif job.pauses < len(PAUSES):
            self.concurrency.pushed_back()
            self.warehouse.release(keep=self.concurrency.width)
            job.pauses += job.is_alone
            self.queue.appendleft(job)
            return
        hit_cap = any(gap.is_capped for gap in gaps)
        self._record(job, result, is_left_out=hit_cap and job.allowance.is_reduced)

    def _record(self, job: _Job, result: TableResult, is_left_out: bool) -> None:
        was_waiting = self.recorder.name(job.target) in self.waiting
        if is_left_out:
            result.report.not_checked.insert(0, NotChecked(None, None, self.budget.reason))
        if is_left_out and not was_waiting and not job.is_first:
            result.memories[WAITING] = max(self.waiting.values(), default=0) + 1
        elif is_left_out and job.is_first:  # even a whole budget was too little: others first
            result.memories[WAITING] = max(self.waiting.values(), default=0) + 2
        elif was_waiting and not is_left_out:
            result.memories[WAITING] = None
        self.recorder.record(job.target, result)

"""Times each page of the site over a history of 5,000 tables, swept daily for a year.

python -m benchmarks.site [--tables N] [--state URL]
"""

import argparse
import http.client
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

import sqlalchemy as sa

from pipelie_sql.checks.shared.arrivals import chart
from pipelie_sql.core.findings import Finding, Report, Severity
from pipelie_sql.measures.profile import STORED_SHARES, ColumnProfile, Profile
from pipelie_sql.state.history import open_history, schema
from pipelie_sql.state.history.batches import Batch, State, add_batch
from pipelie_sql.state.history.recording import NewRun, record_run
from pipelie_sql.state.history.thinning import DOCUMENTS_KEPT

from .harness import PRODUCT

DAYS = 365
NOW = datetime.now(UTC)


def name(table: int) -> str:
    return f"lake.main.t{table}"


def todays_runs(tables: int) -> Iterator[NewRun]:
    """Chains of five tables. A chain in ten has a critical fault, and each table two warnings."""
    column = ColumnProfile("float", 0.1, 1000, 900, dict.fromkeys(STORED_SHARES, 1.0))
    profile = Profile(10**6, {f"c{n}": column for n in range(20)})
    counts = {NOW.date() - timedelta(DAYS - n): 1000 + n % 7 for n in range(DAYS)}
    series = chart("Rows per day", counts, counts)
    faults = [
        Finding(code, severity, "c1", "It broke.", "Mend it.", {"rows": 9}, "SELECT 1")
        for code, severity in (
            ("cliff/nulls", Severity.CRITICAL),
            ("placeholders/text", Severity.WARNING),
            ("encoding/markup", Severity.WARNING),
        )
    ]
    for table in range(1, tables + 1):
        report = Report(name(table), 10**6, 20, findings=faults[(table - 1) % 50 >= 5 :])
        sources = {name(table - 1): None} if table % 5 != 1 else {}
        yield NewRun(report, NOW, profile=profile, series=series, sources=sources)


def fill(db: sa.Connection, tables: int) -> None:
    """Past runs are written in bulk. Only the table that is timed gets their documents."""
    runs, ids = schema.runs, range(1, tables + 1)
    db.execute(schema.tables.insert(), [{"id": n, "name": name(n)} for n in ids])
    for ago in range(DAYS - 1, 0, -1):
        run = {"at": NOW - timedelta(ago), "command": "sweep", "rows": 10**6 - 1000 * ago}
        run |= {"critical": 0, "warnings": 2, "not_checked": 0}
        values = (sa.literal(value, runs.c[key].type) for key, value in run.items())
        db.execute(
            runs.insert().from_select(["table_id", *run], sa.select(schema.tables.c.id, *values))
        )
    for today in todays_runs(tables):
        record_run(db, today)
    stored = db.execute(sa.select(schema.documents).limit(1)).mappings().one()
    recent = (runs.c.table_id == 5) & (runs.c.at >= NOW - DOCUMENTS_KEPT) & (runs.c.at < NOW)
    copies = [{**stored, "run_id": n} for n in db.scalars(sa.select(runs.c.id).where(recent))]
    db.execute(schema.documents.insert(), copies)
    ended = [  # one a month for each table
        {"table_id": n, "fingerprint": "cliff/nulls:c1", "severity": "critical"}
        | dict.fromkeys(
            ("first_run_id", "worst_run_id", "resolved_run_id"), 30 * month * tables + n
        )
        | {"finding": stored["report"]["findings"][0]}
        for month in range(12)
        for n in ids
    ]
    db.execute(schema.findings.insert(), ended)
    for n in ids[:500]:
        unchanged = {"since": None, "changes": []}
        held = (State.HELD, NOW, 9, None, [], stored["report"], unchanged)
        add_batch(db, Batch(name(n), name(n), "day = 1", *held))


def fetch(address: str, path: str) -> tuple[float, int]:
    started, connection = time.perf_counter(), http.client.HTTPConnection(address)
    connection.request("GET", path)
    answer = connection.getresponse()
    assert answer.status == 200, path
    size = len(answer.read())
    connection.close()
    return time.perf_counter() - started, size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=5000)
    parser.add_argument("--state", help="a history that does not exist yet; default: SQLite")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        state = given.state or str(Path(folder, "history.sqlite"))
        with open_history(state) as history, history.writing() as db:
            fill(db, given.tables)
        print(f"{given.tables:,} tables, {given.tables * DAYS:,} runs; median of 5")
        command = [PRODUCT, "serve", "--state", state, "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = urlsplit(server.stdout.readline().split()[1]).netloc
                for path in (
                    *("/", "/?page=100", "/?q=t49+nulls", "/tables", f"/table?name={name(5)}"),
                    *("/findings/13", f"/runs/{given.tables * DAYS}", "/batches", "/batches/1"),
                ):
                    seconds, sizes = zip(*(fetch(address, path) for _ in range(5)), strict=True)
                    took = 1000 * statistics.median(seconds)
                    print(f"{path:28}{took:5.0f} ms{sizes[0] / 1000:5.0f} kB", flush=True)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()

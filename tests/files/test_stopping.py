"""A command that is told to stop leaves no rows on disk."""

import os
import signal
import subprocess
import sys
import time

import duckdb
import pytest


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "large.csv"
    rows = "SELECT i, repeat(md5(i::TEXT), 3) AS t FROM range(700_000) AS r(i)"
    duckdb.execute(f"COPY ({rows}) TO ?", [str(path)])
    return path


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_removes_the_temporary_folder(large, tmp_path, stop):
    with subprocess.Popen(
        [sys.executable, "-m", "pipelie_sql", "audit", large],
        env={**os.environ, "TMPDIR": str(tmp_path)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),  # the tests may run under nohup
    ) as process:
        while process.poll() is None and not any(tmp_path.glob("pipelie-sql-*")):
            time.sleep(0.01)
        time.sleep(0.2)  # into the load
        process.send_signal(stop)
        assert (process.communicate()[1], process.returncode) == (b"", 128 + stop)
    assert not list(tmp_path.iterdir())

"""An audit that its cap stopped claims only what it finished."""

import pytest

from pipelie_sql_dialects.duckdb.connection import DuckDBConnection
from tests.tables import clean


@pytest.mark.parametrize("statements", [1, 2])
def test_a_check_that_timed_out_is_not_listed_as_checked(cli, duckdb, monkeypatch, statements):
    name = duckdb.table({column: values + values[:9] for column, values in clean().items()})
    monkeypatch.setattr(
        DuckDBConnection, "is_out_of_time", lambda self: self.cost.statements >= statements
    )
    report = duckdb.audit(name, timeout=9)
    assert report.exit_status() == 2
    assert "duplicate_rows" not in report.checks_run
    assert ("degenerate" in report.checks_run) == (statements == 2)
    assert "Every row was read" not in cli("audit", name, "--url", duckdb.url, "--timeout", 9).out

import pkgutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from importlib import import_module
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from pipelie_sql import Finding, PipelieError, Report, Severity
from pipelie_sql.core.findings import NotChecked
from pipelie_sql.measures.profile import ColumnProfile, Profile
from pipelie_sql.state import history as package
from pipelie_sql.state.history import NoHistory, open_history, queries, schema
from pipelie_sql.state.history.recording import NewRun, record_run
from pipelie_sql.state.history.store import newest_version
from pipelie_sql.state.history.thinning import thin

START = datetime(2021, 3, 1, tzinfo=UTC)


def run(day=0, severity=None, gaps=(), **more):
    found = [Finding("a/b", Severity(severity), "c", "Wrong.", "Mend it.")] if severity else []
    report = Report("w.s.t", rows=day, findings=found, not_checked=list(gaps))
    return NewRun(report, START + timedelta(days=day), **more)


def test_migrations_build_the_declared_schema(state):
    for module in pkgutil.iter_modules(package.__path__):
        import_module(f"{package.__name__}.{module.name}")
    with open_history(state) as history, history.reading() as db:
        context = MigrationContext.configure(db, opts={"version_table": schema.VERSION_TABLE})
        assert compare_metadata(context, schema.metadata) == []
        assert history.version() == newest_version()


def test_a_run_comes_back_as_it_was_recorded(state):
    profile = Profile(3, {"c": ColumnProfile("text", 0.5)})
    lineage = {"w.s.raw": {"c": ["d"]}}
    recorded = run(3, profile=profile, series={"2021-03-01": 3}, sources=lineage, checksum="ab")
    with open_history(state) as history:
        with history.writing() as db:
            run_id = record_run(db, recorded)
        with history.reading() as db:
            (latest,) = queries.latest_runs(db)
            assert (latest.at, latest.rows, latest.checksum) == (recorded.at, 3, "ab")
            assert queries.runs_of(db, "w.s.t") == [latest] == [queries.run_by_id(db, run_id)]
            documents = queries.documents_of(db, run_id)
            assert documents == (recorded.report.to_dict(), profile, recorded.series, lineage)
            assert queries.sources_of(db, "w.s.t") == lineage
            assert queries.readers_of(db, "w.s.raw") == ["w.s.t"]


def test_a_finding_is_resolved_only_by_a_run_that_looked(state):
    with open_history(state) as history, history.writing() as db:
        first = record_run(db, run(0, "warning", pipeline_version="v1"))
        worse = record_run(db, run(1, "critical", pipeline_version="v2"))
        record_run(db, run(2, gaps=[NotChecked("c", None, "permission denied")]))
        record_run(db, run(3, is_whole=False))
        (episode,) = queries.episodes_of(db, "w.s.t")
        assert (episode.first_run_id, episode.worst_run_id) == (first, worse)
        assert episode.pipeline_version == "v1"
        record_run(db, run(4, gaps=[NotChecked("other", None, "permission denied")]))
        assert queries.episodes_of(db, "w.s.t") == []


def test_a_failed_write_leaves_nothing(state):
    with open_history(state) as history:
        with pytest.raises(KeyboardInterrupt), history.writing() as db:
            record_run(db, run())
            raise KeyboardInterrupt
        with history.reading() as db:
            assert queries.latest_runs(db) == []


def test_thinning_keeps_what_is_recent_or_the_start_of_an_open_finding(state):
    days = [0, 1, 2, 3, 300, 480, 500]
    with open_history(state) as history, history.writing() as db:
        ids = {day: record_run(db, run(day, "critical" if day >= 2 else None)) for day in days}
        thin(db, START + timedelta(days=500))
        assert [kept.rows for kept in queries.runs_of(db, "w.s.t")] == [500, 480, 300, 2]
        assert [day for day in days if queries.documents_of(db, ids[day])] == [2, 480, 500]


def test_two_processes_migrate_at_once_and_a_third_needs_no_alembic(state):
    script = (
        "import sys; from pipelie_sql.state.history import open_history\n"
        "print(flush=True); input()\n"
        f"with open_history({state!r}): print('alembic' in sys.modules)"
    )
    command = [sys.executable, "-c", script]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    both = [subprocess.Popen(command, **pipes) for _ in range(2)]
    for process in both:
        process.stdout.readline()
    for process in both:
        print(file=process.stdin, flush=True)
    assert "True\n" in [process.communicate()[0] for process in both]
    assert [process.returncode for process in both] == [0, 0]
    assert subprocess.check_output(command, input="\n", text=True).strip() == "False"


def test_reading_creates_nothing():
    with pytest.raises(NoHistory, match="pipelie-sql sweep"), open_history(create=False):
        pass
    assert not Path(".pipelie").exists()


def test_a_newer_history_is_refused():
    with open_history() as history, history.writing() as db:
        db.execute(sa.text(f"UPDATE {schema.VERSION_TABLE} SET version_num = '9999'"))
    with pytest.raises(PipelieError, match="newer pipelie-sql"), open_history():
        pass


def test_a_damaged_history_is_named_and_left_alone():
    Path("state.db").write_text("not a database" * 20)
    with pytest.raises(PipelieError, match=r"state\.db: file is not"), open_history("state.db"):
        pass
    assert Path("state.db").read_text() == "not a database" * 20

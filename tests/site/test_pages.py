"""What the pages say of histories written run by run, in SQLite and in Postgres."""

import html
import json
import re
from datetime import UTC, datetime, timedelta

import pytest

import pipelie_sql
from pipelie_sql.commands.serve.app import create_app
from pipelie_sql.commands.serve.lineage import MOST, lineage_tree
from pipelie_sql.commands.serve.listings import PER_PAGE, episode_by_id
from pipelie_sql.commands.serve.trends import Trends
from pipelie_sql.core.findings import Finding, NotChecked, Report, Severity
from pipelie_sql.measures.profile import STORED_SHARES, ColumnProfile, Profile
from pipelie_sql.state.history import open_history, queries
from pipelie_sql.state.history.recording import NewRun, record_run
from pipelie_sql.state.history.thinning import thin

NOW = datetime.now(UTC)
FILE = "history.sqlite"


def fault(severity="critical", code="cliff/nulls", column="c", **fields):
    return Finding(code, Severity(severity), column, "It broke.", "Mend it.", **fields)


def run(table, *findings, ago=0, rows=10, gaps=(), **fields):
    checks = ["cliff", "placeholders"] if fields.get("is_whole", True) else []
    report = Report(table, rows, checks_run=checks, findings=[*findings], not_checked=[*gaps])
    return NewRun(report, NOW - timedelta(days=ago), **fields)


def record(state, *runs):
    with open_history(state) as history, history.writing() as db:
        for each in runs:
            record_run(db, each)
        thin(db, NOW)


def source(state, path, status=200):
    answer = create_app(state).test_client().get(path)
    assert answer.status_code == status, answer.text
    return answer.text


def text(state, path, status=200):
    main = source(state, path, status).partition("<main>")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", "", main)).split())


def test_no_table_passes_unless_it_was_checked_lately_and_found_sound(state):
    record(
        state,
        *(run("sound"), run("old", ago=3), run("bad", fault(), owner="Billing")),
        run("denied", gaps=[NotChecked("salary", None, "permission denied")]),
        *(run("eased", fault(), ago=1), run("eased", fault("warning"))),
        *(run("partly", fault(), ago=1), run("partly", is_whole=False)),
        *(run("mended", fault(), ago=1), run("mended")),
    )
    listed = re.findall(r"(\w+) (\w+) (?:Billing · )?10 rows", text(state, "/tables"))
    assert listed == [
        *(("failing", "bad"), ("failing", "partly"), ("checked", "denied"), ("warnings", "eased")),
        *(("overdue", "old"), ("passed", "mended"), ("passed", "sound")),
    ]
    overview = text(state, "/")
    assert "2 failing 1 not checked 1 warnings 1 overdue 2 passed" in overview
    assert re.findall(r"(\w+ \w+) ›", overview) == [
        *("critical partly", "critical bad", "warning eased")
    ]
    assert "salary: permission denied" in text(state, "/table?name=denied")
    assert text(state, "/tables?status=passed").startswith("2 tables")
    assert "1 open finding for" in text(state, "/?q=BILL+nulls")
    assert text(state, "/tables?q=%25").startswith("0 tables")
    assert "Rows in the table, by day of run" in text(state, "/table?name=mended")
    assert "None." in text(state, "/batches")
    for path in ("/findings/99", "/runs/99", "/batches/99", f"/runs/{2**70}", "/table?name=x"):
        text(state, path, 404)
    text(state, "/table?name=%00", 400)
    text(state, f"/?q={'a+' * 2000}", 400)


def test_a_sweep_that_stopped_is_said_first():
    record(FILE, run("t", ago=5))
    assert "The last run was 5 days ago" in text(FILE, "/")
    record(FILE, run("t"))
    assert "The last run was" not in text(FILE, "/")


def test_a_table_that_was_retired_is_not_counted(duckdb):
    duckdb.execute("CREATE TABLE kept AS SELECT 1 AS n; CREATE TABLE gone AS SELECT 1 AS n")
    pipelie_sql.sweep(url=duckdb.url)
    duckdb.execute("DROP TABLE gone")
    pipelie_sql.sweep(url=duckdb.url)
    assert re.search("^2 tables.*sweep/table_vanished", text(None, "/"))
    pipelie_sql.sweep(url=duckdb.url, accept=True)
    assert text(None, "/").startswith("1 table ")


def test_long_lists_are_paged_and_keep_their_search():
    record(FILE, *(run(f"t{n:03}", fault()) for n in range(PER_PAGE + 3)), run("other", fault()))
    assert source(FILE, "/?q=t0").count("<article") == PER_PAGE
    assert 'href="/?q=t0&amp;page=2"' in source(FILE, "/?q=t0")
    for number, shown in (("2", 3), ("9" * 30, 3), ("-1", PER_PAGE), ("x", PER_PAGE)):
        assert source(FILE, f"/?q=t0&page={number}").count("<article") == shown


def test_an_ended_finding_keeps_its_cause_and_a_thinned_run_its_counts():
    record(
        FILE,
        run("raw", fault(), ago=90),
        run("mart", fault(since="2020-01-01"), ago=90, sources={"raw": None}),
        run("mart", fault(since="2020-01-01"), ago=89),
        *(run("raw", ago=88), run("mart", ago=88)),
    )
    page = text(FILE, "/findings/2")
    assert "No longer found" in page
    assert "Starts upstream in raw" in page
    assert f"2020-01-01 to {NOW - timedelta(days=88):%Y-%m-%d}" in page
    assert "thinned out with age. It had 1 critical finding" in text(FILE, "/runs/3")
    assert "ended lately critical cliff/nulls:c" in text(FILE, "/table?name=mart")


def test_a_source_that_was_never_swept_is_not_cleared():
    record(FILE, run("mart", fault(), sources={"data/*.csv": None}))
    assert "the fault may begin there: data/*.csv" in text(FILE, "/findings/1")
    assert "not swept data/*.csv" in text(FILE, "/table?name=mart")
    assert "Feeds failing mart" in text(FILE, "/table?name=data/*.csv")


def test_the_button_copies_invisible_characters_as_they_are():
    sql = "SELECT * FROM \"a\r\nb\" WHERE c = '\u200b<\xa0&'"
    record(FILE, run("t", fault(sql=sql)))
    assert json.loads(html.unescape(re.search('data-sql="(.*?)"', source(FILE, "/"))[1])) == sql


@pytest.mark.parametrize(
    ("code", "column", "figures"),
    [
        ("drift/nulls_rose", "c", [0.1, None, 0.5]),
        ("drift/scale_shift", "c", [3, None, 300]),
        ("drift/scale_shift", "debt", [None]),
        ("drift/row_count", None, [20, None, 7]),
        ("placeholders/text", "c", [0, None, 4]),
    ],
)
def test_a_finding_is_charted_from_the_last_run_of_each_day(code, column, figures):
    def day(ago, rows, nulls, median, *findings):
        columns = {
            name: ColumnProfile("float", nulls, quantiles=dict.fromkeys(STORED_SHARES, value))
            for name, value in (("c", median), ("debt", -median))
        }
        return run("t", *findings, ago=ago, rows=rows, profile=Profile(rows, columns))

    found = fault(code=code, column=column, evidence={} if column == "debt" else {"rows": 4})
    record(FILE, day(2, 99, 0.9, 9), day(2, 20, 0.1, 3), day(0, 7, 0.5, 300, found))
    with open_history(FILE) as history, history.reading() as db:
        chart = Trends(db, queries.runs_of(db, "t")[0]).of(episode_by_id(db, 1))
    assert (chart["actual"] if chart else [None]) == figures
    assert ("<svg" in source(FILE, "/findings/1")) == bool(chart)


def test_lineage_ends_on_a_cycle_and_counts_what_it_leaves_out():
    assert lineage_tree("a", {"a": ["b"], "b": ["a"]}.get)[1] == {"a", "b"}
    root, _ = lineage_tree("hub", lambda name: map(str, range(500)) if name == "hub" else [])
    assert (len(root.branches), root.left_out) == (MOST - 1, 501 - MOST)

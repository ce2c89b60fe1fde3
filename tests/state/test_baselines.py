import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest

import pipelie_sql
from pipelie_sql import Finding, PipelieError, Severity
from pipelie_sql.checks.volume import GAP
from pipelie_sql.state.baseline import Baseline
from pipelie_sql.state.profiles import load_profile
from tests.tables import alarms, clean, planted

FILE = Path("pipelie-sql-baseline.json")


def accept(table, findings):
    Baseline(None).of(table).accept(findings, date.today(), forget=(), is_part=False)


def faulty(copies=2, placeholders=True):
    table = clean()
    if placeholders:
        table["material"] = planted(table["material"], "N/A")
    return {name: values + values[1 : copies + 1] for name, values in table.items()}


def test_accepting_hides_todays_findings_on_that_table_only(duckdb):
    first, second = duckdb.table(faulty()), duckdb.table(faulty())
    assert pipelie_sql.accept(first, duckdb.url).ok
    report = duckdb.audit(first)
    assert (report.findings, report.suppressed) == ([], 2)
    assert len(duckdb.audit(second).findings) == 2


def test_a_warning_that_turns_critical_comes_back_and_a_mended_one_is_listed(duckdb):
    duckdb.audit(duckdb.table(faulty(), name="t"), accept=True)
    name = duckdb.table(faulty(copies=15, placeholders=False), name="t")
    report = duckdb.audit(name)
    assert alarms(report) == {"duplicate_rows/exact:*": 15}
    assert report.no_longer_found == ["placeholders/text:material"]
    duckdb.audit(name, accept=True)
    assert json.loads(FILE.read_text())["tables"] == {
        f"warehouse.main.t in {duckdb.path}": {
            "duplicate_rows/exact:*": {
                "severity": "critical",
                "rows": 15,
                "share": report.findings[0].evidence["share"],
            }
        }
    }


def test_accepting_part_of_a_table_forgets_nothing(duckdb):
    name = duckdb.table(faulty())
    duckdb.audit(name, accept=True)
    duckdb.audit(name, accept=True, where="id between 2 and 10")
    assert duckdb.audit(name).findings == []


@pytest.mark.parametrize("glob", ["placeholders", "placeholders/te", "*:material", "place*/*:m*"])
def test_ignoring(duckdb, glob):
    report = duckdb.audit(faulty(), ignore=[glob])
    assert (list(alarms(report)), report.suppressed) == (["duplicate_rows/exact:*"], 1)
    assert list(Path().iterdir()) == []


def test_a_baseline_of_the_pandas_tool_applies_only_when_named_and_is_never_overwritten(duckdb):
    old = Path("pipelie-baseline.json")
    old.write_text(json.dumps({"accepted": ["placeholders/text:material"]}))
    name = duckdb.table(faulty())
    assert duckdb.audit(name).suppressed == 0
    assert duckdb.audit(name, baseline=old).suppressed == 1
    with pytest.raises(PipelieError, match="not written by pipelie-sql"):
        duckdb.audit(name, baseline=old, accept=True)


@pytest.mark.parametrize("content", ["", "{", "[]", "{}", '{"format": 9, "tables": {}}'])
@pytest.mark.parametrize("file", [FILE, Path("pipelie-sql-profile.json")])
def test_a_damaged_file_is_an_error_and_is_left_as_it_is(duckdb, file, content):
    file.write_text(content)
    with pytest.raises(PipelieError, match=file.name):
        duckdb.audit(clean(20), accept=True)
    assert file.read_text() == content


@pytest.mark.parametrize(
    ("kind", "entry", "place"),
    [
        ("baseline", {"a/b:c": {"severity": "warning", "rows": "many"}}, r"a/b:c of t: .*rows"),
        ("baseline", {"a/b:c": "grave"}, "a/b:c of t: .*severity"),
        ("profile", {"rows": 3, "columns": {"c": {"kind": "text"}}}, "column c of t: .*nulls"),
        ("profile", {"columns": {}}, "t: .*rows"),
    ],
)
def test_the_error_names_the_damaged_place(kind, entry, place):
    file = Path("stored.json")
    file.write_text(json.dumps({"kind": kind, "format": 2, "tables": {"t": entry}}))
    with pytest.raises(PipelieError, match=place):
        Baseline(file) if kind == "baseline" else load_profile(file, "t", None)


def test_a_failed_write_keeps_the_old_file(monkeypatch):
    accept("kept", [])
    before = FILE.read_text()

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(PipelieError, match="No space left"):
        accept("new", [])
    assert (FILE.read_text(), list(Path().iterdir())) == (before, [FILE])


def test_writers_at_once_lose_nothing():
    found = [Finding("a/b", Severity.WARNING, "c", "", "")]
    tables = [f"t{number}" for number in range(12)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda table: accept(table, found), tables))
    assert all(Baseline(None).of(table).covers(found[0]) for table in tables)


def test_an_accepted_finding_does_not_explain_away_a_new_one(duckdb):
    table = faulty(copies=0)
    duckdb.audit(duckdb.table(table, name="t"), accept=True, snapshot=True)
    table["material"] = [
        label.replace("linen", "linen" if at % 2 else "flax")
        for at, label in enumerate(table["material"])
    ]
    assert list(alarms(duckdb.audit(duckdb.table(table, name="t")))) == [
        "drift/categories_new:material"
    ]


def test_an_accepted_incident_does_not_hide_the_next():
    def gap(since, until):
        return replace(GAP.found("day", ""), since=since, until=until)

    accept("t", [gap("2026-10-03", "2026-10-04")])
    accepted = Baseline(None).of("t")
    assert accepted.covers(gap("2026-10-03", "2026-10-04"))
    assert not accepted.covers(gap("2026-12-01", "2026-12-02"))
    assert not accepted.covers(gap("2026-12-01", None))


def test_ignoring_copies_does_not_excuse_the_key(duckdb):
    report = duckdb.audit(faulty(15, placeholders=False), key="id", ignore="duplicate_rows/exact")
    assert alarms(report) == {"duplicate_rows/key_not_unique:id": 15}


def test_a_file_has_one_name_and_takes_its_settings():
    Path("a.csv").write_text("id,v\n1,5\n1,6\n")
    Path("pipelie.toml").write_text('[tables."a.csv"]\nkey = "id"')
    assert not pipelie_sql.audit("./a.csv").ok
    pipelie_sql.accept("a.csv")
    assert pipelie_sql.audit(Path("a.csv").resolve()).ok

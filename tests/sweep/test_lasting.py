"""A fault that goes on stays open, however old it is, and only a repair resolves it."""

import pytest

from pipelie_sql.commands.sweep import runner
from pipelie_sql.state.history import open_history, schema
from tests.sweep.shop import NOISE, day, rows, swept

BROKEN = 50  # the first bad day


def during(bad, good, until):
    return f"CASE WHEN d >= {BROKEN} AND d < {until} THEN {bad} ELSE {good} END"


def feed(until=999, share="1", **columns):
    """200 orders a day. From `BROKEN` to `until`, each column has the first of its expressions."""
    changed = {name: during(*both, until) for name, both in columns.items()}
    spread = "TIMESTAMP '2021-03-01' + (d * 1440 + i * 37 % 200 * 7) * INTERVAL '1 minute'"
    source = rows(0, 560, 200, created_at=spread, **changed)
    return f"{source} AND i <= (200 + d * d % 5) * {during(share, 1, until)}"


AMOUNT = f"20 + {NOISE} / 97.0"
NOTE = "md5(CAST(d * 250 + i AS TEXT))"
FAULTS = {
    "volume/drop:created_at": {"share": "0.5"},
    "volume/leak:created_at": {"share": f"greatest(0.4, 1 - (d - {BROKEN}) / 60)"},
    "cliff/nulls:note": {"note": ("NULL", NOTE)},
    "cliff/scale:amount": {"amount": (f"100 * ({AMOUNT})", AMOUNT)},
    "cliff/category:size": {"size": ("['S', 'M'][i % 2 + 1]", "['S', 'M', 'L'][i % 3 + 1]")},
    "payload/key_gone:body": {"body": ("json_object('a', i)", "json_object('a', i, 'b', d)")},
}


@pytest.fixture
def sweep(duckdb, monkeypatch):
    """Sweeps the rows of `source` before a day. Gives {fingerprint: since} of the alarms."""
    visit = runner.sweep_table

    def spied(*arguments):
        outcome = visit(*arguments)
        on.lapsed = {finding.fingerprint for finding in outcome.lapsed}
        return outcome

    def on(number, columns="*", where="true", **options):
        duckdb.execute(
            f"CREATE OR REPLACE TABLE t AS SELECT {columns} FROM source "
            f"WHERE created_at < '{day(number)}' AND {where}"
        )
        found = swept(duckdb, "t", on=number, **options)["t"]
        assert found.not_checked == []
        on.findings = {f.fingerprint: f for f in found.findings if f.severity != "info"}
        return {name: f.since for name, f in on.findings.items() if f.check != "drift"}

    monkeypatch.setattr(runner, "sweep_table", spied)
    return on


def forget_lasting():
    with open_history() as history, history.writing() as db:
        db.execute(schema.memories.delete().where(schema.memories.c.kind == "lasting"))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_outlasts_the_look_back_and_its_repair_is_no_new_fault(duckdb, sweep, fault):
    duckdb.execute(f"CREATE TABLE source AS {feed(400, **FAULTS[fault])}")
    since, severity = sweep(90)[fault], sweep.findings[fault].severity
    for on in (215, 228, 390):
        assert sweep(on) == {fault: since}, on
        assert sweep.findings[fault].severity == severity
    assert sweep(415) == {}
    assert fault not in sweep.lapsed
    assert sweep(450) == {}


@pytest.mark.parametrize("fault", ["volume/drop:created_at", "cliff/scale:amount"])
def test_a_history_without_the_memory_keeps_its_open_findings(duckdb, sweep, fault):
    duckdb.execute(f"CREATE TABLE source AS {feed(**FAULTS[fault])}")
    assert sweep(60) == {fault: str(day(BROKEN))}
    forget_lasting()
    assert sweep(500) == {fault: str(day(BROKEN))}
    assert sweep(501, accept=True) == sweep(502) == {}


@pytest.mark.parametrize("fault", ["volume/drop:created_at", "cliff/scale:amount"])
def test_an_incident_that_is_over_lapses_unless_it_was_reloaded(duckdb, sweep, fault):
    duckdb.execute(f"CREATE TABLE source AS {feed(BROKEN + 12, **FAULTS[fault])}")
    assert sweep(80) == {fault: str(day(BROKEN))}
    duckdb.execute(
        f"ALTER TABLE source RENAME TO bad; CREATE TABLE source AS {feed(0, **FAULTS[fault])}"
    )
    assert (sweep(81), sweep.lapsed) == ({}, set())
    duckdb.execute("DROP TABLE source; ALTER TABLE bad RENAME TO source")
    assert fault in sweep(82)
    assert (sweep(233), fault in sweep.lapsed) == ({}, True)


def test_a_loss_goes_on_by_the_hour_and_in_a_table_that_drops_its_old_rows(duckdb, sweep):
    duckdb.execute(f"CREATE TABLE source AS {feed(share='0.5')}")
    found = [
        sweep(on, where=f"created_at >= '{day(on - 45)}'", grain="hour").get(
            "volume/drop:created_at"
        )
        for on in (60, 120, 300)
    ]
    assert found[0] and found == [found[0]] * 3


def test_half_a_repair_is_none(duckdb, sweep):
    note = f"CASE WHEN d >= 300 AND i % 10 < 7 THEN {NOTE} END"
    duckdb.execute(f"CREATE TABLE source AS {feed(note=(note, NOTE))}")
    assert sweep(60) == sweep(330) == {"cliff/nulls:note": str(day(BROKEN))}


def test_growth_does_not_repair_a_loss(duckdb, sweep):
    source = feed(share="0.5").replace("AND i <= (200", "AND i <= exp((d - 400) / 300) * (200")
    duckdb.execute(f"CREATE TABLE source AS {source}")
    assert "volume/drop:created_at" in sweep(70).keys() & sweep(380).keys()


def test_a_loss_that_began_and_aged_between_two_sweeps_is_found(duckdb, sweep):
    duckdb.execute(f"CREATE TABLE source AS {feed(share='0.5')}")
    assert sweep(45) == {}
    assert sweep(300) == sweep(301) == {"volume/drop:created_at": str(day(BROKEN))}


def test_a_loss_goes_on_without_a_time_column(duckdb, sweep):
    duckdb.execute(f"CREATE TABLE source AS {feed(400, share='0.5')}")
    for on in range(BROKEN - 20, BROKEN + 6):
        found = sweep(on, "id")
    assert found == {"volume/drop:*": str(day(BROKEN))}
    forget_lasting()
    assert sweep(100, "id") == sweep(395, "id") == found
    assert sweep(400, "id") == found
    assert sweep(420, "id") == {}


def test_a_feed_stays_stale_when_its_old_rows_expire(duckdb, sweep):
    duckdb.execute(f"CREATE TABLE source AS {feed(300, share='0')}")
    stale = {"freshness/stale:created_at": str(day(BROKEN))}
    assert sweep(60) == stale
    assert sweep(100, where=f"created_at >= '{day(BROKEN - 2)}'").items() >= stale.items()
    assert sweep(290).items() >= stale.items()
    assert not sweep(305).keys() & stale.keys()


def test_nulls_that_new_rows_dilute_are_not_repaired(duckdb):
    def load(rows, spoilt):
        note = f"CASE WHEN i % 10 > 2 AND i >= {spoilt} THEN md5(i::TEXT) END"
        duckdb.execute(
            f"CREATE OR REPLACE TABLE t AS SELECT i AS id, {note} AS note FROM range({rows}) t(i)"
        )

    def found(on):
        return {finding.fingerprint for finding in swept(duckdb, on=on)["t"].findings}

    load(3001, 0)
    assert found(0) == set()
    load(3001, 500)
    assert found(1) == {"drift/nulls_rose:note"}
    load(4001, 500)
    assert found(20) == found(40) == {"drift/nulls_rose:note"}
    load(4001, 0)
    assert found(41) == set()


def load_readings(duckdb, rows, value="i * 7919 % 1009 + 500.5"):
    duckdb.execute(
        f"CREATE OR REPLACE TABLE t AS SELECT i AS id, {value} AS reading FROM range({rows}) t(i)"
    )


def drifts(duckdb, on, **options):
    found = swept(duckdb, on=on, **options)["t"].findings
    return {finding.code for finding in found if finding.column and finding.check == "drift"}


@pytest.mark.parametrize(
    ("code", "spoilt", "factor", "rows", "ending"),
    [
        ("drift/distribution", 900, 3, 6001, "lapsed"),
        ("drift/scale_shift", 3001, 100, 90_001, "lapsed"),
        ("drift/distribution", 900, 3, 3501, "repaired"),
        ("drift/scale_shift", 3001, 100, 6001, "repaired"),
    ],
)
def test_drift_that_new_rows_dilute_is_not_repaired(duckdb, code, spoilt, factor, rows, ending):
    bad = f"(i * 7919 % 1009 + 500.5) * CASE WHEN i < {spoilt} THEN {factor} ELSE 1 END"
    load_readings(duckdb, 3001)
    assert drifts(duckdb, 0) == set()
    load_readings(duckdb, 3001, bad)
    assert drifts(duckdb, 1) == {code}
    load_readings(duckdb, rows, *([bad] if ending == "lapsed" else []))
    assert drifts(duckdb, 2) == set()
    with open_history() as history, history.reading() as db:
        endings = {row.fingerprint: row.ending for row in db.execute(schema.findings.select())}
    assert endings[f"{code}:reading"] == ending


def test_accepted_nulls_stay_quiet_until_they_rise_again(duckdb):
    def load(percent):
        load_readings(duckdb, 3001, f"CASE WHEN i % 100 >= {percent} THEN i * 7919 % 1009 END")

    load(0)
    assert drifts(duckdb, 0) == set()
    load(20)
    assert drifts(duckdb, 1) == {"drift/nulls_rose"}
    assert drifts(duckdb, 2, accept=True) == drifts(duckdb, 3) == set()
    load(60)
    assert drifts(duckdb, 4) == {"drift/nulls_rose"}


def test_an_old_loss_that_was_accepted_returns_when_it_deepens(duckdb, sweep):
    duckdb.execute(f"CREATE TABLE source AS {feed(share='IF(d < 240, 0.6, 0.2)')}")
    assert sweep(60).keys() == {"volume/drop:created_at"}
    assert sweep(230, accept=True) == sweep(235) == {}
    assert sweep(248) == {"volume/drop:created_at": str(day(240))}


def test_a_damaged_memory_costs_a_whole_audit_and_never_a_finding(duckdb):
    def damage(kind, content):
        with open_history() as history, history.writing() as db:
            memory = schema.memories.update().where(schema.memories.c.kind == kind)
            db.execute(memory.values(content=content))

    load_readings(duckdb, 1001)
    swept(duckdb)
    load_readings(duckdb, 1001, "i * 7919 % 1009 * 100.5")
    swept(duckdb, on=1)
    damage("summary", {"shape": 7})
    assert drifts(duckdb, 2) == {"drift/scale_shift"}
    damage("lasting", [{"packed": {}, "found_on": "", "terms": [], "rows": 1}])
    (gap,) = swept(duckdb, on=3)["t"].not_checked
    assert "field `code`" in gap.reason
    with open_history() as history, history.reading() as db:
        assert {row.resolved_run_id for row in db.execute(schema.findings.select())} == {None}
    assert swept(duckdb, on=4, accept=True)["t"].ok

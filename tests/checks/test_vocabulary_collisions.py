from pathlib import Path

import pytest

from pipelie_sql.core.knowledge.labels import normalised
from tests.tables import ROWS, alarms, clean, drawn, finding, planted

CITIES = ["Hartford", "West Hartford", "Windsor", "New York City"]


def test_each_kind_of_collision(warehouse):
    titles = [f"Report on topic {at}" for at in range(ROWS)]
    table = clean() | {
        "status": planted(drawn(["In Progress", "Done"]), "in-progress", "DONE "),
        "language": planted(drawn(["English", "German", "French"], seed=2), "EN"),
        "city": planted(drawn(CITIES, seed=3), "W Hartford", "NYC"),
        "town": planted(drawn(CITIES, seed=4), "Hartforfd", every=200),
        "hub": planted(drawn(CITIES[:3], seed=5), "New York City", "NYC", every=60),
        "title": [*titles[:-2], titles[0].upper(), titles[1].replace(" ", "  ")],
    }
    report = warehouse.audit(table)
    assert alarms(report) == {
        "vocabulary_collisions/punctuation:status": 20,
        "vocabulary_collisions/abbreviation:language": 20,
        "vocabulary_collisions/abbreviation:city": 20,
        "vocabulary_collisions/abbreviation:hub": 3,
        "vocabulary_collisions/spelling:town": 2,
        "vocabulary_collisions/punctuation:title": 2,
    }
    assert "topic" not in str(report.to_dict())


def test_labels_that_only_look_alike(warehouse):
    table = clean() | {
        "grade": drawn(["A", "A-", "A+", "B", "B-"]),
        "dose": drawn(["1.5 mg", "15 mg", "<5 mg", ">5 mg", "-5 mg", "5 mg"], seed=2),
        "sex": planted(["male"] * ROWS, "female", every=15),
        "nation": planted(drawn(["Ireland", "Zambia"], seed=3), "Iceland", "Gambia", every=50),
        "phase": planted(drawn(["Phase I", "Type A"], seed=4), "Phase II", "Type B", every=50),
        "heading": drawn(["North", "Northeast", "East"], seed=5),
        "basement": planted(["Finished basement"] * ROWS, "Unfinished basement", every=30),
        "meal": drawn(["F", "N"], seed=6),
    }
    assert alarms(warehouse.audit(table)) == {}


@pytest.mark.parametrize("divider", ["source", "period"])
def test_labels_that_stand_in_for_each_other(warehouse, divider):
    table = clean(900)
    table["sold_at"].sort()
    sources = drawn(["east", "west"], 900, seed=9)
    is_other = [s == "west" if divider == "source" else at > 500 for at, s in enumerate(sources)]
    fuels = drawn(["Solar", "Wind", "Gas", "Hydro"], 900)
    fuels = [
        "Photovoltaic" if f == "Solar" and o else f for f, o in zip(fuels, is_other, strict=True)
    ]
    report = warehouse.audit(table | {"source": sources, "fuel": fuels}, time_column="none")
    assert list(alarms(report)) == ["vocabulary_collisions/synonym:fuel"]
    (group,) = finding(report, "vocabulary_collisions/synonym:fuel").evidence["groups"]
    assert sorted(group) == ["Photovoltaic", "Solar"]


def test_synonyms_listed_in_the_settings(duckdb):
    table = duckdb.table(clean() | {"fuel": planted(drawn(["Solar", "Wind"]), "photovoltaic")})
    assert alarms(duckdb.audit(table)) == {}
    Path("pipelie.toml").write_text('synonyms = [["Solar", "Photovoltaic"]]')
    assert alarms(duckdb.audit(table)) == {"vocabulary_collisions/synonym:fuel": 20}


def test_normalising_keeps_what_carries_meaning():
    assert normalised(" São-Paulo ") == normalised("SAO PAULO")
    assert normalised("B-12") == normalised("b 12")
    different = ["1.5", "15", "-15", "<15", ">15", "1-5", "1 5", ".15", "15+", "15-"]
    assert len(set(map(normalised, different))) == len(different)


def test_rare_labels_that_come_and_go_among_many_are_no_synonyms(duckdb):
    duckdb.execute("""
        CREATE TABLE fleet AS SELECT i AS id, DATE '2010-01-01' + i::INT AS flown_on,
          CASE WHEN i % 45 = 0 THEN if(i < 1000, 'Comet', 'Zephyr')
            WHEN i % 2 = 0 THEN ['Heron', 'Otter', 'Viking'][1 + i % 3]
            ELSE 'type ' || i // 2 % 150 END AS craft
        FROM range(2000) AS t(i)""")
    assert [f.code for f in duckdb.audit("fleet").findings if "synonym" in f.code] == []

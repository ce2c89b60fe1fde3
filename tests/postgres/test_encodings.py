"""Databases that are not in UTF-8."""

import pytest

import pipelie_sql
from tests.tables import alarms, clean, drawn, planted

WORDS = {
    "LATIN1": ["Málaga", "Zürich", "Besançon", "Århus"],
    "WIN1252": ["L’Aquila", "Šibenik", "Prix en €", "Voilà"],
    "WIN1251": ["Москва", "Київ", "София", "Минск"],
    "EUC_JP": ["東京", "大阪", "さっぽろ", "Nara"],
    "SQL_ASCII": ["Málaga", "Łódź", "東京", "Voilà"],
}


def encoded(new_database, encoding):
    return new_database(f"ENCODING {encoding} LOCALE 'C' TEMPLATE template0")


@pytest.mark.parametrize("encoding", WORDS)
def test_it_finds_what_it_does_in_utf8(new_database, postgres, encoding):
    cities = drawn(WORDS[encoding])
    table = clean() | {
        "city": cities,
        "port": planted(cities, "N/A"),
        "shipped": planted(drawn(lambda draw: f"2024-03-{draw.randint(13, 28)}"), "13/03/2024"),
        "remark": drawn(lambda draw: f"{draw.choice(cities)} {draw.getrandbits(200)}"),
    }
    db = encoded(new_database, encoding)
    here, there = db.table(table), postgres.table(table)
    found = alarms(db.audit(here, time_column="none"))
    assert found == alarms(postgres.audit(there, time_column="none"))
    assert found["placeholders/text:port"] == 20
    assert not any(fingerprint.endswith(":city") for fingerprint in found)
    assert alarms(pipelie_sql.diff(here, there, url=db.url, right_url=postgres.url)) == {}
    assert pipelie_sql.join(here, here, on="id", url=db.url).ok


@pytest.mark.parametrize("encoding", ["LATIN1", "WIN1252", "SQL_ASCII"])
def test_garbled_and_invisible_characters_are_found(new_database, postgres, encoding):
    cities = drawn(WORDS["LATIN1"])
    table = clean() | {"a": planted(cities, "MÃ¡laga"), "b": planted(cities, "Århus\u00a0")}
    found = alarms(encoded(new_database, encoding).audit(table, time_column="none"))
    assert found == alarms(postgres.audit(table, time_column="none"))
    assert {fingerprint[-1] for fingerprint in found} == {"a", "b"}


def test_bytes_that_are_not_utf8_are_read(new_database):
    db = encoded(new_database, "SQL_ASCII")
    name = db.table(clean() | {"city": planted(drawn(["Lima", "Oslo", "Bern"]), "N/A")})
    db.execute(
        rf"UPDATE {name} SET city = convert_from('\x4d616c6df6', 'SQL_ASCII') WHERE id % 4 = 0"
    )
    assert alarms(db.audit(name, time_column="none")) == {"placeholders/text:city": 20}


def test_a_name_that_is_not_utf8_costs_only_its_own_table_or_column(new_database):
    db = encoded(new_database, "SQL_ASCII")
    db.execute(
        "CREATE TABLE sales AS SELECT 1 AS id, 2 AS qt; "
        "CREATE TABLE other AS SELECT 1 AS id; "
        r"UPDATE pg_attribute SET attname = CONVERT_FROM('qt\351', 'SQL_ASCII') "
        "WHERE attrelid = 'sales'::regclass AND attnum = 2; "
        r"UPDATE pg_class SET relname = CONVERT_FROM('caf\351', 'SQL_ASCII') "
        "WHERE relname = 'other'"
    )
    reports = pipelie_sql.sweep(url=db.url).tables
    assert [(r.rows, [gap.column for gap in r.not_checked]) for r in reports] == [
        (None, [None]),
        (1, [r"qt\351"]),
    ]
    assert all("not in UTF-8" in report.not_checked[0].reason for report in reports)

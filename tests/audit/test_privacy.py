"""Personal values, secrets and exact amounts stay in the warehouse, and are still checked."""

import hashlib
import json
import sqlite3
import zlib
from contextlib import closing
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pipelie_sql
from pipelie_sql.core.knowledge import personal
from pipelie_sql.measures.rounding import roundest_between
from pipelie_sql_dialects.connection import Connection
from tests.tables import alarms, drawn, finding, planted

ROWS = 600
PEOPLE = ["Oyelaran Fasusi", "Tove Lindqvist", "Wiremu Parata", "Ilse Brand", "Zoltan Kerekes"]
BY_SHAPE = [
    PEOPLE,
    [f"{name.split()[1].lower()}@clinic.example" for name in PEOPLE],
    [f"+44 7700 9001{n}7" for n in range(5)],
    [f"DE89 3704 0044 0532 0130 0{n}" for n in range(5)],
    [hashlib.sha1(bytes([n])).hexdigest() for n in range(5)],
    [f"203.0.113.{n}1" for n in range(5)],
    [f"{n}7 Larkspur Road" for n in range(1, 6)],
    [name.upper() for name in PEOPLE],
    [f"Host=a;Pwd=plum{n}" for n in range(5)],
    [f"https://app.example/in?a=1&access_token=fig{n}" for n in range(5)],
    [f"amqp://robot{n}@queue/jobs" for n in range(5)],
    [f"Bearer damson{n}" for n in range(5)],
    [f"5{n},318.42" for n in range(5)],
    [4111_1111_2222_3331 + 1010 * n for n in range(5)],
]
BY_NAME = {
    "surname": [name.split()[1] + "son" for name in PEOPLE],
    "passwd": ["hunter-two", "opensesame", "letmein-pls", "correcthorse", "swordfishes"],
    "notes": ["owes rent", "prefers mornings", "is divorcing", "wheelchair", "hard of hearing"],
    "patient_no": [7305911 + 1234 * n for n in range(5)],
}
OUTLIER = 2764319


@pytest.fixture
def returned(monkeypatch):
    """All that the warehouse has returned, as text."""
    results, run = [], Connection.run

    def watched(self, statements):
        results.append(repr(answer := run(self, statements)))
        return answer

    monkeypatch.setattr(Connection, "run", watched)
    return results


def visits():
    """One person makes each fault, and another stops coming."""
    person = [at % 5 if at < ROWS / 2 else at % 4 for at in range(ROWS)]
    columns = {f"c{at}": values for at, values in enumerate(BY_SHAPE)} | BY_NAME
    mails = BY_SHAPE[1]
    return {
        "id": range(ROWS),
        "created_at": [datetime(2026, 3, 1) + timedelta(minutes=72 * at) for at in range(ROWS)],
        **{name: [values[who] for who in person] for name, values in columns.items()},
        "ward": drawn(["maternity", "surgery", "oncology"], ROWS),
        "salary": [OUTLIER, *drawn(lambda r: r.randrange(4100, 9800) * 10 + 3, ROWS - 1)],
        "cells": [-999 if who == 4 else 200 + at * 7 % 800 for at, who in enumerate(person)],
        "shares": [{mails[who]: 1, PEOPLE[who]: 2} for who in person],
        "address": [{"street": BY_SHAPE[6][who], "plan": "basic"} for who in person],
        "is_paid": [at % 3 == 0 for at in range(ROWS)],
    }


def stored():
    """Every file written here, with what is compressed in a history opened up."""
    for path in filter(Path.is_file, Path().rglob("*")):
        yield path.read_bytes().decode(errors="replace")
        if path.suffix == ".sqlite":
            with closing(sqlite3.connect(path)) as history:
                tables = history.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
                for (name,) in tables.fetchall():
                    cells = (c for row in history.execute(f"SELECT * FROM {name}") for c in row)
                    yield from (zlib.decompress(c).decode() for c in cells if isinstance(c, bytes))


def leaked(table, texts):
    everything = "\n".join(texts)
    everything += everything.replace(",", "")
    values = [str(v) for group in (*BY_SHAPE, *BY_NAME.values()) for v in group]
    digests = [hashlib.md5(value.encode()).hexdigest()[:10] for value in values]
    salaries = sorted(table["salary"])
    amounts = [f"{mark}{n}" for n in (salaries[0], *salaries[-2:]) for mark in " ,["]
    return [value for value in (*values, *digests, *amounts) if value in everything]


@pytest.mark.parametrize("sample", [0, 400])
def test_an_audit_is_sent_no_personal_value_and_stores_none(warehouse, returned, sample):
    table = visits()
    report = warehouse.audit(
        table, sample=sample, snapshot=True, html="page.html", as_of="2026-03-31"
    )
    assert leaked(table, [*returned, json.dumps(report.to_dict()), *stored()]) == []
    assert alarms(report)["placeholders/sentinel_number:cells"] == 60
    assert "about 2,800,000" in finding(report, "impossible_values/out_of_range:salary").message
    assert "oncology" in Path("pipelie-sql-profile.json").read_text()


def test_no_other_command_lets_a_personal_value_out(duckdb, returned, cli):
    table = visits()
    name = duckdb.table(table)
    fewer = duckdb.table({column: list(values)[:450] for column, values in table.items()})
    common = ["--url", duckdb.url, "--as-of", "2026-03-31"]
    draft = cli("contract", "draft", name, *common)
    assert "oncology" in draft.out and "name: plan" in draft.out
    Path("terms.yaml").write_text(draft.out.replace("oncology", "radiology"))
    runs = [
        draft,
        cli("contract", "check", name, "--contract", "terms.yaml", "--json", *common),
        cli("audit", name, "--target", "c0", *common),
        cli("sweep", "--json", *common),
        cli("gate", name, "--batch", "id >= 500", "--json", *common),
        cli("join", name, fewer, "--on", "id", "--json", *common),
        cli("diff", name, fewer, "--key", "id", "--json", "--url", duckdb.url),
        cli("leakage", name, "--target", "is_paid", "--json", *common),
    ]
    assert [run.err for run in runs if run.status > 1] == []
    assert leaked(table, [*returned, *(run.out + run.err for run in runs), *stored()]) == []


def test_a_private_column_is_still_checked(warehouse):
    names = drawn(PEOPLE)
    report = warehouse.audit(
        {
            "id": range(400),
            "assignee": planted(names, "N/A"),
            "c2": planted(names, PEOPLE[0].lower(), every=100),
            "password": ["hunter-two"] * 400,
            "api_key": planted(["k-one"] * 400, "k-two", every=200),
            "phone": [4477009001] * 400,
        }
    )
    assert alarms(report) == {
        "placeholders/text:assignee": 20,
        "vocabulary_collisions/punctuation:c2": 4,
        "degenerate/constant:password": 400,
        "degenerate/near_constant:api_key": 398,
        "degenerate/constant:phone": 400,
    }
    said = json.dumps(report.to_dict()).lower()
    assert not [word for word in ("fasusi", "hunter", "k-one", "4477009001") if word in said]


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize(
    ("today", "expected"),
    [
        (PEOPLE, set()),
        (PEOPLE[1:], {"drift/categories_lost:c1"}),
        ([*PEOPLE, "Bao Xu"], {"drift/categories_new:c1"}),
        ([*PEOPLE, *PEOPLE[:1] * 6], {"drift/distribution:c1"}),
        (["open", "shut"], {"drift/categories_lost:c1", "drift/categories_new:c1"}),
    ],
)
def test_a_private_column_drifts_without_a_name(duckdb, is_old, today, expected):
    """A profile with the names in it is what version 0.1 wrote."""
    name = duckdb.table({"id": range(400), "c1": drawn(PEOPLE)})
    duckdb.audit(name, snapshot=True, public="c1" if is_old else None)
    assert (PEOPLE[0] in Path("pipelie-sql-profile.json").read_text()) == is_old
    duckdb.execute(f"DROP TABLE {name}")
    report = duckdb.audit(duckdb.table({"id": range(400), "c1": drawn(today, seed=2)}, name=name))
    assert set(alarms(report)) == expected
    assert not [person for person in PEOPLE if person in json.dumps(report.to_dict())]


def test_true_categories_keep_their_labels(duckdb):
    columns = {
        "product_name": ["Oak Table", "Victor Lamp", "Maria Sofa"],
        "c1": ["New York", "Los Angeles", "San Diego", "Chicago"],
        "c2": ["Credit Card", "Bank Transfer", "Gift Voucher"],
        "c3": ["10000-19999", "100000-199999", "1.2.10"],
        "c4": ["IN TRANSIT", "ON HOLD", "PAYMENT FAILED"],
        "c5": ["PLN-10021", "PLN-10022", "PLN-20450"],
        "product_code": [f"AB{31000 + n}" for n in range(12)],
        "email_status": ["bounced", "opened"],
        "phone": ["yes", "no"],
    }
    duckdb.audit({name: drawn(labels) for name, labels in columns.items()}, snapshot=True)
    (entry,) = json.loads(Path("pipelie-sql-profile.json").read_text())["tables"].values()
    assert {name: set(c.get("labels", ())) for name, c in entry["columns"].items()} == {
        name: set(labels) for name, labels in columns.items()
    }


def test_the_settings_overrule_and_add_up(duckdb, returned):
    columns = {"Creed": ["quaker", "jain"], "union": ["unite", "prospect"], "owner": ["ops", "ml"]}
    name = duckdb.table({name: drawn(labels) for name, labels in columns.items()})
    Path("pipelie.toml").write_text('[tables."*"]\nprivate = ["CREED"]\npublic = ["owner"]\n')
    report = duckdb.audit(name, private="unions")
    assert [word in "".join(returned) for word in ("quaker", "unite", "ops")] == [0, 0, 1]
    assert any("unions is listed as private" in note for note in report.notes)
    assert "unions is" in pipelie_sql.contract_draft(name, duckdb.url, private="unions")


@pytest.mark.parametrize("no_values", [False, True])
def test_the_quantiles_of_a_small_table_are_not_its_rows(duckdb, no_values):
    pay = [1000 * n for n in (38, 41, 42, 47, 52, 55, 61, 62, 70, 74, 88, 140)]
    name = duckdb.table({"pay": pay})
    duckdb.audit(name, snapshot=True, no_values=no_values)
    (entry,) = json.loads(Path("pipelie-sql-profile.json").read_text())["tables"].values()
    quantiles = entry["columns"]["pay"]["quantiles"]
    assert quantiles == sorted(quantiles) and 52_000 < quantiles[9] < 62_000
    assert not set(quantiles) & set(pay)
    assert alarms(duckdb.audit(name)) == {}


@pytest.mark.parametrize("shape", ["PT/{}", "K{}X", "{}"])
def test_many_id_numbers_are_no_category(duckdb, returned, shape):
    duckdb.audit({"c1": drawn([shape.format(604117 + n) for n in range(30)], ROWS)})
    assert "604120" not in "".join(returned)


@pytest.mark.parametrize(
    "pay", [[73418.27], [73418.27, 73421.64], [58213, 73418, 91377], [73418.27] * 9 + [58213.4]]
)
def test_an_amount_is_rounded_however_often_it_repeats(warehouse, returned, pay):
    columns = {"pay": pay * 24, "partner_fee": pay * 24, "wage": [str(p) for p in pay] * 24}
    name = warehouse.table(columns)
    report = warehouse.audit(name, snapshot=True)
    said = "".join([*returned, json.dumps(report.to_dict()), *stored()]).replace(",", "")
    assert [amount for amount in pay if str(amount) in said] == []
    assert alarms(report).get("degenerate/constant:pay") == (24 if len(pay) == 1 else None)
    assert alarms(warehouse.audit(name)) == alarms(report)


@pytest.mark.parametrize("odd", [-43217, -999.25, 9999.9, 7777])
def test_a_stand_in_is_found_whether_or_not_it_is_rounded(warehouse, returned, odd):
    levels = planted(drawn(lambda r: round(r.uniform(10, 90), 2)), float(odd))
    report = warehouse.audit({"id": range(400), "level": levels})
    assert alarms(report) == {"placeholders/sentinel_number:level": 20}
    assert (str(odd) in "".join(returned)) == (odd != -43217)


def test_a_marker_that_the_sample_missed_is_still_exact(duckdb):
    amounts = [-9999.99, *drawn(lambda r: r.uniform(10, 90), 19_999)]
    report = duckdb.audit({"level": amounts}, sample=200)
    assert finding(report, "placeholders/sentinel_number:level").evidence["values"] == [-9999.99]


def test_tomorrows_date_in_text_is_no_new_category(duckdb):
    def days(count):
        rows = range(50 * count)
        return {"id": rows, "due": [str(date(2026, 5, 1) + timedelta(at // 50)) for at in rows]}

    name = duckdb.table(days(10))
    duckdb.audit(name, snapshot=True)
    assert "labels" not in Path("pipelie-sql-profile.json").read_text()
    duckdb.execute(f"DROP TABLE {name}")
    assert alarms(duckdb.audit(duckdb.table(days(11), name=name))) == {}


def test_names_of_columns():
    private = (
        "name firstName LASTNAME cust_name customer e_mail EmailAddress phone_number mobileNo ssn "
        "billing_address_line1 dob date_of_birth birthDate client_ip home_lat password_hash apiKey "
        "access_token notes created_by card_number user_id Straße prénom teléfono Geburtsdatum "
        "ftp_pass rootpw pw_legacy secret_eu api_key_live backup_codes totp_seed connectionString"
    )
    public = (
        "product_name country_name status city file_name customer_type email_status has_phone "
        "token_count card_brand store_id order_id latitude date_key birth_year cost_per_user "
        "pw_expires_on secret_kind pass_ratio auth_method mfa_enabled random_seed compass"
    )
    assert [name for name in private.split() if not personal.names_personal(name, "t")] == []
    assert [name for name in public.split() if personal.names_personal(name, "t")] == []
    assert not personal.names_personal("name", "countries")


@given(st.integers(-(10**9), 10**9), st.integers(1, 10**9))
def test_a_number_between_two_is_neither(low, gap):
    assert low < roundest_between(low, low + gap) < low + gap

import gzip
import json
from datetime import date

import pytest

from pipelie_sql_dialects.files import FileError

RECORDS = [
    {"id": 1, "price": 1.5, "day": "2024-01-31", "zip": "01234", "ok": True},
    {"id": 2, "price": 2, "day": None, "zip": "", "ok": False},
]
ROWS = [(1, 1.5, date(2024, 1, 31), "01234", True), (2, 2, None, "", False)]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


SAVED = {
    "array.json": json.dumps(RECORDS, indent=2),
    "lines.json": lines(*RECORDS),
    "lines.jsonl.gz": gzip.compress(lines(*RECORDS).encode()),
    "bom.json": json.dumps(RECORDS).encode("utf-8-sig"),
    "wrapped.json": json.dumps({"count": 2, "items": RECORDS}),
    "deep.json": json.dumps({"reply": {"data": RECORDS, "links": [{"to": "next"}]}}),
}


@pytest.mark.parametrize("name", SAVED)
def test_gives_the_same_table(load_text, name):
    table = load_text(SAVED[name], name)
    assert list(table.types.values()) == ["BIGINT", "DOUBLE", "DATE", "VARCHAR", "BOOLEAN"]
    assert table.rows == ROWS


def test_a_wrapper_may_be_large(load_text):
    text = '{"items": [{"id": 1},' + " " * 40_000_000 + '{"id": 2}]}'
    assert load_text(text, "t.json").rows == [(1,), (2,)]


def test_a_late_value_or_key_is_kept(load_text):
    usual = {"n": 1, "day": "2024-01-02", "long": 1}
    odd = {"n": "N/A", "day": "2024/01/02", "long": 10**25 + 1, "new": 5}
    table = load_text(lines(*[usual] * 25_000, odd), "t.jsonl")
    assert table.rows[0] == ("1", "2024-01-02", 1, None)
    assert table.rows[-1] == tuple(odd.values())


def test_nested_values_are_typed_by_the_same_rule(load_text):
    first = {"at": {"day": "2024-01-02", "mixed": "2024-01-02", "it's": 10**25 + 1}, "ns": [1]}
    second = {"at": {"day": None, "mixed": "2024/01/02", "it's": 1}, "ns": []}
    table = load_text(lines(first, second, {"at": None}), "t.jsonl")
    assert table.rows == [
        (first["at"] | {"day": date(2024, 1, 2)}, [1]),
        (second["at"], []),
        (None, None),
    ]


def test_keys_that_differ_in_case_stay_apart(load_text):
    table = load_text(lines({"id": 1, "Mail": "a"}, {"id": 2, "mail": "b"}), "t.jsonl")
    assert list(table.types) == ["Mail", "id", "mail_1"]
    assert table.rows == [("a", 1, None), (None, 2, "b")]


def test_hundreds_of_keys_are_columns(load_text):
    table = load_text(lines(*[{f"k{at:03}": at for at in range(300)}] * 2), "t.jsonl")
    assert table.rows == [tuple(range(300))] * 2


def test_records_with_arrays_are_not_unwrapped(load_text):
    order = {"id": 1, "items": [{"sku": "a"}]}
    assert load_text(lines(order, order), "t.json").rows == [(1, [{"sku": "a"}])] * 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"a": 1}\n{"a": secret}\n', "not valid JSON"),
        ('[{"a": "secret"}, {"a": ', "not valid JSON"),
        ("[]", "is empty"),
        ('{"a": 1, "a": "secret"}', "same key twice"),
        ('[{"a": 1}, "secret"]', "other than JSON objects"),
        ('{"a": [{"x": 1}], "b": [{"y": 1}]}', "2 arrays"),
        ('{"a": {"0": 1, "1": 2}, "b": {"0": 3, "1": 4}}', "one object"),
        ('[{"a": 1}]'.encode("utf-16"), "not UTF-8"),
        ('[{"a": "secreté"}]'.encode("cp1252"), "not UTF-8"),
    ],
)
def test_names_the_cause_and_no_value(load_text, content, cause):
    with pytest.raises(FileError, match=cause) as raised:
        load_text(content, "t.json")
    assert "secret" not in str(raised.value)

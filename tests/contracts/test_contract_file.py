import re
from pathlib import Path

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelie_sql import PipelieError
from pipelie_sql.commands.contract.formats import pattern_rule
from pipelie_sql.commands.contract.reader import load_contract
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.duckdb.dialect import DuckDBDialect
from pipelie_sql_dialects.names import TableName

ORDERS = TableName("shop", "main", "orders")
HEAD = "apiVersion: v3.0.2\nkind: DataContract\n"


@pytest.mark.parametrize(
    ("properties", "complaint"),
    [
        ("- name: a\n  requried: true", "line 10: requried is not a key.*Did you mean required"),
        ("- name: a\n  required: maybe", "line 10: required must be true or false"),
        ("- name: a\n  unique: true\n  unique: false", "line 11: unique is given twice"),
        ("- name: a\n- name: a", "line 10: the property a is given twice"),
        ("- name: a\n- required: true", "line 10: .* has no name"),
        ("- name: a\n  logicalType: text", "line 10: logicalType must be one of string"),
        ("- name: a\n  logicalTypeOptions: {pattern: '(a'}", "line 10: the pattern is not"),
        ("- name: a\n  logicalTypeOptions:\n    maximum: lots", "line 11: maximum must be"),
        ("- name: a\n  quality:\n    - metric: nullValues", "line 11: nullValues has no limit"),
        ("- name: a\n  quality: {metric: nullValues}", "line 10: quality must be a list"),
        ("- name: a\n  required: true: false", "line 10: not YAML"),
        ("- name: a\n\trequired: true", "line 10: not YAML"),
        ("- &loop {name: a, properties: [*loop]}", "an alias in it holds itself"),
    ],
)
def test_a_malformed_contract_names_its_line(contract, properties, complaint):
    with pytest.raises(PipelieError, match=f"^contract.yaml.*{complaint}"):
        load_contract(contract(properties), ORDERS)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "line 1: the contract is empty"),
        (b"dataset: orders\n", "line 1: the contract has no apiVersion"),
        (b"kind: DataContract\napiVersion: v2.2.2\n", "line 2: only version 3"),
        (b"a: 1\nb: caf\xe9\n", "line 2: .*UTF-8"),
        (HEAD.encode() + b"schema: [{name: a}, {name: b}]", "line 3: the schema describes a and b"),
        (HEAD.encode() + b"schema: [{name: a}]", "line 3: a has no properties"),
    ],
)
def test_a_file_that_is_no_contract(content, complaint):
    Path("c.yaml").write_bytes(content)
    with pytest.raises(PipelieError, match=complaint):
        load_contract("c.yaml", ORDERS)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("team", "owner"),
    [
        ("[{username: a, role: Owner, dateOut: 2020-01-01}, {username: b, role: owner}]", "b"),
        ("{name: Payments, members: [{username: c, role: analyst}]}", "Payments"),
    ],
)
def test_a_contract_of_several_tables_from_another_tool(encoding, team, owner):
    text = f"""{HEAD}team: {team}
slaProperties: [{{property: retention, value: 3, unit: y}}]
schema:
  - {{name: customers, properties: [&text {{name: a, logicalType: string}}]}}
  - {{name: Sales, physicalName: main.ORDERS, properties: [{{<<: *text, name: b}}]}}
"""
    Path("c.yaml").write_text(text, encoding=encoding, newline="\r\n")
    loaded = load_contract("c.yaml", ORDERS)
    assert [(m.name, m.logical_types) for m in loaded.table.members] == [("b", ("string",))]
    assert (loaded.owner, loaded.table.terms) == (owner, [])


ATOMS = [r"\d", r"\W", r"\s", r"\.", r"\/", r"\x41", "a", r"[\w-]", r"[^\d.]", r"[\--9]", "(?:a|1)"]
PIECES = st.tuples(st.sampled_from(ATOMS), st.sampled_from(["", "+", "*?", "{1,2}", "??"]))


@settings(max_examples=120)
@given(st.lists(PIECES, min_size=1, max_size=3), st.text("aA1._-/ \t", max_size=3))
def test_a_pattern_means_the_same_in_the_warehouse(pieces, text):
    pattern = f"^{''.join(map(''.join, pieces))}$"
    dialect = DuckDBDialect()
    test = dialect.render(dialect.matches(sql.literal(text), pattern_rule(pattern).pattern))
    assert duckdb.execute(f"SELECT {test}").fetchone() == (bool(re.search(pattern, text)),)

"""Names, types and grants of the kinds that break tools."""

from math import isfinite

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pipelie_sql
from tests.tables import alarms, clean, planted
from tests.warehouses.base import quoted

pytestmark = pytest.mark.engines("duckdb", "postgres")

TYPES = {
    "duckdb": [
        *(
            f"i::{name}"
            for name in ("TINYINT", "UTINYINT", "UBIGINT", "UHUGEINT", "REAL", "BIGNUM")
        ),
        "i::HUGEINT * 10::HUGEINT ** 0 * 9223372036854775807",
        "(i || repeat('7', 34))::DECIMAL(38, 0)",
        "1e300 * (i - 20)",
        "1e-300 * i",
        *(f"(DATE '2020-01-01' + i)::{t}" for t in ("TIMESTAMP_S", "TIMESTAMP_NS", "TIMESTAMPTZ")),
        "if(i = 3, 'infinity'::DATE, DATE '0200-01-01 (BC)' + i)",
        "if(i = 3, '-infinity'::TIMESTAMPTZ, now() - to_days(i))",
        *("TIME '01:00' + to_seconds(i)", "(TIME '01:00' + to_seconds(i))::TIMETZ", "to_days(i)"),
        *("md5(i::TEXT)::UUID", "unhex(md5(i::TEXT))", "i::BIT", "i % 2 = 0", "to_json([i])"),
        *("[i, NULL]", "[i, i]::INT[2]", "MAP {i: 'x'}", "{'a b': {'c': i}}", "[{'a': i}]"),
        *("union_value(n := i)", "i::VARIANT", "['a', 'b'][1 + i % 2]::ENUM('a', 'b')"),
    ],
    "postgres": [
        *(f"i::{name}" for name in ("smallint", "real", "money", "oid", "bit(8)", "text::name")),
        *("i::text::char(9)", "i::text::xid", "i::text::tsvector", "i::text::jsonpath"),
        "CASE i WHEN 3 THEN 'NaN' ELSE i * 1e90 END::numeric",
        *("1e300::float8 * (i - 20)", "1e-300::float8 * i", 'chr(64 + i)::"char"'),
        "CASE i WHEN 3 THEN 'infinity' ELSE DATE '0200-01-01 BC' + i END",
        "CASE i WHEN 3 THEN '-infinity' ELSE now() - i * INTERVAL '1 day' END",
        *("make_time(1, 1, i)", "make_time(1, 1, i)::timetz", "i * INTERVAL '1 day'", "i % 2 = 0"),
        *("md5(i::text)::uuid", "sha256(i::text::bytea)", "to_json(i)", "to_jsonb(i)", "ARRAY[i]"),
        *("ARRAY[to_json(i)]", "point(i, i)", "circle(point(0, 0), i)", "int4range(0, i)"),
        *("xmlelement(name a, i)", "('10.0.0.' || i)::inet", "('0:0:0:0:0:' || i)::macaddr"),
        'i::text COLLATE "C"',
    ],
}


def test_every_type_is_read_and_compared(warehouse):
    columns = ", ".join(f"{value} AS c{at}" for at, value in enumerate(TYPES[warehouse.engine]))
    warehouse.execute(
        f"CREATE TABLE types AS SELECT {columns} "
        "FROM (SELECT CAST(n AS INT) AS i FROM generate_series(1, 40) AS g(n)) AS numbers;"
        "INSERT INTO types SELECT * FROM types LIMIT 3"
    )
    for sample in (None, 30):
        assert alarms(warehouse.audit("types", sample=sample))["duplicate_rows/exact:*"] == 3


def test_struct_fields_are_audited_as_columns(warehouse):
    kind = (
        "STRUCT(width INT, site TEXT)" if warehouse.engine == "duckdb" else "(width INT, site TEXT)"
    )
    warehouse.execute(
        f"CREATE TYPE crate AS {kind}; CREATE TABLE crates AS SELECT i AS id, "
        "CAST(ROW(i * 7 % 30, CASE WHEN i % 10 = 0 THEN 'N/A' ELSE 's' || i % 3 END) AS crate) "
        "AS box FROM generate_series(1, 300) AS numbers(i)"
    )
    assert alarms(warehouse.audit("crates")) == {"placeholders/text:box.site": 30}
    assert warehouse.audit("crates", where="box.width < 15", sample=100).rows == 150


def test_fifteen_hundred_columns(warehouse):
    values = (f"CAST((i * {7 + 2 * at} + i * i) % 101 AS SMALLINT) AS f{at}" for at in range(1499))
    warehouse.execute(
        f"CREATE TABLE wide AS SELECT {', '.join(values)}, "
        "CASE WHEN i % 10 = 0 THEN 'N/A' ELSE 's' || i % 3 END AS site "
        "FROM generate_series(1, 30) AS numbers(i); INSERT INTO wide SELECT * FROM wide LIMIT 2"
    )
    report = warehouse.audit("wide")
    assert (
        alarms(report).items() >= {"duplicate_rows/exact:*": 2, "placeholders/text:site": 3}.items()
    )
    assert report.columns == 1500


def test_a_column_that_raises_costs_that_column_only(warehouse):
    table = clean()
    table |= {"material": planted(table["material"], "?"), "n": planted(["1"] * 400, "a secret")}
    name = warehouse.table(table)
    warehouse.execute(f"CREATE VIEW {name}_typed AS SELECT id, material, n::INT AS n FROM {name}")
    report = warehouse.audit(f"{name}_typed")
    assert [finding.fingerprint for finding in report.findings] == ["placeholders/text:material"]
    assert [entry.column for entry in report.not_checked] == ["n"]
    assert report.exit_status() == 2
    assert "secret" not in str(report.to_dict())


@pytest.mark.engines("postgres")
def test_a_role_that_may_read_some_columns_on_one_connection(warehouse):
    name = warehouse.table(clean() | {"site": planted(["a", "b"] * 200, "N/A")})
    warehouse.execute(
        "CREATE ROLE analyst LOGIN PASSWORD 'p@ss' CONNECTION LIMIT 1;"
        f"GRANT SELECT (id, site) ON {name} TO analyst"
    )
    url = warehouse.url.replace("postgres@", "analyst:p%40ss@")
    report = warehouse.verified(pipelie_sql.audit(name, url=url, sample=200))
    assert [finding.fingerprint for finding in report.findings] == ["placeholders/text:site"]
    assert {e.column for e in report.not_checked} == {"material", "amount", "email", "sold_at"}


def test_a_table_s_own_row_hash_is_not_the_sample_s(warehouse):
    name = warehouse.table(clean() | {"_ROW_HASH": range(400), "_row_hash_": range(400)})
    assert warehouse.audit(name, sample=200).not_checked == []


_CHARACTERS = st.characters(exclude_categories=["Cs"], exclude_characters="\0")
_NAMES = st.text(_CHARACTERS, min_size=1, max_size=12) | st.sampled_from(
    ["select", *"cvn*", "_sample", "_row_hash", "_q", "_a0", "rowid", "a.b", "%s", ":x", 'q"']
)
_VALUES = st.sampled_from(
    [
        st.integers(-(2**63), 2**63 - 1),
        st.integers(0, 3),
        st.floats(),
        st.text(_CHARACTERS, max_size=8) | st.sampled_from(["N/A", "it's", "\\", "1.5"]),
        st.dates(),
        st.booleans(),
    ]
)


@st.composite
def tables(draw):
    names = draw(st.lists(_NAMES, min_size=1, max_size=4, unique_by=str.casefold))
    rows = draw(st.integers(1, 25))
    cells = [st.none() | draw(_VALUES) for _ in names]
    return {
        n: draw(st.lists(c, min_size=rows, max_size=rows))
        for n, c in zip(names, cells, strict=True)
    }


@settings(max_examples=25)
@given(table=tables(), name=_NAMES, sample=st.sampled_from([None, 10]))
def test_counts_agree_with_python_for_any_names_and_values(warehouse, table, name, sample):
    warehouse.table(table, name=f"any {name}")
    key = next(iter(table))
    report = warehouse.audit(quoted(f"any {name}"), key=[key], sample=sample, time_column="none")
    assert report.not_checked == []
    counts = {finding.fingerprint: finding.evidence.get("rows") for finding in report.findings}

    def surplus(*columns):
        rows = list(zip(*columns, strict=True))
        return len(rows) - len({tuple("NaN" if v != v else v for v in row) for row in rows})

    assert report.rows == len(table[key])
    assert counts.get("duplicate_rows/exact:*", 0) == surplus(*table.values())
    assert counts.get(f"duplicate_rows/key_not_unique:{key}", 0) == surplus(table[key])
    assert counts.get(f"duplicate_rows/key_null:{key}", 0) == table[key].count(None)
    for column, values in table.items():
        assert (f"degenerate/all_null:{column}" in counts) == (set(values) == {None})
        non_finite = sum(isinstance(value, float) and not isfinite(value) for value in values)
        assert counts.get(f"impossible_values/non_finite:{column}", 0) == non_finite

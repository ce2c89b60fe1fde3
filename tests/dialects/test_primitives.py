"""Each thing that a dialect must be able to say, stated once and run on every engine."""

import json
import math
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import pytest
from sqlglot import exp

from pipelie_sql.engine.tables import open_table
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.types import Kind

ODD = 'it\'s \\ "100%" `{x}` $1 ?\n\t\u200bé😀'
MOMENT = datetime(2021, 3, 1, 22, 30, 15, 250000)
INDIA = timezone(timedelta(hours=5, minutes=30))
COLUMNS = {
    "n": [0, 1, 2, 3],
    "whole": [7, -7, 2**53 + 1, None],
    "real": [0.0, -0.0, math.nan, -math.inf],
    "money": [Decimal("1.25"), Decimal("-0.5"), Decimal("1.25"), None],
    "flag": [True, False, True, None],
    "word": ["{N/A}\t", "one 1\ntwo 22", ODD, None],
    "day": [date(1970, 1, 2), date(1, 1, 1), date(9999, 12, 31), None],
    "clock": [MOMENT, datetime(1969, 12, 31, 23, 59, 59), MOMENT, None],
    "instant": [MOMENT.replace(tzinfo=INDIA), MOMENT.replace(tzinfo=UTC), None, None],
    "payload": [{"a": 1}, {"a": 1}, {"a": 2}, None],
}
SECONDS = MOMENT.replace(tzinfo=UTC).timestamp()


def rank_among(term, c):
    return sql.over(exp.RowNumber(), [term], [c["n"].value])


# From a name to the SQL, given the dialect and the columns, and its value in each row.
PRIMITIVES = {
    "integer as number": (lambda d, c: c["whole"].number, [7, -7, 2.0**53, None]),
    "decimal as number": (lambda d, c: c["money"].number, [1.25, -0.5, 1.25, None]),
    "boolean as number": (lambda d, c: c["flag"].number, [1, 0, 1, None]),
    "date as number": (lambda d, c: c["day"].number, [86400, -62135596800, 253402214400, None]),
    "timestamp as number": (lambda d, c: c["clock"].number, [SECONDS, -1, SECONDS, None]),
    "instant as number": (lambda d, c: c["instant"].number, [SECONDS - 19800, SECONDS, None, None]),
    "integer as text": (lambda d, c: c["whole"].text, ["7", "-7", "9007199254740993", None]),
    "text as it is": (lambda d, c: c["word"].text, COLUMNS["word"]),
    "a wide integer as it is": (lambda d, c: c["whole"].value, COLUMNS["whole"]),
    "JSON keeps its NULL": (lambda d, c: sql.is_null(c["payload"].text), [False] * 3 + [True]),
    "an odd literal": (lambda d, c: sql.one_of(c["word"].text, [ODD]), [False, False, True, None]),
    "is finite": (lambda d, c: d.is_finite(c["real"].number), [True, True, False, False]),
    "a date": (
        lambda d, c: c["day"].value.eq(d.moment(datetime(1970, 1, 2, 9), c["day"])),
        [True, False, False, None],
    ),
    "a timestamp": (
        lambda d, c: c["clock"].value.eq(d.moment(MOMENT, c["clock"])),
        [True, False, True, None],
    ),
    "an instant": (
        lambda d, c: c["instant"].value.eq(d.moment(MOMENT, c["instant"])),
        [False, True, None, None],
    ),
    "a match past a line break": (
        lambda d, c: c["word"].matches("2{2}"),
        [False, True, False, None],
    ),
    "anchors hold the whole text": (
        lambda d, c: c["word"].matches("^two|1$|^[{]"),
        [True, False, False, None],
    ),
    "a code point": (
        lambda d, c: c["word"].matches(r"[\u200B-\u200D]"),
        [False, False, True, None],
    ),
    "replace all": (
        lambda d, c: d.replace_all(sql.literal("a1b22"), "[0-9]+", "#"),
        ["a#b#"] * 4,
    ),
    "trim": (lambda d, c: d.trim(c["word"].text, "{}\t"), ["N/A", *COLUMNS["word"][1:]]),
    "translate": (lambda d, c: d.translate(sql.literal("abcab"), "ab", "x"), ["xcx"] * 4),
    "length in characters": (
        lambda d, c: sql.expression("LENGTH(:x)", x=c["word"].text),
        [6, 12, len(ODD), None],
    ),
    "a tiny quotient": (lambda d, c: sql.expression("CEIL(1 / 30000000)"), [1] * 4),
    "a remainder's sign": (
        lambda d, c: sql.expression(":x % 4", x=c["whole"].value),
        [3, -3, 1, None],
    ),
    "a hash of NULL": (lambda d, c: sql.is_null(d.hash([c["word"].value])), [False] * 4),
    "a hash of values alone": (
        lambda d, c: d.hash([c["n"].value]).eq(d.hash([sql.expression(":n + 0", n=c["n"].value)])),
        [True] * 4,
    ),
    "equal hashes": (lambda d, c: rank_among(d.hash([c["money"].value]), c), [1, 1, 2, 1]),
    "one zero in a hash": (lambda d, c: rank_among(d.hash([c["real"].value]), c), [1, 2, 1, 1]),
    "partition by a float": (lambda d, c: rank_among(c["real"].value, c), [1, 2, 1, 1]),
    "partition by JSON": (lambda d, c: rank_among(c["payload"].value, c), [1, 2, 1, 1]),
    "one in one": (lambda d, c: d.one_in([c["word"].value], 1), [True] * 4),
}


@pytest.fixture
def opened(warehouse):
    with open_table(warehouse.table(COLUMNS), warehouse.url) as (connection, table):

        def rows(select):
            packed = table.dialect.pack(list(map(exp.column, select.named_selects)))
            found = connection.fetch(table.dialect.render(sql.select({"r": packed}, select)))
            return sorted((json.loads(row) for (row,) in found), key=str)

        yield table, rows


def test_each_primitive_has_one_meaning(opened):
    table, rows = opened
    columns = {column.name: column for column in table.columns}
    trees = [build(table.dialect, columns) for build, _ in PRIMITIVES.values()]
    _, *values = zip(
        *rows(table.select(sql.numbered("v", [columns["n"].ref, *trees]))), strict=True
    )
    found = dict(zip(PRIMITIVES, map(list, values), strict=True))
    assert found == {name: expected for name, (_, expected) in PRIMITIVES.items()}
    assert [column.kind for column in table.columns] == [
        *(Kind.INTEGER, Kind.INTEGER, Kind.FLOAT, Kind.DECIMAL, Kind.BOOLEAN, Kind.TEXT),
        *(Kind.DATE, Kind.TIMESTAMP, Kind.INSTANT, Kind.JSON),
    ]


def test_stacks_samples_and_repeats(opened):
    table, rows = opened
    dialect, n, money = table.dialect, table.find("n"), table.find("money")
    wide = table.select({"k": n.value, "a": n.number, "b": money.number})
    cells = dialect.stack(sql.subquery(wide), [exp.column("a"), exp.column("b")], "c", "v", ["k"])
    assert sorted(rows(cells), key=lambda cell: cell[:2]) == [
        [k, c, v] for k, b in enumerate([1.25, -0.5, 1.25, None]) for c, v in enumerate([k, b])
    ]

    def counted(select):
        return rows(sql.select({"total": sql.count()}, select))

    assert counted(dialect.sample(table, [n], 1.0)) == [[4]]
    assert counted(dialect.repeats(table, [n])) == [[0]]
    assert counted(dialect.repeats(table, [money, table.find("clock")])) == [[1]]


def test_aliases_and_names_do_not_clash(warehouse):
    name = warehouse.table({"clash": [1, 1, 2], "select": ["a", "b", "c"]}, name="clash")
    with open_table(name, warehouse.url) as (connection, table):
        inner = table.select({"n": table.find("clash").value, "start": table.find("select").value})
        shadowed = sql.query("SELECT start, SUM(n) AS n GROUP BY start HAVING SUM(n) > 1")
        statement = table.dialect.render(shadowed.from_(sql.subquery(inner)))
        assert connection.fetch(statement) == [("c", 2)]

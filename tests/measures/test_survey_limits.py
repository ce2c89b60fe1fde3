"""A column on each side of the surveys' limits. All of a kind share one table and one survey."""

from sqlglot import exp

from pipelie_sql.engine.executor import Executor
from pipelie_sql.engine.tables import open_table
from pipelie_sql.measures.aggregates import RowsByValue
from pipelie_sql.measures.base import Scope
from pipelie_sql.measures.faults import text_rows
from pipelie_sql.measures.numbers import NumberSurvey
from pipelie_sql.measures.text import LONG, Text, TextSurvey


def word(number):
    return "".join("bcdfghjklm"[int(digit)] for digit in f"{number:03}")


def labels(common, each, rare, rare_each=1):
    return [word(n) for n in range(common)] * each + [
        word(500 + n) for n in range(rare)
    ] * rare_each


def is_category(text):
    return text.is_category


# Each limit: what is false of the first column and true of the second.
TEXT = {
    "rare rows": (is_category, labels(3, 18, 23, 2), labels(3, 19, 22, 2)),
    "rare labels": (is_category, labels(10, 20, 71), labels(10, 20, 70)),
    "few labels": (is_category, labels(2, 30, 20), labels(3, 20, 20)),
    "rare rows beside few labels": (is_category, labels(2, 45, 11), labels(2, 45, 10)),
    "shared rows": (is_category, labels(9, 4, 0), labels(9, 5, 0)),
    "a long rare label": (
        lambda text: len(text.values) == 4,
        [*labels(3, 20, 0), "z" * 16],
        [*labels(3, 20, 0), "z" * 15],
    ),
    "a long label": (lambda text: text.values or text.withheld, ["z" * 201] * 9, ["z" * 200] * 9),
    "the only day": (
        lambda text: "2024-03-05" in text.values,
        ["2024-03-05"] * 89 + ["2024-03-06"] * 11,
        ["2024-03-05"] * 91 + ["2024-03-06"] * 9,
    ),
    "a long shape": (lambda text: LONG in text.shapes, ["7" * 48], ["7" * 49]),
    "lengths": (lambda text: 1 in text.lengths, ["z", "z" * 13], ["z", "z" * 12]),
    "shapes": (
        lambda text: sum(text.shapes.values()) == text.filled,
        ["7" * (1 + n % 30) + ("", "+", "*")[n // 30] for n in range(61)],
        ["7" * (1 + n % 30) + ("", "+", "*")[n // 30] for n in range(60)],
    ),
}

VALUE = 123000.0  # only a round number leaves exactly


def around(rows, beside, others=0):
    far = [n * 1000.5 for n in range(others)]
    return [VALUE] * rows + [VALUE - 1, VALUE + 1] * beside + far


def is_exact(numbers):
    return any(point.value == VALUE and point.is_exact for point in numbers.points)


NUMBERS = {
    "a spike": (is_exact, around(19, 5, 100), around(20, 5, 100)),
    "a dominant value": (is_exact, around(20, 10, 21), around(20, 10, 20)),
    "a spike between quantiles": (
        lambda numbers: any(point.rows > 5 for point in numbers.points),
        around(9, 2, 1500),
        around(10, 2, 1500),
    ),
    "even values": (
        lambda numbers: numbers.is_even,
        [n + 0.5 * (n == 4) for n in range(20)],
        [n + 0.5 * (n == 5) for n in range(20)],
    ),
    "nearly even values": (
        lambda numbers: numbers.is_even,
        [n + 0.00011 * (n == 1) for n in range(20)],
        [n + 0.00009 * (n == 1) for n in range(20)],
    ),
}


def sides(duckdb, survey, limits):
    columns = [column for _, *pair in limits.values() for column in pair]
    rows = max(map(len, columns))
    padded = {f"x{at}": column + [None] * (rows - len(column)) for at, column in enumerate(columns)}

    def ask(table):
        return (yield list(map(survey, table.columns)))

    with open_table(duckdb.table(padded), duckdb.url) as (connection, table):
        found = iter(Executor(connection, Scope(table, rows)).answer(ask(table)))
    return {
        name: (bool(rule(next(found))), bool(rule(next(found))))
        for name, (rule, *_) in limits.items()
    }


def test_the_limits_of_the_text_survey(duckdb):
    assert sides(duckdb, TextSurvey, TEXT) == dict.fromkeys(TEXT, (False, True))


def test_the_limits_of_the_number_survey(duckdb):
    assert sides(duckdb, NumberSurvey, NUMBERS) == dict.fromkeys(NUMBERS, (False, True))


def test_the_limits_that_choose_the_cheaper_sql(duckdb):
    with open_table(duckdb.table({f"x{at}": [1] for at in range(30)}), duckdb.url) as (_, table):
        column = table.columns[0]
        counts = [text_rows(column, Text(rows, distinct=10), exp.true()) for rows in (100, 101)]
        assert [isinstance(count, RowsByValue) for count in counts] == [False, True]
        assert [Scope(table, rows).about(100) == exp.true() for rows in (150, 151)] == [True, False]
        assert len(Scope(table).hashed_values()) == 24

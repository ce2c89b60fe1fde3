"""A case on each side of the thresholds that judge counts of rows."""

from datetime import date, timedelta
from types import SimpleNamespace

from pipelie_sql.checks import (
    broken_dependency,
    duplicate_rows,
    informative_missingness,
    payload,
    volume,
)
from pipelie_sql.checks.shared import locate, typed_text
from pipelie_sql.commands.leakage.checks import offsets, proxies, splits
from pipelie_sql.core.findings import Severity
from pipelie_sql.measures.numbers import Numbers
from pipelie_sql.measures.payload import PayloadKey, Payloads
from pipelie_sql_dialects.types import Kind
from tests.checks.summaries import both_sides, column, drive, each, in_turn, numbers, subject, text

DAY = date(2024, 3, 1)


def conflict(odd=20, novel=0, codes=50, descriptions=20, top=100):
    pair = broken_dependency._Pair(0, 0, codes, descriptions, 1000, odd, novel, 0)
    return broken_dependency._is_conflict(pair, "city", text(top=top))


test_dependencies = both_sides(
    rare=(conflict, 20, 21),
    stray=(lambda n: conflict(n, n), 80, 81),
    novel=(lambda n: conflict(50, n), 35, 34),
    fewest_descriptions=(lambda n: conflict(50, 50, descriptions=n), 8, 7),
    rows_per_code=(lambda n: conflict(codes=n), 200, 201),
    most_alike=(lambda n: conflict(top=n), 700, 701),
)


def moved(missing, present):
    return informative_missingness._is_large(
        {0: 1000 - missing, 1: missing}, {0: 1000 - present, 1: present}
    )


def predicts(missing, present):
    """Each is the rows where the target is false, and those where it is true."""
    table = subject([column("y", Kind.BOOLEAN), column("x")], sum(missing + present), target="y")
    totals = dict(enumerate(map(sum, zip(missing, present, strict=True))))
    answers = in_turn([sum(present)], [totals, dict(enumerate(present))])
    return drive(informative_missingness.predicts_target(table), answers)[0]


def names_each_class(classes):
    steps = informative_missingness.target_classes(column("y"))
    _, (_, names) = drive(steps, in_turn(numbers(each(range(classes)))))
    return names[0] == "0"


test_missingness = both_sides(
    significance=(lambda n: predicts((100 - n, n), (500, 500)), 69, 68),
    fewest_rows=(lambda n: predicts((0, n), (900, 100)), 10, 9),
    most_classes=(names_each_class, 12, 13),
    mix_moved=(lambda n: moved(n, 400), 551, 549),
    rate_ratio=(lambda n: moved(n, 50), 151, 149),
    rate_rise=(lambda n: moved(n, 10), 61, 59),
)


def reloaded(in_blocks, elsewhere=0, others=1000):
    table = subject(rows=others + in_blocks)
    return duplicate_rows._reload_severity(table, in_blocks + elsewhere, in_blocks)


test_reloads = both_sides(
    block=(reloaded, 9, 8),
    most_reloaded=(reloaded, 4000, 4001),
    no_chance=(lambda n: reloaded(20, n, 10_000), 50, 51),
    high_chance=(lambda n: reloaded(300, n), 200, 201),
    low_chance=(lambda n: reloaded(300, n) is Severity.CRITICAL, 20, 21),
    critical_share=(lambda n: reloaded(n, others=1980) is Severity.CRITICAL, 21, 20),
)


def renamed(name="total", share=0.5, kind="number"):
    def change(name, size, kind):
        return payload.Change(
            PayloadKey(name, {kind: {}}), SimpleNamespace(since=DAY, size=size), []
        )

    return payload._successor(change("quantity", -0.5, "number"), [change(name, share, kind)])


def appears(before, after):
    days = [DAY + timedelta(n) for n in range(40)]
    held = dict(zip(days, [before] * 30 + [after] * 10, strict=True))
    return payload._changes(Payloads(each(days, 10_000), [PayloadKey("k", {"number": held})]))[0]


test_payloads = both_sides(
    least=(lambda n: appears(0, n), 1100, 900),
    absent=(lambda n: appears(n, 5000), 90, 110),
    smaller_share=(lambda share: renamed(share=share), 0.36, 0.34),
    larger_share=(lambda share: renamed(share=share), 0.71, 0.72),
    same_name=(lambda name: renamed(name, kind="string"), "qty", "qt"),
)


def catches_up(days=1, rows=100):
    spike = SimpleNamespace(since=DAY + timedelta(days), rows=rows)
    return volume._catches_up(spike, SimpleNamespace(variant="gap", until=DAY, rows=100))


test_backlogs = both_sides(
    delay=(catches_up, 3, 4),
    size=(lambda n: catches_up(rows=n), 150, 151),
)


def segment_columns(columns, labels):
    table = subject(column(f"c{n}", Kind.TEXT) for n in range(columns))
    summary = text(is_category=True, values=each(map(str, range(labels)), 5))
    return len(drive(locate.segment_columns(table), lambda asked: summary)[1]) == columns


test_segments = both_sides(
    most_columns=(lambda n: segment_columns(n, 2), 8, 9),
    most_labels=(lambda n: segment_columns(1, n), 100, 101),
    concentrated=(lambda share: locate._is_concentrated(share, 100, 0.1, 10_000), 0.8, 0.79),
    rarer_outside=(lambda share: locate._is_concentrated(share, 100, 0.6, 10_000), 0.91, 0.89),
    fewest_rows=(lambda n: locate._is_concentrated(1, n, 0.01, 10_000), 5, 4),
    z=(lambda n: locate._is_concentrated(0.9, n, 0.5, 10_000), 26, 24),
    chance=(lambda usual: locate._is_concentrated(1, 5, usual, 10_000), 0.15, 0.16),
)


def is_number(rows=1000, labels=50, zeros=0, shapes=None):
    marks = {"number": (rows, labels), "leading_zero": zeros}
    summary = text(marks=marks, shapes=shapes or {"9.9": rows})
    return typed_text._as_number(column("x", Kind.TEXT), summary, False)


test_typed_text = both_sides(
    nearly_all=(is_number, 900, 899),
    fewest_numbers=(lambda n: is_number(labels=n), 3, 2),
    padded=(lambda n: is_number(zeros=n), 10, 11),
    code_digits=(lambda n: is_number(shapes={"9" * n: 1000}), 4, 5),
    phone_digits=(lambda n: is_number(shapes={"9" * n: 900, "9": 100}), 8, 9),
)


def after_midnight(wrong=100, elsewhere=0, rows=100):
    return offsets.by_midnight({0: (rows, wrong), 12: (100, elsewhere), 13: (50, 0), 11: (50, 0)})


def proxy(right):
    """A feature that names the class in so many of its 1,000 rows."""
    cells = {(0, 0): right, (1, 1): right, (0, 1): 1000 - right, (1, 0): 1000 - right}
    return proxies._judge(column("x", Kind.TEXT), column("y", Kind.TEXT), cells)


def by_order(shift):
    """Two classes, each spread evenly over 73 bins, and so many bins apart."""
    cells = {(n + shift * y, y): 10 for n in range(73) for y in (0, 1)}
    return proxies._judge(column("x"), column("y"), cells)


def in_bands(bands):
    """A feature that cuts the target into bands, and so explains 1 - 1 / bands² of it."""
    cells = {(y * bands // 100, y): 10 for y in range(100)}
    return proxies._judge(column("x"), column("y"), cells)


def overlaps(equal_rows, top=10):
    """Rows that are equal across a split, where `top` of 1,000 share a value of the target."""
    target, split = column("y"), column("side", Kind.TEXT)
    setup = SimpleNamespace(split=split, target=target, event_time=None, features=lambda _: [])
    answers = in_turn([[[2]], [[equal_rows]]], [Numbers(filled=1000, top=top)])
    return drive(splits.split_overlap(setup, subject([target, split])), answers)[0]


test_leakage = both_sides(
    times_chance=(overlaps, 100_001, 99_999),
    rarely_equal=(lambda n: overlaps(10**6, n)[0].severity is Severity.CRITICAL, 20, 21),
    explained=(lambda n: offsets.by_gap([[2, n]], 100), 90, 89),
    paired=(lambda n: offsets.by_key_time({0: (400, 400), 2: (n, 0)}), 100, 99),
    fewest_rows=(after_midnight, 20, 19),
    confined=(lambda n: after_midnight(100 - n, n), 1, 2),
    most_affected=(lambda n: after_midnight(rows=n), 600, 601),
    high_auc=(by_order, 51, 49),
    high_class_association=(proxy, 950, 945),
    high_rank_association=(in_bands, 5, 4),
    fewest_minority_rows=(lambda n: proxies._varies({(0, 0): 100, (0, 1): n}), 10, 9),
)

"""A case on each side of every threshold by which text is judged."""

from collections import Counter
from string import ascii_lowercase

from pipelie_sql.checks import mixed_types, parse_carnage, placeholders, truncation
from pipelie_sql.checks.vocabulary_collisions import grouping
from pipelie_sql.checks.vocabulary_collisions.stand_ins import _swapped
from pipelie_sql.core.knowledge.labels import US_STATES
from pipelie_sql.measures.text import WORDS, Frequency
from tests.checks.summaries import both_sides, each, run, text


def placeholder(value, rows=10, name="label", filled=1010, distinct=10, widths=(), **more):
    lengths = {width: Frequency(n) for width, n in dict(widths).items()}
    more = {"shapes": {WORDS: filled}, "placeholders": {value: rows}, "lengths": lengths} | more
    return run(placeholders.text, {name: text(filled, distinct, **more)})


def beside_states(states):
    labels = sorted(US_STATES)[:states] + [f"Q{n}" for n in range(10 - states)]
    return placeholder("NA", name="region", values=each(labels), mean_length=2)


test_placeholders = both_sides(
    choices=(lambda n: placeholder("None", distinct=n), 31, 30),
    titles=(lambda n: placeholder("Unknown", 1, distinct=n), 200, 201),
    stands_out=(lambda n: placeholder("Unknown", n, filled=100_000, distinct=10_000), 30, 29),
    noticeable=(lambda n: placeholder("Unknown", n, filled=100_000, distinct=250), 100, 99),
    bins=(lambda n: placeholder("None", distinct=n, shapes={}, marks={"number": 1000}), 9, 8),
    code_length=(lambda v: placeholder(v, distinct=40, widths={len(v): 1000}), "NULL", "UNK"),
    mostly_states=(beside_states, 8, 7),
    usual_width=(lambda n: placeholder("NA", distinct=40, widths={2: 900, 5: n}), 21, 20),
    place_code_length=(lambda n: placeholder("NA", name="country", mean_length=n), 6, 5.9),
)


def cut(pile=30, trimmed=2, near=2, further=2, limit=40, spaced=500, **more):
    """Distinct values at the limit, one under it, and at each of three lengths near and further."""
    labels = [pile, trimmed, *[near] * 3, *[further] * 3]
    lengths = {limit - less: Frequency(n, n) for less, n in enumerate(labels)}
    more = {"shapes": {WORDS: 1000}, "marks": {"spaced": spaced}, "lengths": lengths} | more
    return run(truncation.text_length, {"title": text(**more)})


def unpadded(full=85, short=5, width=5, longer=0, other=0, name="zip", zeros=0):
    shapes = {"9" * width: full, "9" * (width - 1): short, WORDS: other}
    shapes |= each("9" * (width + 1 + n) for n in range(longer))
    summary = text(sum(shapes.values()), shapes=shapes, marks={"leading_zero": zeros})
    return run(truncation.zeros_of_text, {name: summary})


test_truncation = both_sides(
    shortest_limit=(lambda n: cut(limit=n), 10, 9),
    round_length=(lambda n: cut(7, limit=n), 45, 44),
    smallest_pile=(lambda n: cut(n, 1, 1, 1), 5, 4),
    pile=(lambda n: cut(n, near=10, further=10), 30, 29),
    odd_pile=(lambda n: cut(n, near=10, further=10, limit=44), 80, 79),
    taper=(lambda n: cut(20, near=n, further=20), 12, 13),
    wall=(lambda n: cut(n, near=20, further=40), 24, 23),
    smallest_wall=(lambda n: cut(n, near=10, further=20), 15, 14),
    some_words=(lambda n: cut(15, near=10, further=20, spaced=n), 100, 99),
    nearly_fixed=(lambda n: cut(distinct=n, spaced=0), 50, 49),
    prose=(lambda n: cut(distinct=40, spaced=n), 200, 199),
    prose_shapes=(lambda n: cut(distinct=40, shapes=each("9" * k for k in range(n))), 30, 29),
    prose_limit=(lambda n: cut(distinct=40, limit=n), 20, 16),
    long_limit=(lambda n: cut(distinct=40, further=0, limit=n, mean_length=n), 50, 45),
    trimmed=(lambda n: cut(40, trimmed=n, distinct=50), 9, 10),
    spread=(lambda n: cut(trimmed=n, near=1, further=0), 1, 0),
    rise=(lambda n: cut(100, near=n), 8, 9),
    fewest_codes=(lambda n: unpadded(n, 2), 18, 17),
    nearly_all=(lambda n: unpadded(other=n), 10, 11),
    most_short=(lambda n: unpadded(60, n), 40, 41),
    stray_short=(lambda n: unpadded(100, n, name="ref", zeros=1), 9, 10),
    most_widths=(lambda n: unpadded(longer=n, name="ref", zeros=1), 1, 2),
    narrowest_text=(lambda n: unpadded(width=n), 4, 3),
)


def padded(counts, labels):
    return counts | each((f"other{n}" for n in range(labels - len(counts))), 100)


def abbreviated(long, short, labels=2):
    return grouping.by_abbreviation(padded({long: 9, short: 5}, labels))


def misspelt(word, edits=1, labels=2, rows=100):
    return grouping.by_spelling(padded({word: rows, word[:-edits] + "z" * edits: 10}, labels))


def in_both_cases(codes):
    lower = [letter * 2 for letter in ascii_lowercase[:codes]]
    return grouping.by_punctuation(each([*lower, *map(str.upper, lower)]))


def swapped(old, new, rows=1000, labels=4):
    def mix(label, n):
        return Counter({label: n, "a": 100, "b": rows - 100 - n})

    return list(_swapped({0: mix("old", old), 1: mix("new", new)}, 0, labels))


test_collisions = both_sides(
    few_labels=(lambda n: abbreviated("Pennsylvania", "Penn", n), 12, 13),
    capital_cuts=(lambda n: abbreviated("Pennsylvania", "PENN", n), 30, 31),
    two_initials=(lambda n: abbreviated("New York", "NY", n), 15, 16),
    any_initials=(lambda n: abbreviated("New York City", "NYC", n), 200, 201),
    fewest_letters_cut=(lambda long: abbreviated(long, "Car"), "Caravan", "Carpet"),
    most_letters_cut=(lambda long: abbreviated(long, "Car"), "Cartographer", "Cartographers"),
    known=(lambda n: grouping.by_abbreviation({"yes": n - 1, "y": 1, "maybe": 100 - n}), 70, 69),
    case_codes=(in_both_cases, 6, 7),
    many_labels=(lambda n: misspelt("Walnut", labels=n), 100, 101),
    long_label=(lambda word: misspelt(word, labels=101), "Mahogany", "Granite"),
    slip_rarity=(lambda n: misspelt("Walnut", rows=n), 100, 99),
    two_edits=(lambda word: misspelt(word, 2), "Administration", "Communication"),
    short_word=(misspelt, "Linen", "Wool"),
    missed=(lambda n: swapped(n, n), 10, 9),
    missed_by_labels=(lambda n: swapped(n, n, labels=100), 28, 27),
    same_z=(lambda n: swapped(20, n), 42, 45),
    same_share=(lambda n: swapped(10_000, n, 100_000), 13_300, 13_400),
)


def stray(numeric, rows=100, labels=20, others=10, name="level"):
    summary = text(rows, labels + others, {"number": (numeric, labels)})
    return run(mixed_types.among_numbers, {name: summary})


def units(rows=100, distinct=50):
    summary = text(100, distinct, shapes={"9 kg": rows - 10, "9 lb": 10})
    return run(mixed_types.among_numbers, {"load": summary})


test_mixed_types = both_sides(
    fewest_rows=(lambda n: stray(n - 1, n, labels=8, others=1), 10, 9),
    numeric=(stray, 90, 89),
    numeric_codes=(lambda n: stray(n, name="code"), 95, 94),
    tokens=(lambda n: stray(60, others=n), 3, 4),
    quantities=(units, 80, 79),
    sizes=(lambda n: units(distinct=n), 12, 11),
)


def unparsed(step, name, rows, shapes):
    return run(step, {name: text(rows, shapes=shapes)})


def styles(rows):
    return unparsed(parse_carnage.numbers, "load", 100, {"9.9": rows - 10, "9,9": 10})


test_parse_carnage = both_sides(
    strays=(lambda n: unparsed(parse_carnage.dates, "gene", 100, {"9-M": n}), 20, 21),
    numeric=(styles, 80, 79),
    fewest_rows=(lambda n: unparsed(parse_carnage.dates, "date", n, {"9999-99-99": 1}), 10, 9),
)

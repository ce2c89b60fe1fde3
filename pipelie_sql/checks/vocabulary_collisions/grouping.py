"""Groups of labels that mean one thing. Each group has its most common label first."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

from pipelie_sql.core.knowledge import labels
from pipelie_sql.core.knowledge.labels import CODE_LENGTH
from pipelie_sql.measures.base import SHARED_BY_ROWS

Counts = Mapping[str, int]  # most common first
Groups = list[list[str]]
_NEGATIONS = ("un", "in", "im", "ab", "a", "re", "de", "fe", "wo")
_MINOR_WORDS = ("of", "and", "the", "for")

# The more labels a column has, the more of them resemble each other by chance.
FEW_LABELS = 12  # among so few, even a cut word without a stop or a short slip is believed
TWO_INITIALS, ANY_INITIALS = 15, 200  # labels, among which two initials, or more, are believed
CAPITAL_CUTS = 30  # labels, among which capitals mark a cut word as a stop does
MANY_LABELS, LONG_LABEL = 100, 8  # among more, a slip is believed only in this many letters
CASE_CODES = 6  # groups; with more, case is what tells the codes apart
KNOWN = 0.7  # of the rows, for a vocabulary to be the column's
LETTERS_CUT = range(4, 10)  # fewer make another word (cargo), unless the cut is marked
SLIP_RARITY = 10  # times rarer than its label; a more common one is a label too
TWO_EDITS = 14  # letters, from which a label may hold two slips
SHORT_WORD = 4  # letters; such words have many real neighbours


def _by(meaning: Callable[[str], Hashable], counts: Counts) -> Groups:
    groups: dict[Hashable, list[str]] = defaultdict(list)
    for label in counts:
        if key := meaning(label):
            groups[key].append(label)
    return [group for group in groups.values() if len(group) > 1]


def merged(counts: Counts, groups: Groups) -> Counts:
    """The counts without the later labels of each group, which have their finding already."""
    variants = {label for group in groups for label in group[1:]}
    return {label: rows for label, rows in counts.items() if label not in variants}


def by_punctuation(counts: Counts) -> Groups:
    groups = _by(labels.normalised, counts)
    codes = [g for g in groups if len(g[0]) <= CODE_LENGTH and len(set(map(str.strip, g))) > 1]
    is_mixed_case = any(re.search("[a-z][A-Z]", label) for group in codes for label in group)
    if len(codes) > CASE_CODES or is_mixed_case:
        return [group for group in groups if group not in codes]
    return groups


def by_list(counts: Counts, listed: Iterable[Sequence[str]]) -> Groups:
    meanings = {labels.normalised(word): group[0] for group in listed for word in group}
    return _by(lambda label: meanings.get(labels.normalised(label)), counts) if meanings else []


def by_abbreviation(counts: Counts) -> Groups:
    if groups := _by_vocabulary(counts):
        return groups
    names = _by(labels.spelt_out, counts)
    names = [group for group in names if len({*map(tuple, map(labels.label_words, group))}) > 1]
    pairs = [*names, *_initials(counts), *_cut_words(counts)]
    return [sorted(group, key=lambda label: -counts[label]) for group in pairs]


def _by_vocabulary(counts: Counts) -> Groups:
    """By the vocabulary that knows the most rows, if it knows most of them."""
    keys = {label: labels.normalised(label) for label in counts}
    vocabularies = labels.everyday_words()
    widths = {len(key) for key in keys.values() if key.isalpha() and len(key) > 1}
    if len(widths) > 1 and min(widths) <= CODE_LENGTH:  # these lists are slow to load
        vocabularies = [*vocabularies, labels.countries(), labels.states(), labels.languages()]

    def coverage(vocabulary: Mapping[str, str]) -> int:
        return sum(rows for label, rows in counts.items() if keys[label] in vocabulary)

    best = max(vocabularies, key=coverage)
    if coverage(best) < KNOWN * sum(counts.values()):
        return []
    groups = _by(lambda label: best.get(keys[label]), counts)
    return [g for g in groups if any(len(keys[label]) > 1 or label.isdigit() for label in g)]


def _initials(counts: Counts) -> Groups:
    """NYC beside New York City. Among many labels, two letters match by chance."""
    shortest = 2 if len(counts) <= TWO_INITIALS else 3
    codes = {label.replace(".", ""): label for label in counts if label.isupper()}
    pairs = []
    for label in counts:
        words = [word for word in labels.label_words(label) if word not in _MINOR_WORDS]
        initials = "".join(word[0] for word in words).upper()
        if len(words) >= shortest and min(map(len, words)) > 1 and initials in codes:
            pairs.append([label, codes[initials]])
    return pairs if len(counts) <= ANY_INITIALS else []


def _cut_words(counts: Counts) -> Groups:
    """Calif. beside California. Without the full stop, cargo is not short for anything."""
    pairs = []
    for short in counts:
        stem = short.rstrip(".").casefold()
        is_marked = short.endswith(".") or (short.isupper() and len(counts) <= CAPITAL_CUTS)
        is_believed = is_marked or len(counts) <= FEW_LABELS
        if len(stem) < CODE_LENGTH or not stem.isalpha() or not is_believed:
            continue
        cuts = range(2, LETTERS_CUT.stop) if is_marked else LETTERS_CUT
        for long in counts:
            is_longer = long.isalpha() and len(long) - len(stem) in cuts
            is_cut = is_longer and long.casefold().startswith(stem)
            is_word = short.endswith(".") or not long.isupper()
            if is_cut and is_word and not _is_compound(stem, long, counts):
                pairs.append([long, short])
    return pairs


def _is_compound(stem: str, long: str, counts: Counts) -> bool:
    """Northeast beside North and East, or HighSchool beside High."""
    rest = long[len(stem) :]
    known = {label.casefold() for label in counts} | {"east", "west"}
    return rest[0].isupper() or rest.casefold() in known


def by_spelling(counts: Counts) -> Groups:
    most = max(counts.values(), default=0)
    keys = {label: " ".join(labels.label_words(label)) for label in counts}
    common = {label: keys[label] for label, rows in counts.items() if rows >= SHARED_BY_ROWS}
    rare = [label for label, rows in counts.items() if SLIP_RARITY * rows <= most]
    if not rare or not common:
        return []
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    groups: dict[str, list[str]] = defaultdict(list)
    peers = 0
    for label, key in keys.items():
        edits = 2 if len(key) >= TWO_EDITS else 1
        near = process.extract(key, common, scorer=OSA.distance, score_cutoff=edits, limit=4)
        others = [other for text, _, other in near if text != key and _is_slip(key, text)]
        best = max(others, key=counts.__getitem__, default=label)
        if SLIP_RARITY * counts[label] <= counts[best]:
            groups[best].append(label)
        elif others and label in common:
            peers += any(counts[other] >= counts[label] for other in others)
    found = [
        [usual, *slips] for usual, slips in groups.items() if _is_believable(usual, slips, counts)
    ]
    is_dense = peers > 0 and peers >= len(found) / 2  # here, near neighbours are ordinary
    return [] if is_dense else sorted(found, key=lambda group: -counts[group[0]])


def _is_slip(first: str, second: str) -> bool:
    """Not a different number, and not a different short word, as in Type A and Type B."""
    if re.findall(r"\d+|[<>=+%#$]", first) != re.findall(r"\d+|[<>=+%#$]", second):
        return False
    differing = set(first.split()) ^ set(second.split())
    if any(prefix + word in differing for word in differing for prefix in _NEGATIONS):
        return False
    return len(first) <= SHORT_WORD or max(map(len, differing), default=0) > CODE_LENGTH


def _is_believable(usual: str, slips: Sequence[str], counts: Counts) -> bool:
    if len(usual) <= SHORT_WORD:
        return len(usual) >= CODE_LENGTH and len(slips) > 1 and len(counts) <= FEW_LABELS
    if len(counts) > MANY_LABELS and len(usual) < LONG_LABEL:
        return False
    places = labels.countries()
    return not all(labels.normalised(label) in places for label in (usual, *slips))

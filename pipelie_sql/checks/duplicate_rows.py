"""Rows and keys that occur twice. Always counted over all rows, never from a sample."""

from collections.abc import Sequence
from math import inf

from pipelie_sql.core.findings import NotChecked, Note, Severity, is_ignored
from pipelie_sql.core.knowledge import roles
from pipelie_sql.core.phrasing import listed
from pipelie_sql.core.traits import Trait
from pipelie_sql.core.translated import translated
from pipelie_sql.measures import aggregates
from pipelie_sql.measures.base import Asking, Query, nested
from pipelie_sql.measures.faults import is_copy, may_repeat, repeat_signs, surplus
from pipelie_sql.measures.profile import profile_column
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.errors import suggestion
from pipelie_sql_dialects.types import TIMES, Column, Kind

from .base import Check, Steps, Subject

check = Check("duplicate_rows", "Rows and keys that occur more than once.", lambda subject: True)

CRITICAL_SHARE = 0.01  # of the rows; more copies show in any total
BLOCK = 10  # rows in a row, which do not all repeat by chance
DENSE = 0.9  # of a block's rows are copies; one may have changed between the loads
MOST_RELOADED = 0.8  # of the rows; a table with more copies repeats by nature
# The share of copies outside the blocks: negligible, low enough to be sure, and too high to tell.
NO_CHANCE, LOW_CHANCE, HIGH_CHANCE = 0.005, 0.02, 0.2
MOST_SORTED_UNSUSPECTED = 2_000_000  # rows; one sort of more is worth a screen first
MOST_LOADS = 4  # content that recurs more often than this recurs by nature
FEW_KINDS = 10  # possible contents for each row; with so few, a counter or a grid comes round again

EXACT = check.variant(
    "exact",
    meaning="Whole rows occur more than once, so every count and sum is too high. Critical above "
    "1% of rows. The count is of the surplus copies.",
    method="One unique column proves that there are none. Otherwise rows are screened by hash "
    "and then counted by comparing every column.",
    fix="Find the load that ran twice or the join that fans out, then delete the copies.",
    traits=Trait.ADDS_ROWS,
)
RELOADED = check.variant(
    "reloaded",
    meaning="A block of rows repeats earlier rows in all but their ids and load stamps: a load "
    "ran twice. Critical above 1% of rows, unless the columns allow only a few different rows.",
    method=f"In id order, runs of {BLOCK} rows that nearly all copy an earlier row, in a table "
    "whose other rows seldom do.",
    fix="Delete the later copies, and make the load idempotent: merge on the source's own key.",
    traits=Trait.ADDS_ROWS,
)
ALREADY_LOADED = check.variant(
    "already_loaded",
    Severity.CRITICAL,
    meaning="Rows of a batch at the gate are in the table already, perhaps under new ids or load "
    "stamps: a load ran twice. A warning for up to 1% of the rows, or where it may be a merge.",
    method="The batch's rows are looked up by content among the earlier rows, and set against "
    "how often the latest of those repeat one another.",
    fix="Check whether the batch was loaded twice, and drop the rows that the table has.",
    traits=Trait.ADDS_ROWS,
)
KEY_MISSING = check.variant(
    "key_missing",
    Severity.CRITICAL,
    meaning="The key names a column that the table does not have.",
    method="The catalog.",
    fix="Correct the key, or find where the column was renamed or dropped.",
)
KEY_NOT_UNIQUE = check.variant(
    "key_not_unique",
    Severity.CRITICAL,
    meaning="Several rows share a key, so a join on it multiplies rows. The count is of the "
    "surplus rows.",
    method="An exact count, in which NULL equals NULL. A primary key that the warehouse enforces "
    "is trusted.",
    fix="Remove the surplus rows at their source, or add the column that the key lacks.",
    traits=Trait.ADDS_ROWS,
)
KEY_NULL = check.variant(
    "key_null",
    meaning="The key, or part of it, is NULL. Such rows drop out of every join on it.",
    method="An exact count.",
    fix="Fill the key at its source, or keep these rows out of the table.",
    traits=Trait.EMPTIES,
)


@check.once
def key_columns(subject: Subject) -> Steps:
    table = subject.table
    lost = [name for name in subject.key_names if not table.find(name)]
    if missing := [name for name in lost if name not in table.unreadable]:
        hint = suggestion(missing[0], (column.name for column in table.fields))
        message = f"The key names {listed(missing)}, which the table does not have.{hint}"
        yield KEY_MISSING.found(", ".join(missing), message)
    elif lost:
        yield NotChecked(", ".join(subject.key_names), check.name, "the key cannot be read")
    elif subject.key and subject.rows:
        filled = yield [aggregates.filled(column) for column in subject.key]
        if min(filled) < subject.rows:
            at_fault = sql.any_of(*(sql.is_null(column.ref) for column in subject.key))
            yield KEY_NULL.found(subject.key, "The key is NULL, in whole or in part.", at_fault)


def witness(subject: Subject) -> list[Column]:
    """Columns that, if no two rows agree on them, rule out repeated keys and rows alike."""
    table, key = subject.table, subject.key
    declared = {table.find(name) for name in table.primary_key}
    is_enforced = table.key_is_enforced and (declared <= set(key) or not key)
    if is_enforced or (subject.options.no_exact_duplicates and not key):
        return []
    return key or ([subject.row_id] if subject.row_id else list(table.columns))


def fresh_columns(subject: Subject) -> list[Column]:
    """Those that a second load of the same rows would fill anew."""
    return [
        column
        for column in subject.table.columns
        if column == subject.row_id or _is_stamp(column) or roles.is_load_detail(column.name)
    ]


@check.once
def copies(subject: Subject) -> Steps:
    table, key, columns = subject.table, subject.key, witness(subject)
    if subject.options.no_exact_duplicates:
        yield Note("Whole-row duplicates were not counted (--no-exact-duplicates).")
    if not columns or subject.rows < 2:
        return
    screens = [repeat_signs(table, columns)]
    if not key and subject.scope.dialect.bills_by_column:
        screens.append(repeat_signs(table, table.columns))  # free now, a second bill later
    if not all(records[0][0] for records in (yield screens)):
        return
    asked = {"key": surplus(table, key)} if key else {}
    if not subject.options.no_exact_duplicates and not table.key_is_enforced:
        asked["row"] = surplus(table.narrowed(may_repeat(table, columns)), table.columns)
    answers = yield list(asked.values())
    counts = {name: int(records[0][0]) for name, records in zip(asked, answers, strict=True)}
    keys, rows = counts.get("key", 0), counts.get("row", 0)
    twins = (EXACT.found(None, ""), KEY_NOT_UNIQUE.found(key, ""))
    if any(is_ignored(twin, subject.options.ignore) for twin in twins):  # so judge each alone
        yield from judge(subject, 0, rows)
        rows = 0
    yield from judge(subject, keys, rows)


@translated
def judge(subject: Subject, keys: int, rows: int) -> Steps:
    if rows and subject.table.unreadable:
        reason = "some rows agree on every readable column, but not all columns can be read"
        yield NotChecked(None, check.name, reason)
        rows = 0
    row_severity, key_severity = _by_share(rows, subject), Severity.CRITICAL
    if rows == keys and row_severity is Severity.CRITICAL:  # one cause: the other is only noted
        key_severity = Severity.INFO
    elif rows == keys:
        row_severity = Severity.INFO
    if rows:
        message = "Some rows are exact copies of others."
        at_fault = is_copy(subject.key if rows == keys else subject.table.columns)
        yield EXACT.found(None, message, at_fault, severity=row_severity, rows=rows)
    if keys:
        whole = " They are all exact copies." if rows == keys else ""
        message = f"Some rows repeat the key of another.{whole}"
        at_fault = is_copy(subject.key)
        yield KEY_NOT_UNIQUE.found(subject.key, message, at_fault, severity=key_severity, rows=keys)


@translated
def _by_share(rows: int, subject: Subject) -> Severity:
    return Severity.CRITICAL if rows > CRITICAL_SHARE * subject.rows else Severity.WARNING


@check.once
def reloads(subject: Subject) -> Steps:
    table, row_id = subject.table, subject.row_id
    stamps = [c for c in table.columns if _is_stamp(c)]
    fresh = fresh_columns(subject)
    content = [column for column in table.columns if column not in fresh]
    order = [row_id] if row_id and row_id.kind is Kind.INTEGER else stamps[:1]
    is_possible = not subject.options.no_exact_duplicates and not table.unreadable
    if not is_possible or not order or len(content) < 2 or subject.rows < 2 * BLOCK:
        return
    is_large = subject.scope.is_sampled or subject.rows > MOST_SORTED_UNSUSPECTED
    if is_large and not (yield from _sample_has_copies(subject, content, order)):
        return
    ((copied, in_blocks, first, last),) = yield from _blocks(subject, content, order[0])
    severity = _reload_severity(subject, int(copied or 0), int(in_blocks or 0))
    if severity is None:
        return
    if (yield from _possible_contents(subject, content)) <= FEW_KINDS * subject.rows:
        severity = Severity.WARNING
    inside = sql.expression(
        ":x BETWEEN :first AND :last", x=order[0].number, first=float(first), last=float(last)
    )
    is_fresh = sql.negated(is_copy([*content, *order]))
    yield RELOADED.found(
        None,
        f"A block of rows repeats earlier ones in all but {listed(c.name for c in fresh)}.",
        sql.all_of(is_copy(content, order), inside, is_fresh),
        severity=severity,
        ordered_by=order[0].name,
    )


def _reload_severity(subject: Subject, copied: int, in_blocks: int) -> Severity | None:
    """None unless the copies in blocks stand out from those elsewhere."""
    elsewhere = copied - in_blocks
    chance = elsewhere / (subject.rows - in_blocks)
    stands_out = chance <= NO_CHANCE or (chance <= HIGH_CHANCE and in_blocks >= elsewhere)
    if not stands_out or not DENSE * BLOCK <= in_blocks <= MOST_RELOADED * subject.rows:
        return None
    return _by_share(in_blocks, subject) if chance <= LOW_CHANCE else Severity.WARNING


def _possible_contents(subject: Subject, content: Sequence[Column]) -> Asking[float]:
    """How many different rows small integers and a few labels allow. Others allow any number."""
    kinds = 1.0
    for column in content:
        profile = yield from profile_column(column, subject.scope)
        if column.kind is Kind.INTEGER and profile.ends and not subject.is_identifier(column):
            kinds *= profile.ends[1] - profile.ends[0] + 1
        elif profile.nulls < 1:
            kinds *= profile.distinct if profile.distinct and profile.distinct <= BLOCK else inf
    return kinds


def _is_stamp(column: Column) -> bool:
    is_named = roles.is_load_detail(column.name) or roles.suggests(column.name, roles.STAMP)
    return column.kind in TIMES and is_named


def _sample_has_copies(
    subject: Subject, content: Sequence[Column], order: Sequence[Column]
) -> Asking[bool]:
    """A reload of any size that matters leaves a few pairs even in a sample."""
    outputs = {"h": subject.scope.dialect.hash([c.value for c in content]), "x": order[0].number}
    repeats = nested(
        sql.select(outputs, subject.scope.sample()),
        "SELECT COUNT(*) AS n GROUP BY h HAVING MIN(x) < MAX(x)",
        "SELECT COALESCE(SUM(n - 1), 0) AS n",
    )
    ((copied,),) = yield from Query(repeats)
    return bool(0 < copied < MOST_RELOADED * subject.scope.sample_rows)


def _blocks(subject: Subject, content: Sequence[Column], order: Column) -> Query:
    """All copies, those in blocks that are nearly all copies, and where those blocks lie."""
    hashed = subject.scope.dialect.hash([column.value for column in content])
    return Query(
        nested(
            subject.table.select({"h": hashed, "x": order.number}),
            "SELECT h, x, MIN(x) OVER (PARTITION BY h) AS earliest, "
            "COUNT(*) OVER (PARTITION BY h) AS alike, ROW_NUMBER() OVER (ORDER BY x, h) AS place",
            "SELECT FLOOR(place / :block) AS block, CASE WHEN alike <= :most THEN h END AS h, "
            "CASE WHEN x > earliest THEN x END AS x",
            "SELECT block, COUNT(x) AS n, MIN(x) AS low, MAX(x) AS high, CASE WHEN "
            "COUNT(x) >= 0.9 * :block AND COUNT(DISTINCT h) >= 0.8 * :block THEN 1 ELSE 0 END "
            "AS dense GROUP BY block",
            # A reload begins and ends part-way through the blocks beside its dense ones.
            "SELECT n, low, high, MAX(dense) OVER "
            "(ORDER BY block ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) = 1 AS inside",
            "SELECT SUM(n) AS copied, SUM(CASE WHEN inside THEN n END) AS in_blocks, "
            "MIN(CASE WHEN inside THEN low END) AS low, "
            "MAX(CASE WHEN inside THEN high END) AS high",
            block=BLOCK,
            most=MOST_LOADS,
        )
    )

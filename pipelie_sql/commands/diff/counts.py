"""Counting the differences between two tables on one warehouse."""

from collections.abc import Callable

from sqlglot import exp

from pipelie_sql.measures.base import Asking, Query, nested
from pipelie_sql.measures.faults import repeat_signs
from pipelie_sql.measures.pairs import both, joined, tallied, totals
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr

from .layout import Differences, Layout
from .rows import changed_keys

MOST_PAIRS_PER_ROW = 4  # past this, joining on a key that repeats costs more than it saves
WIDEST_JOIN = 700  # columns of each side: a joined row can hold 1,664 on Postgres

_BY_ROW = """
SELECT SUM(l) AS left_rows, SUM(r) AS right_rows,
  SUM(GREATEST(l - r, 0)) AS missing, SUM(GREATEST(r - l, 0)) AS extra
"""
_BY_KEY = """
SELECT SUM(l) AS left_rows, SUM(r) AS right_rows,
  SUM(CASE WHEN r = 0 THEN l END) AS missing, SUM(CASE WHEN l = 0 THEN r END) AS extra,
  SUM(GREATEST(l - 1, 0)) AS left_repeats, SUM(GREATEST(r - 1, 0)) AS right_repeats,
  SUM(l * r) AS pairs
"""
_BY_PAIR = {
    "left_rows": "COUNT(_l._here)",
    "right_rows": "COUNT(_r._here)",
    "missing": "COUNT(*) - COUNT(_r._here)",
    "extra": "COUNT(*) - COUNT(_l._here)",
}


def differences(layout: Layout) -> Asking[Differences]:
    """One statement, unless keys repeat or the tables are very wide."""
    if not layout.key:
        rows = tallied(*layout.tables, [match.terms for match in layout.values])
        return _read((yield from totals(nested(rows, _BY_ROW))))
    paired, changed = yield from _joined(layout, _guarded_pairs)
    if not (paired["left_signs"] or paired["right_signs"]):
        return _read(paired, changed)

    # The join counted pairs of rows and not keys, but it clears a column in which no pair differs.
    n = yield from totals(nested(tallied(*layout.tables, [m.terms for m in layout.key]), _BY_KEY))
    if paired["left_signs"] and paired["right_signs"]:
        is_cheap = n["pairs"] <= MOST_PAIRS_PER_ROW * (n["left_rows"] + n["right_rows"])
        changed = (yield from _joined(layout, _pairs))[1] if is_cheap else {}
    suspects = [match for match in layout.values if changed.get(match.name, True)]
    recounts = yield [
        Query(nested(changed_keys(layout, match, *layout.tables), "SELECT COUNT(*) AS n"))
        for match in suspects
    ]
    return _read(n, {m.name: int(keys) for m, ((keys,),) in zip(suspects, recounts, strict=True)})


def _joined(
    layout: Layout, join: Callable[[Layout], exp.Select]
) -> Asking[tuple[dict[str, int], dict[str, int]]]:
    """A join's totals, and the pairs that differ by column. A wide table is joined in parts."""
    changed: dict[str, int] = {}
    for start in range(0, len(layout.values) or 1, WIDEST_JOIN):
        part = layout.only(layout.values[start : start + WIDEST_JOIN])
        paired = yield from totals(join(part))
        changed |= {match.name: paired[f"_c{at}"] for at, match in enumerate(part.values)}
    return paired, changed


def _read(n: dict[str, int], changed: dict[str, int] | None = None) -> Differences:
    return Differences(
        [n["left_rows"], n["right_rows"]],
        [n["missing"], n["extra"]],
        [n.get("left_repeats", 0), n.get("right_repeats", 0)],
        changed or {},
    )


def _pairs(layout: Layout, only_if: Expr | None = None) -> exp.Select:
    """A full join's totals, with the pairs that differ in each column (_c0, ...)."""
    keys = [terms for match in layout.key for terms in match.never_null]
    values = [layout.terms(match) for match in layout.values]
    left, right = (
        table.select(
            sql.numbered("_k", (terms[side] for terms in keys))
            | sql.numbered("_v", (terms[side] for terms in values))
            | {"_here": sql.literal(1)},
            only_if,
        )
        for side, table in enumerate(layout.tables)
    )
    is_pair = sql.expression("_l._here = _r._here")
    changes = (
        sql.count_where(sql.all_of(layout.is_changed(match, *both(f"_v{at}")), is_pair))
        for at, match in enumerate(layout.values)
    )
    outputs = {name: sql.expression(total) for name, total in _BY_PAIR.items()}
    return joined(outputs | sql.numbered("_c", changes), left, right, len(keys), "FULL")


def _guarded_pairs(layout: Layout) -> exp.Select:
    """`_pairs`, with each side's signs of a repeated key.

    If both sides have some, it joins no rows: a wrong key would make the join quadratic.
    """
    signs: dict[str, Expr] = {}
    screens = {}
    for side, name in enumerate(("left_signs", "right_signs")):
        signs[name] = sql.literal(0)
        if not layout.is_surely_unique(side):
            key = [match[side] for match in layout.key]
            screens[f"_{name}"] = repeat_signs(layout.tables[side], key).select
            signs[name] = sql.expression(f"(SELECT n FROM _{name})")
    is_linear = sql.expression(":left_signs = 0 OR :right_signs = 0", **signs)
    counts = _pairs(layout, is_linear if len(screens) == 2 else None)
    guarded = sql.select({name: exp.column(name) for name in counts.named_selects} | signs, counts)
    for name, screen in screens.items():
        guarded = guarded.with_(name, as_=screen, copy=False)
    return guarded

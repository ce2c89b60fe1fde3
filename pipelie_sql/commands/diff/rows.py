"""The queries that return a diff's rows at fault, on one warehouse."""

from sqlglot import exp

from pipelie_sql.measures.faults import is_copy
from pipelie_sql.measures.pairs import (
    Match,
    as_shown,
    differ,
    has_key_in,
    labelled,
    regrouped,
    stacked,
    term_columns,
)
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Table

from .layout import Layout

_SIDES = "lr"


class RowsAtFault:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.tables = as_shown(layout.left), as_shown(layout.right)
        self.render = layout.left.dialect.render

    def one_sided(self, side: int) -> str:
        if not self.layout.key:
            return self.render(self._surplus_copies(side))
        terms = [pair for match in self.layout.key for pair in match.never_null]
        others = self.tables[1 - side].select(sql.numbered("_k", (t[1 - side] for t in terms)))
        is_lost = sql.negated(has_key_in(others, [pair[side] for pair in terms]))
        return self.render(self.tables[side].stored(self.tables[side].columns, is_lost))

    def _surplus_copies(self, side: int) -> exp.Select:
        matches = self.layout.values
        terms, own = term_columns(len(matches)), exp.column(_SIDES[side])
        marks = {
            "_own": own,
            "_copy": sql.over(exp.RowNumber(), [*terms, own], [own]),
            "_others": sql.over(exp.Sum(this=exp.column(_SIDES[1 - side])), terms),
        }
        rows = stacked(*self.tables, [match.terms for match in matches])
        marked = sql.select(sql.numbered("_k", terms) | marks, rows)
        beyond = sql.select({}, marked, sql.expression("_own = 1 AND _copy > _others"))
        return labelled(beyond, zip((m[side].name for m in matches), terms, strict=True))

    def repeated(self) -> str:
        key = self.layout.key
        left, right = (is_copy([match[side] for match in key]) for side in (0, 1))
        rows = stacked(*self.tables, [match.terms for match in key], _is_copy=(left, right))
        side = sql.expression("CASE WHEN l = 1 THEN 'left' ELSE 'right' END")
        copies = sql.select({}, rows, exp.column("_is_copy"))
        return self.render(labelled(copies, [*self._key_outputs(), ("in_table", side)]))

    def changed(self, match: Match) -> str:
        keys = changed_keys(self.layout, match, *self.tables)
        values = [(name, exp.column(f"_{name}")) for name in ("left_value", "right_value")]
        return self.render(labelled(sql.select({}, keys), [*self._key_outputs(), *values]))

    def _key_outputs(self) -> list[tuple[str, Expr]]:
        key = self.layout.key
        return list(zip((match.name for match in key), term_columns(len(key)), strict=True))


def changed_keys(layout: Layout, match: Match, left: Table, right: Table) -> exp.Select:
    """A row for each key on both sides whose values differ. It holds where keys repeat, too."""
    width = len(layout.key)
    terms = [*(part.terms for part in layout.key), layout.terms(match)]
    rows = stacked(left, right, terms, _text=(match.left.text, match.right.text))
    *key, value = term_columns(width + 1)
    values = regrouped(rows, [*key, value], _text=sql.expression("MIN(_text)"))

    def of_each_side(template: str) -> tuple[Expr, Expr]:
        on_left, on_right = (sql.expression(template, n=exp.column(s), v=value) for s in _SIDES)
        return on_left, on_right

    if layout.tolerates(match):
        is_changed = sql.any_of(
            layout.is_changed(match, *of_each_side("MIN(CASE WHEN :n > 0 THEN :v END)")),
            layout.is_changed(match, *of_each_side("MAX(CASE WHEN :n > 0 THEN :v END)")),
            differ(*of_each_side("COUNT(CASE WHEN :n > 0 AND :v IS NULL THEN 1 END)")),
        )
    else:
        is_changed = sql.expression("MIN(LEAST(l, r)) = 0")
    shown = of_each_side("MIN(CASE WHEN :n > 0 AND l * r = 0 THEN _text END)")
    outputs = sql.numbered("_k", key) | {"_left_value": shown[0], "_right_value": shown[1]}
    on_both_sides = sql.expression("SUM(l) > 0 AND SUM(r) > 0")
    keys = sql.select(outputs, values, group_by=width)
    return keys.having(sql.all_of(on_both_sides, is_changed), copy=False)

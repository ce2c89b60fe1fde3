"""Whether a label that fills a batch has moved on, as a version does, or has collapsed."""

import secrets
from enum import Enum, auto

from pipelie_sql.core.knowledge import roles
from pipelie_sql.engine.tables import Source
from pipelie_sql.measures.base import SHARED_BY_ROWS, Query, nested
from pipelie_sql.measures.pairs import Match
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.canonical import canonical_hash
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column

from .lookup import Ask

MOST_LABELS = 10  # in the latest batch; with more, the column holds amounts or names
MOST_AT_ONCE = 1.5  # labels in use, on average, where each takes over from the last
LATE = 0.1  # of the table's life had passed when a newcomer was first seen
_VERSIONS = roles.vocabulary("version ver build release revision rev firmware sdk commit")

_SUMMARY = """
SELECT MIN(born) AS first_seen, MAX(died) AS last_seen, SUM(died - born) AS lives,
  COUNT(CASE WHEN lately > 0 THEN 1 END) AS labels, MIN(CASE WHEN ours = 1 THEN born END) AS since,
  SUM(lately) AS latest_rows, SUM(ours * lately) AS ours_lately,
  CASE WHEN MAX(label) = MAX(CASE WHEN ours = 1 THEN label END) THEN 1 ELSE 0 END AS is_last
"""


class Move(Enum):
    BY_DESIGN = auto()
    LIKELY = auto()
    COLLAPSE = auto()


def move_of(
    match: Match, batch: Source, earlier: Source, order: Column | None, latest: Expr, ask: Ask
) -> Move:
    """How the table's column came to the one value that the batch's holds. No label leaves."""
    (ours, theirs), salt = match, secrets.token_hex(8)
    our_hash = sql.expression("MIN(:h)", h=canonical_hash([match], salt))
    ((label,),) = ask(batch, Query(batch.table.select({"h": our_hash}, ours.is_filled)))
    is_ours = sql.one_of(canonical_hash([(theirs, ours)], salt), [int(label or 0)])
    x = order.number if order else sql.literal(0)
    lives = {
        "label": theirs.text,
        "born": sql.expression("MIN(:x)", x=x),
        "died": sql.expression("MAX(:x)", x=x),
        "lately": sql.count_where(latest),
        "ours": sql.expression("MAX(:is_ours)", is_ours=sql.when(is_ours, 1, 0)),
    }
    by_label = earlier.table.select(lives, theirs.is_filled, group_by=1)
    (summary,) = ask(earlier, Query(nested(by_label, _SUMMARY)))
    first, last, lived, labels, since, latest_rows, lately, is_last = summary
    if first is None:
        return Move.COLLAPSE
    life = float(last) - float(first)
    are_few = labels <= min(MOST_LABELS, latest_rows / SHARED_BY_ROWS)
    is_newcomer = since is None or float(since) > float(first) + LATE * life
    if are_few and life and float(lived) <= MOST_AT_ONCE * life:
        return Move.BY_DESIGN
    if roles.suggests(ours.name, _VERSIONS) and (is_newcomer or is_last):
        return Move.BY_DESIGN if lately else Move.LIKELY
    return Move.LIKELY if are_few and is_newcomer and lately else Move.COLLAPSE

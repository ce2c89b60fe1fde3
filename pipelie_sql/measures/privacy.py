"""Decides which columns and labels are private: by the settings, the name and the values' shape.

`screened` is the filter that every SELECT of labels passes, so a private one is in no result set.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches

from sqlglot import exp

from pipelie_sql.core.knowledge import patterns, personal, roles
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import Column, Table

from .base import Scope, nested

TYPO = 0.8  # a setting's name this like a column's was meant for it
MANY_IDS = 10  # values shaped like MRN-12345; fewer are the codes of products or plans
# Nobody's values, even in a private column.
ANSWERS = ("y", "n", "yes", "no", "true", "false", "0", "1")

_TRAITS = """
SELECT *, CASE WHEN :identifying THEN 1 ELSE 0 END AS identifying,
  CASE WHEN :prose THEN 1 ELSE 0 END AS prose,
  CASE WHEN :id_number THEN 1 ELSE 0 END AS id_number,
  CASE WHEN :given THEN 1 ELSE 0 END AS given_name,
  CASE WHEN :full_name THEN 1 ELSE 0 END AS full_name,
  CASE WHEN :thing THEN 1 ELSE 0 END AS thing
"""
# Shares are of the distinct values. Categories nearly always have some labels of one word, or
# words for things, so a column with neither holds people even if no given name is known.
_VERDICT = (
    """
    SELECT *, COUNT(*) OVER (PARTITION BY c) AS all_values,
      SUM(1 - identifying) OVER (PARTITION BY c) AS plain_values,
      SUM(prose) OVER (PARTITION BY c) AS sentences,
      SUM(id_number) OVER (PARTITION BY c) AS id_numbers,
      SUM(given_name * (1 - thing)) OVER (PARTITION BY c) AS given_names,
      SUM(full_name) OVER (PARTITION BY c) AS full_names,
      SUM(full_name * thing) OVER (PARTITION BY c) AS things
    """,
    """
    SELECT *, CASE WHEN :is_public THEN 0
      WHEN :is_private OR 2 * plain_values < all_values THEN 1
      WHEN :is_category THEN 0
      WHEN 2 * sentences >= all_values OR 3 * given_names > plain_values
        OR id_numbers >= :many_ids OR id_numbers > 0 AND :is_amount
        OR full_names >= GREATEST(2, 0.6 * plain_values) AND 3 * things <= full_names
      THEN 1 ELSE 0 END AS is_private
    """,
)
_WITHHELD = """
SELECT *, CASE WHEN :is_public OR :is_harmless THEN 0
  WHEN is_private = 1 OR identifying = 1 THEN 1
  WHEN :is_category THEN 0 ELSE given_name * full_name * (1 - thing) END AS withheld
"""


def is_private(column: Column, scope: Scope) -> bool:
    """Whether the settings or its name make the column private. Its values can do so too."""
    if _is_declared(column, scope):
        return True
    table = scope.table.name.table.rpartition("/")[2]
    return not is_public(column, scope) and personal.names_personal(column.name, table)


def is_public(column: Column, scope: Scope) -> bool:
    return _is_listed(column, scope.public) and not _is_declared(column, scope)


def _is_declared(column: Column, scope: Scope) -> bool:
    meant = (_meant(name, scope.table) or name for name in scope.private)
    return _is_listed(column, meant)


def _is_listed(column: Column, names: Iterable[str]) -> bool:
    """A struct's name stands for all its fields."""
    own = f"{column.name.casefold()}."
    return any(own.startswith(f"{name.strip(chr(34)).casefold()}.") for name in names)


def _meant(name: str, table: Table) -> str | None:
    """The column that a misspelt name was meant for."""
    if any(_is_listed(column, [name]) for column in table.fields):
        return None
    known = {column.name.casefold(): column.name for column in table.fields}
    return next((known[n] for n in get_close_matches(name.casefold(), known, 1, TYPO)), None)


def unknown_names(scope: Scope) -> Iterator[str]:
    """A note for each name in `private` or `public` that is no column of the table."""
    for setting, names in (("private", scope.private), ("public", scope.public)):
        for name in names:
            if not any(_is_listed(column, [name]) for column in scope.table.fields):
                meant = _meant(name, scope.table) if setting == "private" else None
                instead = f", so {meant} was kept private in its place" if meant else ""
                yield f"{name} is listed as {setting} but is no column of this table{instead}."


def screened(
    labels: Expr, columns: Sequence[Column], scope: Scope, keys: bool = False
) -> exp.Select:
    """`labels`, a row for each value `v` of column number `c`, with two more outputs.

    `is_private` is 1 throughout a private column, and `withheld` for each value that may not
    leave. With `keys` the values are keys of JSON, of which the column's name says nothing.
    """
    dialect, v = scope.dialect, exp.column("v")
    lower = exp.Lower(this=v)

    def among(vocabulary: Collection[str], removed: str) -> Expr:
        # One long literal is planned far faster than a list.
        word = dialect.replace_all(lower, removed, "")
        listed = f" {' '.join(sorted(vocabulary))} "
        return sql.expression("STRPOS(:listed, ' ' || :word || ' ') > 0", listed=listed, word=word)

    def numbered(chosen: Iterable[bool]) -> Expr:
        return sql.one_of(exp.column("c"), [at for at, is_so in enumerate(chosen) if is_so])

    return nested(
        labels,
        _TRAITS,
        *_VERDICT,
        _WITHHELD,
        identifying=dialect.matches(lower, personal.IDENTIFYING),
        prose=dialect.matches(v, personal.PROSE),
        id_number=dialect.matches(lower, personal.ID_NUMBER),
        many_ids=MANY_IDS,
        is_amount=numbered(roles.suggests(c.name, personal.AMOUNTS) for c in columns),
        given=among(personal.GIVEN_NAMES, personal.BESIDE_GIVEN_NAME),
        full_name=dialect.matches(v, personal.FULL_NAME),
        thing=sql.any_of(
            among(personal.THING_WORDS, " .*"),
            among(personal.THING_WORDS, ".* "),
            dialect.matches(lower, personal.THING_ENDINGS),
        ),
        is_public=numbered(is_public(column, scope) for column in columns),
        is_private=numbered((_is_declared if keys else is_private)(c, scope) for c in columns),
        is_category=numbered(not keys and personal.names_category(c.name) for c in columns),
        is_harmless=sql.any_of(
            sql.one_of(lower, ANSWERS),
            sql.one_of(sql.expression("SUBSTRING(v, 1, 10)"), patterns.MARKER_DATES),
        ),
    )


def may_repeat(label: str, column: Column, scope: Scope) -> bool:
    """Whether a stored label, which the table no longer holds, may be printed.

    Stricter than `screened`, which has the whole column to judge by.
    """
    if is_public(column, scope):
        return True
    lower = label.lower()
    if is_private(column, scope) or re.search(personal.IDENTIFYING, lower):
        return False
    ends = {lower.partition(" ")[0], lower.rpartition(" ")[2]}
    is_thing = ends & personal.THING_WORDS or re.search(personal.THING_ENDINGS, lower)
    is_given = re.sub(personal.BESIDE_GIVEN_NAME, "", lower) in personal.GIVEN_NAMES
    is_person = not is_thing and (is_given or re.search(personal.FULL_NAME, label))
    return personal.names_category(column.name) or not (
        is_person or re.search(personal.PROSE, label)
    )

"""The kinds of cliff."""

from pipelie_sql.core.traits import Trait

from ..base import Check
from ..shared.time_column import has_time_column

check = Check(
    "cliff",
    "Columns that changed from one day to the next.",
    has_time_column,
    traits=Trait.INCIDENT | Trait.STEP,
)

_STEP = "A step from one day to the next, not a slope, of at least {} and 6 standard errors."
_RELOAD = "Then reload from the first bad day."
_EMPTIED = " Critical while the column stays emptied."
_SPOILT = (
    *("placeholders/text", "placeholders/sentinel_number", "parse_carnage/mixed_formats"),
    *("payload/key_new", "payload/key_gone", "payload/type_changed"),
)
_RELABELLED = ("drift/distribution", "drift/categories_new", "drift/categories_lost")

NULLS = check.variant(
    "nulls",
    meaning="The share of NULLs jumped. A column that filled on the same day is named." + _EMPTIED,
    method="Exact counts per day. "
    + _STEP.format("8 points")
    + " A smaller one counts if it triples the share, to 4% or more, for three days.",
    fix=f"Look for a renamed source field or a join that stopped matching. {_RELOAD}",
    explained_by=("duplicate_rows/key_null",),
    retells=("drift/nulls_rose",),
    traits=Trait.EMPTIES | Trait.OF_NULLS,
)
EMPTY = check.variant(
    "empty",
    meaning="The share of empty or blank text jumped, which no test for NULL sees." + _EMPTIED,
    method=_STEP.format("10 points"),
    fix=f"Find what began to send empty text, and store NULL for what is unknown. {_RELOAD}",
    retells=("placeholders/text", *_RELABELLED),
    traits=Trait.EMPTIES,
)
DISTINCT = check.variant(
    "distinct",
    meaning="The number of distinct values a day collapsed or exploded.",
    method=_STEP.format("2.5 times"),
    fix=f"Look for a default that replaced real input, or a change of format. {_RELOAD}",
    explained_by=_SPOILT,
    retells=("degenerate/near_constant", "drift/became_constant", *_RELABELLED),
    traits=Trait.CHANGES_VALUES | Trait.OF_MIX | Trait.AS_RATIO,
)
LENGTH = check.variant(
    "length",
    meaning="The mean length of the text jumped, as when it is cut short, hashed or padded.",
    method=_STEP.format("a fifth"),
    fix=f"Look for a narrower field upstream, or a change of format. {_RELOAD}",
    explained_by=_SPOILT,
    retells=("truncation/text_length",),
    traits=Trait.CHANGES_VALUES | Trait.AS_RATIO,
)
SCALE = check.variant(
    "scale",
    meaning="The typical value jumped. Critical while it stays 8 times larger or smaller, which is "
    "a change of unit.",
    method="The geometric mean of each day. " + _STEP.format("1.5 times"),
    fix=f"Convert the new values to the old unit. {_RELOAD}",
    explained_by=_SPOILT,
    retells=("drift/scale_shift", "drift/distribution"),
    traits=Trait.CHANGES_VALUES | Trait.OF_LEVEL | Trait.AS_RATIO,
)
CATEGORY = check.variant(
    "category",
    meaning="The mix of labels jumped: one appeared, vanished, was renamed or took over.",
    method="Each common label's share. " + _STEP.format("20 points (8 if it came or went)"),
    fix="Check whether a source stopped, a label was renamed or a mapping changed on that day.",
    explained_by=(
        *_SPOILT,
        *(f"vocabulary_collisions/{v}" for v in ("punctuation", "abbreviation", "spelling")),
    ),
    retells=("vocabulary_collisions/synonym", *_RELABELLED),
    traits=Trait.CHANGES_VALUES | Trait.OF_MIX,
)
HOLLOW_ROWS = check.variant(
    "hollow_rows",
    meaning="Rows began to arrive with a time and a key but nothing else, so the count looks "
    "healthy. Critical while most rows are hollow.",
    method="Exact counts per day. " + _STEP.format("2 points"),
    fix=f"Look for a parser that swallows its errors, or a payload that moved. {_RELOAD}",
)

"""What the dbt hook must know of a warehouse, beyond its dialect."""

from collections.abc import Sequence
from dataclasses import dataclass

from .dialect import Dialect


@dataclass(frozen=True)
class Adapter:
    """The SQL here has `%(hole)s` holes, since it is finished in Jinja.

    `relation`, `database` and `schema` are quoted names. `relation_text` and `table_text` are
    quoted as text.
    """

    dialect: Dialect
    type_names: Sequence[str]  # all that the dialect tells apart, as the catalog spells them
    # Each column's name, its type, and whether it is collated. A row with no name holds instead
    # the reason why text cannot be checked.
    columns: str
    rolls_back: bool = False  # a failed hook undoes the build
    persists_docs: bool = True  # a failing hook does too, since they may carry policy tags
    staging_tables: str | None = None  # names that may be dbt's copies of new rows, if those last
    slow_trim: bool = False  # a pattern finds padded tokens faster than trimming does
    slow_to_plan: bool = False  # so text columns are stacked, and each screen stands once
    max_rows: int = 0  # by default, the most that the hook reads; 0 is no limit
    size: str | None = None  # the table's bytes, where those are what is billed
    max_bytes: int = 0

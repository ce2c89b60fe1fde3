"""The ways in which a table can break its contract."""

from pipelie_sql.checks.base import Check
from pipelie_sql.core.findings import Severity
from pipelie_sql.core.traits import Trait

check = Check("contract", "Breaches of the table's contract.", applies=lambda subject: True)
_IF_MEANT = "If the change is meant, change the contract."

PRESENCE = check.variant(
    "presence",
    Severity.CRITICAL,
    meaning="A column or a required JSON key is gone, or is NULL more often than the contract "
    "allows.",
    method="The catalog, and an exact count of NULLs.",
    fix=f"Look for a renamed source field or a join that stopped matching. {_IF_MEANT}",
    traits=Trait.EMPTIES,
)
EMPTINESS = check.variant(
    "emptiness",
    Severity.CRITICAL,
    meaning="Values are there but say nothing, such as the empty strings that a loader writes "
    "for a field it cannot find. With no column named, there are no rows.",
    method="An exact count of blank text, and of the values that the contract calls missing.",
    fix=f"Look for a renamed source field that the loader fills with a default. {_IF_MEANT}",
    traits=Trait.EMPTIES,
)
TYPE = check.variant(
    "type",
    Severity.CRITICAL,
    meaning="A column or a JSON key has another type than the contract's.",
    method="The catalog. Where values carry the type, as in CSV and JSON, an exact count.",
    fix=f"Find the value or the change upstream that altered the type. {_IF_MEANT}",
)
FORMAT = check.variant(
    "format",
    Severity.CRITICAL,
    meaning="Text does not have the contract's pattern, format or length.",
    method="An exact count. NULLs are left to `presence`.",
    fix=f"Convert the values where they are loaded. {_IF_MEANT}",
)
VALUES = check.variant(
    "values",
    Severity.CRITICAL,
    meaning="Values lie outside the contract's closed set.",
    method="An exact count. Text is compared exactly.",
    fix=f"Map the new values to known ones. {_IF_MEANT}",
    traits=Trait.CHANGES_VALUES,
)
RANGE = check.variant(
    "range",
    Severity.CRITICAL,
    meaning="Numbers or times lie outside the contract's bounds. With no column named, the "
    "number of rows does.",
    method="An exact count. NaN and the infinities lie outside every range.",
    fix=f"Look for a changed unit, a sentinel or a partial load. {_IF_MEANT}",
    traits=Trait.CHANGES_VALUES,
)
UNIQUE = check.variant(
    "unique",
    Severity.CRITICAL,
    meaning="Rows repeat what the contract calls unique. The count is of the surplus rows.",
    method="A screen by hash, then an exact count. In a key NULL equals NULL; in a column that "
    "is only unique, NULLs are left out.",
    fix=f"Find the load that ran twice or the join that fans out. {_IF_MEANT}",
    traits=Trait.ADDS_ROWS,
)
UNKNOWN = check.variant(
    "unknown",
    Severity.CRITICAL,
    meaning="A column or a JSON key is not in the contract: often the new name of an old field.",
    method="The catalog, and an exact count of the rows that hold another key.",
    fix=f"Check whether it is a renamed field, and map it to the old name. {_IF_MEANT}",
)

"""What only a sweep can see, because it remembers which tables there were."""

from pipelie_sql.checks.base import Check
from pipelie_sql.core.findings import Severity
from pipelie_sql.core.traits import Trait

check = Check(
    "sweep",
    "Tables that vanished, or that can no longer be checked.",
    traits=Trait.BREAKS_READERS | Trait.BY_CATALOG,
)

TABLE_VANISHED = check.variant(
    "table_vanished",
    Severity.CRITICAL,
    meaning="A table that an earlier sweep audited is no longer there, or no longer visible.",
    method="The catalog, against the history.",
    fix="Restore the table or its grant. If it is meant to be gone, sweep it with --accept.",
    traits=Trait.LOSES_ROWS,
)
NOT_CHECKED = check.variant(
    "not_checked",
    meaning="A sweep could not check all of a table. This code is in alerts and the history; the "
    "report lists the causes under not_checked.",
    method="The run's own errors and caps.",
    fix="Remove the cause that the message names.",
)

"""Finding the alarms that a user names."""

import sqlalchemy as sa

from pipelie_sql.state.history.alarms import Alarm, alarms, alarms_of, alarms_where
from pipelie_sql.state.history.queries import run_by_id
from pipelie_sql_dialects.errors import PipelieError

LARGEST_ID = 2**31 - 1


def alarm_named(db: sa.Connection, number: int) -> list[Alarm]:
    if found := 0 < number <= LARGEST_ID and alarms_where(db, alarms.c.id == number):
        return found
    raise PipelieError(f"There is no alarm {number}. `pipelie-sql label` lists them.")


def alarms_of_run(db: sa.Connection, number: int) -> list[Alarm]:
    """The alarms that were open in the run or, if there is none, one for the run itself."""
    run = run_by_id(db, number) if 0 < number <= LARGEST_ID else None
    if run is None:
        raise PipelieError(f"There is no run {number}. `pipelie-sql label --run` lists them.")
    found = [a for a in alarms_of(db, run.table) if a.first_at <= run.at <= a.last_at]
    return found or [Alarm(run.table, run.at, run.at, None)]

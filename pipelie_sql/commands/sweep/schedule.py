"""The times of a cron expression, waited for."""

import time
from datetime import datetime, tzinfo

from cronsim import CronSim, CronSimError

from pipelie_sql_dialects.errors import PipelieError

LONGEST_NAP = 30  # seconds, so that a machine that slept or reset its clock catches up


def next_time(expression: str, zone: tzinfo) -> datetime:
    try:
        return next(CronSim(expression, datetime.now(zone)))
    except (CronSimError, StopIteration) as error:
        raise PipelieError(
            f"--schedule {expression!r}: {str(error).lower() or 'that time never comes'}. "
            "Write five cron fields in quotes, such as '0 6 * * *' for 06:00 daily."
        ) from None


def wait_until(due: datetime) -> None:
    while (left := due.timestamp() - time.time()) > 0:
        time.sleep(min(left, LONGEST_NAP))

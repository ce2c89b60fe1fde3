import sys
from typing import Any

import pipelie_sql

from .output import progress
from .parameters import Json, takes
from .sweep import show


@takes(pipelie_sql.dbt)
def dbt(as_json: Json = False, **keywords: Any) -> None:
    with progress("reading dbt's artifacts") as step:
        result = pipelie_sql.dbt(progress=step, **keywords)
    show(result, as_json, keywords["strict"])
    sys.exit(result.exit_status())

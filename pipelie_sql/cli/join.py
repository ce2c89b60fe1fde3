from typing import Any

import pipelie_sql

from .output import report_of
from .parameters import Json, takes


@takes(pipelie_sql.join)
def join(as_json: Json = False, **keywords: Any) -> None:
    report_of(pipelie_sql.join, as_json, keywords)

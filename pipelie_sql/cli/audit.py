from typing import Any

import pipelie_sql

from .output import report_of
from .parameters import Json, takes


@takes(pipelie_sql.audit)
def audit(as_json: Json = False, **keywords: Any) -> None:
    report_of(pipelie_sql.audit, as_json, keywords)

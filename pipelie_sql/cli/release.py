from typing import Any

import pipelie_sql
from pipelie_sql.core.phrasing import counted

from .output import print_json, terminal
from .parameters import Json, takes


@takes(pipelie_sql.release)
def release(as_json: Json = False, **keywords: Any) -> None:
    batch = pipelie_sql.release(**keywords)
    if as_json:
        print_json(batch.to_dict())
    else:
        rows = f"{batch.label} ({counted(batch.rows, 'row')})"
        text = (
            f"Released batch {batch.id} of {batch.table_name}: {rows}. "
            "The next try of these rows goes through, unless it has a new fault."
        )
        print(*terminal().wrap(text), sep="\n")

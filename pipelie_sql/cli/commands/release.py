import pipelie_sql
from pipelie_sql.core.phrasing import counted

from .. import options as o
from ..output import print_json, terminal


@o.command(
    o.Argument("batch_id", "ID", "The batch, as `held` lists it.", type=int),
    o.option("--reason", "TEXT", "Why it may be published.", required=True),
    o.option("--by", "NAME", "Who says so. Default: your login."),
    o.STATE,
    o.JSON,
)
def release(batch_id: int, reason: str, by: str | None, state: str | None, as_json: bool) -> None:
    """Let a held batch through the gate on its next try."""
    batch = pipelie_sql.release(batch_id, reason, by=by, state=state)
    if as_json:
        print_json(batch.to_dict())
    else:
        rows = f"{batch.label} ({counted(batch.rows, 'row')})"
        text = (
            f"Released batch {batch.id} of {batch.table_name}: {rows}. "
            "The next try of these rows goes through, unless it has a new fault."
        )
        print(*terminal().wrap(text), sep="\n")

"""Commands that a report offers for copying."""

import shlex


def release_command(batch_id: int, state: str | None) -> str:
    """The command for a shell. A history's password is left to PGPASSWORD or .pgpass."""
    if state and state.startswith("postgres") and "://" in state:
        from sqlalchemy import make_url  # slow to import, so not at every start

        url = make_url(state)._replace(password=None)
        state = str(url.difference_update_query([n for n in url.query if "password" in n.lower()]))
    place = f" --state {shlex.quote(state)}" if state else ""
    return f'pipelie-sql release {batch_id}{place} --reason "..."'

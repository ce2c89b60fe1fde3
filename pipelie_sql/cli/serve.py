import sys
from typing import Annotated

from pipelie_sql.commands.serve.server import Server
from pipelie_sql.core.options import Option
from pipelie_sql.report.terminal import printable
from pipelie_sql.state.history import NoHistory, open_history
from pipelie_sql_dialects.errors import PipelieError

from .parameters import takes


@takes()
def serve(
    state: str | None = None,
    host: Annotated[str, Option("ADDRESS", "Where to listen. Default: 127.0.0.1.")] = "127.0.0.1",
    port: Annotated[int, Option("N", "Default: 8765; 0 takes a free one.", kind=int)] = 8765,
    allow_host: Annotated[
        list[str] | None,
        Option("NAME", "Another name that browsers use for it. Repeatable.", kind=list[str]),
    ] = None,
) -> None:
    if not 0 <= port < 2**16:
        raise PipelieError(f"--port {port}: write a number from 0 to 65535.")
    try:
        with open_history(state, create=False):  # migrates, and says now if --state is wrong
            pass
    except NoHistory as error:
        print(printable(str(error)), file=sys.stderr)
    server = Server(state, host, port, allow_host or ())
    if not server.is_private:
        print("The site has no sign-in: all who reach this port can read it.", file=sys.stderr)
    print(f"Serving {server.url} (Ctrl-C stops it)", flush=True)
    server.run()

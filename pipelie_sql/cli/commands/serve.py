import sys

import click

from pipelie_sql.report.terminal import printable

from .. import options as o


@o.command(
    o.STATE,
    o.option("--host", "ADDRESS", "Where to listen. Default: 127.0.0.1.", default="127.0.0.1"),
    o.option(
        "--port",
        "N",
        "Default: 8765; 0 takes a free one.",
        type=click.IntRange(0, 65535),
        default=8765,
    ),
    o.option(
        "--allow-host", "NAME", "Another name that browsers use for it. Repeatable.", multiple=True
    ),
)
def serve(state: str | None, host: str, port: int, allow_host: tuple[str, ...]) -> None:
    """Show the history, findings and held batches in a browser."""
    from pipelie_sql.commands.serve.server import Server
    from pipelie_sql.state.history import NoHistory, open_history

    try:
        with open_history(state, create=False):  # migrates, and says now if --state is wrong
            pass
    except NoHistory as error:
        print(printable(str(error)), file=sys.stderr)
    server = Server(state, host, port, allow_host)
    if not server.is_private:
        print("The site has no sign-in: all who reach this port can read it.", file=sys.stderr)
    print(f"Serving {server.url} (Ctrl-C stops it)", flush=True)
    server.run()

"""The site on a socket."""

import ipaddress
import logging
import socket
from collections.abc import Sequence
from contextlib import suppress

from waitress.server import create_server

from pipelie_sql_dialects.errors import PipelieError

from .app import create_app, host_name


class Server:
    """Listening once it is made. `run` answers until the process is interrupted."""

    def __init__(self, state: str | None, host: str, port: int, names: Sequence[str] = ()) -> None:
        own, *allowed = map(_named, (host, *names))
        listener = _listen(own, port)
        bound, port = listener.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        own = "localhost" if address.is_unspecified else own
        self.url = f"http://[{own}]:{port}/" if ":" in own else f"http://{own}:{port}/"
        self.is_private = address.is_loopback
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short wait is no news
        self._server = create_server(create_app(state, [own, *allowed]), sockets=[listener])

    def run(self) -> None:
        self._server.run()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        raise PipelieError(
            f"Cannot listen on {host} port {port}: {reason}. Choose another with --host or --port."
        ) from None


def _named(typed: str) -> str:
    with suppress(ValueError):
        return str(ipaddress.IPv6Address(typed))
    name = host_name(typed)
    if not name or "*" in name:
        raise PipelieError(f"{typed!r} is no host name. Give one such as pipelie.example.com.")
    return name

"""A Postgres server is known by its host and port, found as libpq finds them."""

import os

import sqlalchemy

from ..identity import Identity

_THIS_MACHINE = ("", "127.0.0.1", "::1")
_USUAL_PORT = "5432"


def identify(url: str) -> Identity:
    try:
        at = sqlalchemy.make_url(url)
    except sqlalchemy.exc.ArgumentError:
        raise ValueError from None

    def setting(name: str, typed: object, variable: str) -> str:
        given = ",".join(at.normalized_query.get(name, ()))
        return given or str(typed or os.environ.get(variable, ""))

    host = setting("host", at.host, "PGHOST").lower() or setting("hostaddr", None, "PGHOSTADDR")
    port = setting("port", at.port, "PGPORT") or _USUAL_PORT
    if (service := setting("service", None, "PGSERVICE")) and not at.host:
        server = f"service {service}"
    else:
        host = "localhost" if host in _THIS_MACHINE or host.startswith("/") else host
        server = host if port == _USUAL_PORT else f"{host}:{port}"
    return Identity(f"postgres://{server}/{setting('dbname', at.database, 'PGDATABASE')}", server)

"""The site as a WSGI application: its addresses, guards and error pages."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request, url_for
from jinja2 import ChoiceLoader, Environment, PackageLoader
from werkzeug.exceptions import HTTPException

from pipelie_sql.core.phrasing import counted
from pipelie_sql.report.commands import release_command
from pipelie_sql.report.html import environment
from pipelie_sql.state.history import NoHistory, open_history
from pipelie_sql_dialects.errors import PipelieError

from . import pages

LOOPBACK = ("localhost", "127.0.0.1", "::1")
_NUMBER = f"<int(max={2**31 - 1}):number>"
_PAGES: dict[str, Callable[..., pages.Shown]] = {
    "/": pages.overview,
    "/tables": pages.tables,
    "/table": pages.table,  # ?name=, since a name may be a path
    f"/findings/{_NUMBER}": pages.finding,
    f"/runs/{_NUMBER}": pages.run,
    "/batches": pages.batches,
    f"/batches/{_NUMBER}": pages.batch,
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def create_app(state: str | None = None, hosts: Iterable[str] = ()) -> Flask:
    """`hosts` are the names, beside loopback's, by which a browser may ask for the site."""
    app = Flask(__name__)
    for rule, page in _PAGES.items():
        app.add_url_rule(rule, page.__name__, partial(_show, state, page))
    app.add_url_rule(
        "/site.css", "style", lambda: Response(_render("site.css"), mimetype="text/css")
    )
    app.before_request(partial(_vet, {*LOOPBACK, *hosts}))
    app.after_request(_protect)
    app.register_error_handler(HTTPException, _refusal)
    app.register_error_handler(PipelieError, _no_answer)
    return app


def _show(state: str | None, page: Callable[..., pages.Shown], **parts: int) -> str:
    """The history is opened for each page, since it may appear, or be replaced, at any time."""
    with open_history(state, read_only=True) as history, history.reading() as db:
        command = partial(release_command, state=state)
        return _render(f"{page.__name__}.html", release_command=command, **page(db, **parts))


def host_name(text: str) -> str | None:
    """In lower case, without the port, from a Host header or a URL."""
    try:
        return urlsplit(text if "//" in text else f"//{text}").hostname
    except ValueError:
        return None


def _vet(hosts: set[str]) -> None:
    # A page elsewhere can point its own name at loopback. Flask's TRUSTED_HOSTS can't list ::1.
    if host_name(request.host) not in hosts:
        text = "The site does not answer to this name. Start it with --allow-host NAME.\n"
        abort(Response(text, 400, mimetype="text/plain"))
    if request.method != "GET":
        abort(Response("This site only reads.\n", 405, {"Allow": "GET"}, "text/plain"))
    if any("\0" in value for value in request.args.values()):
        abort(400, "No name holds a NUL character.")


def _protect(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _refusal(error: HTTPException) -> tuple[str, int]:
    return _render("error.html", title=error.name, text=error.description), error.code or 500


def _no_answer(error: PipelieError) -> tuple[str, int]:
    if isinstance(error, NoHistory):
        return _render("empty.html", text=str(error)), 200
    return _render("error.html", title="The history cannot be read", text=str(error)), 503


def _render(template: str, **shown: Any) -> str:
    return _templates().get_template(template).render(shown)


@cache
def _templates() -> Environment:
    """The HTML report's macros and style, and the site's own beside them."""
    shared = environment()
    assert shared.loader
    site = shared.overlay(loader=ChoiceLoader([PackageLoader(__name__), shared.loader]))
    site.filters = shared.filters | {"ago": _ago}
    site.globals = {**shared.globals, "url_for": url_for, "request": request, "paged": _paged}
    return site


def _paged(number: int) -> str:
    """This page's address, with another page number."""
    kept: dict[str, Any] = {key: request.args.get(key) for key in ("name", "q", "status")}
    return url_for(str(request.endpoint), **kept, page=number)


def _ago(then: datetime) -> str:
    seconds = (datetime.now(UTC) - then).total_seconds()
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now" if seconds > -60 else "dated in the future"

"""A report as one page that needs no network and runs no script.

The macros in `templates/macros.html` take plain JSON data, so they can also show a stored run.
"""

from collections.abc import Mapping
from dataclasses import asdict
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from pipelie_sql.core import phrasing
from pipelie_sql.core.findings import plain
from pipelie_sql.measures.profile import Profile
from pipelie_sql_dialects.connection import size

from ..terminal import printable
from .plot import plot


@cache
def environment() -> Environment:
    """Everything is escaped. Another set of templates can build on it with `overlay`."""
    templates = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "counted": phrasing.counted,
        "percent": phrasing.percent,
        "size": size,
        "shown": _shown,
        "plot": plot,
    }
    return templates


def _shown(value: Any) -> str:
    """A name or a value as text, in which an invisible character can be seen."""
    if isinstance(value, Mapping):
        return ", ".join(f"{_shown(key)}: {_shown(member)}" for key, member in value.items())
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    if isinstance(value, int | float) and not isinstance(value, bool):
        return phrasing.number(value)
    return printable(str(value))


def render_page(
    report: Mapping[str, Any], exhibits: Mapping[str, Any], profile: Profile | None
) -> str:
    """`report` is `Report.to_dict()`, and `exhibits` the examination's, as a dict."""
    columns = plain(asdict(profile))["columns"] if profile else {}
    page = environment().get_template("page.html")
    return page.render(report=report, exhibits=exhibits, columns=columns)

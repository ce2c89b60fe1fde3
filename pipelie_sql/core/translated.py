"""The mark on every function that the dbt hook shares with the audit.

`python -m devtools.dbt_hook` translates these to Jinja, and lists them at the top of
`generated.sql`. Run it after you change one, or a constant that one reads. A marked function keeps
to plain Python: `if`, `for`, comprehensions, f-strings, `re`, the built-ins and methods in
`devtools/dbt_hook/jinja_forms.py`, and calls of other marked functions. It has no `while`, `try`,
`with` or `match`, and builds no object. Anything else stops the generator, which names the line.
"""

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])
MARKED: set[Callable[..., Any]] = set()


def translated(function: F) -> F:
    """Mark a function that also runs as a dbt macro. Put it below any other decorator."""
    MARKED.add(function)
    return function

"""A command's Typer parameters, made from the signature of its Python function."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from pipelie_sql.commands.settings import option_of
from pipelie_sql.core.options import Argument, flag, flag_of

Json = Annotated[bool, flag("Print one JSON object.", name="--json")]
Run = Callable[..., None]


def takes(*functions: Callable[..., object]) -> Callable[[Run], Run]:
    """Gives a command the options of these Python functions, and then those of its own."""

    def declare(run: Run) -> Run:
        found = (
            p for each in (*functions, run) for p in inspect.signature(each).parameters.values()
        )
        by_name = {p.name: typed for p in found if (typed := _for_typer(p))}
        vars(run)["__signature__"] = inspect.Signature(list(by_name.values()))
        run.__annotations__ = {name: typed.annotation for name, typed in by_name.items()}
        return run

    return declare


def _for_typer(parameter: inspect.Parameter) -> inspect.Parameter | None:
    option, default = option_of(parameter), parameter.default
    if option is None or option.kind is None:
        return None
    shown: dict[str, Any] = {
        "metavar": option.metavar or None,
        "help": option.help,
        "show_default": False,
    }
    if isinstance(option, Argument):
        declared = typer.Argument(**shown)
    else:
        declared = typer.Option(option.flag or flag_of(parameter.name), **shown)
    is_optional = default in (None, ())
    return parameter.replace(
        kind=parameter.KEYWORD_ONLY,
        annotation=Annotated[option.kind | None if is_optional else option.kind, declared],
        default=None if is_optional else default,
    )

"""What every command does first: check its arguments, and lay them over the table's settings."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from pipelie_sql.core.config import load_config
from pipelie_sql.core.options import (
    DECLARED,
    Argument,
    Option,
    Options,
    Use,
    declared_for,
    flag_of,
    merged,
)
from pipelie_sql.core.table_settings import AllTableSettings, TableSettings
from pipelie_sql_dialects.errors import PipelieError, refuse_password, suggestion
from pipelie_sql_dialects.types import Table

P = ParamSpec("P")
T = TypeVar("T")


def option_of(parameter: inspect.Parameter) -> Option | None:
    """The declaration in a parameter's annotation, or else the shared one of its name."""
    own: tuple[Option, ...] = getattr(parameter.annotation, "__metadata__", ())
    return own[-1] if own else DECLARED.get(parameter.name)


def command(function: Callable[P, T]) -> Callable[P, T]:
    """Makes a function refuse an option that it lacks, and a misplaced password."""
    parameters = inspect.signature(function).parameters

    @wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> T:
        for name, value in [*zip(parameters, arguments, strict=False), *keywords.items()]:
            if name not in parameters:
                hint = suggestion(name, parameters)
                raise PipelieError(f"{function.__name__} has no option {name}.{hint}")
            option = option_of(parameters[name])
            if option and Use.URL not in option.use:
                place = option.metavar if isinstance(option, Argument) else flag_of(name)
                refuse_password(value, place, is_path=option.read is Path)
        return function(*arguments, **keywords)

    return checked


def settings_for(table: Table, given: Mapping[str, Any]) -> tuple[TableSettings, Options]:
    """The table's settings in pipelie.toml, and its options under those that were given."""
    config = load_config()
    warehouse = table.warehouse.name if table.warehouse else None
    settings = AllTableSettings(config).of(table.name, warehouse)
    return settings, Options.parse(**{"synonyms": config.synonyms} | settings.keywords(given))


def options_for(tables: list[Table], given: Mapping[str, Any]) -> Options:
    """The options of a command that asks its own question: of the settings, only caps and guards.

    The first table's outrank the second's.
    """
    guards: dict[str, Any] = {}
    for table in reversed(tables):
        own = settings_for(table, {})[0].options
        guards = merged(
            guards, {name: own[name] for name in own.keys() & declared_for(Use.ANY_COMMAND)}
        )
    return Options.parse(**merged(guards, given))

"""dbt's YAML files, and the Jinja in their values. No error quotes them: they hold secrets."""

import ast
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import jinja2
import yaml
from jinja2.sandbox import SandboxedEnvironment

from pipelie_sql_dialects.errors import PipelieError


def _as_native(value: Any) -> Any:
    with suppress(ValueError, SyntaxError):
        return ast.literal_eval(str(value))
    return value


_UNSET = object()
_JINJA = SandboxedEnvironment(undefined=jinja2.StrictUndefined, keep_trailing_newline=True)
# Every value ends up as text in a URL, so none needs its type back.
_JINJA.filters |= dict.fromkeys(("as_number", "as_bool", "as_text"), lambda value: value)
_JINJA.filters["as_native"] = _as_native


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes())
    except OSError as error:
        raise PipelieError(f"Cannot read {path}: {error.strerror}.") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}" if mark else ""
        raise PipelieError(f"{path} is not valid YAML{place}. Check it with `dbt debug`.") from None
    if not isinstance(content, dict):
        raise PipelieError(f"{path} holds no settings. Check it with `dbt debug`.")
    return content


def rendered(value: Any, name: str, variables: Mapping[str, Any] | None = None) -> Any:
    """The value with its Jinja rendered. `variables` are those of dbt's --vars."""

    def reader(known: Mapping[str, Any], what: str) -> Any:
        def read(key: str, default: Any = _UNSET) -> Any:
            if key not in known and default is _UNSET:
                raise PipelieError(f"dbt's {name} needs the {what} {key}, which is not set.")
            return known.get(key, default)

        return read

    if not isinstance(value, str):
        return value
    try:
        return _JINJA.from_string(value).render(
            env_var=reader(os.environ, "environment variable"),
            var=reader(variables if isinstance(variables, dict) else {}, "variable"),
        )
    except (jinja2.TemplateError, TypeError, ValueError):
        if name in ("password", "pass"):  # dbt too takes one that only looks like Jinja as it is
            return value
        raise PipelieError(f"Cannot render dbt's {name} without dbt. Give --url.") from None

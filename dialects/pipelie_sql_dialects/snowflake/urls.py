"""What a Snowflake URL says. Only a named connection needs the driver."""

import re
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from ..errors import PipelieError
from ..identity import Identity

SECRET = re.compile("(password|pwd|passcode|token|secret|private_key)$")
_NUMERIC = re.compile("(port|timeout|seconds|attempts|_ms|threads)$")


def parse_url(url: str) -> dict[str, Any]:
    """The connector's arguments. With no account, they are those of a named connection."""
    try:
        parts = urlsplit(url)
        place = [unquote(part) for part in parts.path.split("/") if part]
        if parts.port or parts.fragment or "@" in parts.path or len(place) > 2:
            raise ValueError
        # A plus stays one, as in a token.
        given = {k: _typed(k, v) for k, v in parse_qsl(parts.query.replace("+", "%2B"))}
    except ValueError:
        raise PipelieError(
            "Cannot read the Snowflake URL. Write snowflake://user@account/db?warehouse=W&role=R, "
            "with @ / : % # ? in a password percent-encoded."
        ) from None
    named = {"account": parts.hostname, "user": parts.username, "password": parts.password}
    arguments = {name: unquote(value) for name, value in named.items() if value}
    return arguments | dict(zip(("database", "schema"), place, strict=False)) | given


def _typed(name: str, value: str) -> Any:
    if _NUMERIC.search(name):
        return int(value)
    is_flag = value.lower() in ("true", "false") and not SECRET.search(name)
    return value.lower() == "true" if is_flag else value


def identify(url: str) -> Identity:
    """The account, from the URL or from connections.toml."""
    arguments = parse_url(url)
    name = arguments.get("connection_name")
    if name or "account" not in arguments:
        from snowflake.connector.config_manager import CONFIG_MANAGER

        name = name or str(CONFIG_MANAGER["default_connection_name"])
        arguments = _stored(name) | arguments
    account = str(arguments.get("account", "")).lower().removesuffix(".snowflakecomputing.com")
    place = "/".join(str(arguments[part]) for part in ("database", "schema") if part in arguments)
    account = account or f"connection {name}"
    return Identity(f"snowflake://{account}/{place}", account)


def _stored(name: str) -> dict[str, Any]:
    from snowflake.connector import Error
    from snowflake.connector.config_manager import CONFIG_MANAGER

    try:
        connections: Any = CONFIG_MANAGER["connections"]
        return dict(connections.get(name, {}))
    except Error:  # signing in will say why
        return {}

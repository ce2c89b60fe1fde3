"""A Snowflake account is known by its identifier, from the URL or from connections.toml."""

from typing import Any

import snowflake.connector
from snowflake.connector.config_manager import CONFIG_MANAGER

from ..identity import Identity
from .client import parse_url


def identify(url: str) -> Identity:
    arguments = parse_url(url)
    name = arguments.get("connection_name")
    if name or "account" not in arguments:
        name = name or str(CONFIG_MANAGER["default_connection_name"])
        arguments = _stored(name) | arguments
    account = str(arguments.get("account", "")).lower().removesuffix(".snowflakecomputing.com")
    place = "/".join(str(arguments[part]) for part in ("database", "schema") if part in arguments)
    account = account or f"connection {name}"
    return Identity(f"snowflake://{account}/{place}", account)


def _stored(name: str) -> dict[str, Any]:
    try:
        connections: Any = CONFIG_MANAGER["connections"]
        return dict(connections.get(name, {}))
    except snowflake.connector.Error:  # signing in will say why
        return {}

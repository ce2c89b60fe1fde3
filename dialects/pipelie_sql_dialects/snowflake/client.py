"""From a URL to a signed-in session."""

import os
from typing import Any

import snowflake.connector
from snowflake.connector.config_manager import CONFIG_MANAGER

from ..connection import APPLICATION
from .errors import refused
from .urls import SECRET

# TIMEZONE and WEEK_START stay, so that a filter or a view means what it does in the user's client.
_SESSION = {
    "QUERY_TAG": APPLICATION,
    "QUOTED_IDENTIFIERS_IGNORE_CASE": False,
    "ABORT_DETACHED_QUERY": True,  # so that a killed process stops paying
    "CLIENT_TELEMETRY_ENABLED": False,
    "TIMESTAMP_NTZ_OUTPUT_FORMAT": "YYYY-MM-DD HH24:MI:SS.FF9",  # by default, text drops digits
    "TIMESTAMP_LTZ_OUTPUT_FORMAT": "YYYY-MM-DD HH24:MI:SS.FF9 TZH:TZM",
    "TIMESTAMP_TZ_OUTPUT_FORMAT": "YYYY-MM-DD HH24:MI:SS.FF9 TZH:TZM",
    "TIME_OUTPUT_FORMAT": "HH24:MI:SS.FF9",
    "DATE_OUTPUT_FORMAT": "YYYY-MM-DD",
}
ATTEMPTS = 4


def open_session(arguments: dict[str, Any]) -> Any:
    # Otherwise each sign-in first probes the metadata addresses of three clouds.
    os.environ.setdefault("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true")
    defaults: dict[str, Any] = {"application": APPLICATION, "session_parameters": dict(_SESSION)}
    if int(snowflake.connector.__version__.partition(".")[0]) >= 5:
        defaults["retry_max_attempts"] = ATTEMPTS
        defaults["enable_server_session_keep_alive_auto_detection"] = False  # always sign out
    else:  # whose retries end with the statement's timeout
        defaults["platform_detection_timeout_seconds"] = 0
    try:
        if "account" not in arguments:
            defaults["connection_name"] = CONFIG_MANAGER["default_connection_name"]
        return snowflake.connector.connect(**defaults | arguments)
    except (snowflake.connector.Error, OSError, ValueError, TypeError) as error:
        secrets = [str(value) for name, value in arguments.items() if SECRET.search(name)]
        raise refused(error, secrets) from None

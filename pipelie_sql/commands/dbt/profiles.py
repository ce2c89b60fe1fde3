"""From profiles.yml to the URL of the warehouse that dbt built in."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import quote, urlencode

from pipelie_sql_dialects.errors import PipelieError, suggestion

from .artifacts import Run
from .rendering import read_yaml, rendered

Field = Callable[..., str]  # the rendered value of the first of these names that is set, or ""


def target_and_url(run: Run, profiles_dir: Path | None, target: str | None) -> tuple[str, str]:
    file, variables = _find(run, profiles_dir), run.arguments.get("vars")
    name = run.arguments.get("profile") or run.setting("profile")
    profile = _entry(read_yaml(file), name, f"{file} has no profile")
    target = target or run.arguments.get("target")
    target = target or str(rendered(profile.get("target", "default"), "target", variables))
    output = _entry(profile.get("outputs"), target, f"The profile {name} has no target")

    def field(*names: str) -> str:
        given = next((name for name in names if output.get(name) is not None), None)
        return "" if given is None else str(rendered(output[given], given, variables))

    if (kind := field("type")) not in _URLS:
        raise PipelieError(f"The target {target} is of type {kind}. Use one of {', '.join(_URLS)}.")
    if kind != run.adapter:
        raise PipelieError(f"dbt ran on {run.adapter}, and {target} is {kind}. Give --target.")
    return target, _URLS[kind](field, run.folder)


def _find(run: Run, named: Path | None) -> Path:
    """The folder that dbt used may not exist in a later CI job."""
    saved, stated = run.arguments.get("profiles_dir"), os.environ.get("DBT_PROFILES_DIR")
    folders = [named] if named else [stated, saved, run.folder, ".", Path.home() / ".dbt"]
    files = list(dict.fromkeys(Path(folder, "profiles.yml") for folder in folders if folder))
    for file in files:
        if file.is_file():
            return file
    raise PipelieError(f"There is no {files[0]}. Give --profiles-dir or --url.")


def _entry(entries: Any, name: str, complaint: str) -> Mapping[str, Any]:
    known = entries if isinstance(entries, dict) else {}
    if not isinstance(known.get(name), dict):
        raise PipelieError(f"{complaint} {name}.{suggestion(str(name), map(str, known))}")
    return dict(known[name])


def _refuse(what: str) -> NoReturn:
    raise PipelieError(f"pipelie-sql cannot use {what} from profiles.yml. Give --url instead.")


def _url(scheme: str, login: list[str], host: str, path: list[str], /, **parameters: str) -> str:
    user = ":".join(quote(part, safe="") for part in login if part)
    place = "/".join([host, *(quote(part, safe="") for part in path if part)])
    query = urlencode({k: v for k, v in parameters.items() if v}, quote_via=quote)
    return f"{scheme}://{user and user + '@'}{place}{query and '?' + query}"


def _duckdb(field: Field, folder: Path) -> str:
    path = field("path")
    if path in ("", ":memory:"):
        raise PipelieError("dbt built in memory, so nothing is left to audit. Set `path`.")
    if path.startswith(("md:", "motherduck:")) or "://" in path:
        _refuse("a remote DuckDB database")
    file = Path(path).expanduser()  # relative to where dbt ran, which is usually the project
    return f"duckdb:///{file if file.exists() and not (folder / file).exists() else folder / file}"


def _postgres(field: Field, folder: Path) -> str:
    host, port, role = field("host"), field("port"), field("role")
    names = ("sslmode", "sslcert", "sslkey", "sslrootcert", "connect_timeout")
    parameters = {name: field(name) for name in names}
    parameters["options"] = role and "-c role=" + role.replace(" ", r"\ ")
    if set(host) & set("/:,"):  # a socket's folder, IPv6, or several hosts
        host, port, parameters = "", "", parameters | {"host": host, "port": port}
    login, place = [field("user"), field("password", "pass")], f"{host}{port and ':' + port}"
    return _url("postgresql", login, place, [field("dbname", "database")], **parameters)


def _bigquery(field: Field, folder: Path) -> str:
    if (method := field("method") or "oauth") not in ("oauth", "service-account"):
        _refuse(f"the sign-in method {method}")
    if field("impersonate_service_account"):
        _refuse("impersonate_service_account")
    if field("api_endpoint") and not os.environ.get("BIGQUERY_EMULATOR_HOST"):
        _refuse("api_endpoint")
    key = field("keyfile") if method == "service-account" else ""
    project = field("execution_project", "project", "database")
    return _url("bigquery", [], project, [], credentials_path=key, location=field("location"))


def _snowflake(field: Field, folder: Path) -> str:
    if field("oauth_client_id"):
        _refuse("an OAuth refresh token")
    if field("private_key").startswith("-"):
        _refuse("a private_key in PEM form")
    names = ("warehouse", "role", "authenticator", "token", "private_key")
    return _url(
        "snowflake",
        [field("user"), field("password", "pass")],
        field("account"),
        [field("database")],
        **{name: field(name) for name in (*names, "host", "port", "protocol")},
        private_key_file=os.path.expanduser(field("private_key_path")),  # noqa: PTH111
        private_key_file_pwd=field("private_key_passphrase"),
    )


_URLS = {"duckdb": _duckdb, "postgres": _postgres, "bigquery": _bigquery, "snowflake": _snowflake}

"""From profiles.yml to the URL of the warehouse that dbt built in."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pipelie_sql_dialects.errors import PipelieError, suggestion
from pipelie_sql_dialects.registry import NAMES, dialect_named

from .artifacts import DbtRun
from .rendering import read_yaml, rendered


def target_and_url(run: DbtRun, profiles_dir: Path | None, target: str | None) -> tuple[str, str]:
    file, variables = _find(run, profiles_dir), run.arguments.get("vars")
    name = run.arguments.get("profile") or run.setting("profile")
    profile = _entry(read_yaml(file), name, f"{file} has no profile")
    target = target or run.arguments.get("target")
    target = target or str(rendered(profile.get("target", "default"), "target", variables))
    output = _entry(profile.get("outputs"), target, f"The profile {name} has no target")

    def field(*names: str) -> str:
        given = next((name for name in names if output.get(name) is not None), None)
        return "" if given is None else str(rendered(output[given], given, variables))

    if (kind := field("type")) not in NAMES:
        raise PipelieError(f"The target {target} is of type {kind}. Use one of {', '.join(NAMES)}.")
    if kind != run.adapter:
        raise PipelieError(f"dbt ran on {run.adapter}, and {target} is {kind}. Give --target.")
    return target, dialect_named(kind).profile_url(field, run.folder)


def _find(run: DbtRun, named: Path | None) -> Path:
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

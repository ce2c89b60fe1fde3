"""Real dbt, in an environment of its own, kept to this machine."""

import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from pipelie_sql.commands.dbt.package import PACKAGE

from .environments import QUIET, environment

HOOK = "{{ pipelie_sql.audit() }}"


class Build(NamedTuple):
    status: int
    output: str
    results: dict[str, dict[str, Any]]  # by the node's name


def programs() -> Path:
    return environment("dbt", ["dbt-core>=1.11,<1.12", "dbt-duckdb", "dbt-postgres"])


def write_profile(project: Path, url: str, schema: str, threads: int = 1, **more: Any) -> None:
    """A profile named `shop`, for a DuckDB file or a Postgres server that needs no password."""
    at = urlsplit(url)
    output: dict[str, Any] = {"type": "duckdb", "path": at.path[1:]}
    if at.scheme != "duckdb":
        output = {"type": "postgres", "host": at.hostname, "port": at.port, "user": at.username}
        output |= {"pass": "", "dbname": at.path[1:]}
    output |= {"schema": schema, "threads": threads, **more}
    profile = {"shop": {"target": "dev", "outputs": {"dev": output}}}
    (project / "profiles.yml").write_text(json.dumps(profile))


def write_project(project: Path, files: Mapping[str, Any], **settings: Any) -> None:
    """A project with the package installed. Files that are not text are written as YAML."""
    described = {"name": "shop", "profile": "shop", **settings}
    for name, content in {"dbt_project.yml": described, **files}.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content)
        (project / name).write_text(text, encoding="utf-8")
    link = project / "dbt_packages" / "pipelie_sql"  # as `dbt deps` does for a local path
    if not link.exists():
        link.parent.mkdir()
        link.symlink_to(PACKAGE)


def run_dbt(project: Path, *arguments: str, **variables: str) -> Build:
    written = project / "target" / "run_results.json"
    written.unlink(missing_ok=True)
    run = subprocess.run(
        [programs() / "dbt", "--no-use-colors", *arguments],
        cwd=project,
        env=os.environ | QUIET | {"DBT_PROFILES_DIR": str(project)} | variables,
        capture_output=True,
        text=True,
    )
    results = json.loads(written.read_bytes())["results"] if written.exists() else []
    by_name = {result["unique_id"].split(".")[2]: result for result in results}
    return Build(run.returncode, run.stdout + run.stderr, by_name)

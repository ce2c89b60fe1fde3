"""dbt's project file, run results and manifest."""

import math
import os
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from pipelie_sql.state.files import read_json
from pipelie_sql_dialects.errors import PipelieError, suggestion
from pipelie_sql_dialects.names import TableName, parse_name
from pipelie_sql_dialects.registry import NAMES, dialect_named

from .rendering import read_yaml, rendered
from .settings import Node

BUILDING = ("build", "run", "seed", "snapshot", "retry")
_RELATIONS = ("model", "seed", "snapshot")


@dataclass(frozen=True)
class Run:
    folder: Path  # the project's
    project: dict[str, Any]  # dbt_project.yml, not rendered
    invocation_id: str
    arguments: dict[str, Any]  # those that dbt was given
    adapter: str
    results: dict[str, dict[str, Any]]  # of models, seeds and snapshots, by unique id
    nodes: dict[str, Node]  # with the sources
    artifacts: Path  # their folder
    written: float  # when the results were, in seconds since 1970
    later_invocation: str | None  # the one that has since rewritten the manifest

    @cached_property
    def tests(self) -> dict[str, list[Node]]:
        """By the node that they are attached to."""
        attached = defaultdict(list)
        for node in self.nodes.values():
            attached[node.get("attached_node") or ""].append(node)
        return attached

    @property
    def rehearsal(self) -> str | None:
        """The option, if any, with which dbt built only some rows."""
        return next((flag for flag in ("empty", "sample") if self.arguments.get(flag)), None)

    def setting(self, name: str, default: Any = None) -> Any:
        return rendered(self.project.get(name, default), name, self.arguments.get("vars"))

    def relation(self, unique_id: str) -> str | None:
        """None for an ephemeral model. A later command may have rewritten the manifest's."""
        built = self.results.get(unique_id, {}).get("relation_name")
        return built or self.nodes.get(unique_id, {}).get("relation_name")

    def table_name(self, relation: str) -> TableName | None:
        """None for a source that is a file."""
        try:
            parts = parse_name(relation)
        except PipelieError:
            return None
        folds = self.adapter in NAMES and dialect_named(self.adapter).upper_cases_names
        texts = [part.text.upper() if folds and not part.quoted else part.text for part in parts]
        return TableName(*texts) if len(texts) == 3 and "'" not in relation[:1] else None

    def parents(self, unique_id: str) -> list[str]:
        """The relations that a node reads, looking through ephemeral models."""
        relations, seen, waiting = set(), set(), [unique_id]
        while waiting:
            for parent in self.nodes.get(waiting.pop(), {}).get("depends_on", {}).get("nodes", ()):
                if relation := self.relation(parent):
                    relations.add(relation)
                elif parent not in seen:
                    seen.add(parent)
                    waiting.append(parent)
        return sorted(relations)

    def selected(self, names: list[str]) -> list[str]:
        """The unique ids of the results with these names or ids, or of all."""
        known = {id_: {id_, self.nodes[id_]["name"]} for id_ in sorted(self.results)}
        every = set().union(*known.values())
        for name in names:
            if name not in every:
                raise PipelieError(f"dbt's last run has no model {name}.{suggestion(name, every)}")
        return [id_ for id_, own in known.items() if not names or own.intersection(names)]


def load_run(project_dir: Path | None, target_path: Path | None) -> Run:
    folder = Path(project_dir or os.environ.get("DBT_PROJECT_DIR") or ".")
    if not (folder / "dbt_project.yml").is_file():
        raise PipelieError(f"There is no dbt_project.yml in {folder}. Give --project-dir.")
    project = read_yaml(folder / "dbt_project.yml")
    usual = os.environ.get("DBT_TARGET_PATH") or project.get("target-path", "target")
    target = folder / (target_path or rendered(usual, "target-path"))
    results, manifest = _artifact(target / "run_results.json"), _artifact(target / "manifest.json")
    try:
        if (command := results["args"].get("which")) not in BUILDING:
            raise PipelieError(
                f"dbt's last command was `{command}`, which overwrote the results of the build. "
                "Run `pipelie-sql dbt` right after `dbt build` or `dbt run`."
            )
        nodes = manifest["nodes"] | manifest["sources"]
        built = {
            result["unique_id"]: result
            for result in results["results"]
            if result["unique_id"].partition(".")[0] in _RELATIONS
        }
        if unknown := sorted(built.keys() - nodes.keys()):
            raise PipelieError(f"The manifest has changed, and lacks {unknown[0]}. Run dbt again.")
        invocation_id = results["metadata"]["invocation_id"]
        adapter = manifest["metadata"]["adapter_type"]
        written = _written(results)
        is_later = _written(manifest) > written
        rewriter = manifest["metadata"].get("invocation_id")
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise PipelieError(
            f"The artifacts in {target} are not as dbt 1.8 and later write them ({error}). "
            "Run `dbt build` again."
        ) from None
    later = rewriter if is_later and rewriter != invocation_id else None
    return Run(
        folder,
        project,
        invocation_id,
        results["args"],
        adapter,
        built,
        nodes,
        target,
        written,
        later,
    )


def _written(artifact: dict[str, Any]) -> float:
    stated = artifact["metadata"].get("generated_at")
    return datetime.fromisoformat(stated).timestamp() if stated else math.inf


def _artifact(path: Path) -> dict[str, Any]:
    try:
        content = read_json(path, "dbt artifact")
    except PipelieError as error:
        raise PipelieError(f"{str(error).partition(' Restore')[0]} Run dbt again.") from None
    if content is None:
        raise PipelieError(f"There is no {path}. Run `dbt build` first, or give --target-path.")
    return content

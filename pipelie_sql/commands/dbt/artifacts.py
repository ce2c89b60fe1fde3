"""dbt's project file, run results and manifest."""

import json
import math
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from pipelie_sql_dialects.errors import PipelieError, suggestion
from pipelie_sql_dialects.names import TableName, parse_name
from pipelie_sql_dialects.registry import NAMES, dialect_named

from .rendering import read_yaml, rendered
from .settings import Node

BUILDING = ("build", "run", "seed", "snapshot", "retry")
_RELATIONS = ("model", "seed", "snapshot")
A = TypeVar("A")


class NodeResult(msgspec.Struct):
    """What dbt says of one node that it ran."""

    unique_id: str
    status: str
    message: str | None = None
    relation_name: str | None = None


class _Metadata(msgspec.Struct, kw_only=True):
    generated_at: datetime | None = None

    @property
    def written(self) -> float:
        return self.generated_at.timestamp() if self.generated_at else math.inf


class _ResultsMetadata(_Metadata):
    invocation_id: str


class _ManifestMetadata(_Metadata):
    adapter_type: str
    invocation_id: str | None = None


class _RunResults(msgspec.Struct):
    metadata: _ResultsMetadata
    args: dict[str, Any]
    results: list[NodeResult]


class _Manifest(msgspec.Struct):
    metadata: _ManifestMetadata
    nodes: dict[str, Node]  # not typed, since `settings.read` also runs on dbt's own dicts
    sources: dict[str, Node]


@dataclass(frozen=True)
class DbtRun:
    """dbt's last build of a project."""

    folder: Path  # the project's
    project: dict[str, Any]  # dbt_project.yml, not rendered
    invocation_id: str
    arguments: dict[str, Any]  # those that dbt was given
    adapter: str
    results: dict[str, NodeResult]  # of models, seeds and snapshots, by unique id
    nodes: dict[str, Node]  # with the sources
    artifacts: Path  # the folder of the results and the manifest
    written: float  # when the results were written, in seconds since 1970
    later_invocation: str | None  # the one that has since rewritten the manifest

    @cached_property
    def tests(self) -> dict[str, list[Node]]:
        """The tests, by the node that they are attached to."""
        attached = defaultdict(list)
        for node in self.nodes.values():
            attached[node.get("attached_node") or ""].append(node)
        return attached

    @property
    def partial_flag(self) -> str | None:
        """The option, if any, with which dbt built only some rows."""
        return next((flag for flag in ("empty", "sample") if self.arguments.get(flag)), None)

    def setting(self, name: str, default: Any = None) -> Any:
        return rendered(self.project.get(name, default), name, self.arguments.get("vars"))

    def relation(self, unique_id: str) -> str | None:
        """The node's table as it was built, or None for an ephemeral model."""
        built = self.results[unique_id].relation_name if unique_id in self.results else None
        return built or self.nodes.get(unique_id, {}).get("relation_name")

    def table_name(self, relation: str) -> TableName | None:
        """The relation's name in the catalog, or None for a source that is a file."""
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

    def selected(self, names: Sequence[str]) -> list[str]:
        """The unique ids of the results with these names or ids, or of all."""
        known = {id_: {id_, self.nodes[id_]["name"]} for id_ in sorted(self.results)}
        every = set().union(*known.values())
        for name in names:
            if name not in every:
                raise PipelieError(f"dbt's last run has no model {name}.{suggestion(name, every)}")
        return [id_ for id_, own in known.items() if not names or own.intersection(names)]


def load_run(project_dir: Path | None, target_path: Path | None) -> DbtRun:
    folder = Path(project_dir or os.environ.get("DBT_PROJECT_DIR") or ".")
    if not (folder / "dbt_project.yml").is_file():
        raise PipelieError(f"There is no dbt_project.yml in {folder}. Give --project-dir.")
    project = read_yaml(folder / "dbt_project.yml")
    usual = os.environ.get("DBT_TARGET_PATH") or project.get("target-path", "target")
    target = folder / (target_path or rendered(usual, "target-path"))
    results = _artifact(target / "run_results.json", _RunResults)
    manifest = _artifact(target / "manifest.json", _Manifest)
    if (command := results.args.get("which")) not in BUILDING:
        raise PipelieError(
            f"dbt's last command was `{command}`, which overwrote the results of the build. "
            "Run `pipelie-sql dbt` right after `dbt build` or `dbt run`."
        )
    nodes = manifest.nodes | manifest.sources
    built = {r.unique_id: r for r in results.results if r.unique_id.split(".")[0] in _RELATIONS}
    if unknown := sorted(built.keys() - nodes.keys()):
        raise PipelieError(f"The manifest has changed, and lacks {unknown[0]}. Run dbt again.")
    build, latest = results.metadata, manifest.metadata
    is_rewritten = latest.written > build.written and latest.invocation_id != build.invocation_id
    return DbtRun(
        folder,
        project,
        build.invocation_id,
        results.args,
        latest.adapter_type,
        built,
        nodes,
        target,
        build.written,
        latest.invocation_id if is_rewritten else None,
    )


def _artifact(path: Path, kind: type[A]) -> A:
    try:  # dbt may write NaN, which only `json` reads
        return msgspec.convert(json.loads(path.read_bytes()), kind)
    except FileNotFoundError:
        problem = f"There is no {path}. Run `dbt build` first, or give --target-path."
    except OSError as error:
        problem = f"Cannot read {path}: {error.strerror}."
    except (ValueError, msgspec.ValidationError) as error:
        problem = f"{path} is not as dbt 1.8 and later write it ({error}). Run dbt again."
    raise PipelieError(problem)

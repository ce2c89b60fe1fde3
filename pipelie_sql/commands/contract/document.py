"""A YAML file as nodes that know their line, so that every complaint can name it.

Scalars stay as they are spelt: YAML 1.1 would turn the country NO into false, and 010 into 8.
"""

from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import yaml

from pipelie_sql_dialects.errors import PipelieError, suggestion

from .checks.rules import as_decimal

LARGEST_FILE = 2 * 2**20


@dataclass(frozen=True)
class Node:
    path: Path
    raw: yaml.Node
    label: str
    line: int

    def malformed(self, problem: str) -> PipelieError:
        return PipelieError(f"{self.path}, line {self.line}: {problem}")

    @property
    def is_null(self) -> bool:
        return bool(self.raw.tag.endswith(":null"))

    @property
    def is_list(self) -> bool:
        return isinstance(self.raw, yaml.SequenceNode)

    def entries(self, known: Collection[str] | None = None) -> dict[str, "Node"]:
        """A mapping, less the keys that are null. A misspelt key must not switch a rule off."""
        if not isinstance(self.raw, yaml.MappingNode):
            raise self.malformed(f"{self.label} must be a mapping of keys to values.")
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for key, value in self.raw.value:
            name = self._child(key, "a key").text()
            node = Node(self.path, value, name, key.start_mark.line + 1)
            if name in own:
                raise node.malformed(f"{name} is given twice. Keep one.")
            if name == "<<":
                for source in node.items() if node.is_list else [node]:
                    merged = source.entries(known) | merged
            elif known is not None and name not in known:
                hint = suggestion(name, known) or " Put keys of your own under customProperties."
                raise node.malformed(f"{name} is not a key of {self.label}.{hint}")
            else:
                own[name] = node
        return {name: node for name, node in (merged | own).items() if not node.is_null}

    def need(self, key: str) -> "Node":
        if found := self.entries().get(key):
            return found
        raise self.malformed(f"{self.label} has no {key}. Add one.")

    def items(self) -> list["Node"]:
        if not self.is_list:
            raise self.malformed(f"{self.label} must be a list.")
        return [self._child(item, f"an entry of {self.label}") for item in self.raw.value]

    def text(self) -> str:
        if not isinstance(self.raw, yaml.ScalarNode):
            raise self.malformed(f"{self.label} must be one value. If it is text, quote it.")
        return str(self.raw.value)

    def choice(self, choices: Collection[str]) -> str:
        if self.text() not in choices:
            raise self.malformed(f"{self.label} must be one of {', '.join(choices)}.")
        return self.text()

    def flag(self) -> bool:
        truth = yaml.SafeLoader.bool_values.get(self.text().lower())
        if truth is None:
            raise self.malformed(f"{self.label} must be true or false.")
        return truth

    def number(self) -> Decimal:
        value = as_decimal(self.text())
        if value is None:
            raise self.malformed(f"{self.label} must be a number.")
        return value

    def _child(self, raw: yaml.Node, label: str) -> "Node":
        return Node(self.path, raw, label, raw.start_mark.line + 1)


def read_document(path: Path) -> Node:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise PipelieError(
            f"Cannot read the contract {path}: {error.strerror}. `contract draft` prints one."
        ) from None
    if len(content) > LARGEST_FILE:
        raise PipelieError(f"The contract {path} is over 2 MiB. Keep one table to a file.")
    try:
        root = yaml.compose(content, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        lines = [mark.line + 1 for mark in (error.problem_mark, error.context_mark) if mark]
        context = f" ({error.context}, from line {lines[-1]})" if error.context else ""
        raise PipelieError(
            f"{path}, line {lines[0]}: not YAML: {error.problem}{context}."
        ) from None
    except yaml.reader.ReaderError as error:
        line = content[: error.position].count(b"\n") + 1
        raise PipelieError(f"{path}, line {line}: {error.reason}. Save it as UTF-8.") from None
    if root is None:
        raise PipelieError(f"{path}, line 1: the contract is empty. `contract draft` prints one.")
    return Node(path, root, "the contract", root.start_mark.line + 1)

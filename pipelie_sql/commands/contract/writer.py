"""A drafted contract as short YAML: a few lines to a column, and a line to a rule."""

from typing import Any

import yaml

_ON_ONE_LINE = ("logicalTypeOptions", "quality", "customProperties")


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_dict(self, data: Any) -> yaml.MappingNode:
        node = super().represent_dict(data)
        for key, value in node.value:
            if key.value in _ON_ONE_LINE:
                for rule in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    rule.flow_style = True
        return node

    def represent_str(self, data: str) -> yaml.ScalarNode:
        """Quoted unless it is plain words, since YAML's versions disagree on what is a number."""
        is_plain = data[:1].isalpha() and data.lower() not in ("y", "n")
        style = '"' if not data.isprintable() else None if is_plain else "'"
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(dict, _Dumper.represent_dict)
_Dumper.add_representer(str, _Dumper.represent_str)


def as_yaml(document: dict[str, Any]) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)

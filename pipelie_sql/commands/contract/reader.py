"""From a contract's file to what it promises of one table."""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from pipelie_sql.core.phrasing import listed
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.names import TableName

from .checks import rules
from .checks.logical_types import LOGICAL_TYPES
from .checks.terms import Contract, Element, Limit, Term
from .document import Node, read_document
from .quality import OPTIONS, option_terms, quality_term

MOST_PROPERTIES = 20_000  # YAML's aliases can multiply a short file
_COMMON = ("id", "name", "description", "tags", "customProperties", "authoritativeDefinitions")
_CONTRACT = (
    *_COMMON,
    *("apiVersion", "kind", "version", "status", "tenant", "domain", "dataProduct", "context"),
    *("servers", "schema", "support", "price", "team", "roles", "contractCreatedTs"),
    *("slaDefaultElement", "slaProperties"),
)
_ELEMENT = (
    *_COMMON,
    *("physicalName", "logicalType", "physicalType", "businessName", "deprecated", "synonyms"),
    *("properties", "relationships", "quality"),
)
_TABLE = (*_ELEMENT, "dataGranularityDescription", "context")
_PROPERTY = (
    *_ELEMENT,
    *("required", "unique", "primaryKey", "primaryKeyPosition", "logicalTypeOptions", "enum"),
    *("items", "map", "partitioned", "partitionKeyPosition", "semanticType", "classification"),
    *("encryptedName", "examples", "criticalDataElement"),
    *("transformSourceObjects", "transformLogic", "transformDescription"),
)


def load_contract(path: str | os.PathLike[str], table: TableName) -> Contract:
    """Raises `PipelieError`, with the line, if the contract is malformed."""
    try:
        root = read_document(Path(path))
        version = root.need("apiVersion")
        if not version.text().startswith("v3."):
            raise version.malformed("only version 3 of the standard is read, as in v3.1.0.")
        root.need("kind").choice(["DataContract"])
        entries = root.entries(_CONTRACT)
        element = _Reader(version.text()).table(_object_for(root.need("schema"), table))
    except RecursionError:
        raise PipelieError(f"{path} nests too deeply, or an alias in it holds itself.") from None
    element.terms += _service_levels(_items(entries, "slaProperties"))
    strict = (term.rule for term in element.terms if term.limit == Limit())
    keys = [rule.key for rule in strict if isinstance(rule, rules.Unique)]
    return Contract(element, _owner(entries.get("team")), keys[-1] if keys else ())


def _items(entries: dict[str, Node], key: str) -> list[Node]:
    return entries[key].items() if key in entries else []


def _text(entries: dict[str, Node], key: str) -> str | None:
    return entries[key].text() if key in entries else None


def _is_set(entries: dict[str, Node], key: str) -> bool:
    return key in entries and entries[key].flag()


def _stored_name(node: Node) -> str:
    return _text(node.entries(), "physicalName") or node.need("name").text()


def _object_for(schema: Node, table: TableName) -> Node:
    """The only object, whatever its name, or else the one that is named like the table."""
    objects = schema.items()
    own = ".".join(table.parts) if table.schema else Path(table.table).stem
    named = [o for o in objects if f".{own}".casefold().endswith(f".{_stored_name(o)}".casefold())]
    if len(objects) == 1 or len(named) == 1:
        return (named or objects)[0]
    known = listed(map(_stored_name, objects)) or "no table"
    raise schema.malformed(f"the schema describes {known}. Exactly one must be named like {table}.")


def _owner(team: Node | None) -> str | None:
    if team is None:
        return None
    members = team.items() if team.is_list else _items(team.entries(), "members")
    owners = [
        member.need("username").text()
        for member in members
        if "owner" in (_text(member.entries(), "role") or "").lower()
        and "dateOut" not in member.entries()
    ]
    return ", ".join(owners) or (None if team.is_list else _text(team.entries(), "name"))


def _service_levels(levels: list[Node]) -> Iterator[Term]:
    """Only latency is a promise about the rows. The others are about the service."""
    for level in levels:
        if level.need("property").text().lower() in ("latency", "ly", "freshness"):
            yield Term(rules.Untestable("a service level for latency is not evaluated"), level.line)


class _Reader:
    def __init__(self, version: str) -> None:
        self._dates_have_times = version.startswith("v3.0")  # which has no type for timestamps
        self._properties = count(1)

    def table(self, node: Node) -> Element:
        entries = node.entries(_TABLE)
        element = self._element(node, entries, is_table=True)
        if not element.members and not element.terms:
            raise node.malformed(f"{element.name} has no properties or quality rules to check.")
        properties = _items(entries, "properties")
        if key := [p for p in properties if _is_set(p.entries(), "primaryKey")]:
            element.terms.append(Term(rules.Unique(tuple(map(_stored_name, key))), key[0].line))
        stored = {p.need("name").text(): _stored_name(p) for p in properties}
        for at, term in enumerate(element.terms):
            if isinstance(term.rule, rules.Unique):
                names = tuple(stored.get(name, name) for name in term.rule.key)
                element.terms[at] = replace(term, rule=rules.Unique(names))
        return element

    def _element(self, node: Node, entries: dict[str, Node], is_table: bool) -> Element:
        element = Element(_stored_name(node), node.line)
        members: dict[str, Element] = {}
        for member in map(self._property, _items(entries, "properties")):
            if members.setdefault(member.name, member) is not member:
                twice = replace(node, line=member.line)
                raise twice.malformed(f"the property {member.name} is given twice. Keep one.")
        element.members = list(members.values())
        custom = [entry.entries() for entry in _items(entries, "customProperties")]
        element.is_closed = bool(members) and not any(
            _text(entry, "property") == "additionalProperties" and _is_set(entry, "value")
            for entry in custom
        )
        element.terms = [quality_term(rule, is_table) for rule in _items(entries, "quality")]
        for link in _items(entries, "relationships"):
            reason = "a relationship is not evaluated; the join command tests one"
            element.terms.append(Term(rules.Untestable(reason), link.line))
        return element

    def _property(self, node: Node) -> Element:
        if next(self._properties) > MOST_PROPERTIES:
            raise node.malformed(f"there are over {MOST_PROPERTIES:,} properties. Split the file.")
        entries = node.entries(_PROPERTY)
        element = self._element(node, entries, is_table=False)
        logical = entries["logicalType"].choice(LOGICAL_TYPES) if "logicalType" in entries else None
        if logical:
            is_loose = logical == "date" and self._dates_have_times
            element.logical_types = (logical, "timestamp", "time") if is_loose else (logical,)
        element.physical_type = _text(entries, "physicalType")
        listed_options = entries.get("logicalTypeOptions")
        options = listed_options.entries(OPTIONS) if listed_options else {}
        element.is_zoned = options["timezone"].flag() if "timezone" in options else None
        element.terms += [*option_terms(options, logical), *_flag_terms(entries)]
        for name in _items(options, "required"):
            if not any(member.name == name.text() for member in element.members):
                element.members.append(Element(name.text(), name.line))
            member = next(member for member in element.members if member.name == name.text())
            member.terms.append(Term(rules.NotNull(), name.line))
        return element


def _flag_terms(entries: dict[str, Node]) -> Iterator[Term]:
    if required := [key for key in ("required", "primaryKey") if _is_set(entries, key)]:
        yield Term(rules.NotNull(), entries[required[0]].line)
    if _is_set(entries, "unique"):
        yield Term(rules.Unique(), entries["unique"].line)
    if "enum" in entries:
        choices = (item.entries().get("value") for item in entries["enum"].items())
        yield Term(rules.OneOf(tuple(c.text() for c in choices if c)), entries["enum"].line)
    for key in ("items", "map"):
        if key in entries:
            reason = f"the rules under {key} are not evaluated"
            yield Term(rules.Untestable(reason), entries[key].line)

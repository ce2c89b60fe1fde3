"""The rules of one element: its `logicalTypeOptions`, and its `quality` list."""

import re
from collections.abc import Iterator
from fractions import Fraction

from . import formats
from .checks import rules
from .checks.terms import OPERATORS, Limit, Term
from .document import Node

_BOUNDS = {"minimum": "<", "exclusiveMinimum": "<=", "maximum": ">", "exclusiveMaximum": ">="}
_UNTESTED_OPTIONS = ("minProperties", "maxProperties", "minItems", "maxItems", "dimensions")
OPTIONS = (
    *_BOUNDS,
    *_UNTESTED_OPTIONS,
    *("minLength", "maxLength", "pattern", "format", "multipleOf", "timezone", "defaultTimezone"),
    *("required", "uniqueItems", "normalized", "elementType", "distanceMetric"),
    *("embeddingModel", "embeddingModelVersion"),
)
_RULE_KEYS = (
    *OPERATORS,
    *("id", "name", "description", "type", "metric", "rule", "arguments", "validValues", "unit"),
    *("dimension", "method", "severity", "businessImpact", "schedule", "scheduler", "tags"),
    *("customProperties", "authoritativeDefinitions"),
)
_ARGUMENTS = {
    "nullValues": (),
    "missingValues": ("missingValues",),
    "invalidValues": ("validValues", "pattern"),
    "duplicateValues": ("properties",),
    "rowCount": (),
}
_NAMES_IN_3_0 = {"duplicateCount": "duplicateValues", "validValues": "invalidValues"}


def option_terms(options: dict[str, Node], logical_type: str | None) -> Iterator[Term]:
    if bounds := _bounds(options):
        line = min(options[key].line for key in _BOUNDS if key in options)
        yield Term(rules.Range(bounds), line)
    for key, node in options.items():
        for rule in _option_rules(key, node, logical_type):
            yield Term(rule, node.line)


def _bounds(options: dict[str, Node]) -> tuple[tuple[str, str], ...]:
    signs = {key: sign for key, sign in _BOUNDS.items() if key in options}
    for key in ("exclusiveMinimum", "exclusiveMaximum"):  # in version 3.0, flags on the others
        if key in options and options[key].raw.tag.endswith(":bool"):
            sign, inclusive = signs.pop(key), key.removeprefix("exclusive").lower()
            if options[key].flag() and inclusive in signs:
                signs[inclusive] = sign
    for key in signs:
        text = options[key].text()
        if (
            rules.as_decimal(text) is None
            and not re.match(r"\d\d:\d\d", text)
            and not rules.as_time(text)
        ):
            raise options[key].malformed(f"{key} must be a number, or a date such as 2026-03-10.")
    return tuple((sign, options[key].text()) for key, sign in signs.items())


def _option_rules(key: str, node: Node, logical_type: str | None) -> Iterator[rules.Rule]:
    if key == "minLength":
        if node.number() >= 1:
            yield rules.NotEmpty()
        if node.number() > 1:
            yield rules.Length("<", int(node.number()))
    elif key == "maxLength":
        yield rules.Length(">", int(node.number()))
    elif key == "pattern":
        yield _pattern(node)
    elif key == "multipleOf":
        if node.number() <= 0:
            raise node.malformed("multipleOf must be above 0.")
        yield rules.MultipleOf(node.number())
    elif key == "format":
        yield from _format(node.text(), logical_type)
    elif key in _UNTESTED_OPTIONS or (key in ("uniqueItems", "normalized") and node.flag()):
        yield rules.Untestable(f"{key} is not tested")


def _format(name: str, logical_type: str | None) -> Iterator[rules.Rule]:
    if logical_type in ("date", "timestamp", "time"):
        yield formats.date_rule(name)
    elif width := re.fullmatch("([iu])(8|16|32|64|128)", name):
        low = -(2 ** (int(width[2]) - 1)) if width[1] == "i" else 0
        yield rules.Range((("<", str(low)), (">", str(low + 2 ** int(width[2]) - 1))))
    elif name not in (*formats.ANY_TEXT, "f32", "f64"):
        yield formats.named_rule(name)


def _pattern(node: Node) -> rules.MatchesPattern | rules.Untestable:
    try:
        return formats.pattern_rule(node.text())
    except (re.error, OverflowError) as error:
        problem = getattr(error, "msg", error)
        raise node.malformed(f"the pattern is not a regular expression: {problem}.") from None


def quality_term(node: Node, is_table: bool) -> Term:
    entries = node.entries()
    kind = (
        entries["type"].choice(("library", "text", "sql", "custom")) if "type" in entries else None
    )
    named = entries.get("metric") or entries.get("rule")
    if kind in ("text", "sql", "custom"):
        return Term(rules.Untestable(f"a quality rule of type {kind} is not evaluated"), node.line)
    if named is None and "description" in entries and not any(o in entries for o in OPERATORS):
        return Term(rules.Untestable("a quality rule in words is not evaluated"), node.line)
    spelt = (named or node.need("metric")).text()
    metric = _NAMES_IN_3_0.get(spelt, spelt)
    if metric not in _ARGUMENTS:
        reason = f"the metric {metric} is not one of {', '.join(_ARGUMENTS)}"
        return Term(rules.Untestable(reason), node.line)
    node.entries(_RULE_KEYS)
    arguments = entries["arguments"].entries() if "arguments" in entries else {}
    arguments |= {key: entries[key] for key in ("validValues",) if key in entries}
    unit = entries["unit"].text() if "unit" in entries else "rows"
    strange = [f"the argument {key}" for key in arguments if key not in _ARGUMENTS[metric]]
    if unit != "rows" and (unit != "percent" or metric == "rowCount"):
        strange.append(f"the unit {unit}")
    if strange:
        return Term(rules.Untestable(f"{metric} is not evaluated with {strange[0]}"), node.line)
    comparisons = tuple((key, _operands(entries[key])) for key in OPERATORS if key in entries)
    if not comparisons and spelt != "validValues":
        raise node.malformed(f"{metric} has no limit. Add one, such as mustBe: 0.")
    limit = Limit(comparisons, unit == "percent") if comparisons else Limit()
    return Term(_metric_rule(node, metric, arguments, is_table), node.line, limit)


def _operands(node: Node) -> tuple[Fraction, ...]:
    if "Between" not in node.label:
        return (Fraction(node.number()),)
    if len(node.items()) != 2:
        raise node.malformed(f"{node.label} takes two numbers, as in [0, 100].")
    return tuple(sorted(Fraction(end.number()) for end in node.items()))


def _metric_rule(node: Node, metric: str, arguments: dict[str, Node], is_table: bool) -> rules.Rule:
    def values(key: str) -> rules.Values:
        return tuple(None if item.is_null else item.text() for item in arguments[key].items())

    if is_table != (metric == "rowCount" or "properties" in arguments):
        where = "on a table, without properties" if is_table else "on one property"
        return rules.Untestable(f"{metric} is not evaluated {where}")
    if metric == "rowCount":
        return rules.TableSize()
    if metric == "nullValues":
        return rules.NotNull()
    if metric == "missingValues":
        return rules.NotEmpty(values(metric) if arguments else (None, ""))
    if metric == "duplicateValues":
        key = tuple(item.text() for item in arguments["properties"].items()) if is_table else ()
        if is_table and not key:
            raise node.malformed("duplicateValues names no properties. List them.")
        return rules.Unique(key)
    if not arguments:
        raise node.malformed("invalidValues needs validValues or a pattern under arguments.")
    pattern = _pattern(arguments["pattern"]) if "pattern" in arguments else None
    if isinstance(pattern, rules.Untestable) or (pattern and "validValues" not in arguments):
        return pattern
    return rules.OneOf(values("validValues"), pattern)

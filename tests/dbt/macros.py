"""Runs the package's macros in plain Jinja, with the little of dbt that they use.

Real dbt takes seconds to start, and has no adapter for the emulators. This takes milliseconds.
"""

import datetime
import hashlib
import json
import re
from copy import deepcopy
from functools import cache
from types import SimpleNamespace

from jinja2 import StrictUndefined
from jinja2.sandbox import SandboxedEnvironment

from devtools.dbt import HOOK
from pipelie_sql.commands.dbt.package import GENERATED, hand_written
from pipelie_sql.engine.tables import open_table

JINJA = SandboxedEnvironment(
    extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"], undefined=StrictUndefined
)


class Returned(Exception):
    pass


class Stopped(Exception):
    pass


def throw(error):
    def thrower(value):
        raise error(value)

    return thrower


@cache
def _package():
    return JINJA.from_string(GENERATED.read_text("utf-8") + hand_written())


def macros(**context):
    """The package's macros by name, each giving what it passes to `return`."""

    def returning(macro):
        def call(*arguments, **keywords):
            try:
                return macro(*arguments, **keywords)
            except Returned as returned:
                return returned.args[0]

        return call

    package = {}
    context |= {"pipelie_sql": package, "return": throw(Returned), "set": set, "zip": zip}
    context["modules"] = {"re": {name: getattr(re, name) for name in re.__all__}}
    context["modules"]["datetime"] = datetime
    module = _package().make_module(context)
    package.update({n: returning(m) for n, m in vars(module).items() if not n.startswith("_")})
    return package


class Relation(SimpleNamespace):
    def __str__(self):
        return self.text

    def incorporate(self, path=(), **changes):
        return Relation(**vars(self) | dict(path) | changes)


def node(name="orders", meta=None, columns=None, **config):
    return {
        "name": name,
        "unique_id": f"model.shop.{name}",
        "resource_type": "model",
        "columns": columns or {},
        "config": {"materialized": "table", "meta": meta or {}, **config},
    }


def generic_test(name, config=None, **arguments):
    return {
        "attached_node": "model.shop.orders",
        "config": config or {},
        "test_metadata": {"name": name, "kwargs": arguments},
    }


def run_hook(
    warehouse, table, model=None, tests=(), accepted=None, env=None, adapter=None, **arguments
):
    """The hook's logged summary, with its `error`, `warnings`, statements `sent`, rows `fetched`.

    `steps` is what dbt did until its hooks ended, and `arguments` are those of the dbt command.
    """
    with open_table(table, warehouse.url) as (_, described):
        text = described.dialect.render(described.relation)
    database, schema, identifier = described.name.parts
    run = {"error": None, "warnings": [], "sent": [], "fetched": [], "steps": []}
    step, model = run["steps"].append, model or node()
    post_hooks = deepcopy(model["config"].get("post-hook", [{"sql": HOOK, "transaction": True}]))

    def execute(statement, auto_begin, fetch):
        if not fetch:
            return step("begin")
        run["sent"].append(statement)
        if run["steps"][-1:] != ["read"]:
            step("read")
        if "__TABLES__" in statement:  # Google's analyser does not know this view
            table = warehouse.client.get_table(warehouse.dataset.table(identifier))
            return None, SimpleNamespace(rows=[[table.num_bytes or 100]])
        rows = warehouse.execute(statement.split("jit = off;")[-1])
        run["fetched"] += map(str, rows)
        return None, SimpleNamespace(rows=rows)

    def log(line, info=False):
        if line.startswith("pipelie-sql summary"):
            run.update(json.loads(line.split(" ", 3)[3]))

    def render(text):
        wrapper = {"checks": package["audit"], "pipelie_sql": package, "this": "this"}
        return JINJA.from_string(text).render(wrapper)

    def run_hooks(hooks, inside_transaction):
        for hook in hooks:
            if hook["transaction"] == inside_transaction and (text := render(hook["sql"])):
                step(text)

    package = macros(
        post_hooks=post_hooks,
        run_hooks=run_hooks,
        persist_docs=lambda relation, model: step(f"tag {relation.type}"),
        apply_grants=lambda relation, grants, revoke: step("revoke" if revoke else "grant"),
        should_revoke=lambda relation, is_replaced: not is_replaced,
        should_full_refresh=lambda: False,
        config=model["config"],
        execute=True,
        model=model,
        this=Relation(database=database, schema=schema, identifier=identifier, text=text),
        graph={"nodes": dict(enumerate(tests))},
        context={"pipelie_accepted": accepted and (lambda: accepted)},
        adapter=SimpleNamespace(
            type=lambda: adapter or warehouse.engine,
            execute=execute,
            commit=lambda: step("commit"),
            drop_relation=lambda relation: step(f"drop {relation.identifier}"),
            disable_transactions=lambda: False,
        ),
        exceptions={
            "warn": run["warnings"].append,
            "raise_database_error": throw(Stopped),
            "raise_compiler_error": throw(Stopped),
        },
        flags={"EMPTY": False},
        invocation_id="run",
        invocation_args_dict=arguments,
        env_var=(env or {}).get,
        log=log,
        tojson=json.dumps,
        fromjson=json.loads,
        local_md5=lambda text: hashlib.md5(text.encode()).hexdigest(),
    )
    try:
        run_hooks(post_hooks, inside_transaction=True)
        if warehouse.engine in ("duckdb", "postgres") or model["resource_type"] != "model":
            run_hooks(post_hooks, inside_transaction=False)
    except Stopped as stopped:
        run["error"] = str(stopped)
    return SimpleNamespace(**run)


SHARED = (
    *("duplicate_rows/exact", "duplicate_rows/key_not_unique", "duplicate_rows/key_missing"),
    *("degenerate/all_null", "parse_carnage/mixed_formats", "placeholders/text"),
    "clock_in_disguise/epoch",
)


def verdicts(findings):
    """{fingerprint: (severity, rows)}, of the findings that the hook and the command share."""
    listed = (f if isinstance(f, dict) else f.to_dict() for f in findings)
    return {
        f["fingerprint"]: (f["severity"], f["evidence"].get("rows"))
        for f in listed
        if f["code"] in SHARED
    }

"""Translates the functions marked `@translated`, and those of this package, into dbt macros.

Objects become dicts, sequences lists, and a generator returns the list of what it yields. Module
constants are written in. Anything outside this subset raises `Untranslatable`.
"""

import ast
import builtins
import inspect
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from pipelie_sql.commands.dbt.package import NAME
from pipelie_sql.core.findings import Variant
from pipelie_sql.core.translated import MARKED

from . import jinja_forms as forms
from .jinja_forms import literal, tag

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_LOCAL = object()
_VARIANT_FIELDS = ("code", "severity", "meaning", "fix")  # all that `stand_ins.found` reads


class Untranslatable(Exception):
    """Python that the hook cannot run. The message names the file, the line and the construct."""


class Translator:
    def __init__(self, stand_ins: Mapping[Any, Callable[..., Any]], hand_written: object) -> None:
        """`hand_written.name` means the package's own macro of that name."""
        self.stand_ins, self.hand_written = stand_ins, hand_written
        self.macros: dict[str, str] = {}
        self.functions: dict[str, Any] = {}  # by the name of their macros

    def macro_of(self, original: Any) -> str:
        """The name of the function's macro, which is written on first use."""
        function = inspect.unwrap(self.stand_ins.get(original, original))
        if not inspect.isfunction(function):
            raise NotImplementedError("Jinja has no such function or class")
        if function not in MARKED and function.__globals__["__package__"] != __package__:
            raise NotImplementedError(f"{full_name(function)} is not marked @translated")
        name = f"{function.__module__.rpartition('.')[2]}_{function.__name__.lstrip('_')}"
        if (other := self.functions.setdefault(name, function)) is not function:
            raise NotImplementedError(f"its macro would have the name of {full_name(other)}'s")
        if name not in self.macros:
            lines, first = inspect.getsourcelines(function)
            (tree,) = ast.increment_lineno(
                ast.parse(textwrap.dedent("".join(lines))), first - 1
            ).body
            assert isinstance(tree, ast.FunctionDef)
            self.add(name, tree, function.__globals__)
        return f"{NAME}.{name}"

    def add(
        self,
        name: str,
        tree: ast.FunctionDef,
        constants: dict[str, Any],
        enclosed: Mapping[str, list[str]] = {},
    ) -> None:
        self.macros[name] = ""  # it may call itself
        function = _Function(self, name, tree, constants)
        function.enclosed |= enclosed
        self.macros[name] = function.macro()


def full_name(function: Any) -> str:
    return f"{function.__module__}.{function.__qualname__}"


def _assigned(*trees: ast.AST) -> set[str]:
    names = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


class _Function:
    def __init__(
        self, translator: Translator, name: str, tree: ast.FunctionDef, constants: dict[str, Any]
    ) -> None:
        self.translator, self.name, self.tree, self.constants = translator, name, tree, constants
        self.parameters = [a.arg for a in (*tree.args.args, *tree.args.kwonlyargs)]
        self.locals = {*self.parameters, *_assigned(tree)}
        self.locals |= {rest.arg for rest in (tree.args.vararg, tree.args.kwarg) if rest}
        self.locals |= {s.name for s in tree.body if isinstance(s, ast.FunctionDef)}
        self.enclosed: dict[str, list[str]] = {}  # by inner function, the locals that it reads
        # What a Jinja loop sets is lost when the turn ends, unless it lives in a namespace.
        loops = [node for node in ast.walk(tree) if isinstance(node, ast.For)]
        settings = (s for loop in loops for s in ast.walk(loop) if isinstance(s, ast.stmt))
        self.kept = _assigned(
            *(t for s in settings if isinstance(s, ast.Assign) for t in s.targets),
            *(s.target for s in ast.walk(tree) if isinstance(s, ast.AugAssign) and loops),
        )
        said = (node.value for node in ast.walk(tree) if isinstance(node, ast.Expr))
        self.yields = any(isinstance(value, ast.Yield | ast.YieldFrom) for value in said)
        self.helpers = 0

    def macro(self) -> str:
        arguments = self.tree.args
        unset = [None] * (len(arguments.args) - len(arguments.defaults))
        defaults = zip(
            self.parameters, [*unset, *arguments.defaults, *arguments.kw_defaults], strict=True
        )
        signature = ", ".join(f"{name}={self.value(d)}" if d else name for name, d in defaults)
        rests = {"varargs": arguments.vararg, "kwargs": arguments.kwarg}
        lines = [tag(f"set {rest.arg} = {name}") for name, rest in rests.items() if rest]
        if self.kept:
            given = ", ".join(f"{name}={name}" for name in self.parameters if name in self.kept)
            lines.append(tag(f"set kept = namespace({given})"))
        lines += [tag("set yielded = []")] if self.yields else []
        ends = [] if isinstance(self.tree.body[-1], ast.Return) else [ast.Return()]
        return forms.macro(self.name, signature, lines + self.block([*self.tree.body, *ends], ""))

    @contextmanager
    def placed(self, node: ast.stmt | ast.expr) -> Iterator[None]:
        """Give a refusal the place of the innermost node that stands in the source."""
        try:
            yield
        except NotImplementedError as error:
            if not hasattr(node, "lineno"):
                raise
            place = f"{self.constants['__file__']}:{node.lineno}"
            code = ast.unparse(node).splitlines()[0]
            raise Untranslatable(f"{place}: the dbt hook cannot run `{code}`: {error}.") from None

    def block(self, statements: list[ast.stmt], margin: str = "  ") -> list[str]:
        lines = []
        for statement in statements:
            with self.placed(statement):
                lines += self.statement(statement)
        return [margin + line for line in lines]

    def statement(self, node: ast.stmt) -> list[str]:
        match node:
            case ast.Expr(ast.Constant()):
                return []
            case ast.Expr(ast.Yield(ast.expr() as value)):
                return [tag(f"do yielded.append({self.value(value)})")]
            case ast.Expr(ast.YieldFrom(value)):
                return [tag(f"do yielded.extend({self.value(value)})")]
            case ast.Expr(value):
                return [tag(f"do {self.value(value)}")]
            case ast.Return(result):
                returned = "yielded" if self.yields else self.value(result) if result else "none"
                return [tag(f"do return({returned})")]
            case ast.Assign([target], value) | ast.AnnAssign(target, value=ast.expr() as value):
                return self.assign(target, self.value(value))
            case ast.AugAssign(ast.Subscript(counter, key) as target, ast.Add(), value):
                before = f"{self.value(counter)}.get({self.value(key)}, 0)"
                return self.assign(target, f"{before} + {self.value(value)}")
            case ast.AugAssign(target, operator, value):
                return self.assign(target, self.value(ast.BinOp(target, operator, value)))
            case ast.If(ast.NamedExpr(target, value), body, otherwise):
                named = self.assign(target, self.value(value))
                return named + self.statement(ast.If(target, body, otherwise))
            case ast.If(test, body, otherwise):
                rest = [tag("else"), *self.block(otherwise)] if otherwise else []
                return [tag(f"if {self.value(test)}"), *self.block(body), *rest, tag("endif")]
            case ast.For(target, members, body, []) if not _spreads(ast.walk(target)):
                turn = f"for {ast.unparse(target)} in {self.value(members)}"
                names = sorted(_assigned(target) & self.kept)
                copies = [tag(f"set kept.{name} = {name}") for name in names]
                return [tag(turn), *copies, *self.block(body), tag("endfor")]
            case ast.Continue() | ast.Break():
                return [tag(ast.unparse(node))]
            case ast.FunctionDef(name, arguments):
                self.enclosed[name] = self.free(node, *(a.arg for a in arguments.args))
                arguments.args += map(ast.arg, self.enclosed[name])
                self.translator.add(f"{self.name}_{name}", node, self.constants)
                return [tag(f"set {name} = {NAME}.{self.name}_{name}")]
        raise NotImplementedError("Jinja has no such statement")

    def assign(self, target: ast.expr, value: str) -> list[str]:
        match target:
            case ast.Name():
                return [tag(f"set {self.value(target)} = {value}")]
            case ast.Subscript(mapping, key) if not isinstance(key, ast.Slice):
                return [tag(f"do {self.value(mapping)}.update({{{self.value(key)}: {value}}})")]
            case ast.Tuple(members):
                whole = f"unpacked{target.col_offset}"
                parts = (self.assign(m, f"{whole}[{at}]") for at, m in enumerate(members))
                return [tag(f"set {whole} = {value}"), *(line for part in parts for line in part)]
        raise NotImplementedError(f"Jinja cannot assign to `{ast.unparse(target)}`")

    def free(self, inner: ast.AST, *bound: str) -> list[str]:
        """The locals that an inner function or a comprehension reads."""
        read = {name.id for name in ast.walk(inner) if isinstance(name, ast.Name)}
        read |= {name for function in read for name in self.enclosed.get(function, ())}
        return sorted(read & self.locals - _assigned(inner) - set(bound))

    def constant(self, node: ast.expr) -> Any:
        """What a dotted name means in the function's module, or `_LOCAL`."""
        match node:
            case ast.Name(name) if name not in self.locals:
                return self.constants[name] if name in self.constants else _member(builtins, name)
            case ast.Attribute(owner, name):
                known = self.constant(owner)
                is_opaque = known is _LOCAL or known is re or known is self.translator.hand_written
                return _LOCAL if is_opaque else _member(known, name)
        return _LOCAL

    def known(self, value: Any) -> str:
        if value is re or value is self.translator.hand_written:
            return "modules.re" if value is re else NAME
        if isinstance(value, Variant):
            return literal({name: getattr(value, name) for name in _VARIANT_FIELDS})
        is_function = callable(value) and isinstance(value, Hashable)
        return self.translator.macro_of(value) if is_function else literal(value)

    def value(self, node: ast.expr) -> str:
        with self.placed(node):
            return self.expression(node)

    def expression(self, node: ast.expr) -> str:
        if (constant := self.constant(node)) is not _LOCAL:
            return self.known(constant)
        match node:
            case ast.Constant(constant):
                return literal(constant)
            case ast.Name(name):
                return f"kept.{name}" if name in self.kept else name
            case ast.Attribute(owner, name):
                return f"{self.value(owner)}[{name!r}]"
            case ast.Subscript(owner, index):
                return f"{self.value(owner)}[{self.value(index)}]"
            case ast.Slice(lower, upper, step):
                ends = (lower, upper, step) if step else (lower, upper)
                return ":".join(self.value(end) if end else "" for end in ends)
            case ast.List(members) | ast.Tuple(members) if not _spreads(members):
                return f"[{self.values(members)}]"
            case ast.Set(members):
                return f"set([{self.values(members)}])"
            case ast.Dict(keys, values) if all(keys):
                pairs = zip(filter(None, keys), values, strict=True)
                return f"{{{', '.join(f'{self.value(k)}: {self.value(v)}' for k, v in pairs)}}}"
            case ast.BinOp(left, ast.Add(), right) if not _is_plain(node):
                return f"{self.known(forms.plus)}({self.values([left, right])})"
            case ast.BinOp(left, operator, right):
                return _operator(operator).format(self.value(left), self.value(right))
            case ast.UnaryOp(sign, operand):
                return _operator(sign).format(self.value(operand))
            case ast.BoolOp(joint, operands):
                return f"({_operator(joint).join(map(self.value, operands))})"
            case ast.Compare(left, tests, others):
                links = zip(tests, others, strict=True)
                rest = (f"{_operator(test)} {self.value(o)}" for test, o in links)
                return f"({self.value(left)} {' '.join(rest)})"
            case ast.IfExp(test, then, otherwise):
                return f"({self.value(then)} if {self.value(test)} else {self.value(otherwise)})"
            case ast.JoinedStr(pieces):
                return f"({' ~ '.join(map(self.value, pieces))} ~ '')"
            case ast.FormattedValue(shown, -1, None):
                return self.value(shown)
            case ast.FormattedValue(shown, conversion, style):
                start = "{" if conversion < 0 else f"{{!{chr(conversion)}"
                form = f"'{start}:' ~ {self.value(style) if style else literal('')} ~ '}}'"
                return f"({form}).format({self.value(shown)})"
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                return self.comprehension(node)
            case ast.YieldFrom(measure):  # a stand-in gives the answer at once
                return self.value(measure)
            case ast.Starred(members):
                return f"*{self.value(members)}"
            case ast.Call(function, [members], [ast.keyword("key", ast.Lambda(taken, key))]):
                form = _form(forms.BY_KEY, self.constant(function), "`key` for this function")
                member = ast.Name(taken.args[0].arg, ast.Store())
                turn = ast.comprehension(member, members, [], 0)
                pairs_made = self.comprehension(ast.ListComp(ast.Tuple([key, member]), [turn]))
                return form.format(pairs_made)
            case ast.Call():
                return self.call(node)
        raise NotImplementedError("Jinja has no such expression")

    def values(self, nodes: list[ast.expr]) -> str:
        return ", ".join(map(self.value, nodes))

    def call(self, node: ast.Call) -> str:
        function = self.constant(node.func)
        if function is isinstance:
            test = _form(forms.TYPE_TESTS, self.constant(node.args[1]), "test for this type")
            return test.format(self.value(node.args[0]))
        if function is not _LOCAL and not self.can_call(function):
            raise NotImplementedError(f"Jinja has no `{ast.unparse(node.func)}`")
        given = [self.value(argument) for argument in node.args]
        if isinstance(node.func, ast.Name):
            given += [self.value(ast.Name(name)) for name in self.enclosed.get(node.func.id, ())]
        named = [f"{k.arg + '=' if k.arg else '**'}{self.value(k.value)}" for k in node.keywords]
        listed = ", ".join(given + named)
        if function is SimpleNamespace or function is dict:
            return f"dict({listed})"
        if function in forms.BINARY_FUNCTIONS and len(given) == 2:
            return forms.BINARY_FUNCTIONS[function].format(*given)
        if function in forms.FUNCTIONS or function in forms.BINARY_FUNCTIONS:
            if not _takes(function, node):
                raise NotImplementedError("Jinja's form of this function takes other arguments")
            is_spread = function in (min, max) and len(given) > 1
            return forms.FUNCTIONS[function].format(f"[{listed}]" if is_spread else listed or "[]")
        if inspect.ismethod(function):
            return f"{self.known(function.__func__)}({self.known(function.__self__)}, {listed})"
        if isinstance(node.func, ast.Attribute) and not inspect.isfunction(function):
            owner, method = self.value(node.func.value), node.func.attr
            if method in self.translator.stand_ins:
                return f"{self.translator.macro_of(method)}({owner}, {listed})"
            if method in forms.COUNTER_METHODS:
                return forms.COUNTER_METHODS[method].format(owner, listed)
            if method not in forms.METHODS and owner not in ("modules.re", NAME):
                raise NotImplementedError(f"no value in the hook has the method `{method}`")
            if method in ("startswith", "endswith") and isinstance(node.args[0], ast.Tuple):
                listed = f"({listed[1:-1]},)"
            return f"{owner}.{method}({listed})"
        return f"{self.value(node.func)}({listed})"

    def can_call(self, function: Any) -> bool:
        """Whether it has a form or a stand-in, is written in Python, or is a constant's method."""
        forms_of = (SimpleNamespace, *forms.FUNCTIONS, *forms.BINARY_FUNCTIONS)
        return (
            function in (*forms_of, *self.translator.stand_ins)
            or inspect.isfunction(inspect.unwrap(getattr(function, "__func__", function)))
            or isinstance(getattr(function, "__self__", None), forms.WITH_METHODS)
        )

    def comprehension(self, node: Comprehension) -> str:
        """A macro of its own, since a Jinja expression cannot loop."""
        is_dict = isinstance(node, ast.DictComp)
        member = ast.Tuple([node.key, node.value]) if isinstance(node, ast.DictComp) else node.elt
        body: ast.stmt = ast.Expr(ast.Yield(member))
        for turn in reversed(node.generators):
            for test in reversed(turn.ifs):
                body = ast.If(test, [body], [])
            body = ast.For(turn.target, turn.iter, [body], [])
        free = self.free(node)
        (helper,) = ast.parse(f"def helper({', '.join(free)}): ...").body
        assert isinstance(helper, ast.FunctionDef)
        helper.body = [body]
        self.helpers += 1
        name = f"{self.name}_{self.helpers}"
        self.translator.add(name, helper, self.constants, self.enclosed)
        members = f"{NAME}.{name}({self.values([ast.Name(local) for local in free])})"
        is_set = isinstance(node, ast.SetComp)
        return f"dict({members})" if is_dict else f"set({members})" if is_set else members


def _member(owner: Any, name: str) -> Any:
    if not hasattr(owner, name):
        raise NotImplementedError(f"`{name}` is not defined")
    return getattr(owner, name)


def _form(table: Mapping[Any, str], key: Any, what: str) -> str:
    if key not in table:
        raise NotImplementedError(f"Jinja has no {what}")
    return table[key]


def _operator(node: ast.AST) -> str:
    return _form(forms.OPERATORS, type(node), "such operator")


def _takes(function: Any, call: ast.Call) -> bool:
    """Whether the function's form in `FUNCTIONS` does what Python does with these arguments."""
    if call.keywords or function not in forms.FUNCTIONS:
        return False
    if function is Counter:  # it is a dict in Jinja, which counts nothing
        return all(isinstance(given, ast.Dict | ast.DictComp) for given in call.args)
    return function in (min, max, zip, range) or len(call.args) <= 1


def _spreads(members: Iterable[ast.AST]) -> bool:
    return any(isinstance(member, ast.Starred) for member in members)


def _is_plain(node: ast.expr) -> bool:
    """Whether this is surely a number, a string or a list, and so not a counter."""
    if isinstance(node, ast.BinOp):
        return _is_plain(node.left) or _is_plain(node.right)
    return isinstance(node, ast.Constant | ast.JoinedStr | ast.List | ast.ListComp)

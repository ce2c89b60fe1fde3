"""A translated function gives what the original gives."""

import fnmatch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from devtools.dbt_hook.stand_ins import STAND_INS
from devtools.dbt_hook.translate import Translator, Untranslatable, full_name
from pipelie_sql.commands.dbt.package import GENERATED
from pipelie_sql.core.knowledge import roles, shapes
from pipelie_sql.core.translated import MARKED
from tests.dbt.macros import macros


def joined(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=6).map("".join)


@settings(max_examples=150)
@given(joined("risk", "Score", "id", "ID", "_", "at", "Date", "grid", "2", " ", "é", "user"))
def test_names(name):
    package = macros()
    assert package["roles_words"](name) == list(roles.words(name))
    assert package["roles_promises_score"](name) == roles.promises_score(name)
    assert package["roles_is_identifier"](name) == roles.is_identifier(name)


@settings(max_examples=150)
@given(joined("9", "99", "9999", "-", "/", ":99", "a", "M", " ", ".999", "+99:99", "\\", "'"))
def test_shapes(shape):
    package, form = macros(), shapes.format_of(shape)
    assert package["shapes_format_of"](shape) == form
    assert package["shapes_pattern_of"](form) == shapes.pattern_of(form)
    assert package["shapes_describe"](form) == shapes.describe(form)


@settings(max_examples=150)
@given(joined("a", "b", "/", ".", "["), joined("a", "*", "?", "[ab]", "[!a]", "[a-c]", ".", "/"))
def test_globs(text, glob):
    assert macros()["stand_ins_fnmatchcase"](text, glob) == fnmatch.fnmatchcase(text, glob)


SOURCE = """\
import datetime, math, re
from collections import Counter
from pipelie_sql.core.translated import translated
DAY, WORDS = datetime.date(2020, 1, 1), ["a"]
def unmarked(): ...
@translated
def rule(values):
    first = values[0]
    {}
"""


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("return set(map(str.lower, values))", "`map(str.lower, values)`: Jinja has no `map`"),
        ("return [str.lower(v) for v in values]", "`str.lower(v)`: Jinja has no `str.lower`"),
        ("return math.floor(first)", "`math.floor(first)`: Jinja has no `math.floor`"),
        ("return datetime.date(*values)", "Jinja has no `datetime.date`"),
        ("return WORDS()", "Jinja has no `WORDS`"),
        ("return re.sub('a', str.upper, first)", "`str.upper`: Jinja has no such function"),
        ("return unmarked()", "`unmarked`: edited.unmarked is not marked @translated"),
        ("return values.elements()", "`values.elements()`: no value in the hook has the method"),
        ("return sum(values, 1)", "`sum(values, 1)`: Jinja's form of this function takes other"),
        ("return round(first)", "`round(first)`: Jinja's form"),
        ("return Counter(values)", "`Counter(values)`: Jinja's form"),
        ("return sorted(values, reverse=True)", "`sorted(values, reverse=True)`: Jinja's form"),
        ("return sorted(values, key=lambda v: -v)", "Jinja has no `key` for this function"),
        ("return isinstance(first, float)", "Jinja has no test for this type"),
        ("return ~first", "`~first`: Jinja has no such operator"),
        ("first <<= 1", "`first <<= 1`: Jinja has no such operator"),
        ("return first > DAY", "`DAY`: Jinja has no constant of type date"),
        ("return {v: math.inf for v in values}", "`math.inf`: Jinja has no constant inf"),
        ("return b'a'", "`b'a'`: Jinja has no constant of type bytes"),
        ("return absent", "`absent` is not defined"),
        ("return [*values]", "`[*values]`: Jinja has no such expression"),
        ("while values: pass", "`while values:`: Jinja has no such statement"),
        ("first.name = 1", "Jinja cannot assign to `first.name`"),
    ],
)
def test_a_refusal_names_the_file_the_line_and_the_construct(tmp_path, line, said):
    file = tmp_path / "edited.py"
    file.write_text(SOURCE.format(line))
    names = {"__name__": "edited", "__file__": str(file), "__package__": ""}
    exec(compile(file.read_text(), file, "exec"), names)
    with pytest.raises(Untranslatable) as refusal:
        Translator(STAND_INS, object()).macro_of(names["rule"])
    assert str(refusal.value).startswith(f"{file}:9: ")
    assert said in str(refusal.value)


def test_only_what_the_hook_runs_is_marked():
    marked = {full_name(f) for f in MARKED if f.__module__.startswith("pipelie_sql")}
    assert not marked - set(GENERATED.read_text("utf-8").partition("#}")[0].split())
    assert "pipelie_sql.checks.shared.absent.placeholder_text" in marked

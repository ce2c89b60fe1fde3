"""A translated function gives what the original gives."""

import fnmatch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from devtools.dbt_hook.stand_ins import STAND_INS
from devtools.dbt_hook.translate import Translator
from pipelie_sql.core.knowledge import roles, shapes
from pipelie_sql.state.files import read_json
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


def test_what_jinja_lacks_stops_the_generation():
    with pytest.raises(
        ValueError, match="The dbt hook uses files_read_json, and Jinja has no `try"
    ):
        Translator(STAND_INS, None).macro_of(read_json)

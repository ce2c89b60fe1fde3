"""A case on each side of the gate's own thresholds, with no warehouse."""

import pytest

from pipelie_sql.checks.placeholders import TEXT
from pipelie_sql.commands.gate.content import Content
from pipelie_sql.commands.gate.emptied import is_constant, pack_profile, unpack_profile
from pipelie_sql.commands.gate.old_faults import is_rare
from pipelie_sql.core.findings import Report
from pipelie_sql.measures.profile import ColumnProfile, Profile


@pytest.mark.parametrize(("rows", "is_it"), [(4, False), (5, True)])
def test_one_value_in_a_few_rows_is_no_constant(rows, is_it):
    assert is_constant(Profile(rows, {"c": ColumnProfile("text", 0, rows, 1)}), "c") == is_it


@pytest.mark.parametrize(("rows", "is_it"), [(490, True), (510, False)])
def test_a_fault_is_rare_if_a_batch_would_have_only_a_few_rows_of_it(rows, is_it):
    found = TEXT.found("c", "", share=0.01)
    assert is_rare(found, rows, Report("t", findings=[found], rows=10_000)) == is_it


@pytest.mark.parametrize(
    ("shared", "size", "is_it"), [(33, 1, True), (31, 1, False), (3, 0.01, True), (2, 0.01, False)]
)
def test_half_the_keys_make_it_the_same_batch(shared, size, is_it):
    ours, theirs = (Content(sketch={str(at): at < n for at in range(64)}) for n in (64, shared))
    assert ours.shares_keys(theirs, size) == is_it


def test_empty_shares_are_stored_beside_the_profile():
    column = ColumnProfile("json", 0.1, empty=0.1, empty_keys={"a.b": 0.5})
    profile = Profile(10, {"body": column})
    assert pack_profile(profile)["empty"] == {"body": 0.1, "body.a.b": 0.5}
    assert unpack_profile(pack_profile(profile)) == profile

"""A case on each side of what makes a sweep read a whole table, or renew its reference."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from pipelie_sql.commands.sweep import screening
from pipelie_sql.commands.sweep.reference import Reference
from pipelie_sql.measures.profile import ColumnProfile, Profile
from pipelie_sql.state.profiles import profile_from_dict, profile_to_dict

WHOLE = ColumnProfile(
    "text",
    0.0,
    1000,
    top=0.5,
    length=10,
    shapes={"a": 0.99, "9": 0.004, "9.9": 0.006},
    hashed_labels={"x": 0.5, "y": 0.5},
    ends=[10, 30],
)


def differs(**changed):
    part = replace(WHOLE, **changed)
    return screening._has_other_format(WHOLE, part) or screening._has_other_values(WHOLE, part)


@pytest.mark.parametrize(
    ("name", "alike", "other"),
    [
        ("shapes", {"9": 0.019}, {"9": 0.021}),
        ("shapes", {"9.9": 0.5}, {"9": 0.5}),
        ("length", 11.9, 12.1),
        ("placeholders", [], ["n/a"]),
        ("hashed_labels", {"x": 0.59, "y": 0.41}, {"x": 0.61, "y": 0.39}),
        ("hashed_labels", {"x": 0.5, "y": 0.5}, {"x": 0.5, "y": 0.49, "z": 0.01}),
        ("top", 0.69, 0.71),
        ("ends", [0, 49], [0, 51]),
        ("ends", [0, 30], [-1, 30]),
    ],
)
def test_what_makes_a_partition_look_different(name, alike, other):
    assert not differs(**{name: alike})
    assert differs(**{name: other})


def test_a_stored_profile_has_no_details_and_the_sweep_puts_them_back():
    profile = Profile(1000, {"c": WHOLE})
    stored = profile_to_dict(profile)
    assert stored["columns"] == {"c": {"kind": "text", "nulls": 0, "sample": 1000}}
    details = screening.details_of(profile)
    assert screening.with_details(profile_from_dict(stored), details) == profile


@pytest.mark.parametrize(
    ("days", "sample", "is_renewed"), [(13, 190, False), (14, 190, True), (1, 210, True)]
)
def test_a_reference_is_renewed_when_it_is_old_or_outgrown(days, sample, is_renewed):
    reference, first = Reference(), date(2026, 1, 5)
    for day, rows in ((first, 100), (first + timedelta(days), sample)):
        reference.follow(Profile(rows, {"c": ColumnProfile("float", 0, rows)}), [], day)
    assert reference.profile.columns["c"].sample == (sample if is_renewed else 100)

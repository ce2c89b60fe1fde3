"""Tests of a threshold: a case on each side of it."""


def limit(no, yes):
    """Turn a rule into a test that it is false of `no` and true of `yes`."""

    def as_test(rule):
        def test():
            assert (bool(rule(no)), bool(rule(yes))) == (False, True)

        return test

    return as_test

import pytest

from tests.docs_examples import run_examples


@pytest.mark.parametrize("command", ["join", "diff", "leakage"])
def test_the_page_s_examples_run(command, cli):
    assert run_examples(f"docs/{command}.md", cli) == 2

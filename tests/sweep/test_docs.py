import re
from pathlib import Path

from pipelie_sql.commands.sweep.api import prepare
from tests.docs_examples import ROOT, run_examples


def test_the_examples_run(cli):
    assert run_examples("docs/sweep.md", cli) == 4


def test_the_settings_are_valid(monkeypatch):
    monkeypatch.setenv("SLACK_URL", "json://127.0.0.1:1")
    page = (ROOT / "docs/sweep.md").read_text()
    Path("pipelie.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    request, _ = prepare({})
    assert (request.options.jobs, request.budget.max_bytes) == (8, 2**41)
    assert len(request.destinations) == 1

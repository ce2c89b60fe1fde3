"""Accepted findings, kept by a model's unique id so that they hold on every target."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from pipelie_sql.core.findings import qualifier
from pipelie_sql.state.baseline import Acceptance, Baseline
from pipelie_sql.state.files import write_atomically
from pipelie_sql.state.history.names import own_name

from .artifacts import DbtRun

MACRO_FILE = "pipelie_accepted.sql"


def refresh_macro(run: DbtRun, path: Path) -> Path | None:
    """Write the baseline as a macro for the hook, and return its file. None if it was current."""
    file: Path = run.folder / run.setting("macro-paths", ["macros"])[0] / MACRO_FILE
    lines = []
    for name, entry in sorted(_for_the_hook(Baseline(path, must_exist=False)).items()):
        sizes = {
            key: {"severity": line.severity.value, **line.size.to_dict()}
            for key, line in entry.items()
        }
        members = "".join(f"      {key!a}: {sizes[key]!a},\n" for key in sorted(sizes))
        lines.append(f"    {name!a}: {{\n{members}    }},\n")
    text = (
        "{# Written from the baseline by `pipelie-sql dbt`. Do not edit. #}\n"
        f"{{% macro pipelie_accepted() %}}\n  {{% do return({{\n{''.join(lines)}  }}) %}}\n"
        "{% endmacro %}\n"
    )
    is_current = file.read_text("utf-8") == text if file.exists() else not lines
    if is_current:
        return None
    write_atomically(file, text)
    return file


def _for_the_hook(baseline: Baseline) -> dict[str, dict[str, Acceptance]]:
    """Acceptances by model or table, and fingerprint: the hook knows no warehouse or segment.

    Where several warehouses accept a finding, the smallest holds: dev hides nothing in prod.
    """
    merged: dict[str, dict[str, Acceptance]] = defaultdict(dict)
    for name, lines in baseline.entries.items():
        entry = merged[own_name(name).replace('"', "").lower()]
        for fingerprint, line in _largest(lines).items():
            entry[fingerprint] = min(line, entry.get(fingerprint, line), key=_allowance)
    return merged


def _largest(lines: Iterable[Acceptance]) -> dict[str, Acceptance]:
    return {
        line.name.removesuffix(qualifier(None, line.segment)): line
        for line in sorted(lines, key=_allowance)
    }


def _allowance(line: Acceptance) -> tuple[int, float, int]:
    """How much a line allows, as a sort key. One without a size allows any."""
    return line.severity.weight, line.size.share or float("inf"), line.size.rows or 0

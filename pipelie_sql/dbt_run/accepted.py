"""Accepted findings, kept by a model's unique id so that they hold on every target."""

from pathlib import Path

from ..state.baseline import Baseline
from ..state.files import write_atomically
from .artifacts import Run

MACRO_FILE = "pipelie_accepted.sql"


def refresh_macro(run: Run, path: Path) -> Path | None:
    """Jinja reads no file, so the hook gets the baseline as a macro. None if that was current."""
    file: Path = run.folder / run.setting("macro-paths", ["macros"])[0] / MACRO_FILE
    lines = []
    for name, entry in sorted(Baseline(path, must_exist=False).entries.items()):
        members = "".join(f"      {line.name!a}: {line.severity.value!a},\n" for line in entry)
        lines.append(f"    {name.replace(chr(34), '').lower()!a}: {{\n{members}    }},\n")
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

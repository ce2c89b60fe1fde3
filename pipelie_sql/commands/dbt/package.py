"""Where the dbt package is, and which version of it this is."""

import re
from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "dbt_package"
GENERATED = PACKAGE / "macros" / "generated.sql"
HAND_WRITTEN = (PACKAGE / "macros" / "audit.sql", PACKAGE / "macros" / "finish.sql")
NAME = "pipelie_sql"


def hand_written() -> str:
    return "".join(file.read_text("utf-8") for file in HAND_WRITTEN)


def version() -> str:
    """A digest of the macros, so it changes only when they do."""
    stated = re.findall(r"macro version\(\).*?'(\w+)'", GENERATED.read_text("utf-8"), re.DOTALL)
    return str(stated[0])

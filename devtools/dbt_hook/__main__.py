import sys

from pipelie_sql.commands.dbt.package import GENERATED

from .generate import generated_macros
from .translate import Untranslatable

try:
    GENERATED.write_text(generated_macros(), encoding="utf-8", newline="\n")
except Untranslatable as error:
    sys.exit(f"{error}\npipelie_sql/core/translated.py says what a translated function may use.")
print(f"Wrote {GENERATED}")

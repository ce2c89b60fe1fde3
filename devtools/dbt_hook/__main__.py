from pipelie_sql.commands.dbt.package import GENERATED

from .generate import generated_macros

GENERATED.write_text(generated_macros(), encoding="utf-8", newline="\n")
print(f"Wrote {GENERATED}")

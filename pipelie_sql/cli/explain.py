from typing import Annotated

from pipelie_sql.checks.registry import all_checks
from pipelie_sql.core.options import Argument
from pipelie_sql_dialects.errors import PipelieError, suggestion

from .output import terminal
from .parameters import takes


@takes()
def explain(
    code: Annotated[str | None, Argument("[CODE]", "A check, a code or a fingerprint.")] = None,
) -> None:
    checks, out = all_checks(), terminal()
    if code is None:
        for check in checks:
            print(*out.wrap(check.summary, label=f"{check.name:25}"), sep="\n")
        return
    wanted = code.partition(":")[0].strip().lower()
    variants = [variant for check in checks for variant in check.variants]
    chosen = [v for v in variants if wanted in (v.code, *v.code.split("/"))]
    if not chosen:
        hint = suggestion(wanted, [*(v.code for v in variants), *(c.name for c in checks)])
        raise PipelieError(f"There is no code {wanted}.{hint or ' `explain` lists the checks.'}")
    for variant in chosen:
        print(f"{out.paint(variant.code, '1')} ({variant.severity})")
        for label in ("meaning", "method", "fix"):
            print(*out.wrap(getattr(variant, label), "  ", f"{label + ':':9}"), sep="\n")
        print()

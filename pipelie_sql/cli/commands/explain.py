from pipelie_sql_dialects.errors import PipelieError, suggestion

from .. import options as o
from ..output import terminal


@o.command(o.Argument("code", "[CODE]", "A check, a code or a fingerprint.", required=False))
def explain(code: str | None) -> None:
    """Say what a finding means, how it is measured and what to do."""
    from pipelie_sql.checks.registry import all_checks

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

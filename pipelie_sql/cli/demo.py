import pipelie_sql
from pipelie_sql.commands.demo import FILE, TABLE, URL, build_shop

from .output import print_json, terminal
from .parameters import Json, takes


@takes()
def demo(as_json: Json = False) -> None:
    figures = build_shop()
    report = pipelie_sql.audit(TABLE, url=URL, target="churned")
    if as_json:
        print_json(report.to_dict())
        return
    print(f"Wrote {FILE}. Its customers table has the right types, and no NULL where")
    print("one is forbidden, so every schema test passes. Yet:\n")
    print(f"$ pipelie-sql audit {TABLE} --target churned\n")
    print(terminal().render(report))
    print(f"\n{'What the bugs do to the numbers':54}{'reported':>10}{'true':>15}")
    for figure in figures:
        print(f"  {figure.name:52}{figure.reported:>10}{figure.true:>15}")

import pytest

import pipelie_sql
from tests.tables import clean

SOME = "CREATE POLICY some_rows ON t USING (id > 100)"
ALL = "CREATE POLICY all_rows ON t FOR SELECT TO {role} USING (true)"


@pytest.fixture(autouse=True)
def secured(db, role):
    db.table(clean(), name="t")
    db.execute(
        "ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE VIEW v AS TABLE t;"
        f"CREATE VIEW w AS TABLE v; GRANT SELECT ON t, v, w TO {role[0]}"
    )


@pytest.mark.parametrize(
    ("name", "change", "is_hidden"),
    [
        ("t", "", True),
        ("t", ALL, False),
        ("t", ALL.replace("{role}", "pg_monitor"), True),
        ("t", ALL + "; CREATE POLICY few ON t AS RESTRICTIVE USING (id > 100)", True),
        ("t", "ALTER ROLE {role} BYPASSRLS", False),
        ("t", "ALTER TABLE t OWNER TO {role}", False),
        ("t", "ALTER TABLE t OWNER TO {role}, FORCE ROW LEVEL SECURITY", True),
        ("w", "", False),
        ("w", "ALTER VIEW v OWNER TO {role}", True),
        ("w", "ALTER VIEW v SET (security_invoker = on)", True),
    ],
)
def test_rows_that_a_policy_may_hide_are_no_pass(db, role, name, change, is_hidden):
    db.execute(f"{SOME}; {change.format(role=role[0])}")
    report = pipelie_sql.audit(name, role[1], time_column="none")
    assert (report.rows, report.exit_status()) == ((300, 2) if is_hidden else (400, 0))
    assert all("row-level security on public.t" in gap.reason for gap in report.not_checked)


def test_the_visible_rows_alone_can_be_asked_for(db, role):
    db.execute(SOME)
    report = pipelie_sql.audit("t", f"{role[1]}?visible_rows_only=true", time_column="none")
    assert (report.rows, report.ok) == (300, True)
    assert any("Row-level security on public.t" in note for note in report.notes)


def test_every_sweep_says_so(db, role, cli):
    db.execute(SOME)
    for _ in range(2):
        run = cli("sweep", "public.t", "--url", role[1], "--json")
        assert (run.status, "row-level security" in run.out) == (2, True)


def test_a_batch_does_not_pass_against_rows_that_are_hidden(db, role):
    db.execute(f"{SOME}; CREATE TABLE staged AS TABLE t; GRANT SELECT ON staged TO {role[0]}")
    report = pipelie_sql.gate("staged", url=role[1], against="t", ignore="duplicate_rows")
    assert any("row-level security on public.t" in gap.reason for gap in report.not_checked)

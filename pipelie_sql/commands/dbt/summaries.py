"""The line that the hook writes to dbt's log for each model, and the report that it holds."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
import sqlglot

from pipelie_sql.checks.registry import stored_finding
from pipelie_sql.core.findings import NotChecked, Report
from pipelie_sql_dialects.connection import Cost
from pipelie_sql_dialects.errors import PipelieError

from .artifacts import DbtRun
from .log import log_files
from .package import version
from .settings import Node

_LINE = re.compile(r"pipelie-sql summary ([0-9a-f]{32}) (\{.*\})")


class HookSummary(msgspec.Struct, frozen=True):
    """What `audit.sql` logs of one model."""

    relation: str
    skipped: str | None  # why the hook checked nothing
    problem: str | None  # a wrong setting
    failed: bool
    rolled_back: bool
    rows: int | None
    columns: int
    checks_run: list[str]
    findings: list[dict[str, Any]]
    accepted: list[dict[str, Any]]
    hidden: list[str]  # fingerprints, ignored or accepted
    not_checked: list[dict[str, Any]]
    notes: list[str]
    statements: int
    seconds: float

    @property
    def stop_note(self) -> str:
        effect = "and rolled back" if self.rolled_back else "with the bad data live"
        return f"Stopped by the hook, {effect}"


def read_summaries(run: DbtRun, log_path: Path | None) -> dict[str, HookSummary]:
    """The run's summaries by unique id, less those whose checksum fails: dbt masks secrets."""
    logged = {}
    for file in chain(*log_files(run, log_path)):
        for checksum, payload in _lines(file, run.invocation_id):
            if hashlib.md5(payload.encode(), usedforsecurity=False).hexdigest() == checksum:
                summary = json.loads(payload)
                if summary["invocation_id"] == run.invocation_id:
                    logged[summary["unique_id"]] = summary
    if others := {summary["version"] for summary in logged.values()} - {version()}:
        raise PipelieError(
            f"The hook's macros are version {others.pop()}, and this pipelie-sql has {version()}. "
            "Install both from one revision: update packages.yml, run `dbt deps`, and build again."
        )
    return msgspec.convert(logged, dict[str, HookSummary])


def _lines(file: Path, invocation_id: str) -> Iterator[tuple[str, str]]:
    with file.open(encoding="utf-8", errors="replace") as log:
        for line in log:
            if invocation_id in line and "pipelie-sql summary" in line:
                with suppress(ValueError, KeyError):  # --log-format-file json
                    line = json.loads(line)["info"]["msg"]
                if match := _LINE.search(line):
                    yield match[1], match[2]


def failed_report(table: str, summary: HookSummary, node: Node, dialect: str) -> Report:
    """The report of a stopped model. After a rollback, findings' SQL reads the model's query."""
    findings = list(map(stored_finding, summary.findings + summary.accepted))
    if summary.rolled_back:
        query = _query(node, dialect)
        for finding in (finding for finding in findings if finding.sql):
            reading = str(finding.sql).replace(summary.relation, f"({query}) AS _model", 1)
            finding.sql = reading if query else None
    gaps = [NotChecked(None, None, "the hook stopped it, so only the hook's checks ran")]
    return Report(
        table,
        summary.rows,
        summary.columns,
        checks_run=summary.checks_run,
        suppressed=len(summary.hidden),
        findings=findings,
        not_checked=gaps + [NotChecked(**gap) for gap in summary.not_checked],
        notes=[f"{summary.stop_note}.", *summary.notes],
        cost=Cost(summary.statements, summary.seconds),
    )


def _query(node: Node, dialect: str) -> str | None:
    """The SQL that gives all of a model's rows, on one line and without its comments."""
    if node["config"]["materialized"] not in ("table", "view") or node.get("language") != "sql":
        return None
    code = node.get("compiled_code") or ""
    try:
        tokens = sqlglot.tokenize(code, dialect)
    except sqlglot.TokenError:
        return None
    pieces, end = [], 0
    for token in tokens:
        pieces += [" " * (token.start > end), code[token.start : token.end + 1]]
        end = token.end + 1
    return "".join(pieces).strip("; ") or None

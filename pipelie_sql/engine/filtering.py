"""From all findings to those that a report shows: ignore, accept, then merge by cause."""

from dataclasses import replace
from typing import NamedTuple

from pipelie_sql.checks.shared.causes import one_per_cause
from pipelie_sql.core.findings import Finding, Report, is_ignored
from pipelie_sql.core.options import Options
from pipelie_sql.core.phrasing import counted, percent
from pipelie_sql.series.calendar import wall_clock
from pipelie_sql.state.baseline import Accepted, Baseline
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.identity import Identity


class Hidden(NamedTuple):
    """Findings that are still there, and that the report does not show."""

    accepted: list[Finding]  # or ignored
    merged: list[Finding]  # into the finding that explains them


def apply_baseline(report: Report, options: Options, accepted: Accepted) -> Hidden:
    """Filter the report's findings in place. With `accept`, record them first."""
    if report.statements is not None:  # a dry run
        return Hidden([], [])
    is_whole = options.where is None and not options.no_exact_duplicates and options.values
    gone = accepted.no_longer_found(report) if is_whole else []
    heeded = [finding for finding in report.findings if not is_ignored(finding, options.ignore)]
    if options.accept:
        today = wall_clock(options.as_of, options.timezone).date()
        accepted.accept(heeded, today, forget=gone, is_part=options.where is not None)
        count = counted(len(one_per_cause(heeded)), "finding")
        report.notes.append(f"Accepted {count} in {accepted.path}.")
        known, gone = heeded, []
    else:
        known = list(filter(accepted.covers, heeded))
        report.notes += _learn_sizes(accepted, known)
    # Merged last, so that an old finding never explains away a new one.
    news = [finding for finding in heeded if finding not in known]
    shown = one_per_cause(news)
    hidden = Hidden(
        [finding for finding in report.findings if finding not in news],
        [finding for finding in news if finding not in shown],
    )
    report.suppressed = len(report.findings) - len(heeded) + len(one_per_cause(known))
    report.findings = [_with_accepted_size(finding, accepted) for finding in shown]
    report.no_longer_found, report.strict = gone, options.strict
    return hidden


def _learn_sizes(accepted: Accepted, known: list[Finding]) -> list[str]:
    try:
        if count := accepted.learn_sizes(known):
            findings = counted(count, "accepted finding")
            return [f"Wrote today's size of {findings} to {accepted.path}. Commit it."]
    except PipelieError as error:
        return [f"Some accepted findings have no size, so their growth is not seen. {error}"]
    return []


def _with_accepted_size(finding: Finding, accepted: Accepted) -> Finding:
    if not (line := accepted.outgrown_by(finding)):
        return finding
    rows, share = line.size.rows, line.size.share
    figures = [line.severity.value, rows and counted(rows, "row"), share and percent(share)]
    then = ", ".join(figure for figure in figures if figure)
    return replace(
        finding,
        message=f"{finding.message} It is worse than when it was accepted ({then}).",
        evidence=finding.evidence | {"accepted": line.size.to_dict()},
    )


def accepted_for(
    table: str, options: Options, *warehouses: Identity | None, formerly: str = ""
) -> Accepted:
    """What the baseline accepts of this table. Call it before any data is read."""
    baseline = Baseline(options.baseline, must_exist=not options.accept)
    return baseline.of(table, *warehouses, formerly=formerly)

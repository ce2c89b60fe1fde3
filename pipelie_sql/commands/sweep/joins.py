"""A table's declared joins, each against its usual match rate."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace

from pipelie_sql.checks.registry import stored_finding
from pipelie_sql.commands.join.checks import MATCH_RATE_FELL, MIN_MATCH, JoinCheck, check
from pipelie_sql.commands.join.run import examine_join, join_keys, join_name
from pipelie_sql.core.findings import Finding, NotChecked, plain
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.files import names_files
from pipelie_sql_dialects.names import TableName, parse_name
from pipelie_sql_dialects.stamps import digest

from .reader import TableReader
from .summary import JoinSummary, Json
from .warehouse import Warehouse


@dataclass
class Joins:
    findings: list[Finding] = field(default_factory=list)
    not_checked: list[NotChecked] = field(default_factory=list)
    figures: list[Json] = field(default_factory=list)
    match_rates: dict[str, float] = field(default_factory=dict)  # measured today, and not fallen
    summaries: dict[str, JoinSummary] = field(default_factory=dict)  # by a digest of the inputs


def check_joins(
    reader: TableReader,
    warehouse: Warehouse,
    known: Mapping[str, JoinSummary],
    usual_rates: Mapping[str, float],
) -> Joins:
    """Return what the joins show. One whose inputs are among the known ones is not run."""
    joins = Joins()
    for join in reader.target.settings.joins:
        try:
            name = TableName("", "", join.to)
            if not (names_files(join.to) and reader.connection.dialect.is_embedded):
                name = warehouse.resolve(parse_name(join.to), reader.target.name)
            stamp = reader.stamp(name)
            inputs = digest(asdict(join), stamp and stamp.digest)
            summary, is_whole = known.get(inputs), True
            if summary is None:
                left, right = reader.table, reader.connection.describe(name)
                keys = join_keys(left, right, join.on)
                title = join_name(left, right, keys)
                least = MIN_MATCH if join.min_match is None else join.min_match
                asked = JoinCheck(left, right, keys, least, join.many, usual_rates.get(title))
                options = reader.meter.capped(reader.options)
                with reader.metered():
                    report, figures = examine_join(
                        reader.connection, asked, options, reader.progress
                    )
                has_fallen = any(finding.is_a(MATCH_RATE_FELL) for finding in report.findings)
                if figures.get("match_rate") is not None and not has_fallen:
                    joins.match_rates[title] = figures["match_rate"]
                joins.not_checked += [replace(gap, check=check.name) for gap in report.not_checked]
                summary = JoinSummary([f.to_dict() for f in report.findings], plain(figures))
                is_whole = not report.not_checked and not right.is_view
        except PipelieError as error:
            gap = NotChecked.after(error, check=check.name)
            joins.not_checked.append(replace(gap, reason=f"to {join.to}: {gap.reason}"))
            continue
        joins.findings += map(stored_finding, summary.findings)
        joins.figures.append(summary.figures)
        if stamp and is_whole:
            joins.summaries[inputs] = summary
    return joins

"""A table's declared joins, each against its usual match rate."""

from dataclasses import asdict, replace
from datetime import date

from pipelie_sql.commands.join.checks import MATCH_RATE_FELL, MIN_MATCH, JoinCheck
from pipelie_sql.commands.join.run import examine_join, join_keys, join_name
from pipelie_sql.core.findings import NotChecked, Report, plain
from pipelie_sql.core.table_settings import Join
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.files import names_files
from pipelie_sql_dialects.names import TableName, parse_name
from pipelie_sql_dialects.stamps import digest

from .reader import TableReader
from .reference import Reference
from .summary import Json, pack_findings, unpack_findings
from .warehouse import Warehouse


def check_joins(
    reader: TableReader,
    warehouse: Warehouse,
    report: Report,
    known: Json,
    reference: Reference,
    today: date,
) -> Json:
    """Adds to the report. `known` and the result hold each join by a digest of its inputs."""
    results = {}
    report.details["joins"] = []
    for join in reader.target.settings.joins:
        try:
            is_files = names_files(join.to) and reader.connection.dialect.is_embedded
            name = TableName("", "", join.to)
            name = name if is_files else warehouse.resolve(parse_name(join.to), reader.target.name)
            stamp = reader.stamp(name)
            inputs = digest(asdict(join), stamp and stamp.digest)
            result = known.get(inputs) or _examine(reader, join, name, report, reference, today)
        except PipelieError as error:
            report.not_checked.append(NotChecked(None, "join", f"to {join.to}: {error}"))
            continue
        report.findings += unpack_findings(result["findings"])
        report.details["joins"].append(result["figures"])
        if stamp and result["is_whole"]:
            results[inputs] = result
    report.checks_run.append("join")
    return results


def _examine(
    reader: TableReader,
    join: Join,
    name: TableName,
    report: Report,
    reference: Reference,
    today: date,
) -> Json:
    left, right = reader.table, reader.connection.describe(name)
    keys = join_keys(left, right, join.on)
    known_as = join_name(left, right, keys)
    least = MIN_MATCH if join.min_match is None else join.min_match
    checked = JoinCheck(left, right, keys, least, join.many, reference.match_rates.get(known_as))
    with reader.metered():
        options = reader.meter.capped(reader.options)
        joined, figures = examine_join(reader.connection, checked, options, reader.progress)
    if figures.get("match_rate") is not None:
        has_fallen = any(finding.code == MATCH_RATE_FELL.code for finding in joined.findings)
        reference.follow_join(known_as, figures["match_rate"], has_fallen, today)
    report.not_checked += [replace(gap, check="join") for gap in joined.not_checked]
    return {
        "findings": pack_findings(joined.findings),
        "figures": plain(figures),
        "is_whole": not joined.not_checked and not right.is_view,
    }

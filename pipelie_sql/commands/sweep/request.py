"""What a sweep is asked to do."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pipelie_sql.core.config import Config, expanded, options_in, refuse_unknown
from pipelie_sql.core.findings import Report
from pipelie_sql.core.option_values import several
from pipelie_sql.core.options import Options, Use, declared_for
from pipelie_sql.core.table_settings import TableSettings
from pipelie_sql.report.destinations import Destination
from pipelie_sql.state.history.recording import Sources
from pipelie_sql_dialects.connection import Limits
from pipelie_sql_dialects.names import TableName


@dataclass(frozen=True)
class Target:
    """One table of a sweep."""

    name: TableName
    settings: TableSettings = field(default_factory=TableSettings)
    sources: Sources | None = None  # known to the caller; a view's definition adds to them
    # Made elsewhere, and recorded in place of an audit. It resolves findings of its `checks_run`.
    report: Report | None = None
    memories: Mapping[str, Any] = field(default_factory=dict)  # the caller's, kept with the run
    model: str | None = None  # dbt's unique id, by which its findings are accepted on every target


@dataclass(frozen=True)
class Request:
    """Build it with `Request.parse`."""

    keywords: Mapping[str, Any]  # that were given, which outrank each table's own settings
    options: Options  # of those keywords and the [sweep] section
    destinations: list[Destination]
    command: str
    is_dated: bool  # by --as-of

    @classmethod
    def parse(cls, config: Config, given: Mapping[str, Any], command: str = "sweep") -> "Request":
        refuse_unknown(config.sweep, declared_for(Use.SWEEP), "sweep")
        section = options_in(config.sweep, Use.SWEEP, "sweep")
        if "notify" in section and "notify" not in given:
            section["notify"] = list(map(expanded, several(section["notify"])))
        keywords = {"synonyms": config.synonyms, **given}
        options = Options.parse(**section | keywords)
        keywords.setdefault("as_of", options.as_of)  # one "now" for all tables
        urls = dict.fromkeys(options.notify)
        destinations = [Destination(url, place) for place, url in enumerate(urls, 1)]
        return cls(keywords, options, destinations, command, "as_of" in given)

    @property
    def budget(self) -> Limits:
        return Limits(self.options.budget_seconds, self.options.budget_bytes)

    def options_for(self, target: Target) -> Options:
        return Options.parse(**target.settings.keywords(self.keywords))

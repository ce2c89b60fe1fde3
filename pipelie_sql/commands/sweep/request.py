"""What a sweep is asked to do."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pipelie_sql.core.config import Config, checked, expanded
from pipelie_sql.core.findings import Report
from pipelie_sql.core.options import Options
from pipelie_sql.core.table_settings import TableSettings
from pipelie_sql.report.destinations import Destination
from pipelie_sql.state.history.recording import Sources
from pipelie_sql_dialects.connection import Limits
from pipelie_sql_dialects.errors import PipelieError, refuse_password
from pipelie_sql_dialects.names import TableName

JOBS = 4
_SETTINGS: dict[str, tuple[type, ...]] = {
    "notify": (str, list),
    "jobs": (int,),
    "budget_bytes": (str, int),
    "budget_seconds": (int, float),
}
_NOT_FOR_SWEEPS = ("snapshot", "profile", "dry_run", "html")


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

    keywords: Mapping[str, Any]  # of `audit`, over each table's own settings
    options: Options  # of those keywords alone
    state: str | None
    destinations: list[Destination]
    pipeline_version: str | None
    jobs: int
    budget: Limits
    full: bool
    command: str
    is_dated: bool  # by --as-of

    @classmethod
    def parse(
        cls,
        config: Config,
        *,
        state: str | None = None,
        pipeline_version: str | None = None,
        full: bool = False,
        command: str = "sweep",
        **keywords: Any,
    ) -> "Request":
        """Takes the keywords of `pipelie_sql.sweep`, which outrank the [sweep] section."""
        refuse_password(pipeline_version, "--pipeline-version")
        own = checked(config.sweep, _SETTINGS, "sweep")
        if "notify" in own and not keywords.get("notify"):
            own["notify"] = [expanded(url) for url in _urls(own["notify"])]
        for name in _SETTINGS:
            if (value := keywords.pop(name, None)) not in (None, [], ()):
                own[name] = value
        for name in _NOT_FOR_SWEEPS:
            if keywords.get(name):
                raise PipelieError(f"{name} is an option of audit, and not of {command}.")
        if own.get("jobs", JOBS) < 1:
            raise PipelieError("--jobs must be 1 or more.")
        keywords = {"synonyms": config.synonyms, **keywords}
        options = Options.parse(**keywords)
        if not (is_dated := keywords.get("as_of") is not None):
            keywords["as_of"] = options.as_of  # one "now" for all tables
        urls = dict.fromkeys(_urls(own.get("notify", ())))
        destinations = [Destination(url, place) for place, url in enumerate(urls, 1)]
        jobs, budget = own.get("jobs", JOBS), _budget(own)
        return cls(
            keywords,
            options,
            state,
            destinations,
            pipeline_version,
            jobs,
            budget,
            full,
            command,
            is_dated,
        )

    def options_for(self, target: Target) -> Options:
        return Options.parse(**target.settings.keywords(self.keywords))


def _urls(notify: Any) -> list[str]:
    return [notify] if isinstance(notify, str) else list(map(str, notify))


def _budget(settings: Mapping[str, Any]) -> Limits:
    seconds, size = settings.get("budget_seconds"), settings.get("budget_bytes")
    try:
        return Options.parse(timeout=seconds, max_bytes=size).limits
    except PipelieError as error:
        named = str(error).replace("--timeout", "--budget-seconds")
        raise PipelieError(named.replace("--max-bytes", "--budget-bytes")) from None

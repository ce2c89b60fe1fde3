"""The options that commands share, each declared once.

A command takes an option by naming it in its Python function. The command line's flag and help, the
setting in pipelie.toml and the reading of its value all follow from the declaration here.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from enum import Flag, auto
from pathlib import Path
from typing import Annotated, Any

from pipelie_sql_dialects.connection import Limits
from pipelie_sql_dialects.errors import PipelieError

from . import option_values as read
from .outputs import check_outputs

# What the Python functions take.
Names = str | Iterable[str] | None
Place = str | os.PathLike[str] | None


class Use(Flag):
    NONE = 0
    BEARS = auto()  # on what an audit finds, and not only on what it shows or may spend
    TABLE = auto()  # a setting of [tables."..."]
    ANY_COMMAND = auto()  # ... that `join`, `diff` and `leakage` follow too
    SWEEP = auto()  # a setting of [sweep]
    ADDS_UP = auto()  # over sections and the command line, where others outrank each other
    URL = auto()  # so it may hold a password


@dataclass(frozen=True)
class Option:
    metavar: str  # empty for a flag
    help: str
    read: Callable[[Any], Any] | None = None
    use: Use = Use.NONE
    kind: Any = str  # of its value on the command line; None keeps it off there
    setting: Any = None  # its type in pipelie.toml, where that is not `kind`
    flag: str | None = None  # where that is not the keyword's own name


class Argument(Option):
    """Given by its position on the command line."""


def flag(description: str, use: Use = Use.NONE, name: str | None = None) -> Option:
    return Option("", description, bool, use, bool, flag=name)


def _columns(description: str, use: Use) -> Option:
    return Option("A,B", description, read.names, use, setting=str | list[str])


def _repeatable(metavar: str, description: str, use: Use) -> Option:
    return Option(
        metavar, f"{description} Repeatable.", read.several, use, list[str], str | list[str]
    )


def _size(description: str, use: Use) -> Option:
    return Option("SIZE", f"{description}; 0 lifts it.", read.size, use, setting=str | int)


def _seconds(description: str, use: Use) -> Option:
    return Option("SECONDS", f"{description}; 0 lifts it.", read.not_negative(float), use, float)


_OF_TABLE = Use.TABLE | Use.BEARS
_GUARDS = Use.TABLE | Use.ANY_COMMAND
_Text = str | None
_Texts = tuple[str, ...]

TableArgument = Annotated[
    str | os.PathLike[str],
    Argument("TABLE", "warehouse.schema.table, or a path or glob of Parquet, CSV or JSON."),
]
# A URL, a SQLAlchemy engine or an open DuckDB connection.
Url = Annotated[object, Option("URL", "The warehouse. Default: PIPELIE_URL.", use=Use.URL)]


@dataclass(frozen=True)
class Options:
    """The options' values, read and checked. Build it with `Options.parse`."""

    key: Annotated[
        _Texts, _columns("Columns unique together. Default: the primary key.", _OF_TABLE)
    ] = ()
    target: Annotated[
        _Text, Option("COL", "The outcome that a model will predict.", use=_OF_TABLE)
    ] = None
    time_column: Annotated[
        _Text,
        Option("COL", "When a row arrived. Default: guessed; none turns it off.", use=_OF_TABLE),
    ] = None
    count_column: Annotated[
        _Text, Option("COL", "How many records each row of a rollup stands for.", use=_OF_TABLE)
    ] = None
    as_of: Annotated[datetime, Option("TIME", "What counts as now.", read.moment)] = field(
        default_factory=lambda: datetime.now(UTC)
    )
    timezone: Annotated[
        tzinfo, Option("ZONE", "Where days begin. Default: UTC.", read.zone, _OF_TABLE)
    ] = UTC
    holidays: Annotated[
        _Text, Option("COUNTRY", "Whose public holidays explain a quiet day.", use=_OF_TABLE)
    ] = None
    grain: Annotated[str, Option("day|hour", "The step of time checks.", read.grain, _OF_TABLE)] = (
        "day"
    )
    where: Annotated[_Text, Option("PREDICATE", "Read these rows only.", use=_OF_TABLE)] = None
    contract: Annotated[
        Path | None,
        Option("FILE", "The contract. Default: the table's in pipelie.toml.", Path, Use.TABLE),
    ] = None
    synonyms: Annotated[
        tuple[_Texts, ...],
        Option("", "Labels that name one category.", read.groups, Use.BEARS, None),
    ] = ()

    ignore: Annotated[
        _Texts,
        _repeatable(
            "GLOB", "Leave out matching fingerprints, or a prefix of codes.", _GUARDS | Use.ADDS_UP
        ),
    ] = ()
    accept: Annotated[bool, flag("Record today's findings as accepted.")] = False
    baseline: Annotated[
        Path | None, Option("FILE", "Default: pipelie-sql-baseline.json.", Path)
    ] = None
    snapshot: Annotated[bool, flag("Record today's profile, to check drift.")] = False
    profile: Annotated[Path | None, Option("FILE", "Default: pipelie-sql-profile.json.", Path)] = (
        None
    )

    sample: Annotated[
        int,
        Option(
            "N",
            "Rows behind estimates. Default: 200000; 0 reads all.",
            read.not_negative(int),
            _GUARDS | Use.BEARS,
            int,
        ),
    ] = 200_000
    no_exact_duplicates: Annotated[bool, flag("Skip the whole-row duplicate count.", _OF_TABLE)] = (
        False
    )
    no_values: Annotated[
        bool, flag("Let not even category labels leave the warehouse.", _GUARDS | Use.BEARS)
    ] = False
    private: Annotated[
        _Texts,
        _columns(
            "Columns whose values must stay in the warehouse.", _GUARDS | Use.BEARS | Use.ADDS_UP
        ),
    ] = ()
    public: Annotated[
        _Texts,
        _columns("Columns that only look personal, whose labels may leave.", _GUARDS | Use.BEARS),
    ] = ()
    max_bytes: Annotated[int | None, _size("Cap on bytes billed per table", _GUARDS)] = None
    timeout: Annotated[float | None, _seconds("Cap on time per table", _GUARDS)] = None

    dry_run: Annotated[bool, flag("Print the SQL and its cost; read no data.")] = False
    html: Annotated[Path | None, Option("FILE", "Also write a self-contained page.", Path)] = None
    strict: Annotated[bool, flag("Exit 1 on warnings too.")] = False

    state: Annotated[
        _Text,
        Option("URL", "Where history lives. Default: SQLite in .pipelie/.", os.fspath, Use.URL),
    ] = None
    notify: Annotated[
        _Texts, _repeatable("URL", "An Apprise URL to alert.", Use.SWEEP | Use.URL)
    ] = ()
    pipeline_version: Annotated[
        _Text, Option("TEXT", "Recorded with each run, such as a commit.")
    ] = None
    full: Annotated[bool, flag("Read every table in full, changed or not.")] = False
    jobs: Annotated[
        int, Option("N", "Tables read at once. Default: 4.", read.positive, Use.SWEEP, int)
    ] = 4
    budget_bytes: Annotated[
        int | None, _size("For the whole sweep. On BigQuery: 500GiB", Use.SWEEP)
    ] = None
    budget_seconds: Annotated[
        float | None, _seconds("For the whole sweep. On Snowflake: 1800", Use.SWEEP)
    ] = None

    @property
    def values(self) -> bool:
        """Whether labels may leave the warehouse."""
        return not self.no_values

    @property
    def limits(self) -> Limits:
        return Limits(self.timeout, self.max_bytes)

    @property
    def bearing(self) -> list[str]:
        return [str(getattr(self, name)) for name in declared_for(Use.BEARS)]

    @classmethod
    def parse(cls, **given: Any) -> "Options":
        """Raises `PipelieError` for a value that cannot be read, or that would do nothing."""
        values = {name: value_of(name, value) for name, value in given.items() if value is not None}
        if "as_of" in values and values["as_of"].tzinfo is None:
            values["as_of"] = values["as_of"].replace(tzinfo=values.get("timezone", UTC))
        options = cls(**values)
        written = {
            "html": options.html,
            "baseline": options.baseline if options.accept else None,
            "profile": options.profile if options.snapshot else None,
        }
        if options.dry_run and (options.html or options.accept or options.snapshot):
            raise PipelieError(
                "--dry-run reads no data, so it cannot accept, snapshot or write a page."
            )
        check_outputs(written)
        return options


DECLARED: dict[str, Option] = {
    name: kind.__metadata__[0] for name, kind in Options.__annotations__.items()
}


def declared_for(use: Use) -> dict[str, Option]:
    return {name: option for name, option in DECLARED.items() if use in option.use}


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def value_of(name: str, value: Any) -> Any:
    try:
        return reader(value) if (reader := DECLARED[name].read) else value
    except (ValueError, TypeError) as error:
        raise PipelieError(f"{flag_of(name)} {value}: {error}.") from None


def chosen(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The shared options among a function's arguments. A flag that is left off is no choice."""
    return {
        name: value
        for name, value in arguments.items()
        if name in DECLARED and value is not None and value is not False and value not in ((), [])
    }


def merged(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    sums = declared_for(Use.ADDS_UP).keys() & under.keys() & over.keys()
    added = {name: value_of(name, under[name]) + value_of(name, over[name]) for name in sums}
    return {**under, **over, **added}

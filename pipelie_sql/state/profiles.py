"""Profiles as they are stored."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from pipelie_sql.measures.profile import STORED_FIELDS, STORED_SHARES, ColumnProfile, Profile
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.identity import Identity

from .files import WrongTypeError, damaged, entry_names, read_json, tables_in, typed, update_table

DEFAULT = Path("pipelie-sql-profile.json")


@dataclass
class _MatchRate:
    match_rate: float
    taken: str | None = None


@dataclass
class _Columns:
    """A profile's columns, to be read one by one, so that an error names the column."""

    rows: int
    columns: dict[str, dict[str, Any]]


@dataclass
class _PandasColumn:
    null_rate: float
    kind: str = ""
    distinct: int | None = None
    top: dict[str, float] = field(default_factory=dict)  # the most common labels only


def load_profile(named: Path | None, table: str, warehouse: Identity | None) -> Profile | None:
    with _opened(named) as content:
        if named and content and "columns" in content:
            return _from_pandas_tool(content)
        entry = _entry(named, content, table, warehouse)
        return None if entry is None else profile_from_dict(entry, table)


def save_profile(
    named: Path | None, table: str, warehouse: Identity | None, profile: Profile
) -> None:
    _save(named, table, warehouse, profile_to_dict(profile))


def load_match_rate(named: Path | None, join: str, warehouse: Identity | None) -> float | None:
    """A join has an entry of its own, beside those of its tables."""
    with _opened(named) as content:
        entry = _entry(named, content, join, warehouse)
        return None if entry is None else typed(entry, _MatchRate, join).match_rate


def save_match_rate(
    named: Path | None, join: str, warehouse: Identity | None, rate: float, taken: str
) -> None:
    _save(named, join, warehouse, asdict(_MatchRate(rate, taken)))


def _entry(
    named: Path | None, content: dict[str, Any] | None, table: str, warehouse: Identity | None
) -> Any:
    """A file that is named may hold only another warehouse's, so that dev is held to prod."""
    path = named or DEFAULT
    tables = {} if content is None else tables_in(content, path, "profile")
    names = entry_names(table, [warehouse], path)
    elsewhere = [name for name in tables if name.startswith(f"{table} in ")] if named else []
    names += elsewhere if len(elsewhere) == 1 else []
    return next((tables[name] for name in names if name in tables), None)


def _save(named: Path | None, table: str, warehouse: Identity | None, entry: Any) -> None:
    path = named or DEFAULT
    name, *older = entry_names(table, [warehouse], path)
    update_table(path, "profile", name, lambda _: entry, replaces=older)


@contextmanager
def _opened(named: Path | None) -> Iterator[dict[str, Any] | None]:
    path = named or DEFAULT
    content = read_json(path, "profile")
    if content is None and named:
        raise PipelieError(f"There is no profile {path}. Write it with --snapshot.")
    try:
        yield content
    except WrongTypeError as error:
        raise damaged(path, "profile", error) from None


def profile_to_dict(profile: Profile) -> dict[str, Any]:
    """Return the profile as JSON. Empty figures are left out, and quantiles are a list."""
    stored = asdict(profile)
    columns = stored.pop("columns")
    for name, column in columns.items():
        column["quantiles"] = list(column["quantiles"].values())
        columns[name] = {k: column[k] for k in STORED_FIELDS if column[k] not in (None, [], {})}
    return stored | {"columns": columns}


def profile_from_dict(entry: dict[str, Any], place: str = "the profile") -> Profile:
    """Return the profile that `profile_to_dict` wrote. Raises `WrongTypeError`."""
    columns = {}
    for name, stored in typed(entry, _Columns, place).columns.items():
        at = f"column {name} of {place}"
        values = typed(stored.get("quantiles", []), list[float], f"quantiles of {at}")
        quantiles = dict(zip(STORED_SHARES, values, strict=False))
        columns[name] = typed(stored | {"quantiles": quantiles}, ColumnProfile, at)
    return replace(typed(entry | {"columns": {}}, Profile, place), columns=columns)


def _from_pandas_tool(content: dict[str, Any]) -> Profile:
    table = typed(content, _Columns, "the profile")
    columns = {name: _pandas_column(name, c, table.rows) for name, c in table.columns.items()}
    return Profile(table.rows, columns)


def _pandas_column(name: str, stored: dict[str, Any], rows: int) -> ColumnProfile:
    column = typed(stored, _PandasColumn, f"column {name}")
    kind = {"numeric": "number", "datetime": "time"}.get(column.kind, "text")
    labels, distinct = column.top, column.distinct
    if labels and set(labels) <= {"True", "False"}:
        kind = "boolean"
    if kind == "number" and "min" in stored:
        distinct = 1 if stored["min"] == stored.get("max") else 2
    shares = (0.01, 0.25, 0.5, 0.75, 0.99)
    given = {share: stored.get(f"p{round(100 * share):02}") for share in shares}
    known = {share: value for share, value in given.items() if value is not None}
    return ColumnProfile(
        kind,
        column.null_rate,
        round(rows * (1 - column.null_rate)),
        distinct,
        typed(known, dict[float, float], f"quantiles of column {name}"),
        labels if len(labels) == distinct else {},
    )

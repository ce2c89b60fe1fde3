"""Profiles as they are stored."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from pipelie_sql.measures.profile import STORED_SHARES, ColumnProfile, Profile
from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.identity import Identity

from .files import damaged, entry_names, read_json, tables_in, update_table

DEFAULT = Path("pipelie-sql-profile.json")


def load_profile(named: Path | None, table: str, warehouse: Identity | None) -> Profile | None:
    path, content = _read(named)
    if content is None:
        return None
    try:
        if named and "columns" in content:
            columns = content["columns"].items()
            rows = int(content["rows"])
            return Profile(rows, {name: _from_pandas_tool(c, rows) for name, c in columns})
        entry = _entry(named, content, table, warehouse)
        return None if entry is None else profile_from_dict(entry)
    except (KeyError, ValueError, TypeError, AttributeError) as error:
        raise damaged(path, "profile", f"{type(error).__name__}: {error}") from None


def save_profile(
    named: Path | None, table: str, warehouse: Identity | None, profile: Profile
) -> None:
    _save(named, table, warehouse, profile_to_dict(profile))


def load_match_rate(named: Path | None, join: str, warehouse: Identity | None) -> float | None:
    """A join has an entry of its own, beside those of its tables."""
    path, content = _read(named)
    entry = None if content is None else _entry(named, content, join, warehouse)
    try:
        return None if entry is None else float(entry["match_rate"])
    except (KeyError, ValueError, TypeError) as error:
        raise damaged(path, "profile", f"{type(error).__name__}: {error}") from None


def save_match_rate(
    named: Path | None, join: str, warehouse: Identity | None, rate: float, taken: str
) -> None:
    _save(named, join, warehouse, {"match_rate": rate, "taken": taken})


def _entry(
    named: Path | None, content: dict[str, Any], table: str, warehouse: Identity | None
) -> Any:
    """A file that is named may hold only another warehouse's, so that dev is held to prod."""
    path = named or DEFAULT
    tables = tables_in(content, path, "profile")
    names = entry_names(table, [warehouse], path)
    elsewhere = [name for name in tables if name.startswith(f"{table} in ")] if named else []
    names += elsewhere if len(elsewhere) == 1 else []
    return next((tables[name] for name in names if name in tables), None)


def _save(named: Path | None, table: str, warehouse: Identity | None, entry: Any) -> None:
    path = named or DEFAULT
    name, *older = entry_names(table, [warehouse], path)
    update_table(path, "profile", name, lambda _: entry, replaces=older)


def _read(named: Path | None) -> tuple[Path, dict[str, Any] | None]:
    path = named or DEFAULT
    content = read_json(path, "profile")
    if content is None and named:
        raise PipelieError(f"There is no profile {path}. Write it with --snapshot.")
    return path, content


def profile_to_dict(profile: Profile) -> dict[str, Any]:
    def column(stored: ColumnProfile) -> dict[str, Any]:
        figures = asdict(stored) | {"quantiles": list(stored.quantiles.values())}
        return {name: value for name, value in figures.items() if value not in (None, [], {})}

    columns = {name: column(stored) for name, stored in profile.columns.items()}
    return {
        "rows": profile.rows,
        "taken": profile.taken,
        "where": profile.where,
        "columns": columns,
    }


def profile_from_dict(entry: dict[str, Any]) -> Profile:
    def column(stored: dict[str, Any]) -> ColumnProfile:
        return ColumnProfile(
            str(stored["kind"]),
            float(stored["nulls"]),
            int(stored.get("sample", 0)),
            int(stored["distinct"]) if "distinct" in stored else None,
            dict(zip(STORED_SHARES, map(float, stored.get("quantiles", ())), strict=False)),
            {label: float(share) for label, share in stored.get("labels", {}).items()},
            stored.get("latest"),
            {label: float(share) for label, share in stored.get("unnamed", {}).items()},
        )

    columns = {name: column(stored) for name, stored in entry["columns"].items()}
    return Profile(int(entry["rows"]), columns, entry.get("taken"), entry.get("where"))


def _from_pandas_tool(stored: dict[str, Any], rows: int) -> ColumnProfile:
    kind = {"numeric": "number", "datetime": "time"}.get(stored.get("kind", ""), "text")
    labels = {str(label): float(share) for label, share in stored.get("top", {}).items()}
    distinct = stored.get("distinct")
    if labels and set(labels) <= {"True", "False"}:
        kind = "boolean"
    if kind == "number" and "min" in stored:
        distinct = 1 if stored["min"] == stored["max"] else 2
    shares = (0.01, 0.25, 0.5, 0.75, 0.99)
    quantiles = {share: stored.get(f"p{round(100 * share):02}") for share in shares}
    return ColumnProfile(
        kind,
        float(stored["null_rate"]),
        round(rows * (1 - stored["null_rate"])),
        distinct,
        {share: float(value) for share, value in quantiles.items() if value is not None},
        labels if len(labels) == distinct else {},  # it keeps the most common only
    )

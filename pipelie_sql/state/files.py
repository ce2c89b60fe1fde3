"""Versioned JSON files that hold an entry per table, written atomically."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

from pipelie_sql_dialects.errors import PipelieError
from pipelie_sql_dialects.identity import Identity

FORMAT = 2  # 1 has no sizes in baselines, and no entry names its warehouse
T = TypeVar("T")


class WrongTypeError(ValueError):
    """A stored value is not of its type. The text names the place."""


def typed(stored: object, kind: type[T], place: str) -> T:
    """Return a stored value as a record of this type. Raises `WrongTypeError`."""
    import msgspec  # late, so that an audit with nothing stored starts without it

    try:
        return msgspec.convert(stored, kind, strict=False)
    except msgspec.ValidationError as error:
        raise WrongTypeError(f"{place}: {error}") from None


def damaged(path: Path, what: str, cause: object) -> PipelieError:
    return PipelieError(
        f"The {what} {path} is damaged, or is no {what} ({cause}). Check its name, restore it from "
        "version control, or write a new one."
    )


def read_json(path: Path, what: str) -> dict[str, Any] | None:
    """The file's object, or None if there is no file."""
    try:
        content = json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except OSError as error:
        raise PipelieError(f"Cannot read the {what} {path}: {error.strerror}.") from None
    except ValueError as error:
        raise damaged(path, what, error) from None
    if not isinstance(content, dict):
        raise damaged(path, what, "it is not a JSON object")
    return content


def tables_in(content: dict[str, Any], path: Path, what: str) -> dict[str, Any]:
    version, tables = content.get("format"), content.get("tables")
    if isinstance(version, int) and version > FORMAT:
        raise PipelieError(f"The {what} {path} is of format {version}. Upgrade pipelie-sql.")
    if content.get("kind") != what or version not in (1, FORMAT) or not isinstance(tables, dict):
        raise damaged(path, what, f"it is not a pipelie-sql {what}")
    return tables


def entry_names(table: str, warehouses: Iterable[Identity | None], path: Path) -> list[str]:
    """Each name that a table's entry may have, best first. The last holds for any warehouse."""
    keys = (each.keys(path.parent) for each in dict.fromkeys(warehouses) if each)
    places = (" and ".join(chosen) for chosen in product(*filter(None, keys)))
    return [*(f"{table} in {place}" for place in places if place), table]


def update_table(
    path: Path, what: str, table: str, change: Callable[[Any], Any], replaces: Iterable[str] = ()
) -> None:
    """Replace one table's entry with `change(entry or None)`, safely beside other writers."""
    from filelock import FileLock

    digest = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:16]
    with FileLock(Path(tempfile.gettempdir(), f"pipelie-sql-{digest}.lock"), mode=0o666):
        content = read_json(path, what)
        if content is not None and "kind" not in content:
            raise PipelieError(f"{path} was not written by pipelie-sql. Name a new {what} file.")
        tables = {} if content is None else tables_in(content, path, what)
        changed = change(tables.get(table))
        for name in replaces:
            tables.pop(name, None)
        tables[table] = changed
        stored = {"kind": what, "format": FORMAT, "tables": dict(sorted(tables.items()))}
        write_atomically(path, _indented(stored, 3 if what == "baseline" else 4) + "\n")


def _indented(value: Any, levels: int, margin: str = "") -> str:
    """JSON with a line per entry down to `levels`, so that a change is a one-line diff."""
    if not (levels and value and isinstance(value, dict)):
        return json.dumps(value, ensure_ascii=False)
    inner = margin + "  "
    lines = (
        f"{inner}{_indented(name, 0)}: {_indented(member, levels - 1, inner)}"
        for name, member in value.items()
    )
    return "{\n" + ",\n".join(lines) + f"\n{margin}}}"


def write_atomically(path: Path, text: str) -> None:
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise PipelieError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        if draft.exists():
            draft.unlink()

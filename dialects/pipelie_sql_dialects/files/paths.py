"""Which files a TABLE argument means, and their format."""

from __future__ import annotations

import glob
import os
import re
from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from . import sql
from .loaded import FileError, MissingFile, some_of
from .packing import SUFFIXES, is_damage, unpacked

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Format(Enum):
    PARQUET = "Parquet"
    CSV = "CSV"
    JSON = "JSON"


_FORMATS = {
    **dict.fromkeys((".parquet", ".parq", ".pq"), Format.PARQUET),
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv", ".txt"), Format.CSV),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), Format.JSON),
}
# Recognised only so that the error can say what to do with them.
_OTHER_FILES = (".xlsx", ".xls", ".ods", ".zip", ".bz2", ".xz", ".zst", ".avro", ".orc", ".feather")
_WILDCARDS = frozenset("*?[")


_DOCUMENTS = re.compile(
    r"(readme|licen[cs]e|notice|changelog|makefile|manifest)(\.(txt|md))?|thumbs\.db|.*\$folder\$"
    r"|.*\.(crc|md5|sha\d*|md|rst|pdf|docx?|html?|png|jpe?g|svg|py|r|sh|sql|ipynb|ya?ml|toml|ini|log)",
    re.IGNORECASE,
)
_START_BYTES = 1 << 16  # of a first line: enough for a header of thousands of names


class Lake(NamedTuple):
    """A table whose log says which of its files count."""

    kind: str
    root: Path
    is_whole: bool = True

    @property
    def log(self) -> Path:
        return self.root / ("_delta_log" if self.kind == "Delta" else "metadata")


@dataclass(frozen=True)
class Matched:
    paths: tuple[str, ...]
    format: Format
    lake: Lake | None = None
    left_out: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def format_of(path: str) -> Format | None:
    return _FORMATS.get(_suffix(path))


def _suffix(path: str) -> str:
    name = Path(path.lower())
    return (name.with_suffix("") if name.suffix in SUFFIXES else name).suffix


def names_files(name: str) -> bool:
    """Whether a TABLE argument means files rather than `warehouse.schema.table`.

    What exists on disk decides first, so `shop.main.json` is a file only where there is one.
    A missing `orders.csv` still counts as a file, which is by far the likelier meaning.
    """
    path = os.path.expanduser(name)  # noqa: PTH111 - unlike Path's, this never raises
    is_data = format_of(name) is not None or name.lower().endswith(_OTHER_FILES)
    if is_data and os.path.isfile(path):  # noqa: PTH113 - nor does this
        return True
    if '"' in name or "`" in name:
        return False
    if "/" in name or os.sep in name or not _WILDCARDS.isdisjoint(name):
        return True
    if os.path.isdir(path):  # noqa: PTH112
        try:
            return bool(_lake_at(Path(path))) or any(map(format_of, _files_under(Path(path), [])))
        except (OSError, FileError):
            return True  # loading will name the cause
    return is_data and re.sub(r"\.(gz|zst)$", "", name.lower()).count(".") != 2


def match_files(pattern: str) -> Matched:
    """The readable files that a path, folder or glob names, sorted, and what is passed over."""
    if "://" in pattern:
        raise FileError("Only local files can be audited. Download the file and name its path.")
    given = Path(os.path.expanduser(pattern))  # noqa: PTH111
    if given.is_dir() and (lake := _lake_at(given)):
        return Matched((), Format.PARQUET, lake)
    hidden: list[str] = []
    found = [str(given)] if given.is_file() else _matches(str(given), hidden)
    if not given.is_file() and (lake := _lake_around(pattern, found)):
        return Matched(tuple(found), Format.PARQUET, lake)
    named = [path for path in found if format_of(path)]
    others = {path: _format_by_content(path, named) for path in found if not format_of(path)}
    formats = set(filter(None, map(format_of, named) if named else others.values()))
    if not formats:
        raise _nothing_in(pattern, given)
    if len(formats) > 1:
        kinds = " and ".join(sorted(kind.value for kind in formats))
        raise FileError(f"{pattern} holds {kinds} files. Name one kind, with a glob like '*.csv'.")
    (kind,) = formats
    for path in named:
        with Path(path).open("rb") as file:
            if not file.read(1):
                raise empty_file(path)
    unread = [path for path, its in others.items() if its is not kind and Path(path).stat().st_size]
    reason = f"{some_of(unread)} could not be read as {kind.value}; to leave files out, give a glob"
    hidden = sorted(path for path in hidden if format_of(path) is kind or Path(path).is_dir())
    note = f"Passed over {some_of(hidden)}: names that start with _ or . are not data."
    paths = tuple(path for path in found if others.get(path, kind) is kind)
    return Matched(paths, kind, None, (reason,) if unread else (), (note,) if hidden else ())


def _format_by_content(path: str, named: list[str]) -> Format | None:
    """For a part such as 000000_0 or part-1.c000. A suffix such as .bak says it is none."""
    if re.fullmatch(r"\.[a-z]+\d?", _suffix(path)) and _suffix(path) != ".snappy":
        return None
    line = _first_line(path) if Path(path).is_file() else b""  # a pipe would never end
    if line.startswith(b"PAR1"):
        return Format.PARQUET
    if line.lstrip().startswith((b"{", b"[")):
        return Format.JSON
    if named:
        return Format.CSV if line and line in map(_first_line, named) else None
    return Format.CSV if re.fullmatch(rb"[^\0-\x08]*[,;|\t][^\0-\x08]*", line) else None


def _first_line(path: str) -> bytes:
    try:
        with unpacked(path) as file:
            return file.readline(_START_BYTES).removeprefix(b"\xef\xbb\xbf").rstrip()
    except Exception as error:
        if not (isinstance(error, OSError | EOFError) or is_damage(error)):
            raise
        return b""


def _lake_at(folder: Path) -> Lake | None:
    if (folder / "_delta_log").is_dir():
        return Lake("Delta", folder)
    if any(folder.glob("metadata/*[0-9]*.metadata.json")):
        return Lake("Iceberg", folder)
    if (folder / ".hoodie").is_dir():
        raise FileError(f"{folder} is a Hudi table, whose log cannot be read here. Export it.")
    return None


def _lake_around(pattern: str, paths: list[str]) -> Lake | None:
    """The one table that the files lie in, if any does."""
    folders = {parent.resolve() for parent in {Path(path).parent for path in paths}}
    above = {each for folder in folders for each in (folder, *folder.parents)}
    lakes = sorted(filter(None, map(_lake_at, above)))
    if not lakes or all(folder.is_relative_to(lakes[0].log) for folder in folders):
        return None
    if len(lakes) > 1 or not all(folder.is_relative_to(lakes[0].root) for folder in folders):
        raise FileError(
            f"{pattern} holds the {lakes[0].kind} table {lakes[0].root} among other files. "
            "Name one table's folder."
        )
    return lakes[0]._replace(is_whole=False)


def for_duckdb(
    connection: DuckDBPyConnection, pattern: str, paths: tuple[str, ...]
) -> str | list[str]:
    """The shortest way to name exactly these files, in this order, from any folder."""
    if len(paths) == 1:
        return unglob(paths[0])
    given = Path(pattern).expanduser().absolute()
    short = str(given / "**" / f"*{Path(paths[0]).suffix}" if given.is_dir() else given)
    if short.count("**") < 2:
        listed = sql.fetch(connection, sql.select(sql.call("glob", short)))
        if [path for (path,) in listed] == [str(Path(path).absolute()) for path in paths]:
            return short
    return [unglob(path) for path in paths]


def unglob(path: str) -> str:
    return glob.escape(str(Path(path).absolute()))


def empty_file(path: str) -> FileError:
    return FileError(f"{path} is empty. Check the job that writes it.")


def _matches(pattern: str, hidden: list[str]) -> list[str]:
    """Every file that may hold data. What is passed over for its name is added to `hidden`."""
    if Path(pattern).is_dir():
        return sorted(_files_under(Path(pattern), hidden))
    found = set()
    for match in map(Path, glob.glob(pattern, recursive=True)):  # noqa: PTH207 - may be absolute
        if match.is_dir():
            found.update(_files_under(match, hidden))
        elif (format_of(match.name) and match.name[0] in "._") or _may_be_data(match.name):
            found.add(str(match))
    return sorted(found)


def _may_be_data(name: str) -> bool:
    """Writers keep other things beside it, such as _SUCCESS and .part-0.crc."""
    return name[0] not in "._" and not _DOCUMENTS.fullmatch(name)


def _files_under(folder: Path, hidden: list[str]) -> list[str]:
    found, seen = [], set()
    for parent, folders, files in os.walk(folder, onerror=_refuse, followlinks=True):
        if (real := Path(parent).resolve()) in seen:  # a second link to it
            folders.clear()
            continue
        seen.add(real)
        hidden += [str(Path(parent, n)) for n in folders + files if n[0] in "._" and "=" not in n]
        folders[:] = sorted(name for name in folders if "=" in name or name[0] not in "._")
        found += [str(Path(parent, name)) for name in files if _may_be_data(name)]
    return found


def _nothing_in(pattern: str, given: Path) -> FileError:
    if given.is_file():
        return FileError(
            f"{given} is not named as a Parquet, CSV or JSON file. "
            "Export it as one, ending in .parquet, .csv or .json."
        )
    if given.is_dir():
        return FileError(f"{pattern} holds no Parquet, CSV or JSON file. Name a folder that does.")
    if _WILDCARDS.isdisjoint(pattern):
        beside = [file.name for file in given.parent.glob("*") if format_of(file.name)]
        close = get_close_matches(given.name, beside, n=1)
        hint = f"Did you mean {given.with_name(close[0])}?" if close else "Check the path."
        return MissingFile(f"There is no file {pattern}. {hint}")
    return MissingFile(f"No Parquet, CSV or JSON file matches {pattern}. Check the pattern.")


def _refuse(error: OSError) -> None:
    raise error  # a folder passed over would be rows missed without a word

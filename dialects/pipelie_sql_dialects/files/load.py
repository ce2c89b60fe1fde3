"""Turn a path or glob into a table, and any failure into a plain error."""

import re
from dataclasses import replace
from pathlib import Path

import duckdb

from .csv_files import load_csv
from .json_files import load_json
from .lake_tables import load_lake
from .loaded import FileError, LoadedFiles
from .memory import spill_to_temporary_folder
from .packing import is_damage
from .parquet_files import load_parquet
from .paths import Format, match_files


def load_files(connection: duckdb.DuckDBPyConnection, pattern: str) -> LoadedFiles:
    """Make the files that `pattern` names readable on `connection`, parsing text only once."""
    loaders = {Format.PARQUET: load_parquet, Format.CSV: load_csv, Format.JSON: load_json}
    try:
        matched = match_files(pattern)
        paths, kind = matched.paths, matched.format
        spill_to_temporary_folder(connection)
        try:
            if matched.lake:
                return load_lake(connection, matched.lake, matched)
            files = loaders[kind](connection, pattern, paths)
            left_out, notes = matched.left_out + files.left_out, matched.notes + files.notes
            return replace(files, left_out=left_out, notes=notes)
        except duckdb.InterruptException:
            raise
        except duckdb.Error as error:
            # Not chained: DuckDB's message quotes the row.
            raise FileError(_explain(error, pattern, paths, kind)) from None
    except PermissionError as error:
        raise FileError(
            f"There is no permission to read {error.filename}. Ask its owner for read access."
        ) from None
    except Exception as error:
        if not (isinstance(error, OSError | EOFError | UnicodeError) or is_damage(error)):
            raise
        cause = getattr(error, "strerror", None) or "it is damaged or cut short"
        raise FileError(f"Could not read {pattern}: {cause}. Check the file or copy it.") from None


def _explain(failure: Exception, pattern: str, paths: tuple[str, ...], kind: Format) -> str:
    """The cause in our words. DuckDB has one error type for all bad input, so its text is read."""
    error = str(failure)
    file = next((path for path in paths if str(Path(path).absolute()) in error), pattern)
    if isinstance(failure, duckdb.OutOfMemoryException) or "No space left" in error:
        return (
            f"Memory or temporary disk space ran out while loading {pattern}. "
            "Free some, or point TMPDIR at a larger disk."
        )
    if "maximum_object_size" in error:
        return f"{file} holds a JSON value of over 1 GB. Write one record on each line."
    if "Hive partition mismatch" in error:
        return f"The folders of {pattern} are partitioned in different ways. Name those of one."
    if "duplicate key" in error.lower():
        return f"{file} has an object with the same key twice. Give each key once."
    if "GZIP" in error or "ZSTD" in error.partition("\n")[0].upper():
        return f"{file} is damaged or cut short. Check that it was fully written or copied."
    if kind is Format.PARQUET:
        return f"{file} is not a whole Parquet file. Check that it was fully written or copied."
    if re.search("utf-?8", error.partition("\n")[0], re.IGNORECASE):
        return f"{file} is not UTF-8 text. Save it as UTF-8 and try again."
    place = re.search(r"(?:on Line:|in line|in record/value) (\d+)", error)
    near = f" near {'line' if kind is Format.CSV else 'record'} {place[1]}" if place else ""
    return f"{file} is not valid {kind.value}{near}. Correct it, or export it again."

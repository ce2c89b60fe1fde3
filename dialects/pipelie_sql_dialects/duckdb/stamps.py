"""DuckDB keeps no record of changes, so the proof is a file that nobody has touched."""

import time
from pathlib import Path

from ..files import FileError
from ..files.paths import Format, match_files
from ..stamps import Stamp, digest


def _file_stamp(path: Path) -> str:
    """The file is never opened: closing it would drop this process's lock on it."""
    status = path.stat()
    # A second write within one tick of the file system's clock would leave the times as they are.
    tick = 0.02 if status.st_ctime_ns % 10**9 else 2.0
    if 0 <= (age := time.time() - status.st_ctime) < tick:
        time.sleep(tick - age)
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def database_stamp(path: Path, opened: float) -> Stamp | None:
    log = path.with_name(f"{path.name}.wal")
    try:
        stamp = Stamp(digest(_file_stamp(path), log.exists() and _file_stamp(log)))
        return stamp if path.stat().st_ctime <= opened else None  # else another took its place
    except OSError:
        return None


def files_stamp(pattern: str) -> Stamp | None:
    try:
        matched = match_files(pattern)
        lake = matched.lake
        paths = [*matched.paths, *(sorted(map(str, lake.root.rglob("*"))) if lake else ())]
        stamps = {str(Path(path).absolute()): _file_stamp(Path(path)) for path in paths}
    except (FileError, OSError):
        return None  # describing the files will name the cause
    # The types of text files are found from all of them together, a log says which files
    # count, and a part says nothing of what was passed over.
    if matched.format is Format.PARQUET and not (lake or matched.left_out or matched.notes):
        return Stamp("", stamps)
    return Stamp(digest(stamps, *matched.left_out, *matched.notes))

"""Text that is not UTF-8 is read through a decoded copy."""

import io
import re
from typing import IO, NamedTuple

from duckdb import DuckDBPyConnection

from .loaded import FileError
from .memory import private_folder
from .packing import unpacked

# What spreadsheets and Windows write. Given more, detection mistakes short Western text.
_ENCODINGS = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_CHUNK = 1 << 20  # also what detection reads, since it is slow


class Decoded(NamedTuple):
    copy: str
    encoding: str
    """The original's, as DuckDB calls it."""

    def note(self, path: str) -> str:
        said = f"{path} is not UTF-8, and was read as {self.encoding}."
        if self.encoding in ("latin-1", "utf-16"):
            return said
        return f"{said} Before a finding's SQL, run `INSTALL encodings; LOAD encodings`."


def open_text(path: str, encoding: str = "utf-8-sig") -> IO[str]:
    return io.TextIOWrapper(unpacked(path), encoding, newline="")


def require_utf8(path: str) -> None:
    """Raise `UnicodeError` unless the file starts as UTF-8 text."""
    with unpacked(path) as file:
        start = file.read(4)
    if start == b"PK\x03\x04":
        raise FileError(f"{path} is a workbook or a zip archive. Export or unpack it as CSV.")
    if b"\0" in start:
        raise UnicodeError(path)


def decode(connection: DuckDBPyConnection, path: str) -> Decoded:
    """Write the file as UTF-8, to a private folder that goes with the connection."""
    import chardet

    with unpacked(path) as file:
        start = file.read(_CHUNK)
    encoding = chardet.detect(start, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    copy = private_folder(connection) / "decoded.csv"
    is_latin = True
    try:
        with open_text(path, encoding or "ascii") as text, copy.open("wb") as written:
            while chunk := text.read(_CHUNK):
                written.write(chunk.encode())
                is_latin = is_latin and not re.search("[^\0-\xff]", chunk)
    except UnicodeError:
        raise FileError(
            f"{path} is not UTF-8, UTF-16 or Windows-1252 text throughout. "
            'Save it as UTF-8 (in Excel: "CSV UTF-8") and try again.'
        ) from None
    if encoding == "cp1252":
        return Decoded(str(copy), "latin-1" if is_latin else "CP1252")
    if encoding == "utf-32":
        return Decoded(str(copy), "UTF-32")
    is_big_endian = encoding == "utf-16-be" or start.startswith(b"\xfe\xff")
    return Decoded(str(copy), "UTF-16BE" if is_big_endian else "utf-16")

"""Compressed files, known by their first bytes: a writer's parts often have no suffix."""

import gzip
import io
import sys
from pathlib import Path
from typing import IO

SUFFIXES = (".gz", ".zst")
_MAGIC = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"}
_USUAL_RATIO = 10  # of unpacked to packed size; too high only sets a memory limit sooner


def compression(path: str) -> dict[str, str]:
    """The reader's option for this file."""
    with Path(path).open("rb") as file:
        start = file.read(4)
    kind = next((name for magic, name in _MAGIC.items() if start.startswith(magic)), None)
    return {"compression": kind} if kind else {}


def unpacked(path: str) -> IO[bytes]:
    match compression(path).get("compression"):
        case "gzip":
            return io.BufferedReader(gzip.open(path))
        case "zstd":
            if sys.version_info >= (3, 14):
                from compression import zstd
            else:
                from backports import zstd
            return io.BufferedReader(zstd.ZstdFile(path))
    return Path(path).open("rb")


def is_damage(error: Exception) -> bool:
    """Whether unpacking raised it. Told by name, so that a plain file imports no library."""
    return type(error).__name__ == "ZstdError" or type(error).__module__ == "zlib"


def text_bytes(paths: tuple[str, ...]) -> int:
    """Roughly the size of the files once unpacked."""
    return sum(Path(p).stat().st_size * (_USUAL_RATIO if compression(p) else 1) for p in paths)

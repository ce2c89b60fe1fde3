"""Notice a last row that runs on past a buffer, which DuckDB would lose without a word."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from .packing import compression, unpacked

_CHUNK_BYTES = 1 << 20  # less than a buffer, so a shorter file is safe


def may_run_on(path: str, delimiter: str) -> bool:
    """Whether a file ends in a very long line, or its last quote seems to open a field."""
    if compression(path):
        with unpacked(path) as file:
            chunks = iter(lambda: file.read(_CHUNK_BYTES), b"")
            before_quote = [*_before_last_quote(chunks)][-1:]
    else:
        last = next(_backwards(path))
        if len(last) < _CHUNK_BYTES:
            return False
        if len(last.strip().splitlines()) < 2:
            return True
        before_quote = list(islice(_before_last_quote(_backwards(path)), 1))
    return any(byte in b"\r\n\0 " + delimiter.encode() for byte in before_quote)


def _before_last_quote(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """For each chunk with a quote that is not doubled, the byte before the last such."""
    for chunk in chunks:
        if b'"' in chunk:
            before, quote, _ = chunk.replace(b'""', b"").rpartition(b'"')
            if quote:
                yield before[-1:]


def _backwards(path: str) -> Iterator[bytes]:
    with Path(path).open("rb") as file:
        for end in range(Path(path).stat().st_size, 0, -_CHUNK_BYTES):
            start = file.seek(max(0, end - _CHUNK_BYTES))
            yield file.read(end - start)

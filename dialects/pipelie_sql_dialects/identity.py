"""Which warehouse a URL means, in words that hold no secret and name no user."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .connection import url_text
from .errors import PipelieError
from .registry import dialect_of

UNREADABLE = "unreadable"  # the label of a URL that is wrong; connecting will say why


@dataclass(frozen=True)
class Identity:
    """What stored state is keyed by. A new password, user or checkout does not change it."""

    label: str  # the tables that this URL lists: its server, and any database
    server: str | None = None  # None where a table's own name is unique, as a file's path is
    file: Path | None = None  # in place of a server, as typed
    name: str | None = None  # in pipelie.toml, which outlasts a new host too

    def keys(self, folder: Path) -> list[str]:
        """Each way in which state kept in this folder may name it. New state takes the first."""
        places = _spellings(self.file, folder) if self.file else [self.server]
        return [key for key in (self.name, *places) if key] if any(places) else []

    def named(self, urls: Mapping[str, str]) -> "Identity":
        """With the name of the first of these URLs that leads to the same tables."""
        same = (name for name, url in urls.items() if self.is_at(identify(url)))
        return replace(self, name=next(same, None))

    def is_at(self, other: "Identity") -> bool:
        return self.label == other.label != UNREADABLE


def _spellings(typed: Path, folder: Path) -> list[str]:
    """A file inside the project moves with it, and any other stays where it is."""
    file, folder, home = typed.resolve(), folder.resolve(), Path.home()
    relative = Path(os.path.relpath(file, folder)).as_posix()
    fixed = (Path("~", file.relative_to(home)) if file.is_relative_to(home) else file).as_posix()
    is_inside = not typed.is_absolute() or any(map(file.is_relative_to, (folder, Path.cwd())))
    return [relative, fixed] if is_inside else [fixed, relative]


def identify(url: Any) -> Identity:
    """The warehouse of a URL, an engine or an open DuckDB connection. It connects to nothing."""
    try:
        is_url = isinstance(url, str) or hasattr(url, "url")
        found = dialect_of(url).identify(url_text(url) if is_url else url)
    except (PipelieError, ImportError, KeyError, ValueError):
        return Identity(UNREADABLE)
    # An @ here is the rest of a password that was not percent-encoded.
    return Identity(UNREADABLE) if not found.file and "@" in found.label else found

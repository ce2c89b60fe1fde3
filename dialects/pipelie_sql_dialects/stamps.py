"""Stamps: proof, at little cost, that a table has not changed since the last sweep."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Stamp:
    """Two equal stamps prove that a table is as it was. Unequal ones prove nothing."""

    whole: str  # with `parts`, it covers only what they share, such as the columns
    parts: Mapping[str, str] = field(default_factory=dict)  # by `Connection.partition_key`
    rows: int | None = None

    @property
    def digest(self) -> str:
        return digest(self.whole, sorted(self.parts.items()))


def digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:24]

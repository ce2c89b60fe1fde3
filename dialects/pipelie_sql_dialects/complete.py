"""A base class whose subclasses fail at import if they lack a piece."""

from abc import ABC
from inspect import get_annotations
from typing import Any


class Complete(ABC):  # noqa: B024
    """A direct subclass states what is required: abstract methods, and attributes with no value."""

    def __init_subclass__(cls) -> None:
        if Complete in cls.__bases__:
            return
        base: Any = cls.__mro__[cls.__mro__.index(Complete) - 1]
        unset = [name for name in get_annotations(base) if not hasattr(cls, name)]
        unwritten = [
            name for name in base.__abstractmethods__ if getattr(cls, name) is getattr(base, name)
        ]
        if unset or unwritten:
            raise TypeError(f"{cls.__name__} lacks {', '.join(sorted(unset + unwritten))}")

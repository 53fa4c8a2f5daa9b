"""Marks the dataclasses that a model file may hold."""

from collections.abc import Callable
from typing import TypeVar

C = TypeVar("C", bound=type)

STORABLE: dict[str, type] = {}


def storable(tag: str) -> Callable[[C], C]:
    """Let a dataclass be saved, field by field, under ``tag``. The tag and fields are part of the format."""

    def register(cls: C) -> C:
        STORABLE[tag] = cls
        return cls

    return register

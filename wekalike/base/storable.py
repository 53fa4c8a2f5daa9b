"""Marks the dataclasses that a plug-in's model file may hold, and keeps their tags apart."""

import dataclasses
import os
import sys
from collections.abc import Callable
from typing import TypeVar

from wekalike.runtime.errors import SchemeError

C = TypeVar("C", bound=type)

STORABLE: dict[str, type] = {}


def storable(tag: str) -> Callable[[C], C]:
    """Let a dataclass be saved, field by field, under ``tag``.

    The tag and the fields' names are part of the format. No other class may have the same tag.
    """
    if not isinstance(tag, str):
        raise SchemeError('storable needs a tag: write @storable("a-unique-tag")')

    def mark(cls: C) -> C:
        register_tag(STORABLE, tag, cls)
        cls._storable_tag = tag  # type: ignore[attr-defined]
        return cls

    return mark


def storable_tag(cls: type) -> str | None:
    """Return the tag of a class marked `storable`, or None. A subclass does not inherit it."""
    return vars(cls).get("_storable_tag")


def register_tag(classes: dict[str, type], tag: str, cls: type) -> None:
    """Enter the dataclass ``cls`` in ``classes`` under ``tag``, unless another class has that tag.

    A class replaces its own earlier definition, so a plug-in's file or a notebook cell can run again.
    """
    if not hasattr(cls, "__dataclass_fields__"):
        raise SchemeError(f"{cls.__name__} has the tag {tag!r}, so it needs @dataclass on the line below")
    earlier = classes.get(tag, cls)
    if earlier.__qualname__ != cls.__qualname__ or _homes(earlier).isdisjoint(_homes(cls)):
        raise SchemeError(
            f"{cls.__qualname__} cannot have the tag {tag!r}: {earlier.__qualname__} in "
            f"{min(_homes(earlier), key=len)} has it already. Choose another tag."
        )
    classes[tag] = cls


def field_values(instance: object) -> dict[str, object]:
    """Return the fields of a dataclass by name, without copying their values."""
    return {field.name: getattr(instance, field.name) for field in dataclasses.fields(instance)}  # type: ignore[arg-type]


def _homes(cls: type) -> set[str]:
    """Return the names of a class's module. One file may be imported, run as a script or named by path."""
    path = getattr(sys.modules.get(cls.__module__), "__file__", None)
    if path is None:
        return {cls.__module__}
    homes = {cls.__module__, os.path.realpath(path)}
    if "." not in cls.__module__ and not path.endswith("__init__.py"):
        homes.add(os.path.basename(path).removesuffix(".py"))
    return homes

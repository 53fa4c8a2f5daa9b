"""The root of all scheme classes. It lies below the registry, which must recognise and list them."""

from collections.abc import Iterator
from typing import Any, ClassVar


class Pluggable:
    """Anything that the registry can find by name. ``role`` says what kind of scheme it is."""

    role: ClassVar[str]


def defined() -> list[type]:
    """Return the scheme classes that exist in this process, the latest of a family first."""

    def family(parent: Any) -> Iterator[type]:
        for child in reversed(parent.__subclasses__()):
            yield child
            yield from family(child)

    return list(family(Pluggable))

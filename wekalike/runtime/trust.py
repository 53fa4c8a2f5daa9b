"""How we tell people that a result cannot be trusted."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class TrustWarning(UserWarning):
    """A result was produced, but there is a reason to doubt it."""


class Concern(NamedTuple):
    """One reason for doubt. Concerns of one ``topic`` are reported once per cross-validation."""

    topic: str
    message: str


_collector: ContextVar[list[Concern] | None] = ContextVar("concerns", default=None)


def warn(topic: str, message: str) -> None:
    """Hand a concern to the innermost `collecting` block or, outside one, issue a `TrustWarning`."""
    found = _collector.get()
    if found is None:
        warnings.warn(message, TrustWarning, stacklevel=_depth_of_caller())
    else:
        found.append(Concern(topic, message))


@contextmanager
def collecting() -> Iterator[list[Concern]]:
    """Gather this thread's concerns in a list instead of issuing them."""
    found: list[Concern] = []
    token = _collector.set(found)
    try:
        yield found
    finally:
        _collector.reset(token)


def _depth_of_caller() -> int:
    """Count the frames up to the first that is not ours, so that the warning points at the user's line."""
    frame, depth = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "wekalike":
        frame, depth = frame.f_back, depth + 1
    return depth

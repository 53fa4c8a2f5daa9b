"""Long work reports its progress here; the command line decides whether and how to show it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeAlias

Advance: TypeAlias = Callable[[float], None]
Display: TypeAlias = Callable[[str, float | None], AbstractContextManager[Advance]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


def task(description: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Open a piece of work. Call the result with each amount done; ``total`` is None when unknown."""
    display = _display.get()
    return display(description, total) if display else nullcontext(lambda amount: None)


@contextmanager
def showing(display: Display | None) -> Iterator[None]:
    """Send this thread's tasks to ``display``, or to nowhere."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)

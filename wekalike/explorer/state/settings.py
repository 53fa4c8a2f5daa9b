"""The content of a form: some options' values, and whatever was typed that they refused."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

from wekalike.base.options import Option, OptionHandler
from wekalike.base.scheme import Scheme, from_spec
from wekalike.base.tokens import joinOptions
from wekalike.runtime.errors import OptionError, WekalikeError
from wekalike.workflow.recipe import short_spec

H = TypeVar("H", bound=OptionHandler)

WHOLE = ""  # The path of the scheme itself.


class Fault(NamedTuple):
    """A text that an option refused, and why."""

    typed: str
    message: str


class Settings(Generic[H]):
    """Holds ``handler``, whose options a form edits. A path such as ``"classifier.ridge"`` names a field.

    ``layout`` counts the changes after which the form has other fields, or other values than were typed.
    """

    def __init__(self, handler: H):
        self.handler = handler
        self.faults: dict[str, Fault] = {}
        self.layout = 0

    def edit(self, path: str, typed: str, change: Callable[[], None]) -> str | None:
        """Make the change that was ``typed`` in a field. If it is refused, keep and return the reason."""
        try:
            change()
        except WekalikeError as error:
            self.faults[path] = Fault(typed, str(error))
            return str(error)
        self.faults.pop(path, None)
        self.faults.pop(WHOLE, None)  # The text of the whole scheme follows its fields again.
        return None

    def rearrange(self, path: str, typed: str, change: Callable[[], None]) -> str | None:
        """As `edit`, for a change that replaces the fields below ``path``."""
        if (reason := self.edit(path, typed, change)) is None:
            below = f"{path}." if path else ""
            self.faults = {at: fault for at, fault in self.faults.items() if not at.startswith(below)}
            self.layout += 1
        return reason

    def choose(self, spec: str) -> str | None:
        """Replace the scheme with the one that a name and options describe."""

        def replace() -> None:
            self.handler = from_spec(spec, getattr(self.handler, "role", None))

        return self.rearrange(WHOLE, spec, replace)

    def checked(self) -> H:
        """Return a copy of the handler. Raise while any field is at fault, since it shows another value."""
        for fault in self.faults.values():
            raise OptionError(fault.message)
        return self.handler.makeCopy() if isinstance(self.handler, Scheme) else copy.deepcopy(self.handler)


def spec_text(scheme: Scheme) -> str:
    """Return a scheme's name and options as one would type them."""
    return joinOptions(short_spec(scheme))


def changed_options_text(scheme: Scheme) -> str:
    """Return a scheme's title and just those options that differ from their defaults, to tell runs apart."""
    words = [scheme.title()]
    for option in scheme.listOptions():
        value = getattr(scheme, option.name)
        if option.tokens(value) != option.tokens(option.initial()):
            is_scheme = isinstance(value, Scheme)
            words += [str(option.flag), changed_options_text(value)] if is_scheme else option.tokens(value)
    return " ".join(words)


def field_text(owner: OptionHandler, option: Option[Any]) -> str:
    """Return an option's value as its field shows it. A flag that can be repeated has a line for each use."""
    value = getattr(owner, option.name)
    if option.repeatable:
        return "\n".join(option.tokens(value)[1::2])
    return "" if value is None else option.text(value)


def set_from_text(owner: OptionHandler, option: Option[Any], typed: str) -> None:
    """Set an option as the command line would. An empty field stands for the default, unless that is text."""
    if option.repeatable:
        texts = [line.strip() for line in typed.splitlines() if line.strip()]
    else:
        texts = [typed] if typed or (option.kind is str and option.default is not None) else []
    vars(owner)[option.name] = option.read(owner, texts, ())

"""An option is declared once. Its flag, keyword, help, range check and printing follow from that."""

from __future__ import annotations

import functools
import math
import numbers
import os
import sys
import weakref
from collections.abc import Mapping, Sequence
from types import FrameType
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, overload

from wekalike.base import changes
from wekalike.base.tokens import splitOptions
from wekalike.java.numbers import java_double
from wekalike.runtime import confinement
from wekalike.runtime.errors import OptionError, suggestion

T = TypeVar("T")

_NEVER_READ = object()

# For each trained copy inside a wrapper, the untrained part that it was made from.
_originals: weakref.WeakKeyDictionary[OptionHandler, OptionHandler] = weakref.WeakKeyDictionary()


class Option(Generic[T]):
    """A setting, declared as a class attribute: ``k = Option(3, "-K", "Neighbours.", minimum=1)``.

    The default's type (bool, int, float or str) is the option's, unless ``kind`` names it. A bool's flag
    takes no value and turns the default round. ``choices`` lists the allowed texts or, for a number,
    words allowed beside numbers. ``minimum`` and ``maximum`` are inclusive; ``above`` and ``below`` are
    not. A ``quiet`` option is left out of ``getOptions`` while it has its default. An option
    counts from the next training on, unless ``at_prediction`` says that a trained model reads it too.

    ``flag`` sets the option on the command line. In the output of ``-h``, ``help`` describes it and
    ``metavar`` stands for its value.
    """

    repeatable = False  # Whether the flag may be given more than once.
    takes_rest = False  # Whether the tokens after "--" belong to this option.
    overrides_command_flag = False  # Whether it takes its flag over from a command that has the same one.

    def __init__(
        self,
        default: T,
        flag: str | None,
        help: str,
        *,
        kind: type | None = None,
        choices: Sequence[str] = (),
        minimum: float | None = None,
        maximum: float | None = None,
        above: float | None = None,
        below: float | None = None,
        quiet: bool = False,
        at_prediction: bool = False,
        metavar: str | None = None,
    ):
        self.default, self.flag, self.help, self.quiet = default, flag, help, quiet
        self.kind = kind or (str if default is None else type(default))
        self.choices, self.at_prediction = tuple(choices), at_prediction
        self.minimum, self.maximum, self.above, self.below = minimum, maximum, above, below
        self.metavar = metavar or {bool: "", int: "N", float: "X"}.get(self.kind, "TEXT")
        self.name = ""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, handler: None, owner: type) -> Self: ...
    @overload
    def __get__(self, handler: OptionHandler, owner: type) -> T: ...
    def __get__(self, handler: OptionHandler | None, owner: type) -> T | Self:
        if handler is None:
            return self
        if self.name not in handler.__dict__:
            handler.__dict__[self.name] = self.initial()
        value: T = handler.__dict__[self.name]
        return value

    def __set__(self, handler: OptionHandler, value: Any) -> None:
        self.store(handler, self.checked(handler, value))

    def store(self, handler: OptionHandler, value: T) -> None:
        """Keep a ``value`` that has been checked as the option's value in ``handler``."""
        old = handler.__dict__.get(self.name, _NEVER_READ)
        handler.__dict__[self.name] = value
        if old is not _NEVER_READ and not self.at_prediction and repr(old) != repr(value):
            changes.note(handler, self.name)
        if self.at_prediction and handler in _originals:
            setattr(_originals[handler], self.name, value)

    def initial(self) -> T:
        """Return the value of an option that was never set."""
        return self.default

    def checked(self, handler: OptionHandler, value: Any, *, typed: bool = False) -> T:
        """Return ``value`` in the form to store, or raise an `OptionError` that names the ``handler``.

        ``typed`` says that the value is text from a command line.
        """
        if value is None and self.default is None:
            return self.default
        try:
            given = self.parse(value) if typed else value
            confinement.check_option(given, is_file=self.metavar in ("FILE", "FOLDER"))
            return self.convert(given)
        except OptionError:
            raise
        except (TypeError, ValueError, OverflowError):
            flag = f" ({self.flag})" if self.flag else ""
            raise OptionError(
                f"{handler.title()}: {self.name}{flag} must be {self.allowed()}, not {value!r}"
            ) from None

    def parse(self, text: str) -> Any:
        """Turn a command-line token into a Python value, or raise ValueError."""
        return self.kind(text) if self.kind in (int, float) and text not in self.choices else text

    def convert(self, value: Any) -> T:
        """Check a Python value and return it in its stored form, or raise ValueError."""
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        if isinstance(value, str) and (value in self.choices or (self.kind is str and not self.choices)):
            return value  # type: ignore[return-value]
        if self.kind is bool and value in (True, False):
            return bool(value)  # type: ignore[return-value]
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool) and math.isfinite(value)
        if not (is_number and (self.kind is float or (self.kind is int and value == int(value)))):
            raise ValueError(value)
        if (
            (self.minimum is not None and value < self.minimum)
            or (self.maximum is not None and value > self.maximum)
            or (self.above is not None and value <= self.above)
            or (self.below is not None and value >= self.below)
        ):
            raise ValueError(value)
        return self.kind(value)  # type: ignore[return-value]

    def allowed(self) -> str:
        """Describe the values that are taken."""
        words = " or ".join(map(repr, self.choices))
        if self.kind not in (int, float):
            return words or ("True or False" if self.kind is bool else "text")
        bounds = self.limits()
        number = "a whole number" if self.kind is int else "a number"
        return number + (f" that is {bounds}" if bounds else "") + (f", or {words}" if words else "")

    def limits(self) -> str:
        """Describe a number's range, as in "at least 1 and below 5". It is empty if there is none."""
        limits = {"at least": self.minimum, "above": self.above, "at most": self.maximum, "below": self.below}
        return " and ".join(f"{word} {limit:g}" for word, limit in limits.items() if limit is not None)

    def text(self, value: T) -> str:
        """Write a value as one command-line token."""
        return java_double(value) if isinstance(value, float) else str(value)

    def tokens(self, value: T) -> list[str]:
        """Return the tokens that set this value."""
        if (
            self.flag is None
            or value is None
            or ((self.quiet or self.kind is bool) and value == self.default)
        ):
            return []
        return [self.flag] if self.kind is bool else [self.flag, self.text(value)]

    def read(self, handler: OptionHandler, texts: Sequence[str], after: Sequence[str]) -> T:
        """Return the value that a command line gives this option of ``handler``.

        ``texts`` holds the token that followed each use of the flag, and ``after`` the tokens after ``--``.
        """
        if not texts:
            return self.initial()
        return self.checked(
            handler, not self.default if self.kind is bool else texts[0], typed=self.kind is not bool
        )


class OptionHandler:
    """Anything with declared options. Each is a keyword argument, an attribute and a flag."""

    declared: ClassVar[dict[str, Option[Any]]] = {}
    # Flags that are taken and have no effect, with the number of values that follow each.
    idle_flags: ClassVar[dict[str, int]] = {}

    def __init_subclass__(cls) -> None:
        members = {name: value for base in reversed(cls.__mro__) for name, value in vars(base).items()}
        cls.declared = {name: value for name, value in members.items() if isinstance(value, Option)}

    def __init__(self, **options: Any):
        for name, value in options.items():
            if name not in self.declared:
                raise self.unknown_option(name)
            setattr(self, name, value)

    if not TYPE_CHECKING:  # The type checker would take this for leave to set any attribute.

        def __setattr__(self, name, value):
            is_new = not (name.startswith("_") or name in vars(self) or hasattr(type(self), name))
            if is_new and self._is_misspelt(name, sys._getframe(1)):
                raise self.unknown_option(name)
            super().__setattr__(name, value)

        def __getattr__(self, name):
            # Java's accessors, such as setRidge and getRidge, for each option that has Weka's name.
            verb, wanted = name[:3], name[3:]
            if verb in ("get", "set") and wanted[:1].isupper():
                option = next((each for each in self.declared if _plain(each) == _plain(wanted)), None)
                if option is None:
                    raise AttributeError(
                        f"{self.unknown_option(wanted)} Set one as in: scheme.option = value"
                    )
                return functools.partial(getattr if verb == "get" else setattr, self, option)
            return object.__getattribute__(self, name)  # This raises the error of the ordinary look-up.

    def _is_misspelt(self, name: str, caller: FrameType) -> bool:
        """Tell whether code that sets a new attribute meant to set an option, and would silently not.

        Nobody else has cause to add an attribute to a class of ours. A plug-in's own code may add any.
        """
        module = caller.f_globals.get("__name__", "")
        code = caller.f_code
        is_own_method = code.co_argcount > 0 and caller.f_locals.get(code.co_varnames[0]) is self
        is_own_method = is_own_method and not type(self).__module__.startswith("wekalike.")
        if module.startswith("wekalike.") or is_own_method:
            return False
        return type(self).__module__.startswith("wekalike.") or _plain(name) in map(_plain, self.declared)

    @classmethod
    def unknown_option(cls, name: str) -> OptionError:
        """Return the error for a name that is none of the options."""
        return OptionError(
            f"{cls.title()} has no option {name!r}.{suggestion(name, cls.declared)} "
            f"Its options are: {', '.join(cls.declared) or 'none'}."
        )

    @classmethod
    def title(cls) -> str:
        """Return the name used in messages."""
        return cls.__name__

    @classmethod
    def listOptions(cls) -> list[Option[Any]]:
        """Return the declarations."""
        return list(cls.declared.values())

    def option_values(self) -> dict[str, Any]:
        """Return each option's value by keyword."""
        return {name: getattr(self, name) for name in self.declared}

    def getOptions(self) -> list[str]:
        """Return the command-line tokens that give these settings."""
        in_order = sorted(self.declared.values(), key=lambda option: option.takes_rest)
        return [token for option in in_order for token in option.tokens(getattr(self, option.name))]

    def setOptions(self, options: str | Sequence[str]) -> None:
        """Set every option from tokens or one string. As in Weka, those left out get their defaults."""
        parse_flags(splitOptions(options) if isinstance(options, str) else options, [self])

    def __repr__(self) -> str:
        settings = ", ".join(
            f"{name}={value!r}"
            for name, value in self.option_values().items()
            if value is not None and not (self.declared[name].quiet and value == self.declared[name].default)
        )
        return f"{type(self).__name__}({settings})"


def _plain(name: str) -> str:
    """Return a name as it is whether written in camelCase or in snake_case."""
    return name.replace("_", "").lower()


def link_options(original: OptionHandler, trained: OptionHandler) -> None:
    """Give a trained copy the original's options that count at prediction, and send later changes back."""
    for name, option in original.declared.items():
        if option.at_prediction:
            vars(trained)[name] = getattr(original, name)
            _originals[trained] = original


def _hint(token: str, previous: str, owners: Mapping[str, tuple[OptionHandler, Option[Any]]]) -> str:
    """Guess what was meant by an unknown ``token``, which follows the flag ``previous``."""

    def takes_value(flag: str) -> bool:
        return flag in owners and owners[flag][1].kind is not bool

    if not token.startswith("-") and takes_value(previous.swapcase()) and not takes_value(previous):
        return f" {previous} takes no value. Did you mean {previous.swapcase()!r}?"
    # Weka's classifiers read -t FILE, but its filters and evaluators read -i FILE.
    if token == "-t" and takes_value("-i"):
        return " Here the data is given as -i FILE."
    return suggestion(token, owners)


def parse_flags(
    tokens: Sequence[str], handlers: Sequence[OptionHandler], words: list[str] | None = None
) -> None:
    """Set the options of several handlers from one command line, or change nothing and raise.

    Tokens that are not flags go into ``words``; without that list they are an error.
    """
    owners: dict[str, tuple[OptionHandler, Option[Any]]] = {}
    for handler in handlers:
        for option in handler.declared.values():
            if option.flag and option.overrides_command_flag:
                owners[option.flag] = (handler, option)
            elif option.flag and owners.setdefault(option.flag, (handler, option)) != (handler, option):
                raise OptionError(
                    f"{handler.title()} declares {option.flag} for {option.name}, but "
                    f"{owners[option.flag][0].title()} already uses that flag. Give the option another."
                )
    idle = {flag: values for handler in handlers for flag, values in handler.idle_flags.items()}
    given: dict[str, list[str]] = {flag: [] for flag in owners}
    remaining, previous = iter(tokens), ""
    for token in remaining:
        if token == "--":
            break
        if token in owners:
            option = owners[token][1]
            if given[token] and not option.repeatable:
                raise OptionError(f"{token} is given twice; keep one")
            value = "" if option.kind is bool else next(remaining, None)
            if value is None:
                raise OptionError(f"{token} ({option.name}) needs a value: {option.allowed()}")
            given[token].append(value)
        elif token in idle:
            for _ in range(idle[token]):
                next(remaining, None)
        elif words is not None and (token == "-" or not token.startswith("-")):
            words.append(token)
        elif token:  # Weka pads its option lists with empty tokens.
            raise OptionError(
                f"{handlers[-1].title()} has no option {token!r}.{_hint(token, previous, owners)} "
                "-h lists the options."
            )
        previous = token
    after = list(remaining)
    if after and not any(option.takes_rest for _, option in owners.values()):
        raise OptionError(f"{handlers[-1].title()} takes nothing after '--', but got {' '.join(after)!r}")
    values = [option.read(handler, given[flag], after) for flag, (handler, option) in owners.items()]
    for (handler, option), value in zip(owners.values(), values, strict=True):
        option.store(handler, value)

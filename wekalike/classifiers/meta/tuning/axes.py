"""The axes of a grid: an option, and the values to try for it.

Values are kept as the texts that a command line would give, so that a grid can be printed and stored.
"""

from __future__ import annotations

import math
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from wekalike.base.options import Option, OptionHandler
from wekalike.base.scheme import Scheme
from wekalike.java.numbers import java_double
from wekalike.runtime.errors import OptionError

MOST_SETTINGS = 10_000
_RANGE = re.compile(r"(linear|log)\s*\((.*)\)")
_WORDS = {"true": True, "false": False}


class Axis(NamedTuple):
    """The ``path`` of an option, as `Scheme.set_option` takes it, and the texts of its ``values``."""

    path: str
    values: list[str]


def set_from_text(scheme: Scheme, path: str, text: str) -> None:
    """Set the option at ``path`` to the value that ``text`` means for it, or raise an `OptionError`."""
    owner, option = scheme.option_at(path)
    if option.kind is bool:
        value: Any = _WORDS.get(text.lower(), text)
    elif text == "None" and option.default is None:
        value = None
    else:
        value = option.checked(owner, text, typed=True)
    scheme.set_option(path, value)


class WekaRange(NamedTuple):
    """Weka's ``-P "K 1 9 5"``: ``steps`` even values from ``low`` to ``high`` for the flag ``-K``.

    ``high`` may be "A" for the number of attributes, or "I" for the number of rows in an inner training fold.
    """

    flag: str
    low: float
    high: float | str
    steps: int
    rounds: bool

    @classmethod
    def parse(cls, text: str) -> WekaRange:
        """Read the four words and an optional ``R``, or raise ValueError."""
        flag, low, high, steps, *rest = text.split()
        if rest not in ([], ["R"], ["r"]):
            raise ValueError(text)
        upper = high.upper() if high.upper() in ("A", "I") else _finite(high)
        parsed = cls(f"-{flag.lstrip('-')}", _finite(low), upper, _step_count(steps), bool(rest))
        if not isinstance(upper, str) and upper < parsed.low:
            raise ValueError(text)
        return parsed

    def __str__(self) -> str:
        high = self.high if isinstance(self.high, str) else java_double(self.high)
        return f"{self.flag[1:]} {java_double(self.low)} {high} {java_double(self.steps)}{' R' * self.rounds}"

    def axis(self, scheme: Scheme, sizes: Mapping[str, int]) -> Axis:
        """Return the values for one of the flags of ``scheme``. ``sizes`` gives "A" and "I"."""
        options = {option.flag: option for option in scheme.declared.values() if option.kind is not bool}
        if self.flag not in options:
            raise OptionError(
                f'-P "{self}" tunes {self.flag}, but {scheme.title()} has no such flag with a value. '
                f"It has: {', '.join(filter(None, options)) or 'none'}. -grid also reaches nested options."
            )
        high = sizes[self.high] if isinstance(self.high, str) else self.high
        if high < self.low:
            raise OptionError(f'-P "{self}" starts above its upper bound, which is {high} for this data.')
        # Weka adds the step again and again. Where rounding then overshoots, it loses the last value.
        step = (high - self.low) / max(self.steps - 1, 1)
        values = np.minimum(np.cumsum([self.low, *[step] * (self.steps - 1)]), high)
        texts = map(_number_text, (np.rint(values) if self.rounds else values).tolist())
        return Axis(options[self.flag].name, list(dict.fromkeys(texts)))

    def description(self, sizes: Mapping[str, int]) -> str:
        """Return the line that Weka's model prints."""
        high = sizes[self.high] if isinstance(self.high, str) else java_double(self.high)
        return (
            f"Cross-validation Parameter: '{self.flag}' ranged from {java_double(self.low)} to {high} "
            f"with {java_double(self.steps)} steps"
        )


def grid_axis(scheme: Scheme, path: str, values: str) -> Axis:
    """Return the axis for one entry of ``-grid``, whose ``values`` are a list or a range.

    ``path`` may also be one of the scheme's own flags, since that is all that a command's help shows.
    """
    if path not in scheme.declared:
        names = {option.flag: name for name, option in scheme.declared.items()}
        path = names.get(f"-{path.removeprefix('-')}", path)
    scheme.option_at(path)  # This refuses a path that leads nowhere.
    if not (found := _RANGE.fullmatch(values)):
        return Axis(path, _listed(values))
    numbers = _spaced(*found.groups())
    current = scheme.get_option(path)
    is_count = scheme.option_at(path)[1].kind is int or type(current) is int
    if is_count or (not isinstance(current, float) and all(number.is_integer() for number in numbers)):
        return Axis(path, list(dict.fromkeys(str(round(number)) for number in numbers)))
    return Axis(path, list(dict.fromkeys(map(repr, numbers))))


def _listed(text: str) -> list[str]:
    """Split a text at its commas, except inside quotes, or raise ValueError."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters, lexer.escape = ",", True, "", ""
    values = [value.strip() for value in lexer]
    if not (values and all(values)):
        raise ValueError(text)
    return list(dict.fromkeys(values))


def _spaced(kind: str, arguments: str) -> list[float]:
    """Return the numbers of ``linear(low, high, steps)`` or ``log(...)``, or raise ValueError."""
    first, last, steps = arguments.split(",")
    low, high = _finite(first), _finite(last)
    if kind == "log" and min(low, high) <= 0:
        raise ValueError(arguments)
    numbers = (np.geomspace if kind == "log" else np.linspace)(low, high, _step_count(steps))
    return [float(f"{number:.12g}") for number in numbers]  # 0.3, and not 0.30000000000000004


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _step_count(text: str) -> int:
    if not ((steps := _finite(text)).is_integer() and steps >= 1):
        raise ValueError(text)
    if steps > MOST_SETTINGS:
        raise OptionError(f"a range may have at most {MOST_SETTINGS:,} steps, not {text.strip()}")
    return int(steps)


def _number_text(number: float) -> str:
    return str(int(number)) if number.is_integer() else java_double(number)


class _RepeatedOption(Option[Any]):
    """An option with several entries, whose flag is given once for each."""

    repeatable = True

    def initial(self) -> Any:
        return self.convert([])

    def read(self, handler: OptionHandler, texts: Sequence[str], after: Sequence[str]) -> Any:
        return self.checked(handler, list(texts))


class RangesOption(_RepeatedOption):
    """A list of texts that `WekaRange` reads."""

    def convert(self, value: Any) -> list[str]:
        """Take one text or several."""
        return [str(WekaRange.parse(str(text))) for text in ([value] if isinstance(value, str) else value)]

    def allowed(self) -> str:
        """Describe an entry."""
        return 'a flag, its lowest and highest value and the number of steps, as in "C 0.1 0.5 5"'

    def tokens(self, value: list[str]) -> list[str]:
        """Repeat the flag."""
        return [token for text in value for token in (str(self.flag), text)]


class GridOption(_RepeatedOption):
    """A dict from the path of an option to the text of its values."""

    def convert(self, value: Any) -> dict[str, str]:
        """Take a dict whose values are lists or texts, or texts such as ``"ridge=0.1,1"``."""
        if isinstance(value, Mapping):
            entries = [(str(path), _values_text(values)) for path, values in value.items()]
        else:
            entries = [
                str(text).partition("=")[::2] for text in ([value] if isinstance(value, str) else value)
            ]
        grid = {path.strip(): values.strip() for path, values in entries}
        if len(grid) < len(entries):
            raise OptionError("the grid names an option twice. Put all its values into one list.")
        for values in grid.values():  # Refuse now what cannot be read later.
            if found := _RANGE.fullmatch(values):
                _spaced(*found.groups())
            else:
                _listed(values)
        return grid

    def allowed(self) -> str:
        """Describe an entry."""
        return 'an option\'s name and values, as in "k=1,3,5", "k=linear(1,9,5)" or "ridge=log(0.01,100,5)"'

    def tokens(self, value: dict[str, str]) -> list[str]:
        """Repeat the flag."""
        return [token for path, values in value.items() for token in (str(self.flag), f"{path}={values}")]


def _values_text(values: str | Iterable[Any]) -> str:
    """Write Python values as ``-grid`` takes them. A text is in that form already."""
    if isinstance(values, str):
        return values
    texts = (value.spec() if isinstance(value, Scheme) else str(value) for value in values)
    return ",".join(map(_quoted, texts))


def _quoted(text: str) -> str:
    """Protect commas and quotes from `_listed`. A shell would see no need to protect a comma."""
    if re.search("['\"]", text):
        return shlex.quote(text)
    return f"'{text}'" if "," in text else text

"""Weka's attribute ranges, such as ``1,3-5,last``. Attribute names work too."""

import numbers
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from wekalike.base.options import Option
from wekalike.data.attribute import Kind
from wekalike.data.header import Header
from wekalike.runtime.arrays import Bools, Ints
from wekalike.runtime.errors import OptionError, suggestion


def column_of(text: str, header: Header) -> int:
    """Return the position from 0 of one attribute, given as a number from 1, first, last or a name."""
    position = _single(text, header)
    if position is None:
        raise OptionError(
            f"{text!r} is not an attribute.{suggestion(text, header.names)} "
            f"Give a name, first, last, or a number from 1 to {len(header)}."
        )
    return position


def columns_of(text: str, header: Header) -> list[int]:
    """Return the positions from 0 in a range, in the order listed and without repeats."""
    if not text.strip():
        return []
    if "," in text and text in header.positions:
        return [header.positions[text]]
    found: list[int] = []
    for item in text.split(","):
        ends = [_single(end, header) for end in item.split("-", 2)]
        if len(ends) == 2 and ends[0] is not None and ends[1] is not None and not _is_name(item, header):
            found += range(min(ends[0], ends[1]), max(ends[0], ends[1]) + 1)
        else:
            found.append(column_of(item, header))
    return list(dict.fromkeys(found))


def selection(text: str, header: Header, invert: bool = False) -> Bools:
    """Mark the attributes in a range or, with ``invert``, those outside it."""
    if text == "first-last" and len(header):  # the usual range, which needs no list
        return np.full(len(header), not invert)
    marked = np.full(len(header), invert)
    marked[columns_of(text, header)] = not invert
    return marked


def inputs_in(text: str, header: Header, invert: bool, *kinds: Kind) -> Ints:
    """Return the positions of the inputs of these ``kinds`` in a range or, with ``invert``, outside it."""
    inputs = header.inputs(*kinds)
    return inputs[selection(text, header, invert)[inputs]]


def left_out_but_named(text: str, header: Header, invert: bool, *kinds: Kind) -> list[int]:
    """Return the columns of these ``kinds`` that are no inputs, but that a range names one by one.

    A span such as ``1-3`` names none, and neither does an inverted range.
    """
    if invert:
        return []
    named = {_single(item, header) for item in [text, *text.split(",")]}
    return [at for at in header.left_out() if at in named and header.declared[at].kind in kinds]


def _is_name(item: str, header: Header) -> bool:
    """Tell whether an item with a dash is one attribute's name. Weka's own reading comes first."""
    is_wekas = re.fullmatch(r"\s*(\d+|first|last)-(\d+|first|last)\s*", item, re.IGNORECASE)
    return not is_wekas and item.strip() in header.positions


def _single(text: str, header: Header) -> int | None:
    word = text.strip().lower()
    number = {"first": 1, "last": len(header)}.get(word, int(word) if re.fullmatch("[0-9]{1,9}", word) else 0)
    if 1 <= number <= len(header):
        return number - 1
    return header.positions.get(text, header.positions.get(text.strip()))


class RangeOption(Option[str]):
    """An option that names attributes. In Python it also takes a list of names or numbers from 1."""

    def __init__(self, default: str, flag: str, help: str, *, quiet: bool = False):
        super().__init__(default, flag, help, quiet=quiet or not default, metavar="RANGE")

    def convert(self, value: Any) -> str:
        """Store the range as text."""
        if isinstance(value, str | numbers.Integral):
            return str(value)
        if not isinstance(value, Iterable):
            raise ValueError(value)
        return ",".join(map(str, value))

    def allowed(self) -> str:
        """Describe a range."""
        return "a range of attributes, such as 1,3-5,last or their names"

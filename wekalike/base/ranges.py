"""Options that hold a range of attributes, and the attributes that they select."""

import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np

from wekalike.base.options import Option
from wekalike.data.attribute import Kind
from wekalike.data.header import Header
from wekalike.data.ranges import columns_of, find_column
from wekalike.runtime.arrays import Bools, Ints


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
    named = {find_column(item, header) for item in [text, *text.split(",")]}
    return [at for at in header.left_out() if at in named and header.declared[at].kind in kinds]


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

"""A decision tree as plain values, from which its tables, pictures and PMML are written."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.java.dates import format_date
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.text import rounded

IS_MISSING = "is missing"
# Enough to place any row by a threshold, and too few to show the rounding error of a midpoint.
_EXACT_DIGITS = 14


def value_text(attribute: Attribute, value: float, digits: int = _EXACT_DIGITS) -> str:
    """Write a label, a date, or a number to so many significant digits."""
    if attribute.isNominal():
        return attribute.value(value)
    return format_date(value, attribute.getDateFormat()) if attribute.isDate() else rounded(value, digits)


class Condition(NamedTuple):
    """What a branch asks of the attribute at ``column``."""

    column: int
    operator: str  # <, <=, >, >=, =, != or IS_MISSING
    operand: float  # a threshold, or a label's position

    def branch_text(self, header: Header, digits: int = _EXACT_DIGITS) -> str:
        """Write the condition without its attribute, as in ``<= 75``."""
        if self.operator == IS_MISSING:
            return IS_MISSING
        attribute, operator = header.attributes[self.column], self.operator
        operand = value_text(attribute, self.operand, digits)
        # A threshold at noon is written as its day, and rows of that day lie below it.
        if attribute.isDate() and operand == value_text(attribute, self.operand - 1):
            operator = {"<": "<=", ">=": ">"}.get(operator, operator)
        return f"{operator} {operand}"

    def text(self, header: Header) -> str:
        """Write the whole condition, as in ``humidity <= 75``."""
        return f"{header.names[self.column]} {self.branch_text(header)}"


def joined_text(conditions: Iterable[Condition], header: Header) -> str:
    """Write conditions that must all hold."""
    return " AND ".join(condition.text(header) for condition in conditions) or "(always)"


class Outline(NamedTuple):
    """One tree, with its nodes numbered depth first from 0, which is the root.

    A row that lacks a tested value enters every branch, with its weight times that branch's share.
    """

    parents: list[int]  # -1 for the root
    depths: list[int]
    conditions: dict[int, Condition]  # of the branch that leads to each node but the root
    shares: Floats
    weights: Floats  # of the training rows
    predictions: Floats  # nodes × classes, or nodes × 1 for a numeric class

    def leaves(self) -> Ints:
        """Return the nodes that have no branches."""
        return np.setdiff1d(np.arange(len(self.parents)), self.parents)

"""Kinds of option that only the logistic learners have."""

import math
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.base.scheme import SchemeListOption
from wekalike.classifiers.functions.logistic.model.linear_model import option_label_position
from wekalike.data.header import Header
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError

T = TypeVar("T")


class ProtocolOption(Option[T | None]):
    """A user's own loss, penalty, step rule or solver: any object that follows ``protocol``."""

    def __init__(self, protocol: type, help: str):
        super().__init__(None, None, help, quiet=True)
        self._protocol = protocol

    def convert(self, value: Any) -> T:
        """Take anything that has the protocol's members."""
        if isinstance(value, type) or not all(hasattr(value, name) for name in self._members()):
            raise ValueError(value)
        return value  # type: ignore[no-any-return]

    def _members(self) -> list[str]:
        return [name for name in vars(self._protocol) if not name.startswith("_")]

    def allowed(self) -> str:
        """Name the members."""
        return f"a {self._protocol.__name__}: an object with {', '.join(self._members())}"


class NumbersOption(Option[list[float] | None]):
    """A list of numbers, with commas between them on the command line."""

    def __init__(self, flag: str, help: str):
        super().__init__(None, flag, help, metavar="X,X,...")

    def convert(self, value: Any) -> list[float]:
        """Take finite numbers."""
        numbers = [float(item) for item in (value.split(",") if isinstance(value, str) else value)]
        if not all(map(math.isfinite, numbers)):
            raise ValueError(value)
        return numbers

    def allowed(self) -> str:
        """Describe the value."""
        return "a list of numbers"

    def text(self, value: list[float] | None) -> str:
        """Join the numbers."""
        return ",".join(map(repr, value or ()))


ClassWeights = str | list[float] | dict[str, float] | None


class ClassWeightsOption(Option[ClassWeights]):
    """``"balanced"``, a factor per declared label, or factors by label."""

    def __init__(self, flag: str, help: str):
        super().__init__(None, flag, help, metavar="WEIGHTS")

    def convert(self, value: Any) -> ClassWeights:
        """Take the word, a list, a dict, or their text forms."""
        if isinstance(value, str):
            if value == "balanced":
                return value
            items = value.split(",")
            value = dict(item.rsplit("=", 1) for item in items) if "=" in value else items
        factors = [float(factor) for factor in (value.values() if isinstance(value, Mapping) else value)]
        if not all(0 <= factor < math.inf for factor in factors):
            raise ValueError(value)
        return dict(zip(map(str, value), factors, strict=True)) if isinstance(value, Mapping) else factors

    def allowed(self) -> str:
        """Describe the value."""
        return "'balanced', one factor of 0 or more per label (1,5), or factors by label (bad=5)"

    def text(self, value: ClassWeights) -> str:
        """Write the value as it is typed."""
        if isinstance(value, dict):
            return ",".join(f"{label}={factor!r}" for label, factor in value.items())
        return ",".join(map(repr, value)) if isinstance(value, list) else str(value)


class FilterChainOption(SchemeListOption[Filter]):
    """Filters that replace a learner's own. The default, an empty list, keeps those."""

    def __init__(self, flag: str, help: str):
        super().__init__(flag, help, role="filter")
        self.quiet = True


def class_factors(setting: ClassWeights, header: Header, totals: Floats) -> Floats:
    """Return the factor on each label's rows, given each label's total weight."""
    factors = np.ones(len(totals))
    if setting == "balanced":
        factors[totals > 0] = totals.sum() / max(np.count_nonzero(totals), 1) / totals[totals > 0]
    elif isinstance(setting, dict):
        factors[[option_label_position(header, label) for label in setting]] = list(setting.values())
    elif isinstance(setting, list):
        if len(setting) != len(totals):
            raise OptionError(
                f"class_weights has {len(setting)} factors, but {header.class_attribute.name()!r} has "
                f"{len(totals)} labels. Give one per label, or name them (label=factor)."
            )
        factors[:] = setting
    return factors

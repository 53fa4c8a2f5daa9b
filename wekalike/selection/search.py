"""The base class of searches, and what a search finds."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.options import Option
from wekalike.base.scheme import Scheme
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.ranges import columns_of
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import SchemeError
from wekalike.selection.evaluator import ASEvaluation, SubsetEvaluator
from wekalike.selection.text import field

# Weka's value for "no threshold".
NO_THRESHOLD = -sys.float_info.max


@dataclass(frozen=True)
class SearchResult:
    """What a search found. Attributes are positions from 0.

    ``selected`` holds the attributes to keep. A search that ranks also gives all that it has ``ranked``,
    and the ``merits`` of those. ``text`` is the search's part of the report.
    """

    selected: Sequence[int]
    ranked: Sequence[int] | None = None
    merits: Sequence[float] | None = None
    text: str = ""


class ASSearch(Scheme):
    """Chooses attributes by asking an evaluator. Override `search`.

    ``evaluator_class`` names the kind of evaluator that the search needs.
    """

    role = "search"
    capabilities = Capabilities(classes=None, minimum_rows=0)
    idle_flags: ClassVar[dict[str, int]] = {}
    evaluator_class: ClassVar[type[ASEvaluation]] = SubsetEvaluator

    def search(self, evaluator: Any, data: Instances) -> SearchResult | Sequence[int]:
        """Return a `SearchResult`, or just the positions to keep, out of ``data.header.inputs()``.

        ``evaluator`` has been built on ``data``.
        """
        raise SchemeError(f"{self.title()} must override search(evaluator, data)")


class RankingSearch(ASSearch):
    """A search that can rank the attributes, and keep the best of them."""

    threshold = Option(
        NO_THRESHOLD,
        "-T",
        "Keep the ranked attributes whose merit is above this; by default, all.",
        quiet=True,
    )
    num_to_select = Option(-1, "-N", "How many ranked attributes to keep, in place of -T; -1 keeps all.")

    def count_kept(self, merits: Floats) -> int:
        """Return how many attributes to keep out of those with these merits."""
        if self.num_to_select >= 0:
            return min(self.num_to_select, len(merits))
        if self.threshold == NO_THRESHOLD:
            return len(merits)
        return int(np.count_nonzero(merits > self.threshold))

    def threshold_line(self) -> str:
        """Return the report's line on the threshold, if there is one."""
        if self.threshold == NO_THRESHOLD:
            return ""
        return f"\tThreshold for discarding attributes: {field(self.threshold, 8, 4)}\n"


def inputs_listed(text: str, header: Header) -> list[int]:
    """Return the rising positions of the inputs in a range."""
    return sorted(set(columns_of(text, header)) & set(header.inputs().tolist()))


def comparable(merits: Any) -> Floats:
    """Return merits with the undefined ones made the worst."""
    return np.where(np.isnan(merits), -np.inf, merits)


def possible_changes(subset: Sequence[int], inputs: Ints, *, add: bool, remove: bool) -> Ints:
    """Return the attributes that could be added to a subset, and then those that could be removed."""
    is_member = np.isin(inputs, subset)
    return np.concatenate([inputs[~is_member & add], inputs[is_member & remove]])

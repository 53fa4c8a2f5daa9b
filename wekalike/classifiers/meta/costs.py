"""What the wrappers that take a cost matrix share."""

from typing import Any

import numpy as np

from wekalike.base.costs import Costs, as_costs, bracket_text, checked_costs, read_costs
from wekalike.base.guards.preparation import Data
from wekalike.base.meta import Wrapper
from wekalike.base.options import Option
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import OptionError


class _CostsOption(Option[Costs | None]):
    def convert(self, value: Any) -> Costs:
        return as_costs(value)

    def allowed(self) -> str:
        return 'a square matrix of numbers, such as "[0 1; 5 0]" or "[good: 0 1; bad: 5 0]"'

    def text(self, value: Costs | None) -> str:
        return bracket_text(value or [])


class CostWrapper(Wrapper):
    """A wrapper that takes the costs of mistakes, as a matrix or in a file."""

    cost_matrix = _CostsOption(
        None, "-cost-matrix", 'The costs, as in "[0 1; 5 0]" or "[good: 0 1; bad: 5 0]".', metavar="MATRIX"
    )
    cost_file = Option[str | None](None, "-C", "A file with the costs.", metavar="FILE")

    def _given_costs(self, relation: str) -> Costs | None:
        """Return the costs for the data set of this name, or None if there are none."""
        if self.cost_file is None:
            return self.cost_matrix
        if self.cost_matrix is not None:
            raise OptionError(
                f'{self.title()} needs its costs once: either -cost-matrix "[0 1; 5 0]" or -C FILE'
            )
        return read_costs(self.cost_file)

    def check_whole_data(self, data: Data) -> Data:
        """Refuse costs whose order of labels is in doubt, which only the rows in their own order can show."""
        header = data.header
        target = header.class_attribute
        if not target.isNominal() or target.name() not in header.guessed:
            return data
        costs = self._given_costs(data.relationName())
        if not isinstance(costs, list):
            return data
        checked_costs(costs, data)
        # The order is settled now, and must not be doubted again in a shuffled fold.
        settled: Data = data.derive(header.with_guessed(header.guessed - {target.name()}))
        return settled


def cheapest_labels(distributions: Floats, costs: Floats) -> Ints:
    """Return the label j with the least expected cost Σᵢ pᵢ·costs[i, j], for one distribution or many."""
    # Summed in class order, not by BLAS, so that ties fall the same way in every batch.
    expected = sum(distributions[..., actual, None] * row for actual, row in enumerate(costs))
    return np.asarray(np.argmin(expected, axis=-1))

"""Drawing rows with replacement, in proportion to their weights, as Weka draws them."""

import numpy as np

from wekalike.java.random import Random
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError
from wekalike.runtime.kernels import kernel


class AliasTable:
    """Picks rows in proportion to their ``weights``, by Walker's alias method. Threads may share one.

    The n rows share n equal slots. A real number u in [0, 1) picks the slot i = floor(n·u), which gives
    row i if n·u is below the slot's limit, and otherwise the slot's alias.
    """

    def __init__(self, weights: Floats):
        if not weights.any():
            raise CapabilityError("rows cannot be drawn by weight, because all weights are 0")
        self._slots, self._is_uniform = len(weights), bool((weights == weights[0]).all())
        if not self._is_uniform:
            # cumsum adds in order, as Weka does; sum would round differently.
            shares, self._aliases = _alias_table(self._slots * (weights / weights.cumsum()[-1]))
            self._limits = shares + np.arange(self._slots)

    def rows_at(self, reals: Floats) -> Ints:
        """Return the row that each of the random ``reals`` picks."""
        spots = self._slots * reals
        slots = spots.astype(np.intp)
        return (
            slots if self._is_uniform else np.where(spots < self._limits[slots], slots, self._aliases[slots])
        )


def weighted_draws(weights: Floats, random: Random, count: int) -> Ints:
    """Return ``count`` row numbers, drawn with replacement. Each takes one real number from ``random``."""
    return AliasTable(weights).rows_at(random.doubles(count)) if count else np.empty(0, dtype=np.intp)


@kernel
def _alias_table(shares: Floats) -> tuple[Floats, Ints]:
    """Return the share of each slot that its own row keeps, and the row that gets the rest.

    ``shares`` has the mean 1, and is changed. Each light row in turn is topped up to 1 by a heavy one,
    the donor. A donor that falls below 1 joins the light rows.
    """
    rows = len(shares)
    line = np.empty(rows, dtype=np.int64)  # the light rows from the front, the heavy ones from the back
    light, heavy = 0, rows
    for row in range(rows):
        if shares[row] < 1:
            line[light] = row
            light += 1
        else:
            heavy -= 1
            line[heavy] = row
    aliases = np.arange(rows)
    if light > 0:
        for place in range(rows - 1):
            if heavy == rows:
                break
            row, donor = line[place], line[heavy]
            aliases[row] = donor
            shares[donor] += shares[row] - 1
            if shares[donor] < 1:
                heavy += 1
    return shares, aliases

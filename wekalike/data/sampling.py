"""Drawing rows with replacement, in proportion to their weights, as Weka draws them."""

import numpy as np

from wekalike.java.random import Random
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError
from wekalike.runtime.kernels import kernel


def weighted_draws(weights: Floats, random: Random, count: int) -> Ints:
    """Return ``count`` row numbers, by Walker's alias method. Each draw takes one real number u in [0, 1).

    The n rows share n equal slots. u picks the slot i = floor(n·u), which gives row i if n·u is below the
    slot's limit, and otherwise the slot's alias.
    """
    rows = len(weights)
    if not count:
        return np.empty(0, dtype=np.intp)
    if not weights.any():
        raise CapabilityError("rows cannot be drawn by weight, because all weights are 0")
    spots: Floats = rows * random.doubles(count)
    slots = spots.astype(np.intp)
    if (weights == weights[0]).all():
        return slots
    # cumsum adds in order, as Weka does; sum would round differently.
    shares, aliases = _alias_table(rows * (weights / weights.cumsum()[-1]))
    return np.asarray(np.where(spots < shares[slots] + slots, slots, aliases[slots]))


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

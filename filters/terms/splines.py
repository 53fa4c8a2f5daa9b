"""Natural cubic splines: cubic between the knots, with two continuous derivatives, and straight outside."""

import numpy as np

from wekalike.runtime.arrays import Floats
from wekalike.runtime.parallel.threads import row_blocks

_BLOCK_CELLS = 30_000  # so that a block's arrays stay in cache


def quantile_knots(values: Floats, weights: Floats, count: int) -> Floats:
    """Return ``count`` knots at evenly spaced quantiles, from the least value to the greatest.

    A weight counts as that many rows. Where ties would put two knots together, the quantiles are those of
    the distinct values. If even those are too few, they are returned themselves.
    """
    distinct, totals = np.unique(values, return_counts=True)
    if len(distinct) <= count:
        return distinct
    if (weights != 1).any():
        totals = np.bincount(distinct.searchsorted(values), weights)
    ends, shares = totals.cumsum(), np.linspace(0, 1, count)
    # In the sorted rows, counted from 0, each value fills the ranks from its first to its last.
    ranks = np.column_stack([ends - totals, ends - np.minimum(totals, 1)]).ravel()
    knots: Floats = np.interp(shares * ranks[-1], ranks, distinct.repeat(2))
    return knots if (np.diff(knots) > 0).all() else np.quantile(distinct, shares)


def natural_basis(values: Floats, knots: Floats) -> Floats:
    """Return (knots − 1) × values: for each knot but the first, the spline that is 1 there and 0 at the rest.

    A coefficient is therefore the curve's height at its knot, above that at the first knot. Between knots j
    and j + 1, a width h apart, a spline with the heights y and second derivatives m is
    a·y[j] + b·y[j+1] + ((a³ − a)·m[j] + (b³ − b)·m[j+1])·h²/6, where b = (x − knot[j])/h and a = 1 − b.
    """
    span = knots[-1] - knots[0]
    widths, heights = np.diff(knots) / span, np.eye(len(knots))[1:]
    # Continuous slopes at the inner knots decide the second derivatives there. At the ends they are 0.
    bends = np.zeros(heights.shape)
    if len(knots) > 2:
        system = (
            np.diag(2 * (widths[:-1] + widths[1:])) + np.diag(widths[1:-1], 1) + np.diag(widths[1:-1], -1)
        )
        bends[:, 1:-1] = np.linalg.solve(system, 6 * np.diff(np.diff(heights) / widths).T).T

    basis = np.empty((len(heights), len(values)))
    for rows in row_blocks(len(values), len(knots), _BLOCK_CELLS):
        left = knots[1:-1].searchsorted(values[rows])
        width, places = widths[left], np.arange(len(left))
        b = (values[rows] - knots[left]) / span / width
        factors = np.zeros((2, len(knots), len(left)))  # on each knot's height, and on its second derivative
        for share, knot in ((1 - b, left), (b, left + 1)):
            inside = np.maximum(share, 0)  # Beyond the ends, dropping the cube leaves the tangent.
            cells = knot * len(left) + places
            factors[0].put(cells, share)
            factors[1].put(cells, (inside * inside * inside - share) * width * width / 6)
        basis[:, rows] = heights @ factors[0] + bends @ factors[1]
    return basis

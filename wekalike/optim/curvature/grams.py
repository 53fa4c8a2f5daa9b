"""Weighted sums of the products of each pair of columns."""

import numpy as np

from wekalike.optim.matrix import Matrix, Scaling
from wekalike.runtime.arrays import Floats
from wekalike.runtime.threads import row_blocks


def grams_of(matrix: Matrix, scaling: Scaling, factors: Floats) -> Floats:
    """Return Xᵀ·diag(f)·X for each row f of ``factors``, where X is the scaled cells and a column of ones."""
    width = len(scaling.shift) + 1
    # A piece's expanded cells stay in cache, but dwarf the width × width result.
    first, *others = row_blocks(factors.shape[1], width, max(100_000, min(2 * width * width, 8_000_000)))
    grams = _grams((matrix.take(first) if others else matrix).expanded(scaling), factors[:, first])
    for rows in others:
        grams += _grams(matrix.take(rows).expanded(scaling), factors[:, rows])
    return grams


def _grams(columns: Floats, factors: Floats) -> Floats:
    width = len(columns)
    if factors.size * width < 20_000:  # So little is quickest in one call.
        return (columns * factors[:, None]) @ columns.T
    grams, scaled = np.empty((len(factors), width, width)), np.empty(columns.shape)
    if len(factors) <= 10 + width / 3 and factors.min() >= 0:
        for gram, root in zip(grams, np.sqrt(factors), strict=True):
            np.multiply(columns, root, out=scaled)
            np.matmul(scaled, scaled.T, out=gram)  # numpy sees the symmetry, and does half the work.
        return grams
    # With many factors, it pays to multiply each pair of columns just once.
    by_pair, by_row = grams.T, np.ascontiguousarray(factors.T)
    for j in range(width):
        by_pair[j, j:] = by_pair[j:, j] = np.multiply(columns[j:], columns[j], out=scaled[j:]) @ by_row
    return grams

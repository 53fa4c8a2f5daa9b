"""Weighted sums of the products of each pair of columns."""

import numpy as np

from wekalike.core.arrays import Floats
from wekalike.core.threads import row_blocks
from wekalike.optim.matrix import Matrix, Scaling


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
    grams, scaled = np.empty((len(factors), width, width)), np.empty(columns.shape)
    if len(factors) > 10 + width / 3:  # It is then quicker to multiply each pair of columns just once.
        by_pair, by_row = grams.T, np.ascontiguousarray(factors.T)
        for j in range(width):
            by_pair[j, j:] = by_pair[j:, j] = np.multiply(columns[j:], columns[j], out=scaled[j:]) @ by_row
        return grams
    is_signed = len(factors) > 1 and factors.min(initial=0) < 0  # Only a pair of classes can be.
    for gram, row in zip(grams, factors, strict=True):
        np.multiply(columns, np.sqrt(abs(row) if is_signed else row), out=scaled)
        np.matmul(scaled * np.sign(row) if is_signed else scaled, scaled.T, out=gram)
    return grams

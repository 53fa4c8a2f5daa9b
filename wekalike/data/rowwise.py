"""Column-wise arithmetic on row-major matrices.

numpy's inner loop runs along a row, and short rows make it up to six times slower. Viewing many rows as one
line avoids that, for blocks that are cut at multiples of `rows_abreast`.
"""

import numpy as np

from wekalike.runtime.arrays import Floats

_LINE_CELLS = 8192


def rows_abreast(width: int) -> int:
    """Return how many rows of this width make one line."""
    return max(1, _LINE_CELLS // max(width, 1))


def _abreast(*matrices: Floats) -> int:
    """Return the rows per line with which matrices of one shape can all be viewed."""
    if matrices[0].size < _LINE_CELLS or matrices[0].ndim == 1:
        return 1
    count = rows_abreast(matrices[0].shape[1])
    return count if not len(matrices[0]) % count and all(each.flags.c_contiguous for each in matrices) else 1


def by_column(operation: np.ufunc, cells: Floats, values: Floats, out: Floats) -> Floats:
    """Combine each cell with its column's value, in ``out``."""
    if (count := _abreast(cells, out)) == 1:
        operation(cells, values, out=out)
    else:
        lines = -1, count * len(values)
        operation(cells.reshape(lines), np.tile(values, count), out=out.reshape(lines))
    return out


def filled(cells: Floats, values: Floats) -> Floats:
    """Return a copy in which each NaN is its column's value. Unlike a masked write, this never branches."""
    result = by_column(np.fmin, cells, values, np.empty_like(cells))
    np.fmax(result, cells, out=result)
    return result


def reduced(operation: np.ufunc, cells: Floats, initial: float) -> Floats:
    """Reduce each column."""
    if (count := _abreast(cells)) > 1:
        cells = operation.reduce(cells.reshape(-1, count * cells.shape[1])).reshape(count, -1)
    result: Floats = operation.reduce(cells, initial=initial)
    return result


def squared_sums(cells: Floats) -> Floats:
    """Return each column's sum of squares."""
    count = _abreast(cells)
    lines = cells if count == 1 else cells.reshape(-1, count * cells.shape[1])
    sums: Floats = np.einsum("ij,ij->j", lines, lines)
    return sums if count == 1 else sums.reshape(count, -1).sum(axis=0)

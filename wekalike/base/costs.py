"""Cost matrices, whose rows are the actual classes and whose columns are the predicted ones."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from wekalike.data.header import Header
from wekalike.java.numbers import java_double, trimmed
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import DataError
from wekalike.runtime.files import FilePath

_LAYOUT = "A cost file has a line such as '2 2', and then that many rows of that many numbers."


def read_costs(path: FilePath) -> Floats:
    """Read Weka's cost file: ``%`` comments, a line ``K K``, and K rows of K numbers."""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as stream:
            lines = [(at, _cells(line.partition("%")[0])) for at, line in enumerate(stream, 1)]
    except OSError as error:
        raise DataError(f"cannot read the cost file: {error.strerror or error}", path) from error
    rows = []
    for at, cells in lines:
        try:
            rows += [[float(cell) for cell in cells]] if cells else []
        except ValueError:
            raise DataError(
                f"expected numbers, but got {' '.join(cells)!r:.60}. {_LAYOUT}", path, at
            ) from None
    size = len(rows) - 1
    if size < 1 or rows[0] != [size, size] or any(len(row) != size for row in rows[1:]):
        raise DataError(f"the rows do not match the size on the first line. {_LAYOUT}", path)
    return np.array(rows[1:])


def parse_costs(text: str) -> list[list[float]]:
    """Read the form ``[0 1; 5 0]``, or raise ValueError."""
    rows = text.strip().removeprefix("[").removesuffix("]").split(";")
    return [[float(cell) for cell in _cells(row)] for row in rows if row.strip()]


def bracket_text(costs: Sequence[Sequence[float]]) -> str:
    """Write the form ``[0.0 1.0; 5.0 0.0]``."""
    return f"[{'; '.join(' '.join(map(java_double, row)) for row in costs)}]"


def table_text(costs: Floats) -> str:
    """Lay a matrix out as Weka prints it, with the decimal points in line."""
    cells = [[trimmed(cost, 2).partition(".") for cost in row] for row in costs]
    whole = max(len(cell[0]) for row in cells for cell in row)
    fraction = 3 * any(cell[1] for row in cells for cell in row)
    return "".join(
        "".join(f" {before:>{whole}}{point + after:<{fraction}}" for before, point, after in row) + "\n"
        for row in cells
    )


def checked_costs(costs: Any, header: Header) -> Floats:
    """Return a matrix as an array, once it is seen to fit the class."""
    target = header.class_attribute
    if not target.isNominal():
        raise DataError(f"costs need a nominal class, but {target.name()!r} is {target.kind}")
    matrix = np.array(costs, dtype=float)
    if matrix.shape != (target.numValues(),) * 2 or not np.isfinite(matrix).all():
        raise DataError(
            f"the class {target.name()!r} has {target.numValues()} labels, so the cost matrix needs that "
            f"many rows and columns of finite numbers, but its shape is {matrix.shape}"
        )
    return matrix


def _cells(line: str) -> list[str]:
    return re.findall(r"[^\s,]+", line)

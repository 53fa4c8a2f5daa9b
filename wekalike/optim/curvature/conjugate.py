"""Dividing by the Hessian without forming it: conjugate gradients."""

from collections.abc import Callable

import numpy as np

from wekalike.optim.curvature.preconditioners import Divide
from wekalike.runtime.arrays import Floats

MAX_PRODUCTS = 40


def solved(
    times: Divide, divide: Divide, right: Floats, enough: Callable[[float], float]
) -> tuple[Floats, int]:
    """Return the x for which ``times(x)`` is about ``right``, and the number of products that it took.

    ``divide`` roughly undoes ``times``. The size of an error e is e·divide(e), and ``enough`` turns the
    first size into the one to stop at.
    """
    solution, rest = np.zeros(right.shape, right.dtype), right.copy()
    direction = divide(rest)
    size = float(np.vdot(rest, direction))
    goal, products = enough(size), 0
    while products < MAX_PRODUCTS:
        bent, products = times(direction), products + 1
        if not (bend := float(np.vdot(direction, bent))) > 0:
            break
        solution += size / bend * direction
        rest -= size / bend * bent
        divided = divide(rest)
        before, size = size, float(np.vdot(rest, divided))
        if size <= goal:
            break
        direction *= size / before
        direction += divided
    return solution, products

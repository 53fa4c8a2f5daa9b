"""Sequential minimal optimisation of a soft-margin machine, on a kernel matrix K that is in memory.

With targets y = ±1 and costs c, the signed multipliers β = y·α solve the dual problem

    maximise  y·β − ½·βᵀKβ   where Σβ = 0, and each β lies between 0 and y·c.

Its gradient is g = y − Kβ. At the optimum, no β that can rise has a greater g than one that can fall; the
amount by which one does is the *gap*. A step raises the β with the greatest g, and lowers the one that then
gains most (Fan, Chen and Lin, 2005). The machine is f(x) = Σ β·K(row, x) + b, with b midway in the gap.
"""

import math
from typing import NamedTuple

import numpy as np

from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.kernels import kernel

# A round takes steps among the active rows only: more of them, the fewer those are.
_LEAST_STEPS, _ROUND_WORK = 20, 60_000
_PLACE_BITS = 0xFFF
# Two equal rows have no curvature between them, and the step then runs to a bound.
_LEAST_CURVATURE = 1e-12


class Dual(NamedTuple):
    """The state of the optimisation, with one entry per row. The kernels change it in place."""

    multipliers: Floats
    gradient: Floats
    lower: Floats
    upper: Floats

    @classmethod
    def start(cls, targets: Floats, costs: Floats) -> "Dual":
        """Return the state in which every multiplier is 0."""
        bounds = targets * costs
        return cls(np.zeros(len(targets)), targets.copy(), np.minimum(bounds, 0), np.maximum(bounds, 0))

    def is_free(self) -> Bools:
        """Mark the multipliers that lie strictly between their bounds."""
        return (self.lower < self.multipliers) & (self.multipliers < self.upper)

    def take(self, rows: Ints) -> "Dual":
        """Return a copy of the state of some rows."""
        return Dual(*(values[rows] for values in self))


@kernel(allocates=False)
def gap_ends(dual: Dual) -> tuple[float, float]:
    """Return the greatest gradient of a multiplier that can rise, and the least of one that can fall."""
    top, bottom = -math.inf, math.inf
    for at in range(len(dual.gradient)):
        top = max(top, dual.gradient[at] if dual.multipliers[at] < dual.upper[at] else -math.inf)
        bottom = min(bottom, dual.gradient[at] if dual.multipliers[at] > dual.lower[at] else math.inf)
    return top, bottom


class _Active(NamedTuple):
    """Copies of the active rows' numbers, side by side, so that the loops over them use vector registers."""

    rows: Ints  # in the machine's `Dual`
    places: Ints  # in the kernel matrix
    gradient: Floats
    diagonal: Floats
    before: Floats  # the multipliers at the start of the round
    can_rise: Floats  # 1 or 0
    can_fall: Floats
    with_rising: Floats  # the kernel values with the two rows of this step
    with_falling: Floats
    scores: Floats
    score_bits: Ints  # the same memory as scores

    @classmethod
    def with_room(cls, count: int) -> "_Active":
        rows, places = np.empty((2, count), np.uint32)
        gradient, diagonal, before, rise, fall, with_rising, with_falling, scores = np.empty((8, count))
        bits = scores.view(np.int64)
        return cls(
            rows, places, gradient, diagonal, before, rise, fall, with_rising, with_falling, scores, bits
        )


def solve_each(
    matrix: Floats, rows: Ints, starts: Ints, duals: Dual, tolerance: float, epsilon: float, steps: int
) -> tuple[Floats, int]:
    """Optimise several machines, until each gap is below ``tolerance`` or ``steps`` are used up in all.

    Machine m has the entries from ``starts[m]`` to ``starts[m + 1]`` of ``duals``, and of ``rows``, which are
    places in the kernel ``matrix``. A multiplier within a relative ``epsilon`` of its bound is put on it.
    Return machines × 2 `gap_ends`, and the number of steps taken.
    """
    assert len(matrix) <= _PLACE_BITS + 1
    ends, active = np.empty((len(starts) - 1, 2)), _Active.with_room(len(matrix))
    places = rows.astype(np.uint32)
    return ends, _solve_each(matrix, places, starts, duals, active, tolerance, epsilon, steps, ends)


@kernel(allocates=False)
def _solve_each(
    matrix: Floats,
    places: Ints,
    starts: Ints,
    duals: Dual,
    active: _Active,
    tolerance: float,
    epsilon: float,
    steps: int,
    ends: Floats,
) -> int:
    taken = 0
    for machine in range(len(ends)):
        own = slice(starts[machine], starts[machine + 1])
        dual = Dual(duals.multipliers[own], duals.gradient[own], duals.lower[own], duals.upper[own])
        top, bottom = gap_ends(dual)
        while top - bottom > tolerance and taken < steps:
            count = _activate(matrix, places[own], dual, active, top, bottom)
            taken += _round(matrix, dual, active, count, bottom, tolerance, epsilon)
            if not _catch_up(matrix, places[own], dual, active, count):
                break  # The steps are too small for floating point.
            top, bottom = gap_ends(dual)
        ends[machine, 0], ends[machine, 1] = top, bottom
    return taken


@kernel(allocates=False)
def _activate(matrix: Floats, places: Ints, dual: Dual, active: _Active, top: float, bottom: float) -> int:
    """Copy the rows that may move soon, and count them. The rest are on a bound, and pressed against it."""
    count = 0
    for row in range(len(places)):
        value, slope = dual.multipliers[row], dual.gradient[row]
        active.rows[count] = row
        count += ((value < dual.upper[row]) & (slope >= bottom)) | (
            (value > dual.lower[row]) & (slope <= top)
        )
    for at in range(count):
        row, place = active.rows[at], places[active.rows[at]]
        active.places[at], active.diagonal[at] = place, matrix[place, place]
        active.gradient[at], active.before[at] = dual.gradient[row], dual.multipliers[row]
        active.can_rise[at] = dual.multipliers[row] < dual.upper[row]
        active.can_fall[at] = dual.multipliers[row] > dual.lower[row]
    return count


@kernel(allocates=False)
def _round(
    matrix: Floats, dual: Dual, active: _Active, count: int, bottom: float, tolerance: float, epsilon: float
) -> int:
    """Take steps among ``count`` active rows, and return their number. ``bottom`` is the gap's lower end."""
    rows, places, gradient, diagonal, _, can_rise, can_fall, with_rising, with_falling, scores, bits = active
    most = _LEAST_STEPS + _ROUND_WORK // count
    for steps in range(1, most + 1):
        for at in range(count):
            scores[at] = (gradient[at] - bottom) * can_rise[at]
        rising = _greatest(bits, count)
        top, own = gradient[rising], diagonal[rising]
        _gather(matrix[places[rising]], places, with_rising, count)
        # A step along a pair gains slope² / (2·curvature).
        for at in range(count):
            slope = (top - gradient[at]) * can_fall[at]
            curvature = max(own + diagonal[at] - 2 * with_rising[at], _LEAST_CURVATURE)
            scores[at] = slope * slope / curvature if slope > tolerance / 2 else 0.0
        falling = _greatest(bits, count)
        if not (can_rise[rising] and scores[falling] > 0):
            return steps

        up, down = rows[rising], rows[falling]
        room = min(dual.upper[up] - dual.multipliers[up], dual.multipliers[down] - dual.lower[down])
        step = min(scores[falling] / (top - gradient[falling]), room)
        for at, change in ((rising, step), (falling, -step)):
            _move(dual, rows[at], change, epsilon)
            can_rise[at] = dual.multipliers[rows[at]] < dual.upper[rows[at]]
            can_fall[at] = dual.multipliers[rows[at]] > dual.lower[rows[at]]
        _gather(matrix[places[falling]], places, with_falling, count)
        for at in range(count):
            gradient[at] -= step * (with_rising[at] - with_falling[at])
    return most


@kernel(allocates=False)
def _catch_up(matrix: Floats, places: Ints, dual: Dual, active: _Active, count: int) -> bool:
    """Bring every row's gradient up to date after a round, and tell whether any multiplier has changed."""
    has_changed = False
    for at in range(count):
        change = dual.multipliers[active.rows[at]] - active.before[at]
        if change != 0:
            has_changed, with_changed = True, matrix[active.places[at]]
            for row in range(len(places)):
                dual.gradient[row] -= change * with_changed[places[row]]
    return has_changed


@kernel(allocates=False)
def _greatest(score_bits: Ints, count: int) -> int:
    """Return the place of the greatest positive score, to 12 digits.

    Positive floats have the order of their bits. With the place written over the last few, a plain maximum
    of integers finds it, and that, unlike an argmax, compiles to vector instructions.
    """
    best = 0
    for at in range(count):
        best = max(best, (score_bits[at] & ~_PLACE_BITS) | at)
    return best & _PLACE_BITS


@kernel(allocates=False)
def _gather(values: Floats, places: Ints, gathered: Floats, count: int) -> None:
    for at in range(count):
        gathered[at] = values[places[at]]


@kernel(allocates=False)
def _move(dual: Dual, row: int, change: float, epsilon: float) -> None:
    """Change a multiplier. Were it left a rounding error short of a bound, it would set the intercept."""
    value, bound = dual.multipliers[row] + change, dual.upper[row] if change > 0 else dual.lower[row]
    rounding = max(epsilon, 1e-15) * max(abs(value), abs(change))
    dual.multipliers[row] = bound if abs(bound - value) <= rounding else value

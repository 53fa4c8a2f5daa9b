"""Fitting a machine for each pair of classes.

A small data set's whole kernel matrix is worked out once, and all pairs are solved on it in one call. A
larger pair is solved by decomposition (Joachims, 1999): only the multipliers of a *working set* of rows
move at a time, on that set's own kernel matrix, and the other rows' gradients follow from a `RowCache`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wekalike.classifiers.functions.svm.kernel_functions import BLOCK_CELLS, KernelFunction
from wekalike.classifiers.functions.svm.row_cache import RowCache
from wekalike.classifiers.functions.svm.solver import Dual, gap_ends, solve_each
from wekalike.classifiers.functions.svm.vectors import Vectors
from wekalike.runtime import progress, trust
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import DataError
from wekalike.runtime.parallel.threads import map_threads, row_blocks

# The rows of the largest kernel matrix that is held whole: 2,048² cells take 32 MB.
_MOST_WHOLE_ROWS = 2048
_WORKING_ROWS = 512
# The solver comes back after this many steps, so that progress shows and Ctrl-C gets through.
_STEPS_PER_CALL = 100_000
_MOST_STEPS = 50_000_000


class PairwiseMachines(NamedTuple):
    """The machines for the pairs i < j, in the order of ``np.triu_indices``. f > 0 speaks for j."""

    multipliers: Floats  # rows × classes: a row's signed multiplier in the pair of its own class and that one
    intercepts: Floats
    evaluations: Ints  # the number of kernel values that each pair drew on


@dataclass(frozen=True)
class Trainer:
    """Fits machines with one ``kernel``. ``tolerance`` and ``epsilon`` are those of `solve_each`."""

    kernel: KernelFunction
    tolerance: float
    epsilon: float

    def fit(self, vectors: Vectors, classes: Ints, class_count: int, costs: Floats) -> PairwiseMachines:
        """Return the machines for rows with these ``classes``. A row's cost is C times its weight."""
        first, second = np.triu_indices(class_count, 1)
        sizes = np.bincount(classes, minlength=class_count)
        # Where only one class of a pair has rows, f is a constant in its favour.
        intercepts = np.sign(sizes[second]) - np.sign(sizes[first]).astype(float)
        solution = PairwiseMachines(
            np.zeros((len(classes), class_count)), intercepts, np.zeros(len(first), np.intp)
        )
        pairs = np.flatnonzero(sizes[first] * sizes[second])
        if not len(pairs):
            return solution

        # The rows of all pairs, one pair after another.
        members = [np.flatnonzero(classes == label) for label in range(class_count)]
        sides = np.column_stack([first[pairs], second[pairs]])
        rows = np.concatenate([members[label] for label in sides.ravel().tolist()])
        side_sizes, pair_sizes = sizes[sides].ravel(), sizes[sides].sum(axis=1)
        starts = np.concatenate([[0], pair_sizes.cumsum()])
        duals = Dual.start(np.repeat(np.tile([-1.0, 1.0], len(pairs)), side_sizes), costs[rows])

        if len(vectors) <= _MOST_WHOLE_ROWS:
            with progress.task("Training SMO") as advance:
                ends, evaluations = self._solve_whole(vectors, rows, starts, duals, advance), pair_sizes**2
        else:
            ends, evaluations = self._solve_apart(vectors, rows, starts, duals)
        if (ends[:, 0] - ends[:, 1] > self.tolerance).any():
            trust.warn(
                "not-converged",
                "SMO could not reach its optimum, so the model may be poor. Scale the attributes (-N 0), "
                "lower the complexity (-C), or raise the tolerance (-L).",
            )
        solution.multipliers[rows, np.repeat(sides[:, ::-1].ravel(), side_sizes)] = duals.multipliers
        solution.intercepts[pairs], solution.evaluations[pairs] = ends.mean(axis=1), evaluations
        return solution

    def _solve_whole(
        self, vectors: Vectors, rows: Ints, starts: Ints, duals: Dual, advance: progress.Advance
    ) -> Floats:
        """Solve machines on the whole kernel matrix of ``vectors``, and return the ends of their gaps."""
        matrix = self._matrix(vectors)
        for _ in range(_MOST_STEPS // _STEPS_PER_CALL):
            ends, steps = solve_each(
                matrix, rows, starts, duals, self.tolerance, self.epsilon, _STEPS_PER_CALL
            )
            if not ((ends[:, 0] - ends[:, 1] <= self.tolerance).all() and np.isfinite(duals.gradient).all()):
                self._finite(matrix)  # Only now is it worth a pass over the matrix.
            if steps < _STEPS_PER_CALL:
                break
            advance(0)
        return ends

    def _solve_apart(self, vectors: Vectors, rows: Ints, starts: Ints, duals: Dual) -> tuple[Floats, Ints]:
        """Solve each machine on its own rows. Return the ends of the gaps, and the kernel values used."""
        count, is_abandoned = len(starts) - 1, False

        def advance(amount: float) -> None:
            if is_abandoned:  # Ctrl-C reaches the main thread only, and the others must stop too.
                raise KeyboardInterrupt
            show(amount)

        def solve(machine: int) -> int:
            own = slice(starts[machine], starts[machine + 1])
            dual, size = Dual(*(values[own] for values in duals)), own.stop - own.start
            evaluations: int = size**2
            if size <= _MOST_WHOLE_ROWS:
                self._solve_whole(vectors[rows[own]], np.arange(size), np.array([0, size]), dual, advance)
                advance(1)
            else:
                evaluations = self._decompose(vectors[rows[own]], dual, advance)
            ends[machine] = gap_ends(dual)
            return evaluations

        ends = np.empty((count, 2))
        with progress.task("Training SMO", count) as show:
            try:
                return ends, np.array(map_threads(solve, range(count)))
            finally:
                is_abandoned = True

    def _decompose(self, vectors: Vectors, dual: Dual, advance: progress.Advance) -> int:
        """Solve one large machine, and advance the progress by 1 in all. Return the kernel values used."""
        working: Ints = np.empty(0, np.intp)
        cache, evaluations, steps, done = RowCache(self.kernel, vectors), 0, 0, 0.0
        while steps < _MOST_STEPS:
            top, bottom = gap_ends(dual)
            if not top - bottom > self.tolerance:
                break
            # The gap starts at 2, and falls roughly geometrically.
            reached = max(done, np.log(2 / (top - bottom)) / np.log(2 / self.tolerance))
            advance(reached - done)
            done = reached

            working = _next_working_set(dual, working)
            part, size = dual.take(working), len(working)
            # The other rows will pull these multipliers again, so there is no use in settling them finely.
            tolerance = max(self.tolerance, (top - bottom) / 10)
            matrix, places = self._finite(self._matrix(vectors[working])), np.arange(size)
            steps += solve_each(
                matrix, places, np.array([0, size]), part, tolerance, self.epsilon, _STEPS_PER_CALL
            )[1]
            changes = part.multipliers - dual.multipliers[working]
            moved = np.flatnonzero(changes)
            if not len(moved):  # What is left of the gap is rounding error.
                break
            dual.multipliers[working] = part.multipliers
            dual.gradient[:] -= self._finite(
                cache.weighted_sum(working[moved], changes[moved], dual.is_free())
            )
            evaluations += size**2
        advance(1 - done)
        return evaluations + cache.evaluations

    def _matrix(self, vectors: Vectors) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return self.kernel.matrix(vectors, vectors)

    def _finite(self, values: Floats) -> Floats:
        if not np.isfinite(values).all():
            raise DataError(
                f"SMO's {self.kernel.title()} overflows, or takes a fractional power of a negative number. "
                "Scale the attributes (-N 0), or give the kernel a small whole exponent (-E)."
            )
        return values


def _next_working_set(dual: Dual, previous: Ints) -> Ints:
    """Return the rows that stick out most at each end of the gap, and then some of the ``previous`` ones.

    Without those, the solver would zigzag between sets. The free ones have the first claim to stay.
    """
    can_rise, can_fall = dual.multipliers < dual.upper, dual.multipliers > dual.lower
    each = _WORKING_ROWS // (4 if len(previous) else 2)
    highest = np.where(can_rise, -dual.gradient, np.inf).argpartition(each)[:each]
    lowest = np.where(can_fall, dual.gradient, np.inf).argpartition(each)[:each]
    fresh = np.union1d(highest, lowest)
    kept = previous[~np.isin(previous, fresh)]
    kept = kept[np.argsort(~dual.is_free()[kept], kind="stable")]
    return np.concatenate([fresh, kept])[:_WORKING_ROWS]


def linear_weights(vectors: Vectors, classes: Ints, solution: PairwiseMachines) -> tuple[Floats, Floats]:
    """Return the pairs × columns weights and the intercepts of linear machines, for rows as they are."""
    count = solution.multipliers.shape[1]
    first, second = np.triu_indices(count, 1)
    sums = np.empty((count, count, len(vectors.origin)))
    for label in range(count):
        own = np.flatnonzero(classes == label)
        sums[label] = (vectors.centred[own].T @ solution.multipliers[own]).T
    weights = sums[first, second] + sums[second, first]
    return weights, solution.intercepts - weights @ vectors.origin


def kernel_outputs(
    kernel: KernelFunction, support: Vectors, classes: Ints, multipliers: Floats, queries: Vectors
) -> Floats:
    """Return Σ multiplier·K(support vector, query) as queries × pairs. See `PairwiseMachines`."""
    count = multipliers.shape[1]
    sums = np.zeros((len(queries), count, count))
    for label in range(count):
        own = np.flatnonzero(classes == label)
        for block in row_blocks(len(own), len(queries), BLOCK_CELLS):
            sums[:, label] += kernel.matrix(queries, support[own[block]]) @ multipliers[own[block]]
    first, second = np.triu_indices(count, 1)
    return sums[:, first, second] + sums[:, second, first]

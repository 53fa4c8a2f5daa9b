"""How NaiveBayes models the numeric attributes. Arrays are attributes × classes."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekalike.base.storable import storable
from wekalike.data.instances import Instances
from wekalike.data.summary import Summary
from wekalike.data.tallies import Tally, map_tallies
from wekalike.java.numbers import trimmed
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.threads import row_blocks

# With fewer training cells than this, importing scipy would take longer than all predictions.
_SCIPY_CELLS = 300_000
# For steps of less than this many deviations, four and two terms of a series are within 1e-11 of their
# probability.
_FINE_STEP, _FINEST_STEP = 0.1, 0.003


@storable("normal-curves")
@dataclass
class Normals:
    """One normal curve per attribute and class."""

    precision: Floats  # per attribute
    mean: Floats
    deviation: Floats
    weight: Floats
    large: bool  # Fixed by the training data, so that a row's prediction does not depend on its batch.

    @classmethod
    def of(cls, summaries: list[Summary], columns: Ints, precision: Floats) -> Normals:
        """Read the curves from the summary of each class."""
        mean, squares, weight = (
            np.array([(s.mean, s.squares, s.known_weight) for s in summaries]).T[columns].transpose(1, 0, 2)
        )
        deviation = np.sqrt(np.divide(squares, weight, out=np.zeros_like(weight), where=weight > 0))
        large = sum(summary.rows for summary in summaries) * mean.size > _SCIPY_CELLS
        return cls(
            precision, mean.copy(), np.maximum(deviation, precision[:, None] / 6), weight.copy(), large
        )

    def factors(self, attributes: Ints, values: Floats) -> Floats:
        """Return attributes × classes × rows factors for attributes × rows values."""
        step = self.precision[attributes, None, None]
        rounded = values[:, None] / step
        np.rint(rounded, out=rounded)
        rounded *= step
        distance, is_fine = rounded - self.mean[attributes, :, None], self._is_fine[attributes]
        if (count := np.count_nonzero(is_fine)) in (0, len(is_fine)):
            return (self._by_series if count else self._by_difference)(attributes, distance)
        distance[is_fine] = self._by_series(attributes[is_fine], distance[is_fine])
        distance[~is_fine] = self._by_difference(attributes[~is_fine], distance[~is_fine])
        return distance

    def _by_difference(self, attributes: Ints, distance: Floats) -> Floats:
        step = self.precision[attributes, None, None]
        return _step_probability(distance, step, self.deviation[attributes, :, None], self.large) / step

    def _by_series(self, attributes: Ints, distance: Floats) -> Floats:
        """Use the density and its corrections, which is many times quicker, except in the tails."""
        scale, *middle, last = self._series[:, attributes]
        with np.errstate(over="ignore", invalid="ignore"):
            exponent = distance * distance
            exponent *= scale
            is_far = exponent < -6
            factors: Floats = exponent * middle[0]
            for coefficient in middle[1:]:
                factors += coefficient
                factors *= exponent
            factors += last
            factors *= np.exp(exponent, out=exponent)
        if len(far := is_far.ravel().nonzero()[0]):
            tails = np.unravel_index(far, is_far.shape)
            owners = attributes[tails[0]]
            steps, deviations = self.precision[owners], self.deviation[owners, tails[1]]
            factors[tails] = _step_probability(distance[tails], steps, deviations, self.large) / steps
        return factors

    @cached_property
    def _is_fine(self) -> Bools:
        return (self.precision[:, None] < _FINE_STEP * self.deviation).all(axis=1)  # type: ignore[return-value]

    @cached_property
    def _series(self) -> Floats:
        """What turns a squared distance into the exponent e, and then a polynomial in e, highest first.

        The mean density over a step of h deviations is that at its middle times
        1 + h²/24·He₂ + h⁴/1920·He₄ + h⁶/322560·He₆, in Hermite's polynomials.
        """
        h = self.precision[:, None] / self.deviation
        a, b, c = h**2 / 24, h**4 / 1920, h**6 / 322560
        terms = np.array([-8 * c, 4 * b - 60 * c, -2 * a + 12 * b - 90 * c, 1 - a + 3 * b - 15 * c])
        terms = terms[2:] if (h[self._is_fine] < _FINEST_STEP).all() else terms
        with np.errstate(over="ignore", divide="ignore"):
            series = [-0.5 / self.deviation**2, *terms / (math.sqrt(2 * math.pi) * self.deviation)]
        return np.array(series)[..., None]

    def describe(self, attribute: int) -> list[tuple[str, list[str]]]:
        """Return one attribute's lines of the printed model."""
        lines = {
            "mean": self.mean[attribute],
            "std. dev.": self.deviation[attribute],
            "weight sum": self.weight[attribute],
            "precision": np.full(self.mean.shape[1], self.precision[attribute]),
        }
        return [(label, [trimmed(value, 4) for value in values]) for label, values in lines.items()]


@storable("kernel-densities")
@dataclass
class Kernels:
    """A small normal curve at each rounded training value, per attribute and class."""

    precision: Floats
    centres: list[list[Floats]]
    weights: list[list[Floats]]
    deviation: Floats
    large: bool

    @classmethod
    def of(cls, data: Instances, columns: Ints, normals: Normals) -> Kernels:
        """Place the kernels. Their deviation is the class's range over the root of its weight."""
        kernels = cls(normals.precision, [], [], np.empty_like(normals.deviation), len(data) > 100)
        tallies: list[Tally] = map_tallies(lambda tally: tally, data, columns)
        for at, (tally, step) in enumerate(zip(tallies, normals.precision, strict=True)):
            centres, firsts = np.unique(np.rint(tally.values / step) * step, return_index=True)
            by_class = np.add.reduceat(tally.weights, firsts).T
            kernels.centres.append([centres[weights > 0] for weights in by_class])
            kernels.weights.append([weights[weights > 0] for weights in by_class])
            spreads = [np.ptp(centres[w > 0]) / math.sqrt(w.sum()) if w.any() else 0 for w in by_class]
            kernels.deviation[at] = np.maximum(spreads, step / 6)
        return kernels

    def factors(self, attributes: Ints, values: Floats) -> Floats:
        """Return attributes × classes × rows factors for attributes × rows values."""
        factors = np.empty((len(attributes), self.deviation.shape[1], values.shape[1]))
        for attribute in np.unique(attributes).tolist():
            here, step = attributes == attribute, self.precision[attribute]
            distinct, places = np.unique(np.rint(values[here] / step) * step, return_inverse=True)
            for label in range(factors.shape[1]):
                factors[here, label] = self._density(attribute, label, distinct)[places]
        return factors

    def _density(self, attribute: int, label: int, values: Floats) -> Floats:
        centres, weights = self.centres[attribute][label], self.weights[attribute][label]
        if not len(centres):
            centres, weights = np.zeros(1), np.ones(1)
        step, deviation = self.precision[attribute], self.deviation[attribute, label]
        parts = [
            (_step_probability(centres - values[rows, None], step, deviation, self.large) * weights).sum(
                axis=1
            )
            for rows in row_blocks(len(values), len(centres))
        ]
        return np.concatenate(parts) / (weights.sum() * step)  # type: ignore[no-any-return]

    def describe(self, attribute: int) -> list[tuple[str, list[str]]]:
        """Return one attribute's lines of the printed model."""
        return [
            ("[# kernels]", [str(len(centres)) for centres in self.centres[attribute]]),
            ("[std. dev]", [trimmed(deviation, 4) for deviation in self.deviation[attribute]]),
            ("[precision]", [trimmed(self.precision[attribute], 4)] * self.deviation.shape[1]),
        ]


def _step_probability(distance: Floats, step: Floats, deviation: Floats, large: bool) -> Floats:
    """Take Weka's plain difference, which cancels to 0 from about 8 deviations above the mean."""
    upper, lower = (distance + step / 2) / deviation, (distance - step / 2) / deviation
    if large:
        from scipy.special import ndtr

        return ndtr(upper, out=upper) - ndtr(lower, out=lower)
    ends = np.array([upper, lower])
    tails = np.fromiter(map(math.erfc, (abs(ends) * math.sqrt(0.5)).ravel().tolist()), float, ends.size)
    tails = tails.reshape(ends.shape) / 2
    below = np.where(ends > 0, 1 - tails, tails)
    return below[0] - below[1]  # type: ignore[no-any-return]

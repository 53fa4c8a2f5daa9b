"""How NaiveBayes models the numeric attributes.

As in Weka, a value x is rounded to a multiple of its attribute's precision h. Its factor under a normal
curve with mean μ and deviation σ is the curve's mean density over that step:

    (Φ((x − μ + h/2) / σ) − Φ((x − μ − h/2) / σ)) / h

``precision`` has one entry per numeric attribute. Other arrays are attributes × classes.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from wekalike.base.records import record, require, require_shape
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.statistics.tallies import ClassWeights, Tally, map_tallies
from wekalike.java.numbers import trimmed
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.parallel.threads import row_blocks

# The rows of one attribute in the printed model: a label, and a text for each class.
Rows: TypeAlias = list[list[str]]
# The weight, mean and deviation of the known values.
Moments: TypeAlias = tuple[Floats, Floats, Floats]

# For a step of less than this many deviations, the series is within 1e-11 of the difference of Φ.
_FINE_STEP = 0.1
# Where −z²/2 is below this, the series is not used: Weka's numbers there show the difference's rounding.
_TAIL_EXPONENT = -6
# Importing scipy.special takes longer than a whole small job, so fewer factors than this do without it.
_FACTORS_WORTH_SCIPY = 250_000
_ROWS_WORTH_SHARING = 200


@record("normal-curves", version=1)
@dataclass(frozen=True)
class Normals:
    """One normal curve per attribute and class. ``weight`` is that of the known values behind it."""

    precision: Floats
    mean: Floats
    deviation: Floats
    weight: Floats

    @classmethod
    def of(cls, moments: Moments, precision: Floats) -> Normals:
        """Make the curves with these ``moments``. No curve is narrower than h/6."""
        weight, mean, deviation = moments
        return cls(precision, mean, np.maximum(deviation, precision[:, None] / 6), weight)

    def check(self, header: Header) -> None:
        """Require a curve for each numeric attribute and class of ``header``."""
        shape = _check_steps(self.precision, self.deviation, header)
        require_shape(self.mean, shape, "mean")
        require_shape(self.weight, shape, "weight")

    def factors(self, attributes: Ints, values: Floats) -> Floats:
        """Return attributes × classes × rows factors for attributes × rows values."""
        is_fine = self._is_fine[attributes]
        if is_fine.all():
            return self._by_series(attributes, values)
        if not is_fine.any():
            return self._by_difference(attributes, values)
        factors = np.empty((len(attributes), self.mean.shape[1], values.shape[1]))
        factors[is_fine] = self._by_series(attributes[is_fine], values[is_fine])
        factors[~is_fine] = self._by_difference(attributes[~is_fine], values[~is_fine])
        return factors

    def _distances(self, attributes: Ints, values: Floats) -> Floats:
        """Return how far each rounded value lies from each class's mean."""
        return rounded(values, self.precision[attributes, None])[:, None] - self.mean[attributes, :, None]

    def _by_difference(self, attributes: Ints, values: Floats) -> Floats:
        step, deviation = self.precision[attributes, None, None], self.deviation[attributes, :, None]
        if values.shape[1] < _ROWS_WORTH_SHARING:
            return _mean_density(self._distances(attributes, values), step, deviation)
        # A coarse step leaves few distinct values, so the rows that have the same one share its factors.
        factors = np.empty((len(attributes), self.mean.shape[1], values.shape[1]))
        for at, attribute in enumerate(attributes.tolist()):
            distinct = np.unique(own := rounded(values[at], step[at, 0]))
            table = _mean_density(distinct - self.mean[attribute, :, None], step[at], deviation[at])
            factors[at] = table.take(distinct.searchsorted(own), axis=1)
        return factors

    def _by_series(self, attributes: Ints, values: Floats) -> Floats:
        """Return the same factors for fine steps, with one exponential in place of two values of Φ."""
        distance = self._distances(attributes, values)
        cubic, quadratic, linear, constant = self._series[:, attributes, :, None]
        with np.errstate(over="ignore", invalid="ignore"):
            exponent = distance / self.deviation[attributes, :, None]
            exponent *= exponent
            exponent *= -0.5
            in_tails = np.flatnonzero(exponent < _TAIL_EXPONENT)
            factors: Floats = exponent * cubic  # Horner's rule, in place
            for coefficient in (quadratic, linear):
                factors += coefficient
                factors *= exponent
            factors += constant
            factors *= np.exp(exponent, out=exponent)
        if len(in_tails):
            tails = np.unravel_index(in_tails, factors.shape)
            owners, classes = attributes[tails[0]], tails[1]
            factors[tails] = _mean_density(
                distance[tails], self.precision[owners], self.deviation[owners, classes], factors.size
            )
        return factors

    @cached_property
    def _is_fine(self) -> Bools:
        """Mark the attributes whose step is small beside every class's deviation."""
        return np.asarray((self.precision[:, None] < _FINE_STEP * self.deviation).all(axis=1))

    @cached_property
    def _series(self) -> Floats:
        """The factor divided by exp(e), as a cubic in e = −z²/2: 4 × attributes × classes, highest first.

        The mean density over a step of s deviations is the density at its middle z, times
        1 + s²/24·He₂(z) + s⁴/1920·He₄(z) + s⁶/322560·He₆(z), where He are Hermite's polynomials.
        """
        s = self.precision[:, None] / self.deviation
        a, b, c = s**2 / 24, s**4 / 1920, s**6 / 322560
        terms = np.array([-8 * c, 4 * b - 60 * c, -2 * a + 12 * b - 90 * c, 1 - a + 3 * b - 15 * c])
        return terms / (math.sqrt(2 * math.pi) * self.deviation)

    def describe(self, attribute: int) -> Rows:
        """Return one attribute's rows of the printed model."""
        rows = {
            "mean": self.mean[attribute],
            "std. dev.": self.deviation[attribute],
            "weight sum": self.weight[attribute],
            "precision": np.full(self.mean.shape[1], self.precision[attribute]),
        }
        return [[label, *(trimmed(value, 4) for value in values)] for label, values in rows.items()]


@record("kernel-densities", version=1)
@dataclass(frozen=True)
class KernelDensities:
    """A narrow normal curve at each rounded training value, per attribute and class.

    ``centres`` and ``weights`` list all the curves, by attribute and then by class. ``counts`` says how many
    each attribute and class has.
    """

    precision: Floats
    deviation: Floats
    counts: Ints
    centres: Floats
    weights: Floats

    @classmethod
    def of(
        cls, data: Instances, columns: Ints, precision: Floats, earlier: KernelDensities | None = None
    ) -> KernelDensities:
        """Place the curves of ``columns``, beside any ``earlier`` ones.

        Their deviation is the class's range / √(its weight).
        """
        shape = len(columns), data.numClasses()
        deviation, counts = np.zeros(shape), np.zeros(shape, dtype=np.intp)
        all_centres, all_weights = [np.empty(0)], [np.empty(0)]
        for at, tally in enumerate(map_tallies(lambda tally: tally, data, columns)):
            values = _known_values(tally)
            if earlier is not None:
                values = _Curves._make(map(np.concatenate, zip(earlier._curves(at), values, strict=True)))
            classes, centres, weights = _merged(values, precision[at], shape[1])
            present, firsts, sizes = np.unique(classes, return_index=True, return_counts=True)
            spans = centres[firsts + sizes - 1] - centres[firsts]
            deviation[at, present] = spans / np.sqrt(np.add.reduceat(weights, firsts))
            counts[at, present] = sizes
            all_centres.append(centres)
            all_weights.append(weights)
        deviation = np.maximum(deviation, precision[:, None] / 6)
        return cls(precision, deviation, counts, np.concatenate(all_centres), np.concatenate(all_weights))

    def check(self, header: Header) -> None:
        """Require a density for each numeric attribute and class of ``header``."""
        require_shape(self.counts, _check_steps(self.precision, self.deviation, header), "counts")
        require((self.counts >= 0).all(), "a number of kernels is negative")
        require_shape(self.centres, [int(self.counts.sum())], "centres")
        require_shape(self.weights, self.centres.shape, "weights")

    def factors(self, attributes: Ints, values: Floats) -> Floats:
        """Return attributes × classes × rows factors for attributes × rows values."""
        factors = np.empty((len(attributes), self.deviation.shape[1], values.shape[1]))
        for attribute in np.unique(attributes).tolist():
            here, step = attributes == attribute, self.precision[attribute]
            distinct, places = np.unique(rounded(values[here], step), return_inverse=True)
            for label in range(factors.shape[1]):
                factors[here, label] = self._density(attribute, label, distinct)[places]
        return factors

    @cached_property
    def _ends(self) -> Ints:
        """Where the curves of each attribute and class end in ``centres``."""
        return self.counts.cumsum().reshape(self.counts.shape)

    def _curves(self, attribute: int) -> _Curves:
        counts, end = self.counts[attribute], self._ends[attribute, -1]
        own = slice(end - counts.sum(), end)
        return _Curves(np.repeat(np.arange(len(counts)), counts), self.centres[own], self.weights[own])

    def _density(self, attribute: int, label: int, values: Floats) -> Floats:
        """Return the weighted mean of one class's curves at each value."""
        end = self._ends[attribute, label]
        own = slice(end - self.counts[attribute, label], end)
        centres, weights = self.centres[own], self.weights[own]
        if not len(centres):  # As in Weka, a class with no known value gets one curve at 0.
            centres, weights = np.zeros(1), np.ones(1)
        step, deviation = self.precision[attribute], self.deviation[attribute, label]
        sums = np.empty(len(values))
        job_size = len(values) * len(self.centres)
        for rows in row_blocks(len(values), len(centres)):
            densities = _mean_density(centres - values[rows, None], step, deviation, job_size)
            sums[rows] = (densities * weights).sum(axis=1)
        return sums / float(weights.sum())

    def describe(self, attribute: int) -> Rows:
        """Return one attribute's rows of the printed model."""
        return [
            ["[# kernels]", *map(str, self.counts[attribute].tolist())],
            ["[std. dev]", *(trimmed(deviation, 4) for deviation in self.deviation[attribute])],
            ["[precision]", *[trimmed(self.precision[attribute], 4)] * self.deviation.shape[1]],
        ]


def rounded(values: Floats, steps: Floats) -> Floats:
    """Return the nearest multiple of its step for each value."""
    multiples: Floats = values / steps
    np.rint(multiples, out=multiples)
    multiples *= steps
    return multiples


class _Curves(NamedTuple):
    """The class, centre and weight of each of one attribute's kernels."""

    classes: Ints
    centres: Floats
    weights: Floats


def _known_values(tally: Tally) -> _Curves:
    values, classes, weights = tally.cells
    known = values < len(tally.values)
    return _Curves(classes[known], tally.values[values[known]], weights[known])


def _merged(curves: _Curves, step: Floats, class_count: int) -> _Curves:
    """Round the centres, and return one curve for each, in order of class and then centre."""
    centres, places = np.unique(rounded(curves.centres, step), return_inverse=True)
    # The table is turned on its side, so that merging orders it by class.
    turned = ClassWeights(curves.classes, places, curves.weights)
    classes, used, weights = turned.merged((class_count, max(len(centres), 1)))
    return _Curves(classes, centres[used], weights)


def _check_steps(precision: Floats, deviation: Floats, header: Header) -> tuple[int, int]:
    """Check the fields that both kinds of density have, and return the shape: attributes × classes."""
    shape = len(header.inputs("numeric", "date")), header.class_attribute.numValues()
    require_shape(precision, shape[:1], "precision")
    require_shape(deviation, shape, "deviation")
    require((precision > 0).all() and (deviation > 0).all(), "a precision or deviation is not positive")
    return shape


def _mean_density(distance: Floats, step: Floats, deviation: Floats, job_size: int = 0) -> Floats:
    """Take Weka's plain difference of Φ, which cancels to 0 from about 8 deviations above the mean.

    ``job_size`` counts the factors that the caller is working out, if these are only some of them.
    """
    ends = np.array([distance + step / 2, distance - step / 2])
    ends /= deviation
    if max(job_size, distance.size) > _FACTORS_WORTH_SCIPY:
        from scipy.special import ndtr

        upper, lower = ndtr(ends, out=ends)
    else:
        upper, lower = _normal_cdf(ends)
    density: Floats = (upper - lower) / step
    return density


def _normal_cdf(z: Floats) -> Floats:
    """Return Φ(z) without scipy. Above 0 it is rounded as 1 − tail, as Weka's and scipy's are."""
    doubled_tails = map(math.erfc, (abs(z) * math.sqrt(0.5)).ravel().tolist())
    tails = np.fromiter(doubled_tails, float, z.size).reshape(z.shape) / 2
    return np.where(z > 0, 1 - tails, tails)

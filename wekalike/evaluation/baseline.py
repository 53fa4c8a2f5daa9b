"""The training data's classes, against which the relative errors and entropies are measured."""

import numpy as np

from wekalike.base.guards.preparation import with_shares_as_weights
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.matching import match
from wekalike.data.statistics.priors import class_prior
from wekalike.data.storage import Dense
from wekalike.evaluation.predictions import Data, fitted_to
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import DataError


def prior_of(data: Data) -> Floats:
    """Return ZeroR's distribution, against which the relative errors are measured."""
    return class_prior(*_weighted_classes(data), data.header.class_attribute.numValues())


def _weighted_classes(data: Data) -> tuple[Floats, Floats]:
    """Return class cells and their weights. A partition sends each cell once, with its total weight."""
    if isinstance(data, Instances):
        return data.class_values(), data.weights
    classes, weights = zip(*(totals for _, totals in data.each(_class_totals)), strict=True)
    return np.concatenate(classes), np.concatenate(weights)


def _class_totals(data: Instances) -> tuple[Floats, Floats]:
    distinct, codes = np.unique(data.class_values(), return_inverse=True)
    return distinct, np.bincount(codes, data.weights, len(distinct)).astype(float)


class Baseline:
    """A copy of the class column of ``train``, which is the column that ``header`` has as its class.

    The column is kept, and not its frequencies, because a model may know the class in another form: with
    its labels in another order or letter case, or with numbers as labels.
    """

    def __init__(self, train: Data, header: Header):
        if train.header != header:
            train = fitted_to(train, _class_alone(header))
        classes, weights = _weighted_classes(with_shares_as_weights(train))
        cells = Dense(classes[:, None])
        self._classes = Instances.from_store("classes", _class_alone(header), cells, np.array(weights))
        self._priors: dict[Header, Floats | None] = {}

    def prior(self, header: Header) -> Floats | None:
        """Return ZeroR's distribution for a model's class, or None if that is another column."""
        if header not in self._priors:
            self._priors[header] = self._prior(_class_alone(header))
        return self._priors[header]

    def _prior(self, header: Header) -> Floats | None:
        if self._classes.header.counterparts(header) != [0]:
            return None
        try:
            with trust.collecting():  # A label that the model lacks matters only among the test rows.
                return prior_of(match(self._classes, header))
        except DataError:
            return None


def _class_alone(header: Header) -> Header:
    return header.select([header.require_class()])

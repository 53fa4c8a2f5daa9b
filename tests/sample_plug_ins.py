"""Plug-ins whose models are stored in tests/reference/models/plug-ins, as each format wrote them."""

import collections
import dataclasses

import numpy as np

import wekalike
from wekalike.classifiers import NaiveBayes, ZeroR
from wekalike.filters import Standardize


@wekalike.storable("sample-class-means")
@dataclasses.dataclass
class ClassMeans:
    values: np.ndarray
    rows: collections.Counter


class NearestMean(wekalike.Classifier):
    """Has only attributes of its own, and one of them is called learned."""

    column = wekalike.Option(0, "-A", "The attribute to look at.")

    def __init__(self, **options):
        super().__init__(**options)
        self.learned = False

    def buildClassifier(self, data):
        cells, classes = data.to_numpy()[:, self.column], data.class_values()
        values = np.array([np.nanmean(cells[classes == label]) for label in range(data.numClasses())])
        self.means = ClassMeans(values, collections.Counter(classes[~np.isnan(classes)].tolist()))
        self.learned = True

    def classifyInstance(self, instance):
        return int(np.nan_to_num(abs(self.means.values - instance.value(self.column))).argmin())


class SmoothedBayes(NaiveBayes):
    """Adds an attribute and an inner scheme to its parent's model."""

    def buildClassifier(self, data):
        super().buildClassifier(data)
        self.share, self.baseline = 10 / len(data), ZeroR()
        self.baseline.buildClassifier(data)

    def distributionsForInstances(self, data):
        own, baseline = super().distributionsForInstances(data), self.baseline.distributionsForInstances(data)
        return (1 - self.share) * own + self.share * baseline


class OwnPrior(ZeroR):
    """Replaces its parent's training, and keeps its model under a name that the parent once used."""

    def buildClassifier(self, data):
        self.prior = [0.5, 0.25, 0.25]

    def distributionsForInstances(self, data):
        return np.tile(self.prior, (len(data), 1))

    def toString(self):
        return str(self.prior)


class Clipped(Standardize):
    """A filter that adds an attribute to its parent's."""

    def learn(self, data):
        super().learn(data)
        self.limit = 80 / len(data)

    def apply(self, data):
        result = super().apply(data).copy()
        for row in result:
            row.setValue(0, np.clip(row.value(0), -self.limit, self.limit))
        return result


ALL = [NearestMean, SmoothedBayes, OwnPrior, Clipped]

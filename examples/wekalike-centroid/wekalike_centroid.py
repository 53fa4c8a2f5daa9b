"""An example plug-in: one classifier and one filter."""

import sys

import numpy as np

from wekalike import Capabilities, Classifier, Filter, Instances, Option, runClassifier


class NearestCentroid(Classifier):
    """Predicts the class whose mean is nearest, measured in standard deviations."""

    capabilities = Capabilities(attributes=["numeric"], missing_values=False)

    temperature = Option(1.0, "-temperature", "Higher values give softer probabilities.", above=0)

    def buildClassifier(self, data):
        data = data.labelled()
        self.inputs = data.header.inputs()
        x = data.to_numpy()[:, self.inputs]
        members = (data.class_values() == np.arange(data.numClasses())[:, None]) * data.weights
        self.seen = members.any(axis=1)
        if self.seen.any():
            self.centroids = np.array([np.average(x, axis=0, weights=w) for w in members[self.seen]])
            mean = np.average(x, axis=0, weights=data.weights)
            spread = np.sqrt(np.average((x - mean) ** 2, axis=0, weights=data.weights))
            self.spread = np.where(spread > 0, spread, 1)

    def distributionsForInstances(self, data):
        result = np.zeros((len(data), len(self.seen)))  # All zeros means "no prediction".
        if self.seen.any():
            x = data.to_numpy()[:, self.inputs]
            distances = np.column_stack([np.nansum(((x - c) / self.spread) ** 2, 1) for c in self.centroids])
            nearness = np.exp((distances.min(axis=1, keepdims=True) - distances) / self.temperature)
            result[:, self.seen] = nearness / nearness.sum(axis=1, keepdims=True)
        return result

    def toString(self):
        labels = np.array(self.header.class_attribute.labels)[self.seen]
        lines = [f"{label}: {self.centroids[at].round(3)}" for at, label in enumerate(labels)]
        return "\n".join(["Centroids", *lines])


class Clip(Filter):
    """Keeps each number within the range that it had in the first batch."""

    capabilities = Capabilities(attributes=["numeric", "nominal"], classes=None)

    def learn(self, data):
        self.columns = data.header.inputs("numeric")
        x = data.to_numpy()[:, self.columns]
        self.low, self.high = np.fmin.reduce(x, initial=np.nan), np.fmax.reduce(x, initial=np.nan)

    def apply(self, data):
        cells = data.to_numpy().copy()
        cells[:, self.columns] = cells[:, self.columns].clip(self.low, self.high)
        target = data.classIndex() if data.classIndex() >= 0 else None
        return Instances.from_numpy(cells, data.header.attributes, target=target, weights=data.weights)


if __name__ == "__main__":
    runClassifier(NearestCentroid(), sys.argv[1:])

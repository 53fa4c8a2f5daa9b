"""Any scikit-learn classifier or regressor as one of ours. Each parameter becomes an option."""

import dataclasses
import functools
import warnings
from typing import Any, ClassVar

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.lookup import plugins, registry
from wekalike.classifiers.sklearn import labels
from wekalike.classifiers.sklearn.parameters import Parameter, default_parameters, public_name
from wekalike.data.instances import Instances
from wekalike.data.statistics.summary import summarize
from wekalike.data.storage import Sparse
from wekalike.filters.attribute.nominal_to_binary import NominalToBinary
from wekalike.filters.attribute.replace_missing import ReplaceMissingValues
from wekalike.filters.column_filter import learn_chain
from wekalike.filters.mapping import map_store, unseen_cells
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError, OptionError, SchemeError, import_extra

_ABOUT = """scikit-learn's {name}, which is not a Weka classifier.

Missing values are replaced by the training mean or mode, and nominal attributes become 0/1 columns.
Numbers are not scaled. A value is a number, a word, True, False, None, a list such as [10,5], or
an estimator such as "sklearn.tree.DecisionTreeClassifier(max_depth=2)". A random_state of None means 1.
"""
# The number of training rows whose labels take turns in the place of an unseen one.
_STAND_IN_ROWS = 100


class Bridged(Classifier):
    """The base of the classes that `bridge` makes."""

    estimator_class: ClassVar[type]
    savable = False
    skipped_checks = (("weights", "what a weight means is up to the estimator, which may sample rows"),)

    def make_estimator(self) -> Any:
        """Return an unfitted estimator with these options and no unseeded randomness."""
        from sklearn.base import clone, is_classifier, is_regressor

        try:
            estimator = clone(self.estimator_class(**self.option_values()))
            suits = is_classifier(estimator) or is_regressor(estimator)
            unseeded = [
                k for k, v in estimator.get_params().items() if k.endswith("random_state") and v is None
            ]
        except (TypeError, ValueError, AttributeError) as error:
            raise OptionError(f"{self.title()} cannot be made with these options: {error}") from error
        if not suits:
            raise OptionError(
                f"{self.title()} is not a classifier or a regressor, or has not been given one to wrap"
            )
        return estimator.set_params(**dict.fromkeys(unseeded, 1))

    def getCapabilities(self) -> Capabilities:
        """Take a numeric class if the estimator is a regressor, and weights if its fit does."""
        from sklearn.base import is_regressor
        from sklearn.utils.validation import has_fit_parameter

        estimator = self.make_estimator()
        weights = has_fit_parameter(estimator, "sample_weight")
        takes = Capabilities(attributes=("numeric", "nominal", "date"), weights=weights)
        return dataclasses.replace(takes, classes=("numeric", "date")) if is_regressor(estimator) else takes

    def buildClassifier(self, data: Instances) -> None:
        """Learn the replacements and the indicators, and fit the estimator."""
        from sklearn.utils import get_tags

        data = data.labelled()
        columns, summary = learn_chain([ReplaceMissingValues(), NominalToBinary()], summarize(data))
        self._columns = columns.select(columns.header.inputs())
        self._baseline = _baseline(data)
        self.estimator_ = None
        targets, is_nominal = data.class_values(), data.classAttribute().isNominal()
        if len(np.unique(targets[data.weights > 0])) < 2 or not len(self._columns.source):
            needs = "two classes" if is_nominal else "two different values of the class"
            trust.warn("nothing-to-fit", f"{self.title()} was not fitted: it needs {needs} and an attribute.")
            return
        estimator = self.make_estimator()
        self._takes_sparse = get_tags(estimator).input_tags.sparse
        if is_nominal:
            present, places = np.unique(targets.astype(np.intp), return_inverse=True)
            self._label_values = labels.label_values(estimator, data.classAttribute(), present)
            targets = np.array([*self._label_values.values()])[places]
        weights = {"sample_weight": data.weights.copy()} if (data.weights != 1).any() else {}
        with warnings.catch_warnings(record=True) as doubts:
            warnings.simplefilter("always")
            self.estimator_ = self._call(estimator.fit, self._matrix(data), targets, **weights)
        if hasattr(self.estimator_, "coef_"):  # A linear model's average effect is its effect at the means.
            self._stand_ins, self._stand_in_weights = summary.mean[None, columns.header.inputs()], np.ones(1)
        else:  # A tree would take a mean above one half for that very label.
            rows = np.flatnonzero(data.weights > 0)
            sample = data.take(rows[:: 1 + len(rows) // _STAND_IN_ROWS])
            self._stand_ins = map_store(self._columns, sample.store).dense()
            self._stand_in_weights = sample.weights
        for doubt in dict.fromkeys(" ".join(str(doubt.message).split()) for doubt in doubts):
            trust.warn(f"scikit-learn: {doubt[:40]}", f"{self.title()}: {doubt}")

    def _matrix(self, data: Instances, stand_in: Floats | None = None) -> Any:
        """Return the estimator's X. The columns of an unseen label get their values in ``stand_in``."""
        store = map_store(self._columns, data.store)
        is_sparse = self._takes_sparse and isinstance(store, Sparse)
        matrix: Any = store.csr() if is_sparse else store.dense()
        if stand_in is None:
            return matrix
        rows, attributes = unseen_cells(data.store, data.header.inputs("nominal"))
        matrix = matrix.tolil() if is_sparse else matrix.copy()
        for attribute in np.unique(attributes):
            outputs = np.flatnonzero(self._columns.source == attribute)
            matrix[np.ix_(rows[attributes == attribute], outputs)] = stand_in[outputs]
        return matrix.tocsr() if is_sparse else matrix

    def _call(self, method: Any, *arguments: Any, **keywords: Any) -> Any:
        """Call one of the estimator's methods, and turn its refusals into our errors."""
        try:
            return method(*arguments, **keywords)
        except (ValueError, TypeError) as error:
            kind = OptionError if type(error).__name__ == "InvalidParameterError" else CapabilityError
            raise kind(f"{self.title()} refused: {error}") from error

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Give a regressor's number, or the probabilities; if there are none, 1 for the predicted label.

        A row with an unseen label gets the average over the labels that training saw.
        """
        if self.estimator_ is None or not len(data):
            return np.zeros((len(data), data.numClasses())) + self._baseline
        distributions = self._distributions(self._matrix(data))
        rows, attributes = unseen_cells(data.store, data.header.inputs("nominal"))
        if len(rows):
            rows = np.unique(rows)
            distributions[rows] = self._averaged(data.take(rows), attributes)
        return distributions

    def _averaged(self, data: Instances, attributes: Ints) -> Floats:
        """Return the mean distributions over the stand-ins for the unseen labels of these ``attributes``."""
        relevant = self._stand_ins[:, np.isin(self._columns.source, attributes)]
        _, distinct, places = np.unique(relevant, axis=0, return_index=True, return_inverse=True)
        shares = np.bincount(places.ravel(), self._stand_in_weights) / self._stand_in_weights.sum()
        total = np.zeros((len(data), data.numClasses()))
        for stand_in, share in zip(self._stand_ins[distinct], shares, strict=True):
            total += share * self._distributions(self._matrix(data, stand_in))
        return total

    def _distributions(self, matrix: Any) -> Floats:
        """Return rows × labels distributions for the estimator's X."""
        estimator: Any = self.estimator_
        target, rows = self.trained_header().class_attribute, matrix.shape[0]
        if not target.isNominal():
            return np.array(self._call(estimator.predict, matrix), dtype=float).reshape(rows, 1)
        distributions = np.zeros((rows, target.numValues()))
        if labels.has_deciding_probabilities(estimator):
            columns = self._positions(estimator.classes_)
            distributions[:, columns] = self._call(estimator.predict_proba, matrix)
        else:
            distributions[np.arange(rows), self._positions(self._call(estimator.predict, matrix))] = 1
        return distributions

    def _positions(self, values: Any) -> list[int]:
        """Return the position of the label that each of the estimator's class values stands for."""
        positions = {value: position for position, value in self._label_values.items()}
        return [positions[value] for value in np.ravel(values).tolist()]

    def decide(self, distributions: Floats) -> Floats:
        """Choose as the estimator's ``predict`` does: by its threshold if it has one, else the likeliest."""
        self.trained_header()
        if self.estimator_ is None or not labels.has_deciding_probabilities(self.estimator_):
            return super().decide(distributions)
        order = np.array(self._positions(self.estimator_.classes_), dtype=np.intp)
        rule = labels.threshold_rule(self.estimator_)
        if rule is None:  # A tie goes to the first in the estimator's order, which may not be ours.
            return np.asarray(order[distributions[:, order].argmax(axis=1)], dtype=float)
        [positive] = self._positions(rule.positive)
        [negative] = order[order != positive]
        return np.where(distributions[:, positive] >= rule.threshold, positive, negative).astype(float)

    def toString(self) -> str:
        """Say whose model this is, and show it if it is a tree."""
        from sklearn import tree

        text = f"scikit-learn's {self.estimator_ if self.estimator_ is not None else self.title()!s}"
        text += f"\nfitted on {len(self._columns.source)} numeric columns. This is not a Weka classifier.\n"
        if isinstance(self.estimator_, tree.DecisionTreeClassifier | tree.DecisionTreeRegressor):
            target, values = self.trained_header().class_attribute, getattr(self.estimator_, "classes_", [])
            classes = [target.value(at) for at in self._positions(values)] if target.isNominal() else None
            names = self._columns.header.names
            text += "\n" + tree.export_text(
                self.estimator_, feature_names=names, class_names=classes, decimals=4
            )
        return text


def _baseline(data: Instances) -> Floats:
    """Return what is predicted when there is nothing to fit: the classes' shares, or the mean."""
    classes, total = data.class_values(), data.sumOfWeights() or 1
    if data.classAttribute().isNominal():
        return np.bincount(classes.astype(np.intp), data.weights, data.numClasses()) / total
    return np.array([classes @ data.weights / total])


@functools.cache
def bridge(estimator_class: type) -> type[Bridged]:
    """Return the `Classifier` class for an estimator class."""
    import_extra("sklearn", "sklearn")
    name, address = public_name(estimator_class), plugins.address(estimator_class)
    members = {key: Parameter(key, default) for key, default in default_parameters(estimator_class).items()}
    made = type(
        estimator_class.__name__,
        (Bridged,),
        {
            **members,
            "__doc__": _ABOUT.format(name=estimator_class.__name__),
            "__module__": __name__,
            "estimator_class": estimator_class,
            "bridged_name": address if ".py:" in address or "<" in address else name,
        },
    )
    plugins.pickle_by_name(made, registry.find, registry.full_name(made))
    return made


def from_sklearn(estimator: Any) -> Classifier:
    """Return an untrained `Classifier` that fits copies of a scikit-learn ``estimator``.

    That may be a classifier, a regressor or a pipeline.
    """
    if isinstance(estimator, type) or not hasattr(estimator, "get_params"):
        raise SchemeError(f"from_sklearn takes an estimator, such as SVC(), not {estimator!r}")
    kind: Any = type(estimator)
    made = bridge(kind)(**estimator.get_params(deep=False))
    made.make_estimator()
    return made.makeCopy()

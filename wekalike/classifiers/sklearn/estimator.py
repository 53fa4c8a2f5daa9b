"""Our learners as scikit-learn estimators."""

from contextlib import suppress
from typing import Any, Self

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.base.options import OptionHandler
from wekalike.base.scheme import from_spec
from wekalike.data.attribute import Attribute
from wekalike.data.conversion.matrices import checked_store
from wekalike.data.header import Header, claimed
from wekalike.data.instances import Instances
from wekalike.data.storage import Dense, join_columns
from wekalike.runtime.errors import OptionError, WekalikeError, import_extra

_base: Any = import_extra("sklearn.base", "sklearn")
_checks: Any = import_extra("sklearn.utils.validation", "sklearn")
_targets: Any = import_extra("sklearn.utils.multiclass", "sklearn")

_BASELINES = ("ZeroR", "OneR")


class SklearnEstimator(_base.ClassifierMixin, _base.BaseEstimator):  # type: ignore[misc]
    """A `Classifier` as a scikit-learn classifier: ``SklearnEstimator("Logistic", ridge=1)``.

    ``learner`` is a classifier, or its name and flags. Each of its options is a parameter, so a grid can
    be ``{"ridge": [0.1, 1]}``. A DataFrame may have nominal columns and missing values. After ``fit``,
    ``model_`` is the trained classifier.
    """

    def __init__(self, learner: Classifier | str = "GradientDescentLogistic", **options: Any):
        self.learner = learner
        self._options = options

    def _untrained(self) -> Classifier:
        learner = from_spec(self.learner, "classifier") if isinstance(self.learner, str) else self.learner
        if not isinstance(learner, Classifier):
            raise OptionError(f"learner must be a Classifier, or its name and flags, not {learner!r}")
        learner = learner.makeCopy()
        OptionHandler.__init__(learner, **self._options)
        return learner

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the learner and the options given here; with ``deep``, the learner's other options too."""
        inherited = self.learner.option_values() if deep and isinstance(self.learner, Classifier) else {}
        return {**inherited, "learner": self.learner, **self._options}

    def set_params(self, **parameters: Any) -> Self:
        """Set the learner or its options. They are checked by ``fit``."""
        self.learner = parameters.pop("learner", self.learner)
        self._options = self._options | parameters
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        with suppress(WekalikeError):  # A wrong name or option is for fit to report.
            tags.classifier_tags.poor_score = self._untrained().title() in _BASELINES
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train a fresh copy of the learner."""
        model = self._untrained()
        inputs = self._inputs(X, reset=True)
        if y is None:
            raise ValueError("SklearnEstimator requires y to be passed, but the target y is None")
        name = getattr(y, "name", None)
        y = _checks.column_or_1d(
            _checks.check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True
        )
        _checks.check_consistent_length(inputs.weights, y)
        _targets.check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        name = claimed(name if isinstance(name, str) else "class", set(inputs.header.names))
        data = _with_class(inputs, Attribute(name, self.classes_), codes)
        if sample_weight is not None:
            data = _weighted(data, sample_weight, model.getCapabilities().weights)
        model.buildClassifier(data)
        self.model_ = model
        return self

    def predict_proba(self, X: Any) -> Any:
        """Return one probability for each of ``classes_``."""
        _checks.check_is_fitted(self)
        inputs, header = self._inputs(X, reset=False), self.model_.trained_header()
        # scikit-learn has checked any names, and takes columns by position.
        renamed = [old.copy(name) for old, name in zip(inputs.header.attributes, header.names, strict=False)]
        inputs.header = Header(renamed)
        unknown = np.full(len(inputs), np.nan)
        return self.model_.distributionsForInstances(_with_class(inputs, header.attributes[-1], unknown))

    def predict(self, X: Any) -> Any:
        """Return the learner's decisions, which follow its threshold if it has one."""
        distributions = self.predict_proba(X)
        return self.classes_[np.nan_to_num(self.model_.decide(distributions)).astype(np.intp)]

    def _inputs(self, X: Any, reset: bool) -> Instances:
        """Return the columns of X, with no class."""
        if hasattr(X, "iloc") and X.ndim == 2:
            _checks.validate_data(self, X, reset=reset, skip_check_array=True)
            # The last column of a frame is taken for the class, so a spare one goes there.
            frame = X.rename(columns=str).assign(**{"\0": 0.0})
            return Instances.from_pandas(frame).select(range(X.shape[1]))
        X = _checks.validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=np.float64, ensure_all_finite="allow-nan"
        )
        header = Header(Attribute(f"x{column}") for column in range(X.shape[1]))
        return Instances.from_store("data", header, checked_store(X, header))


def _with_class(inputs: Instances, target: Attribute, cells: Any) -> Instances:
    header = Header([*inputs.header.attributes, target], len(inputs.header))
    return inputs.derive(header, join_columns([inputs.store, Dense(cells[:, None].astype(float))]))


def _weighted(data: Instances, given: Any, takes_weights: bool) -> Instances:
    """In scikit-learn a weight of 0 removes a row, and a whole number repeats it."""
    weights = _checks._check_sample_weight(given, data.weights, dtype=np.float64, ensure_non_negative=True)
    if not takes_weights and not (weights % 1).any():
        return data[np.repeat(np.arange(len(data)), weights.astype(np.intp))]
    data = data.derive(weights=weights)
    return data if weights.all() else data[weights > 0]

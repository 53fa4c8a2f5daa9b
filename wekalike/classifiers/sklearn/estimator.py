"""Our learners as scikit-learn estimators."""

from contextlib import suppress
from typing import Any, Self

import numpy as np

from wekalike.base.capabilities import ALL_KINDS
from wekalike.base.classifier import Classifier
from wekalike.base.scheme import Scheme, from_spec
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
_MOST_CODES = 10


class _Adapter(_base.BaseEstimator):  # type: ignore[misc]
    """What the classifier and the regressor share: the learner's options, and the conversion of X."""

    def __init__(self, learner: Classifier | str, **options: Any):
        self.learner = learner
        self._options = options

    def _untrained(self) -> Classifier:
        learner = from_spec(self.learner, "classifier") if isinstance(self.learner, str) else self.learner
        if not isinstance(learner, Classifier):
            raise OptionError(f"learner must be a Classifier, or its name and flags, not {learner!r}")
        learner = learner.makeCopy()
        # Outer options first, so that "classifier" is in place before "classifier__ridge" is set.
        for name in sorted(self._options, key=lambda name: name.count("__")):
            value = self._options[name]
            value = value.makeCopy() if isinstance(value, Scheme) else value
            learner.set_option(name.replace("__", "."), value)
        return learner

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the learner and the options given here; with ``deep``, the learner's other options too."""
        inherited = {}
        if deep:
            with suppress(WekalikeError):  # A wrong name or option is for fit to report.
                inherited = _nested_options(self._untrained())
        return {**inherited, "learner": self.learner, **self._options}

    def set_params(self, **parameters: Any) -> Self:
        """Set the learner or its options. They are checked by ``fit``."""
        self.learner = parameters.pop("learner", self.learner)
        options = {name.removeprefix("learner__"): value for name, value in parameters.items()}
        self._options = self._options | options
        return self

    def __getattr__(self, name: str) -> Any:
        """Read the learner's options as attributes, like any estimator's parameters."""
        if _is_option_name(name) and name in (parameters := self.get_params()):
            return parameters[name]
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        """Set an option for the next ``fit``, or refuse a name that the learner lacks."""
        if not _is_option_name(name) or hasattr(type(self), name):
            super().__setattr__(name, value)
            return
        self._untrained().set_option(name.replace("__", "."), value)
        self.set_params(**{name: value})

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _is_baseline(self) -> bool:
        """Tell whether the learner is too simple for the scores that scikit-learn's checks expect."""
        with suppress(WekalikeError):  # A wrong name or option is for fit to report.
            return self._untrained().title() in _BASELINES
        return False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train a fresh copy of the learner."""
        model = self._untrained()
        inputs = self._training_inputs(X)
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        name = getattr(y, "name", None)
        y = _checks.column_or_1d(
            _checks.check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True
        )
        _checks.check_consistent_length(inputs.weights, y)
        name = claimed(name if isinstance(name, str) else "class", set(inputs.header.names))
        data = _with_class(inputs, *self._class_column(name, y))
        if sample_weight is not None:
            data = _weighted(data, sample_weight, model.getCapabilities().weights)
        model.buildClassifier(data)
        self.model_ = model
        self._column_names = inputs.header.names  # The model's own header lacks any column that it left out.
        return self

    def _class_column(self, name: str, y: Any) -> tuple[Attribute, Any]:
        """Return the class attribute for ``y``, and its cells."""
        raise NotImplementedError

    def _distributions(self, X: Any) -> Any:
        _checks.check_is_fitted(self)
        # scikit-learn checks any names, and then takes the columns by position.
        if _is_frame(X):
            _checks.validate_data(self, X, reset=False, skip_check_array=True)
            return self.model_.distributionsForInstances(X.set_axis(self._column_names, axis=1))
        header = self.model_.trained_header()
        if header.inputs("nominal", "string").size:
            import pandas as pd

            cells = _checks.validate_data(self, X, reset=False, dtype=None, ensure_all_finite=False)
            frame = pd.DataFrame(cells, columns=self._column_names)
            return self.model_.distributionsForInstances(self.model_.matched(frame))
        inputs = self._matrix_inputs(X, reset=False)
        unknown = np.full(len(inputs), np.nan)
        return self.model_.distributionsForInstances(_with_class(inputs, header.class_attribute, unknown))

    def _training_inputs(self, X: Any) -> Instances:
        """Return the columns of X, with no class."""
        if not _is_frame(X):
            return self._matrix_inputs(X, reset=True)
        _checks.validate_data(self, X, reset=True, skip_check_array=True)
        frame = X.rename(columns=str)
        # Whether codes such as 2, 3, 4, 5more are labels must not depend on a fold's share of each.
        coded = [name for name, cells in frame.items() if _holds_few_texts(cells)]
        coded = [name for name in coded if name not in frame.attrs.get("strings", ())]
        frame = frame.astype(dict.fromkeys(coded, "category"))
        # The last column of a frame is taken for the class, so a spare one goes there.
        inputs = Instances.from_pandas(frame.assign(**{"\0": 0.0})).select(range(X.shape[1]))
        # Whoever builds X chooses the features, so a column of numbers is one even if it looks like an id.
        header = inputs.header
        numbers = [at for at in header.left_out() if header.attribute(at).kind == "numeric"]
        restored = {at: header.attribute(at).with_role("input") for at in numbers}
        return inputs.derive(header.replacing(restored)) if restored else inputs

    def _matrix_inputs(self, X: Any, reset: bool) -> Instances:
        X = _checks.validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=np.float64, ensure_all_finite="allow-nan"
        )
        names = [f"x{column}" for column in range(X.shape[1])] if reset else self._column_names
        header = Header(map(Attribute, names))
        return Instances.from_store("data", header, checked_store(X, header))


class SklearnRegressor(_base.RegressorMixin, _Adapter):  # type: ignore[misc]
    """A learner of a numeric class as a scikit-learn regressor: ``SklearnRegressor("REPTree", max_depth=3)``.

    The learner, its options, ``X`` and ``model_`` are as for `SklearnEstimator`.
    """

    def __init__(self, learner: Classifier | str = "REPTree", **options: Any):
        super().__init__(learner, **options)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = self._is_baseline()
        return tags

    def _class_column(self, name: str, y: Any) -> tuple[Attribute, Any]:
        return Attribute(name), _checks.check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")

    def predict(self, X: Any) -> Any:
        """Return the predicted number for each row."""
        return self._distributions(X)[:, 0]


class SklearnEstimator(_base.ClassifierMixin, _Adapter):  # type: ignore[misc]
    """A `Classifier` as a scikit-learn classifier: ``SklearnEstimator("Logistic", ridge=1)``.

    ``learner`` is a classifier, or its name and flags. Each of its options is a parameter, so a grid can
    be ``{"ridge": [0.1, 1]}``, or ``{"classifier__ridge": [0.1, 1]}`` for a wrapper. A DataFrame may have
    nominal columns and missing values, and its columns keep the types that they had in ``fit``. After
    ``fit``, ``model_`` is the trained classifier. A learner that predicts only numbers, such as
    LinearRegression, gives a `SklearnRegressor`.
    """

    def __new__(cls, learner: Classifier | str | None = None, **options: Any) -> Any:
        """Return a regressor for a learner that takes no labels, since scikit-learn must know before fit."""
        if learner is not None:
            regressor = SklearnRegressor(learner, **options)
            with suppress(WekalikeError):  # A wrong name or option is for fit to report.
                if "nominal" not in (regressor._untrained().getCapabilities().classes or ALL_KINDS):
                    return regressor
        return super().__new__(cls)

    def __init__(self, learner: Classifier | str = "GradientDescentLogistic", **options: Any):
        super().__init__(learner, **options)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = self._is_baseline()
        return tags

    def _class_column(self, name: str, y: Any) -> tuple[Attribute, Any]:
        if _targets.type_of_target(y) == "continuous":
            raise ValueError("Unknown label type: continuous. To predict numbers, use SklearnRegressor.")
        _targets.check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        return Attribute(name, self.classes_), codes

    def predict_proba(self, X: Any) -> Any:
        """Return one probability for each of ``classes_``."""
        return self._distributions(X)

    def predict(self, X: Any) -> Any:
        """Return the learner's decisions, which follow its threshold if it has one."""
        distributions = self.predict_proba(X)
        return self.classes_[np.nan_to_num(self.model_.decide(distributions)).astype(np.intp)]


def _is_frame(X: Any) -> bool:
    return hasattr(X, "iloc") and X.ndim == 2


def _holds_few_texts(cells: Any) -> bool:
    """Tell whether a column has text in it, and few enough values to be a list of codes."""
    from pandas.api.types import infer_dtype

    is_textual = infer_dtype(cells) in ("string", "mixed-integer")
    return is_textual and cells.nunique() <= _MOST_CODES


def _is_option_name(name: str) -> bool:
    """Tell options from private attributes, and from fitted ones, which scikit-learn ends with "_"."""
    return name != "learner" and not name.startswith("_") and not name.endswith("_")


def _nested_options(scheme: Scheme, prefix: str = "") -> dict[str, Any]:
    """Return the options of a scheme and of the schemes in it, named as in ``classifier__ridge``."""
    options = {}
    for name, value in scheme.option_values().items():
        options[prefix + name] = value
        if isinstance(value, Scheme):
            options |= _nested_options(value, f"{prefix}{name}__")
    return options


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

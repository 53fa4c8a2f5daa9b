"""Any scikit-learn classifier as one of ours. Each parameter becomes an option with its own flag."""

import ast
import functools
import inspect
import sys
import warnings
from typing import Any, ClassVar

import numpy as np

from wekalike.base import plugins, registry
from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.options import Option
from wekalike.data.instances import Instances
from wekalike.data.storage import Sparse
from wekalike.data.summary import summarize
from wekalike.filters.attribute.nominal_to_binary import NominalToBinary
from wekalike.filters.attribute.replace_missing import ReplaceMissingValues
from wekalike.filters.column_filter import learn_chain
from wekalike.filters.mapping import map_store
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import CapabilityError, OptionError, SchemeError, import_extra

_WORDS = {"true": True, "false": False, "inf": float("inf")}
_ABOUT = """scikit-learn's {name}, which is not a Weka classifier.

Missing values are replaced by the training mean or mode, and nominal attributes become 0/1 columns.
Numbers are not scaled. A value is a number, a word, True, False, None, a list such as [10,5], or
an estimator such as "sklearn.tree.DecisionTreeClassifier(max_depth=2)". A random_state of None means 1.
"""


class Bridged(Classifier):
    """The base of the classes that `bridge` makes."""

    estimator_class: ClassVar[type]
    savable = False
    skipped_checks = (("weights", "what a weight means is up to the estimator, which may sample rows"),)

    def make_estimator(self) -> Any:
        """Return an unfitted estimator with these options and no unseeded randomness."""
        from sklearn.base import clone, is_classifier

        try:
            estimator = clone(self.estimator_class(**self.option_values()))
            suits = is_classifier(estimator)
            unseeded = [
                k for k, v in estimator.get_params().items() if k.endswith("random_state") and v is None
            ]
        except (TypeError, ValueError, AttributeError) as error:
            raise OptionError(f"{self.title()} cannot be made with these options: {error}") from error
        if not suits:
            raise OptionError(f"{self.title()} is not a classifier, or has not been given one to wrap")
        return estimator.set_params(**dict.fromkeys(unseeded, 1))

    def getCapabilities(self) -> Capabilities:
        """Take weights if the estimator's fit does."""
        from sklearn.utils.validation import has_fit_parameter

        weights = has_fit_parameter(self.make_estimator(), "sample_weight")
        return Capabilities(attributes=("numeric", "nominal", "date"), weights=weights)

    def buildClassifier(self, data: Instances) -> None:
        """Learn the replacements and the indicators, and fit the estimator."""
        from sklearn.utils import get_tags

        data = data.labelled()
        columns, _ = learn_chain([ReplaceMissingValues(), NominalToBinary()], summarize(data))
        self._columns = columns.select(columns.header.inputs())
        classes = data.class_values().astype(np.intp)
        self._shares = np.bincount(classes, data.weights, data.numClasses())
        self.estimator_ = None
        if np.count_nonzero(self._shares) < 2 or not len(self._columns.source):
            trust.warn(
                "nothing-to-fit", f"{self.title()} was not fitted: it needs two classes and an attribute."
            )
            return
        estimator = self.make_estimator()
        self._takes_sparse = get_tags(estimator).input_tags.sparse
        weights = {"sample_weight": data.weights.copy()} if (data.weights != 1).any() else {}
        with warnings.catch_warnings(record=True) as doubts:
            warnings.simplefilter("always")
            self.estimator_ = self._asking(estimator.fit, data, classes, **weights)
        for doubt in dict.fromkeys(" ".join(str(doubt.message).split()) for doubt in doubts):
            trust.warn(f"scikit-learn: {doubt[:40]}", f"{self.title()}: {doubt}")

    def _asking(self, method: Any, data: Instances, *arguments: Any, **keywords: Any) -> Any:
        store = map_store(self._columns, data.store)
        matrix = store.csr() if self._takes_sparse and isinstance(store, Sparse) else store.dense()
        try:
            return method(matrix, *arguments, **keywords)
        except (ValueError, TypeError) as error:
            kind = OptionError if type(error).__name__ == "InvalidParameterError" else CapabilityError
            raise kind(f"{self.title()} refused: {error}") from error

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Give the estimator's probabilities or, if it has none, 1 for its prediction."""
        distributions = np.zeros((len(data), len(self._shares)))
        if self.estimator_ is None or not len(data):
            distributions[:] = self._shares / (self._shares.sum() or 1)
        elif hasattr(self.estimator_, "predict_proba"):
            distributions[:, self.estimator_.classes_] = self._asking(self.estimator_.predict_proba, data)
        else:
            distributions[np.arange(len(data)), self._asking(self.estimator_.predict, data)] = 1
        return distributions

    def toString(self) -> str:
        """Say whose model this is, and show it if it is a tree."""
        from sklearn import tree

        text = f"scikit-learn's {self.estimator_ if self.estimator_ is not None else self.title()!s}"
        text += f"\nfitted on {len(self._columns.source)} numeric columns. This is not a Weka classifier.\n"
        if isinstance(self.estimator_, tree.DecisionTreeClassifier):
            labels = [self.trained_header().class_attribute.value(at) for at in self.estimator_.classes_]
            names = self._columns.header.names
            text += "\n" + tree.export_text(
                self.estimator_, feature_names=names, class_names=labels, decimals=4
            )
        return text


class _Parameter(Option[Any]):
    """An estimator's parameter. It takes any value, which the estimator checks when it is fitted."""

    def __init__(self, name: str, default: Any):
        # One lower-case letter could be a flag of the command itself, as -p is.
        flag = f"-param-{name}" if len(name) == 1 and name.islower() else f"-{name}"
        super().__init__(default, flag, f"The estimator's {name}.", kind=object, quiet=True, metavar="VALUE")

    def parse(self, text: str) -> Any:
        try:
            return _value(ast.parse(text.strip(), mode="eval").body)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return text

    def convert(self, value: Any) -> Any:
        return value

    def tokens(self, value: Any) -> list[str]:
        if _text(value) == _text(self.default):
            return []
        is_word = isinstance(value, str) and value.isidentifier() and self.parse(value) == value
        return [str(self.flag), value if is_word else _text(value)]


def _value(node: ast.expr) -> Any:
    """Evaluate literals, names in modules, and calls that make an estimator or a splitter."""
    match node:
        case ast.Name(word):
            return _WORDS.get(word.lower(), word)
        case ast.List(items) | ast.Tuple(items):
            return (list if isinstance(node, ast.List) else tuple)(map(_value, items))
        case ast.Dict(keys, values):
            return {_value(key): _value(value) for key, value in zip(keys, values, strict=True) if key}
        case ast.Attribute(module, name):
            return plugins.load(f"{ast.unparse(module)}:{name}")
        case ast.Call(function, arguments, keywords):
            made = _value(function)
            if not isinstance(made, type) or not (
                hasattr(made, "get_params") or hasattr(made, "get_n_splits")
            ):
                raise OptionError(f"{ast.unparse(function)} is not the full name of an estimator class")
            return made(*map(_value, arguments), **{str(item.arg): _value(item.value) for item in keywords})
    return ast.literal_eval(node)


def _text(value: Any) -> str:
    """Write a value so that `_value` reads it back."""
    if isinstance(value, np.ndarray | np.generic):
        return _text(value.tolist())
    if isinstance(value, list):
        return f"[{','.join(map(_text, value))}]"
    if isinstance(value, tuple):
        return f"({','.join(map(_text, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return f"{{{','.join(f'{_text(key)}:{_text(item)}' for key, item in value.items())}}}"
    if isinstance(value, type) or inspect.isfunction(value):
        return _public_name(value)
    if hasattr(value, "get_params"):
        defaults = _defaults(type(value))
        given = {name: _text(item) for name, item in value.get_params(deep=False).items()}
        changed = [f"{name}={text}" for name, text in given.items() if text != _text(defaults.get(name))]
        return f"{_public_name(type(value))}({','.join(changed)})"
    if hasattr(value, "get_n_splits"):
        return _public_name(type(value)) + repr(value).removeprefix(type(value).__name__)
    return repr(value)


def _public_name(thing: Any) -> str:
    """Return the shortest dotted name of a class or function."""
    parts = thing.__module__.split(".")
    homes = (".".join(parts[:end]) for end in range(1, len(parts)))
    exporters = (home for home in homes if vars(sys.modules[home]).get(thing.__name__) is thing)
    return f"{next(exporters, thing.__module__)}.{thing.__qualname__}"


def _defaults(estimator_class: type) -> dict[str, Any]:
    try:
        return dict(estimator_class().get_params(deep=False))
    except TypeError:  # Such as Pipeline, which must be given its steps.
        parameters = inspect.signature(estimator_class).parameters.values()
        return {p.name: None if p.default is p.empty else p.default for p in parameters}


@functools.cache
def bridge(estimator_class: type) -> type[Bridged]:
    """Return the `Classifier` class for an estimator class."""
    import_extra("sklearn", "sklearn")
    name, address = _public_name(estimator_class), plugins.address(estimator_class)
    members = {key: _Parameter(key, default) for key, default in _defaults(estimator_class).items()}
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
    """Return an untrained `Classifier` that fits copies of a scikit-learn classifier or pipeline."""
    if isinstance(estimator, type) or not hasattr(estimator, "get_params"):
        raise SchemeError(f"from_sklearn takes an estimator, such as SVC(), not {estimator!r}")
    kind: Any = type(estimator)
    made = bridge(kind)(**estimator.get_params(deep=False))
    made.make_estimator()
    return made.makeCopy()

"""Opens model files of format 1. No other module knows what they looked like.

Format 1 held each scheme as its attributes by name. For each built-in there is a function here that takes
the attributes that it had then, and returns the record that it has now. The functions work on plain data:
they name a record by its tag and version, and import no scheme. Inner schemes arrive already upgraded.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from wekalike.base.records import RecordError
from wekalike.base.scheme import Scheme
from wekalike.io.models.state import is_built_in, scheme_from, split_attributes
from wekalike.io.models.values import Decoder, record_from

# A scheme's attributes in format 1, options and header included.
Old: TypeAlias = dict[str, Any]


class _OldRecord(dict[str, Any]):
    """The fields of one of the dataclasses that the built-ins of format 1 had."""


_OLD_TAGS = ("kernel-densities", "likelihood", "linear-model", "normal-curves", "one-r-rule")


def decoder_for(version: int) -> type[Decoder]:
    """Return the class that reads files of format ``version``."""
    return _Format1Decoder if version == 1 else Decoder


class _Format1Decoder(Decoder):
    def __init__(self, document: dict[str, Any], buffer: memoryview, classes: Sequence[type]):
        # Every attribute was an input, and every type counted as declared.
        attributes = [[*described, "input"] for described in document["attributes"]]
        headers: list[Any] = [[*described, []] for described in document["headers"]]
        super().__init__(document | {"attributes": attributes, "headers": headers}, buffer, classes)

    def value(self, encoded: Any) -> Any:
        match encoded:
            case ["record", "column-map", fields]:
                return record_from("column-map", 1, self.fields(fields))
            case ["record", str(tag), fields] if tag in _OLD_TAGS:
                return _OldRecord(self.fields(fields))
            case ["record", str(tag), fields]:
                return super().value(["dataclass", tag, fields])
            case ["scheme", str(name), fields]:
                return _upgraded(self.scheme_class(name), self.fields(fields))
        return super().value(encoded)


def _upgraded(kind: type[Scheme], old: Old) -> Scheme:
    ours = (base.__name__ for base in kind.__mro__ if base.__module__.startswith("wekalike."))
    upgrade = next((_UPGRADES[name] for name in ours if name in _UPGRADES), None)
    if upgrade is _logistic and "linear_model" in old:
        # A logistic learner kept its trained chain under the name that an option now has.
        old["trained_filters"] = old.pop("filters", [])
    state = split_attributes(kind, old)
    if upgrade is not None:
        try:
            state.learned = upgrade(old)
        except KeyError:
            pass  # The scheme is untrained. If it is a trained built-in, `scheme_from` refuses it.
        except RecordError:
            if is_built_in(kind):  # A plug-in that replaced its parent's training may use the same names.
                raise
        # A plug-in's own attributes cannot be told from its parent's, so it keeps all that do no harm.
        state.attributes = {
            name: value
            for name, value in state.attributes.items()
            if not isinstance(value, _OldRecord) and not _is_computed(kind, name)
        }
    if is_built_in(kind):
        state.attributes = {}
    return scheme_from(kind, state)


def _is_computed(kind: type[Scheme], name: str) -> bool:
    """Tell whether a class has a method or property that an attribute of this name would hide."""
    return hasattr(getattr(kind, name, None), "__get__")


def _zero_r(old: Old) -> Any:
    return record_from("zero-r", 1, {"prediction": old["prior"]})


def _one_r(old: Old) -> Any:
    rule = old["rule"] and record_from("one-r-rule", 1, {"column": old["column"], **old["rule"]})
    return record_from("one-r", 1, {"rule": rule, "prior": old["prior"], "rows": old["rows"]})


def _naive_bayes(old: Old) -> Any:
    curves = old["densities"]
    fields = _picked(curves, "precision", "deviation")
    if "centres" in curves:
        # There was a list for each attribute, with an array for each class.
        counts = [len(centres) for by_class in curves["centres"] for centres in by_class]
        fields["counts"] = np.array(counts, dtype=np.intp).reshape(curves["deviation"].shape)
        for name in ("centres", "weights"):
            fields[name] = np.concatenate([np.empty(0), *itertools.chain.from_iterable(curves[name])])
        densities = record_from("kernel-densities", 1, fields)
    else:
        densities = record_from("normal-curves", 1, fields | _picked(curves, "mean", "weight"))
    fields = _picked(old, "discretizer", "prior", "counts")
    return record_from("naive-bayes", 1, fields | {"header": old["modelled"], "densities": densities})


def _logistic(old: Old) -> Any:
    # Labels without rows keep their weights, so that the predictions stay the same. The columns' spread was
    # not stored; it only chooses the unit for a date, and is 1 for a standardised column.
    model = old["linear_model"]
    added = {
        "deviations": np.ones(len(model["means"])),
        "averages_empty_labels": False,
        "separating_direction": None,
    }
    fields = {
        "separate_filters": [],
        "fused_filters": old["trained_filters"],
        "model": record_from("linear-model", 1, model | added),
        "likelihood": record_from("likelihood", 1, old["likelihood"]),
        "ridge": old.get("fitted_ridge", 0.0),
        "analysis": None,
    }
    progress = _picked(old, "loss_history", "stop_reason", "iterations", "gradient_norm")
    return record_from("logistic-fit", 1, fields | progress)


def _filtered(old: Old) -> Any:
    # How many gaps the filter filled was not stored.
    fields = {"filter": old["trained_filter"], "classifier": old["model"], "filled_share": 0.0}
    return record_from("filtered-model", 1, fields)


def _cost_sensitive(old: Old) -> Any:
    return record_from("cost-sensitive-model", 1, {"costs": old["costs"], "classifier": old["model"]})


def _column_filter(old: Old) -> Any:
    return old["columns"]


def _binning(old: Old) -> Any:
    return record_from("intervals", 1, {"output": _output_columns(old), "cuts": old["output_cuts"]})


def _supervised_nominal_to_binary(old: Old) -> Any:
    if old["plain"] is not None:
        return record_from("plain-indicators", 1, {"filter": old["plain"]})
    values = {column: marks[:-1] for column, marks in old["marks"].items()}  # The last was for missing.
    return record_from("ranked-indicators", 1, {"output": _output_columns(old), "values": values})


def _output_columns(old: Old) -> Any:
    return record_from("output-columns", 1, {"header": old["output_header"], "source": old["source"]})


def _to_nominal(old: Old) -> Any:
    return record_from("new-labels", 1, {"header": old["output_header"], "columns": old["converted"]})


def _word_vector(old: Old) -> Any:
    renamed = {"header": old["output_header"], "idf": old["rarity"], "mean_length": old["length"]}
    return record_from("vocabulary", 1, _picked(old, "texts", "others", "words") | renamed)


def _remove(old: Old) -> Any:
    return record_from("kept-columns", 1, {"columns": old["kept"]})


def _multi_filter(old: Old) -> Any:
    return record_from("filter-chain", 1, {"steps": old["trained"]})


def _picked(old: Old, *names: str) -> dict[str, Any]:
    return {name: old[name] for name in names}


# By the name of the class, or of a base class that several share.
_UPGRADES: dict[str, Callable[[Old], Any]] = {
    "ColumnFilter": _column_filter,
    "CostSensitiveClassifier": _cost_sensitive,
    "FilteredClassifier": _filtered,
    "LogisticLearner": _logistic,
    "MultiFilter": _multi_filter,
    "NaiveBayes": _naive_bayes,
    "OneR": _one_r,
    "Remove": _remove,
    "StringToWordVector": _word_vector,
    "SupervisedNominalToBinary": _supervised_nominal_to_binary,
    "ZeroR": _zero_r,
    "_Binning": _binning,
    "_ToNominal": _to_nominal,
}

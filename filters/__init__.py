"""`Filter` and the built-in filters."""

from typing import TYPE_CHECKING

from wekalike.base.lookup import registry
from wekalike.base.lookup.lacking import why_lacking
from wekalike.runtime.lazy import exports

if TYPE_CHECKING:  # For editors and type checkers. At run time, each name is imported on first use.
    from wekalike.base.filter import Filter as Filter
    from wekalike.filters.attribute.discretize import Discretize as Discretize
    from wekalike.filters.attribute.discretize import SupervisedDiscretize as SupervisedDiscretize
    from wekalike.filters.attribute.nominal_to_binary import NominalToBinary as NominalToBinary
    from wekalike.filters.attribute.ranked_binary import (
        SupervisedNominalToBinary as SupervisedNominalToBinary,
    )
    from wekalike.filters.attribute.remove import Remove as Remove
    from wekalike.filters.attribute.remove import RemoveType as RemoveType
    from wekalike.filters.attribute.remove import RemoveUseless as RemoveUseless
    from wekalike.filters.attribute.reorder import Reorder as Reorder
    from wekalike.filters.attribute.replace_missing import ReplaceMissingValues as ReplaceMissingValues
    from wekalike.filters.attribute.scaling import Center as Center
    from wekalike.filters.attribute.scaling import Normalize as Normalize
    from wekalike.filters.attribute.scaling import Standardize as Standardize
    from wekalike.filters.attribute.selection import AttributeSelection as AttributeSelection
    from wekalike.filters.attribute.to_nominal import NumericToNominal as NumericToNominal
    from wekalike.filters.attribute.to_nominal import StringToNominal as StringToNominal
    from wekalike.filters.derived.add import Add as Add
    from wekalike.filters.derived.add_classification import AddClassification as AddClassification
    from wekalike.filters.derived.add_expression import AddExpression as AddExpression
    from wekalike.filters.derived.principal_components import PrincipalComponents as PrincipalComponents
    from wekalike.filters.instance.by_position import Randomize as Randomize
    from wekalike.filters.instance.by_position import RemoveFolds as RemoveFolds
    from wekalike.filters.instance.by_position import RemovePercentage as RemovePercentage
    from wekalike.filters.instance.by_position import RemoveRange as RemoveRange
    from wekalike.filters.instance.by_position import StratifiedRemoveFolds as StratifiedRemoveFolds
    from wekalike.filters.instance.class_balancer import ClassBalancer as ClassBalancer
    from wekalike.filters.instance.remove_with_values import RemoveWithValues as RemoveWithValues
    from wekalike.filters.instance.resample import Resample as Resample
    from wekalike.filters.instance.resample import SupervisedResample as SupervisedResample
    from wekalike.filters.instance.smote import SMOTE as SMOTE
    from wekalike.filters.instance.spread_subsample import SpreadSubsample as SpreadSubsample
    from wekalike.filters.instance.storage import AllFilter as AllFilter
    from wekalike.filters.instance.storage import NonSparseToSparse as NonSparseToSparse
    from wekalike.filters.instance.storage import SparseToNonSparse as SparseToNonSparse
    from wekalike.filters.multi_filter import MultiFilter as MultiFilter
    from wekalike.filters.terms.model_terms import ModelTerms as ModelTerms
    from wekalike.filters.text.to_string import NominalToString as NominalToString
    from wekalike.filters.text.word_vector import StringToWordVector as StringToWordVector

# class name: (module in this package, Weka's name under weka.filters)
_BUILT_IN: dict[str, tuple[str, str | None]] = {
    "Add": ("derived.add", "unsupervised.attribute.Add"),
    "AddClassification": ("derived.add_classification", "supervised.attribute.AddClassification"),
    "AddExpression": ("derived.add_expression", "unsupervised.attribute.AddExpression"),
    "AllFilter": ("instance.storage", "AllFilter"),
    "AttributeSelection": ("attribute.selection", "supervised.attribute.AttributeSelection"),
    "Center": ("attribute.scaling", "unsupervised.attribute.Center"),
    "ClassBalancer": ("instance.class_balancer", "supervised.instance.ClassBalancer"),
    "Discretize": ("attribute.discretize", "unsupervised.attribute.Discretize"),
    "ModelTerms": ("terms.model_terms", None),
    "MultiFilter": ("multi_filter", "MultiFilter"),
    "NominalToBinary": ("attribute.nominal_to_binary", "unsupervised.attribute.NominalToBinary"),
    "NominalToString": ("text.to_string", "unsupervised.attribute.NominalToString"),
    "NonSparseToSparse": ("instance.storage", "unsupervised.instance.NonSparseToSparse"),
    "Normalize": ("attribute.scaling", "unsupervised.attribute.Normalize"),
    "NumericToNominal": ("attribute.to_nominal", "unsupervised.attribute.NumericToNominal"),
    "PrincipalComponents": ("derived.principal_components", "unsupervised.attribute.PrincipalComponents"),
    "Randomize": ("instance.by_position", "unsupervised.instance.Randomize"),
    "Remove": ("attribute.remove", "unsupervised.attribute.Remove"),
    "RemoveFolds": ("instance.by_position", "unsupervised.instance.RemoveFolds"),
    "RemovePercentage": ("instance.by_position", "unsupervised.instance.RemovePercentage"),
    "RemoveRange": ("instance.by_position", "unsupervised.instance.RemoveRange"),
    "RemoveType": ("attribute.remove", "unsupervised.attribute.RemoveType"),
    "RemoveUseless": ("attribute.remove", "unsupervised.attribute.RemoveUseless"),
    "RemoveWithValues": ("instance.remove_with_values", "unsupervised.instance.RemoveWithValues"),
    "Reorder": ("attribute.reorder", "unsupervised.attribute.Reorder"),
    "ReplaceMissingValues": ("attribute.replace_missing", "unsupervised.attribute.ReplaceMissingValues"),
    "Resample": ("instance.resample", "unsupervised.instance.Resample"),
    "SMOTE": ("instance.smote", "supervised.instance.SMOTE"),
    "SparseToNonSparse": ("instance.storage", "unsupervised.instance.SparseToNonSparse"),
    "SpreadSubsample": ("instance.spread_subsample", "supervised.instance.SpreadSubsample"),
    "Standardize": ("attribute.scaling", "unsupervised.attribute.Standardize"),
    "StratifiedRemoveFolds": ("instance.by_position", "supervised.instance.StratifiedRemoveFolds"),
    "StringToNominal": ("attribute.to_nominal", "unsupervised.attribute.StringToNominal"),
    "StringToWordVector": ("text.word_vector", "unsupervised.attribute.StringToWordVector"),
    "SupervisedDiscretize": ("attribute.discretize", "supervised.attribute.Discretize"),
    "SupervisedNominalToBinary": ("attribute.ranked_binary", "supervised.attribute.NominalToBinary"),
    "SupervisedResample": ("instance.resample", "supervised.instance.Resample"),
}

_HOMES = {
    "Filter": "wekalike.base.filter",
    **registry.register(__name__, "filter", "weka.filters", _BUILT_IN),
}
__all__ = sorted(_HOMES)
__getattr__, __dir__ = exports(__name__, _HOMES, why_absent=why_lacking)

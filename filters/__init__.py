"""`Filter` and the built-in filters."""

from typing import TYPE_CHECKING

from wekalike.core.builtin import FILTERS
from wekalike.core.lazy import exports

if TYPE_CHECKING:  # For editors and type checkers. At run time, each name is imported on first use.
    from wekalike.filters.class_balancer import ClassBalancer as ClassBalancer
    from wekalike.filters.discretize import Discretize as Discretize
    from wekalike.filters.discretize import SupervisedDiscretize as SupervisedDiscretize
    from wekalike.filters.filter import Filter as Filter
    from wekalike.filters.multi_filter import MultiFilter as MultiFilter
    from wekalike.filters.nominal_to_binary import NominalToBinary as NominalToBinary
    from wekalike.filters.ranked_binary import SupervisedNominalToBinary as SupervisedNominalToBinary
    from wekalike.filters.remove import Remove as Remove
    from wekalike.filters.remove import RemoveUseless as RemoveUseless
    from wekalike.filters.replace_missing import ReplaceMissingValues as ReplaceMissingValues
    from wekalike.filters.resample import Resample as Resample
    from wekalike.filters.resample import SupervisedResample as SupervisedResample
    from wekalike.filters.scaling import Center as Center
    from wekalike.filters.scaling import Normalize as Normalize
    from wekalike.filters.scaling import Standardize as Standardize
    from wekalike.filters.to_nominal import NumericToNominal as NumericToNominal
    from wekalike.filters.to_nominal import StringToNominal as StringToNominal
    from wekalike.filters.word_vector import StringToWordVector as StringToWordVector

_HOMES = {"Filter": ".filter"} | {name: f".{module}" for name, (module, _) in FILTERS.items()}
__all__ = sorted(_HOMES)
__getattr__, __dir__ = exports(__name__, _HOMES)

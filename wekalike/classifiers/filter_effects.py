"""What a filter before a classifier means for it: which columns count, and whether its inference holds."""

import re

import numpy as np

from wekalike.base.filter import Filter
from wekalike.base.lookup import registry
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.storage import Sparse
from wekalike.filters.attribute.replace_missing import ReplaceMissingValues
from wekalike.filters.attribute.scaling import Normalize
from wekalike.filters.column_filter import ColumnFilter
from wekalike.filters.column_map import ColumnMap
from wekalike.filters.derived.principal_components import PrincipalComponents
from wekalike.filters.instance.by_position import Randomize
from wekalike.runtime.arrays import Ints

# Inference takes a filled-in value for a known one, so it is withheld beyond this share of the rows.
MAX_FILLED_SHARE = 0.05
TOO_MUCH_FILLED = (
    f"more than {MAX_FILLED_SHARE:.0%} of the rows had a missing value filled in, which makes intervals too "
    "narrow; leave out the incomplete attributes, or the rows with complete_cases (-complete-cases)"
)
_LEAVES_VALUES = re.compile(
    r"weka\.filters\.\w+\.(instance\.\w+|attribute\.(Remove|Reorder|AttributeSelection))"
)


def is_read(name: str, before: Header, unused: list[int], filtered: Header, modelled: Header) -> bool:
    """Tell whether a filter made something of the column ``name``, or handed it to a model that reads it.

    The filter turned ``before`` into ``filtered``, and never read the positions in ``unused``. The model was
    trained on ``modelled``.
    """
    if name in filtered.positions:
        return name in modelled.positions and modelled.attribute(name).role == "input"
    is_guess = before.attribute(name).role in ("guessed id", "free text")
    return is_guess and before.position(name) not in unused


def why_no_inference(trained: Filter, filled: float) -> str | None:
    """Say what a ``trained`` filter did that a model's standard errors cannot allow for, if anything.

    ``filled`` is its `filled_share`.
    """
    for step in trained.family():
        if not isinstance(step, Filter) or any(isinstance(part, Filter) for part in step.parts()):
            continue
        if type(step).apply_first is not Filter.apply_first and type(step) is not Randomize:
            return f"the filter {step.title()} changed the training rows"
        if step.getCapabilities().classes is not None:
            return f"the filter {step.title()} had already used the class to shape the attributes"
    return TOO_MUCH_FILLED if filled > MAX_FILLED_SHARE else None


def plain_column_map(trained: Filter) -> ColumnMap | None:
    """Return a trained filter's `ColumnMap`, if applying that is all that the filter does."""
    if not isinstance(trained, ColumnFilter):
        return None
    is_plain_normalize = type(trained) is Normalize and (trained.scale, trained.translation) == (1, 0)
    return trained.learned if type(trained).apply is ColumnFilter.apply or is_plain_normalize else None


def leaves_values(step: Filter) -> bool:
    """Tell whether a filter is a built-in one that changes no value of a row that is scored.

    Such a filter chooses or orders the columns, or acts on whole rows.
    """
    return _LEAVES_VALUES.fullmatch(registry.full_name(type(step))) is not None


def filled_share(step: Filter, data: Instances) -> float:
    """Return the share of the rows of ``data``, by weight, in which ``step`` fills a gap."""
    if not any(isinstance(member, ReplaceMissingValues | PrincipalComponents) for member in step.family()):
        return 0.0
    used = np.setdiff1d(data.header.inputs("numeric", "date", "nominal"), step.unused_inputs(data.header))
    return weight_with_gaps(data, used) / (data.sumOfWeights() or 1)


def weight_with_gaps(data: Instances, columns: Ints) -> float:
    """Return the weight of the rows of ``data`` that lack a value in any of ``columns``."""
    return float(data.weights[rows_with_gaps(data, columns)].sum())


def rows_with_gaps(data: Instances, columns: Ints) -> Ints:
    """Return the positions of the rows of ``data`` that lack a value in any of ``columns``."""
    cells = data.store.take_columns(columns)
    if isinstance(cells, Sparse):
        return np.unique(cells.rows_of(np.flatnonzero(np.isnan(cells.stored.data))))
    return np.flatnonzero(np.isnan(cells.matrix).any(axis=1))

"""Trees in terms of the attributes before any filters, for PMML."""

import math
from collections.abc import Sequence

from wekalike.base.filter import Filter
from wekalike.classifiers.filter_effects import leaves_values, plain_column_map
from wekalike.classifiers.trees.engine.trees import Trees
from wekalike.data.attribute import Attribute
from wekalike.filters.attribute.discretize import Intervals
from wekalike.filters.multi_filter import MultiFilter
from wekalike.io.pmml.derived import Binned, Origin, Scaled
from wekalike.runtime.errors import OptionError

# A node takes over a kilobyte of XML, and several times that in the memory of whoever scores it.
MOST_NODES = 250_000


def check_size(trees: Trees) -> None:
    """Refuse trees that would make a file too large for any scorer."""
    if len(trees.test) > MOST_NODES:
        raise OptionError(
            f"the model has {len(trees.test):,} nodes, and PMML export takes at most {MOST_NODES:,}. Grow "
            "fewer or smaller trees (-I, -M, -depth), or save it with -d instead."
        )


def origin_of(attribute: Attribute, filters: Sequence[Filter]) -> Origin:
    """Return how the trained ``filters`` make one of their output attributes from an original one."""
    if not filters:
        return attribute
    *earlier, step = filters
    if isinstance(step, MultiFilter):
        return origin_of(attribute, [*earlier, *step.learned.steps])
    before, column = step.trained_header(), step.getOutputFormat().header.position(attribute.name())
    learned = getattr(step, "learned", None)
    if isinstance(learned, Intervals):
        source = origin_of(before.attributes[learned.output.source[column]], earlier)
        cuts = learned.cuts.get(column)
        return source if cuts is None else Binned(attribute, source, tuple(cuts.tolist()))
    if (columns := plain_column_map(step)) is not None:
        read = before.attributes[columns.source[column]]
        fill, shift, scale = (float(part[column]) for part in (columns.fill, columns.shift, columns.scale))
        is_copy = read.labels == attribute.labels and math.isnan(fill) and (shift, scale) == (0, 1)
        if is_copy:
            return origin_of(read, earlier)
        if not attribute.isNominal():
            # The one column of two labels stands for the second.
            label = int(columns.label[column]) if columns.is_indicator[column] else 1
            return Scaled(attribute, origin_of(read, earlier), label, fill, shift, scale)
    elif leaves_values(step) and attribute in before.attributes:
        return origin_of(attribute, earlier)
    raise OptionError(
        f"the tree cannot be exported as PMML, because of what the filter {step.spec()} does to "
        f"{attribute.name()!r}. Filter the data beforehand, or save the model with -d instead."
    )

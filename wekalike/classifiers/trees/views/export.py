"""Trees in terms of the attributes before any filters, for PMML."""

from collections.abc import Sequence

from wekalike.base.filter import Filter
from wekalike.base.outline import Outline
from wekalike.classifiers.trees.engine.trees import Trees
from wekalike.data.header import Header
from wekalike.filters.attribute.remove import Remove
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


def before_filters(
    header: Header, outlines: list[Outline], filters: Sequence[Filter]
) -> tuple[Header, list[Outline]]:
    """Return the trees if the trained ``filters`` only remove attributes."""
    for step in filters:
        if type(step) is not Remove:
            raise OptionError(
                f"a tree behind the filter {step.spec()} cannot be exported as PMML. Save it with -d instead."
            )
    return header, outlines

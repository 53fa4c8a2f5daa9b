"""Small, awkward data sets for property-based tests."""

import numpy as np
from hypothesis import strategies as st

from wekalike import Attribute, Instances
from wekalike.data.storage import Sparse


def as_sparse(data):
    return data.derive(store=Sparse(data.store.csr()))


@st.composite
def tables(draw, min_rows=1):
    """Draw numeric and nominal columns with gaps, zeros and weights, and a class in any column."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = draw(st.integers(min_rows, 40))
    counts = draw(st.lists(st.sampled_from([0, 0, 0, 1, 2, 3, 5]), min_size=1, max_size=5))
    class_index = draw(st.integers(0, len(counts)))
    counts.insert(class_index, draw(st.integers(2, 4)))
    cells = np.column_stack(
        [rng.integers(0, k, rows) if k else rng.integers(-4, 5, rows) / 2 for k in counts]
    )
    gaps = rng.random(cells.shape) < draw(st.sampled_from([0, 0.2, 0.7]))
    gaps[:min_rows, class_index] = False
    attributes = [
        Attribute(f"a{j}", [f"v{i}" for i in range(k)] if k else None) for j, k in enumerate(counts)
    ]
    weights = rng.integers(2, 9, rows) / 2 if draw(st.booleans()) else None
    return Instances.from_numpy(
        np.where(gaps, np.nan, cells), attributes, target=class_index, weights=weights
    )

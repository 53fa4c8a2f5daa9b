"""Names for the array types used in annotations."""

from typing import Any, TypeAlias

import numpy as np

Floats: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]
Ints: TypeAlias = np.ndarray[Any, np.dtype[np.integer[Any]]]
Bools: TypeAlias = np.ndarray[Any, np.dtype[np.bool_]]
# A scipy.sparse.csr_array. Importing scipy.sparse costs twice as much as numpy, so it is never named.
Csr: TypeAlias = Any

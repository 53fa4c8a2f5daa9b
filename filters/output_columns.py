"""The output columns of a filter that turns each input column into any number of new ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from wekalike.base.records import record, require_indices, require_shape
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.storage import Store
from wekalike.runtime.arrays import Ints


@record("output-columns", version=1)
@dataclass(frozen=True)
class OutputColumns:
    """The output's ``header``, and the input column that is the ``source`` of each of its columns."""

    header: Header
    source: Ints

    @classmethod
    def replacing(cls, header: Header, replacements: Mapping[int, Sequence[Attribute]]) -> "OutputColumns":
        """Put new attributes in the place of some of ``header``'s. The class may get just one."""
        parts = [replacements.get(column, [old]) for column, old in enumerate(header.attributes)]
        source = np.repeat(np.arange(len(header)), [len(part) for part in parts])
        class_index = int(source.searchsorted(header.class_index)) if header.class_index >= 0 else -1
        output = Header((attribute for part in parts for attribute in part), class_index)
        replaced = {header.names[column] for column in replacements}
        return cls(output.with_guessed(header.guessed - replaced), source)

    def first_of(self, column: int) -> int:
        """Return the first output column that is made from an input column."""
        return int(self.source.searchsorted(column))

    def gather(self, store: Store) -> Store:
        """Return the source cells of each output column."""
        is_in_place = np.array_equal(self.source, np.arange(store.shape[1]))
        return store if is_in_place else store.take_columns(self.source)

    def check(self, header: Header) -> None:
        """Require one position in the input's ``header`` for each output column."""
        require_shape(self.source, [len(self.header)], "source")
        require_indices(self.source, len(header), "source")

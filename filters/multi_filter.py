"""Several filters as one."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.filter import Filter, dropped_columns
from wekalike.base.records import record, require
from wekalike.base.scheme import SchemeListOption
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.matching import match
from wekalike.filters.text.string_filter import StringFilter
from wekalike.filters.text.to_string import with_strings
from wekalike.runtime import trust
from wekalike.runtime.arrays import Bools, Ints
from wekalike.runtime.errors import SchemeError


@record("filter-chain", version=1)
@dataclass(frozen=True)
class Chain:
    """Trained filters, in the order in which they apply."""

    steps: list[Filter]

    def check(self, header: Header) -> None:
        """Require each filter to be trained."""
        require(all(step.isFirstBatchDone() for step in self.steps), "a filter of the chain is untrained")


class MultiFilter(Filter):
    """Applies several filters in turn. Each learns from the output of the one before."""

    filters = SchemeListOption[Filter](
        "-F", "A filter and its options. Give it once per filter.", role="filter"
    )

    learned: Chain

    def getCapabilities(self) -> Capabilities:
        """Take what the first filter takes; the others check what reaches them."""
        return self.filters[0].getCapabilities() if self.filters else self.capabilities

    def taken_up(self, header: Header) -> list[int]:
        """Return what the filters take up, as far along the chain as the columns are known."""
        found = set()
        for step, columns in self._known_steps(header):
            found.update(columns[step.taken_up(header.select(columns))].tolist())
        return sorted(found)

    def input_header(self, header: Header) -> Header:
        """Take as strings the text that a filter will read so. As labels, later batches would lose theirs."""
        texts: set[int] = set()
        if any(isinstance(member, StringFilter) for member in self.family()):
            texts.update(at for at in header.left_out() if header.declared[at].role == "free text")
        for step, columns in self._known_steps(header):
            wanted = columns[step.input_header(header.select(columns)).mask("string")]
            if step is not self.filters[0]:  # An earlier filter may need an input or the class as it is.
                wanted = wanted[np.isin(wanted, header.left_out())]
            texts.update(wanted.tolist())
        return with_strings(super().input_header(header), texts)

    def unused_inputs(self, header: Header) -> list[int]:
        """Return what the filters drop, as far along the chain as the columns are known."""
        kept: Ints = np.arange(len(header))
        for step, columns in self._known_steps(header):
            kept = np.delete(columns, step.unused_inputs(header.select(columns)))
        return dropped_columns(header, kept)

    def _known_steps(self, header: Header) -> Iterator[tuple[Filter, Ints]]:
        """Yield each filter with the positions in ``header`` that reach it, while those are known."""
        columns: Ints = np.arange(len(header))
        for step in self.filters:
            yield step, columns
            kept = step.kept_columns(header.select(columns))
            if kept is None:
                return
            columns = columns[kept]

    def apply_first(self, data: Instances) -> Instances:
        """Train a fresh copy of each filter, so that one given twice or used elsewhere is not disturbed."""
        self.learned = Chain([step.makeCopy() for step in self.filters])
        for step in self.learned.steps:
            step.setInputFormat(data)
            data = step.process(data)
        return data

    def passes_on_class(self) -> bool:
        """Tell whether any of the filters does."""
        return any(step.passes_on_class() for step in self.learned.steps)

    def kept_rows(self, data: Instances) -> Bools | None:
        """Mark the rows that every filter keeps. If one may drop rows, that takes a pass of its own."""
        inner = (member for member in self.family() if not isinstance(member, MultiFilter))
        if all(type(step).kept_rows is Filter.kept_rows for step in inner if isinstance(step, Filter)):
            return None
        kept = np.ones(len(data), dtype=bool)
        with trust.collecting():  # `apply` has given these warnings already.
            for step in self.learned.steps:
                if (marked := step.kept_rows(match(data, step.trained_header()))) is not None:
                    kept &= marked
                data = step.process(data, keep_rows=True)
                if len(data) != len(kept):
                    raise SchemeError(f"{step.title()} must drop later rows in kept_rows, and not in apply")
        return kept

    def relation_suffix(self) -> str:
        """Name each filter, and then this one, as Weka does."""
        return "".join(step.relation_suffix() for step in self.learned.steps) + super().relation_suffix()

    def apply(self, data: Instances) -> Instances:
        """Pass a later batch through each filter."""
        for step in self.learned.steps:
            data = step.process(data, keep_rows=True)
        return data

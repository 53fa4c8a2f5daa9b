"""The base class of filters."""

from __future__ import annotations

from collections import deque
from typing import ClassVar

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.guards.preparation import with_shares_as_weights
from wekalike.base.lookup import registry
from wekalike.base.scheme import Scheme
from wekalike.data.header import Header
from wekalike.data.instances import Instance, Instances
from wekalike.data.matching import match
from wekalike.data.roles import with_own_left_out
from wekalike.runtime.arrays import Bools, Ints
from wekalike.runtime.errors import SchemeError


class Filter(Scheme):
    """Turns one data set into another. It learns from the first batch, and only applies to later ones.

    A new filter overrides `apply`, and `learn` if it needs anything from the first batch. One that
    resamples or reweights the training rows alone overrides `apply_first`. It should change only
    the columns in ``header.inputs()``, so that the class, ids and ignored columns pass through.
    """

    role = "filter"
    capabilities = Capabilities(classes=None, minimum_rows=0)

    # True if each column keeps its place and name, and depends on no other column but the class.
    keeps_columns: ClassVar[bool] = False

    # The output's name and attributes; None until the first batch is done.
    _output_format: tuple[str, Header] | None = None
    _waiting: Instances | None = None
    _ready: deque[Instance] | None = None

    def learn(self, data: Instances) -> None:
        """Learn from the first batch, without changing it. Weights given as shares arrive averaging 1."""

    def apply(self, data: Instances) -> Instances:
        """Return the filtered rows, without changing ``data`` or this filter. They may share memory."""
        raise SchemeError(f"{self.title()} must override apply(data)")

    def apply_first(self, data: Instances) -> Instances:
        """Return the filtered first batch."""
        return self.apply(data)

    def kept_rows(self, data: Instances) -> Bools | None:
        """Mark the rows of a later batch to keep, or return None for all. A classifier keeps all anyway."""
        return None

    def passes_on_class(self) -> bool:
        """Tell whether a later row's class shapes its other output columns. A classifier refuses that."""
        return False

    def taken_up(self, header: Header) -> list[int]:
        """Return the positions in ``header`` of the ids, ignored columns and free text to use as inputs."""
        return []

    def kept_columns(self, header: Header) -> Ints | None:
        """Return the position in ``header`` of each output column, or None if only training can tell."""
        return np.arange(len(header)) if self.keeps_columns else None

    def unused_inputs(self, header: Header) -> list[int]:
        """Return the positions in ``header`` that are known, before training, not to affect the output."""
        kept = self.kept_columns(header)
        return [] if kept is None else dropped_columns(header, kept)

    def input_header(self, header: Header) -> Header:
        """Return ``header`` as this filter takes it: the columns that it has `taken_up` are inputs."""
        inputs = {at: header.attribute(at).with_role("input") for at in self.taken_up(header)}
        return header.replacing(inputs) if inputs else header

    def setInputFormat(self, data: Instances) -> None:
        """Take note of the attributes, and forget whatever was learned."""
        header = self.input_header(data.header)
        self.getCapabilities().test_header(header, self.title())
        self._start_training()
        self.header = header
        self._output_format = self._waiting = self._ready = None

    def isFirstBatchDone(self) -> bool:
        """Tell whether the filter has learned."""
        return self._output_format is not None

    def getOutputFormat(self) -> Instances:
        """Return the output's attributes, as a data set with no rows."""
        if self._output_format is None:
            raise SchemeError(f"{self.title()} knows its output only after the first batch: call useFilter")
        return Instances.empty(*self._output_format)

    def process(self, data: Instances, *, keep_rows: bool = False) -> Instances:
        """Filter one batch, learning if it is the first. The result may share memory with ``data``.

        With ``keep_rows``, a later batch loses no row: each test row needs its prediction.
        """
        source, data = data, match(data, self.trained_header())
        if self._output_format is None:
            self.getCapabilities().testWithFail(data, self.title())
            self.learn(with_shares_as_weights(data))
            result = self._named(self.apply_first(data), data)
            self._output_format = result.relationName(), result.header
            return result
        result = with_own_left_out(self._named(self.apply(data), data), source, self.trained_header())
        kept = None if keep_rows else self.kept_rows(data)
        return result if kept is None else result.take(kept)

    def relation_suffix(self) -> str:
        """Return what this filter adds to the relation name."""
        return "-" + registry.full_name(type(self)) + "".join(self.getOptions())

    def _named(self, result: Instances, source: Instances) -> Instances:
        if not isinstance(result, Instances):
            raise SchemeError(f"{self.title()}.apply must return Instances, not {type(result).__name__}")
        result = result.derive()
        result.setRelationName(source.relationName() + self.relation_suffix())
        return result

    @staticmethod
    def useFilter(data: Instances, filter: Filter) -> Instances:
        """Pass a batch through a filter, and return an independent data set."""
        result = filter.process(data)
        store = result.store.copy() if result.store is data.store else result.store
        return result.derive(store=store, weights=result.weights.copy())

    def input(self, instance: Instance) -> bool:
        """Hand in one row. Return whether `output` has one ready, which it has after the first batch."""
        if self.isFirstBatchDone():
            self._enqueue(instance.as_instances())
            return self.numPendingOutput() > 0
        if self._waiting is None:
            self._waiting = Instances.empty(instance.dataset().relationName(), self.trained_header())
        self._waiting.add(instance)
        return False

    def batchFinished(self) -> bool:
        """End a batch of `input` calls. Return whether `output` has rows ready."""
        if self._waiting is not None:
            self._enqueue(self._waiting)
            self._waiting = None
        return self.numPendingOutput() > 0

    def numPendingOutput(self) -> int:
        """Return the number of filtered rows that wait for `output`."""
        return len(self._ready or ())

    def output(self) -> Instance | None:
        """Return the next filtered row, or None."""
        return self._ready.popleft() if self._ready else None

    def _enqueue(self, data: Instances) -> None:
        if self._ready is None:
            self._ready = deque()
        self._ready.extend(self.process(data))


def dropped_columns(header: Header, kept: Ints) -> list[int]:
    """Return the positions in ``header`` that are not ``kept``, apart from the class."""
    return sorted(set(range(len(header))) - {*kept.tolist(), header.class_index})

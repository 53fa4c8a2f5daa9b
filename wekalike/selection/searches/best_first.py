"""Hill climbing that can go back to an earlier subset."""

import random
from typing import NamedTuple

import numpy as np

from wekalike.base.options import Option
from wekalike.base.ranges import RangeOption
from wekalike.data.instances import Instances
from wekalike.runtime import progress
from wekalike.runtime.arrays import Floats, Ints
from wekalike.selection.evaluator import SubsetEvaluator, changed
from wekalike.selection.search import ASSearch, SearchResult, comparable, inputs_listed, possible_changes
from wekalike.selection.text import merit_line, numbers_from_one

_BACKWARD, _FORWARD = 0, 1
_DIRECTION_NAMES = ("backward", "forward", "bi-directional")
# An added attribute must raise the merit by more than this.
_LEAST_GAIN = 1e-5


class _Subset(NamedTuple):
    columns: list[int]
    merit: float


class BestFirst(ASSearch):
    """Searches the subsets by always extending the best one that is still waiting.

    Extending a subset means judging every subset that differs from it in one attribute. The search ends
    once -N extensions in a row have found nothing better.

    >>> import wekalike
    >>> wekalike.select_attributes("CfsSubsetEval", "datasets/iris.arff", "BestFirst -D 2").names
    ['petallength', 'petalwidth']
    """

    start_set = RangeOption("", "-P", "The attributes to start with. Default: none, or all going backward.")
    direction = Option(1, "-D", "0 goes backward, 1 forward, and 2 both ways.", minimum=0, maximum=2)
    search_termination = Option(5, "-N", "Stop after this many extensions without gain.", minimum=1)
    lookup_cache_size = Option(
        1, "-S", "Remember this many merits for each attribute in the data.", minimum=0, quiet=True
    )

    def search(self, evaluator: SubsetEvaluator, data: Instances) -> SearchResult:
        """Extend subsets until the search goes stale."""
        inputs = data.header.inputs()
        listed = inputs_listed(self.start_set, data.header)
        start = listed or (inputs.tolist() if self.direction == _BACKWARD else [])
        memory = _Memory(evaluator, len(data.header), self.lookup_cache_size * len(data.header))
        best = _Subset(start, memory.start_with(start))
        waiting, stale, patience = [best], 0, self.search_termination
        with progress.task("Searching") as advance:
            while waiting and stale < patience:
                columns = waiting.pop(0).columns
                changes = possible_changes(
                    columns, inputs, add=self.direction != _BACKWARD, remove=self.direction != _FORWARD
                )
                merits = memory.merits_of_neighbours(columns, changes)
                better = _best_after(best, columns, changes, merits)
                best, stale = better, (stale + 1 if better is best else 0)
                # The sorts are stable, so that a newer subset waits behind older ones of equal merit.
                for at in np.argsort(-merits, kind="stable")[:patience]:
                    waiting.append(_Subset(changed(columns, int(changes[at])), merits[at]))
                waiting = sorted(waiting, key=lambda subset: -subset.merit)[:patience]
                advance(1)
        # Weka ends the list with a comma when it has made the list itself.
        start_text = numbers_from_one(start) + "," * (not listed) if start else "no attributes"
        text = (
            f"\tBest first.\n\tStart set: {start_text}\n"
            f"\tSearch direction: {_DIRECTION_NAMES[self.direction]}\n"
            f"\tStale search after {patience} node expansions\n"
            f"\tTotal number of subsets evaluated: {memory.evaluated}\n{merit_line(best.merit)}"
        )
        return SearchResult(best.columns, text=text)


def _best_after(best: _Subset, columns: list[int], changes: Ints, merits: Floats) -> _Subset:
    """Compare each neighbour of ``columns`` in turn with the best subset so far, and return the winner."""
    members = set(columns)
    for at in np.flatnonzero(merits >= best.merit).tolist():
        column, merit = int(changes[at]), float(merits[at])
        if column in members:
            is_better = merit > best.merit or (merit == best.merit and len(columns) - 1 < len(best.columns))
        else:
            is_better = merit - best.merit > _LEAST_GAIN
        # The best subset itself, reached by another path, may differ by rounding.
        if is_better and (neighbour := changed(columns, column)) != best.columns:
            best = _Subset(neighbour, merit)
    return best


class _Memory:
    """Remembers the merits of subsets, and starts afresh once more than ``capacity`` have been added.

    A subset's key is the exclusive or of a random number for each member (Zobrist hashing). So a key takes
    the same time and room however many attributes there are. With 128 bits, no two subsets will share one.
    """

    def __init__(self, evaluator: SubsetEvaluator, width: int, capacity: int):
        generator = random.Random(0)
        self._numbers = [generator.getrandbits(128) for _ in range(width)]
        self._evaluator, self._capacity = evaluator, capacity
        self._merits: dict[int, float] = {}
        self._added = 0
        self.evaluated = 0  # the merits that were not remembered

    def _key(self, columns: list[int]) -> int:
        key = 0
        for column in columns:
            key ^= self._numbers[column]
        return key

    def start_with(self, columns: list[int]) -> float:
        """Return the merit of the first subset. An empty one does not count as evaluated."""
        merit = self._merits[self._key(columns)] = float(comparable(self._evaluator.evaluateSubset(columns)))
        self.evaluated += bool(columns)
        return merit

    def merits_of_neighbours(self, columns: list[int], changes: Ints) -> Floats:
        """Return the merit of a subset after each of the ``changes``."""
        own_key = self._key(columns)
        keys = [own_key ^ self._numbers[column] for column in changes.tolist()]
        merits = np.array([self._merits.get(key, np.nan) for key in keys])
        if (is_new := np.isnan(merits)).any():
            merits[is_new] = comparable(self._evaluator.evaluate_neighbours(columns, changes[is_new]))
        for key, merit in zip(keys, merits.tolist(), strict=True):
            if key not in self._merits:
                if self._added > self._capacity:
                    self._merits, self._added = {}, 0
                self._merits[key] = merit
                self._added += 1
                self.evaluated += 1
        return merits

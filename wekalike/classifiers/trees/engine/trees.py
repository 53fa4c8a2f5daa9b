"""The record in which every tree learner keeps its tree, or its forest."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wekalike.base.records import record, require, require_indices, require_shape
from wekalike.classifiers.trees.engine.nodes import BY_LABEL, IS_LABEL, LEAF, MEAN, Nodes, resize
from wekalike.data.header import Header
from wekalike.runtime.arrays import Floats, Ints


class Visit(NamedTuple):
    """A node, and how it is reached. The root has the parent and branch -1, and the depth 0."""

    node: int
    parent: int
    branch: int
    depth: int


@record("trees", version=1)
@dataclass(frozen=True)
class Trees:
    """One or more trees, end to end in the arrays that `Nodes` describes.

    Tree t has the nodes from ``bounds[t]``, its root, to just before ``bounds[t + 1]``. Children come after
    their parents. A leaf predicts (class weight + smoothing) / (weight + classes × smoothing), or its mean.
    """

    test: NDArray[np.int8]
    column: NDArray[np.int32]
    threshold: Floats
    first_child: NDArray[np.int32]
    branches: NDArray[np.int32]
    share: Floats
    weight: Floats
    values: Floats
    bounds: NDArray[np.int64]
    smoothing: float

    @classmethod
    def of(cls, nodes: Nodes, smoothing: float = 0.0) -> Trees:
        """Return one tree. Its root is node 0, and it has no spare nodes: see `reachable`."""
        return cls(**nodes._asdict(), bounds=np.array([0, len(nodes.test)], np.int64), smoothing=smoothing)

    @classmethod
    def joined(cls, trees: Sequence[Nodes], smoothing: float = 0.0) -> Trees:
        """Return a forest of at least one tree, each as `of` takes it."""
        joiner = TreeJoiner(len(trees))
        for tree in trees:
            joiner.add(tree)
        return joiner.finish(smoothing)

    @functools.cached_property
    def nodes(self) -> Nodes:
        """The arrays, for kernels. numba would compile anew for read-only ones."""
        return Nodes._make(np.require(getattr(self, name), requirements=["C", "W"]) for name in Nodes._fields)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def size(self, tree: int = 0) -> int:
        """Count a tree's nodes, leaves included."""
        return int(self.bounds[tree + 1] - self.bounds[tree])

    def leaf_count(self, tree: int = 0) -> int:
        """Count a tree's leaves, empty ones included."""
        return int(np.count_nonzero(self.test[self.bounds[tree] : self.bounds[tree + 1]] == LEAF))

    def children(self, node: int) -> range:
        """Return a node's children, in the order of its branches."""
        first = int(self.first_child[node])
        return range(first, first + int(self.branches[node]))

    @functools.cached_property
    def parents(self) -> Ints:
        """The parent of each node, or -1 for a root."""
        parents = np.full(len(self.test), -1)
        inner, children = self._edges()
        parents[children] = inner
        return parents

    def walk(self, tree: int = 0) -> Iterator[Visit]:
        """Yield a tree's nodes depth first, each before its children, with the branches in order."""
        waiting = [Visit(int(self.bounds[tree]), -1, -1, 0)]
        while waiting:
            visit = waiting.pop()
            yield visit
            if self.branches[visit.node]:
                children = self.children(visit.node)
                for child in reversed(children):
                    waiting.append(Visit(child, visit.node, child - children.start, visit.depth + 1))

    def informed(self, node: int) -> int:
        """Return the node whose values a node predicts from: itself, or its parent if it is empty."""
        return node if self.weight[node] > 0 or self.parents[node] < 0 else int(self.parents[node])

    def prediction(self, node: int, header: Header) -> Floats:
        """Return what a node predicts as a leaf: a probability per class of ``header``, or one mean."""
        node = self.informed(node)
        values: Floats = self.values[node]
        if not header.class_attribute.isNominal():
            return values[[MEAN]]
        total = float(self.weight[node]) + len(values) * self.smoothing
        return (values.clip(0) + self.smoothing) / total if total > 0 else np.zeros(len(values))

    def _edges(self) -> tuple[Ints, Ints]:
        """Return the parent and the child at the ends of every branch."""
        parents = np.repeat(np.arange(len(self.test)), self.branches)
        earlier_branches = np.cumsum(self.branches) - self.branches
        return parents, (self.first_child - earlier_branches)[parents] + np.arange(len(parents))

    def check(self, header: Header) -> None:
        """Require true trees, whose tests and values fit ``header``."""
        require_shape(self.bounds, [None], "bounds")
        is_rising = (
            len(self.bounds) > 1 and self.bounds[0] == 0 and (self.bounds[1:] > self.bounds[:-1]).all()
        )
        require(is_rising, "bounds must rise from 0")
        count = int(self.bounds[-1])
        for name in Nodes._fields[:-1]:
            require_shape(getattr(self, name), [count], name)
        require_shape(self.values, [count, header.class_attribute.numValues() or 2], "values")
        require(0 <= self.smoothing < np.inf, "smoothing must be a number of 0 or more")
        self._check_tests(header)
        self._check_links(count)

    def _check_tests(self, header: Header) -> None:
        require_indices(self.test, IS_LABEL + 1, "test")
        inner = self.test != LEAF
        require(not self.branches[~inner].any(), "a leaf has branches")
        test, column, branches = self.test[inner], self.column[inner], self.branches[inner]
        require_indices(column, len(header), "column")
        labels = header.label_counts[column]
        require(((labels > 0) == (test >= BY_LABEL)).all(), "a test does not suit its attribute's type")
        fits = np.where(test == BY_LABEL, branches == labels, (branches == 2) | (branches == 3))
        require(fits.all(), "a test has the wrong number of branches")
        require_indices(self.threshold[inner][test == IS_LABEL], labels[test == IS_LABEL], "threshold")

    def _check_links(self, count: int) -> None:
        require(self.branches.sum() == count - len(self), "the branches do not lead to all the nodes")
        parents, children = self._edges()
        tree_ends = np.repeat(self.bounds[1:], np.diff(self.bounds))
        require(((children > parents) & (children < tree_ends[parents])).all(), "a child is out of range")
        require(np.bincount(children, minlength=1).max() <= 1, "a node has two parents")


class TreeJoiner:
    """Puts about ``expected`` trees end to end as they come, so that a forest is never held twice."""

    def __init__(self, expected: int):
        self._expected, self._bounds = expected, [0]

    def add(self, tree: Nodes) -> None:
        """Append a copy of a tree, as `Trees.of` takes it."""
        start, stop = self._bounds[-1], self._bounds[-1] + len(tree.test)
        if start == 0:
            self._forest = Nodes._make(array[:0].copy() for array in tree)
        if stop > len(self._forest.test):
            # The trees of a forest are much alike, so those so far foretell its size. Going only half
            # of the way there leaves the memory of the last trees free while they are still growing.
            foretold = stop * self._expected // len(self._bounds)
            resize(self._forest, max(stop, (stop + foretold) // 2))
        for whole, part in zip(self._forest, tree, strict=True):
            whole[start:stop] = part
        self._forest.first_child[start:stop] += start
        self._bounds.append(stop)

    def finish(self, smoothing: float = 0.0) -> Trees:
        """Return the forest, which must have a tree. Nothing may be added afterwards."""
        resize(self._forest, self._bounds[-1])
        return Trees(**self._forest._asdict(), bounds=np.array(self._bounds, np.int64), smoothing=smoothing)

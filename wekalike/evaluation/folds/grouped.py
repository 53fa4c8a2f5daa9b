"""Folds that keep the rows of a group, such as a patient, on one side."""

import numpy as np

from wekalike.data.cells import codes_of
from wekalike.evaluation.folds.shuffled import Fold, Folds, cuts_near
from wekalike.java.random import Random
from wekalike.runtime.arrays import Floats, Ints

# The largest groups are placed one by one, which is slow but evens out what dealing the others left uneven.
_PLACED_GROUPS = 2000


class GroupedFolds(Folds):
    """Tests on each group in exactly one fold, with as even a share of each class as the groups allow.

    ``groups`` and ``classes`` have one code for each row.
    """

    def __init__(self, groups: Ints, classes: Floats, count: int, random: Random, shuffle_training: bool):
        groups = np.unique(groups, return_inverse=True)[1]
        self._fold_of_row = _fold_of_each_group(groups, codes_of(classes) + 1, count, random)[groups]
        self._order = random.permutation(len(groups)) if shuffle_training else np.arange(len(groups))
        self._count = count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, fold: int) -> Fold:
        is_test = self._fold_of_row == fold
        return Fold(self._order[~is_test[self._order]], np.flatnonzero(is_test))


def _fold_of_each_group(groups: Ints, labels: Ints, count: int, random: Random) -> Ints:
    """Assign the groups greedily, from large to small.

    With n[f, c] rows of class c in fold f, and N[c] in all, Σ n[f, c]² / N[c] is least when all folds hold
    the same share of each class. A group with g[c] rows goes where it adds least: to the fold with the lowest
    Σ_c n[f, c]·g[c] / N[c].
    """
    sizes, totals = np.bincount(groups), np.bincount(labels)
    if count == len(sizes):
        return np.arange(count)
    # Groups within a factor of two in size come in random order, so that another seed gives other folds.
    shuffled = random.permutation(len(sizes))
    order = shuffled[np.argsort(-np.log2(sizes[shuffled]).astype(int), kind="stable")]
    large, small = order[:_PLACED_GROUPS], order[_PLACED_GROUPS:]
    labels_by_group, starts = labels[groups.argsort(kind="stable")], sizes.cumsum() - sizes

    fold_of = np.full(len(sizes), -1)
    small = small[labels_by_group[starts[small]].argsort(kind="stable")]
    fold_of[small] = np.arange(len(small)) % count
    held = np.zeros((count, len(totals)))
    is_dealt = fold_of[groups] >= 0
    np.add.at(held, (fold_of[groups[is_dealt]], labels[is_dealt]), 1)
    fold_sizes = held.sum(axis=1)

    for group in large.tolist():
        own, rows = np.unique(
            labels_by_group[starts[group] : starts[group] + sizes[group]], return_counts=True
        )
        added = held[:, own] @ (rows / totals[own])
        fold = fold_of[group] = np.lexsort((fold_sizes, added))[0]  # A tie goes to the smallest fold.
        held[fold, own] += rows
        fold_sizes[fold] += sizes[group]
    return fold_of


def grouped_split(groups: Ints, training_rows: int, random: Random | None) -> Fold:
    """Train on whole groups with about so many rows: random ones, or else those that come first."""
    _, first_rows, groups, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    order = first_rows.argsort() if random is None else random.permutation(len(sizes))
    (cut,) = cuts_near(sizes[order], [training_rows])
    rows = np.arange(len(groups)) if random is None else random.permutation(len(groups))
    trains = np.isin(groups[rows], order[:cut])
    return Fold(rows[trains], rows[~trains])

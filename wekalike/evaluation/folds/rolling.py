"""Folds that train on the past and test on what follows."""

import numpy as np

from wekalike.data.table import FoldKey
from wekalike.evaluation.folds.shuffled import Fold, Folds, cuts_near
from wekalike.runtime.arrays import Ints
from wekalike.runtime.errors import DataError


class RollingFolds(Folds):
    """Cuts time into ``count + 1`` stretches. Fold i trains on those up to i, and tests on the next.

    The stretches have about the same number of rows, and rows of one time are never parted. With a
    ``group``, a fold does not train on the groups that it tests on. Rows come in the order of time.
    """

    def __init__(self, time: FoldKey, count: int, group: FoldKey | None):
        self._order, self._group = time.codes.argsort(kind="stable"), group
        rows = len(self._order)
        self._cuts = [*_row_cuts(time, [rows * fold / (count + 1) for fold in range(1, count + 1)]), rows]

    def __len__(self) -> int:
        return len(self._cuts) - 1

    def __getitem__(self, fold: int) -> Fold:
        start, end = self._cuts[fold], self._cuts[fold + 1]
        return _groups_apart(self._order[:start], self._order[start:end], self._group)


def time_split(time: FoldKey, training_rows: int, group: FoldKey | None) -> Fold:
    """Train on about so many of the earliest rows, and test on the later ones."""
    order = time.codes.argsort(kind="stable")
    (cut,) = _row_cuts(time, [training_rows])
    return _groups_apart(order[:cut], order[cut:], group)


def _row_cuts(time: FoldKey, wanted: list[float]) -> list[int]:
    """Return places in the rows, sorted by time, that are near those wanted and lie between two times."""
    sizes = np.unique(time.codes, return_counts=True)[1]
    ends = sizes.cumsum()
    return [int(ends[cut - 1]) for cut in cuts_near(sizes, wanted)]


def _groups_apart(train: Ints, test: Ints, group: FoldKey | None) -> Fold:
    if group is None:
        return Fold(train, test)
    train = train[~np.isin(group.codes[train], group.codes[test])]
    if not len(train):
        raise DataError(
            f"every {group.name!r} among the earlier rows is also among the later ones, so none is left to "
            "train on. Use -time alone to predict the future of known groups, or -group alone for new groups."
        )
    return Fold(train, test)

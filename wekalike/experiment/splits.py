"""Which rows train and which test, in each run of an experiment."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wekalike.base.options import Option, OptionHandler
from wekalike.data.cells import codes_of
from wekalike.data.instances import Instances
from wekalike.evaluation.folds import Fold, Folds, folds_of, split_of
from wekalike.evaluation.folds.options import GROUP, TIME
from wekalike.java.numbers import trimmed
from wekalike.java.random import Random
from wekalike.runtime.arrays import Ints
from wekalike.runtime.errors import OptionError

DEFAULT_FOLDS = 10


class _Percentages(Option[tuple[float, ...]]):
    """Several percentages: a list in Python, and joined by commas on the command line."""

    def parse(self, text: str) -> list[float]:
        return [float(part) for part in text.split(",")]

    def convert(self, value: Any) -> tuple[float, ...]:
        if any(isinstance(part, bool) or not 0 < part <= 100 for part in value):
            raise ValueError(value)
        return tuple(sorted(set(map(float, value))))

    def allowed(self) -> str:
        return "a list of percentages above 0 and up to 100, such as 10,50,100"

    def text(self, value: tuple[float, ...]) -> str:
        return ",".join(trimmed(part, 6) for part in value)


class Split(NamedTuple):
    """One way to divide a data set. ``run`` and ``fold`` count from 1, and the run is the seed.

    It is a fold of a cross-validation if ``folds`` is set, and else a random split at ``percentage``.
    The model learns from ``training_percent`` of the training rows.
    """

    folds: int | None
    percentage: float | None
    run: int
    fold: int
    training_percent: float

    def key(self) -> str:
        """Return the text that stands for this split in the result store."""
        method = f"{self.folds} folds" if self.folds else f"split at {self.percentage!r}"
        return f"{method}, run {self.run}, fold {self.fold}, {self.training_percent!r}%"


class ExperimentSettings(OptionHandler):
    """The settings of an experiment, apart from its data sets and schemes."""

    runs = Option(
        10, "-runs", "How often to repeat. Run N has the folds of the seed N. With -time, 1.", minimum=1
    )
    folds: Option[int | None] = Option(
        None, "-x", f"The number of cross-validation folds (default {DEFAULT_FOLDS}).", kind=int, minimum=2
    )
    split_percentage: Option[float | None] = Option(
        None,
        "-split-percentage",
        "Train on this share of each class and test on the rest, in place of cross-validation.",
        kind=float,
        above=0,
        below=100,
    )
    group, time = GROUP, TIME
    learning_curve = _Percentages(
        None,  # type: ignore[arg-type]
        "-learning-curve",
        "Learn from each of these percentages of the training rows, such as 10,25,50,100.",
        metavar="LIST",
    )
    time_limit: Option[float | None] = Option(
        None,
        "-time-limit",
        "Stop a fold after this many seconds, and record it as failed.",
        kind=float,
        above=0,
    )

    def fold_count(self) -> int | None:
        """Return the number of folds, or None for random splits."""
        if self.split_percentage is None:
            return self.folds or DEFAULT_FOLDS
        if self.folds is not None:
            raise OptionError("folds (-x) and split_percentage (-split-percentage) exclude each other")
        return None

    def splits(self) -> list[Split]:
        """Return every split, in the order of the result rows."""
        folds = self.fold_count()
        return [
            Split(folds, self.split_percentage, run, fold, percent)
            for run in range(1, self.runs + 1)
            for fold in range(1, (folds or 1) + 1)
            for percent in self.learning_curve or (100.0,)
        ]


def folds_of_run(data: Instances, split: Split, shuffle_training: bool) -> Folds | Sequence[Fold]:
    """Return all folds of the run that a split belongs to."""
    if split.folds:
        folds = folds_of(data, split.folds, split.run, shuffle_training)
        if len(folds) < split.folds:  # As many folds as rows stand for one for each group or time.
            raise OptionError(f"the groups or times allow {len(folds)} folds (-x), not {split.folds}")
        return folds
    draw = random_split if data.fold_keys is None else split_of
    return [draw(data, split.percentage or 0, split.run)]


def random_split(data: Instances, percentage: float, run: int) -> Fold:
    """Split each class as Weka's Experimenter does: a share that is no whole number is rounded at random."""
    random, trains, tests = Random(run), [], []
    for rows in _by_class(data, random.permutation(len(data))):
        whole, fraction = divmod(len(rows) * percentage / 100, 1)
        size = int(whole) + (random.nextDouble() < fraction)
        trains.append(rows[:size])
        tests.append(rows[size:])
    train, test = np.concatenate(trains), np.concatenate(tests)
    if not (len(train) and len(test)):
        raise OptionError(
            f"in run {run}, a split at {percentage:g}% of {len(data)} rows leaves none to "
            f"{'test' if len(train) else 'train'} on. Choose a percentage nearer to 50."
        )
    return Fold(train[random.permutation(len(train))], test[random.permutation(len(test))])


def share_of(train: Ints, data: Instances, percent: float, seed: int) -> Ints:
    """Return ``percent`` of each class's training rows, rounded up. A share holds every smaller one."""
    shuffled = np.random.RandomState(seed).permutation(len(data))
    chosen = np.zeros(len(data), dtype=bool)
    for rows in _by_class(data, shuffled[np.isin(shuffled, train)]):
        chosen[rows[: math.ceil(len(rows) * percent / 100)]] = True
    return train[chosen[train]]


def _by_class(data: Instances, rows: Ints) -> list[Ints]:
    """Group rows by label, with the unlabelled last. A numeric class makes one group."""
    if not data.classAttribute().isNominal():
        return [rows]
    codes = codes_of(data.class_values()[rows], missing=data.numClasses())
    ends = np.bincount(codes, minlength=data.numClasses() + 1).cumsum()
    return np.split(rows[codes.argsort(kind="stable")], ends[:-1])

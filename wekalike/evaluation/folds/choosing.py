"""Choosing shuffled, grouped or rolling folds, by the keys that the data carries."""

import numpy as np

from wekalike.data.sampling.stratification import class_codes
from wekalike.data.table import FoldKeys
from wekalike.evaluation.folds.grouped import GroupedFolds, grouped_split
from wekalike.evaluation.folds.rolling import RollingFolds, time_split
from wekalike.evaluation.folds.shuffled import Fold, Folds, ShuffledFolds, generator, percentage_split
from wekalike.evaluation.predictions import Data
from wekalike.java.random import Random
from wekalike.runtime.errors import OptionError


def folds_of(data: Data, count: int, seed: int | Random | None = 1, shuffle_training: bool = True) -> Folds:
    """Return ``count`` folds, or raise an `OptionError` if the data does not allow so many.

    ``count=len(data)`` tests on one row, group or time in each fold. Without ``shuffle_training``, the
    training rows keep the order of the data. The ``seed`` None shuffles no rows, and deals groups as
    seed 1 does.
    """
    keys, nominal = data.fold_keys, data.header.class_attribute.isNominal()
    if keys is None:
        classes = class_codes(data.class_values()) if nominal else data.class_values()
        return ShuffledFolds(classes, nominal, count, seed, shuffle_training)
    most, reason = _most_folds(keys)
    count = most if count == len(data) else count
    if most < 2:
        raise OptionError(f"{reason}, which is too few for cross-validation")
    if not 2 <= count <= most:
        raise OptionError(f"{reason}, so the number of folds (-x) must be from 2 to {most}, not {count}")
    if keys.time is not None:
        return RollingFolds(keys.time, count, keys.group)
    assert keys.group is not None
    classes = data.class_values() if nominal else np.zeros(len(data))
    random = generator(1 if seed is None else seed)
    return GroupedFolds(keys.group.codes, classes, count, random, shuffle_training)


def inner_folds(
    data: Data, count: int, seed: int | Random | None = 1, shuffle_training: bool = True
) -> Folds:
    """Return the folds on which a wrapper tunes, stacks, selects or calibrates, from its training data.

    These are Weka's folds for the seed or generator. Under a test by groups or by time they are grouped or
    rolling too, so that the wrapper does not choose whatever best remembers a group. There are fewer than
    ``count`` if the rows, groups or times allow no more. Rolling folds never test on the earliest rows.

    >>> import wekalike
    >>> data = wekalike.read("datasets/iris.arff")
    >>> [(len(data.take(train)), len(test)) for train, test in inner_folds(data, 3, seed=1)]
    [(100, 50), (100, 50), (100, 50)]
    """
    most = len(data) if data.fold_keys is None else _most_folds(data.fold_keys)[0]
    return folds_of(data, min(count, most), seed, shuffle_training)


def split_of(data: Data, percent: float, seed: int | Random = 1, preserve_order: bool = False) -> Fold:
    """Train on ``percent`` of the rows, or as near to that as whole groups or times come."""
    keys = data.fold_keys
    if keys is None:
        return percentage_split(len(data), percent, seed, preserve_order)
    rows = len(percentage_split(len(data), percent, preserve_order=True).train)
    for key in (keys.group, keys.time):
        if key is not None and key.count_distinct() < 2:
            raise OptionError(f"{key.name!r} is the same in every row, so the rows cannot be split by it")
    if keys.time is not None:
        return time_split(keys.time, rows, keys.group)
    assert keys.group is not None
    return grouped_split(keys.group.codes, rows, None if preserve_order else generator(seed))


def refuse_repeated_time_folds(keys: FoldKeys | None, runs: int) -> None:
    """Raise an `OptionError` for several runs in the order of time, which would count each result again."""
    if runs > 1 and keys is not None and keys.time is not None:
        raise OptionError(
            f"the folds by {keys.time.name!r} are the same in every run, so -runs must be 1, not {runs}"
        )


def method_name(plain: str, keys: FoldKeys | None) -> str:
    """Add to the name of a test, such as "Cross-validation", how the keys divided the rows."""
    words = [plain]
    if keys is not None and keys.time is not None:
        words.append(f"testing on later rows by {keys.time.name!r}")
    if keys is not None and keys.group is not None:
        words.append(f"grouped by {keys.group.name!r}")
    return ", ".join(words)


def _most_folds(keys: FoldKeys) -> tuple[int, str]:
    """Return the largest number of folds, and what limits it."""
    if keys.time is not None:
        times = keys.time.count_distinct()
        return times - 1, f"{keys.time.name!r} has {times} distinct values, and the first is only trained on"
    assert keys.group is not None
    groups = keys.group.count_distinct()
    return groups, f"{keys.group.name!r} makes {groups} group{'s' * (groups != 1)}"

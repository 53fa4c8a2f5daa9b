"""Ways to divide a problem with many classes into problems with two.

A code is a matrix of members × labels. A member learns to tell the labels marked SECOND from those marked
FIRST, and never sees the rows of a label that is marked UNUSED.
"""

import numpy as np

from wekalike.java.random import Random
from wekalike.runtime.arrays import Ints

FIRST, SECOND, UNUSED = 0, 1, -1
# Weka draws a random code again, up to this many times, while a member or a label is all on one side.
_MOST_REDRAWS = 101


def one_against_all(labels: int) -> Ints:
    """Return the code with each label against the rest."""
    return np.eye(labels, dtype=np.intp)


def one_against_one(labels: int) -> Ints:
    """Return the code with a member for each pair of labels, in the order of ``np.triu_indices``."""
    first, second = np.triu_indices(labels, 1)
    code = np.full((len(first), labels), UNUSED)
    code[np.arange(len(code)), first], code[np.arange(len(code)), second] = FIRST, SECOND
    return code


def exhaustive(labels: int) -> Ints:
    """Return all 2^(labels − 1) − 1 divisions. Member t has the first label, and the binary digits of t."""
    numbers = np.arange(2 ** (labels - 1), 2**labels - 1)
    return np.asarray(numbers[:, None] >> np.arange(labels - 1, -1, -1) & 1)


def random_code(labels: int, members: int, random: Random) -> Ints:
    """Return a code in which each label's side is the toss of a coin."""
    for _ in range(_MOST_REDRAWS):
        code = (random.doubles(members * labels) >= 0.5).reshape(members, labels)
        if all((code.any(axis=axis) & ~code.all(axis=axis)).all() for axis in (0, 1)):
            break
    return code.astype(np.intp)

"""What a row's scores cost."""

from typing import Protocol

import numpy as np

from wekalike.runtime.arrays import Floats, Ints


class Loss(Protocol):
    """A convex loss of each row's scores.

    ``scores`` is classes × rows. If ``pinned``, there is one more class, whose score is always 0 and
    whose label is ``len(scores)``. So two classes have one score, which speaks for label 0.
    """

    def evaluate(self, scores: Floats, labels: Ints, pinned: bool) -> tuple[Floats, Floats]:
        """Return each row's loss, and its derivative by each score. ``scores`` may be overwritten.

        ``labels`` holds each row's class, and ``pinned`` is as described for `Loss`.
        """

    def curvature(self, scores: Floats, labels: Ints, pinned: bool) -> tuple[Floats, Floats | None]:
        """Return the second derivative by each score, and u, where that by scores j and k is −u[j]·u[k].

        u is None where the scores do not interact.

        ``scores``, ``labels`` and ``pinned`` are as for `evaluate`.
        """


class LogLoss:
    """Minus the log of the true class's softmax probability."""

    def evaluate(self, scores: Floats, labels: Ints, pinned: bool) -> tuple[Floats, Floats]:
        """Return the losses, and the probabilities less the 0/1 truth.

        ``scores``, ``labels`` and ``pinned`` are as for `Loss`.
        """
        if pinned and len(scores) == 1:
            return _two_classes(scores, labels)
        if pinned:
            scores = np.concatenate([scores, np.zeros((1, len(labels)))])
        truth = labels * np.intp(len(labels)) + np.arange(len(labels))
        scores -= np.maximum.reduce(scores)
        losses = -scores.take(truth)
        slopes = np.exp(scores, out=scores)
        total = np.add.reduce(slopes)
        losses += np.log(total)
        slopes /= total
        slopes.put(truth, slopes.take(truth) - 1)
        return losses, slopes[:-1] if pinned else slopes

    def curvature(self, scores: Floats, labels: Ints, pinned: bool) -> tuple[Floats, Floats | None]:
        """Return p·(1 − p), and p. ``scores``, ``labels`` and ``pinned`` are as for `Loss`."""
        if pinned and len(scores) == 1:
            odds = np.exp(-abs(scores))
            return odds / (1 + odds) ** 2, None
        chances = softmax(
            np.concatenate([scores, np.zeros((1, len(labels)), scores.dtype)]) if pinned else scores
        )
        chances = chances[: len(scores)]
        return chances * (1 - chances), chances


def softmax(scores: Floats) -> Floats:
    """Turn scores into probabilities along the first axis, without overflow."""
    chances: Floats = np.exp(scores - np.maximum.reduce(scores))
    chances /= np.add.reduce(chances)
    return chances


def _two_classes(scores: Floats, labels: Ints) -> tuple[Floats, Floats]:
    signs = np.subtract(labels + labels, 1, dtype=np.float64)
    against = scores[0]
    against *= signs  # the log odds of the wrong class
    # Past 40, log(1 + e^x) is x to the last bit.
    odds = np.minimum(against, 40.0)
    np.exp(odds, out=odds)
    losses = np.log1p(odds)
    np.maximum(losses, against, out=losses)
    signs *= odds
    odds += 1
    signs /= odds
    return losses, signs[None]

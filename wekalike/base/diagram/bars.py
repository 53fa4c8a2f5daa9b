"""The bar that shows what a leaf predicts, and the key that explains the bars."""

from collections.abc import Sequence

import numpy as np

from wekalike.base.diagram.shapes import FAINT_INK, Box, Picture, Text, text_width
from wekalike.base.exhibits import TreeDiagram
from wekalike.runtime.colours import SAFE_COLOURS
from wekalike.runtime.text import shortened

BAR_WIDTH = 54
LONGEST_LABEL = 30
KEY_LINE = 20
_BAR_HEIGHT = 14
_SWATCH_WIDTH = 20
_TRACK, _OTHERS = "#e8ecf0", "#b8c0c9"
# Further colours would look alike to many people, so the same ones come again with white stripes.
_MOST_STRIPES = 2


class ClassBars:
    """Bars that are divided among the classes, for the ``shown`` nodes of a diagram."""

    meaning = "Each bar shows a leaf's class shares."

    def __init__(self, diagram: TreeDiagram, shown: Sequence[int]):
        self.diagram = diagram
        self.present = np.flatnonzero(diagram.values[shown].any(axis=0)).tolist()
        most = len(SAFE_COLOURS) * (_MOST_STRIPES + 1)
        # Where there are few classes, each has the colour that it has in the other plots.
        marked: Sequence[int] = range(len(diagram.labels))
        if len(diagram.labels) > len(SAFE_COLOURS):
            weights = diagram.weights[shown] @ diagram.values[shown]
            marked = sorted(self.present, key=lambda label: -weights[label])[:most]
        self.marks = {label: mark for mark, label in enumerate(marked)}

    def bar(self, node: int, x: float, y: float) -> list[Box]:
        """Return a node's bar, with the greatest share first."""
        shares, boxes = self.diagram.values[node], []
        order = sorted((label for label in self.marks if shares[label] > 0), key=lambda label: -shares[label])
        start = x
        for label in order:
            boxes += _marked_box(self.marks[label], start, y, shares[label] * BAR_WIDTH)
            start += shares[label] * BAR_WIDTH
        return [_plain_box(x, y, BAR_WIDTH, _OTHERS), *boxes]

    def figures(self, node: int, weight: str) -> str:
        """Return the words after a node's prediction."""
        share = float(self.diagram.values[node].max())
        return f"{share if share > 1 - 1e-9 else min(share, 0.99):.0%} of {weight}"

    def details(self, node: int) -> list[str]:
        """Return a line for each of a node's likeliest classes."""
        shares = self.diagram.values[node]
        likeliest = np.argsort(-shares, kind="stable")[:8]
        return [f"{self.diagram.labels[at]}: {shares[at]:.1%}" for at in likeliest if shares[at] > 0]

    def add_key(self, picture: Picture, left: float, right: float, y: float) -> float:
        """Name the classes in lines from ``y`` down, and return the ``y`` of the next line."""
        entries = [(self.diagram.labels[at], self.marks[at]) for at in self.present if at in self.marks]
        if others := len(self.present) - len(entries):
            entries.append((f"{others:,} other class{'es' * (others > 1)}", -1))
        x = left
        for label, mark in entries:
            name = shortened(label, LONGEST_LABEL)
            width = _SWATCH_WIDTH + 5 + text_width(name)
            if x > left and x + width > right:
                x, y = left, y + KEY_LINE
            is_other = mark < 0
            swatch = [_plain_box(x, y, _SWATCH_WIDTH, _OTHERS)]
            picture.boxes += swatch if is_other else _marked_box(mark, x, y, _SWATCH_WIDTH)
            picture.texts.append(Text(x + _SWATCH_WIDTH + 5, y, name, tip=label))
            x += width + 16
        return y + KEY_LINE


class MeanBars:
    """Bars that grow from the lowest mean of the ``shown`` nodes to the highest."""

    meaning = "Each bar shows the mean of a leaf's n rows."

    def __init__(self, diagram: TreeDiagram, shown: Sequence[int]):
        self.diagram, self.means = diagram, diagram.values[:, 0]
        self.lowest = min(shown, key=self.means.__getitem__)
        self.highest = max(shown, key=self.means.__getitem__)

    def bar(self, node: int, x: float, y: float) -> list[Box]:
        """Return a node's bar, which is never quite empty."""
        low, high = self.means[self.lowest], self.means[self.highest]
        part = (self.means[node] - low) / (high - low) if high > low else 1
        filled = _plain_box(x, y, 2 + part * (BAR_WIDTH - 2), SAFE_COLOURS[0])
        return [_plain_box(x, y, BAR_WIDTH, _TRACK), filled]

    def figures(self, node: int, weight: str) -> str:
        """Return the words after a node's prediction."""
        return f"n = {weight}"

    def details(self, node: int) -> list[str]:
        """Return the line that gives a node's mean."""
        return [f"Mean: {self.diagram.predictions[node]}"]

    def add_key(self, picture: Picture, left: float, right: float, y: float) -> float:
        """Show the shortest and the longest bar at ``y``, and return the ``y`` of the next line."""
        for node in dict.fromkeys((self.lowest, self.highest)):
            picture.boxes += self.bar(node, left, y)
            picture.texts.append(Text(left + BAR_WIDTH + 5, y, self.diagram.predictions[node], FAINT_INK))
            left = picture.texts[-1].end + 16
        return y + KEY_LINE


def _plain_box(x: float, y: float, width: float, fill: str) -> Box:
    return Box(x, y - _BAR_HEIGHT / 2, width, _BAR_HEIGHT, fill)


def _marked_box(mark: int, x: float, y: float, width: float) -> list[Box]:
    stripes, colour = divmod(mark, len(SAFE_COLOURS))
    box = _plain_box(x, y, width, SAFE_COLOURS[colour])
    heights = [box.y + _BAR_HEIGHT * stripe / (stripes + 1) for stripe in range(1, stripes + 1)]
    return [box, *(Box(x, height - 1, width, 2, "white") for height in heights)]

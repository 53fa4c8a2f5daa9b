"""Where each part of a tree's picture goes, and which parts of a large tree are folded.

The tree grows from left to right, with one line for each leaf. Names can then be long, and more leaves make
the picture taller and not wider.
"""

import heapq
import textwrap

import numpy as np

from wekalike.base.diagram.bars import BAR_WIDTH, KEY_LINE, LONGEST_LABEL, ClassBars, MeanBars
from wekalike.base.diagram.shapes import FAINT_INK, INK, Box, Line, Picture, Text, text_width
from wekalike.base.exhibits import TreeDiagram
from wekalike.runtime.errors import OptionError
from wekalike.runtime.text import rounded, shortened

USUAL_LEAVES = 64
# By default, a node is folded if its branches would end further right than this. A page then scales the
# picture down by little or nothing.
_USUAL_REACH = 1330
# A tree with few enough leaves may go further, since seeing all of it is worth some scrolling.
_SMALL_TREES_REACH = 1900
_FIGURES_WIDTH = 240  # of what may follow the prediction of a folded node
# Of a node with more branches than this, the heaviest are drawn if there is no room for all.
_MANY_BRANCHES = 16

_MARGIN = 12
_LEAST_WIDTH = 480
_ROW = 25
_TEST_HEIGHT = 20
_PADDING = 5
_STEM = 7  # from a test to the upright line that joins its branches
_TEST_FILL, _TEST_OUTLINE = "#f4f6f8", "#9aa7b4"


def lay_out(diagram: TreeDiagram, max_leaves: int | None = None, node: int = 0) -> Picture:
    """Return the picture of the tree under ``node``.

    The heaviest nodes are opened until there are ``max_leaves`` lines, and the others are folded into one
    line each. By default there are up to `USUAL_LEAVES`, and nodes too deep for a page are folded too.
    """
    if not 0 <= node < len(diagram.parents):
        raise OptionError(f"the tree has no node {node}: its nodes are 0 to {len(diagram.parents) - 1}")
    if max_leaves is not None and max_leaves < 2:
        raise OptionError(f"max_leaves must be at least 2, not {max_leaves}")
    layout = _Layout(diagram, node)
    reach = _SMALL_TREES_REACH if layout.leaf_counts[node] <= USUAL_LEAVES else _USUAL_REACH
    layout.open_nodes(max_leaves or USUAL_LEAVES, reach if max_leaves is None else np.inf)
    return layout.draw()


class _Layout:
    def __init__(self, diagram: TreeDiagram, root: int):
        self.diagram, self.root = diagram, root
        self.children: list[list[int]] = [[] for _ in diagram.parents]
        for child, parent in enumerate(diagram.parents[1:], 1):
            self.children[parent].append(child)
        self.leaf_counts = [int(not children) for children in self.children]
        for child in range(len(self.children) - 1, 0, -1):
            self.leaf_counts[diagram.parents[child]] += self.leaf_counts[child]

        self.opened: dict[int, list[int]] = {}  # the children that are drawn
        self.x = {root: float(_MARGIN)}
        self.y: dict[int, float] = {}
        self.picture = Picture(diagram.title)

    def open_nodes(self, max_leaves: int, reach: float) -> None:
        """Choose the nodes to draw, the heaviest first, and place them from left to right."""
        weights = self.diagram.weights
        spare_lines = max_leaves - 1
        waiting = [(0.0, self.root)]
        while waiting:
            _, node = heapq.heappop(waiting)
            drawn = self._fitting_children(node, spare_lines + 1)
            if not drawn:
                continue
            widest = max(text_width(self._branch(child)) for child in drawn)
            x = self._fork(node) + widest + 2 * _PADDING
            if x + max(map(self._end_width, drawn)) > reach and node != self.root:
                continue
            self.opened[node] = drawn
            spare_lines -= len(drawn) - (len(drawn) == len(self.children[node]))
            for child in drawn:
                self.x[child] = x
                heapq.heappush(waiting, (-weights[child], child))

    def _fitting_children(self, node: int, lines: int) -> list[int]:
        """Return all of a node's children, or the heaviest with one line left for the others, or none."""
        children = self.children[node]
        if len(children) <= lines:
            return children
        if node != self.root and min(len(children), lines) < _MANY_BRANCHES:
            return []
        # Half of the lines stay free for the nodes further down.
        heaviest = sorted(children, key=lambda child: -self.diagram.weights[child])[: lines // 2]
        return sorted(heaviest)

    def _branch(self, node: int) -> str:
        return shortened(self.diagram.branches[node], LONGEST_LABEL)

    def _test(self, node: int) -> str:
        return shortened(self.diagram.tests[node], LONGEST_LABEL)

    def _prediction(self, node: int) -> str:
        return shortened(self.diagram.predictions[node], LONGEST_LABEL)

    def _end_width(self, node: int) -> float:
        """Return about how much room a node needs as a leaf, or folded."""
        figures = _FIGURES_WIDTH if self.children[node] else _FIGURES_WIDTH / 3
        return BAR_WIDTH + text_width(self._prediction(node), is_bold=True) + figures

    def _fork(self, node: int) -> float:
        """Return the x at which a node's branches part."""
        return self.x[node] + text_width(self._test(node), is_bold=True) + 2 * _PADDING + _STEM

    def draw(self) -> Picture:
        """Draw the opened nodes, and the key below them."""
        ends = sorted(node for node in self.x if node not in self.opened)
        bars = (ClassBars if self.diagram.labels else MeanBars)(self.diagram, ends)
        y = _MARGIN + _ROW / 2
        # A node comes up twice: before its children are placed, and after.
        waiting = [(self.root, False)]
        while waiting:
            node, is_after_children = waiting.pop()
            if node not in self.opened:
                self._draw_end(node, y, bars)
                y += _ROW
            elif not is_after_children:
                waiting += [(node, True), *((child, False) for child in reversed(self.opened[node]))]
            else:
                y += _ROW * self._draw_other_branches(node, y)
                self._draw_test(node, bars)

        picture = self.picture
        right = max(_LEAST_WIDTH, *(text.end for text in picture.texts))
        y = bars.add_key(picture, _MARGIN, right, y + 8)
        for line in textwrap.wrap(self._note(ends, bars.meaning), int((right - _MARGIN) / text_width("n"))):
            picture.texts.append(Text(_MARGIN, y, line, FAINT_INK))
            y += KEY_LINE - 4
        picture.width, picture.height = right + _MARGIN, y
        return picture

    def _note(self, ends: list[int], meaning: str) -> str:
        sentences = [self.diagram.caption, meaning, "Thicker lines carry more training rows."]
        if self.root:
            sentences.insert(0, f"This is the part under node {self.root}.")
        total = self.leaf_counts[self.root]
        if folded := total - sum(not self.children[node] for node in ends):
            sentences.append(
                f"{folded:,} of the {total:,} leaves are folded; plot_tree's node and max_leaves show them."
            )
        return " ".join(filter(None, sentences))

    def _tip(self, node: int, bars: ClassBars | MeanBars) -> str:
        heading = f"Node {node}: {_rows(self.diagram.weights[node])}"
        return "\n".join(filter(None, [self.diagram.tests[node], heading, *bars.details(node)]))

    def _draw_end(self, node: int, y: float, bars: ClassBars | MeanBars) -> None:
        """Draw a leaf, or a folded node as the leaf that it would be."""
        self.y[node] = y
        x, weight, picture = self.x[node], self.diagram.weights[node], self.picture
        if weight > 0:
            picture.boxes += bars.bar(node, x, y)
            x += BAR_WIDTH
        name, ink = self._prediction(node), INK if weight > 0 else FAINT_INK
        prediction = Text(x + _PADDING, y, name, ink, is_bold=weight > 0, tip=self._tip(node, bars))
        words = bars.figures(node, _weight_text(weight)) if weight > 0 else "(no rows)"
        figures = Text(prediction.end + 2 * _PADDING, y, words, FAINT_INK)
        picture.texts += [prediction, figures]
        if self.children[node]:
            self._draw_folded(
                figures.end + 2 * _PADDING, y, f"node {node}: {self.leaf_counts[node]:,} leaves"
            )

    def _draw_folded(self, x: float, y: float, words: str) -> None:
        text = Text(x + _PADDING, y, f"+ {words}", FAINT_INK)
        self.picture.boxes.append(Box(x, y - 8, text.end + _PADDING - x, 16, "white", _TEST_OUTLINE, 8))
        self.picture.texts.append(text)

    def _draw_other_branches(self, node: int, y: float) -> bool:
        """Draw one line for the branches that a node has no room for, and tell whether there are any."""
        others = list(set(self.children[node]) - set(self.opened[node]))
        if others:
            fork, weight = self._fork(node), self.diagram.weights[others].sum()
            self.picture.lines.append(
                Line([(fork, self.y[self.opened[node][-1]]), (fork, y), (fork + _STEM, y)], 1)
            )
            self._draw_folded(fork + _STEM, y, f"{len(others):,} more branches, with {_rows(weight)}")
        return bool(others)

    def _draw_test(self, node: int, bars: ClassBars | MeanBars) -> None:
        """Draw a node whose children are placed, midway between them, with its branches."""
        children, picture, weights = self.opened[node], self.picture, self.diagram.weights
        x, fork = self.x[node], self._fork(node)
        y = self.y[node] = (self.y[children[0]] + self.y[children[-1]]) / 2
        top = y - _TEST_HEIGHT / 2
        picture.boxes.append(Box(x, top, fork - _STEM - x, _TEST_HEIGHT, _TEST_FILL, _TEST_OUTLINE, 4))
        picture.texts.append(Text(x + _PADDING, y, self._test(node), is_bold=True, tip=self._tip(node, bars)))
        for child in children:
            end = self.y[child]
            width = 0.7 + 2.8 * np.sqrt(weights[child] / (weights[self.root] or 1))
            picture.lines.append(
                Line([(fork - _STEM, y), (fork, y), (fork, end), (self.x[child], end)], width)
            )
            above = end - 8 - width / 2
            picture.texts.append(
                Text(fork + _PADDING, above, self._branch(child), tip=self.diagram.branches[child])
            )


def _weight_text(weight: float) -> str:
    return f"{weight:,.0f}" if weight >= 100 else rounded(weight, 3)


def _rows(weight: float) -> str:
    return f"{_weight_text(weight)} {'row' if weight == 1 else 'rows'}"

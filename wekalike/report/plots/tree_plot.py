"""A tree's picture on matplotlib's axes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wekalike.base.classifier import Classifier
from wekalike.base.diagram.layout import lay_out
from wekalike.base.diagram.shapes import FONT_SIZE, Picture
from wekalike.base.exhibits import TreeDiagram
from wekalike.report.plots.drawing import literal
from wekalike.runtime.colours import GREY
from wekalike.runtime.errors import CapabilityError, import_extra

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PIXELS_PER_INCH, _POINTS_PER_INCH = 96, 72


def plot_tree(
    model: Classifier, ax: Axes | None = None, *, max_leaves: int | None = None, node: int = 0, tree: int = 0
) -> Axes:
    """Draw a trained tree with each leaf's class shares or mean, on ``ax`` or on a figure of fitting size.

    Beyond ``max_leaves`` leaves, the parts with the fewest rows are folded; by default, so is whatever
    would not fit a page. ``node`` draws only the part under that node, and ``tree`` chooses a forest's tree.

    ``model`` is a tree, a forest, or a wrapper around one.
    """
    model.trained_header()
    if not hasattr(model.unwrapped(), "diagram"):
        raise CapabilityError(
            f"{model.unwrapped().title()} has no tree to draw. J48, REPTree, RandomTree and RandomForest do."
        )
    return draw_tree(model.diagram(tree), ax, max_leaves, node)  # type: ignore[attr-defined]


def draw_tree(diagram: TreeDiagram, ax: Axes | None, max_leaves: int | None = None, node: int = 0) -> Axes:
    """Draw a diagram, scaled to fit the axes."""
    picture = lay_out(diagram, max_leaves, node)
    if ax is None:
        size = picture.width / _PIXELS_PER_INCH, picture.height / _PIXELS_PER_INCH
        ax = import_extra("matplotlib.pyplot", "plot").figure(figsize=size).add_axes((0, 0, 1, 1))
    ax.set(xlim=(0, picture.width), ylim=(picture.height, 0), aspect="equal")
    ax.set_axis_off()
    ax.apply_aspect()
    _draw_shapes(ax, picture, ax.bbox.width / ax.figure.dpi * _POINTS_PER_INCH / picture.width)
    return ax


def _draw_shapes(ax: Axes, picture: Picture, points_per_pixel: float) -> None:
    from matplotlib.collections import LineCollection, PatchCollection
    from matplotlib.patches import FancyBboxPatch

    widths = [line.width * points_per_pixel for line in picture.lines]
    lines = [line.points for line in picture.lines]
    ax.add_collection(LineCollection(lines, colors=GREY, linewidths=widths, zorder=1))
    boxes = [
        FancyBboxPatch(
            (box.x, box.y),
            box.width,
            box.height,
            f"round,pad=0,rounding_size={box.radius}",
            facecolor=box.fill,
            edgecolor=box.outline,
            linewidth=points_per_pixel,
        )
        for box in picture.boxes
    ]
    ax.add_collection(PatchCollection(boxes, match_original=True, zorder=2))
    for text in picture.texts:
        ax.text(
            text.x,
            text.y,
            literal(text.text),
            color=text.colour,
            fontsize=FONT_SIZE * points_per_pixel,
            fontweight="bold" if text.is_bold else "normal",
            va="center_baseline",
            in_layout=False,
        )

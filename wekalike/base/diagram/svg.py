"""A tree's picture as SVG that runs no script and loads nothing."""

import html
import re

from wekalike.base.diagram.layout import lay_out
from wekalike.base.diagram.shapes import FONT_SIZE, Box, Line, Text
from wekalike.base.exhibits import TreeDiagram
from wekalike.runtime.colours import GREY
from wekalike.runtime.text import printable

# A page that is narrower than this part of the picture scrolls, so that the texts stay legible.
_LEAST_SCALE = 0.8
_NOT_CHARACTERS = re.compile("[\ud800-\udfff\ufffe\uffff]")


def tree_svg(diagram: TreeDiagram, max_leaves: int | None = None, node: int = 0) -> str:
    """Return an ``svg`` element, which can be a file or go into a page. The arguments are `lay_out`'s."""
    picture = lay_out(diagram, max_leaves, node)
    width, height = round(picture.width), round(picture.height)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" role="img" aria-label="{_escaped(picture.title)}" '
            f'style="min-width: {round(_LEAST_SCALE * width)}px" '
            f'font-family="DejaVu Sans, Verdana, sans-serif" font-size="{FONT_SIZE}">',
            # A notebook may be dark.
            _box(Box(0, 0, width, height, "white")),
            *map(_line, picture.lines),
            *map(_box, picture.boxes),
            *map(_text, picture.texts),
            "</svg>",
        ]
    )


def _escaped(text: str) -> str:
    return html.escape(_NOT_CHARACTERS.sub("\ufffd", printable(text, keep="\n")))


def _line(line: Line) -> str:
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in line.points)
    return f'<polyline points="{points}" fill="none" stroke="{GREY}" stroke-width="{line.width:.1f}"/>'


def _box(box: Box) -> str:
    return (
        f'<rect x="{box.x:.1f}" y="{box.y:.1f}" width="{box.width:.1f}" height="{box.height:.1f}" '
        f'rx="{box.radius:g}" fill="{box.fill}" stroke="{box.outline}"/>'
    )


def _text(text: Text) -> str:
    weight = ' font-weight="bold"' if text.is_bold else ""
    tip = f"<title>{_escaped(text.tip)}</title>" if text.tip else ""
    baseline = text.y + 0.35 * FONT_SIZE
    return (
        f'<text x="{text.x:.1f}" y="{baseline:.1f}" fill="{text.colour}"{weight}>'
        f"{_escaped(text.text)}{tip}</text>"
    )

"""What a page is made of, apart from its HTML: sections of pictures, tables and trees."""

from __future__ import annotations

import base64
import io
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from wekalike.report.html import render
from wekalike.report.tables import TextTable
from wekalike.runtime.errors import import_extra
from wekalike.runtime.files import FilePath, replacing
from wekalike.runtime.version import VERSION

_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "wekalike", "font.size": 9, "text.hinting": "no_hinting"}
# matplotlib's style is one setting for the whole process, so threads take turns to draw.
_drawing = threading.Lock()


class EmbeddedPicture(NamedTuple):
    """A drawing as SVG in base 64, and the width in pixels below which it cannot be read."""

    title: str
    svg: str
    least_width: int
    caption: str


class Section(NamedTuple):
    """A part of a page. ``trees`` holds SVG elements, whose texts are already escaped."""

    title: str
    pictures: Sequence[EmbeddedPicture] = ()
    tables: Sequence[TextTable] = ()
    trees: Sequence[str] = ()


class Page(NamedTuple):
    """A whole report. ``figures`` holds its headline numbers by name, and ``model`` a model's text."""

    title: str
    subtitle: str
    cautions: Sequence[str]
    sections: Sequence[Section]
    figures: Mapping[str, str] = {}
    model: str = ""

    def write(self, path: FilePath) -> None:
        """Write one HTML file that needs no network and runs no script."""
        html = render("page.html", version=VERSION, **self._asdict())
        with replacing(path) as stream:
            stream.write(html.encode(errors="replace"))


def picture(draw: Callable[..., Any], width: float, height: float, caption: str = "") -> EmbeddedPicture:
    """Draw on axes of so many inches. The picture grows around them to hold the longest names."""
    style, svg = import_extra("matplotlib.style", "plot"), io.BytesIO()
    from matplotlib.figure import Figure

    with _drawing, style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((width, height))
        ax = draw(ax=figure.add_axes((0, 0, 1, 1)))
        box = figure.get_tightbbox().padded(0.08)
        figure.savefig(svg, format="svg", bbox_inches=box, metadata={"Date": None, "Creator": None})
    title = ax.get_title("left").replace(r"\$", "$")
    return EmbeddedPicture(
        title, base64.b64encode(svg.getvalue()).decode(), int(box.width * 84 + 30), caption
    )

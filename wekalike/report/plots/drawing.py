"""What the plots share: axes, colours, and users' text that stays text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from wekalike.runtime.colours import SAFE_COLOURS
from wekalike.runtime.errors import import_extra
from wekalike.runtime.text import shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLOURS = (*SAFE_COLOURS, "#7a4fbf", "#8c564b", "#a3a827")
_LINES, _MARKERS = ("-", "--", ":", "-."), "o^sD"


def axes_or_new(ax: Axes | None, title: str, x: str = "", y: str = "") -> Axes:
    """Title and label the given axes, or those of a new pyplot figure."""
    axes: Axes = ax or import_extra("matplotlib.pyplot", "plot").figure(layout="constrained").add_subplot()
    axes.set_title(plain(title, 50), loc="left", fontweight="bold", fontsize="medium")
    axes.set(xlabel=plain(x, 50), ylabel=plain(y, 40))
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def plain(text: object, most: int = 32) -> str:
    """Return text `shortened` and `literal`."""
    return literal(shortened(text, most))


def literal(text: str) -> str:
    """Keep matplotlib from reading text as mathematics."""
    return text.replace("$", r"\$")


def colour(position: int) -> str:
    """Return the colour of a class or scheme."""
    return _COLOURS[position % len(_COLOURS)]


def line_style(position: int) -> dict[str, Any]:
    """Return a colour, and dashes that change whenever the colours start again."""
    return {"color": colour(position), "linestyle": _LINES[position // len(_COLOURS) % len(_LINES)]}


def marker(position: int) -> str:
    """Return a shape that changes whenever the colours start again."""
    return _MARKERS[position // len(_COLOURS) % len(_MARKERS)]


def legend(ax: Axes, handles: Sequence[Any], names: Sequence[str], place: Any = None) -> None:
    """Name some artists: at ``place`` if they are few, and else beside the axes."""
    if place and len(handles) <= 4:
        ax.legend(handles, names, loc=place, fontsize="small", framealpha=0.85, edgecolor="none")
    elif handles:
        ax.legend(handles, names, loc="upper left", bbox_to_anchor=(1, 1), fontsize="x-small", frameon=False)

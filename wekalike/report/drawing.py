"""What the plots share: axes, colours, and users' text that stays text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from wekalike.report.tables import one_line
from wekalike.runtime.errors import import_extra

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GREY = "#7b8794"
# The first seven are Okabe and Ito's, which people with colour blindness can tell apart.
_COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222"),
    *("#7a4fbf", "#8c564b", "#a3a827"),
)
_LINES, _MARKERS = ("-", "--", ":", "-."), "o^sD"


def axes_or_new(ax: Axes | None, title: str, x: str = "", y: str = "") -> Axes:
    """Title and label the given axes, or those of a new pyplot figure."""
    axes: Axes = ax or import_extra("matplotlib.pyplot", "plot").figure(layout="constrained").add_subplot()
    axes.set_title(plain(title, 50), loc="left", fontweight="bold", fontsize="medium")
    axes.set(xlabel=plain(x, 50), ylabel=plain(y, 40))
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def plain(text: object, most: int = 32) -> str:
    """Shorten text in the middle, and keep matplotlib from reading it as mathematics."""
    line = one_line(text)
    if len(line) > most:
        line = f"{line[: most // 2]}…{line[most // 2 + 1 - most :]}"
    return line.replace("$", r"\$")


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

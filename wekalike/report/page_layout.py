"""Fitting a table to a printed page: how wide its columns are, where its cells wrap and where it is cut.

Widths are in ems. They are estimates for Computer Modern that err on the wide side.
"""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

PAGE_WIDTH = 40.0  # The text of LaTeX's article class, in the size of footnotes.
COLUMN_GAP = 1.0
_WIDEST_FIGURE, _WIDEST_HEAD_WORD, _NARROWEST_TEXT = 12.0, 7.0, 9.0
_WIDTHS = {
    **dict.fromkeys("abcdeghknopqsuvxyz", 0.54),
    **dict.fromkeys("0123456789", 0.5),
    **dict.fromkeys(" .,:;!'ijl[]", 0.32),
    **dict.fromkeys("frt()-I", 0.39),
    **dict.fromkeys("mMW%@æÆœŒ—", 1.03),
}
_USUAL_WIDTH, _CODE_WIDTH = 0.78, 5.0  # The second is for a character that is written as [U+65E5].
# Where a word may be cut, from best to worst: after punctuation or between words in camelCase, and anywhere.
_CUTS = (re.compile(r"(?<=[._/=,:])|(?<=[a-z])(?=[A-Z])"), re.compile(""))


class Layout(NamedTuple):
    """Each column's width, and the columns of each panel. Panels go one below the other."""

    widths: list[float]
    panels: list[list[int]]

    def width(self) -> float:
        """Return the width of the widest panel."""
        return max(_total([self.widths[column] for column in panel]) for panel in self.panels)


def width_of(text: str) -> float:
    """Return about how wide a text is."""
    letters = (sign for sign in unicodedata.normalize("NFD", text) if not unicodedata.combining(sign))
    return sum(
        _WIDTHS.get(sign, _USUAL_WIDTH if sign.isascii() or sign in "±×" else _CODE_WIDTH) for sign in letters
    )


def pieces(word: str, width: float, cuts: Sequence[re.Pattern[str]] = _CUTS) -> list[str]:
    """Cut a word, if it is wider than ``width``, into pieces that are not."""
    if width_of(word) <= width or not cuts:
        return [word]
    return [piece for part in cuts[0].split(word) if part for piece in pieces(part, width, cuts[1:])]


def wrapped(text: str, width: float) -> list[str]:
    """Break a text into lines of at most ``width``."""
    if width_of(text) <= width:
        return [text]
    lines = [""]
    for word in text.split():
        for position, piece in enumerate(pieces(word, width)):
            longer = f"{lines[-1]} {piece}" if lines[-1] and not position else lines[-1] + piece
            if lines[-1] and width_of(longer) > width:
                lines.append(piece)
            else:
                lines[-1] = longer
    return lines


def layout_of(head: Sequence[str], cell_widths: Sequence[float], text_columns: int) -> Layout:
    """Plan a table whose columns have these heads, and cells that are at most so wide.

    One that is too wide first wraps its heads, and then its ``text_columns``. If that is not enough, the
    figures are divided among panels, each of which repeats the text columns.
    """
    widths = [max(width_of(name), width) for name, width in zip(head, cell_widths, strict=True)]
    if _total(widths) <= PAGE_WIDTH:
        return Layout(widths, [list(range(len(head)))])

    words = [min(max(map(width_of, name.split()), default=0), _WIDEST_HEAD_WORD) for name in head]
    widths = list(map(max, words, cell_widths))
    texts, figures = widths[:text_columns], [min(width, _WIDEST_FIGURE) for width in widths[text_columns:]]
    limit = PAGE_WIDTH
    while limit > _NARROWEST_TEXT and _total([*texts, *figures]) > PAGE_WIDTH:
        limit -= 1
        texts = [min(width, limit) for width in texts]

    room = PAGE_WIDTH - _total(texts)
    runs = _runs(figures, room, len(figures))
    # Panels of about equal size look better than a full one and a remainder.
    even = _runs(figures, room, math.ceil(len(figures) / len(runs)))
    panels = [
        [*range(text_columns), *(text_columns + column for column in run)]
        for run in (even if len(even) == len(runs) else runs)
    ]
    return Layout([*texts, *figures], panels)


def _runs(widths: Sequence[float], room: float, most: int) -> list[list[int]]:
    """Divide columns into runs of at ``most`` so many, which fit the ``room``."""
    runs: list[list[int]] = [[]]
    for column in range(len(widths)):
        longer = [*runs[-1], column]
        if runs[-1] and (len(longer) > most or _total([widths[at] for at in longer]) > room):
            runs.append([])
        runs[-1].append(column)
    return runs


def _total(widths: Sequence[float]) -> float:
    return sum(widths) + COLUMN_GAP * len(widths)

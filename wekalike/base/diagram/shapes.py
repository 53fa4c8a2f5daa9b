"""What a picture is made of. Lengths are in pixels, from the top left corner."""

import unicodedata
from dataclasses import dataclass, field
from typing import NamedTuple

FONT_SIZE = 12
INK = "#1d2733"
FAINT_INK = "#556270"


class Box(NamedTuple):
    """A filled rectangle, with rounded corners if ``radius`` is above 0."""

    x: float
    y: float
    width: float
    height: float
    fill: str
    outline: str = "none"
    radius: float = 0


class Line(NamedTuple):
    """Straight strokes through some points."""

    points: list[tuple[float, float]]
    width: float


class Text(NamedTuple):
    """One line that starts at ``x`` and is centred on ``y``. ``tip`` shows when the pointer rests on it."""

    x: float
    y: float
    text: str
    colour: str = INK
    is_bold: bool = False
    tip: str = ""

    @property
    def end(self) -> float:
        """About where the text ends."""
        return self.x + text_width(self.text, self.is_bold)


@dataclass
class Picture:
    """Lines, boxes over them, and texts over those."""

    title: str
    width: float = 0
    height: float = 0
    lines: list[Line] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)


def text_width(text: str, is_bold: bool = False) -> float:
    """Estimate a text's width in a font like Helvetica. The real font is up to the reader's browser."""
    return sum(map(_ems, text)) * FONT_SIZE * (1.09 if is_bold else 1)


def _ems(character: str) -> float:
    if character in " .,:;'!|()[]/-fijlrtI":
        return 0.32
    if character in "mwMW%@…—" or unicodedata.east_asian_width(character) in "WF":
        return 0.9 if character.isascii() else 1.0
    return 0.73 if character.isupper() else 0.58

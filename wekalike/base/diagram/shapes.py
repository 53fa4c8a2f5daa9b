"""What a picture is made of. Lengths are in pixels, from the top left corner."""

import unicodedata
from dataclasses import dataclass, field
from typing import NamedTuple

FONT_SIZE = 11
INK = "#1d2733"
FAINT_INK = "#556270"
# In ems, for the characters that are much narrower or wider than most.
_WIDTHS = {" .,:;'|/ijlIJ": 0.31, "!()[]-frt": 0.39, "cszk": 0.55, "<>=+&#w": 0.84, "mMW%@…—": 0.98}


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
    """Estimate a text's width in DejaVu Sans. Where a browser lacks that font, its stand-in is narrower."""
    return sum(map(_ems, text)) * FONT_SIZE * (1.14 if is_bold else 1)


def _ems(character: str) -> float:
    for characters, width in _WIDTHS.items():
        if character in characters:
            return width
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return 0.72 if character.isupper() else 0.63

"""Text for people to read: lists of names, aligned tables, and users' text made safe for a terminal."""

import re
from collections.abc import Container, Sequence

# Control characters, Unicode's line separators, and the marks that reverse the direction of writing.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def listing(names: Sequence[str], most: int = 5) -> str:
    """Quote some names for a message: ``'a', 'b' and 3 more``."""
    shown = ", ".join(repr(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def printable(text: str, keep: str = "") -> str:
    r"""Spell out control characters, so that a terminal shows them and does not obey them.

    Those in ``keep`` stay as they are: pass ``"\n\t"`` for a whole report.

    >>> print(printable("red\x1b[2J"))
    red\x1b[2J
    """
    return _CONTROLS.sub(lambda found: found[0] if found[0] in keep else repr(found[0])[1:-1], text)


def column_widths(rows: Sequence[Sequence[str]]) -> list[int]:
    """Return the length of each column's longest cell, as `table_lines` will show it."""
    widths = [0] * max(map(len, rows), default=0)
    for row in rows:
        for column, cell in enumerate(row):
            widths[column] = max(widths[column], len(printable(cell)))
    return widths


def table_lines(
    rows: Sequence[Sequence[str]],
    *,
    left: Container[int] = (0,),
    widths: Sequence[int] | None = None,
    gap: str = "  ",
    strip: bool = True,
) -> list[str]:
    """Pad the cells of a table into columns, and return one line for each row.

    The columns whose positions are in ``left`` are aligned left, and the others right. Each is as wide as
    its longest cell, unless ``widths`` says otherwise; a longer cell is never cut. ``gap`` stands between
    columns, and ``strip`` removes the spaces that end a line. A row may have fewer cells than the others.
    Every cell is made `printable`.

    >>> table_lines([["label", "rows"], ["no", "5"]])
    ['label  rows', 'no        5']
    """
    if widths is None:
        widths = column_widths(rows)
    lines = []
    for row in rows:
        cells = [
            cell.ljust(widths[column]) if column in left else cell.rjust(widths[column])
            for column, cell in enumerate(map(printable, row))
        ]
        line = gap.join(cells)
        lines.append(line.rstrip(" ") if strip else line)
    return lines


def one_line(text: object) -> str:
    """Return text with single spaces for its line breaks, and other control characters spelled out."""
    return printable(" ".join(str(text).split()))


def shortened(text: object, most: int) -> str:
    """Return text on `one_line` of at most ``most`` characters, leaving out the middle if need be."""
    line = one_line(text)
    return line if len(line) <= most else f"{line[: most // 2]}…{line[most // 2 + 1 - most :]}"


def cut_short(text: str, most: int = 300_000) -> str:
    """Return as much of a long text, such as a large model's, as a page or a notebook should hold."""
    return text if len(text) <= most else f"{text[:most]}\n(cut short)"


def rounded(value: float, digits: int) -> str:
    """Write a number to so many significant digits, but with all of those before the point.

    >>> rounded(1234567.8, 4), rounded(0.000123456, 4)
    ('1234568', '0.0001235')
    """
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value:.{digits}g}"

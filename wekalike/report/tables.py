"""Tables as plain text, Markdown and LaTeX. Whatever a cell holds stays text."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wekalike.report.page_layout import PAGE_WIDTH, Layout, layout_of, pieces, width_of, wrapped
from wekalike.runtime.text import one_line, table_lines


class Marked(NamedTuple):
    """A figure followed by marks: ``v``, ``*`` or ``!``. ``verdict`` is "better", "worse" or empty."""

    figure: str
    marks: str = ""
    verdict: str = ""

    def __str__(self) -> str:
        return f"{self.figure} {self.marks}".rstrip()


class TextTable(NamedTuple):
    """The first ``text_columns`` columns hold text, and the others figures. ``notes`` go below."""

    title: str
    head: list[str]
    rows: Sequence[Sequence[str | Marked]]
    notes: Sequence[str] = ()
    text_columns: int = 1


def as_text(table: TextTable) -> str:
    """Write a table in aligned columns."""
    marks = max(
        (len(cell.marks) for row in table.rows for cell in row if isinstance(cell, Marked)), default=0
    )

    def text(cell: str | Marked) -> str:
        """Leave room for marks, so that the figures line up."""
        return f"{cell.figure} {cell.marks:{marks}}" if marks and isinstance(cell, Marked) else one_line(cell)

    lines = [list(map(text, row)) for row in (table.head, *table.rows)]
    aligned = table_lines(lines, left=range(table.text_columns))
    return "\n".join([f"{one_line(table.title)}:", *aligned, *map(one_line, table.notes)])


def markdown_text(text: object) -> str:
    """Escape what Markdown would act on. An underscore inside a word means nothing there."""
    return re.sub(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))


def as_markdown(table: TextTable) -> str:
    """Write a table in GitHub's Markdown."""
    lines = [f"| {' | '.join(map(markdown_text, row))} |" for row in (table.head, *table.rows)]
    lines.insert(1, "|---" * table.text_columns + "|--:" * (len(table.head) - table.text_columns) + "|")
    notes = "\n".join(f"- {markdown_text(note)}" for note in table.notes)
    return "\n\n".join(filter(None, [f"**{markdown_text(table.title)}**", "\n".join(lines), notes]))


_LATEX = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},  # After \\, ! or ?, these would mean something.
    **{letter: letter for letter in "ßæÆøØœŒłŁ–—‘’“”°"},  # noqa: RUF001
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "'": r"\textquotesingle{}",
    "×": r"$\times$",
    "±": r"$\pm$",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma sigma tau "
    "upsilon phi chi psi omega"
)
_LATEX |= {chr(0x3B1 + at): f"$\\{name}$" for at, name in enumerate(_GREEK.split()) if name != "-"}


def latex_text(text: object) -> str:
    """Escape text for pdflatex with no packages. A character that its fonts lack becomes its code."""

    def escaped(sign: str) -> str:
        if sign in _LATEX or sign.isascii():
            return _LATEX.get(sign, sign)
        parts = unicodedata.normalize("NFD", sign)
        letter, accent = parts[0], parts[1:]
        if letter.isascii() and letter.isalpha() and accent in _ACCENTS:
            return f"\\{_ACCENTS[accent]}{{{letter}}}"
        return f"{{[}}U+{ord(sign):04X}{{]}}"

    return re.sub("-(?=-)", "-{}", "".join(map(escaped, unicodedata.normalize("NFC", one_line(text)))))


_LINES_PER_PAGE = 38  # What a letter page holds in a paper of 12 points.
_MARKS_WIDTH = 1.2
_FLOATS_AT_ONCE = 15  # LaTeX can keep only so many floats waiting for a page.
_SMALLER_SIZES = ("footnotesize", "scriptsize", "tiny")
_OPENING = "\n".join(
    [
        "% The next line and the last let this file compile alone. They do nothing inside a document.",
        r"\expandafter\ifx\csname @nodocument\endcsname\relax\def\wekalikeend{}\else"
        r"\documentclass{article}\begin{document}\def\wekalikeend{\end{document}}\fi",
        "% This sets a table in the size #1, or else in the largest type that fits the line.",
        r"\def\wekalikesize#1#2{\sbox0{#1\setlength\tabcolsep{0.5em}#2}}",
        r"\def\wekalikefit#1#2{\wekalikesize#1{#2}%",
        *(rf"  \ifdim\wd0>\linewidth\wekalikesize\{size}{{#2}}\fi" for size in _SMALLER_SIZES),
        r"  \leavevmode\box0\par\medskip}",
    ]
)


class _LatexBlock(NamedTuple):
    """LaTeX that stays on one page, and about how many lines it takes."""

    latex: str
    lines: int


def _paragraph(text: str) -> str:
    """Escape running text, and let TeX break the words that might not fit a line."""
    words = (pieces(word, PAGE_WIDTH / 3) for word in one_line(text).split())
    return " ".join(r"\allowbreak{}".join(map(latex_text, word)) for word in words)


def _cell_width(cell: str | Marked) -> float:
    if isinstance(cell, str):
        return width_of(one_line(cell))
    return width_of(cell.figure) + _MARKS_WIDTH


def _row(cells: Sequence[str | Marked], widths: Sequence[float], sides: str, anchor: str) -> _LatexBlock:
    """Write a row whose cells wrap. They line up at the top or the bottom, as ``anchor`` is t or b."""
    written, height = [], 1
    for cell, width, side in zip(cells, widths, sides, strict=True):
        if isinstance(cell, str):
            lines = list(map(latex_text, wrapped(one_line(cell), width)))
        else:
            figure = (
                [cell.figure] if _cell_width(cell) <= width else wrapped(cell.figure, width - _MARKS_WIDTH)
            )
            lines = list(map(latex_text, figure))
            lines[-1] += rf"\makebox[{_MARKS_WIDTH}em][l]{{\,{latex_text(cell.marks)}}}"
        text = r"\\".join(lines)
        stacked = rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"
        written.append(stacked if len(lines) > 1 else text)
        height = max(height, len(lines))
    return _LatexBlock(" & ".join(written) + r" \\", height)


def _pages(blocks: Sequence[_LatexBlock], room: int) -> list[list[_LatexBlock]]:
    """Divide blocks into runs of at most ``room`` lines."""
    pages: list[list[_LatexBlock]] = [[]]
    for block in blocks:
        if pages[-1] and sum(each.lines for each in pages[-1]) + block.lines > room:
            pages.append([])
        pages[-1].append(block)
    return pages


def _tabulars(table: TextTable, layout: Layout, room: int) -> Iterator[_LatexBlock]:
    """Yield each panel of a table, in parts of at most ``room`` lines that repeat its head."""
    # Panels are planned for the size of footnotes, and should all have one size.
    size = "small" if len(layout.panels) == 1 else "footnotesize"
    for panel in layout.panels:
        widths = [layout.widths[column] for column in panel]
        sides = "".join("l" if column < table.text_columns else "r" for column in panel)
        head = _row([table.head[column] for column in panel], widths, sides, "b")
        rows = [_row([row[column] for column in panel], widths, sides, "t") for row in table.rows]
        for part in _pages(rows, room - head.lines - 1):
            lines = [
                rf"\wekalikefit\{size}{{\begin{{tabular}}{{{sides}}}",
                *(r"\hline", head.latex, r"\hline", *(row.latex for row in part), r"\hline"),
                r"\end{tabular}}",
            ]
            yield _LatexBlock("\n".join(lines), head.lines + sum(row.lines for row in part) + 1)


def _floats(table: TextTable) -> Iterator[str]:
    """Yield a table environment for each page that a table and its notes need."""
    cell_widths = [
        max((_cell_width(row[column]) for row in table.rows), default=0) for column in range(len(table.head))
    ]
    layout = layout_of(list(map(one_line, table.head)), cell_widths, table.text_columns)
    # A starred table spans both columns of a paper that has two.
    environment, line = (
        ("table*", PAGE_WIDTH) if layout.width() > PAGE_WIDTH * 0.6 else ("table", PAGE_WIDTH * 0.6)
    )
    room = _LINES_PER_PAGE - math.ceil(width_of(table.title) / (0.7 * line))
    notes = [
        _LatexBlock(
            rf"{{\footnotesize\raggedright {_paragraph(note)}\par}}", math.ceil(width_of(note) / line)
        )
        for note in table.notes
    ]
    for number, page in enumerate(_pages([*_tabulars(table, layout, room), *notes], room)):
        caption = rf"\caption{{{_paragraph(table.title)}}}"
        continued = r"\addtocounter{table}{-1}\caption[]{Continued}"
        yield "\n".join(
            [
                rf"\begin{{{environment}}}[htbp]",
                r"\centering\small",
                (continued if number else caption) + r"\smallskip",
                *(block.latex for block in page),
                rf"\end{{{environment}}}",
            ]
        )


def latex_file(tables: Sequence[TextTable]) -> str:
    """Write tables as a file that compiles by itself, and that a paper can also ``\\input``.

    It needs no packages, and every table fits the page: long cells wrap, a wide table is divided into panels
    that repeat its text columns, and a long one goes on over the next pages.
    """
    parts = [_OPENING]
    for number, text in enumerate((text for table in tables for text in _floats(table)), 1):
        parts.append(text if number % _FLOATS_AT_ONCE else text + "\n\\clearpage")
    return "\n\n".join([*parts, r"\wekalikeend"])

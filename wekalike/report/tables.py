"""Tables as plain text, Markdown and LaTeX. Whatever a cell holds stays text."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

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
    lines = [[one_line(cell) for cell in row] for row in (table.head, *table.rows)]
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


def as_latex(table: TextTable) -> str:
    """Write a table environment, with the notes below the table."""

    def cell(value: str | Marked) -> str:
        if isinstance(value, str):
            return latex_text(value)
        return f"{latex_text(value.figure)}\\makebox[1.2em][l]{{\\,{latex_text(value.marks)}}}"

    head, *rows = (" & ".join(map(cell, row)) + r" \\" for row in (table.head, *table.rows))
    layout = "l" * table.text_columns + "r" * (len(table.head) - table.text_columns)
    notes = [
        r"\par\smallskip",
        *(rf"{{\footnotesize\raggedright {latex_text(note)}\par}}" for note in table.notes),
    ]
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering\small",
            rf"\caption{{{latex_text(table.title)}}}\smallskip",
            rf"\begin{{tabular}}{{{layout}}}",
            *(r"\hline", head, r"\hline", *rows, r"\hline"),
            r"\end{tabular}",
            *(notes if table.notes else []),
            r"\end{table}",
        ]
    )


def latex_file(tables: Sequence[TextTable]) -> str:
    """Write tables as a file that compiles by itself, and that a paper can also ``\\input``."""
    opening = (
        "% The first line and the last let this file compile alone. They do nothing inside a document.\n"
        r"\expandafter\ifx\csname @nodocument\endcsname\relax\def\wekalikeend{}\else"
        r"\documentclass{article}\begin{document}\def\wekalikeend{\end{document}}\fi"
    )
    return "\n\n".join([opening, *map(as_latex, tables), r"\wekalikeend"])

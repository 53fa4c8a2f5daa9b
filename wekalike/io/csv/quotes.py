"""Finding the double quotes that do not enclose a cell, and rewriting other quotes that do.

A cell that starts with a quote runs on to the next quote, across line ends. Many programs write TSV without
quoting, so one review that starts with a quote would swallow the rows after it. CSV parsers let that pass, so
we look for it in each block before any of them runs. The same search finds where a block's last row ends.
"""

import re
from typing import NamedTuple

import numpy as np

_QUOTE = ord('"')
_QUOTED = re.compile(rb'"(?:[^"]++|"")*+"')
_ESCAPES = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"'": b"'", b'"': b'"', b"%": b"%", b"\\": b"\\"}
_REST_OF_LINE = re.compile(rb"[^\r\n]*+")


class Quotes(NamedTuple):
    """What the quotes in some lines show. Each field is a position there, or None if there is no such place.

    ``broken`` is the first quoted cell that has text after its closing quote, and ``unclosed`` one that runs
    on past the last line. ``doubtful`` is the first that is well formed, but runs over lines that each have
    the cells of a whole row. The rows before ``rows_end`` are whole and have no broken cell.
    ``has_padding`` tells whether blanks stand before the quote that opens some cell.
    """

    rows_end: int
    broken: int | None = None
    unclosed: int | None = None
    doubtful: int | None = None
    has_padding: bool = False


def check_quotes(content: bytes, delimiter: str, width: int) -> Quotes:
    """Follow the quoted cells in lines that start with a row of a table of ``width`` columns."""
    if b'"' not in content:
        return Quotes(len(content))
    mark = delimiter.encode()
    return _check_pairs(content, mark, width) or _check_cell_by_cell(content, mark, width)


def _check_pairs(content: bytes, mark: bytes, width: int) -> Quotes | None:
    """Check lines as programs write them, where quotes open and close in turn. Return None for any others.

    A doubled quote in a text closes the cell and opens it again.
    """
    codes = np.frombuffer(content, np.uint8)
    quotes = np.flatnonzero(codes == _QUOTE)
    opening = quotes[::2]
    may_touch_quote = np.isin(np.arange(256), list(mark + b'\r\n"'))
    before, after = codes.take(opening - 1, mode="clip"), codes.take(quotes[1::2] + 1, mode="clip")
    if not (may_touch_quote.take(before).all() and may_touch_quote.take(after).all()):
        return None
    line_ends = np.flatnonzero((codes == ord("\n")) | (codes == ord("\r")))
    is_in_cell = quotes.searchsorted(line_ends) % 2 == 1
    if not is_in_cell.any() and len(quotes) % 2 == 0:
        return Quotes(len(content))
    cell_starts = opening[(before != _QUOTE) | (opening == 0)]
    # Only a cell with a line that has the delimiters of a whole row can be doubtful.
    line_bounds = np.concatenate([[-1], line_ends, [len(codes)]])
    delimiters = np.diff(np.flatnonzero(codes == ord(mark)).searchsorted(line_bounds))
    may_be_row = (delimiters == width - 1) | (np.diff(line_bounds) == 1)
    suspects = line_ends[is_in_cell & may_be_row[:-1] & may_be_row[1:]]
    starts = np.unique(cell_starts[cell_starts.searchsorted(suspects) - 1]).tolist()
    cells = filter(None, (_QUOTED.match(content, start) for start in starts))
    doubtful = next((cell.start() for cell in cells if _spans_rows(content, *cell.span(), mark, width)), None)
    if len(quotes) % 2 == 0:
        return Quotes(len(content), doubtful=doubtful)
    rows_end = 1 + int(line_ends[~is_in_cell].max(initial=-1))
    return Quotes(rows_end, unclosed=int(cell_starts[-1]), doubtful=doubtful)


def _check_cell_by_cell(content: bytes, mark: bytes, width: int) -> Quotes:
    ends = re.escape(mark) + rb"\r\n"
    # One match skips all plain text, and all quoted cells that have no line end or padding.
    ordinary = re.compile(rb'(?:[^"]*+(?<![^%b])"(?:[^"\r\n]++|"")*+"(?![^%b]))*+' % (ends, ends))
    rest_of_cell = re.compile(rb"[^%b]*+" % ends)
    found, at, last_cell_end = Quotes(0), 0, 0
    while (at := content.find(b'"', _end(ordinary, content, at))) >= 0:
        if not _starts_cell(content, at, mark):  # as in 5" nail
            at = _end(rest_of_cell, content, at)
            continue
        line_start = 1 + max(content.rfind(end, last_cell_end, at) for end in (b"\n", b"\r"))
        rows_end, has_padding = (
            max(found.rows_end, line_start),
            found.has_padding or content[at - 1 : at] == b" ",
        )
        found = Quotes(rows_end, doubtful=found.doubtful, has_padding=has_padding)
        if not (quoted := _QUOTED.match(content, at)):
            return found._replace(unclosed=at)
        if content[quoted.end() : _end(rest_of_cell, content, quoted.end())].decode().strip():
            return found._replace(broken=at)
        if found.doubtful is None and _spans_rows(content, at, quoted.end(), mark, width):
            found = found._replace(doubtful=at)
        at = last_cell_end = quoted.end()
    return found._replace(rows_end=len(content))


def with_double_quotes(content: bytes, enclosures: str, delimiter: str | None) -> bytes:
    """Rewrite a file whose cells may lie between any of these characters, so that only double quotes enclose.

    Between other characters, a cell stays on its line and may hold Weka's escapes, such as ``\\'``. An
    opening character with no partner at the end of a cell is text, as in ``'90s``.
    """
    ends = re.escape(delimiter or ",;\t|").encode() + rb"\r\n"
    forms = [_QUOTED.pattern] if '"' in enclosures else []
    for mark in (re.escape(each).encode() for each in enclosures.replace('"', "")):
        forms.append(rb"%b((?:[^%b\\\r\n]++|\\[^\r\n]|%b%b)*+)%b *+(?![^%b])" % (*[mark] * 5, ends))
    if '"' not in enclosures:
        forms.append(rb'"[^%b]*+' % ends)
    elif not any(mark.encode() in content for mark in enclosures.replace('"', "")):
        return content

    def rewritten(cell: re.Match[bytes]) -> bytes:
        text = cell[0].lstrip(b" ")
        if cell.lastindex:
            mark = text[:1]
            escape = rb"\\(.)|" + re.escape(2 * mark)
            text = re.sub(
                escape, lambda at: _ESCAPES.get(at[1], at[0]) if at[1] else mark, cell[cell.lastindex]
            )
        elif '"' in enclosures:
            return cell[0]
        return b'"' + text.replace(b'"', b'""') + b'"'

    padding = b"" if delimiter == " " else b" *+"
    return re.sub(rb"(?<![^%b])%b(?:%b)" % (ends, padding, b"|".join(forms)), rewritten, content)


def _end(pattern: re.Pattern[bytes], content: bytes, at: int) -> int:
    found = pattern.match(content, at)
    return found.end() if found else at


def _starts_cell(content: bytes, at: int, mark: bytes) -> bool:
    """Tell whether only blanks lie between the start of a cell and this position."""
    while at and content[at - 1] == ord(" ") and mark != b" ":
        at -= 1
    return at == 0 or content[at - 1] in mark + b"\r\n"


def _spans_rows(content: bytes, start: int, end: int, mark: bytes, width: int) -> bool:
    """Tell whether a cell runs over several lines that each have as many delimiters as a row."""
    cell = content[start:end]
    # One comma in a text of two lines is common, and a tab is not.
    if len(cell.splitlines()) < 2 or cell.count(mark) < (1 if mark == b"\t" else 2):
        return False
    while start and content[start - 1] not in b"\r\n":
        start -= 1
    lines = content[start : _end(_REST_OF_LINE, content, end)].splitlines()
    return all(line.count(mark) == width - 1 for line in lines if line)

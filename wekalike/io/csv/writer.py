"""Writing CSV and TSV whose texts cannot run as formulas, and read back unchanged."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.io.arff.writer import bag_text
from wekalike.io.csv.detection import checked_delimiter
from wekalike.io.csv.parsing import ColumnParser, EncodedTexts
from wekalike.io.csv.values import POINT, NumberFormat, escaped, is_typed
from wekalike.io.text.lines import number_text
from wekalike.io.text.row_text import RowStyle, row_bytes
from wekalike.java.dates import iso_pattern
from wekalike.runtime import trust
from wekalike.runtime.arrays import Ints
from wekalike.runtime.errors import DataError, OptionError

# Whatever any reader might take for a delimiter is quoted.
_NEEDS_QUOTES = re.compile('[,;|\t"\r\n\ufeff]')


class CsvLayout(NamedTuple):
    """The character between cells, the text for a gap (by default none), and whether names come first."""

    delimiter: str
    missing: str | None = None
    has_header: bool = True

    @classmethod
    def checked(cls, delimiter: str, missing: str | None, has_header: bool) -> "CsvLayout":
        """Return the layout that a user asked for, or raise an `OptionError`."""
        delimiter = str(checked_delimiter(delimiter))
        if delimiter.isalnum() or delimiter in ".+-'?":
            raise OptionError(f"{delimiter!r} cannot be the delimiter, since values are written with it")
        return cls(delimiter, missing, has_header)

    def quoted(self, text: str) -> str:
        """Put a cell in double quotes if it needs them."""
        needs_quotes = self.delimiter in text or _NEEDS_QUOTES.search(text)
        return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def csv_bytes(data: Instances, layout: CsvLayout, decimals: int | None) -> Iterator[bytes]:
    """Yield the file in blocks of UTF-8. Dates are in ISO form, and sparse rows are written in full."""
    header, delimiter = data.header, layout.delimiter
    attributes = list(header.attributes)
    misread: set[str] = set()
    has_tabs = False
    others = np.flatnonzero(header.mask("nominal", "string", "date")).tolist()
    for column, cells in zip(others, data.store.columns(others), strict=True):
        if attributes[column].isDate():
            attributes[column] = Attribute.date(header.names[column], iso_pattern(cells))
        else:
            known = cells[~np.isnan(cells)].astype(np.intp)
            texts = attributes[column].labels or data.pools.get(column, ())
            misread.update(_misread(texts, known))
            if layout.missing and layout.missing in texts:
                trust.warn(
                    "lost in writing",
                    f"{layout.missing!r} stands for a missing value, but is also a value of "
                    f"{header.names[column]!r}. The file cannot tell the two apart.",
                )
            has_tabs = has_tabs or any("\t" in text for text in texts)
    names = [layout.quoted(escaped(name, True)) for name in header.names]
    if delimiter == "\t" and has_tabs and not names[0].startswith('"'):
        names[0] = f'"{names[0]}"'  # A quoted name tells the reader that this file's quotes enclose cells.
    if layout.has_header:
        yield (delimiter.join(names) + "\n").encode()
    missing = ("?" if _has_blank_row(data) else "") if layout.missing is None else layout.missing
    style = RowStyle(
        lambda text: layout.quoted(escaped(text, text in misread)),
        lambda bag: bag_text(bag, decimals),
        layout.quoted(missing),
        delimiter,
        sparse=False,
        weights=False,
        decimals=decimals,
    )
    yield from row_bytes(data.derive(Header(attributes)), style)


def _has_blank_row(data: Instances) -> bool:
    """Tell whether a row has no known value. With empty cells it would be skipped on reading."""
    rows = np.arange(len(data))
    for column in range(len(data.header)):
        rows = rows[np.isnan(data.store.column(column)[rows])]
        if not len(rows):
            return False
    return True


def _misread(texts: Sequence[str], codes: Ints) -> list[str]:
    """Return the texts of a column that would not read back as they are, such as 1.0 among numerals."""
    used = np.flatnonzero(np.bincount(codes)).tolist()
    typed = [text for text in (texts[code] for code in used) if is_typed(text)]
    if not typed:
        return []
    cells = EncodedTexts([escaped(texts[code], False) for code in used], np.searchsorted(used, codes))
    try:
        column = ColumnParser(NumberFormat(".", grouped=False)).parse("", cells, None)
    except DataError:
        return typed
    if column.attribute.isNominal():
        return typed if np.isnan(column.cells).any() else []
    return [] if all(text == number_text(POINT.value(text) or 0.0) for text in typed) else typed

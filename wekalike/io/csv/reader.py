"""Reading CSV and TSV as people save them."""

from __future__ import annotations

import codecs
import io
import itertools
import math
import unicodedata
from collections.abc import Container, Sequence
from contextlib import suppress

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.conversion import columns
from wekalike.data.conversion.columns import Filled
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.io.csv.layout import Layout, find_layout
from wekalike.io.csv.types import Texts, Typer
from wekalike.io.csv.values import MISSING, Numerals, find_numerals, unguarded
from wekalike.io.options import Request
from wekalike.io.text.sources import (
    BULK_BYTES,
    ENCODING_ADVICE,
    LongLine,
    Place,
    count_lines,
    line_blocks,
    name_of,
    opened,
    stem_of,
)
from wekalike.java.dates import check_pattern
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import DataError


def read_csv(source: Place, request: Request, usual_delimiter: str) -> Instances:
    """Read a whole file."""
    options = request.options
    layout = find_layout(_content(source, options.encoding), options, usual_delimiter)
    if options.decimal_mark:
        numerals = Numerals(options.decimal_mark, grouped=True)
    else:
        numerals = find_numerals(itertools.zip_longest(*layout.sample, fillvalue=""), layout.delimiter)
    if options.date_format:
        check_pattern(options.date_format)
    missing = (
        MISSING + tuple(text.strip() for text in options.missing.split(",")) if options.missing else MISSING
    )
    typer = Typer(numerals, missing, options.date_format, layout.line_of)
    # Which unnamed columns count must be known first, since the options go by position.
    unnamed = {at for at, name in enumerate(layout.names) if not name}
    cells = _cells(layout, typer, unnamed) if unnamed else []
    kept = [at for at, name in enumerate(layout.names) if name or _holds_data(cells[at], at, source)]
    header = Header(Attribute(_name(layout.names[at], at)) for at in kept)
    if not kept:
        raise DataError("the file has no named columns")
    if options.header_line == 0 and request.like is not None:
        header = _named_like(request.like, len(header))
    wanted = request.wanted(header)
    as_text = {kept[at] for at, example in wanted.items() if example.kind != "numeric"}
    if not cells or not all(isinstance(cells[at], Texts) for at in as_text):
        cells = _cells(layout, typer, as_text)

    def typed(at: int) -> Filled:
        name, column = header.names[at], cells[kept[at]]
        if not isinstance(column, Texts):
            return Filled(Attribute(name), column)
        try:
            return typer.typed(name, column, wanted.get(at))
        except DataError:
            if request.like is None or at in wanted:
                raise
            return typer.typed(name, column, Attribute.string(name))  # The model has no use for it.

    target = request.class_of(header)
    filled = [typed(at) for at in range(len(header))]
    if target is not None and target not in wanted:
        filled[target] = columns.as_class(filled[target])
    _refuse_totals(filled, layout)
    _warn_of_twins([column.attribute for at, column in enumerate(filled) if at not in wanted], source)
    return columns.assemble(Instances, stem_of(source), filled, -1 if target is None else target)


def _content(source: Place, encoding: str | None) -> bytes:
    gathered = io.BytesIO()
    with opened(source, encoding) as read:
        try:
            for block in line_blocks(read):
                if not block.isascii():
                    block.decode()
                gathered.write(block if gathered.tell() else block.removeprefix(codecs.BOM_UTF8))
        except UnicodeDecodeError as error:
            line = 1 + count_lines(gathered.getvalue() + block[: error.start])
            raise DataError(ENCODING_ADVICE, line=line) from None
        except LongLine as error:
            error.line = 1 + count_lines(gathered.getvalue())
            raise
    content = gathered.getvalue()
    if bytes(4) in (content[0:8:2], content[1:8:2]):  # UTF-16 has a NUL beside each letter.
        raise DataError(ENCODING_ADVICE, line=1)
    return content


def _cells(layout: Layout, typer: Typer, as_text: Container[int]) -> list[Texts | Floats]:
    if len(layout.content) >= BULK_BYTES:
        from wekalike.io.csv.bulk import read_cells

        with suppress(ValueError):
            return read_cells(layout, typer, as_text)
    rows = [cells for _, cells in layout.rows()]
    return list(map(_distinct, zip(*rows, strict=True) if rows else [()] * len(layout.names)))


def _distinct(cells: Sequence[str]) -> Texts:
    positions = {text: at for at, text in enumerate(dict.fromkeys(cells))}
    return Texts(list(positions), np.fromiter(map(positions.__getitem__, cells), np.intp, len(cells)))


def _name(cell: str, column: int) -> str:
    literal = unguarded(cell)
    return literal if literal is not None else cell or f"att{column + 1}"


def _holds_data(cells: Texts | Floats, column: int, source: Place) -> bool:
    """Tell whether a column with no name is more than a margin or the row labels of pandas or R."""
    assert isinstance(cells, Texts)
    values = set(map(str.strip, cells.distinct)) - {""}
    if not values:
        return False
    if column == 0 and len(values) == len(cells.codes):
        trust.warn(
            "row labels",
            f"{name_of(source)}: the first column has no name and differs in every row, so it was taken for "
            "row labels and left out. Give it a name to keep it.",
        )
        return False
    return True


def _named_like(like: Header, width: int) -> Header:
    """Name the columns of a file with no header after the training attributes."""
    if width not in (len(like), len(like.inputs())):
        raise DataError(f"the file has no header and {width} columns, but the training data has {len(like)}")
    return like if width == len(like) else like.select(like.inputs().tolist())


def _refuse_totals(filled: list[Filled], layout: Layout) -> None:
    """Refuse a last row that is called a total and holds the sum of a column."""
    rows = len(filled[0].cells)
    words = (
        attribute.value(cells[-1])
        for attribute, cells, _ in filled
        if rows > 2 and attribute.labels and cells[-1] >= 0
    )
    if any(word.lower().rstrip(":s") in ("total", "grand total", "sum") for word in words):
        for attribute, cells, _ in filled:
            if (
                attribute.kind == "numeric"
                and cells[-1]
                and math.isclose(np.nansum(cells[:-1]), cells[-1], rel_tol=1e-4)
            ):
                raise DataError(
                    "the last row holds the columns' totals; remove it", line=layout.line_of(rows - 1)
                )


def _warn_of_twins(attributes: list[Attribute], source: Place) -> None:
    """Tell of labels that differ only in case, in a final full stop or in how Unicode spells them."""
    twins = []
    for attribute in attributes:
        first: dict[str, str] = {}
        for label in attribute.labels[:10_000]:
            plain = unicodedata.normalize("NFKC", label).casefold().replace("\u2019", "'").removesuffix(".")
            if len(plain) > 1 and first.setdefault(plain, label) != label:
                twins.append(f"{first[plain][:40]!r} and {label[:40]!r} in {attribute.name()!r}")
                break
    if twins:
        trust.warn(
            "similar labels",
            f"{name_of(source)}: labels that look alike were kept apart: {'; '.join(twins[:5])}. "
            "If they mean the same, spell them the same.",
        )

"""Reading one sheet of an Excel or OpenDocument workbook.

calamine gives the cells. They are spelt out as CSV, without loss, so that the CSV reader's rules for titles,
headers and types hold here too.
"""

import bisect
import csv
import datetime
import io
import itertools
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

from wekalike.data.conversion.columns import EXACT_LIMIT
from wekalike.data.conversion.drafts import Draft
from wekalike.data.instances import Instances
from wekalike.io import limits
from wekalike.io.csv.detection import SAMPLE_ROWS
from wekalike.io.csv.reader import read_csv
from wekalike.io.csv.values import escaped, find_number_format, unescaped
from wekalike.io.foreign.isolation import read_apart
from wekalike.io.options import ReadOptions, Request
from wekalike.io.text.lines import number_text
from wekalike.io.text.sources import Place, all_bytes, check_expansion, count_lines, name_of, stem_of
from wekalike.runtime import trust
from wekalike.runtime.errors import DataError, import_extra
from wekalike.runtime.text import listing

# A sheet's cells from A1 on: texts ("" if empty), numbers, booleans, dates, times and calamine's errors.
Cells: TypeAlias = list[list[Any]]

_ZIP_START = b"PK"
_SAVE_AS_CSV = "Save the sheet as CSV."
_TOO_MANY_CELLS = (
    f"the sheet is too large: the limit is {limits.MAX_SHEET_CELLS:,} cells, empty ones included. "
    "Delete any cells that lie far from the table"
)


def read_workbook(source: Place, request: Request) -> Draft[Instances]:
    """Read the sheet that the options name, or else the first that holds anything."""
    import_extra("python_calamine", "formats")
    content = all_bytes(source)
    load = partial(_load, content, request, name_of(source))
    # The newer formats are zip files, whose checksums show any damage before calamine meets it.
    sheet_name, rows = load() if content.startswith(_ZIP_START) else read_apart(load)
    _warn_of_rounding(rows, name_of(source))
    draft = _read_rows(rows, request, name_of(source), len(content))
    draft.data.setRelationName(stem_of(source) + (f"-{sheet_name}" if request.options.sheet else ""))
    return draft


def _load(content: bytes, request: Request, source: str) -> tuple[str, Cells]:
    """Return the chosen sheet's name and cells."""
    calamine = import_extra("python_calamine", "formats")
    try:
        _check_archive(content)
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            sheet = _chosen_sheet(book, request, source)
            if (sheet.end[0] + 1) * (sheet.end[1] + 1) > limits.MAX_SHEET_CELLS:
                raise DataError(_TOO_MANY_CELLS)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except calamine.PasswordError:
        raise DataError("the workbook has a password. Save a copy without one") from None
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        if "limit exceeded" in str(error):  # calamine has the same limit, counted from the first cell in use.
            raise DataError(_TOO_MANY_CELLS) from None
        raise DataError(
            f"this is not a sound workbook: {error}. If it is text under another name, pass -input-format csv"
        ) from None
    with suppress(calamine.MergedCellsNotSupported):  # OpenDocument
        _fill_merged_cells(rows, sheet.merged_cell_ranges)
    _blank_errors(rows, calamine.CellError, source)
    return sheet.name, rows


def _check_archive(content: bytes) -> None:
    """Refuse a zip file that unpacks to too much, or not to what it says. An .xls file is no zip file."""
    if content.startswith(_ZIP_START):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_expansion(len(content), sum(each.file_size for each in archive.infolist()), _SAVE_AS_CSV)
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(f"{damaged} in it is damaged")


def _chosen_sheet(book: Any, request: Request, source: str) -> Any:
    wanted = request.options.sheet
    # One -sheet serves the training file and the test file, which may have a single sheet of another name.
    if wanted is not None and (request.like is None or len(book.sheet_names) > 1):
        sheet = book.get_sheet_by_name(_sheet_name(wanted, book.sheet_names), load_merged_cells=True)
        if not sheet.height:
            raise DataError(f"the sheet {sheet.name!r} is empty")
        return sheet
    filled = _filled_sheets(book)
    sheet = next(filled, None)
    if sheet is None:
        raise DataError("the workbook has no visible sheet with anything in it")
    if next(filled, None) is not None:
        trust.warn(
            "sheets",
            f"{source} has the sheets {listing(book.sheet_names)}. Only {sheet.name!r} was read; "
            "-sheet (sheet= in Python) picks one.",
        )
    return sheet


def _filled_sheets(book: Any) -> Iterator[Any]:
    """Yield the visible sheets that hold cells."""
    calamine = import_extra("python_calamine", "formats")
    for each in book.sheets_metadata:
        if each.typ == calamine.SheetTypeEnum.WorkSheet and each.visible == calamine.SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(each.name, load_merged_cells=True)
            if sheet.height:
                yield sheet


def _sheet_name(wanted: str, names: list[str]) -> str:
    """Find a sheet by its name, in any letter case, or else by its number from 1."""
    if wanted in names:
        return wanted
    known = {str(number): name for number, name in enumerate(names, 1)}
    known.update({name.strip().casefold(): name for name in names})
    if (found := known.get(wanted.strip().casefold())) is None:
        raise DataError(f"there is no sheet {wanted!r}. Give a number from 1, or one of {listing(names, 20)}")
    return found


def _fill_merged_cells(rows: Cells, ranges: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """Give every row of a merged cell its value, which the file holds only in the top row."""
    for (top, column), (bottom, _) in ranges:
        if top < len(rows) and column < len(rows[top]) and rows[top][column] != "":
            for below in range(top + 1, min(bottom + 1, len(rows))):
                if rows[below][column] != "":
                    break
                rows[below][column] = rows[top][column]


def _blank_errors(rows: Cells, error_type: type[Any], source: str) -> None:
    """Make cells such as #DIV/0! missing values, and say so."""
    places = [
        (row, column)
        for row, cells in enumerate(rows)
        if error_type in map(type, cells)
        for column, cell in enumerate(cells)
        if isinstance(cell, error_type)
    ]
    if places:
        row, column = places[0]
        trust.warn(
            "error cells",
            f"{source}: cells that hold an error were read as missing ({len(places):,} in all). "
            f"The first is {rows[row][column].value} in {_cell_name(row, column)}.",
        )
    for row, column in places:
        rows[row][column] = "?"  # An empty text would let a row of errors pass for a blank row.


def _warn_of_rounding(rows: Cells, source: str) -> None:
    """Tell of numbers that are as long as ids, since a workbook keeps only their first digits."""
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            if type(cell) is float and EXACT_LIMIT <= cell < 1e22:
                trust.warn(
                    "long numbers",
                    f"{source}: {_cell_name(row, column)} holds a number too long for a workbook to keep all "
                    "its digits. If the column holds ids, enter them as text.",
                )
                return


def _cell_name(row: int, column: int) -> str:
    """Return a name such as AB12 for a position from 0."""
    letters = ""
    while column >= 0:
        letters = chr(ord("A") + column % 26) + letters
        column = column // 26 - 1
    return f"{letters}{row + 1}"


def _read_rows(rows: Cells, request: Request, source: str, file_bytes: int) -> Draft[Instances]:
    """Read cells as CSV. To the user, a line is a row of the sheet, though a cell may hold line ends."""
    options = request.options
    mark = options.decimal_mark or _decimal_mark_of_texts(rows)
    lines, size = [], 0
    for line in _csv_lines(rows, mark):
        lines.append(line)
        size += len(line)
        check_expansion(file_bytes, size, _SAVE_AS_CSV)
    first_lines = [*itertools.accumulate(map(count_lines, lines), initial=1)]

    settings = {name: getattr(options, name) for name in ReadOptions.declared}
    settings.update(delimiter=",", encoding=None, decimal_mark="," if mark == "," else options.decimal_mark)
    if options.header_line:
        if options.header_line > len(rows):
            raise DataError(f"there is nothing from row {options.header_line} on")
        settings.update(header_line=first_lines[options.header_line - 1])
    stream = io.BytesIO(b"".join(lines))
    stream.name = source
    try:
        return read_csv(stream, request._replace(options=ReadOptions(**settings)), ",")
    except DataError as error:
        error.line = error.line and bisect.bisect_right(first_lines, error.line)
        raise


def _decimal_mark_of_texts(rows: Cells) -> str:
    """Return the mark in numbers that were typed as text. The true numbers must be spelt with the same."""
    columns = zip(*rows[:SAMPLE_ROWS], strict=True)
    return find_number_format(([c for c in cells if isinstance(c, str)] for cells in columns), ",").mark


def _csv_lines(rows: Cells, decimal_mark: str) -> Iterator[bytes]:
    line = io.StringIO()
    writer = csv.writer(line)
    for cells in rows:
        writer.writerow([_cell_text(cell, decimal_mark) for cell in cells])
        yield line.getvalue().encode()
        line.seek(0)
        line.truncate()


def _cell_text(cell: object, decimal_mark: str) -> str:
    if isinstance(cell, float):
        return number_text(cell).replace(".", decimal_mark)
    if isinstance(cell, str):
        # An apostrophe that a workbook stores is part of the text, and the CSV reader must not remove it.
        return cell if unescaped(cell) is None else escaped(cell, True)
    if isinstance(cell, datetime.timedelta):
        return _cell_text(cell.total_seconds(), decimal_mark)
    return str(cell)  # Dates and times are in ISO form.

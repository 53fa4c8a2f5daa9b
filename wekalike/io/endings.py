"""Telling a file's format from its name."""

import gzip
import os
import re
import zlib
from contextlib import suppress

from wekalike.io.text.sources import Place, name_of, path_of
from wekalike.runtime.errors import DataError, OptionError

# The formats that are both read and written, and those that are only read.
FORMATS = ("arff", "csv", "tsv", "parquet")
STATISTICS_FORMATS = ("spss", "spss-portable", "stata", "sas", "sas-transport")
INPUT_FORMATS = (*FORMATS, "text", "workbook", *STATISTICS_FORMATS)

_ENDINGS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
    **dict.fromkeys((".txt", ".data", ".dat"), "text"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
    ".sav": "spss",
    ".zsav": "spss",
    ".por": "spss-portable",
    ".dta": "stata",
    ".sas7bdat": "sas",
    ".xpt": "sas-transport",
}
_FOREIGN = (".xrff", ".json", ".libsvm", ".bsi", ".zip", ".bz2", ".xz")
_READABLE = "ARFF, CSV, TSV, Parquet, Excel, OpenDocument, SPSS, Stata or SAS"
# After any comments, an ARFF file has a keyword.
_ARFF_START = re.compile(rb"(?:\s|%[^\r\n]*+)*+(?:['\"]?@relation|\Z)", re.IGNORECASE)
_CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x19]")
_BYTE_ORDER_MARKS = (b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")


def format_of(source: Place, named: str | None = None) -> str:
    """Return the format to read: the one that is ``named``, or that goes with the ending, or else ARFF."""
    if named is not None:
        return _checked(named, INPUT_FORMATS)
    if os.path.isdir(path_of(source) or ""):
        return "parquet"
    ending = _ending(source)
    if ending in _FOREIGN:
        raise DataError(f"{ending} files are not supported: use {_READABLE}", name_of(source))
    format = _ENDINGS.get(ending, "arff")
    if format == "text":
        # Without its byte-order mark and NULs, ASCII in UTF-16 looks as it does in UTF-8.
        start = _first_bytes(source).replace(b"\0", b"").lstrip(b"".join(_BYTE_ORDER_MARKS))
        return "arff" if _ARFF_START.match(start) else "text"
    return format


def output_format_of(destination: Place, named: str | None = None) -> str:
    """Return the format to write: the one that is ``named``, or that goes with the ending, or else ARFF."""
    if named is not None:
        return _checked(named, FORMATS)
    ending = _ending(destination)
    format = _ENDINGS.get(ending, "arff")
    if ending in _FOREIGN or format not in (*FORMATS, "text"):
        raise DataError(
            f"writing {ending} files is not supported: use .arff, .csv, .tsv or .parquet. "
            "Spreadsheets and statistics packages open .csv",
            name_of(destination),
        )
    return "arff" if format == "text" else format


def usual_delimiter(source: Place, format: str) -> str:
    """Return the delimiter that goes with a format. A plain text table may have blanks between its cells."""
    if format == "text":
        lines = [line for line in _first_bytes(source).splitlines() if line.strip()]
        with_blanks_only = sum(not re.search(rb"[,;|\t]", line) and len(line.split()) > 1 for line in lines)
        if 2 * with_blanks_only > len(lines):
            return " "
    return "\t" if format == "tsv" else ","


def refuse_binary(source: Place) -> None:
    """Raise a `DataError` if a file that could not be read as text is no text at all."""
    start = _first_bytes(source)
    if b"\0" in start and _CONTROL_BYTES.search(start) and not start.startswith(_BYTE_ORDER_MARKS):
        raise DataError(
            f"this is a binary file, and its ending does not tell its format. If it is {_READABLE}, give it "
            "its usual ending (and .gz if it is compressed) or pass -input-format. Otherwise export it as CSV"
        ) from None


def _checked(format: str, known: tuple[str, ...]) -> str:
    if format not in known:
        raise OptionError(f"the format must be one of {', '.join(known)}, not {format!r}")
    return format


def _ending(place: Place) -> str:
    return os.path.splitext(name_of(place).lower().removesuffix(".gz"))[1]


def _first_bytes(source: Place) -> bytes:
    """Return the start of a file, or nothing for a stream or pipe, which can be read only once."""
    path = path_of(source) or ""
    if os.path.isfile(path):
        opener = gzip.open if path.lower().endswith(".gz") else open
        with suppress(OSError, EOFError, zlib.error), opener(path, "rb") as file:  # The reader reports these.
            return file.read(1 << 16)
    return b""

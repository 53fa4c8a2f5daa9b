"""The settings for reading a file: keywords of `wekalike.read`, and flags of every command."""

from wekalike.core.options import Option, OptionHandler
from wekalike.core.ranges import RangeOption

FORMATS = ("arff", "csv", "tsv", "parquet")


class ReadOptions(OptionHandler):
    """How to read data files."""

    encoding = Option[str | None](
        None, "-encoding", "The files' text encoding, such as cp1252 or utf-16, if not UTF-8.", metavar="NAME"
    )
    format = Option[str | None](
        None,
        "-input-format",
        "The files' format, if their ending does not tell. Standard input is taken for ARFF.",
        choices=FORMATS,
        metavar="NAME",
    )
    delimiter = Option[str | None](
        None, "-delimiter", "CSV: the character between cells, or 'tab'. Found if not given.", metavar="CHAR"
    )
    decimal_mark = Option[str | None](
        None,
        "-decimal-mark",
        "CSV: the decimal mark. Found if not given.",
        choices=(".", ","),
        metavar="CHAR",
    )
    header_line = Option[int | None](
        None,
        "-header-line",
        "CSV: the line that names the columns, or 0 if none does. Found if not given.",
        kind=int,
        minimum=0,
    )
    missing = Option[str | None](
        None, "-missing", "CSV: more texts that mean a missing value, with commas between.", metavar="LIST"
    )
    nominal = RangeOption("", "-as-nominal", "CSV and Parquet: columns to read as labels.")
    numeric = RangeOption("", "-as-numeric", "CSV and Parquet: columns to read as numbers.")
    string = RangeOption("", "-as-string", "CSV and Parquet: columns to read as free text.")
    date = RangeOption("", "-as-date", "CSV and Parquet: columns to read as dates.")
    date_format = Option[str | None](
        None, "-date-format", "CSV: the Java pattern of dates that are not in ISO form.", metavar="PATTERN"
    )

    @classmethod
    def title(cls) -> str:
        """Return the name used in messages."""
        return "Reading"
